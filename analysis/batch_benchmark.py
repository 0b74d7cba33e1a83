"""Steps BlueBoats in a `Batch`, and in the environments, beside a floating hull in stock Stonefish.

The two use different hull models. Stonefish integrates buoyancy and drag over 640 faces; the batch uses
`maneuvering`, with 64 draft columns and coefficient matrices.
"""

import argparse
import resource
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
from timing import Case, measure

from stonefish_py import Batch, Simulation, _core, available_engines
from stonefish_py.envs import TASK_IDS
from stonefish_py.scenario.locate import SHIPPED
from stonefish_py.scenario.xml_text import read_scenario_xml, to_xml


def stock_hull(folder: Path) -> Simulation:
    """The same hull and mass with no plugin, no thruster and no sensor."""
    root = read_scenario_xml(SHIPPED / "blueboat.scn")
    robot = root.optional("robot")
    robot.drop("sensor", "actuator")
    robot.optional("base_link").drop("maneuvering")
    (folder / "stock.scn").write_text(to_xml(root))
    return Simulation(folder / "stock.scn", "stonefish", data_dir=SHIPPED)


def task_case(task: str, size: int) -> Case:
    """Whole steps of an environment at the end of its curriculum, with random actions and so many resets."""
    environments = gymnasium.make_vec(TASK_IDS[task], size, threads=1, curriculum=False)
    actions = np.random.default_rng(0).normal(0, 3, (250_000 // size, size, 2)).astype(np.float32)
    environments.reset(seed=0)

    def run() -> None:
        for action in actions:
            environments.step(action)

    for _ in range(10):  # until the episodes are out of step with each other
        run()
    return run, 2 * actions[..., 0].size  # an action lasts two physics steps


def in_weather(folder: Path) -> Path:
    """The BlueBoat in the ASV paper's sea, with a gusty wind."""
    text = (SHIPPED / "blueboat.scn").read_text()
    for end, added in (
        ("</ocean>", '<spectrum wind_speed="4" fetch="100000" depth="50"/>'),
        ("</atmosphere>", '<wind type="uniform"><velocity xyz="5 0 0"/></wind>'),
        ("</atmosphere>", '<gusts speed_std="0.35" direction_std="0.185" correlation_time="3.3"/>'),
    ):
        text = text.replace(end, added + end)
    (folder / "weather.scn").write_text(text)
    return folder / "weather.scn"


def batch_case(size: int, threads: int, scenario: str | Path = "blueboat") -> Case:
    """One call from Python for every physics step, each with an array of commands."""
    batch = Batch(scenario, size, threads=threads, data_dir=SHIPPED)
    commands = np.random.default_rng(0).uniform(-10, 20, (size, 2))
    calls = 500_000 // size

    def run() -> None:
        for _ in range(calls):
            batch.step(commands)

    return run, calls * size


def unshared_case(size: int) -> Case:
    """Two batches of half the size, each on its own thread in one long call: what two cores give with no
    sharing.
    """
    halves = [Batch("blueboat", size // 2, threads=1) for _ in range(2)]
    steps, pool = 500_000 // size, ThreadPoolExecutor(2)
    return lambda: list(pool.map(lambda half: half.step([20, 10], steps), halves)), steps * size


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=61)
    rounds = parser.parse_args().rounds
    cases = {
        f"{size} boats, {threads} thread(s)": batch_case(size, threads)
        for size, threads in ((256, 1), (4096, 1), (4096, 2))
    }
    small, large, threaded = cases
    cases["two unshared halves"] = unshared_case(4096)
    ratios = [(threaded, large)]
    with tempfile.TemporaryDirectory() as folder:
        rough = "256 boats, waves and gusts"
        cases[rough] = batch_case(256, 1, in_weather(Path(folder)))
        tasks = {f"{size} {task}": task_case(task, size) for size in (256, 4096) for task in TASK_IDS}
        cases |= tasks
        if "stonefish" in available_engines():
            stock = stock_hull(Path(folder))
            cases["stock Stonefish"] = (lambda: stock.step(steps=4000), 4000)
            ratios += [(name, "stock Stonefish") for name in (small, rough, *tasks)]
        else:
            print("Stonefish is not installed, so there is no baseline.")
        rates = measure(cases, rounds)

    print(__doc__, f"\nBoat steps a second at 120 Hz ({_core.instruction_set()}), median of {rounds} rounds:")
    for name, values in rates.items():
        print(f"  {name:28}{statistics.median(values):14,.0f}")
    for top, bottom in ratios:
        each = np.divide(rates[top], rates[bottom])
        low, middle, high = np.percentile(each, [25, 50, 75])
        print(f"{top} / {bottom}: {middle:.2f} (quartiles {low:.2f} and {high:.2f})")
    before = peak_megabytes()
    for _ in range(200):
        cases[small][0]()
    print(f"Peak memory: {before:.1f} MB, and {peak_megabytes():.1f} MB after 100 million more boat steps")


if __name__ == "__main__":
    main()
