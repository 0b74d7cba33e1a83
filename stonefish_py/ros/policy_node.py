"""A trained policy as a ROS 2 node: odometry, an IMU and a goal in, thrust out."""

import math
import time
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from stonefish_py._core import GRAVITY
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.logs.pwm import ThrustTable
from stonefish_py.ros.axes import Axes, Triple
from stonefish_py.ros.message import seconds
from stonefish_py.ros.runtime import RosNode
from stonefish_py.training.pilot import OffCourseError, Pilot

_EARLY = 0.15
"""The share of a period by which a decision may come early, for odometry with jitter."""


@dataclass(frozen=True)
class Settings:
    odometry: str
    imu: str
    goal: str
    """A pose or a path, by the policy's task."""
    thrust: str
    pwm: str | None
    table: ThrustTable
    watchdog: float
    enu: bool


class _Freshness:
    """An input is fresh while finite messages with new stamps keep coming."""

    def __init__(self, topic: str) -> None:
        self.topic, self.stamp, self.arrived, self.fault = topic, math.nan, -math.inf, "is silent"

    def take(self, message: Any, values: list[float]) -> bool:
        if not all(abs(value) < 1e9 for value in values):
            self.arrived, self.fault = -math.inf, "is not finite"
        elif seconds(message) == self.stamp:
            self.fault = "repeats its stamp"
        else:
            self.stamp, self.arrived, self.fault = seconds(message), time.monotonic(), "is stale"
            return True
        return False


