"""Named settings for `<stochastic preset="...">`. docs/sensors.md lists them with their sources."""

import math
from dataclasses import dataclass

_DEGREE, _G = math.pi / 180, 9.80665
_PER_ROOT_HOUR, _PER_HOUR = 1 / 60, 1 / 3600
_MARKOV_TIME = 300.0
"""Assumed: no datasheet gives it."""
_MARKOV_PEAK = 0.6174
"""The greatest Allan deviation of a first-order Gauss-Markov process, over its standard deviation."""


@dataclass(frozen=True)
class Preset:
    type: str
    rate: float
    """A usual rate, for when no scenario gives one."""
    settings: dict[str, dict[str, float]]
    """Attributes, by the path of their element inside <sensor>."""


def _triad(white: float, floor: float, limit: float = 0) -> dict[str, float]:
    """From the Allan deviation at 1 s, the Allan floor, and the range."""
    terms = {"white_noise": white}
    if floor:
        terms.update(markov_sigma=floor / _MARKOV_PEAK, markov_time=_MARKOV_TIME)
    return terms | ({"range": limit} if limit else {})


def _imu(rate: float, gyroscope: dict[str, float], accelerometer: dict[str, float]) -> Preset:
    return Preset("imu", rate, {"stochastic/gyroscope": gyroscope, "stochastic/accelerometer": accelerometer})


def _dvl(rate: float, tilt: float, limits: dict[str, float], **errors: float) -> Preset:
    return Preset("dvl", rate, {"specs": {"beam_angle": tilt}, "range": limits, "stochastic": errors})


def _altitudes(least: float, most: float) -> dict[str, float]:
    return {"altitude_min": least, "altitude_max": most}


_PAPER_BEAM_NOISE = 0.005853
"""At 5 Hz and 22.5 degrees, white noise of this size drifts 0.21 m/h over three hours."""

PRESETS = {
    "paper-stock-imu": _imu(200, _triad(1.6e-3, 0), _triad(3e-3, 0)),
    "paper-proposed-imu": _imu(
        200,
        {"white_noise": 5e-4, "random_walk": 1e-7, "markov_sigma": 8e-6, "markov_time": _MARKOV_TIME},
        {"white_noise": 1e-3, "random_walk": 2e-6, "markov_sigma": 1.5e-4, "markov_time": _MARKOV_TIME},
    ),
    "adis16488": _imu(
        200,
        _triad(0.3 * _DEGREE * _PER_ROOT_HOUR, 6.5 * _DEGREE * _PER_HOUR, 450 * _DEGREE),
        _triad(0.029 * _PER_ROOT_HOUR, 1e-4 * _G, 18 * _G),
    ),
    "adis16470": _imu(
        200,
        _triad(0.008 * _DEGREE / math.sqrt(2), 8 * _DEGREE * _PER_HOUR, 2000 * _DEGREE),
        _triad(0.037 * _PER_ROOT_HOUR, 13e-6 * _G, 40 * _G),
    ),
    "bmi088": _imu(
        200,
        _triad(0.014 * _DEGREE / math.sqrt(2), 2 * _DEGREE * _PER_HOUR, 2000 * _DEGREE),
        _triad(175e-6 * _G / math.sqrt(2), 0, 24 * _G),
    ),
    "xsens-mti-630": _imu(
        400,
        _triad(0.007 * _DEGREE / math.sqrt(2), 8 * _DEGREE * _PER_HOUR),
        _triad(60e-6 * _G / math.sqrt(2), 15e-6 * _G),
    ),
    "fibre-optic-gyro": _imu(
        200,
        _triad(0.012 * _DEGREE * _PER_ROOT_HOUR, 0.05 * _DEGREE * _PER_HOUR, 490 * _DEGREE),
        _triad(120e-6 * _G / math.sqrt(2), 0),
    ),
    "paper-stock-dvl": _dvl(5, 22.5, _altitudes(0.05, 50), beam_noise=_PAPER_BEAM_NOISE),
    "paper-proposed-dvl": _dvl(
        5, 22.5, _altitudes(0.05, 50), beam_noise=_PAPER_BEAM_NOISE, bias_random_walk=1.918e-6
    ),
    "waterlinked-a50": _dvl(
        10,
        22.5,
        {**_altitudes(0.05, 50), "velocity": 3.75},
        beam_noise=0.004,
        scale_sigma=0.0101,
        resolution=1e-4,
    ),
    "nortek-dvl1000": _dvl(
        8, 25, _altitudes(0.2, 75), beam_noise=0.005, water_noise=0.015, scale_sigma=0.001
    ),
    "teledyne-workhorse": _dvl(7, 30, _altitudes(0.7, 90), beam_noise=0.005),
}
