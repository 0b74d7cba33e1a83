"""Timing for the benchmarks."""

import time
from collections.abc import Callable

Case = tuple[Callable[[], object], int]
"""Something to time, and how many steps or samples it takes."""


def measure(cases: dict[str, Case], rounds: int) -> dict[str, list[float]]:
    """The cases take turns, so that a busy spell of the machine falls on all of them."""
    rates: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name, (run, steps) in cases.items():
            start = time.perf_counter()
            run()
            rates[name].append(steps / (time.perf_counter() - start))
    return rates
