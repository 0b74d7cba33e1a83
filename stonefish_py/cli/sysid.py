"""Identify a boat from its hull and its field logs, or score one against logs."""

import argparse
import math
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stonefish_py.cli import sysid_hull
from stonefish_py.cli.common import (
    Result,
    add_json_argument,
    add_loading_arguments,
    add_output_arguments,
    add_scenario_arguments,
    format_table,
    load_options,
    positive,
    progress_bar,
    refuse_or_say,
)
from stonefish_py.cli.log_options import add_log_arguments, log_options
from stonefish_py.errors import InputError, require_extra
from stonefish_py.files import claim_folder, write_atomically, write_json
from stonefish_py.scenario.export import write_files
from stonefish_py.simulation.arguments import whole

if TYPE_CHECKING:
    from stonefish_py.sysid.grounding import Grounding
    from stonefish_py.sysid.runs import Run

_FILES = {"scenario": "vessel.scn", "report": "report.html", "plot": "tracks.png", "record": "sysid.json"}
_SPREAD = "spread.yaml"


def _add_replay_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs",
        metavar="LOG",
        type=Path,
        nargs="+",
        help="tables, bags, ArduPilot .BIN or .tlog files, or run folders",
    )
    parser.add_argument(
        "--window", metavar="S", type=positive, default=5.0, help="of each scored replay (default: 5)"
    )
    parser.add_argument("--robot", metavar="NAME", help="the boat, if SCN holds several")
    parser.add_argument(
        "--thrust-table", metavar="CSV", type=Path, help="pulse width against thrust (default: the M200's)"
    )
    parser.add_argument("--threads", metavar="N", type=int, help="default: one for each core")
    add_log_arguments(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(dest="job", required=True, metavar="JOB")
    fit, validate, hull = (
        jobs.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in (
            ("fit", "Fit a boat to logs, and write its scenario and a report."),
            ("validate", "Replay logs on any boat, and score it."),
            ("hull", sysid_hull.__doc__),
        )
    )
    _add_replay_arguments(fit)
    add_output_arguments(fit)
    fit.add_argument("--vessel", metavar="SCN", help="the boat to start from (default: blueboat)")
    fit.add_argument(
        "--validate",
        metavar="LOG",
        type=Path,
        nargs="+",
        default=[],
        help="logs to score on and not fit (default: one of LOG that the others cover)",
    )
    fit.add_argument(
        "--method",
        choices=("joint", "analytical", "sequential", "zigzag"),
        default="joint",
        help=(
            "joint goes on from the paper's analytical and sequential stages; zigzag is its ablation "
            "(default: joint)"
        ),
    )
    fit.add_argument(
        "--thrust-law",
        choices=("auto", "paper", "full"),
        default="auto",
        help="of the joint fit (default: the terms that the logs need)",
    )
    fit.add_argument("--seed", metavar="N", type=int, default=0, help="of CMA-ES (default: 0)")
    fit.add_argument(
        "--hull", metavar="MESH", type=Path, help="an OBJ, STL or glTF to start from, in place of --vessel"
    )
    sysid_hull.add_hull_arguments(fit, required=False)
    add_loading_arguments(fit)

    add_scenario_arguments(validate)
    _add_replay_arguments(validate)
    add_output_arguments(validate, required=False)
    sysid_hull.add_arguments(hull)
    for job in (fit, validate, hull):
        add_json_argument(job, argparse.SUPPRESS)


def _read_runs(paths: list[Path], arguments: argparse.Namespace, notices: list[str]) -> "list[Run]":
    from stonefish_py.logs.pwm import read_thrust_table
    from stonefish_py.sysid.runs import read_runs

    places = [path.resolve() for path in paths]
    if twice := next((path for i, path in enumerate(paths) if places[i] in places[:i]), None):
        raise InputError(f"{twice}: this log is given twice.")
    table = read_thrust_table(arguments.thrust_table)
    return read_runs(paths, log_options(arguments), table, notices)


def _command_range(runs: "list[Run]") -> tuple[float, float]:
    low, high = min(run.commands.min() for run in runs), max(run.commands.max() for run in runs)
    return math.floor(10 * low + 1e-6) / 10, math.ceil(10 * high - 1e-6) / 10


def _table(rows: list[list[Any]]) -> str:
    return format_table(rows[0], rows[1:])


def _validate(arguments: argparse.Namespace) -> Result:
    from stonefish_py.sysid.boat import Boat
    from stonefish_py.sysid.report import plot_replay, score_rows
    from stonefish_py.sysid.windows import score, scored_windows

    boat = Boat(arguments.scenario, arguments.robot, load_options(arguments), arguments.threads)
    notices = boat.notices
    runs = _read_runs(arguments.logs, arguments, notices)
    low, high = _command_range(runs)
    if low < 1.05 * boat.limits[0] or high > 1.05 * boat.limits[1]:
        notices.append(
            f"{arguments.scenario}: its thrusters stop at {boat.limits[0]:g} and {boat.limits[1]:g} N, "
            "while the logs "
            f"command {low:g} to {high:g} N."
        )
    windows = scored_windows(runs, arguments.window)
    refuse_or_say(notices, arguments.strict)
    found = score(boat, windows)
    data, text = {**found.summary(), "notices": notices}, _table(score_rows({boat.name: found}))
    if not arguments.out:
        return Result(data, f"{text}\n\nAdd --out DIR for the figure.")
    claim_folder(arguments.out, arguments.force)
    plot_replay(
        found,
        f"{boat.name} replaying windows of {arguments.window:g} s",
        plot := arguments.out / _FILES["plot"],
    )
    return Result(data | {"plot": str(plot)}, f"{text}\n\nWrote {plot}")


def _write(
    result: "Grounding", scenario: dict[str, bytes], name: str, notices: list[str], out: Path
) -> Result:
    from stonefish_py.sysid import report

    title, files = (
        f"{name}, grounded by the {result.method} fit",
        {key: out / file for key, file in _FILES.items()},
    )
    write_files(scenario, out)
    report.plot_replay(result.scores[result.method], title, files["plot"])
    write_atomically(files["report"], report.page(result, title, _FILES["plot"], notices))
    write_json(files["record"], record := {**report.record(result), "notices": notices})
    (out / _SPREAD).unlink(missing_ok=True)
    if result.method in ("sequential", "zigzag"):
        lines = ["# For `train --config`: randomisation as wide as CMA-ES moved each parameter.", "spread:"]
        lines += [f"  {key}: {value}" for key, value in result.spread.items()]
        write_atomically(files.setdefault("spread", out / _SPREAD), "\n".join([*lines, ""]).encode())
    text = (
        f"{_table(report.parameter_rows(result))}\n\n{report.scope(result)}\n{_table(report.score_rows(result.scores))}\n\n"
        f"Scenario: {files['scenario']}\nReport:   {files['report']}"
    )
    return Result({**{key: str(path) for key, path in files.items()}, **record}, text)


def _fit(arguments: argparse.Namespace, scratch: Path) -> Result:
    require_extra("sysid", "fitting a boat", "cmaes")
    from stonefish_py.sysid.boat import Boat
    from stonefish_py.sysid.grounding import ground

    if bool(arguments.hull) != bool(arguments.mass) or (arguments.hull and arguments.vessel):
        raise InputError("start either from --vessel SCN, or from --hull MESH with --mass KG.")
    if not arguments.hull and (arguments.set or arguments.config):
        raise InputError("--set and --config give values of a --hull. For a --vessel, change its scenario.")
    notices, seed = list[str](), whole(arguments.seed, "--seed", 0, 2**32 - 1)
    everything = _read_runs([*arguments.logs, *arguments.validate], arguments, notices)
    runs, held_out = everything[: len(arguments.logs)], everything[len(arguments.logs) :]
    vessel = (
        write_files(sysid_hull.derive(arguments.hull, arguments, notices)[1], scratch)
        if arguments.hull
        else arguments.vessel
    )
    if vessel and Path(vessel).resolve().parent == arguments.out.resolve():
        raise InputError(
            f"{vessel}: the fit would overwrite the boat that it starts from. Choose another folder."
        )
    boat = Boat(
        vessel or "blueboat",
        arguments.robot,
        load_options(arguments),
        arguments.threads,
        _command_range(runs),
    )
    refuse_or_say(notices := [*boat.notices, *notices], arguments.strict)
    claim_folder(arguments.out, arguments.force)
    with progress_bar("Fitting", 100, "%") as progress:
        result = ground(
            boat,
            runs,
            held_out,
            arguments.method,
            arguments.thrust_law,
            arguments.window,
            seed,
            lambda done, stage: progress(100 * done, stage),
        )
    refuse_or_say(result.notices, arguments.strict)
    rounded = {
        name: float(f"{value:.5g}") if value != boat.prior.get(name) else value
        for name, value in result.values.items()
    }
    return _write(result, boat.scenario_files(rounded), boat.name, notices + result.notices, arguments.out)


def execute(arguments: argparse.Namespace) -> Result:
    if arguments.job != "fit":
        return _validate(arguments) if arguments.job == "validate" else sysid_hull.execute(arguments)
    with tempfile.TemporaryDirectory(prefix="stonefish-py-") as scratch:
        return _fit(arguments, Path(scratch))
