"""Values that a user knows of a hull. Each replaces what would be derived or assumed."""

from dataclasses import dataclass

from stonefish_py.settings import numbers_setting, setting


@dataclass(frozen=True)
class HullSettings:
    """Zero, or no numbers, stands for a value that is not given."""

    density: float = setting(1000.0, 500, 2000)
    """Of the water."""
    draft: float = setting(0.0)
    displacement: float = setting(0.0)
    cg: tuple[float, ...] = numbers_setting(3, -1e4, 1e4)
    """Forward, right and down from the mesh's origin."""
    inertia: tuple[float, ...] = numbers_setting(3, 1e-9, 1e12)
    added_mass: tuple[float, ...] = numbers_setting(6, 0, 1e12)
    thruster_spacing: float = setting(0.0, high=1e3)
    min_thrust: float = setting(-10.0, -1e9, 0)
    max_thrust: float = setting(20.0)
