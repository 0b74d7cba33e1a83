"""Dead-reckoning error of a DVL: along a log, or over an ensemble of simulated runs."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stonefish_py.cli.common import Result, add_output_arguments, format_table, positive, progress_bar
from stonefish_py.cli.log_options import (
    add_log_arguments,
    add_truth_arguments,
    conclude,
    log_options,
    read_truth,
)
from stonefish_py.errors import InputError
from stonefish_py.files import claim_folder
from stonefish_py.logs.log import read_log
from stonefish_py.scenario.presets import PRESETS
from stonefish_py.sensors import Dvl
from stonefish_py.simulation.arguments import finite, whole

_DEFAULT_RATE = 5.0
_UNITS = {
    "duration": "s",
    "longest_outage": "s",
    "beam_noise": "m/s",
    "drift_rate": "m/h",
    "error_percent": "% of the distance",
}
_UNITS |= dict.fromkeys(("distance", "final_error", "max_error", "rms_error"), "m")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log", metavar="LOG", type=Path, nargs="?", help="a DVL's table, bag or Water Linked JSON lines"
    )
    add_output_arguments(parser, required=False)
    add_log_arguments(parser)
    add_truth_arguments(parser)
    group = parser.add_argument_group("an ensemble, in place of LOG; --rate sets its pings a second")
    names = ", ".join(name for name, preset in PRESETS.items() if preset.type == "dvl")
    group.add_argument(
        "--preset", metavar="NAME", action="append", default=[], help=f"{names}; repeat it to compare"
    )
    group.add_argument(
        "--settings",
        metavar="XML",
        type=Path,
        action="append",
        default=[],
        help="a file with a DVL's <stochastic> element",
    )
    group.add_argument("--runs", metavar="N", type=int, default=200, help="default: 200")
    group.add_argument("--duration", metavar="S", type=positive, default=3600.0, help="default: 3600")
    group.add_argument("--speed", metavar="M/S", type=float, default=0.0, help="default: at rest")
    group.add_argument("--altitude", metavar="M", type=positive, default=10.0, help="default: 10")
    group.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")


def _along_log(arguments: argparse.Namespace) -> Result:
    from stonefish_py.analysis.drift import dead_reckon, lock_statistics
    from stonefish_py.analysis.plots import plot_reckoning
    from stonefish_py.logs.truth import ATTITUDE_GROUPS, TRACK_GROUPS, attitude_of, track_of

    log = read_log(
        arguments.log, log_options(arguments), ("velocity", "valid", "beams", *TRACK_GROUPS, *ATTITUDE_GROUPS)
    )
    truth, mount = read_truth(arguments, log, TRACK_GROUPS + ATTITUDE_GROUPS)
    track = track_of(truth)
    if track is None and arguments.truth:
        truth.notices.append(
            f"{truth.path}: it has no position (x and y, or latitude and longitude), so there is no "
            "error to report."
        )
    reckoning = dead_reckon(log, track, attitude_of(truth) or attitude_of(log), mount)
    time, position, error = reckoning.time, reckoning.position, reckoning.error
    figures = {"duration": float(time[-1] - time[0]), **lock_statistics(log, reckoning)}
    if position is not None:
        figures["distance"] = float(np.linalg.norm(np.diff(position, axis=0), axis=1).sum())
    if error is not None:
        figures.update(final_error=error[-1], max_error=error.max(), rms_error=np.sqrt(np.mean(error**2)))
        figures.update(
            {
                key: size * error[-1] / figures[by]
                for key, size, by in (("drift_rate", 3600, "duration"), ("error_percent", 100, "distance"))
                if figures[by]
            }
        )
    files = {}
    if arguments.out:
        claim_folder(arguments.out, arguments.force)
        files = {"plot": arguments.out / "drift.png", "track": arguments.out / "track.csv"}
        plot_reckoning(reckoning, log.path.name, files["plot"])
        columns = {
            "time": time,
            "valid": reckoning.locked,
            "x,y": position,
            "true_x,true_y": reckoning.truth,
            "error": error,
        }
        present = {name: values for name, values in columns.items() if values is not None}
        np.savetxt(
            files["track"],
            np.column_stack(list(present.values())),
            "%.15g",
            ",",
            header=",".join(present),
            comments="",
        )
    end = None if position is None else position[-1].tolist()
    text = format_table(
        ("figure", "value", "unit"), [(name, value, _UNITS.get(name, "")) for name, value in figures.items()]
    )
    return conclude({**figures, "final_position": end}, text, log.notices + truth.notices, files)


def _over_ensembles(arguments: argparse.Namespace) -> Result:
    from stonefish_py.analysis.drift import PERCENTILES, ensemble
    from stonefish_py.analysis.plots import plot_ensembles

    runs, speed = whole(arguments.runs, "--runs", 2, 10**6), float(finite(arguments.speed, "--speed"))
    makers = {
        name: partial(Dvl, arguments.rate or (PRESETS[name].rate if name in PRESETS else _DEFAULT_RATE), name)
        for name in arguments.preset
    }
    makers |= {
        str(path): partial(Dvl, arguments.rate or _DEFAULT_RATE, settings=path) for path in arguments.settings
    }
    rates = {name: make(seed=arguments.seed).rate for name, make in makers.items()}
    if arguments.out:
        claim_folder(arguments.out, arguments.force)
    ensembles, rows = {}, []
    data: dict[str, Any] = {}
    for name, make in makers.items():
        with progress_bar(name, runs, "runs") as progress:
            result = ensembles[name] = ensemble(
                partial(make, seed=arguments.seed),
                runs,
                arguments.duration,
                speed,
                arguments.altitude,
                progress,
            )
        final, bands = result.errors[:, -1], np.percentile(result.errors, PERCENTILES, axis=0)
        data[name] = {
            "rate": rates[name],
            "mean_error": final.mean(),
            "mean_error_deviation": final.std(ddof=1) / np.sqrt(runs),
            "drift_rate": 3600 * final.mean() / result.time[-1],
            "time": result.time.tolist(),
            "percentiles": {
                str(level): band.tolist() for level, band in zip(PERCENTILES, bands, strict=True)
            },
        }
        rows.append((name, data[name]["drift_rate"], final.mean(), *bands[::2, -1]))
    title = f"{runs} runs of {arguments.duration:g} s at {speed:g} m/s"
    files = {"plot": arguments.out / "drift.png"} if arguments.out else {}
    if files:
        plot_ensembles(ensembles, title, files["plot"])
    text = format_table(("DVL", "mean drift [m/h]", "mean error [m]", "5%", "median", "95%"), rows)
    return conclude({"runs": runs, "ensembles": data}, f"{title}\n\n{text}", [], files)


def execute(arguments: argparse.Namespace) -> Result:
    if (arguments.log is not None) == bool(arguments.preset or arguments.settings):
        raise InputError("give either a LOG, or --preset or --settings for an ensemble.")
    return _along_log(arguments) if arguments.log else _over_ensembles(arguments)
