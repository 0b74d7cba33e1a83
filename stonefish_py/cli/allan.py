"""Allan deviation and noise terms of logs taken at rest, and the simulated twin of an IMU."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stonefish_py.cli.common import Result, add_output_arguments, format_table, number_list, printable
from stonefish_py.cli.log_options import add_log_arguments, conclude, log_options
from stonefish_py.errors import InputError
from stonefish_py.files import FileNames, claim_folder

if TYPE_CHECKING:
    from stonefish_py.analysis.allan_log import ChannelFit, LogFit

_DEGREES = 180 / math.pi
_DATASHEET = {
    "gyro": {
        "white_noise": (60 * _DEGREES, "deg/sqrt(h)"),
        "bias_instability": (3600 * _DEGREES, "deg/h"),
        "random_walk": (216_000 * _DEGREES, "deg/h/sqrt(h)"),
    },
    "accel": {
        "white_noise": (60, "m/s/sqrt(h)"),
        "bias_instability": (1e6 / 9.80665, "ug"),
        "random_walk": (60e6 / 9.80665, "ug/sqrt(h)"),
    },
}
_SUFFIXES = {"white_noise": " sqrt(s)", "bias_instability": "", "random_walk": " /sqrt(s)"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", metavar="LOG", type=Path, nargs="+", help="a table, a bag or an MCAP file")
    parser.add_argument(
        "--taus", metavar="S,S,...", type=number_list, help="averaging times (default: six a decade)"
    )
    parser.add_argument(
        "--all-columns", action="store_true", help="in an IMU's log, analyse the other columns too"
    )
    add_output_arguments(parser, required=False)
    add_log_arguments(parser)


def _channel_data(channel: ChannelFit) -> dict[str, Any]:
    curve, terms = channel.fit.curve, channel.fit.terms
    return {
        "unit": channel.unit or None,
        "tau": [float(f"{tau:.9g}") for tau in curve.tau],
        "adev": curve.adev.tolist(),
        "adev_low": curve.low.tolist(),
        "adev_high": curve.high.tolist(),
        **{name: term.value for name, term in terms.items()},
        "intervals": {name: [term.low, term.high] for name, term in terms.items()},
        "upper_bounds": [name for name, term in terms.items() if term.upper_bound],
        "datasheet": {
            name: {"value": size * terms[name].value, "unit": unit}
            for name, (size, unit) in _DATASHEET.get(channel.group or "", {}).items()
        },
    }


def _text(log: LogFit, with_taus: bool) -> str:
    rows = []
    for channel in log.channels:
        for name, term in channel.fit.terms.items():
            sign, sheet = "< " * term.upper_bound, _DATASHEET.get(channel.group or "", {}).get(name)
            interval = "not shown by this log" if term.upper_bound else f"{term.low:.3g} to {term.high:.3g}"
            unit = (channel.unit or "unit") + _SUFFIXES[name]
            rows.append(
                (
                    channel.name,
                    name,
                    f"{sign}{term.value:.3g}",
                    unit,
                    interval,
                    f"{sign}{sheet[0] * term.value:.3g} {sheet[1]}" if sheet else "",
                )
            )
    heading = f"{printable(str(log.path))}: {log.samples:,} samples at {1 / log.interval:.6g} Hz"
    tables = [
        heading,
        format_table(("channel", "term", "value", "unit", "95% interval", "as in datasheets"), rows),
    ]
    if with_taus:
        points = [
            (c.name, *point)
            for c in log.channels
            for point in zip(
                c.fit.curve.tau, c.fit.curve.adev, c.fit.curve.low, c.fit.curve.high, strict=True
            )
        ]
        tables.append(format_table(("channel", "tau [s]", "deviation", "low", "high"), points))
    return "\n\n".join(tables)


def _write(logs: list[LogFit], folder: Path) -> dict[str, Path]:
    from stonefish_py.analysis.allan_log import TRIADS
    from stonefish_py.analysis.plots import plot_allan
    from stonefish_py.analysis.twin import fit_twin, kalibr_yaml, stochastic_xml

    files, names = {"plot": folder / "allan.png"}, FileNames()
    panels: dict[str, dict[str, Any]] = {}
    for index, log in enumerate(logs):
        label = names.claim(log.path.name.split(".")[0]) if len(logs) > 1 else ""
        triads = log.triads()
        twins = {id(fit): fit_twin(fit, log.interval) for axes in triads.values() for fit in axes}
        for channel in log.channels:
            panel = TRIADS.get(channel.group or "", channel.name) + f" [{channel.unit or 'own units'}]"
            curve, twin = channel.fit.dense, twins.get(id(channel.fit))
            panels.setdefault(panel, {})[f"{label} {channel.name}".strip()] = (
                curve,
                twin.adev(curve.tau) if twin else None,
            )
        if triads:
            texts = {
                ("stochastic", "stochastic.xml"): stochastic_xml(
                    {tag: [twins[id(fit)] for fit in axes] for tag, axes in triads.items()}
                ),
                ("kalibr", "imu.yaml"): kalibr_yaml(triads, 1 / log.interval),
            }
            for (key, name), text in texts.items():
                path = files[f"{key}_{index + 1}" if index else key] = folder / (
                    f"{label}.{name}" if label else name
                )
                path.write_text(text, encoding="utf-8")
    plot_allan(panels, ", ".join(log.path.name for log in logs), files["plot"])
    return files


def execute(arguments: argparse.Namespace) -> Result:
    from stonefish_py.analysis.allan_log import analyse_log

    if arguments.taus is not None and arguments.taus.min() <= 0:
        raise InputError("--taus must all be above zero.")
    logs = [
        analyse_log(path, log_options(arguments), arguments.taus, arguments.all_columns)
        for path in arguments.logs
    ]
    files = {}
    if arguments.out:
        claim_folder(arguments.out, arguments.force)
        files = _write(logs, arguments.out)
    each: list[dict[str, object]] = [
        {
            "log": str(log.path),
            "rate": 1 / log.interval,
            "samples": log.samples,
            "channels": {c.name: _channel_data(c) for c in log.channels},
        }
        for log in logs
    ]
    text = "\n\n".join(_text(log, arguments.taus is not None) for log in logs)
    return conclude(
        {**each[0], "logs": each}, text, [notice for log in logs for notice in log.notices], files
    )
