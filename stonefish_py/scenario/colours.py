"""The colour of a <look> or of a light's <color>, in linear red, green and blue."""

import colorsys

import numpy as np

from stonefish_py.files import Floats
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.validate import read_numbers

WAVELENGTHS = np.array([650e-9, 550e-9, 450e-9])
_WHITE = 6500.0
_SECOND_RADIATION_CONSTANT = 1.438777e-2


def _black_body(kelvin: float) -> Floats:
    """Planck's law, against the temperature that the camera sees as white."""
    own, white = (np.expm1(_SECOND_RADIATION_CONSTANT / (WAVELENGTHS * t)) for t in (kelvin, _WHITE))
    return np.asarray(white / own / (white / own).max())


def colour_of(node: Node) -> Floats:
    """White if it gives none. A look's `temperature` is for thermal cameras, so that comes last."""
    for name, count in (("rgb", 3), ("hsv", 3), ("gray", 1), ("temperature", 1)):
        if name not in node.attrs:
            continue
        values = np.array(read_numbers(node, name), dtype=float)
        if len(values) < count or values.min() < 0:
            raise node.error(
                f'{name}="{node.attrs[name][:80]}" needs {count} numbers, none of them negative.'
            )
        if name == "temperature":
            return _black_body(float(np.clip(values[0], 500, 1e5)))
        if name == "hsv":
            return np.array(colorsys.hsv_to_rgb(*np.minimum(values[:3], 1)))
        return np.resize(values[:count], 3)
    return np.ones(3)
