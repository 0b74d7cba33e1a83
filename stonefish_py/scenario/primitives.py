"""Stonefish's basic shapes: exact volumes and inertias, and meshes for the fluid and contact models."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stonefish_py import _core
from stonefish_py.files import Floats
from stonefish_py.scenario.geometry import loft
from stonefish_py.scenario.node import Node

_AROUND = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_EQUAL_AREA = np.sqrt(_AROUND[1] / np.sin(_AROUND[1]))
_CIRCLE = _EQUAL_AREA * np.stack([np.cos(_AROUND), np.sin(_AROUND), 0 * _AROUND], axis=1)
_Z = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Primitive:
    triangles: Floats
    smallest: float
    """The least half-dimension, which a shell's half-thickness must stay under."""
    measure: Callable[[float], tuple[float, Floats]]
    """The volume, and the principal inertias per unit mass, once the surface has moved outwards by a
    distance.
    """


def _with_volume(triangles: Floats, volume: float) -> Floats:
    return np.asarray(triangles * np.cbrt(volume / _core.integrate(triangles)[0]))


def _box(dimensions: Node) -> Primitive:
    size = dimensions.numbers("xyz")
    if size.min() < 0 or np.count_nonzero(size) < 2:
        raise dimensions.error(f'xyz="{dimensions.attrs["xyz"]}" must be above zero.')

    def measure(growth: float) -> tuple[float, Floats]:
        grown = size + 2 * growth
        return float(grown.prod()), (grown @ grown - grown**2) / 12

    square = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]])
    return Primitive(loft(np.array([square - _Z, square + _Z]) * size / 2), size.min() / 2, measure)


def _cylinder(dimensions: Node) -> Primitive:
    radius, half = dimensions.number("radius"), dimensions.number("height") / 2

    def measure(growth: float) -> tuple[float, Floats]:
        r, h = radius + growth, half + growth
        return 2 * np.pi * r * r * h, np.array([r * r / 4 + h * h / 3] * 2 + [r * r / 2])

    return Primitive(
        loft(np.array([radius * _CIRCLE + z * _Z for z in (-half, half)])), min(radius, half), measure
    )


def _sphere(dimensions: Node) -> Primitive:
    radius = dimensions.number("radius")

    def measure(growth: float) -> tuple[float, Floats]:
        r = np.float64(radius + growth)
        return float(4 / 3 * np.pi * r**3), np.full(3, 0.4 * r * r)

    latitudes = np.linspace(-np.pi / 2, np.pi / 2, 17)
    rings = np.array([round(np.cos(a), 12) * _CIRCLE / _EQUAL_AREA + np.sin(a) * _Z for a in latitudes])
    return Primitive(radius * _with_volume(loft(rings), 4 / 3 * np.pi), radius, measure)


def _torus(dimensions: Node) -> Primitive:
    major, minor = dimensions.number("major_radius"), dimensions.number("minor_radius")

    def measure(growth: float) -> tuple[float, Floats]:
        r = minor + growth
        across = major * major / 2 + 5 * r * r / 8
        return 2 * np.pi**2 * major * r * r, np.array([across, major * major + 0.75 * r * r, across])

    out, up = major + minor * _CIRCLE[:, 0], minor * _CIRCLE[:, 1]
    rings = np.array([np.stack([out * np.cos(a), up, out * np.sin(a)], axis=1) for a in _AROUND])
    return Primitive(_with_volume(loft(rings, closed=True), measure(0)[0]), minor, measure)


PRIMITIVES = {"box": _box, "cylinder": _cylinder, "sphere": _sphere, "torus": _torus}


def wing(dimensions: Node) -> Floats:
    """A four-digit NACA section, leading edge towards +x, spanning from y = 0, with Stonefish's 20 panels a
    side.
    """
    code = dimensions.attrs["naca"]
    if len(code) != 4 or not (code.isascii() and code.isdigit()):
        raise dimensions.error(f'naca="{code}" must be four digits.')
    camber, peak, thickness = int(code[0]) / 100, int(code[1]) / 10, int(code[2:]) / 100
    x = (1 - np.cos(np.linspace(0, np.pi, 21))) / 2
    half = 5 * thickness * (0.2969 * np.sqrt(x) + np.polyval([-0.1036, 0.2843, -0.3516, -0.1260, 0], x))
    rise = camber / np.where(x <= peak, peak, 1 - peak) ** 2 if camber and peak else 0 * x
    line = rise * (np.where(x <= peak, 0, 1 - 2 * peak) + 2 * peak * x - x * x)
    slope = np.arctan(2 * rise * (peak - x))
    upper, lower = (
        np.stack([0.5 - x + side * half * np.sin(slope), 0 * x, -line - side * half * np.cos(slope)], axis=1)
        for side in (1, -1)
    )
    section = np.concatenate([upper, lower[-2:0:-1]])
    tip = dimensions.number("tip_chord") * section + [0, dimensions.number("length"), 0]
    return loft(np.array([dimensions.number("base_chord") * section, tip]))
