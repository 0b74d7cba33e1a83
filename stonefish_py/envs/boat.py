"""Station keeping and path following. The equations are in plugins/tasks/, and docs/environments.md."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from stonefish_py import _core
from stonefish_py.envs.layout import PRIVILEGED, SCORES, observation_names
from stonefish_py.envs.settings import default_settings
from stonefish_py.envs.stonefish_boats import StonefishBoats
from stonefish_py.envs.vector import Environment, Environments, Singles, Transition
from stonefish_py.envs.vessel import launch
from stonefish_py.files import Floats
from stonefish_py.scenario.load import load
from stonefish_py.scenario.locate import PathLike
from stonefish_py.settings import changed
from stonefish_py.simulation.arguments import thread_count, whole
from stonefish_py.simulation.embedded import build_model
from stonefish_py.simulation.engines import choose_engine

_ACTION_RANGE = 3.0
"""In units of the action scale, which is 99.5% of full thrust. Larger actions are not clipped."""


class BoatVectorEnv(Environments):
    """Many boats at one task.

    Args:
        task: "station-keeping" or "path-following".
        vessel: A scenario that holds the boat. `robot` names it where there are several.
        engine: "embedded", or "stonefish" with a process for each world.
        threads: Of the embedded engine; by default, one for each core.
        curriculum: False turns all disturbances on from the first step.
        max_episode_steps: In place of the setting `duration`.
        thrust_limits: The action map's least and greatest command and deadband, for all or for each.
        settings: Any of `TaskSettings`, a group as a mapping: `rate=10, reward={"heading": 2}`.
    """

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        *,
        vessel: PathLike = "blueboat",
        robot: str | None = None,
        engine: str = "embedded",
        threads: int | None = None,
        curriculum: bool = True,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        thrust_limits: ArrayLike | None = None,
        data_dir: PathLike | None = None,
        packages: Mapping[str, PathLike] | None = None,
        params: Mapping[str, object] | None = None,
        **settings: Any,
    ) -> None:
        self._stonefish: StonefishBoats | None = None
        super().__init__(num_envs, autoreset_mode, render_mode)
        self.task, self.engine = task, choose_engine(engine)
        self.settings = changed(default_settings(task), settings)
        self.metadata["render_fps"] = self.settings.rate
        self.curriculum_steps: int = 0
        """How many steps the curriculum has counted. Set it to resume one."""
        self._curriculum, threads = curriculum, thread_count(threads)
        self.max_episode_steps: int = (
            max(round(self.settings.duration * self.settings.rate), 1)
            if max_episode_steps is None
            else whole(max_episode_steps, "max_episode_steps", 1)
        )
        self._vessel = boat = launch(
            load(vessel, data_dir, packages, params), robot, self.settings, thrust_limits
        )
        hold = round(boat.scenario.rate / self.settings.rate)
        self._tasks = _core.Tasks(
            build_model(boat.scenario),
            self.settings,
            task == "path-following",
            hold,
            self.max_episode_steps,
            boat.limits,
            self.num_envs,
            threads if self.engine == "embedded" else 0,
        )
        if self.engine == "stonefish":
            self._stonefish = StonefishBoats(boat.scenario, self.num_envs, hold)
        self.notices: tuple[str, ...] = tuple(boat.scenario.notices)
        self.observation_names = observation_names(task, boat.thrusters)
        self.state_names = self.observation_names + PRIVILEGED
        self._scores = [
            (name, i) for i, name in enumerate(SCORES) if task == "path-following" or "progress" not in name
        ]
        reach = _ACTION_RANGE * self.settings.action_scale
        actions = gymnasium.spaces.Box(-reach, reach, (len(boat.thrusters),), np.float32)
        self._set_spaces(len(self.observation_names), len(self.state_names), actions)

    def _reseed(self, world: int, seed: int, stream: int) -> None:
        self._tasks.reseed(world, seed, stream)

    def _restart(self, worlds: NDArray[np.intp], observations: Singles, states: Singles) -> None:
        wind, waves = self.settings.schedule.levels(self.curriculum_steps) if self._curriculum else (1.0, 1.0)
        self._tasks.begin(worlds, wind, waves, observations, states)
        if self._stonefish:
            self._stonefish.restart({int(world): self._tasks.conditions(world) for world in worlds})

    def _advance(self, actions: Floats) -> Transition:
        self.curriculum_steps += 1
        observations, states, rewards, lost, timed_out, scores = (
            self._tasks.finish(*self._stonefish.step(self._tasks.act(actions)))
            if self._stonefish
            else self._tasks.step(actions)
        )
        named = {name: scores[row] for name, row in self._scores}
        return Transition(observations, states, rewards, lost, timed_out, named)

    def poses(self) -> Floats:
        """Each boat's true north, east and yaw."""
        return self._tasks.poses()

    def conditions(self, world: int = 0) -> dict[str, Any]:
        """What the world's episode drew, with the `waypoints` laid so far. The goal starts at the origin."""
        world = whole(world, "world", 0, self.num_envs - 1)
        self.state()  # raises before the first reset
        return {**self._tasks.conditions(world), "waypoints": self._tasks.waypoints(world)}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        from stonefish_py.envs.drawing import Chart

        chart = Chart(self._vessel.vehicle, self.settings.lost_distance)
        return tuple(
            np.array(chart.draw(self.conditions(i), pose[None])) for i, pose in enumerate(self.poses())
        )

    def close_extras(self, **_: Any) -> None:
        if self._stonefish:
            self._stonefish.close()


class BoatEnv(Environment):
    """One boat. It takes the keywords of `BoatVectorEnv`."""

    metadata = BoatVectorEnv.metadata

    def __init__(self, task: str, **keywords: Any) -> None:
        super().__init__(BoatVectorEnv(task, 1, autoreset_mode=AutoresetMode.DISABLED, **keywords))
