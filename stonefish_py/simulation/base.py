"""What one simulation and a batch of them have in common."""

from collections.abc import Sequence

from stonefish_py.errors import InputError
from stonefish_py.scenario.load import Scenario
from stonefish_py.simulation.arguments import Names

ACTUATOR_COLUMNS = ("command", "output")


class Worlds:
    def __init__(
        self,
        scenario: Scenario,
        layout: tuple[float, Sequence[str], Sequence[str], Sequence[tuple[str, list[str]]]],
    ) -> None:
        rate, bodies, actuators, sensors = layout
        self._scenario = scenario
        self._bodies = Names("robot", bodies)
        self._actuators = Names("actuator", actuators)
        self._sensors = Names("sensor", [name for name, _ in sensors])
        self._columns = [("time", *columns) for _, columns in sensors]
        self._moving = [i for i, vehicle in enumerate(scenario.vehicles) if not vehicle.fixed]
        self._moving_robots = [i for i in self._moving if scenario.vehicles[i].node.tag == "robot"]

        self.dt: float = 1 / rate
        """Seconds in one physics step."""
        self.robots: tuple[str, ...] = self._bodies.names
        """The robots, then the free bodies."""
        self.actuators: tuple[str, ...] = self._actuators.names
        """As Robot/Actuator, in the order of a command array."""
        self.sensors: tuple[str, ...] = self._sensors.names
        """As Robot/Sensor."""
        self.notices: tuple[str, ...] = tuple(scenario.notices)
        """What was put right, held or skipped."""

    def _body(self, robot: str | None) -> int:
        if robot is not None:
            return self._bodies.index(robot)
        choices = self._moving_robots or self._moving or range(len(self.robots))
        if len(choices) != 1:
            raise InputError(
                f"name one of the robots: {', '.join(self.robots)}."
                if choices
                else "the scenario has no robot."
            )
        return choices[0]

    def _movable(self, robot: str | None) -> int:
        if (body := self._body(robot)) not in self._moving:
            raise InputError(f"{self.robots[body]} is fixed, so it cannot be moved.")
        return body
