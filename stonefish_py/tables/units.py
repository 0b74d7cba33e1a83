"""Units as logs spell them."""

import math
import re

_DEGREE, _G = math.pi / 180, 9.80665


def _spellings(*pairs: tuple[str, float]) -> dict[str, float]:
    return {name: factor for names, factor in pairs for name in names.split()}


SECONDS = _spellings(
    ("s sec secs second seconds", 1),
    ("ms msec millis milliseconds", 1e-3),
    ("us usec micros microseconds", 1e-6),
    ("ns nsec nanoseconds", 1e-9),
    ("min minutes", 60),
    ("h hr hours", 3600),
)
UNITS = {
    "s": SECONDS,
    "m": _spellings(
        ("m metre metres meter meters", 1), ("mm", 1e-3), ("cm", 1e-2), ("km", 1e3), ("ft", 0.3048)
    ),
    "m/s": _spellings(
        ("m/s mps", 1), ("mm/s", 1e-3), ("cm/s", 1e-2), ("km/h", 1 / 3.6), ("kn kt knots", 1852 / 3600)
    ),
    "m/s2": _spellings(("m/s2 m/s/s mps2", 1), ("g", _G), ("mg", 1e-3 * _G), ("ug", 1e-6 * _G)),
    "rad": _spellings(("rad radians", 1), ("deg degree degrees", _DEGREE)),
    "rad/s": _spellings(
        ("rad/s rad/sec", 1),
        ("mrad/s", 1e-3),
        ("deg/s deg/sec dps", _DEGREE),
        ("mdps", 1e-3 * _DEGREE),
        ("deg/h deg/hr", _DEGREE / 3600),
        ("rpm", math.pi / 30),
    ),
    "T": _spellings(
        ("t tesla", 1),
        ("mt", 1e-3),
        ("ut microtesla", 1e-6),
        ("nt", 1e-9),
        ("g gauss", 1e-4),
        ("mg mgauss", 1e-7),
    ),
    # A pulse width is no force, but is kept as it is, and known by its range.
    "N": _spellings(("n newton newtons us pwm", 1), ("kn", 1e3), ("kgf kg", _G), ("lbf lb", 4.4482216)),
    "": {"": 1.0},
}
"""The size of each spelling, by the SI unit that it measures."""
_SYMBOLS = str.maketrans(
    {
        "\N{MICRO SIGN}": "u",
        "\N{GREEK SMALL LETTER MU}": "u",
        "\N{DEGREE SIGN}": "deg",
        "\N{SUPERSCRIPT TWO}": "2",
        "^": "",
        "*": "",
    }
)


def factor(unit: str, si: str) -> float | None:
    """What turns `unit` into `si`, or None if it measures something else. "0.05deg/s" is a count of that
    size.
    """
    text = re.sub(r"\s*s-1$", "/s", re.sub(r"\s*s-2$", "/s2", unit.translate(_SYMBOLS).lower().strip()))
    match = re.fullmatch(
        r"([+-]?(?:[0-9]*\.)?[0-9]+(?:e[+-]?[0-9]+)?)?(.*)", text.replace(" ", ""), re.DOTALL
    )
    if not match or match[2] not in UNITS[si]:
        return None
    return float(match[1] or 1) * UNITS[si][match[2]] or None
