"""Any scenario as an environment: sensors in, actuators out, and the user's reward."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from stonefish_py.envs.vector import Environment, Environments, Singles, Transition
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.scenario.load import LoadOptions
from stonefish_py.scenario.locate import PathLike
from stonefish_py.scenario.node import Node
from stonefish_py.simulation.arguments import Names, StateLike, finite, whole
from stonefish_py.simulation.batch import Batch
from stonefish_py.simulation.engines import choose_engine
from stonefish_py.simulation.stonefish_batch import StonefishBatch

_LIMITS = {
    "linear_thruster": ("min_thrust", "max_thrust"),
    "simple_thruster": ("lower_thrust_limit", "upper_thrust_limit"),
    "push": ("lower_limit", "upper_limit"),
}


class Step:
    """What `reward` and `terminate` are given. Every array has a row for each world."""

    def __init__(self, worlds: Batch | StonefishBatch, observation: Singles, action: Floats) -> None:
        self.observation, self.action, self.time = observation, action, worlds.time
        self.state, self.sensor, self.actuator = worlds.state, worlds.sensor, worlds.actuator


def _command_limits(actuator: Node, robot: Node) -> tuple[float, float]:
    """From the scenario where it gives them, and otherwise -1 to 1."""
    specs, low, high = actuator.optional("specs"), 1.0, -1.0
    if actuator.type in _LIMITS:
        low, high = specs.number(_LIMITS[actuator.type][0], 1), specs.number(_LIMITS[actuator.type][1], -1)
    elif actuator.type == "thruster" and not specs.flag("normalized_setpoint"):
        low = -(high := specs.number("max_setpoint"))
    elif actuator.type == "track":
        low = -(high := specs.number("max_speed", 1))
    elif actuator.type == "rudder":
        low = -(high := specs.number("max_angle"))
    elif actuator.type == "servo":
        joint = next((j for j in robot.all("joint") if j.name == actuator.optional("joint").name), actuator)
        low, high = joint.optional("limits").number("min", 1), joint.optional("limits").number("max", -1)
    return (low, high) if low < high else (-1.0, 1.0)


def _listed(names: Sequence[str] | str | None, everything: Sequence[str]) -> Sequence[str]:
    return everything if names is None else [names] if isinstance(names, str) else names


def _positive(value: Any, name: str) -> float:
    if (number := float(finite(value, name, ()))) <= 0:
        raise InputError(f"{name} must be above zero, not {number:g}.")
    return number


class ScenarioVectorEnv(Environments):
    """Many worlds of one scenario.

    Args:
        sensors: Names, or `name.column` for one column. All by default. A missing value reads zero.
        actuators: Names, all by default. Actions are their commands, kept within `action_limits`.
        action_limits: The least and greatest command, by actuator. By default they come from the scenario.
        reward: Takes a `Step` and returns a number for each world. Without one, rewards are zero.
        terminate: Takes a `Step` and returns a flag for each world. A world that diverges always ends.
        start: Takes a NumPy generator, and returns a state for `robot` as `set_state` takes it.
        rate: Actions a second, to the nearest whole number of physics steps.
        duration: Seconds until an episode is cut short.
        render_mode: Has no effect, as it draws nothing.
        curriculum: Has no effect, as a scenario's disturbances are always on.
    """

    metadata = {"render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        scenario: PathLike = "blueboat",
        *,
        sensors: Sequence[str] | None = None,
        actuators: Sequence[str] | None = None,
        action_limits: Mapping[str, tuple[float, float]] | None = None,
        reward: Callable[[Step], ArrayLike] | None = None,
        terminate: Callable[[Step], ArrayLike] | None = None,
        start: Callable[[np.random.Generator], StateLike] | None = None,
        robot: str | None = None,
        rate: float = 10.0,
        duration: float = 60.0,
        engine: str = "embedded",
        threads: int | None = None,
        curriculum: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        data_dir: PathLike | None = None,
        packages: Mapping[str, PathLike] | None = None,
        params: Mapping[str, object] | None = None,
    ) -> None:
        self._worlds: Batch | StonefishBatch
        super().__init__(num_envs, autoreset_mode, None)
        for name, function in (("reward", reward), ("terminate", terminate), ("start", start)):
            if function is not None and not callable(function):
                raise InputError(f"{name} must be a function, not {function!r:.60}.")
        self._reward, self._terminate, self._start, self._robot = reward, terminate, start, robot
        rate, duration, self.engine = (
            _positive(rate, "rate"),
            _positive(duration, "duration"),
            choose_engine(engine),
        )
        options: LoadOptions = {"data_dir": data_dir, "packages": packages, "params": params}
        self._worlds = worlds = (
            StonefishBatch(scenario, self.num_envs, options)
            if self.engine == "stonefish"
            else Batch(scenario, self.num_envs, threads=threads, **options)
        )
        try:
            self._hold = max(round(1 / (rate * worlds.dt)), 1)
            self.dt: float = self._hold * worlds.dt
            self.max_episode_steps: int = whole(
                math.ceil(duration / self.dt - 1e-9) if max_episode_steps is None else max_episode_steps,
                "max_episode_steps",
                1,
            )
            self._choose_sensors(_listed(sensors, worlds.sensors))
            self._choose_actuators(_listed(actuators, worlds.actuators), action_limits or {})
        except BaseException:
            self.close()
            raise
        self.notices = worlds.notices
        self._set_spaces(len(self.observation_names), 12 * len(worlds.robots), self._space)
        self._steps = np.zeros(self.num_envs, dtype=int)
        self._randoms = [self.np_random] * self.num_envs

    def _choose_sensors(self, names: Sequence[str]) -> None:
        worlds, self._picks = self._worlds, []
        for name in names:
            sensor, dot, column = name.rpartition(".")
            entire = not dot or worlds._sensors.find(name) is not None
            index = worlds._sensors.index(name if entire else sensor)
            columns = worlds._columns[index]
            self._picks.append(
                (index, list(range(1, len(columns))) if entire else [Names("column", columns).index(column)])
            )
        self.observation_names = tuple(
            f"{worlds.sensors[index]}.{worlds._columns[index][k]}"
            for index, columns in self._picks
            for k in columns
        )
        if not self.observation_names:
            raise InputError(f"{worlds._scenario.path}: an environment needs at least one sensor.")

    def _choose_actuators(self, names: Sequence[str], given: Mapping[str, tuple[float, float]]) -> None:
        worlds = self._worlds
        self._driven = [worlds._actuators.index(name) for name in names]
        self.action_names = tuple(worlds.actuators[index] for index in self._driven)
        if not self._driven or len(set(self._driven)) < len(self._driven):
            raise InputError(
                f"{worlds._scenario.path}: an environment needs at least one actuator, and each only once."
            )
        limits = {
            f"{vehicle.name}/{node.name}": np.array(_command_limits(node, vehicle.node))
            for vehicle in worlds._scenario.vehicles
            for node in vehicle.node.all("actuator")
        }
        for name, pair in given.items():
            ends = limits[worlds.actuators[worlds._actuators.index(name)]] = finite(
                pair, f"the limits of {name}", (2,)
            )
            if ends[0] >= ends[1]:
                raise InputError(f"the limits of {name} must be the least command, then a greater one.")
        low, high = np.array([limits[name] for name in self.action_names], np.float32).T
        self._space = gymnasium.spaces.Box(low, high)

    def _observe(self) -> tuple[Singles, Floats]:
        worlds = self._worlds
        readings = np.hstack(
            [worlds.sensor(worlds.sensors[index])[:, columns] for index, columns in self._picks]
        )
        states = np.hstack([worlds.state(robot).values for robot in worlds.robots])
        return np.clip(np.nan_to_num(readings), -1e30, 1e30).astype(np.float32), states

    def _reseed(self, world: int, seed: int, stream: int) -> None:
        self._randoms[world] = np.random.default_rng([seed, stream])

    def _restart(self, worlds: NDArray[np.intp], observations: Singles, states: Singles) -> None:
        for world in worlds:
            self._worlds.reset(int(self._randoms[world].integers(2**63)), [world])
            if self._start:
                self._worlds.set_state(self._start(self._randoms[world]), self._robot, [world])
        self._worlds._resample(worlds if self._start else [])
        self._steps[worlds] = 0
        observations[worlds], states[worlds] = (values[worlds] for values in self._observe())

    def _ask(
        self, function: Callable[[Step], ArrayLike] | None, step: Step, diverged: NDArray[np.bool_]
    ) -> Floats:
        answer: Any = function(step) if function else 0.0
        if np.shape(answer) == (self.num_envs,):
            answer = np.where(diverged, 0, answer)
        name = "reward" if function is self._reward else "terminate"
        return finite(answer, f"what {name} returns", (self.num_envs,)).copy()

    def _advance(self, actions: Floats) -> Transition:
        commands = np.zeros((self.num_envs, len(self._worlds.actuators)))
        commands[:, self._driven] = actions = np.clip(actions, self._space.low, self._space.high)
        self._worlds.step(commands, self._hold)
        self._steps += 1
        observations, states = self._observe()
        diverged = np.asarray(np.isnan(states).any(axis=1))
        step = Step(self._worlds, observations.copy(), actions)
        rewards = self._ask(self._reward, step, diverged)
        terminated = diverged | (self._ask(self._terminate, step, diverged) != 0)
        truncated = (self._steps >= self.max_episode_steps) & ~terminated
        known = np.nan_to_num(states).astype(np.float32)
        return Transition(
            observations, known, rewards, terminated, truncated, {"diverged": diverged.astype(float)}
        )

    def render(self) -> None:
        return None

    def close_extras(self, **_: Any) -> None:
        if isinstance(worlds := getattr(self, "_worlds", None), StonefishBatch):
            worlds.close()


class ScenarioEnv(Environment):
    """One world. It takes the keywords of `ScenarioVectorEnv`, whose functions then get arrays of one row."""

    metadata = ScenarioVectorEnv.metadata

    def __init__(self, **keywords: Any) -> None:
        super().__init__(ScenarioVectorEnv(1, autoreset_mode=AutoresetMode.DISABLED, **keywords))
