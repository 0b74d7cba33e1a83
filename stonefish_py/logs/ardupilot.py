"""ArduPilot's onboard .BIN logs and its ground station's .tlog, as a table at the times of the attitude."""

import contextlib
import io
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from stonefish_py.errors import InputError, require_extra
from stonefish_py.files import Floats, require_file
from stonefish_py.logs.clock import resample
from stonefish_py.tables.table import Column, Table

_SERVOS = range(1, 17)
_FUNCTIONS = {"port": 73, "starboard": 74}
"""ThrottleLeft and ThrottleRight."""
_NEUTRAL, _RESTART_SECONDS = 1500, 5.0
_MESSAGES: dict[str, dict[str, str]] = {
    "ATT": {"roll [deg]": "Roll", "pitch [deg]": "Pitch", "yaw [deg]": "Yaw"},
    "XKF1": {"x [m]": "PN", "y [m]": "PE"},
    "NKF1": {"x [m]": "PN", "y [m]": "PE"},
    "POS": {"latitude [deg]": "Lat", "longitude [deg]": "Lng"},
    "RCOU": {f"servo{n} [us]": f"C{n}" for n in _SERVOS},
    "ATTITUDE": {"roll [rad]": "roll", "pitch [rad]": "pitch", "yaw [rad]": "yaw", "r [rad/s]": "yawspeed"},
    "LOCAL_POSITION_NED": {"x [m]": "x", "y [m]": "y"},
    "GLOBAL_POSITION_INT": {"latitude [1e-7deg]": "lat", "longitude [1e-7deg]": "lon"},
    "SERVO_OUTPUT_RAW": {f"servo{n} [us]": f"servo{n}_raw" for n in _SERVOS},
}
Series = dict[str, list[tuple[float, float]]]


def is_ardupilot(path: Path) -> bool:
    return path.suffix.lower() in (".bin", ".tlog")


def _messages(path: Path) -> Iterator[Any]:
    from pymavlink import DFReader, mavutil

    if path.suffix.lower() == ".bin":
        reader = DFReader.DFReader_binary(str(path), zero_time_base=True)
    else:
        reader = mavutil.mavlogfile(
            str(path)
        )  # never mavlink_connection, which takes some names for addresses
    with contextlib.closing(reader):
        while message := reader.recv_match(type=[*_MESSAGES, "PARM", "PARAM_VALUE"]):
            yield message


def _seconds(message: Any, latest: float) -> float:
    if hasattr(message, "TimeUS"):
        return float(message.TimeUS / 1e6)
    if hasattr(message, "time_boot_ms"):
        return float(message.time_boot_ms / 1e3)
    lap = 2**32 / 1e6  # after which the servos' clock wraps
    return float(message.time_usec / 1e6 + lap * max(round((latest - message.time_usec / 1e6) / lap), 0))


def _gather(path: Path, notices: list[str]) -> tuple[Series, dict[str, float]]:
    series: Series = defaultdict(list)
    parameters, vehicle, latest, offset = {}, None, 0.0, 0.0
    for message in _messages(path):
        kind = message.get_type()
        if kind in ("PARM", "PARAM_VALUE"):
            name, value = (
                (message.Name, message.Value) if kind == "PARM" else (message.param_id, message.param_value)
            )
            parameters[name] = value
            continue
        if hasattr(type(message), "get_srcSystem"):
            source = message.get_srcSystem(), message.get_srcComponent()
            if source[1] > 1 or source != (vehicle := vehicle or source):  # a gimbal, or another vehicle
                continue
        if getattr(message, "C", 0) or getattr(message, "port", 0):  # a second filter, or bank of servos
            continue
        if (time := _seconds(message, latest)) < latest - _RESTART_SECONDS:
            notices.append(
                f"{path}: the autopilot restarted after {latest:.0f} s. What follows comes after a gap."
            )
            offset += latest + _RESTART_SECONDS
        latest = time
        for title, field in _MESSAGES[kind].items():
            if (value := getattr(message, field, None)) is not None:
                series[title].append((time + offset, value))
    return series, parameters


def _motors(columns: dict[str, Floats], parameters: dict[str, float]) -> dict[str, Floats]:
    """Pulse widths with the trim and any reversal taken out, so that above 1500 is ahead."""
    found = {}
    for side, function in _FUNCTIONS.items():
        for n in _SERVOS:
            if (
                parameters.get(f"SERVO{n}_FUNCTION") == function
                and (pulse := columns.get(f"servo{n} [us]")) is not None
            ):
                sign = -1 if parameters.get(f"SERVO{n}_REVERSED") else 1
                trim = parameters.get(f"SERVO{n}_TRIM", _NEUTRAL)
                found[f"{side} [us]"] = np.where(pulse == 0, _NEUTRAL, _NEUTRAL + sign * (pulse - trim))
    return found


def read_ardupilot(path: Path) -> Table:
    require_extra("sysid", f"{path}: reading ArduPilot logs", "pymavlink")
    require_file(path)
    notices: list[str] = []
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            series, parameters = _gather(path, notices)
    except Exception as error:  # a damaged log fails wherever the decoder meets the damage
        raise InputError(
            f"{path}: cannot be read as an ArduPilot log: {error or type(error).__name__}."
        ) from None
    if not (yaw := series.get("yaw [deg]") or series.get("yaw [rad]")):
        raise InputError(f"{path}: no attitude was found. Is it an ArduPilot log?")
    time, columns = np.unique(np.array(yaw)[:, 0]), {}
    for title, samples in series.items():
        stamps, values = np.array(samples, dtype=float).T
        if not values.any() and title.startswith(("servo", "latitude", "longitude")):
            continue
        if title.startswith(("latitude", "longitude")):
            values[values == 0] = np.nan  # before the first fix
        held = title.startswith(("servo", "roll", "pitch", "yaw"))
        columns[title] = resample(stamps, values, time, held)
    columns = {"time [s]": time, **columns, **_motors(columns, parameters)}
    rows = array("I", range(1, len(time) + 1))
    return Table(
        f"{path} sample", [Column(title, values) for title, values in columns.items()], rows, notices=notices
    )
