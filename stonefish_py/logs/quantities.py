"""The quantities that analyses ask of a log, and the names that logs give them."""

import re
from dataclasses import dataclass

from stonefish_py.tables.units import UNITS, factor


@dataclass(frozen=True)
class Quantity:
    si: str
    group: str
    standard: tuple[str, ...]
    """Names that imply the unit: ours, and those of ROS messages."""
    others: tuple[str, ...] = ()
    """Names that are recognised, but say nothing of the unit."""
    implied: str | None = None
    """The unit that a standard name implies, if it is not the SI one."""


def _axes(group: str, si: str, name: str, standard: str, others: str = "") -> dict[str, Quantity]:
    """`#` stands for the axis."""
    return {
        name.replace("#", axis): Quantity(
            si,
            group,
            tuple(f"{name} {standard}".replace("#", axis).split()),
            tuple(others.replace("#", axis).split()),
        )
        for axis in "xyz"
    }


SIDES = {"port": ("port", "left"), "starboard": ("starboard", "stbd", "right")}
_THRUST_AFFIXES = [
    ("", ""),
    *(pair for kind in ("force", "thrust", "pwm") for pair in ((kind, ""), ("", kind))),
]
QUANTITIES = {
    "time": Quantity(
        "s",
        "time",
        (),
        (
            "time",
            "t",
            "timestamp",
            "stamp",
            "header.stamp",
            "time_stamp",
            "datetime",
            "elapsed",
            "elapsed_time",
            "seconds",
            "original_timestamp",
        ),
    ),
    **_axes(
        "gyro", "rad/s", "gyro_#", "angular_velocity.#", "g# w# gyr_# gyroscope_# omega_# #gyro w_rs_s_#"
    ),
    **_axes(
        "accel",
        "m/s2",
        "accel_#",
        "linear_acceleration.#",
        "a# acc_# accelerometer_# acceleration_# #acc a_rs_s_#",
    ),
    **_axes("mag", "T", "mag_#", "magnetic_field.#", "m# magnetometer_# #mag"),
    **_axes("velocity", "m/s", "v#", "velocity.# twist.twist.linear.# twist.linear.#", "vel_# dvl_# dvl_v#"),
    "x": Quantity("m", "position", ("x", "north", "pose.pose.position.x", "pose.position.x"), ("x_ned",)),
    "y": Quantity("m", "position", ("y", "east", "pose.pose.position.y", "pose.position.y"), ("y_ned",)),
    "latitude": Quantity("rad", "place", ("latitude", "lat"), implied="deg"),
    "longitude": Quantity("rad", "place", ("longitude", "lon"), implied="deg"),
    "roll": Quantity("rad", "attitude", ("roll",)),
    "pitch": Quantity("rad", "attitude", ("pitch",)),
    "yaw": Quantity("rad", "attitude", ("yaw",), ("heading", "hdg")),
    **{
        f"q{k}": Quantity(
            "",
            "quaternion",
            (f"q{k}", f"orientation.{k}", f"pose.pose.orientation.{k}", f"pose.orientation.{k}"),
        )
        for k in "xyzw"
    },
    "u": Quantity("m/s", "motion", ("u",), ("surge",)),
    "v": Quantity("m/s", "motion", ("v",), ("sway",)),
    "r": Quantity("rad/s", "motion", ("r", "twist.twist.angular.z", "twist.angular.z"), ("yaw_rate",)),
    **{
        side: Quantity(
            "N", "thrust", (side,), tuple(f"{a}{word}{b}" for word in words for a, b in _THRUST_AFFIXES)
        )
        for side, words in SIDES.items()
    },
    "altitude": Quantity("m", "altitude", ("altitude",)),
    "valid": Quantity("", "valid", ("valid", "velocity_valid", "bottom_lock")),
    **{f"beam{k}": Quantity("m/s", "beams", (f"beam{k}",)) for k in "1234"},
}
GROUPS = {
    q.group: tuple(name for name, other in QUANTITIES.items() if other.group == q.group)
    for q in QUANTITIES.values()
}


def _key(name: str) -> str:
    return re.sub(r"^field\.|[\W_]", "", name.casefold())


_STANDARD = {_key(alias): name for name, quantity in QUANTITIES.items() for alias in quantity.standard}
_OTHERS = {_key(alias): name for name, quantity in QUANTITIES.items() for alias in quantity.others}


def recognise(column: str) -> tuple[str, str | None] | None:
    """The quantity that a column's name stands for, and the unit if the name implies or ends with one."""
    if name := _STANDARD.get(_key(column)):
        return name, QUANTITIES[name].implied or QUANTITIES[name].si
    if name := _OTHERS.get(_key(column)):
        return name, "s" if _key(column) == "seconds" else None
    for stem, unit in (
        match.groups()
        for pattern in (r"(.+)[_ ](.+)", r"(.+?)(ms|us|ns)")
        if (match := re.fullmatch(pattern, column, re.IGNORECASE))
    ):
        name = _STANDARD.get(_key(stem)) or _OTHERS.get(_key(stem))
        if name and unit.lower() in UNITS[QUANTITIES[name].si] and factor(unit, QUANTITIES[name].si):
            return name, unit
    return None
