"""What `train` does: a task's settings and PPO's."""

from dataclasses import dataclass
from typing import Any

from stonefish_py.envs.settings import TaskSettings, default_settings
from stonefish_py.errors import InputError, unknown
from stonefish_py.settings import changed, setting


@dataclass(frozen=True)
class Ppo:
    """The defaults are section III-F's, for path following."""

    environments: int = setting(256, 1, 1 << 20)
    iterations: int = setting(1000, 1)
    rollout: int = setting(128, 2, 1e6)
    epochs: int = setting(5, 1, 1e3)
    mini_batches: int = setting(16, 1, 1e6)
    hidden: tuple[int, ...] = setting((128, 64), 1, 1 << 14)
    learning_rate: float = setting(3e-4, 1e-12, 1)
    learning_rate_decay: float = setting(0.0, high=1)
    """The share of the rate that is gone by the last iteration, along a straight line."""
    discount: float = setting(0.99, high=1)
    gae_lambda: float = setting(0.95, high=1)
    kl_threshold: float = setting(0.01)
    """An epoch stops once the policy has moved this far. Zero never stops one."""
    entropy: float = setting(0.01)
    ratio_clip: float = setting(0.2, 1e-6)
    value_clip: float = setting(0.2)
    gradient_clip: float = setting(0.5)
    output_scale: float = setting(1.0, 1e-6)
    """Multiplies the actor's last layer."""
    initial_deviation: float = setting(1.0, 1e-6, 1e3)


@dataclass(frozen=True)
class Recipe(TaskSettings):
    ppo: Ppo = Ppo()

    def task_settings(self) -> dict[str, Any]:
        """As an environment's keywords."""
        return {name: value for name, value in vars(self).items() if name != "ppo"}


_QUICK = {
    "rate": 10,
    "schedule": {"wind_start": 0, "wind_end": 0, "waves_start": 0, "waves_end": 0},
    "ppo": {
        "environments": 512,
        "iterations": 300,
        "rollout": 32,
        "epochs": 3,
        "mini_batches": 8,
        "hidden": (64, 64),
        "learning_rate": 2e-3,
        "learning_rate_decay": 0.98,
        "discount": 0.98,
        "kl_threshold": 0,
        "entropy": 0,
        "value_clip": 0,
        "output_scale": 5,
        "initial_deviation": 2.7,
    },
}
RECIPES: dict[str, dict[str, list[dict[str, Any]]]] = {
    "quick": {
        "station-keeping": [_QUICK, {"ppo.discount": 0.99, "reward.heading_width": 0.18}],
        "path-following": [_QUICK],
    },
    "paper": {"station-keeping": [{"ppo.rollout": 256, "ppo.discount": 0.9975}], "path-following": []},
}


def find_recipe(task: str, name: str) -> Recipe:
    recipe = Recipe(**vars(default_settings(task)))
    if name not in RECIPES:
        raise InputError(unknown("recipe", name, RECIPES))
    for changes in RECIPES[name][task]:
        recipe = changed(recipe, changes)
    return recipe
