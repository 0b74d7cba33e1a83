"""What the joint fit may change, within which bounds, and what it can say of each."""

from dataclasses import dataclass

from stonefish_py.sysid.boat import Boat

THRUST_LAWS = {"auto": (), "paper": ("inflow_loss", "braking_loss"), "full": ("advance_loss",)}
"""The losses that each leaves out."""
_DAMPING_REACH, _UNDETERMINED = 10.0, 0.5


@dataclass(frozen=True)
class Estimate:
    value: float
    unit: str
    standard_error: float | None
    status: str
    """"fitted", "at bound", "undetermined", "not needed" or "fixed"."""


@dataclass(frozen=True)
class Unknown:
    name: str
    unit: str
    typical: float
    low: float
    high: float
    neutral: float | None = None
    """For an optional term, the value at which it has no effect."""
    power: int = 1
    """Its effect goes as this power of it, and so is that many times less certain."""

    def estimate(self, value: float, error: float | None) -> Estimate:
        if error is None:
            status = "not needed"
        elif min(value - self.low, self.high - value) < 0.01 * self.typical:
            status = "at bound"
        else:
            status = "undetermined" if error > _UNDETERMINED * abs(value) else "fitted"
        return Estimate(value, self.unit, None if error is None else float(error), status)


def unknowns_of(boat: Boat, thrust_law: str) -> list[Unknown]:
    """Mass, added mass and geometry stay fixed. The bounds keep inertia positive and damping dissipative."""
    inertia, sway, yaw = (
        boat.prior["yaw_inertia"],
        boat.mass + boat.added_mass[1],
        boat.prior["yaw_inertia"] + boat.added_mass[2],
    )

    def damping(name: str, unit: str, typical: float) -> Unknown:
        high = _DAMPING_REACH * max(typical, boat.prior[name])
        return Unknown(
            name, unit, typical, boat.least(name), high, boat.least(name) if name.endswith("speed") else None
        )

    unknowns = [
        damping("surge_linear", "kg/s", 0.3 * boat.mass),
        damping("surge_quadratic", "kg/m", 0.3 * boat.mass),
        damping("sway_linear", "kg/s", sway),
        damping("sway_quadratic", "kg/m", 2 * sway),
        damping("sway_speed", "kg/m", sway),
        damping("yaw_linear", "kg m2/s", yaw),
        damping("yaw_quadratic", "kg m2", yaw),
        damping("yaw_speed", "kg m", yaw),
        Unknown("yaw_inertia", "kg m2", inertia, inertia / 4, inertia * 4),
        Unknown("advance_loss", "s/m", 0.3, 0, 3, 0.0),
        Unknown("inflow_loss", "N^0.5 s/m", 1, 0, 30, 0.0),
        Unknown("braking_loss", "s/m", 1, 0, 10, 0.0, power=4),
        Unknown("reverse_efficiency", "", 0.5, 0.05, 2),
        Unknown("asymmetry", "", 0.2, 0.5, 2, 1.0),
        Unknown("lag", "s", 0.1, 0.02, 2),
        Unknown("delay", "s", 0.1, 0, 0.8, 0.0),
        *(Unknown(f"compass_{name}", "rad", 0.1, -0.5, 0.5, 0.0) for name in ("offset", "sine", "cosine")),
    ]
    fixed = THRUST_LAWS[thrust_law] + (() if boat.rigid_link else ("yaw_inertia",))
    return [unknown for unknown in unknowns if unknown.name not in fixed]
