"""The IMU model's speed beside NumPy's bare white noise, and the memory that `allan` takes for nine hours at
200 Hz.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timing import measure

from stonefish_py.sensors import Imu

PIECE = 20_000


def speed() -> None:
    rng = np.random.default_rng(0)
    imu, states = Imu(200, "paper-proposed-imu"), rng.uniform(-1, 1, (PIECE, 12))
    cases: dict[str, Callable[[], object]] = {
        "IMU at rest": lambda: imu.measure(states[0], PIECE),
        "IMU on changing states": lambda: imu.measure(states),
        "NumPy, six normal draws": lambda: rng.normal(size=(PIECE, 6)),
    }
    rates = measure({name: (case, PIECE) for name, case in cases.items()}, 200)
    baseline = statistics.median(rates["NumPy, six normal draws"])
    for name, values in rates.items():
        print(
            f"{name:26}{statistics.median(values) / 1e6:6.1f} million samples a second "
            f"({statistics.median(values) / baseline:.2f} of NumPy)"
        )


def memory() -> None:
    """On a table with all 17 columns of a run's IMU."""
    imu = Imu(200, "paper-proposed-imu")
    with tempfile.TemporaryDirectory() as folder:
        with (log := Path(folder, "imu.csv")).open("w") as file:
            print(",".join(imu.columns), file=file)
            for _ in range(9 * 3600 * 200 // PIECE):
                rows = imu.measure(np.zeros(12), PIECE).values
                file.write(("%.9g," + ",".join(["%.6g"] * 16) + "\n") * PIECE % tuple(rows.ravel().tolist()))
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "stonefish_py", "allan", log, "--out", Path(folder, "out")],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(
            f"allan on {log.stat().st_size / 1e6:.0f} MB of CSV: {time.perf_counter() - start:.0f} s, and "
            f"{peak:.0f} MB of memory at most"
        )


if __name__ == "__main__":
    speed()
    memory()
