"""skrl's PPO with an asymmetric critic, on one of our vector environments."""

import itertools
import math
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from skrl.agents.torch.ppo import PPO, PPO_CFG
from skrl.memories.torch import RandomMemory
from skrl.models.torch import DeterministicMixin, GaussianMixin, Model
from skrl.resources.preprocessors.torch import RunningStandardScaler

from stonefish_py.envs.vector import Environments
from stonefish_py.errors import InputError, SimulationError
from stonefish_py.training.recipes import Ppo

_VALUE_LOSS_SCALE = 1.0


def _perceptron(*widths: int) -> torch.nn.Sequential:
    layers: list[torch.nn.Module] = []
    for inputs, outputs in itertools.pairwise(widths):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ELU(inplace=True)]
    return torch.nn.Sequential(*layers[:-1])


class _Actor(GaussianMixin, Model):  # type: ignore[misc]
    def __init__(self, settings: Ppo, **spaces: Any) -> None:
        Model.__init__(self, **spaces)
        GaussianMixin.__init__(self, max_log_std=max(2.0, math.log(settings.initial_deviation)))
        self.net = _perceptron(self.num_observations, *settings.hidden, self.num_actions)
        self.log_std = torch.nn.Parameter(
            torch.full((self.num_actions,), math.log(settings.initial_deviation))
        )
        self.output_scale = settings.output_scale

    def compute(self, inputs: dict[str, Any], role: str = "") -> tuple[torch.Tensor, dict[str, Any]]:
        return self.output_scale * self.net(inputs["observations"]), {"log_std": self.log_std}


class _Critic(DeterministicMixin, Model):  # type: ignore[misc]
    def __init__(self, settings: Ppo, **spaces: Any) -> None:
        Model.__init__(self, **spaces)
        DeterministicMixin.__init__(self)
        self.net = _perceptron(self.num_states, *settings.hidden, 1)

    def compute(self, inputs: dict[str, Any], role: str = "") -> tuple[torch.Tensor, dict[str, Any]]:
        return self.net(inputs["states"]), {}


class Learner:
    """Steps the environments itself: skrl's Gymnasium wrapper would bootstrap a time limit from the next
    episode's first state. They must reset in the same step.
    """

    def __init__(self, environments: Environments, settings: Ppo, device: str) -> None:
        if environments.num_envs * settings.rollout < 2 * settings.mini_batches:
            raise InputError("ppo.mini_batches must be at most half of ppo.environments times ppo.rollout.")
        self._environments, self._settings, self._device = environments, settings, device
        spaces = {
            "observation_space": environments.single_observation_space,
            "state_space": environments.state_space,
            "action_space": environments.single_action_space,
            "device": device,
        }
        scalers: dict[str, Any] = {}
        for name in ("observation", "state", "value"):
            scalers[f"{name}_preprocessor"] = RunningStandardScaler
            scalers[f"{name}_preprocessor_kwargs"] = {
                "size": spaces.get(f"{name}_space", 1),
                "device": device,
            }
        self.agent = PPO(
            models={"policy": _Actor(settings, **spaces), "value": _Critic(settings, **spaces)},
            memory=RandomMemory(memory_size=settings.rollout, num_envs=environments.num_envs, device=device),
            cfg=PPO_CFG(
                rollouts=settings.rollout,
                learning_epochs=settings.epochs,
                mini_batches=settings.mini_batches,
                discount_factor=settings.discount,
                gae_lambda=settings.gae_lambda,
                learning_rate=settings.learning_rate,
                grad_norm_clip=settings.gradient_clip,
                ratio_clip=settings.ratio_clip,
                value_clip=settings.value_clip,
                entropy_loss_scale=settings.entropy,
                value_loss_scale=_VALUE_LOSS_SCALE,
                kl_threshold=settings.kl_threshold,
                time_limit_bootstrap=True,
                experiment={"write_interval": 0, "checkpoint_interval": 0},
                **scalers,
            ),
            **spaces,
        )
        self.agent.optimizer.param_groups[0]["fused"] = True
        self.agent.init()
        self.agent.enable_training_mode(True)

    def _tensor(self, values: Any, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        return torch.as_tensor(values.reshape(len(values), -1), dtype=dtype, device=self._device)

    def start(self, seed: int) -> None:
        self._observations = self._tensor(self._environments.reset(seed=seed)[0])

    @torch.no_grad()
    def collect(self) -> dict[str, float]:
        """Fills the agent's memory. Returns the means of what the environments report."""
        environments, agent, clock = self._environments, self.agent, {"timestep": 0, "timesteps": 0}
        sums: dict[str, float] = defaultdict(float)
        lost = ended = 0
        for _ in range(self._settings.rollout):
            states = self._tensor(environments.state())
            actions = agent.act(self._observations, states, **clock)[0]
            if not actions.isfinite().all():
                raise SimulationError("training diverged. Lower ppo.learning_rate.")
            observations, rewards, terminated, truncated, info = environments.step(actions.cpu().numpy())
            sums["reward/total"] += rewards.sum()
            for name, values in info.items():
                if not name.startswith(("_", "final_")):
                    sums[name] += (np.abs(values) if name.endswith("_error") else values).sum()
            lost, ended = lost + terminated.sum(), ended + (terminated | truncated).sum()
            agent.record_transition(
                observations=self._observations,
                states=states,
                actions=actions,
                rewards=self._tensor(rewards),
                next_observations=self._tensor(info.get("final_obs", observations)),
                next_states=self._tensor(info.get("final_state", environments.state())),
                terminated=self._tensor(terminated, torch.bool),
                truncated=self._tensor(truncated, torch.bool),
                infos=info,
                **clock,
            )
            self._observations = self._tensor(observations)
        means = {
            name: float(total) / (self._settings.rollout * environments.num_envs)
            for name, total in sums.items()
        }
        return means | ({"lost_fraction": float(lost / ended)} if ended else {})

    def update(self, progress: float) -> dict[str, float]:
        """Learns from the memory, at `progress` from 0 to 1 through the run. Returns the losses."""
        agent, settings = self.agent, self._settings
        rate = settings.learning_rate * (1 - settings.learning_rate_decay * progress)
        agent.optimizer.param_groups[0]["lr"] = rate
        agent.enable_models_training_mode(True)
        agent.update(timestep=0, timesteps=0)
        agent.enable_models_training_mode(False)
        tracked = {
            "ppo/" + tag.split(" / ")[-1].lower().replace(" ", "_"): float(values[-1])
            for tag, values in agent.tracking_data.items()
        }
        agent.tracking_data.clear()
        return tracked | {"ppo/learning_rate": rate}

    def state_dict(self) -> dict[str, Any]:
        return {name: module.state_dict() for name, module in self.agent.checkpoint_modules.items()}

    def load_state_dict(self, states: dict[str, Any]) -> None:
        for name, module in self.agent.checkpoint_modules.items():
            module.load_state_dict(states[name])
