"""A trained policy's file: an ONNX graph whose metadata says how to use it. It runs without torch."""

import base64
import json
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stonefish_py.envs.boat import BoatVectorEnv
from stonefish_py.envs.layout import observation_names
from stonefish_py.envs.settings import TaskSettings, default_settings
from stonefish_py.envs.vector import Singles
from stonefish_py.errors import InputError, suggest
from stonefish_py.files import read_bytes
from stonefish_py.scenario.export import export_files, write_files
from stonefish_py.scenario.locate import PathLike
from stonefish_py.settings import changed, flat

FORMAT_VERSION = 1
POLICY_FILE = "policy.onnx"
SHIPPED = Path(__file__).parent / "policies"
_MAX_BYTES = 1 << 30


def describe(environments: BoatVectorEnv, training: dict[str, Any]) -> dict[str, Any]:
    """The metadata of a policy for these environments. Each value is stored as JSON."""
    vessel, settings = environments._vessel, environments.settings
    files = {name: text.decode() for name, text in export_files(vessel.scenario, headless=True).items()}
    return {
        "format_version": FORMAT_VERSION,
        "task": environments.task,
        "rate": settings.rate,
        "observations": list(environments.observation_names),
        "action_map": {
            "scale": settings.action_scale,
            "thrusters": [
                {"name": name, "min_thrust": low, "max_thrust": high, "deadband": deadband}
                for name, (low, high, deadband) in zip(vessel.thrusters, vessel.limits.tolist(), strict=True)
            ],
        },
        "settings": flat(settings),
        "training": training,
        "vessel": base64.b64encode(zlib.compress(json.dumps(files).encode())).decode(),
    }


def _find(name: PathLike) -> Path:
    path, shipped = Path(name), sorted(file.stem for file in SHIPPED.glob("*.onnx"))
    if (path / POLICY_FILE).is_file():
        return path / POLICY_FILE
    if str(name) in shipped and not path.is_file():
        return SHIPPED / f"{name}.onnx"
    if path.is_dir():
        raise InputError(f"{path}: the folder holds no {POLICY_FILE}. If training stopped early, resume it.")
    if not path.exists():
        hint = suggest(str(name), shipped) or f" The shipped policies are {', '.join(shipped)}."
        raise InputError(f"{name}: no such file.{hint}")
    return path


class Policy:
    """Call it with observations to get deterministic actions.

    Args:
        policy: An ONNX file from `train`, its folder, or the name of a shipped one.
    """

    def __init__(self, policy: PathLike) -> None:
        import onnxruntime

        self.path = _find(policy)
        content, options = read_bytes(self.path, _MAX_BYTES), onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        except Exception:  # its errors share no other base
            raise InputError(f"{self.path}: not an ONNX model, or a damaged one.") from None
        stored = self._session.get_modelmeta().custom_metadata_map
        if "format_version" not in stored:
            raise InputError(f"{self.path}: the model has no metadata from `stonefish-py train`.")
        if stored["format_version"] != str(FORMAT_VERSION):
            raise InputError(
                f"{self.path}: it has format version {stored['format_version']:.20}, and this release reads "
                f"{FORMAT_VERSION}. Upgrade stonefish-py."
            )
        try:
            self._read(stored)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{self.path}: its metadata is damaged: {str(error).rstrip('.')}.") from None

    def _read(self, stored: dict[str, str]) -> None:
        names = ("task", "rate", "observations", "action_map", "settings", "training", "vessel")
        self.metadata: dict[str, Any] = {name: json.loads(stored[name]) for name in names}
        self.task: str = self.metadata["task"]
        self.settings: TaskSettings = changed(default_settings(self.task), self.metadata["settings"])
        """Those of the environment that it was trained in."""
        self.thrusters = tuple(thruster["name"] for thruster in self.metadata["action_map"]["thrusters"])
        self.thrust_limits = [
            [float(thruster[key]) for key in ("min_thrust", "max_thrust", "deadband")]
            for thruster in self.metadata["action_map"]["thrusters"]
        ]
        if tuple(self.metadata["observations"]) != observation_names(self.task, self.thrusters):
            raise ValueError("the observations are not those of its task")
        ends = [
            (end.name, end.shape[-1]) for end in (*self._session.get_inputs(), *self._session.get_outputs())
        ]
        if ends != [("observation", len(self.metadata["observations"])), ("action", len(self.thrusters))]:
            raise ValueError("it does not match the graph's inputs and outputs")

    def __call__(self, observations: ArrayLike) -> Singles:
        """Takes one observation, or a row for each boat."""
        array, width = np.asarray(observations, np.float32), len(self.metadata["observations"])
        if array.shape[-1:] != (width,):
            raise InputError(
                f"this {self.task} policy takes {width} observations, not the shape {array.shape}."
            )
        actions: Singles = self._session.run(None, {"observation": array.reshape(-1, width)})[0]
        return actions.reshape(*array.shape[:-1], len(self.thrusters))

    @contextmanager
    def vessel(self) -> Iterator[Path]:
        """A temporary copy of the scenario that it was trained on."""
        try:
            packed = base64.b64decode(self.metadata["vessel"])
            texts = json.loads(zlib.decompressobj().decompress(packed, _MAX_BYTES))
            files = {name: text.encode() for name, text in texts.items()}
            if not files or any(
                PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts for name in files
            ):
                raise ValueError
        except (ValueError, TypeError, AttributeError, zlib.error):
            raise InputError(f"{self.path}: the vessel in its metadata is damaged.") from None
        with tempfile.TemporaryDirectory(prefix="stonefish-py-") as folder:
            yield write_files(files, Path(folder))
