"""Magnetometer calibration and heading error from a log, or with no log, along a simulated AUV track."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stonefish_py.cli.common import Result, add_output_arguments, format_table
from stonefish_py.cli.log_options import (
    add_log_arguments,
    add_truth_arguments,
    conclude,
    log_options,
    read_truth,
)
from stonefish_py.errors import InputError
from stonefish_py.files import Floats, claim_folder, write_json
from stonefish_py.logs.log import Log, read_log
from stonefish_py.logs.quantities import GROUPS
from stonefish_py.scenario.geomagnetic import DEFAULT_DATE
from stonefish_py.simulation.arguments import checked_seed

if TYPE_CHECKING:
    from stonefish_py.analysis.heading import Calibration

FORMAT_VERSION = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", type=Path, nargs="?", help="a magnetometer's table or bag")
    parser.add_argument(
        "--latitude",
        metavar="DEG",
        type=float,
        help="with --longitude, gives the declination (default with no log: 45)",
    )
    parser.add_argument("--longitude", metavar="DEG", type=float, help="default with no log: 3")
    parser.add_argument(
        "--date", default=DEFAULT_DATE, help=f"a decimal year or 2026-03-01 (default: {DEFAULT_DATE})"
    )
    parser.add_argument(
        "--settings", metavar="XML", type=Path, help="with no log: your magnetometer's elements"
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="with no log (default: 0)")
    add_output_arguments(parser, required=False)
    add_log_arguments(parser)
    add_truth_arguments(parser)


def _error_report(errors: dict[str, Floats]) -> tuple[dict[str, Any], str]:
    data = {}
    for name, error in errors.items():
        degrees = np.degrees(error)
        data[name] = {
            "mean_deg": degrees.mean(),
            "rms_deg": np.sqrt(np.mean(degrees**2)),
            "max_deg": np.abs(degrees).max(),
        }
    return data, format_table(
        ("heading error", "mean [deg]", "rms [deg]", "max [deg]"),
        [(name, *row.values()) for name, row in data.items()],
    )


def _calibration_report(readings: Floats, calibration: Calibration, unit: str) -> tuple[dict[str, Any], str]:
    before, after = (np.linalg.norm(values, axis=1) for values in (readings, calibration.apply(readings)))
    data = {
        "unit": unit or None,
        "offset": calibration.offset.tolist(),
        "matrix": calibration.matrix.tolist(),
        "field": after.mean(),
        "spread": after.std(),
        "relative_spread": after.std() / after.mean(),
        "spread_before": before.std(),
    }
    rows = [
        (axis, offset, *row)
        for axis, offset, row in zip("xyz", calibration.offset, calibration.matrix, strict=True)
    ]
    text = (
        "field = matrix (reading - offset), in "
        f"{unit or 'the units of the log'}\n\n{format_table(('axis', 'offset', 'matrix', '', ''), rows)}\n\n"
        f"Its size is {after.mean():.4g}, with a standard deviation of {after.std():.3g} "
        f"({after.std() / after.mean():.2%}); as logged, {before.std():.3g}."
    )
    return data, text


def _simulated(arguments: argparse.Namespace) -> Result:
    from stonefish_py.analysis.heading import INSTALLATION, survey
    from stonefish_py.analysis.plots import plot_survey

    latitude, longitude = (
        usual if given is None else given
        for given, usual in ((arguments.latitude, 45), (arguments.longitude, 3))
    )
    result = survey(
        latitude, longitude, arguments.date, arguments.settings or INSTALLATION, checked_seed(arguments.seed)
    )
    title, files = f"An AUV passing a steel wreck at latitude {latitude:g}, longitude {longitude:g}", {}
    if arguments.out:
        claim_folder(arguments.out, arguments.force)
        files["plot"] = arguments.out / "heading.png"
        plot_survey(result, title, files["plot"])
    data, text = _error_report(result.errors)
    return conclude({"errors": data}, f"{title}\n\n{text}", [], files)


def _readings(log: Log) -> Floats:
    """A table of just three unrecognised columns can only be x, y and z."""
    if len(log.channels) == 3 and all(channel.quantity is None for channel in log.channels):
        for channel, quantity in zip(log.channels, GROUPS["mag"], strict=True):
            channel.quantity = quantity
    if len({channel.unit for channel in log.channels if channel.quantity in GROUPS["mag"]}) > 1:
        raise InputError(f"{log.path}: the three axes have different units. Give one with --units mag=UNIT.")
    return log.group("mag", any_unit=True)


def _heading_errors(
    arguments: argparse.Namespace, log: Log, clouds: dict[str, Floats]
) -> tuple[Floats | None, dict[str, Floats]]:
    """Nothing, if there is no true attitude to compare with."""
    from scipy.spatial.transform import Rotation

    from stonefish_py.analysis.heading import declination_at, heading_error
    from stonefish_py.logs.truth import ATTITUDE_GROUPS, attitude_of, shared_rows

    truth, mount = read_truth(arguments, log, ATTITUDE_GROUPS)
    if truth is not log:
        log.notices.extend(truth.notices)
    if truth.time is None or not (attitude := attitude_of(truth)):
        if truth is not log:
            raise InputError(
                f"{truth.path}: the truth needs a time and an attitude: roll, pitch and yaw, or a quaternion."
            )
        return None, {}
    if placed := None not in (arguments.latitude, arguments.longitude):
        declination = declination_at(arguments.latitude, arguments.longitude, arguments.date)
    else:
        log.notices.append(
            f"{log.path}: without --latitude and --longitude, the heading error includes the declination."
        )
    rows = np.arange(len(log.times()))[shared_rows(log, attitude)]
    rows = rows[np.isfinite(clouds["as logged"][rows]).all(axis=1)]
    turn = attitude.at(log.times()[rows]) * Rotation.from_euler("xyz", mount[3:])
    return log.times()[rows], {
        name: heading_error(cloud[rows], turn, declination if placed else 0)
        for name, cloud in clouds.items()
        if len(rows)
    }


def _from_log(arguments: argparse.Namespace) -> Result:
    from stonefish_py.analysis.heading import calibrate
    from stonefish_py.analysis.plots import plot_calibration
    from stonefish_py.logs.truth import ATTITUDE_GROUPS

    log = read_log(arguments.log, log_options(arguments), ("mag", *ATTITUDE_GROUPS))
    every = _readings(log)
    readings = every[np.isfinite(every).all(axis=1)]
    if blank := len(every) - len(readings):
        log.notices.append(f"{log.path}: {blank} row(s) lack a reading, and are left out.")
    calibration, refusal = None, ""
    try:
        calibration = calibrate(readings)
    except InputError as error:
        refusal = f"{log.path}: {error}"
    time, errors = _heading_errors(
        arguments,
        log,
        {"as logged": every} | ({"calibrated": calibration.apply(every)} if calibration else {}),
    )
    if refusal and not errors:
        raise InputError(refusal)
    data: dict[str, Any] = {"calibration": None, "errors": {}}
    texts, files = [], {}
    if calibration:
        data["calibration"], text = _calibration_report(
            readings, calibration, next(c.unit for c in log.channels if c.quantity == "mag_x")
        )
        texts.append(text)
    if errors:
        data["errors"], text = _error_report(errors)
        texts.append(text)
    if arguments.out:
        claim_folder(arguments.out, arguments.force)
        files["plot"] = arguments.out / "heading.png"
        plot_calibration(readings, calibration, time, errors, log.path.name, files["plot"])
        if calibration:
            files["calibration_file"] = arguments.out / "calibration.json"
            write_json(files["calibration_file"], {"format_version": FORMAT_VERSION, **data["calibration"]})
    return conclude(data, "\n\n".join(texts), log.notices + [refusal] * bool(refusal), files)


def execute(arguments: argparse.Namespace) -> Result:
    return _from_log(arguments) if arguments.log else _simulated(arguments)
