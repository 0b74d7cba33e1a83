"""Fills in a <soil>'s preset, and puts right what can be read in only one way."""

import math

from stonefish_py import _core
from stonefish_py.errors import Notices, unknown
from stonefish_py.scenario.node import Node

_NAMES = ("n", "kc", "kphi", "cohesion", "friction_angle", "shear_modulus")
PRESETS = {
    "sand": (1.1, 0.99e3, 1528.43e3, 1.04e3, math.radians(28), 0.02),
    "clay": (0.5, 13.19e3, 692.15e3, 4.14e3, math.radians(13), 0.02),
    "abyssal-mud": (0.5, 0, 75e3, 6e3, 0, 0.02),
}
"""Wong's dry sand and clayey soil, from "Theory of Ground Vehicles", with an assumed shear modulus. The mud
is assumed throughout. docs/soil.md has the reasons.
"""
_STEEPEST_DEGREES, _SOFTEST = 63, 5e3


def prepare_soil(soil: Node, notices: Notices) -> None:
    if math.pi / 2 < (angle := soil.number("friction_angle", 0)) <= _STEEPEST_DEGREES:
        notices.add(soil.where, f"a friction_angle of {angle:g} can only be in degrees, and is read so.")
        soil.attrs["friction_angle"] = repr(math.radians(angle))
    if (name := soil.attrs.pop("preset", None)) is not None:
        if not (preset := PRESETS.get(name.strip().lower().replace("_", "-").replace(" ", "-"))):
            raise soil.error(f"has the {unknown('preset', name, PRESETS)}")
        soil.attrs = dict(zip(_NAMES, map(repr, preset), strict=True)) | soil.attrs
    _core.check_soil(soil)
    if soil.number("kphi") + 10 * soil.number("kc", 0) < _SOFTEST:
        notices.add(
            soil.where,
            "this soil bears almost nothing. Its values are in newtons, while tables often give kN.",
        )
