"""A log's time: its unit, its order, and its gaps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.tables.table import Column, Table

_GAP = 1.75
"""Times the usual interval."""
_YEAR_2000, _YEAR_2100 = 946_684_800, 4_102_444_800


def unstated_unit(table: Table, column: Column) -> str:
    """The unit of a time column that gives none, where its values leave only one reading."""
    values = table.numbers(column)[:10_000]
    values = values[np.isfinite(values)]
    if column.dated or len(values) < 2:
        return "s"
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9)):
        if _YEAR_2000 < values[0] * size < _YEAR_2100 and (unit != "s" or np.median(np.diff(values)) < 100):
            if unit != "s":
                table.notices.append(
                    f"{table.file}: the column {column.name} is a date only in {unit} since 1970, "
                    "and is read so."
                )
            return unit
    if (step := np.median(np.diff(values))) < 2:
        return "s"
    raise InputError(
        f"{table.file}:{table.header_line or 1}: the column {column.name} rises by {step:g} a row and "
        f"gives no unit. Give one, as in --columns time={column.name}:ms."
    )


def put_in_order(table: Table, clock: Column) -> None:
    """Refuses a time that falls. Reports rows that have no time or repeat one, and drops those that add
    nothing.
    """
    if (missing := ~np.isfinite(table.numbers(clock))).all():
        raise InputError(f"{table.file}:{table.header_line or 1}: the column {clock.name} is empty.")
    if missing.any():
        table.notices.append(
            f"{table.file}:{table.lines[missing.argmax()]}: {missing.sum()} row(s) have no time, and "
            "are left out."
        )
        table.select(~missing)
    time = clock.values
    if (falls := time[1:] < time[:-1]).any():
        row = int(falls.argmax()) + 1
        raise InputError(
            f"{table.file}:{table.lines[row]}: the time goes back by {time[row - 1] - time[row]:.6g} s. "
            "Sort the log, or split it there."
        )
    repeats = np.flatnonzero(time[1:] == time[:-1]) + 1
    twins = repeats
    for column in table.columns:
        now, before = column.values[twins], column.values[twins - 1]
        twins = twins[(now == before) | (np.isnan(now) & np.isnan(before))]
    if len(others := np.setdiff1d(repeats, twins)):
        table.notices.append(
            f"{table.file}:{table.lines[others[0]]}: {len(others)} row(s) repeat the time stamp before "
            "them with other values, and are kept."
        )
    if not len(twins):
        return
    table.notices.append(
        f"{table.file}:{table.lines[twins[0]]}: {len(twins)} row(s) repeat the one before, time stamp and "
        "all, and are left out."
    )
    keep = np.ones(len(time), dtype=bool)
    keep[twins] = False
    table.select(keep)


def rescale_to_rate(table: Table, clock: Column, rate: float, stated: float | None) -> bool:
    """Puts the stamps in seconds by the given rate, so that they still show gaps. False if they are too rough
    for that.

    `stated` is the size of their unit, if they give one.
    """
    values = clock.values[np.isfinite(clock.values)]
    usable = not clock.fault and len(values) > 1 and (np.diff(values) >= 0).all() and values[-1] > values[0]
    if not usable or (found := sampling(values)).uneven:
        table.notices.append(
            f"{table.file}: the column {clock.name} is too uneven to use beside the given rate, so gaps "
            "would not show."
        )
        return False
    if stated and abs(found.interval * stated * rate - 1) > 0.01:
        table.notices.append(
            f"{table.file}: the column {clock.name} gives {1 / (found.interval * stated):.6g} Hz, but the "
            f"given rate of {rate:g} Hz is used."
        )
    first = values[0] * (stated or 0)
    clock.values = (clock.values - values[0]) / (found.interval * rate) + first
    return True


@dataclass(frozen=True)
class Sampling:
    interval: float
    gaps: NDArray[np.intp]
    """The rows that a gap follows."""
    missing: NDArray[np.intp]
    """How many samples each gap lacks."""
    uneven: bool


def sampling(time: Floats) -> Sampling:
    steps = np.diff(time)
    usual = float(np.median(steps[steps > 0][:: max(len(steps) // 100_000, 1)])) if steps.any() else 0.0
    # Many slightly long intervals are jitter, not loss.
    jittery = np.count_nonzero((steps > _GAP * usual) | (steps == 0)) > 0.05 * len(steps)
    gaps = np.flatnonzero(steps > (5 if jittery else _GAP) * usual)
    interval = float(steps.sum() - steps[gaps].sum()) / max(len(steps) - len(gaps), 1)
    return Sampling(interval, gaps, np.rint(steps[gaps] / (interval or 1)).astype(np.intp) - 1, bool(jittery))


def resample(time: Floats, values: Floats, at: Floats, held: bool = False) -> Floats:
    """Linear between samples, or `held` from one to the next. NaN outside them, and in any gap that is over a
    second and over five times the usual interval.
    """
    known = np.isfinite(values)
    time, first = np.unique(time[known][::-1], return_index=True)  # the last of those that share a stamp
    values = values[known][::-1][first]
    if len(time) < 2:
        return np.full(len(at), np.nan)
    steps, slack = np.diff(time), 1e-6
    before = np.clip(np.searchsorted(time, at + slack, "right") - 1, 0, len(time) - 1)
    reach = np.append(np.where(steps > max(1.0, 5 * float(np.median(steps))), 0, steps), 0)
    inside = (at >= time[0] - slack) & (at <= time[before] + reach[before] + slack)
    return np.where(inside, values[before] if held else np.interp(at, time, values), np.nan)
