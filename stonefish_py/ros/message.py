"""Messages as plain data, so that one description serves both a live node and a bag."""

from typing import Any, NamedTuple

Fields = dict[str, Any]
"""By name. A field that is a message is again `Fields`, and those left out keep their defaults."""


class Message(NamedTuple):
    type: str
    """Such as sensor_msgs/msg/Imu."""
    fields: Fields


def nanoseconds(time: float) -> int:
    return round(time * 1e9)


def stamp(time: float) -> Fields:
    return dict(zip(("sec", "nanosec"), divmod(nanoseconds(time), 10**9), strict=True))


def header(time: float, frame: str) -> Fields:
    return {"stamp": stamp(time), "frame_id": frame}


def seconds(stamped: Any) -> float:
    """The time of a message that has been received."""
    return float(stamped.header.stamp.sec + 1e-9 * stamped.header.stamp.nanosec)


def diagonal(*variances: float) -> list[float]:
    """A covariance matrix, row by row."""
    matrix = [0.0] * len(variances) ** 2
    matrix[:: len(variances) + 1] = map(float, variances)
    return matrix
