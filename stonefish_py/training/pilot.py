"""Steers one boat with a policy, through the observation code and the action map of training."""

import math

import numpy as np

from stonefish_py import _core
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.training.policy import Policy

MAX_WAYPOINTS = 1_000_000
_LEAD_OUT = 4
"""Waypoints added straight on, since a policy has never seen a path end."""


class OffCourseError(Exception):
    """The policy has nothing to steer by. The message says why."""


class Pilot:
    """Places are north and east, and a motion is north, east, yaw, u, v, r and the two accelerations."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self._settings = policy, policy.settings
        self._core = _core.Autopilot(policy.thrust_limits, policy.settings.action_scale)
        self._goal: tuple[float, float, float] | None = None
        self._waypoints: Floats | None = None
        self._path: _core.Path | None = None

    def forget(self) -> None:
        """Call it whenever the policy's commands have not been applied."""
        self._core.forget()

    def hold(self, north: float, east: float, heading: float) -> None:
        if not np.isfinite([north, east, heading]).all():
            raise InputError("the goal is not finite, or has no orientation.")
        self._goal = north, east, heading

    def follow(self, points: Floats) -> None:
        """The path is cut into legs as long as those of training. With no points, it stops."""
        self._waypoints = self._path = None
        if not len(points):
            return
        spacing = self._settings.path.spacing
        along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
        if not spacing / 2 <= along[-1] <= MAX_WAYPOINTS * spacing:
            raise InputError(
                f"a path must be finite, and from {spacing / 2:g} to {MAX_WAYPOINTS * spacing:g} m long."
            )
        marks = np.linspace(0, along[-1], max(round(along[-1] / spacing), 1) + 1)
        even = np.column_stack([np.interp(marks, along, axis) for axis in points.T])
        even = even[np.append(True, np.hypot(*np.diff(even, axis=0).T) > 1e-6)]
        if len(even) < 2:
            raise InputError("the path ends where it starts, within one leg.")
        self._waypoints = np.vstack(
            [even, even[-1] + np.outer(np.arange(1, _LEAD_OUT + 1), even[-1] - even[-2])]
        )

    def _observe_station(self, motion: Floats) -> Floats:
        """A goal beyond what training has shown is brought nearer, and approached bow first."""
        if self._goal is None:
            raise OffCourseError("there is no goal yet")
        (north, east, heading), reach = self._goal, self._settings.lost_distance
        offset = np.array([north, east]) - motion[:2]
        if (distance := math.hypot(*offset)) > reach:
            north, east = motion[:2] + offset * reach / distance
            heading = math.atan2(offset[1], offset[0])
        most = max(2 * self._settings.start.heading, 1.0)
        turn = min(max(math.remainder(heading - motion[2], math.tau), -most), most)
        return self._core.observe_station(motion, north, east, motion[2] + turn)

    def _observe_path(self, motion: Floats) -> Floats:
        if self._waypoints is None:
            raise OffCourseError("there is no path to follow")
        reach, spacing = self._settings.lost_distance, self._settings.path.spacing
        if self._path is None:
            distances = np.hypot(*(self._waypoints[:-_LEAD_OUT] - motion[:2]).T)
            if distances.min() > reach + spacing:
                raise OffCourseError(
                    f"the path is {distances.min():.1f} m away, further than the policy was trained for"
                )
            first = int(np.argmax(distances < distances.min() + spacing))  # a loop starts at its start
            self._path = _core.Path(self._waypoints[first:].tolist())
        observation, off = self._core.observe_path(motion, self._path)
        if self._path.remaining() <= _LEAD_OUT + 1:
            raise OffCourseError("the path has ended")
        if abs(off) > reach:
            raise OffCourseError(
                f"the boat is {abs(off):.1f} m off its path, further than the policy was trained for"
            )
        return observation

    def observe(self, motion: Floats) -> Floats:
        return (
            self._observe_path(motion)
            if self.policy.task == "path-following"
            else self._observe_station(motion)
        )

    def steer(self, motion: Floats) -> Floats:
        """Each thruster's newtons. Call it at the policy's rate."""
        with np.errstate(over="ignore"):
            actions = self.policy(self.observe(motion))
        if not np.isfinite(actions).all():
            raise OffCourseError("the policy's output is not finite")
        return self._core.act(actions.astype(float))
