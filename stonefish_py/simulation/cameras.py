"""Takes a scenario's pictures, with Stonefish's renderer if it has a window and otherwise with ours."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stonefish_py import _core
from stonefish_py.errors import SimulationError
from stonefish_py.files import Floats
from stonefish_py.images import Depths
from stonefish_py.scenario.camera_info import Calibration
from stonefish_py.scenario.geometry import inverse
from stonefish_py.scenario.load import Scenario
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.vision import CAMERAS, JERLOV_TYPES, is_warped, why_ray_cast
from stonefish_py.simulation.arguments import Names, thread_count
from stonefish_py.simulation.mounts import Device, devices
from stonefish_py.simulation.stage import Stage

FULL_SUN = 100_000.0
"""Assumed: lux under the surface, with the sun overhead."""
_DEFAULT_RATE = 30.0
_NEAREST, _FURTHEST = 0.02, 1e5
_PLAIN = {"snow": "0", "vignetting": "0", "full_well": "0"}


@dataclass(frozen=True)
class View:
    camera: Floats
    """Its pose in the world."""
    lamps: Sequence[Floats]
    """Their poses in the camera's frame."""
    daylight: float
    time: float
    seed: int
    """Of the snow, which all cameras share."""
    frame: int
    """Seeds the noise."""


class Camera:
    def __init__(self, device: Device, scenario: Scenario) -> None:
        self.device, self.calibration = device, Calibration.of(device.node)
        self.measures_depth = device.node.type == "depthcamera"
        rate = device.node.number("rate", 0)
        self.rate = min(rate if rate > 0 else _DEFAULT_RATE, scenario.rate)
        self._period = scenario.rate / self.rate

        environment = scenario.root.optional("environment")
        self.node = device.node.copy()
        optics = self.node.ensure("optics", **_PLAIN)
        jerlov = environment.optional("ocean").optional("water").number("jerlov", 0.2)
        optics.attrs.setdefault(
            "jerlov", JERLOV_TYPES[round(min(max(jerlov, 0), 1) * (len(JERLOV_TYPES) - 1))]
        )
        elevation = environment.optional("atmosphere").optional("sun").number("elevation", 45)
        self.daylight = optics.number("daylight", FULL_SUN * max(math.sin(math.radians(elevation)), 0))
        self._models: dict[bool, _core.Camera] = {}

    def step_of(self, frame: int) -> int:
        """The first physics step on or after that multiple of its period."""
        return math.ceil(frame * self._period - 1e-4)

    def model(self, lights: list[Node], wet: bool) -> _core.Camera:
        if wet not in self._models:
            self._models[wet] = _core.Camera(self.node, lights, wet, thread_count(None))
        return self._models[wet]

    def measured(self, depth: Depths, seed: int) -> Depths:
        """With Stonefish's limits and noise."""
        specs = self.node.optional("specs")
        depth *= (depth >= specs.number("depth_min")) & (depth <= specs.number("depth_max"))
        if noise := self.node.optional("noise").number("depth", 0):
            depth += noise * depth**2 * np.random.default_rng(seed).standard_normal(depth.shape, np.float32)
        return depth


class Cameras:
    def __init__(self, scenario: Scenario, session: _core.Session, window: bool) -> None:
        self._scenario, self._session = scenario, session
        self._ocean = scenario.root.optional("environment").find("ocean") is not None
        self.all: list[Camera] = []
        self._lights: list[Device] = []
        if found := list(devices(scenario, "sensor", *CAMERAS)):
            frames = session.frames()
            self.all = [
                Camera(device, scenario) for device in found if device.mount.place(frames) is not None
            ]
            self._lights = [d for d in devices(scenario, "light") if d.mount.place(frames) is not None]
        self._drawn: dict[Camera, tuple[int, int, float] | None] = {}
        """Those that Stonefish draws, and the plain camera that it draws in place of one with a lens."""
        for camera in self.all if window else ():
            if reason := why_ray_cast(node := camera.device.node):
                scenario.notices.add(node.where, f"{node.label} is ray cast, since {reason}.")
            else:
                self._drawn[camera] = _core.covering_pinhole(node) if is_warped(node) else None
        self.names = Names("camera", [camera.device.name for camera in self.all])

    @functools.cached_property
    def _stage(self) -> Stage:
        return Stage(self._scenario)

    def _capture(self, camera: Camera, wet: bool) -> NDArray[Any]:
        pinhole = self._drawn[camera]
        width, height, focal = pinhole or (camera.calibration.width, camera.calibration.height, 0)
        content = bytearray(self._session.capture(camera.device.name))
        if camera.measures_depth:
            depth = np.frombuffer(content, np.float32).reshape(height, width)
            return camera.model([], wet).warp_depth(depth, focal) if pinhole else depth
        colour = np.frombuffer(content, np.uint8).reshape(height, width, 3)
        return camera.model([], wet).warp_colour(colour, focal) if pinhole else colour

    def take(self, camera: Camera, time: float, seed: int) -> NDArray[Any]:
        frames = self._session.frames()
        pose, *lamps = (np.asarray(d.mount.place(frames)) for d in (camera.device, *self._lights))
        if not np.isfinite([pose, *lamps]).all():
            raise SimulationError(f"{camera.device.name} cannot take a picture, since a body has diverged.")
        wet = self._ocean and bool(pose[2, 3] > 0)
        if camera in self._drawn:
            return self._capture(camera, wet)
        model = camera.model([light.node for light in self._lights], wet)
        noise = _core.stream_seed(seed, round(time * self._scenario.rate), camera.device.name)
        poses = self._stage.poses(frames, sea=self._ocean and not wet and not camera.measures_depth)
        limits = camera.node.optional("rendering")
        nearest, furthest = (
            limits.number("minimum_distance", _NEAREST),
            limits.number("maximum_distance", _FURTHEST),
        )
        ranges, colour, normals = self._stage.caster.cast(
            model, pose, poses, nearest, furthest, not camera.measures_depth
        )
        if camera.measures_depth:
            return camera.measured(model.depth(ranges), noise)
        view = View(pose, [inverse(pose) @ lamp for lamp in lamps], camera.daylight, time, seed, noise)
        return model.image(colour, ranges, True, normals, view)


class Shutters:
    """Says which cameras are due at each physics step."""

    def __init__(self, cameras: Sequence[Camera]) -> None:
        self._taken = dict.fromkeys(cameras, 0)

    @property
    def next_step(self) -> float:
        return min((camera.step_of(count) for camera, count in self._taken.items()), default=math.inf)

    def due(self, step: int) -> list[Camera]:
        cameras = [camera for camera, count in self._taken.items() if camera.step_of(count) <= step]
        for camera in cameras:
            self._taken[camera] += 1
        return cameras
