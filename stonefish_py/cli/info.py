"""Show the version, the engines and the shipped scenarios."""

import argparse

from stonefish_py import __version__, _core, available_engines
from stonefish_py.cli.common import Result
from stonefish_py.scenario.locate import shipped_scenarios
from stonefish_py.simulation.engines import why_no_stonefish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none of its own."""


def execute(arguments: argparse.Namespace) -> Result:
    engines, scenarios, simd = available_engines(), shipped_scenarios(), _core.instruction_set()
    lines = [
        f"stonefish-py {__version__}",
        f"engines:   {', '.join(engines)}",
        f"batches:   {simd}",
        f"scenarios: {', '.join(scenarios)}",
    ]
    if reason := why_no_stonefish():
        lines.append(f"The stonefish engine is not available: {reason}")
    return Result(
        {"version": __version__, "engines": engines, "instruction_set": simd, "scenarios": scenarios},
        "\n".join(lines),
    )
