"""The Allan analysis of a whole log."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stonefish_py.analysis.noise_fit import LEAST_SAMPLES, NoiseFit, fit_noise
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.logs.bags import is_bag
from stonefish_py.logs.clock import Sampling
from stonefish_py.logs.log import Channel, Log, LogOptions, read_log, unit_advice
from stonefish_py.logs.quantities import GROUPS, QUANTITIES

TRIADS = {"gyro": "gyroscope", "accel": "accelerometer"}


@dataclass(frozen=True)
class ChannelFit:
    name: str
    unit: str
    quantity: str | None
    """Set only where the values are in SI units."""
    fit: NoiseFit

    @property
    def group(self) -> str | None:
        return QUANTITIES[self.quantity].group if self.quantity else None


@dataclass(frozen=True)
class LogFit:
    path: Path
    interval: float
    samples: int
    channels: list[ChannelFit]
    notices: list[str]

    def triads(self) -> dict[str, list[NoiseFit]]:
        """The gyroscope and the accelerometer, where all three axes are there in SI units."""
        fits = {channel.quantity: channel.fit for channel in self.channels}
        return {
            tag: [fits[q] for q in GROUPS[group]]
            for group, tag in TRIADS.items()
            if all(q in fits for q in GROUPS[group])
        }


def _evenly_spaced(values: Floats, sampling: Sampling) -> Floats:
    """With NaN for the samples that gaps lack. Long gaps are shortened, but stay too long for a window to
    span.
    """
    if not len(sampling.gaps):
        return values
    missing = np.minimum(sampling.missing, len(values) // 10 + 1)
    missing = np.ceil(missing * min(len(values) / missing.sum(), 1)).astype(np.intp)
    return np.insert(values, np.repeat(sampling.gaps + 1, missing), np.nan)


def _numeric(log: Log) -> list[Channel]:
    channels = []
    for channel in log.channels:
        numbers = np.count_nonzero(np.isfinite(channel.column.values))
        if (
            channel.column.dated
            or not channel.name
            or (channel.column.fault and 2 * numbers < len(channel.column.values))
        ):
            continue  # dates, a row index, or text
        if blanks := len(log.table.numbers(channel.column)) - numbers:
            line = log.table.lines[int(np.isfinite(channel.column.values).argmin())]
            log.notices.append(
                f"{log.table.file}:{line}: {channel.name} has {blanks} blank or non-finite cell(s), which "
                "count as gaps."
            )
        channels.append(channel)
    return channels


def _check_units(log: Log) -> None:
    for group in TRIADS:
        if unsure := next((c for q in GROUPS[group] if (c := log.find(q)) and not c.si), None):
            log.notices.append(
                f"{log.path}: {unit_advice(unsure)} Until then it is analysed in its own units, and "
                "makes no twin."
            )
    axes = [
        channel
        for q in GROUPS["accel"]
        if (channel := log.find(q)) and channel.si and np.isfinite(channel.column.values[:1000]).any()
    ]
    gravity = float(np.linalg.norm([np.nanmean(channel.column.values[:1000]) for channel in axes]))
    if len(axes) == 3 and gravity > 0.5 and not 8 < gravity < 12:
        log.notices.append(
            f"{log.path}: the accelerometer feels {gravity:.3g} m/s2 of gravity. Is its unit right? Give "
            "it with --units accel=UNIT."
        )


def analyse_log(path: Path, options: LogOptions, taus: Floats | None, every_column: bool = False) -> LogFit:
    log = read_log(path, options, tuple(TRIADS), only=not every_column)
    count = len(log.times())
    if count < LEAST_SAMPLES or log.sampling is None:
        raise InputError(
            f"{path}: {count} rows are too few for an Allan analysis, which needs {LEAST_SAMPLES}."
        )
    if not (interval := log.sampling.interval) > 0:
        raise InputError(f"{path}: the time never changes. Give --rate HZ.")
    log.time = None  # frees it for the analysis
    channels: list[ChannelFit] = []
    numeric = _numeric(log)
    _check_units(log)
    for channel in numeric:
        # A message's field has no name of the user's, so it takes ours.
        name = channel.quantity if channel.quantity and is_bag(path) else channel.name
        while any(name == earlier.name for earlier in channels):
            name += "'"
        if fit := fit_noise(_evenly_spaced(channel.column.values, log.sampling), interval, taus):
            channels.append(ChannelFit(name, channel.unit, channel.quantity if channel.si else None, fit))
        else:
            log.notices.append(f"{path}: {name} is left out, since it never changes or has too few numbers.")
    if not channels:
        raise InputError(f"{path}: no column holds numbers that vary.")
    for tau in [] if taus is None else taus:
        if any(
            not np.isclose(channel.fit.curve.tau, round(tau / interval) * interval).any()
            for channel in channels
        ):
            log.notices.append(
                f"{path}: the log cannot give an averaging time of {tau:g} s, which is left out."
            )
    return LogFit(path, interval, count, channels, log.notices)
