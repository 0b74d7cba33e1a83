"""Runs a controller through fixed episodes, and scores it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stonefish_py.envs.boat import BoatVectorEnv
from stonefish_py.envs.settings import TaskSettings
from stonefish_py.envs.vector import Singles
from stonefish_py.files import Floats
from stonefish_py.settings import changed

Controller = Callable[[Singles], ArrayLike]
CONDITIONS = ("training", "river")
KEPT_TRACKS = 8
_RIVER_CURRENT, _RIVER_SPREAD = 0.3, 0.2
_RESAMPLES, _Z95 = 2000, 1.959964


def in_conditions(settings: TaskSettings, conditions: str) -> TaskSettings:
    if conditions == "training":
        return settings
    spread = {
        name: value if name in ("lag", "asymmetry") else _RIVER_SPREAD
        for name, value in vars(settings.spread).items()
    }
    return changed(settings, {"current_speed": _RIVER_CURRENT, "spread": spread})


@dataclass
class Trial:
    """What happened in each episode."""

    rate: float
    squared_error: Floats
    heading_error: Floats
    speed: Floats
    lost: Floats
    tracks: list[Floats] = field(default_factory=list)
    """North, east and yaw at each step, for the first few."""
    conditions: list[dict[str, Any]] = field(default_factory=list)


def run_trial(
    environments: BoatVectorEnv,
    controller_for: Callable[[BoatVectorEnv], Controller],
    episodes: int,
    seed: int,
    progress: Callable[[float], object] = lambda _: None,
) -> Trial:
    """The environments must not reset by themselves: a lost boat goes on to the episode's end, and all of its
    error counts. Episode i is the same for any number of episodes, size of environment, rate and engine.
    """
    size, steps = environments.num_envs, environments.max_episode_steps
    seeds = np.random.SeedSequence(seed).generate_state(math.ceil(episodes / size) * size, np.uint64)
    sums = np.zeros((4, len(seeds)))
    trial = Trial(environments.settings.rate, *sums[:, :episodes])
    for first in range(0, episodes, size):
        observations = environments.reset(seed=seeds[first : first + size].tolist())[0]
        controller, own = controller_for(environments), sums[:, first : first + size]
        kept = max(min(size, episodes - first, KEPT_TRACKS - first), 0)
        poses = [environments.poses()[:kept]]
        for step in range(steps):
            observations, _, lost, _, info = environments.step(controller(observations))
            own[:3] += (
                np.array([info["position_error"] ** 2, np.abs(info["heading_error"]), info["speed"]]) / steps
            )
            own[3, lost] = 1
            poses += [environments.poses()[:kept]] if kept else []
            progress(first + min(size, episodes - first) * (step + 1) / steps)
        trial.tracks += list(np.swapaxes(poses, 0, 1))
        trial.conditions += [environments.conditions(world) for world in range(kept)]
    return trial


def _wilson(share: float, count: int) -> list[float]:
    extra = _Z95**2 / count
    reach = math.sqrt(extra * (share * (1 - share) + extra / 4))
    return [min(max((share + extra / 2 + side * reach) / (1 + extra), 0.0), 1.0) for side in (-1, 1)]


def score(trial: Trial) -> dict[str, Any]:
    """Over every step of every episode. The 95% intervals are from a bootstrap over episodes, and Wilson's
    for the share that was lost.
    """
    count = len(trial.lost)
    rows = np.array([trial.squared_error, trial.heading_error, trial.speed])
    random = np.random.default_rng(0)
    means = np.array(
        [rows.mean(1), *(rows[:, random.integers(count, size=count)].mean(1) for _ in range(_RESAMPLES))]
    )
    metrics = {
        "position_rmse": np.sqrt(means[:, 0]),
        "heading_mae_deg": np.degrees(means[:, 1]),
        "mean_speed": means[:, 2],
    }
    intervals = {
        name: np.percentile(values[1:], [2.5, 97.5]).tolist() if count > 1 else None
        for name, values in metrics.items()
    }
    return {
        **{name: float(values[0]) for name, values in metrics.items()},
        "median_position_rmse": float(np.sqrt(np.median(trial.squared_error))),
        "lost": int(trial.lost.sum()),
        "lost_fraction": float(trial.lost.mean()),
        "intervals": intervals | {"lost_fraction": _wilson(float(trial.lost.mean()), count)},
    }
