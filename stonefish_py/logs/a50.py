"""The JSON lines that a Water Linked DVL writes."""

import json
import zlib
from array import array
from pathlib import Path
from typing import Any

import numpy as np

from stonefish_py.errors import InputError
from stonefish_py.tables.dialect import is_comment
from stonefish_py.tables.table import Column, Table, open_text

_TITLES = ("time [s]", "vx", "vy", "vz", "altitude", "valid", "beam1", "beam2", "beam3", "beam4")
_BEAM_IDS = (3, 0, 1, 2)
"""The transducers at azimuths of 45, 135, 225 and 315 degrees, which is our order."""


def _row(report: dict[str, Any]) -> list[float]:
    valid = bool(report["velocity_valid"])
    beams = {t["id"]: float(t["velocity"]) for t in report.get("transducers", []) if t["beam_valid"]}
    motion = [float(report[key]) if valid else np.nan for key in ("vx", "vy", "vz", "altitude")]
    return [float(report["time"]) / 1e3, *motion, valid, *(beams.get(i, np.nan) for i in _BEAM_IDS)]


def read_a50(path: Path) -> Table:
    table = Table(str(path), [], array("I"))
    rows: list[list[float]] = []
    stamps, repeats, last = [], 0, None
    try:
        with open_text(path) as text:
            for at, line in enumerate(text, 1):
                if not line.strip() or is_comment(line):
                    continue
                try:
                    report = json.loads(line)
                    if report.get("type", "velocity") != "velocity":
                        continue
                    if report == last:
                        repeats += 1
                        continue
                    stamp, row = float(report.get("time_of_validity", np.nan)) / 1e6, _row(report)
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
                    if line.endswith("\n") or not rows:
                        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
                        raise InputError(
                            f"{path}:{at}: not a Water Linked velocity report on one line: {cause}."
                        ) from None
                    table.notices.append(f"{path}:{at}: the last line is cut short, and is left out.")
                    continue
                rows.append(row)
                stamps.append(stamp)
                table.lines.append(at)
                last = report
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {error}.") from None
    if not rows:
        raise InputError(f"{path}:1: there is no Water Linked velocity report in it.")
    if repeats:
        table.notices.append(f"{path}: {repeats} lines repeat the report before them, and are left out.")
    values = np.array(rows).T.copy()
    if np.isfinite(stamps).all():
        values[0] = stamps
    else:
        values[0] = np.cumsum(values[0]) - values[0, 0]
        table.notices.append(
            f"{path}: the reports have no time stamps, so time is the sum of their intervals. A lost "
            "report would not show."
        )
    table.columns = [Column(title, column) for title, column in zip(_TITLES, values, strict=True)]
    return table
