"""Takes the boat out of a scenario and puts it in a task's open water."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stonefish_py.envs.settings import TaskSettings
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.scenario.load import Scenario
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.vehicles import Vehicle
from stonefish_py.simulation.arguments import finite
from stonefish_py.simulation.boats import WINDAGE, alone_in_open_water, find_boat


@dataclass(frozen=True)
class Vessel:
    scenario: Scenario
    """The boat alone, with its linear thrusters and no other device."""
    thrusters: tuple[str, ...]
    limits: Floats
    """Each thruster's least and greatest command, and its deadband."""

    @property
    def vehicle(self) -> Vehicle:
        return self.scenario.vehicles[0]


def _limits(thruster: Node) -> list[float]:
    specs = thruster.optional("specs")
    if not {"min_thrust", "max_thrust"} <= specs.attrs.keys():
        raise thruster.error(
            "needs min_thrust and max_thrust in its <specs>, which set the range of its action."
        )
    return [specs.number("min_thrust"), specs.number("max_thrust"), specs.number("deadband", 0)]


def _attributes(settings: object) -> dict[str, str]:
    return {name: str(value).lower() for name, value in vars(settings).items()}


def launch(scenario: Scenario, robot: str | None, settings: TaskSettings, limits: ArrayLike | None) -> Vessel:
    """Changes the scenario in place."""
    scenario = alone_in_open_water(scenario, find_boat(scenario, robot), settings.rate)
    boat, environment = scenario.vehicles[0], scenario.root.optional("environment")
    if not (hull := boat.links[0].node).find("windage"):
        hull.add("windage", **WINDAGE)
        if boat.name != "BlueBoat":
            scenario.notices.add(hull.where, f"{boat.name} has no <windage>, so the BlueBoat's is assumed.")
    environment.optional("ocean").add("spectrum", **_attributes(settings.waves))
    environment.ensure("atmosphere").add("gusts", **_attributes(settings.gusts))
    thrusters = boat.node.all("actuator")
    if len(shape := np.shape([] if limits is None else limits)) == 2 and shape[0] != len(thrusters):
        raise InputError(
            f"{scenario.path}: the boat has {len(thrusters)} thrusters, but the action map is for {shape[0]}."
        )
    ranges = finite(
        [_limits(node) for node in thrusters] if limits is None else limits,
        "thrust_limits",
        (len(thrusters), 3),
    )
    if (ranges * [-1, 1, 1] < 0).any():
        raise InputError(
            "thrust_limits must be a command of zero or less, one of zero or more, and a deadband."
        )
    return Vessel(scenario, tuple(node.name for node in thrusters), ranges)
