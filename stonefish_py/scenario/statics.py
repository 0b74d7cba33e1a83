"""The shapes of <static> elements."""

from dataclasses import dataclass

from stonefish_py.files import Floats
from stonefish_py.scenario.assets import Assets
from stonefish_py.scenario.geometry import pose_of
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.primitives import PRIMITIVES
from stonefish_py.scenario.solids import shape_frame


@dataclass(frozen=True)
class Static:
    """A plane if it has neither triangles nor a terrain."""

    node: Node
    pose: Floats
    triangles: Floats | None = None
    terrain: Floats | None = None
    """The z of each pixel. The darkest lies at zero, and white rises above black by the stated height."""


def read_static(node: Node, assets: Assets) -> Static:
    pose, dimensions = pose_of(node.find("world_transform")), node.optional("dimensions")
    if node.type == "plane":
        return Static(node, pose)
    if node.type == "terrain":
        depth = (1 - assets.heightmap(node.optional("height_map"))) * dimensions.number("height")
        return Static(node, pose, terrain=depth - max(depth.max(), 0))
    if node.type == "model":
        triangles = assets.physical_mesh(node.optional("physical").optional("mesh"), solid=False)
    else:
        triangles = PRIMITIVES[node.type](dimensions).triangles
    return Static(node, pose @ shape_frame(node), triangles)
