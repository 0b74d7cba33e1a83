"""Holds a simulation to the wall clock, and keeps its window drawn."""

import time

from stonefish_py import _core

_FRAME_SECONDS = 1 / 30
_MOST_BEHIND = 0.25
"""Seconds. Time lost beyond this is not made up."""


class Pace:
    def __init__(self, factor: float) -> None:
        """`factor` is simulated seconds in a real one, and may be infinite."""
        self._factor = factor
        self.restart(0.0)

    def restart(self, now: float) -> None:
        self._began = time.monotonic() - now / self._factor

    def until(self, simulated: float) -> float:
        """Real seconds until that time is due; negative if it is past."""
        wait = self._began + simulated / self._factor - time.monotonic()
        if wait < -_MOST_BEHIND:
            self._began -= wait + _MOST_BEHIND
        return wait


class Screen:
    """With no session there is no window, and it does nothing."""

    def __init__(self, session: _core.Session | None) -> None:
        self._session, self._next = session, 0.0

    def refresh(self) -> None:
        """Raises `KeyboardInterrupt` if the window has been closed. Drawing gets at most half of the time."""
        if self._session and (before := time.monotonic()) >= self._next:
            if not self._session.draw():
                raise KeyboardInterrupt("the window was closed")
            self._next = before + max(_FRAME_SECONDS, 2 * (time.monotonic() - before))
