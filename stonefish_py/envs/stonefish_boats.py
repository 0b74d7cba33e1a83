"""A task's boats inside Stonefish. Each episode's draws are written into its world's scenario."""

from typing import Any

import numpy as np

from stonefish_py.files import Floats
from stonefish_py.scenario.load import Scenario
from stonefish_py.scenario.node import Node, spell
from stonefish_py.simulation.workers import Workers


def _added_mass(drawn: dict[str, Any], yaw_inertia: float) -> Floats:
    """The change in yaw inertia goes in here, as far as the matrix stays positive semidefinite."""
    matrix: Floats = drawn["added_mass"].copy()
    spare = matrix[5, 5] - matrix[5, :5] @ np.linalg.pinv(matrix[:5, :5]) @ matrix[:5, 5]
    matrix[5, 5] += max(drawn["yaw_inertia"] - yaw_inertia, -spare)
    return matrix


def write_conditions(root: Node, drawn: dict[str, Any], yaw_inertia: float) -> None:
    """`yaw_inertia` is the boat's own."""
    environment, robot = root.optional("environment"), root.optional("robot")
    for fluid, field in (("ocean", "current"), ("atmosphere", "wind")):
        environment.optional(fluid).add(field, type="uniform").add("velocity", xyz=spell(drawn[field]))
    environment.optional("ocean").optional("spectrum").attrs["scale"] = repr(drawn["wave_scale"])
    model = robot.optional("base_link").optional("maneuvering")
    model.children = []
    model.add("added_mass", matrix=spell(_added_mass(drawn, yaw_inertia).ravel()))
    for tag in ("linear_damping", "quadratic_damping", "speed_damping"):
        model.add(tag, matrix=spell(drawn[tag].ravel()))
    for thruster, values in zip(robot.all("actuator"), drawn["thrusters"], strict=True):
        thruster.ensure("specs").attrs |= {name: repr(value) for name, value in values.items()}


class StonefishBoats:
    def __init__(self, scenario: Scenario, size: int, hold: int) -> None:
        self._workers, self._hold = Workers(scenario, size), hold
        self._yaw_inertia = scenario.vehicles[0].whole().inertia[2, 2]

    def restart(self, conditions: dict[int, dict[str, Any]]) -> None:
        for world, drawn in conditions.items():
            with self._workers.sessions[world].editing() as root:
                write_conditions(root, drawn, self._yaw_inertia)
        self._workers.call(
            {
                w: [("reset", drawn["seed"], 0), ("set_state", 0, drawn["start"])]
                for w, drawn in conditions.items()
            }
        )

    def step(self, commands: Floats) -> tuple[Floats, Floats]:
        """Returns the states and the winds."""
        answers = self._workers.call(
            {
                world: [
                    ("step", [(i, 0, value) for i, value in enumerate(row)], self._hold),
                    ("state", 0),
                    ("wind",),
                ]
                for world, row in enumerate(commands.tolist())
            }
        )
        return np.array([answer[1] for answer in answers]), np.array([answer[2] for answer in answers])

    def close(self) -> None:
        self._workers.close()
