"""The options of the commands that run one simulation."""

import argparse

from stonefish_py.cli.common import load_options
from stonefish_py.simulation.engines import ENGINES
from stonefish_py.simulation.simulation import Simulation


def add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine", choices=ENGINES, default="auto", help="default: Stonefish if it is installed"
    )
    parser.add_argument(
        "--seed", metavar="N", type=int, default=0, help="of the noise, waves and gusts (default: 0)"
    )
    parser.add_argument(
        "--gui", action="store_true", help="open Stonefish's window, and take images from its renderer"
    )


def open_simulation(arguments: argparse.Namespace) -> Simulation:
    return Simulation(
        arguments.scenario,
        arguments.engine,
        arguments.seed,
        strict=arguments.strict,
        gui=arguments.gui,
        **load_options(arguments),
    )
