"""Hands everything that can be seen in a scenario to the ray caster."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from stonefish_py import _core
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.images import read_colour
from stonefish_py.scenario.assets import MeshAsset
from stonefish_py.scenario.colours import colour_of
from stonefish_py.scenario.geometry import pose_of
from stonefish_py.scenario.load import Scenario
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.solids import shape_frame
from stonefish_py.scenario.vision import is_camera
from stonefish_py.simulation import drawables
from stonefish_py.simulation.drawables import Drawable
from stonefish_py.simulation.mounts import Frames, Mount, scenery_mount

_Material = tuple[Floats, int]
"""A colour, and a texture's index or -1."""
_GREY: _Material = (np.full(3, 0.5), -1)
_SEA: _Material = (np.array([0.02, 0.07, 0.12]), -1)
"""Assumed: the surface, seen from the air."""


class Stage:
    def __init__(self, scenario: Scenario) -> None:
        self.caster = _core.RayCaster()
        self._assets, self._notices = scenario.assets, scenario.notices
        self._looks = {
            look.name: look for group in scenario.root.all("looks")[::-1] for look in group.all("look")[::-1]
        }
        self._mounts: list[Mount] = []
        self._shapes: dict[int, int] = {}
        self._textures: dict[object, int] = {}

        for static in scenario.statics:
            node, mount = static.node, scenery_mount(static.node)
            uv_scale = node.optional("look").number("uv_scale", 1)
            if node.type == "plane":
                self._add(self._shape(drawables.plane(uv_scale)), [self._look(node)], mount, True)
            elif static.terrain is not None:
                self._note_thinning(node, static.terrain)
                shape = self._shape(drawables.terrain(static.terrain, node.optional("dimensions"), uv_scale))
                self._add(shape, [self._look(node)], mount, True)
            else:
                self._add_solid(node, mount, two_sided=not any(map(is_camera, node.children)))
        for node in scenario.root.all("animated"):
            if node.type != "empty":
                self._add_solid(node, scenery_mount(node))
        for vehicle in scenario.vehicles:
            for link in vehicle.links:
                self._add_solid(link.node, Mount.on(vehicle, link))
        self._add(self._shape(drawables.plane()), [_SEA], Mount(np.eye(4)), False)

    def poses(self, frames: Frames, sea: bool) -> list[Floats | None]:
        """For `caster.cast`. With `sea`, the water's surface hides what is under it."""
        return [*(mount.place(frames) for mount in self._mounts[:-1]), self._mounts[-1].pose if sea else None]

    def _note_thinning(self, node: Node, terrain: Floats) -> None:
        if max(terrain.shape) > drawables.MAX_TERRAIN_SIDE:
            self._notices.add(
                node.where, f"cameras see {node.label} thinned to {drawables.MAX_TERRAIN_SIDE} points a side."
            )

    def _shape(self, drawable: Drawable) -> int:
        return self.caster.add_shape(drawable.triangles, drawable.normals, drawable.uvs, drawable.materials)

    def _add(self, shape: int, materials: list[_Material], mount: Mount, two_sided: bool) -> None:
        self.caster.add_body(shape, materials, two_sided)
        self._mounts.append(mount)

    def _texture(
        self, key: object, path: Path, where: str, content: Callable[[], bytes] | None = None
    ) -> int:
        if key not in self._textures:
            try:
                self._textures[key] = self.caster.add_texture(
                    read_colour(path, content() if content else None)
                )
            except InputError as error:
                self._notices.add(where, f"a texture is left out: {error}")
                self._textures[key] = -1
        return self._textures[key]

    def _look(self, node: Node) -> _Material:
        if (look := self._looks.get(node.optional("look").name)) is None:
            return _GREY
        try:
            colour = colour_of(look)
        except InputError as error:
            self._notices.add(look.where, f"cameras see grey, since {look.cause(error)}")
            colour = _GREY[0]
        path = self._assets.find(look, "texture") if "texture" in look.attrs else None
        return colour, self._texture(path, path, look.where) if path else -1

    def _own_materials(self, asset: MeshAsset, where: str) -> list[_Material]:
        def texture(index: int) -> int:
            return self._texture((asset.path, index), asset.path, where, lambda: asset.mesh.image(index))

        return [(colour, texture(image) if image >= 0 else -1) for colour, image in asset.mesh.materials()]

    def _add_solid(self, node: Node, mount: Mount, two_sided: bool = False) -> None:
        if node.type == "compound":
            for part in node.all("external_part", "internal_part"):
                self._add_solid(part, mount.then(pose_of(part.find("compound_transform"))))
            return
        if node.type != "model":
            self._add(
                self._shape(drawables.primitive(node)),
                [self._look(node)],
                mount.then(shape_frame(node)),
                two_sided,
            )
            return
        holder = node.optional("visual")
        if not (asset := self._assets.visual_mesh(holder.find("mesh"))):
            holder = node.optional("physical")
            asset = self._assets.physical[holder.optional("mesh")]
        if id(asset) not in self._shapes:
            self._shapes[id(asset)] = self._shape(drawables.mesh(asset))
        count = len(asset.mesh.materials())
        own = count and node.optional("look").name not in self._looks
        materials = self._own_materials(asset, node.where) if own else [self._look(node)] * max(count, 1)
        self._add(self._shapes[id(asset)], materials, mount.then(pose_of(holder.find("origin"))), two_sided)
