"""White noise, bias instability and random walk from an Allan curve, with 95% intervals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls
from scipy.special import chdtri

from stonefish_py.analysis.allan import Spans, allan_variance, covariance_forms, shapes, variance_forms
from stonefish_py.files import Floats

TERMS = ("white_noise", "bias_instability", "random_walk")
LEAST_SAMPLES = 20
_SHORTEST_FITTED = 0.1
"""Seconds. Below this, a real sensor's own filter bends the curve."""
_EVIDENCE = 3.0
"""A term counts as seen when it lies this many standard deviations above what chance would give without it.
"""


@dataclass(frozen=True)
class Term:
    value: float
    """The estimate, or the upper bound if the log does not show the term."""
    low: float
    high: float
    upper_bound: bool


@dataclass(frozen=True)
class AllanCurve:
    tau: Floats
    adev: Floats
    low: Floats
    high: Floats
    freedom: Floats
    """Equivalent degrees of freedom."""


@dataclass(frozen=True)
class NoiseFit:
    curve: AllanCurve
    """At the averaging times that were asked for."""
    dense: AllanCurve
    terms: dict[str, Term]


def _interval(variance: Floats, freedom: Floats) -> tuple[Floats, Floats]:
    return variance * freedom / chdtri(freedom, 0.025), variance * freedom / chdtri(freedom, 0.975)


@dataclass(frozen=True)
class _Problem:
    """Generalised least squares, since estimates at neighbouring spans share nearly all their samples."""

    shapes: Floats
    variance: Floats
    forms: Floats
    misfit: float = 1e-3
    """The relative error allowed for what the three terms cannot describe."""

    def allowing_for_misfit(self, spans: int) -> "_Problem":
        """With enough misfit that the first `spans` pass a chi-squared test. Later ones are too skewed to
        judge by.
        """
        head = _Problem(self.shapes[:spans], self.variance[:spans], self.forms[:spans, :spans])
        while spans > 3 and head.misfit < 1 and head.fit([0, 1, 2])[1] > chdtri(spans - 3, 0.001):
            head = replace(head, misfit=2 * head.misfit)
        return replace(self, misfit=head.misfit)

    def whitener(self, strengths: Floats) -> Floats:
        expected = self.shapes @ strengths
        relative = self.forms @ strengths @ strengths / np.outer(expected, expected)
        values, vectors = np.linalg.eigh(relative)
        floor = self.misfit**2 + 1e-3 * relative.diagonal().min()
        return np.asarray((vectors / np.sqrt(np.maximum(values, 0) + floor)).T / expected)

    def fit(self, terms: list[int]) -> tuple[Floats, float]:
        """The strengths, and the chi-squared of the fit."""
        strengths, whitener, residual = np.zeros(3), np.diag(1 / self.variance), 0.0
        for turn in range(12):
            design = whitener @ self.shapes[:, terms]
            scale = np.linalg.norm(design, axis=0)
            solution, residual = nnls(design / scale, whitener @ self.variance)
            if solution.any():
                strengths[terms] = (
                    solution / scale if turn == 0 else (strengths[terms] + 3 * solution / scale) / 4
                )
            whitener = self.whitener(strengths)
        return strengths, residual**2

    def linear(self, terms: list[int], strengths: Floats) -> tuple[Floats, Floats]:
        """Unconstrained estimates of `terms`, and their deviations if `strengths` were the truth."""
        whitener = self.whitener(strengths)
        design = whitener @ self.shapes[:, terms]
        scale = np.linalg.norm(design, axis=0)
        solver = np.linalg.pinv(design / scale) / scale[:, None]
        return solver @ whitener @ self.variance, np.linalg.norm(solver, axis=1)

    def evidence(self, term: int, others: list[int]) -> float:
        estimate, deviation = self.linear([term, *others], self.fit(others)[0])
        return float(estimate[0] / deviation[0])


def _fit_strengths(problem: _Problem) -> tuple[Floats, Floats]:
    """Each process's strength and its deviation. Both are zero for one that the log does not show."""
    seen = list(range(min(len(problem.variance), 3)))
    while len(seen) > 1:
        evidence = {term: problem.evidence(term, [other for other in seen if other != term]) for term in seen}
        weakest = min(reversed(seen), key=lambda term: evidence[term])
        if evidence[weakest] > _EVIDENCE:
            break
        seen.remove(weakest)
    strengths, deviations = problem.fit(seen)[0], np.zeros(3)
    deviations[seen] = problem.linear(seen, strengths)[1]
    return strengths, deviations


def _spans(count: int, steps: tuple[float, ...], interval: float, least: float, share: float) -> Spans:
    """Round averaging times, from `least` samples to a share of the log."""
    taus = np.outer(10.0 ** np.arange(-7, 9), steps).ravel()
    spans = np.rint(taus / interval)
    return np.unique([least, *spans[(spans > 1.2 * least) & (spans <= share * count)]]).astype(np.int64)


def fit_noise(samples: Floats, interval: float, taus: Floats | None = None) -> NoiseFit | None:
    """None if the samples are too few or never change. `taus` that the log is too short for are left out."""
    count = len(samples)
    dense = _spans(count, (1, 1.5, 2, 3, 5, 7), interval, 1, 0.25)
    fitted = _spans(
        count, (1, 2, 5), interval, max(min(round(_SHORTEST_FITTED / interval), count // 500), 1), 0.2
    )
    asked = dense if taus is None else np.unique(np.rint(np.minimum(taus / interval, count)).astype(np.int64))
    spans = np.union1d(np.union1d(dense, fitted), asked[asked > 0])
    if np.count_nonzero(np.isfinite(samples)) < LEAST_SAMPLES or np.nanmin(samples) == np.nanmax(samples):
        return None
    variance, pairs = allan_variance(samples, spans)
    spans, variance, pairs = spans[pairs > 0], variance[pairs > 0], pairs[pairs > 0]
    if not (used := np.isin(spans, fitted) & (variance > 0)).any():
        return None
    unit = variance[used][0]
    problem = _Problem(shapes(spans[used]), variance[used] / unit, covariance_forms(spans[used], pairs[used]))
    strengths, deviations = _fit_strengths(
        problem.allowing_for_misfit(int(np.count_nonzero(spans[used] <= count / 200)))
    )
    freedom = np.maximum(
        2 * (shapes(spans) @ strengths) ** 2 / (variance_forms(spans, pairs) @ strengths @ strengths), 1
    )
    low, high = _interval(variance, freedom)

    terms = {}
    for k, (name, to_seconds) in enumerate(zip(TERMS, (interval, 1, 1 / interval), strict=True)):
        if strengths[k] > 0:
            value = unit * strengths[k] * to_seconds
            ends = _interval(value, np.maximum(2 * (strengths[k] / deviations[k]) ** 2, 1))
            terms[name] = Term(float(np.sqrt(value)), float(np.sqrt(ends[0])), float(np.sqrt(ends[1])), False)
        else:  # no term can exceed the whole curve anywhere
            bound = float(np.sqrt((high / shapes(spans)[:, k])[used].min() * to_seconds))
            terms[name] = Term(bound, 0.0, bound, True)

    def curve(chosen: Spans) -> AllanCurve:
        at = np.isin(spans, chosen)
        return AllanCurve(
            spans[at].astype(float) * interval,
            np.sqrt(variance[at]),
            np.sqrt(low[at]),
            np.sqrt(high[at]),
            freedom[at],
        )

    return NoiseFit(curve(asked), curve(dense), terms)