class PolicyNode:
    """Odometry's stamps set the beat, so it works at any speed of a simulator. The watchdog runs on real
    time, since a simulator that dies takes its clock with it.
    """

    def __init__(self, node: RosNode, pilot: Pilot, settings: Settings) -> None:
        self._node, self._pilot, self._settings, self._axes = node, pilot, settings, Axes(settings.enu)
        self._period = 1 / pilot.policy.settings.rate
        self._odometry, self._imu = _Freshness(settings.odometry), _Freshness(settings.imu)
        self._accelerations: deque[tuple[float, float, float]] = deque(maxlen=2000)
        self._attitude: Triple = (0.0, 0.0, 0.0)
        self._world, self._due, self._sent, self._halted = "", -math.inf, -math.inf, ""
        self._motion: list[float] | None = None
        """From odometry that has not been looked at yet."""
        self.decisions = 0

        self._thrust = node.publisher(settings.thrust, "std_msgs/msg/Float64MultiArray")
        self._pwm = node.publisher(settings.pwm, "std_msgs/msg/UInt16MultiArray") if settings.pwm else None
        node.subscribe(settings.imu, "sensor_msgs/msg/Imu", self._on_imu, depth=100)
        node.subscribe(settings.odometry, "nav_msgs/msg/Odometry", self._on_odometry, depth=1)
        kind = (
            "nav_msgs/msg/Path" if pilot.policy.task == "path-following" else "geometry_msgs/msg/PoseStamped"
        )
        node.subscribe(settings.goal, kind, self._on_goal, reliable=True)

    def _send(self, thrust: Floats) -> None:
        self._sent = time.monotonic()
        self._thrust.send({"data": thrust.tolist()})
        if self._pwm:
            self._pwm.send({"data": self._settings.table.pulses_for(thrust).tolist()})

    def _halt(self, reason: str) -> None:
        self._pilot.forget()
        self._send(np.zeros(len(self._pilot.policy.thrusters)))
        if reason != self._halted:
            self._node.warn("".join(filter(str.isalpha, reason)), f"zero thrust: {reason}.")
        self._halted = reason

    def _on_goal(self, message: Any) -> None:
        try:
            if self._world and message.header.frame_id not in ("", self._world):
                raise InputError(
                    f"it is in the frame {message.header.frame_id!r}, but odometry is in {self._world!r}."
                )
            if hasattr(message, "poses"):
                self._pilot.follow(
                    np.array([self._axes.read_position(p.pose.position)[:2] for p in message.poses])
                )
            else:
                north, east, _ = self._axes.read_position(message.pose.position)
                self._pilot.hold(north, east, self._axes.read_attitude(message.pose.orientation)[2])
        except InputError as error:
            self._node.warn("goal", f"{self._settings.goal}: dropped, since {error}")

    def _on_imu(self, message: Any) -> None:
        """Takes gravity out, by the IMU's own attitude if it has one."""
        own = self._axes.read_attitude(message.orientation)
        roll, pitch, _ = (
            self._attitude if message.orientation_covariance[0] < 0 or math.isnan(own[0]) else own
        )
        ahead, starboard, down = self._axes.read_vector(message.linear_acceleration)
        if self._imu.take(message, [ahead, starboard, down]):
            free = ahead - GRAVITY * math.sin(pitch), starboard + GRAVITY * math.sin(roll) * math.cos(pitch)
            self._accelerations.append((self._imu.stamp, *free))

    def _fault(self) -> str | None:
        for source in (self._odometry, self._imu):
            if time.monotonic() - source.arrived >= self._settings.watchdog:
                return f"{source.topic} {source.fault}"
        if abs(self._odometry.stamp - self._imu.stamp) > self._settings.watchdog + self._period:
            return f"the stamps of {self._imu.topic} and {self._odometry.topic} are far apart"
        if self._world == Axes(not self._axes.enu).world:
            return f"odometry is in {self._world}, so {'drop' if self._axes.enu else 'add'} --enu"
        return None

    def _on_odometry(self, message: Any) -> None:
        axes, pose, twist = self._axes, message.pose.pose, message.twist.twist
        attitude, (u, v, _) = axes.read_attitude(pose.orientation), axes.read_vector(twist.linear)
        motion = [
            *axes.read_position(pose.position)[:2],
            attitude[2],
            u,
            v,
            axes.read_vector(twist.angular)[2],
        ]
        if not self._odometry.take(message, motion):
            return
        self._attitude, self._world, self._motion = attitude, message.header.frame_id, motion

    def _is_due(self, now: float) -> bool:
        """The beat starts on a multiple of the period, which is where a simulator in lockstep waits."""
        early = (self._due - now) / self._period
        if _EARLY < early <= 1 + _EARLY:
            return False
        if -math.inf < early < -1 and not self._halted:
            self._node.warn(
                "slow", f"{self._odometry.topic} comes slower than the policy's {1 / self._period:g} Hz."
            )
        if abs(early) < 1:
            self._due += self._period
        else:
            self._due = self._period * (math.floor(now / self._period + _EARLY) + 1)
        return True

    def _decide(self, motion: list[float]) -> None:
        if fault := self._fault():
            return self._halt(fault)
        # Training observes the mean acceleration over a period.
        while (
            self._accelerations[0][0] <= self._imu.stamp - self._period * 0.999
            or self._accelerations[0][0] > self._imu.stamp
        ):
            self._accelerations.popleft()
        try:
            self._send(self._pilot.steer(np.array([*motion, *np.mean(self._accelerations, axis=0)[1:]])))
        except OffCourseError as reason:
            return self._halt(str(reason))
        if self._halted:
            self._node.say("steering.")
        self._halted, self.decisions = "", self.decisions + 1

    def run(self) -> None:
        """Until a signal comes. However it ends, the last command is zero."""
        try:
            while not self._node.stopping:
                expiry = min(self._odometry.arrived, self._imu.arrived) + self._settings.watchdog
                self._node.spin(self._period if self._halted else expiry - time.monotonic())
                # After the whole burst of messages, so that it has the IMU's samples up to the odometry's.
                motion, self._motion = self._motion, None
                if motion and self._is_due(self._odometry.stamp):
                    self._decide(motion)
                if (fault := self._fault()) and (
                    not self._halted or time.monotonic() - self._sent >= self._period
                ):
                    self._halt(fault)
        finally:
            self._send(np.zeros(len(self._pilot.policy.thrusters)))
            for publisher in filter(None, (self._thrust, self._pwm)):
                publisher.flush(0.5)
