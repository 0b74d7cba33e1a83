"""Gymnasium's conventions, once for all our environments: seeding, the three autoreset modes, and the single
environment as a vector of one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from stonefish_py.errors import InputError, unknown
from stonefish_py.files import Floats
from stonefish_py.simulation.arguments import checked_seed, finite, whole
from stonefish_py.simulation.batch import MAX_SIZE

Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]


def unbounded(size: int) -> gymnasium.spaces.Box:
    largest = np.finfo(np.float32).max
    return gymnasium.spaces.Box(-largest, largest, (size,), np.float32)


@dataclass
class Transition:
    observations: Singles
    states: Singles
    rewards: Floats
    terminated: Flags
    truncated: Flags
    scores: dict[str, Floats]
    """Values for `info`, one for each world."""


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    for known in AutoresetMode:
        if mode is known or str(mode).replace("_", "").replace("-", "").casefold() == known.value.casefold():
            return known
    raise InputError(unknown("autoreset_mode", str(mode), [known.value for known in AutoresetMode]))


class Environments(VectorEnv[Singles, Any, Any]):
    """A subclass steps and restarts its worlds. Every array that is returned is new."""

    def __init__(self, num_envs: int, autoreset_mode: AutoresetMode | str, render_mode: str | None) -> None:
        self.num_envs = whole(num_envs, "num_envs", 1, MAX_SIZE)
        self._mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self._mode}
        if render_mode is not None and render_mode not in self.metadata["render_modes"]:
            raise InputError(unknown("render_mode", str(render_mode), self.metadata["render_modes"]))
        self.render_mode = render_mode
        self._everyone = np.ones(self.num_envs, dtype=bool)
        self._everyone.flags.writeable = False
        self._ended = np.empty(0, dtype=np.intp)
        self._last: tuple[Singles, Singles] | None = None

    def _set_spaces(self, observations: int, states: int, actions: gymnasium.spaces.Box) -> None:
        self.single_observation_space, self.single_action_space = unbounded(observations), actions
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(actions, self.num_envs)
        self.state_space = unbounded(states)
        """Of one world, as skrl expects."""
        self._widths = observations, states, actions.shape[0]

    def _reseed(self, world: int, seed: int, stream: int) -> None:
        raise NotImplementedError

    def _restart(self, worlds: NDArray[np.intp], observations: Singles, states: Singles) -> None:
        """Begins new episodes, and writes their rows."""
        raise NotImplementedError

    def _advance(self, actions: Floats) -> Transition:
        raise NotImplementedError

    def _seed(self, seed: int | Sequence[int | None] | None, worlds: NDArray[np.intp]) -> None:
        if seed is None or np.ndim(seed) == 0:  # type: ignore[arg-type]
            seeds: list[Any] = [seed] * self.num_envs
            streams: Sequence[int] = range(self.num_envs)
        elif len(seeds := list(seed)) == self.num_envs:  # type: ignore[arg-type]
            streams = [0] * self.num_envs
        else:
            raise InputError(f"give one seed, or one for each of the {self.num_envs} worlds.")
        for world in worlds:
            if seeds[world] is not None:
                self._reseed(world, checked_seed(seeds[world]), streams[world])
            elif self._last is None:
                self._reseed(world, int(self.np_random.integers(2**63)), world)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, Info]:
        """One seed gives each world a stream of its own. With a list, each matches a single environment."""
        mask = np.asarray((options or {}).get("reset_mask", self._everyone), dtype=bool)
        if mask.shape != (self.num_envs,) or (self._last is None and not mask.all()):
            raise InputError(f"reset_mask needs {self.num_envs} flags, and a whole reset before it.")
        worlds = np.flatnonzero(mask)
        self._seed(seed, worlds)
        if isinstance(seed, int):
            super().reset(seed=seed)
        last = self._last or [np.zeros((self.num_envs, width), np.float32) for width in self._widths[:2]]
        observations, states = last[0].copy(), last[1].copy()
        self._restart(worlds, observations, states)
        self._last, self._ended = (observations, states), np.setdiff1d(self._ended, worlds)
        return observations, {}

    def step(self, actions: ArrayLike) -> tuple[Singles, Floats, Flags, Flags, Info]:
        if self._last is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        now = self._advance(finite(actions, "the actions", (self.num_envs, self._widths[2])))
        scored = self._everyone
        if self._mode is AutoresetMode.NEXT_STEP and len(self._ended):
            self._restart(self._ended, now.observations, now.states)
            scored = scored.copy()
            for values in (now.rewards, now.terminated, now.truncated, scored, *now.scores.values()):
                values[self._ended] = 0
        info: Info = {**now.scores, **{f"_{name}": scored for name in now.scores}}
        ended = now.terminated | now.truncated
        self._ended = ended.nonzero()[0]
        if self._mode is AutoresetMode.SAME_STEP and len(self._ended):
            info["final_info"] = {**now.scores, **{f"_{name}": ended for name in now.scores}}
            info["final_obs"], info["final_state"] = now.observations.copy(), now.states.copy()
            info["_final_info"] = info["_final_obs"] = info["_final_state"] = ended
            self._restart(self._ended, now.observations, now.states)
        self._last = now.observations, now.states
        return now.observations, now.rewards, now.terminated, now.truncated, info

    def state(self) -> Singles:
        """What a critic may know, to go with the latest observations."""
        if self._last is None:
            raise gymnasium.error.ResetNeeded("Call reset before state.")
        return self._last[1]


class Environment(gymnasium.Env[Singles, Any]):
    def __init__(self, vector: Environments) -> None:
        self.vector = vector
        """The same world, as a vector environment of one."""
        self.observation_space, self.action_space = (
            vector.single_observation_space,
            vector.single_action_space,
        )
        self.state_space, self.render_mode = vector.state_space, vector.render_mode
        self.metadata = {key: value for key, value in vector.metadata.items() if key != "autoreset_mode"}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, Info]:
        super().reset(seed=seed if seed is None else checked_seed(seed))
        return self.vector.reset(seed=seed)[0][0], {}

    def step(self, action: ArrayLike) -> tuple[Singles, float, bool, bool, Info]:
        observations, rewards, terminated, truncated, info = self.vector.step(action)
        scores = {name: float(values[0]) for name, values in info.items() if not name.startswith("_")}
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), scores

    def state(self) -> Singles:
        return np.array(self.vector.state()[0])

    def render(self) -> Any:
        frames: Any = self.vector.render() if self.render_mode else None
        return frames[0] if frames else None

    def close(self) -> None:
        self.vector.close()
