"""Line-of-sight guidance with PID loops. It sees the same noisy observations as a policy."""

from dataclasses import dataclass

import numpy as np

from stonefish_py.envs.boat import BoatVectorEnv
from stonefish_py.envs.vector import Singles
from stonefish_py.envs.vessel import Vessel
from stonefish_py.files import Floats
from stonefish_py.scenario.geometry import pose_of
from stonefish_py.simulation.boats import diagonal_of

RATE = 10.0
_INTEGRAL_LIMIT, _MOST = 2.0, 0.999


@dataclass(frozen=True)
class Gains:
    """They give accelerations, which the vessel's masses turn into forces."""

    surge_p: float
    surge_i: float
    surge_d: float
    yaw_p: float
    yaw_i: float
    yaw_d: float
    sight: float
    """The look-ahead on a path. On station, the distance at which the goal's bearing takes over, in metres.
    """
    sight_i: float
    """On a path, the gain on the summed cross-track error. On station, how sharply the bearing takes over."""
    turning: float
    """The share of each thruster's range that turning may take."""


GAINS = {
    "station-keeping": Gains(2.41, 0.102, 1.73, 8.11, 0.0409, 5.32, 1.08, 49.6, 0.951),
    "path-following": Gains(1.75, 0.206, 0.00495, 18.7, 0.385, 6.27, 1.01, 0.0158, 1),
}
"""From analysis/tune_controller.py."""


def _fitting(thrust: Floats, least: Floats, most: Floats) -> Floats:
    """The factor, for each boat, that brings all its thrusters within their limits."""
    room = np.abs(np.where(thrust < 0, least, most))
    return np.array(
        np.min(np.maximum(room, 1e-9) / np.maximum(np.abs(thrust), 1e-9), axis=1, keepdims=True, initial=1.0)
    )


class _Allocation:
    """Turns surge and yaw accelerations into raw actions, by the nominal vessel."""

    def __init__(self, vessel: Vessel, scale: float, size: int, turning: float) -> None:
        boat = vessel.vehicle
        thrusters, model = boat.node.all("actuator"), boat.links[0].node.optional("maneuvering")
        whole = boat.whole()
        self._masses = [whole.mass, whole.inertia[2, 2]] + diagonal_of(model.optional("added_mass"))[[0, 5]]
        self._linear, self._quadratic = (
            diagonal_of(model.optional(f"{kind}_damping"))[[0, 5]] for kind in ("linear", "quadratic")
        )
        mounts = np.array([boat.link_of(node).pose @ pose_of(node.find("origin")) for node in thrusters])
        self._ahead = mounts[:, 0, 0]
        arms = np.cross(mounts[:, :3, 3] - whole.cg, mounts[:, :3, 0])[:, 2]
        self._shares = np.linalg.pinv([self._ahead, arms], 1e-6).T
        self._gain, self._loss, self._reverse = (
            np.array([node.optional("specs").number(name, default) for node in thrusters])
            for name, default in (("gain", 1), ("advance_loss", 0), ("reverse_efficiency", 1))
        )
        self._gain[self._gain == 0] = 1  # a dead motor
        self._low, self._high, self._deadband = vessel.limits.T
        self._turning = min(turning, 1.0)
        self._scale, self._owed = scale, np.zeros((size, len(thrusters)))

    def __call__(self, accelerations: Floats, speeds: Floats, surge: Floats) -> Floats:
        """`speeds` are the surge and yaw rates whose damping is to be met."""
        wrench = self._masses * accelerations + (self._linear + self._quadratic * np.abs(speeds)) * speeds
        push, turn = (wrench[:, [i]] * self._shares[i] for i in range(2))
        ahead = self._gain * np.maximum(1 - self._loss * self._ahead * surge[:, None], 0.1)
        astern = self._gain * np.maximum(self._reverse, 0.1)
        ends = self._low * astern, self._high * ahead
        least, most = np.minimum(*ends), np.maximum(*ends)
        # Turning takes what it needs of the thrusters, up to a share of their range, and surge has the rest.
        turn *= _fitting(turn, self._turning * least, self._turning * most)
        thrust = turn + push * _fitting(push, least - turn, most - turn)
        wanted = thrust / np.where(thrust * self._gain < 0, astern, ahead)
        # Within the deadband, thrust is given in pulses that have the wanted mean.
        self._owed += wanted
        pulse = np.where(
            np.abs(self._owed) > self._deadband / 2, 1.01 * self._deadband * np.sign(self._owed), 0
        )
        command = np.where(np.abs(wanted) > self._deadband, wanted, pulse)
        self._owed -= command
        share = command / np.maximum(np.where(command < 0, -self._low, self._high), 1e-9)
        actions: Floats = self._scale * np.arctanh(np.clip(share, -_MOST, _MOST))
        return actions


class Classical:
    """Controls one round of episodes."""

    def __init__(self, environments: BoatVectorEnv, gains: Gains | None = None) -> None:
        self._gains, self._settings = gains or GAINS[environments.task], environments.settings
        self._names, self._follows = environments.observation_names, environments.task == "path-following"
        self._allocate = _Allocation(
            environments._vessel, self._settings.action_scale, environments.num_envs, self._gains.turning
        )
        self._sums = np.zeros((3, environments.num_envs))

    def _summed(self, row: int, error: Floats) -> Floats:
        self._sums[row] = np.clip(
            self._sums[row] + error / self._settings.rate, -_INTEGRAL_LIMIT, _INTEGRAL_LIMIT
        )
        return np.array(self._sums[row])

    def __call__(self, observations: Singles) -> Floats:
        seen, k = dict(zip(self._names, observations.T.astype(float), strict=True)), self._gains
        heading, speeds = (
            np.arctan2(seen["heading_sin"], seen["heading_cos"]),
            np.zeros((len(observations), 2)),
        )
        if self._follows:
            off = seen["cross_track"]
            heading -= np.arctan(off / k.sight + k.sight_i * self._summed(2, off))
            points = np.array([seen[f"waypoint{i}_x"] + 1j * seen[f"waypoint{i}_y"] for i in range(3)])
            bend = (
                np.angle((points[2] - points[1]) * np.conj(points[1] - points[0]))
                / self._settings.path.spacing
            )
            speeds[:, 0] = self._settings.target_speed
            speeds[:, 1] = speeds[:, 0] * bend
            error, rate = speeds[:, 0] - seen["u"], seen["accel_x"]
        else:
            # Far from the station, the boat points its nearer end at it.
            bearing = (np.arctan2(seen["error_y"], seen["error_x"]) + np.pi / 2) % np.pi - np.pi / 2
            far = np.minimum(np.abs(seen["distance"]) / k.sight, 1) ** k.sight_i
            heading += far * (bearing - heading)
            error, rate = seen["error_x"], seen["u"]
        surge = k.surge_p * error + k.surge_i * self._summed(0, error) - k.surge_d * rate
        yaw = k.yaw_p * heading + k.yaw_i * self._summed(1, heading) + k.yaw_d * (speeds[:, 1] - seen["r"])
        return self._allocate(np.column_stack([surge, yaw]), speeds, seen["u"])
