"""The options of every command that reads a log."""

import argparse
import contextlib
import json
from pathlib import Path

import numpy as np

from stonefish_py.cli.common import Result, number_list, positive, say_notices
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.logs.log import Log, LogOptions, parse_map, read_log


def add_log_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the log")
    group.add_argument(
        "--columns",
        metavar="MAP",
        default="",
        help="quantity=column[:unit],... as in time=stamp:ms,gyro_x=wx:deg/s",
    )
    group.add_argument(
        "--units", metavar="MAP", default="", help="quantity=unit,... as in gyro=deg/s,accel=0.00333g"
    )
    group.add_argument("--topic", metavar="NAME", help="in a bag where several would do")
    group.add_argument(
        "--rate",
        metavar="HZ",
        type=positive,
        help="samples a second, for a log whose time is missing or has no unit",
    )


def log_options(arguments: argparse.Namespace) -> LogOptions:
    return LogOptions(
        parse_map(arguments.columns), parse_map(arguments.units), arguments.topic, arguments.rate
    )


def add_truth_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the truth, which by default is a run's truth.csv or is in LOG itself")
    group.add_argument("--truth", metavar="LOG", type=Path, help="a log of the true position and attitude")
    group.add_argument("--truth-columns", metavar="MAP", default="", help="as --columns")
    group.add_argument("--truth-topic", metavar="NAME", help="as --topic; without --truth, a topic of LOG")
    group.add_argument(
        "--mount",
        metavar="X,Y,Z,ROLL,PITCH,YAW",
        type=number_list,
        help="of the sensor on the vehicle, in metres and radians (default: the run's, or none)",
    )


def _recorded_mount(path: Path) -> Floats | None:
    """The sensor's mount, if `path` is a table of one of our runs."""
    path = path.resolve()
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        for table in json.loads((path.parent.parent / "run.json").read_text(encoding="utf-8"))["tables"]:
            if table["file"] == f"{path.parent.name}/{path.name}":
                return np.array(table["mount"], dtype=float).reshape(6)
    return None


def read_truth(arguments: argparse.Namespace, log: Log, groups: tuple[str, ...]) -> tuple[Log, Floats]:
    """The log that holds the truth, which may be `log` itself, and the sensor's mount."""
    recorded, path = _recorded_mount(log.path), arguments.truth
    mount = next(m for m in (arguments.mount, recorded, np.zeros(6)) if m is not None)
    if len(mount) != 6:
        raise InputError("--mount takes six numbers: x, y, z, roll, pitch and yaw.")
    if path is None and (arguments.truth_topic or arguments.truth_columns):
        path = log.path
    elif path is None and recorded is not None and (log.path.parent / "truth.csv").is_file():
        path = log.path.parent / "truth.csv"
    if path is None:
        return log, mount
    return read_log(
        path, LogOptions(parse_map(arguments.truth_columns), topic=arguments.truth_topic), groups
    ), mount


def conclude(data: dict[str, object], text: str, notices: list[str], files: dict[str, Path]) -> Result:
    """Says the notices, and adds them and the files that were written to the result."""
    notices = list(dict.fromkeys(notices))
    say_notices(notices)
    written = "\n".join(f"Wrote {path}" for path in files.values()) or "Add --out DIR for the figure."
    return Result(
        {**data, **{key: str(path) for key, path in files.items()}, "notices": notices},
        f"{text}\n\n{written}",
    )
