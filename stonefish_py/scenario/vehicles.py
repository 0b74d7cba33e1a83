"""Robots and free bodies: their links, and where those start."""

from dataclasses import dataclass

import numpy as np

from stonefish_py.errors import unknown
from stonefish_py.files import Floats
from stonefish_py.scenario.geometry import inverse, pose_of, rotation, transform
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.solids import Solid, SolidReader, combine, shape_frame


@dataclass(frozen=True)
class Link:
    name: str
    """Robot/Link"""
    node: Node
    solid: Solid
    pose: Floats
    """In the base link's frame, with the joints at their initial positions."""


@dataclass(frozen=True)
class Vehicle:
    """A <robot>, or a <dynamic> as a vehicle of one link."""

    node: Node
    links: list[Link]
    """The base link comes first."""
    start: Floats
    fixed: bool

    @property
    def name(self) -> str:
        return self.node.name

    def whole(self) -> Solid:
        """As one rigid body, in the base link's frame."""
        return combine([link.solid.moved(link.pose) for link in self.links])

    def link_of(self, device: Node) -> Link:
        name = device.optional("link").name
        return next((link for link in self.links if link.node.name == name), self.links[0])


def _initial_motion(robot: Node, joint: Node) -> Floats:
    """A joint starts where its servo's <initial> says, or at zero, within its limits."""
    if joint.type == "fixed":
        return np.eye(4)
    axis = joint.optional("axis").numbers("xyz")
    if not axis.any():
        raise joint.optional("axis").error("must not be zero.")
    servos = [
        a for a in robot.all("actuator") if a.type == "servo" and a.optional("joint").name == joint.name
    ]
    position = servos[0].optional("initial").number("position", 0) if servos else 0.0
    low, high = joint.optional("limits").number("min", 1), joint.optional("limits").number("max", -1)
    if low <= high:
        position = min(max(position, low), high)
    axis = axis / np.linalg.norm(axis)
    return (
        transform(position * axis) if joint.type == "prismatic" else transform(turn=rotation(axis, position))
    )


def _link_poses(robot: Node, nodes: list[Node]) -> dict[str, Floats]:
    names = [node.name for node in nodes]
    for i, node in enumerate(nodes):
        if node.name in names[:i]:
            raise node.error("has the name of an earlier link.")
    joints: dict[str, list[Node]] = {name: [] for name in names}
    for joint in robot.all("joint"):
        for end in joint.all("parent", "child"):
            if end.name not in joints:
                raise end.error(f"names the {unknown('link', end.name, names)}")
        if joint.optional("parent").name == joint.optional("child").name:
            raise joint.error("joins a link to itself.")
        joints[joint.optional("parent").name].append(joint)
    if robot.attrs.get("algorithm") == "general":  # there, every link is drawn in the robot's frame
        return dict.fromkeys(names, np.eye(4))

    poses, reached = {names[0]: np.eye(4)}, names[:1]
    for parent in reached:
        for joint in joints[parent]:
            if (child := joint.optional("child").name) in poses:
                raise joint.error('closes a loop, which needs algorithm="general".')
            poses[child] = poses[parent] @ pose_of(joint.find("origin")) @ _initial_motion(robot, joint)
            reached.append(child)
    if loose := [node for node in nodes if node.name not in poses]:
        raise loose[0].error("is not joined to the base link.")
    return poses


def read_vehicle(node: Node, solids: SolidReader) -> Vehicle:
    start = pose_of(node.find("world_transform"))
    if node.tag == "dynamic":
        links = [Link(node.name, node, solids.read(node), np.eye(4))]
    else:
        nodes = [*node.all("base_link"), *node.all("link")]
        poses = _link_poses(node, nodes)
        links = [
            Link(f"{node.name}/{link.name}", link, solids.read(link), poses[link.name]) for link in nodes
        ]
        if node.attrs.get("algorithm") != "general":
            # Stonefish puts the base link's physical shape, and not its origin, at <world_transform>.
            start = start @ inverse(shape_frame(nodes[0]))
    fixed = node.tag == "robot" and node.flag("fixed")
    base = links[0]
    if not fixed and len(links) == 1 and np.linalg.eigvalsh(base.solid.inertia).min() <= 0 < base.solid.mass:
        raise (base.node.find("inertia") or base.node).error("needs an inertia above zero about every axis.")
    if not fixed and not sum(link.solid.mass for link in links) > 0:
        raise base.node.error("has no mass. Give it a <mass>, or a material with a density.")
    return Vehicle(node, links, start, fixed)
