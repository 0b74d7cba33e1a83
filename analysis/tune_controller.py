"""Tunes the classical controller's gains by CMA-ES, in training conditions and on episodes of its own.

The cost is the sum of the task's errors, each over its target, with a tenth added for each percent lost.
"""

import dataclasses
import functools

import numpy as np
from cmaes import CMA

from stonefish_py.envs import TASK_IDS
from stonefish_py.envs.boat import BoatVectorEnv
from stonefish_py.files import Floats
from stonefish_py.training.classical import GAINS, RATE, Classical, Gains
from stonefish_py.training.evaluate import run_trial

EPISODES, GENERATIONS, FIRST_SEED = 64, 35, 1000


def cost(environments: BoatVectorEnv, logarithms: Floats, seed: int) -> float:
    controller = functools.partial(Classical, gains=Gains(*np.exp(logarithms)))
    trial = run_trial(environments, controller, EPISODES, seed)
    position, heading = np.sqrt(trial.squared_error.mean()), np.degrees(trial.heading_error.mean())
    errors = position / 0.22 + heading / 5
    if environments.task == "path-following":
        errors = position / 0.15 + abs(trial.speed.mean() - environments.settings.target_speed) / 0.1
    return float(errors + 10 * trial.lost.mean())


def main() -> None:
    for task in TASK_IDS:
        environments = BoatVectorEnv(
            task, EPISODES, rate=RATE, threads=1, curriculum=False, autoreset_mode="Disabled"
        )
        search = CMA(np.log(dataclasses.astuple(GAINS[task])), 0.5, seed=0)
        for generation in range(GENERATIONS):
            candidates = [search.ask() for _ in range(search.population_size)]
            search.tell([(x, cost(environments, x, FIRST_SEED + generation)) for x in candidates])
        print(f'"{task}": Gains({", ".join(f"{gain:.3g}" for gain in np.exp(search.mean))}),')


if __name__ == "__main__":
    main()
