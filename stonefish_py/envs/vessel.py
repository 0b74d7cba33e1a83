"""Takes the boat out of a scenario and puts it in a task's open water."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from stonefish_py.envs.settings import TaskSettings
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.scenario.load import Scenario
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.vehicles import Vehicle
from stonefish_py.simulation.arguments import Names

_WINDAGE = {"frontal_area": 0.115, "lateral_area": 0.163, "length": 1.05, "cx": 0.9, "cy": 0.2, "cn": 0.3}
"""The paper's, for its BlueBoat."""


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


def find_boat(scenario: Scenario, robot: str | None = None) -> Vehicle:
    """The robot of that name, or the only one with <maneuvering>. It must have linear thrusters."""
    robots = [vehicle for vehicle in scenario.vehicles if vehicle.node.tag == "robot" and not vehicle.fixed]
    if robot is not None:
        robots = [robots[Names("robot", [vehicle.name for vehicle in robots]).index(robot)]]
    boats = [vehicle for vehicle in robots if vehicle.links[0].node.find("maneuvering")]
    if not boats:
        raise InputError(
            f"{robots[0].node.where if robots else scenario.path}: a boat is a free robot whose base link has "
            "<maneuvering>. Add that element, or make one from logs with `stonefish-py sysid fit`."
        )
    if len(boats) > 1:
        raise InputError(f"{scenario.path}: name one of the robots: {', '.join(boat.name for boat in boats)}.")
    if boats[0].links[0].node.attrs.get("physics") != "floating":
        raise boats[0].links[0].node.error('needs physics="floating" to be a boat.')
    if not any(node.type == "linear_thruster" for node in boats[0].node.all("actuator")):
        raise boats[0].node.error('needs at least one actuator of type "linear_thruster".')
    return boats[0]


def _limits(thruster: Node) -> list[float]:
    specs = thruster.optional("specs")
    if not {"min_thrust", "max_thrust"} <= specs.attrs.keys():
        raise thruster.error("needs min_thrust and max_thrust in its <specs>, which set the range of its action.")
    return [specs.number("min_thrust"), specs.number("max_thrust"), specs.number("deadband", 0)]


def _attributes(settings: object) -> dict[str, str]:
    return {name: str(value).lower() for name, value in vars(settings).items()}


def launch(scenario: Scenario, robot: str | None, settings: TaskSettings) -> Vessel:
    """Changes the scenario in place. Its physics rate rises to the next multiple of the task's."""
    boat, root, notices = find_boat(scenario, robot), scenario.root, scenario.notices
    for node in boat.node.all("actuator"):
        if node.type != "linear_thruster":
            notices.add(node.where, "a task drives linear thrusters only, so other actuators are left out.")
    thrusters = [node for node in boat.node.all("actuator") if node.type == "linear_thruster"]
    boat.node.drop("sensor", "actuator", "comm", "light")
    boat.node.children += thrusters
    if not (hull := boat.links[0].node).find("windage"):
        hull.add("windage", **_WINDAGE)
        if boat.name != "BlueBoat":
            notices.add(hull.where, f"{boat.name} has no <windage>, so the BlueBoat's is assumed.")
    root.children = [*root.all("environment", "solver", "materials", "looks"), boat.node]
    ocean = root.optional("environment").optional("ocean")
    ocean.drop("spectrum", "current", "waves")
    ocean.add("spectrum", **_attributes(settings.waves))
    air = root.optional("environment").ensure("atmosphere")
    air.drop("wind", "gusts")
    air.add("gusts", **_attributes(settings.gusts))
    rate = math.ceil(scenario.rate / settings.rate - 1e-9) * settings.rate
    root.ensure("solver").ensure("rate").attrs["value"] = repr(rate)
    return Vessel(
        dataclasses.replace(scenario, vehicles=[boat], statics=[], rate=rate),
        tuple(node.name for node in thrusters),
        np.array([_limits(node) for node in thrusters]),
    )
