"""A training run and its folder."""

import hashlib
import io
import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from skrl.utils.tensorboard import SummaryWriter

from stonefish_py.envs.boat import BoatVectorEnv
from stonefish_py.errors import InputError
from stonefish_py.files import claim_folder, read_bytes, write_atomically, write_json
from stonefish_py.settings import flat
from stonefish_py.training.export import to_onnx
from stonefish_py.training.policy import POLICY_FILE, describe
from stonefish_py.training.ppo import Learner
from stonefish_py.training.recipes import Recipe

FORMAT_VERSION = 1
MANIFEST, CHECKPOINT, LOGS = "training.json", "checkpoint.pt", "tensorboard"
_CHECKPOINT_SECONDS = 5.0


def choose_device(device: str) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("this PyTorch finds no CUDA device. Use --device cpu.")
    return device if device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"


def _derived_seed(seed: int, iteration: int) -> int:
    """A resumed run must not meet its first episodes again."""
    return int(np.random.SeedSequence([seed, iteration]).generate_state(1, np.uint64)[0] >> np.uint64(1))


class Training:
    """Opens the folder, and takes up an unfinished run of the same settings that it finds there."""

    def __init__(
        self, environments: BoatVectorEnv, recipe: Recipe, seed: int, device: str, folder: Path, command: str
    ) -> None:
        self._environments, self._recipe, self._seed, self.folder = environments, recipe, seed, folder
        self._metadata = describe(environments, {"command": command, "seed": seed, "ppo": flat(recipe.ppo)})
        self._identity = {
            "task": environments.task,
            "seed": seed,
            "vessel": hashlib.sha256(self._metadata["vessel"].encode()).hexdigest(),
            **flat(recipe),
        }
        torch.manual_seed(_derived_seed(seed, 0))
        self._learner = Learner(environments, recipe.ppo, device)
        self.manifest: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "command": command,
            "device": device,
            "finished": False,
            "iteration": 0,
            "seconds": 0.0,
            "settings": self._identity,
        }

    def _earlier(self) -> dict[str, Any]:
        path = self.folder / MANIFEST
        try:
            manifest: dict[str, Any] = json.loads(read_bytes(path, 1 << 20))
            version, settings = manifest["format_version"], dict(manifest["settings"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path}: not a record of training. Start again with --force.") from None
        if version != FORMAT_VERSION:
            raise InputError(
                f"{path}: it has format version {version}, and this release reads {FORMAT_VERSION}."
            )
        for name, value in self._identity.items():
            if settings.get(name) != value:
                was = "another vessel" if name == "vessel" else f"{name} = {settings.get(name)}, not {value}"
                raise InputError(
                    f"{self.folder}: it holds a run with {was}. Choose another folder, or overwrite it "
                    "with --force."
                )
        return manifest

    def open(self, force: bool, resume: bool) -> None:
        """`resume` also accepts a run that has finished."""
        if force or not (self.folder / MANIFEST).exists():
            claim_folder(self.folder, force)
            for name in (CHECKPOINT, POLICY_FILE):
                (self.folder / name).unlink(missing_ok=True)
            shutil.rmtree(self.folder / LOGS, ignore_errors=True)
        elif self._earlier().get("finished") and not resume:
            raise InputError(
                f"{self.folder}: this run has finished. Choose another folder, or repeat it with --force."
            )
        elif (path := self.folder / CHECKPOINT).exists():
            try:
                saved = torch.load(path, map_location="cpu", weights_only=True)
                self._learner.load_state_dict(saved["modules"])
                self.manifest |= {name: saved[name] for name in ("iteration", "seconds")}
            except Exception:  # torch raises all kinds
                raise InputError(f"{path}: the checkpoint is damaged. Start again with --force.") from None
        write_json(self.folder / MANIFEST, self.manifest)

    def _save(self) -> None:
        content = io.BytesIO()
        counters = {name: self.manifest[name] for name in ("format_version", "iteration", "seconds")}
        torch.save({**counters, "modules": self._learner.state_dict()}, content)
        write_atomically(self.folder / CHECKPOINT, content.getvalue())
        write_json(self.folder / MANIFEST, self.manifest)

    def run(self, report: Callable[[int, dict[str, float]], object]) -> Path:
        """Returns the policy's path. `report` gets each iteration's number and means."""
        ppo, first, learner = self._recipe.ppo, self.manifest["iteration"], self._learner
        self._environments.curriculum_steps = first * ppo.rollout
        torch.manual_seed(_derived_seed(self._seed, first + 1))
        learner.start(_derived_seed(self._seed, first + 1))
        writer = SummaryWriter(str(self.folder / LOGS))
        saved = began = time.monotonic()
        began -= self.manifest["seconds"]
        try:
            for iteration in range(first + 1, ppo.iterations + 1):
                means = learner.collect() | learner.update((iteration - 1) / ppo.iterations)
                for tag, value in means.items():
                    writer.add_scalar(
                        tag=tag, value=value, timestep=iteration * ppo.rollout * ppo.environments
                    )
                self.manifest |= {"iteration": iteration, "seconds": time.monotonic() - began}
                if time.monotonic() - saved > _CHECKPOINT_SECONDS or iteration in (1, ppo.iterations):
                    self._save()
                    writer.flush()
                    saved = time.monotonic()
                report(iteration, means)
        finally:
            writer.close()
        write_atomically(self.folder / POLICY_FILE, to_onnx(learner, self._metadata))
        self.manifest["finished"] = True
        write_json(self.folder / MANIFEST, self.manifest)
        return self.folder / POLICY_FILE
