"""The settings under which the simulated IMU has a log's Allan curve."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from stonefish_py.analysis.noise_fit import NoiseFit
from stonefish_py.files import Floats
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.xml_text import to_xml

FORMAT_VERSION = 1
_MAX_MARKOV = 3
_TOLERANCE = 0.03
"""Of the deviation: there is no use in following a real curve more closely."""
_WORTHWHILE = 12.0
"""The fall in chi-squared for which one more process is taken in."""


@dataclass(frozen=True)
class Twin:
    white_noise: float
    random_walk: float
    markov: tuple[tuple[float, float], ...]
    """Standard deviation and correlation time."""

    def adev(self, tau: Floats) -> Floats:
        variance = self.white_noise**2 / tau + self.random_walk**2 * tau / 3
        for sigma, time in self.markov:
            x = tau / time
            exact = (2 * x + 4 * np.expm1(-x) - np.expm1(-2 * x)) / x**2
            variance = variance + sigma**2 * np.where(x > 1e-3, exact, 2 * x / 3)
        return np.sqrt(variance)


def fit_twin(fit: NoiseFit, interval: float) -> Twin:
    """Gauss-Markov processes stand in for bias instability and for whatever else the curve shows."""
    curve = fit.dense
    used = (curve.tau >= min(0.1, curve.tau[-1] / 100) * 0.999) & (curve.adev > 0)
    tau, adev = curve.tau[used], curve.adev[used]
    spread = np.sqrt(_TOLERANCE**2 + 1 / (2 * curve.freedom[used]))
    walks = not fit.terms["random_walk"].upper_bound

    def twin(logs: Floats) -> Twin:
        v = np.exp(logs).tolist()
        return Twin(v[0], v[1] * walks, tuple(zip(v[2::2], v[3::2], strict=True)))

    def solve(start: Floats) -> tuple[float, Floats]:
        low, high = start - 12, start + 6
        low[3::2], high[3::2] = np.log(min(3 * interval, tau[0])), np.log(tau[-1]) + 0.1
        result = least_squares(
            lambda logs: np.log(twin(logs).adev(tau) / adev) / spread,
            np.clip(start, low, high),
            bounds=(low, high),
            max_nfev=60,
        )
        return 2 * result.cost, result.x

    cost, best = solve(np.log([fit.terms["white_noise"].value, fit.terms["random_walk"].value]))
    for _ in range(_MAX_MARKOV):
        starts = [np.append(best, np.log([adev[k] / 2, tau[k] / 2])) for k in range(1, len(tau), 4)]
        better = min((solve(start) for start in starts), key=lambda item: item[0], default=(cost, best))
        if cost - better[0] < _WORTHWHILE:
            break
        cost, best = better
    return twin(best)


def stochastic_xml(triads: dict[str, list[Twin]]) -> str:
    """`triads` holds the three axes of "gyroscope", of "accelerometer", or of both."""

    def three(values: list[float]) -> str:
        return " ".join(f"{value:.4g}" for value in values)

    root = Node("stochastic")
    for tag, axes in triads.items():
        triad = root.add(
            tag,
            white_noise=three([a.white_noise for a in axes]),
            random_walk=three([a.random_walk for a in axes]),
        )
        for k in range(max(len(axis.markov) for axis in axes)):
            terms = [axis.markov[k] if k < len(axis.markov) else (0, 1) for axis in axes]
            triad.add(
                "markov", sigma=three([sigma for sigma, _ in terms]), time=three([time for _, time in terms])
            )
    return (
        f"<!-- stonefish-py allan, format version {FORMAT_VERSION}. Put this inside a <sensor "
        'type="imu">. -->\n' + to_xml(root)
    )


def kalibr_yaml(triads: dict[str, list[NoiseFit]], rate: float) -> str:
    """Kalibr takes one value for all axes, so this is their mean."""
    lines = [f"# stonefish-py allan, format version {FORMAT_VERSION}. Means of the three axes, in SI units."]
    for tag, axes in sorted(triads.items()):
        for key, name in (("noise_density", "white_noise"), ("random_walk", "random_walk")):
            bound = "  # an upper bound: the log does not show it on every axis" * any(
                a.terms[name].upper_bound for a in axes
            )
            lines.append(f"{tag}_{key}: {np.mean([axis.terms[name].value for axis in axes]):.4e}{bound}")
    return "\n".join([*lines, "rostopic: /imu0", f"update_rate: {rate:.6f}", ""])
