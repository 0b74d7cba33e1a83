"""Finds the manoeuvres in runs, and says which are missing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stonefish_py.errors import InputError
from stonefish_py.sysid.recording import RATE
from stonefish_py.sysid.runs import R, Run, U, V, smoothed

IDLE_THRUST, MOVING_SPEED, TURNING_RATE = 1.0, 0.15, 0.04
MANOEUVRES = {
    "steady": "a straight run: equal thrust ahead for 10 s, at two or three levels",
    "coasting": "a coast: from a straight run, cut both motors and let the boat glide for 10 s",
    "reverse": "a run astern: equal thrust astern for 10 s",
    "spin": "a spin: one motor ahead and the other astern for 10 s, each way round",
    "turning": (
        "a zigzag or a circle: under way, drive one motor harder than the other, changing sides every 5 s"
    ),
}
_SHORTEST, _LONGEST_BREAK = 1.5, 0.7
_EVEN = 0.15
"""The commands' difference over their sum, below which the boat is driven straight."""


@dataclass(frozen=True)
class Span:
    kind: str
    run: Run
    rows: slice

    @property
    def seconds(self) -> float:
        return float((self.rows.stop - self.rows.start) / RATE)

    @property
    def reversals(self) -> int:
        """How often the turn changes sides. A zigzag has two or more."""
        difference = -np.diff(self.run.commands[self.rows])[:, 0]
        sides = np.sign(difference[np.abs(difference) > 0.3 * np.abs(difference).max()])
        return int(np.count_nonzero(np.diff(sides)))


def _stretches(flags: NDArray[np.bool_], valid: NDArray[np.bool_]) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags & valid, prepend=False, append=False)).reshape(-1, 2)
    joined: list[list[int]] = []
    for start, stop in edges.tolist():
        if joined and start - joined[-1][1] <= _LONGEST_BREAK * RATE and valid[joined[-1][1] : start].all():
            joined[-1][1] = stop
        else:
            joined.append([start, stop])
    return [slice(start, stop) for start, stop in joined if stop - start >= _SHORTEST * RATE]


def find_spans(run: Run) -> list[Span]:
    port, starboard = np.where(np.abs(run.commands) > IDLE_THRUST, run.commands, 0).T
    u, r = smoothed(run.states[:, [U, R]]).T
    driven, even = (port != 0) | (starboard != 0), np.abs(port - starboard) < _EVEN * np.abs(port + starboard)
    fastest = max(float(np.abs(u).max()), MOVING_SPEED)
    # A spin's opposed motors also steer a boat that is under way.
    spinning = (port * starboard < 0) & ((np.abs(u) < 0.3 * fastest) | (np.abs(u) < 1.5 * np.abs(r)))
    kinds = {
        "steady": even & (port > 0),
        "reverse": even & (port < 0),
        "coasting": ~driven & (np.abs(u) > max(MOVING_SPEED, 0.1 * fastest)) & np.maximum.accumulate(driven),
        "spin": spinning,
        "turning": driven & ~even & ~spinning,
    }
    spans = [Span(kind, run, rows) for kind, flags in kinds.items() for rows in _stretches(flags, run.valid)]
    turned = [
        s for s in spans if s.kind not in ("spin", "turning") or np.abs(r[s.rows]).mean() > TURNING_RATE
    ]
    return sorted(turned, key=lambda span: span.rows.start)


def check_coverage(runs: list[Run], spans: list[Span]) -> list[str]:
    """Raises if no boat can be fitted, and otherwise returns notices of what is missing."""
    where = str(runs[0].path) + (f" (and {len(runs) - 1} more)" if len(runs) > 1 else "")
    kinds, first = (
        {span.kind for span in spans},
        f"Record {MANOEUVRES['steady']}; and {MANOEUVRES['turning']}.",
    )
    if all(np.abs(run.commands[run.valid]).max(initial=0) <= IDLE_THRUST for run in runs):
        raise InputError(
            f"{where}: there is no thrust: neither command exceeds {IDLE_THRUST:g} N. Check that port and "
            f"starboard are the motors' columns, in newtons or microseconds. {first}"
        )
    motion = np.abs(
        np.concatenate([smoothed(run.states[:, [U, V, R]], seconds=2)[run.valid] for run in runs])
    )
    if ((motion > [MOVING_SPEED, MOVING_SPEED, 2 * TURNING_RATE]).any(axis=1).sum()) < _SHORTEST * RATE:
        raise InputError(
            f"{where}: there is no motion, though the motors run. Was the boat afloat, with a position "
            f"fix? {first}"
        )
    if not kinds & {"spin", "turning"}:
        raise InputError(
            f"{where}: there is no turning, so yaw and sway cannot be fitted. Record "
            f"{MANOEUVRES['spin']}; and {MANOEUVRES['turning']}."
        )
    return [
        f"{where}: no {kind} span was found. For a better fit, record {how}."
        for kind, how in MANOEUVRES.items()
        if kind not in kinds
    ]
