"""The overlapping Allan variance of evenly spaced samples, and how far it can be trusted."""

import numpy as np
from numpy.typing import NDArray

from stonefish_py.files import Floats

Spans = NDArray[np.int64]
"""Averaging times, in samples."""

_CHUNK = 1 << 16
_LEAST_COVER = 0.9
FLOOR = 2 * np.log(2) / np.pi
"""The Allan variance of unit bias instability; its root is the usual 0.664."""


def allan_variance(samples: Floats, spans: Spans) -> tuple[Floats, Spans]:
    """The variance at each span, and how many pairs of windows went into it.

    NaN marks a missing sample. A window counts if it has nine tenths of its samples, and averages those it
    has.
    """
    present = np.isfinite(samples)
    sums = np.zeros(len(samples) + 1)
    np.subtract(samples, np.mean(samples, where=present), out=sums[1:], where=present)
    np.cumsum(sums, out=sums)
    counts = (
        None if present.all() else np.concatenate([[0], np.cumsum(present, dtype=np.int32)], dtype=np.int32)
    )
    totals, pairs = np.zeros(len(spans)), np.zeros(len(spans), dtype=np.int64)
    for k, span in enumerate(spans.tolist()):
        for start in range(0, len(sums) - 2 * span, _CHUNK):
            stop = min(start + _CHUNK, len(sums) - 2 * span)
            a, b, c = (slice(start + i * span, stop + i * span) for i in range(3))
            first, second = sums[b] - sums[a], sums[c] - sums[b]
            if counts is None:
                change = (second - first) / span
            else:
                before, after = counts[b] - counts[a], counts[c] - counts[b]
                usable = np.minimum(before, after) >= _LEAST_COVER * span
                change = second[usable] / after[usable] - first[usable] / before[usable]
            totals[k] += np.einsum("i,i", change, change)
            pairs[k] += len(change)
    return totals / (2 * np.maximum(pairs, 1)), pairs


def shapes(spans: Spans | Floats) -> Floats:
    """The Allan variance of unit white noise, bias instability and random walk, a column each, with time in
    samples.
    """
    return np.stack([1 / spans, np.full(len(spans), FLOOR), spans / 3], axis=1)


def _integral_covariance(lags: Floats) -> Floats:
    """The generalised autocovariance of the integral of each of those three processes."""
    t = np.abs(lags)
    return np.stack([-t / 2, t * t * np.log(np.maximum(t, 1)) / (2 * np.pi), t**3 / 12])


def _overlap(short: int, long: int, short_pairs: int, long_pairs: int) -> Floats:
    """The covariance of the estimates at two spans, as a quadratic form in the three strengths.

    An estimate is a mean of squared Gaussian terms, so this is twice the mean squared covariance between the
    terms. That is smooth between the lags at which window edges meet, so a few hundred lags stand for all.
    """
    around_edges = np.add.outer([-long, 0, long], np.linspace(-short, short, 33) * 2).ravel()
    limit = (short_pairs + long_pairs) // 2
    lags = np.unique(
        np.clip(np.rint(np.concatenate([around_edges, np.linspace(-4, 4, 129) * long])), -limit, limit)
    )
    weights = np.gradient(np.concatenate([[lags[0] - 1], lags, [lags[-1] + 1]]))[1:-1]
    weights *= np.clip(limit - np.abs(lags), 0, min(short_pairs, long_pairs))
    second = np.array([1.0, -2.0, 1.0])
    offsets = np.add.outer([-short, 0, short], [-long, 0, long]).ravel()
    covariance = (
        _integral_covariance(lags[:, None] + offsets) @ np.outer(second, second).ravel() / (2 * short * long)
    )
    return np.asarray(2 * (covariance * weights) @ covariance.T / short_pairs / long_pairs)


def variance_forms(spans: Spans, pairs: Spans) -> Floats:
    """For each span, the 3x3 form whose value at the strengths is the variance of its estimate."""
    return np.array(
        [
            _overlap(span, span, count, count)
            for span, count in zip(spans.tolist(), pairs.tolist(), strict=True)
        ]
    )


def covariance_forms(spans: Spans, pairs: Spans) -> Floats:
    """The same for every two of the rising `spans`."""
    forms = np.empty((len(spans), len(spans), 3, 3))
    for j in range(len(spans)):
        for i in range(j + 1):
            forms[i, j] = forms[j, i] = _overlap(int(spans[i]), int(spans[j]), int(pairs[i]), int(pairs[j]))
    return forms
