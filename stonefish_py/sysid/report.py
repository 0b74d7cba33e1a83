"""What a fit or a validation writes: a record, a figure, and a page that holds both."""

import dataclasses
import html
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stonefish_py.figures import figure
from stonefish_py.sysid.grounding import Grounding
from stonefish_py.sysid.recording import RATE
from stonefish_py.sysid.runs import R, U
from stonefish_py.sysid.windows import Score

FORMAT_VERSION = 1
_MOST_PANELS = 6
Rows = list[list[object]]


def record(result: Grounding) -> dict[str, Any]:
    currents = result.joint.currents if result.joint else []
    return {
        "format_version": FORMAT_VERSION,
        "method": result.method,
        **result.scores[result.method].summary(),
        "held_out": [str(run.path) for run in result.held_out],
        "refitted": result.refitted,
        "scores": {stage: score.summary() for stage, score in result.scores.items()},
        "parameters": {name: dataclasses.asdict(estimate) for name, estimate in result.estimates.items()},
        "stages": result.stages,
        "currents": [
            {"log": str(run.path), "north_east": flow.tolist(), "standard_error": error.tolist()}
            for run, flow, error in currents
        ],
        "spans": [
            {
                "log": str(span.run.path),
                "kind": span.kind,
                "start": span.rows.start / RATE,
                "end": span.rows.stop / RATE,
            }
            for span in result.spans
        ],
    }


def score_rows(scores: dict[str, Score]) -> Rows:
    summaries = {name: score.summary() for name, score in scores.items()}
    return [
        ["", "Position RMSE (m)", "Heading MAE (degrees)", "Windows"],
        *(
            [name, f"{s['position_rmse']:.3f}", f"{s['heading_mae_deg']:.1f}", s["windows"]]
            for name, s in summaries.items()
        ),
    ]


def parameter_rows(result: Grounding) -> Rows:
    rows: Rows = [["Parameter", "Unit", *result.stages, "Standard error", ""]]
    for name, estimate in result.estimates.items():
        values = [f"{stage[name]:.3g}" if name in stage else "" for stage in result.stages.values()]
        error = "" if estimate.standard_error is None else f"{estimate.standard_error:.2g}"
        rows.append(
            [name, estimate.unit, *values, error, "" if estimate.status == "fitted" else estimate.status]
        )
    return rows


def scope(result: Grounding) -> str:
    if not result.held_out:
        return "Scored on the fitted logs."
    after = " It joined the joint fit afterwards." if result.refitted else ""
    return (
        f"Scored on {', '.join(run.path.name for run in result.held_out)}, which the fit had not seen.{after}"
    )


def plot_replay(score: Score, title: str, path: Path) -> None:
    runs = list({id(window.run): window.run for window in score.windows}.values())[:_MOST_PANELS]
    with figure(path, title, (13, 0.6 + 3.6 * len(runs))) as canvas:
        grid = canvas.add_gridspec(2 * len(runs), 2, width_ratios=(1, 1.7))
        for row, run in enumerate(runs):
            own = [(w, track) for w, track in zip(score.windows, score.tracks, strict=True) if w.run is run]
            shown = slice(own[0][0].start, own[-1][0].start + own[-1][0].length + 1)
            logged, time = (
                np.where(run.valid[:, None], run.states, np.nan)[shown],
                np.arange(len(run.valid)) / RATE,
            )
            chart = canvas.add_subplot(grid[2 * row : 2 * row + 2, 0])
            surge, yaw = (canvas.add_subplot(grid[2 * row + i, 1]) for i in range(2))
            chart.plot(logged[:, 1], logged[:, 0], color="0.25", label="Measured")
            for i, (window, track) in enumerate(own):
                track = np.vstack([window.states[0], track])
                chart.plot(
                    track[:, 1],
                    track[:, 0],
                    "C1",
                    marker=".",
                    markevery=[0],
                    label=None if i else "Simulated from each dot",
                )
                for axes, column, unit in ((surge, U, 1), (yaw, R, 180 / math.pi)):
                    if not i:
                        axes.plot(time[shown], unit * logged[:, column], color="0.25")
                    axes.plot(time[window.start :][: len(track)], unit * track[:, column], "C1")
            chart.set(
                title=run.path.name.encode(errors="replace").decode(), xlabel="East (m)", ylabel="North (m)"
            )
            chart.set_aspect("equal", "datalim")
            chart.legend()
            surge.set(ylabel="Surge (m/s)")
            yaw.set(ylabel="Yaw rate (degrees/s)", xlabel="Time (s)")


def _table(rows: Sequence[Sequence[object]]) -> str:
    lines = (
        "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in row) + "</tr>"
        for row, tag in zip(rows, ["th", *["td"] * len(rows)], strict=False)
    )
    return "<table>\n" + "\n".join(lines) + "\n</table>"


def page(result: Grounding, title: str, picture: str, notices: Sequence[str]) -> bytes:
    flows = {id(run): flow for run, flow, _ in (result.joint.currents if result.joint else [])}
    logs: Rows = [["Log", "Current north, east (m/s)", "Spans (s)"]]
    for run in result.runs:
        spans = (
            f"{s.kind} {s.rows.start / RATE:g} to {s.rows.stop / RATE:g}"
            for s in result.spans
            if s.run is run
        )
        logs.append(
            [run.path.name, ", ".join(f"{value:.2f}" for value in flows.get(id(run), ())), "; ".join(spans)]
        )
    style = (
        "body{font-family:sans-serif;margin:2em auto;max-width:70em}td,th{padding:.2em .8em;text-align:left}"
    )
    parts = [
        f'<!doctype html>\n<meta charset="utf-8">\n<title>{html.escape(title)}</title>',
        f"<style>{style}tr:nth-child(even){{background:#f2f2f2}}img{{max-width:100%}}</style>",
        f"<h1>{html.escape(title)}</h1>",
        f"<p>{html.escape(scope(result))} Each window starts from the logged state, and the error is "
        "taken at its end.</p>",
        _table(score_rows(result.scores)),
        f'<img src="{picture}" alt="Measured and simulated tracks">',
        "<h2>Parameters</h2>",
        _table(parameter_rows(result)),
        "<h2>Logs</h2>",
        _table(logs),
        *(["<h2>Notices</h2>", *(f"<p>{html.escape(notice)}</p>" for notice in notices)] if notices else []),
    ]
    return "\n".join(parts).encode(errors="replace")
