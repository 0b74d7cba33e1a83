"""Rewrites the syntax of older Stonefish versions as 1.6's."""

import math

from stonefish_py.errors import Notices
from stonefish_py.scenario.node import Node
from stonefish_py.scenario.validate import read_numbers


def _thruster(actuator: Node, specs: Node) -> None:
    """The old rotor was a PI loop with these gains and unit inertia, on the `fluid_dynamics` thrust law."""

    def take(name: str) -> str:
        if name not in specs.attrs:
            raise specs.error(f"needs the attribute {name}.")
        value = read_numbers(specs, name)
        if len(value) > 1:
            raise specs.error(f'{name}="{specs.attrs[name]}" needs one number.')
        del specs.attrs[name]
        return value[0]

    specs.attrs["max_setpoint"] = repr(float(take("max_rpm")) * math.pi / 30)
    specs.attrs.setdefault("normalized_setpoint", "true")
    if "inverted" in specs.attrs:
        specs.attrs.setdefault("inverted_setpoint", specs.attrs.pop("inverted"))
    if not actuator.find("rotor_dynamics"):
        rotor = actuator.add("rotor_dynamics", type="mechanical_pi")
        for tag, value in (("rotor_inertia", 1), ("kp", 8), ("ki", 3), ("ilimit", 2)):
            rotor.add(tag, value=value)
    if not actuator.find("thrust_model"):
        forward = take("thrust_coeff")
        reverse = take("thrust_coeff_backward") if "thrust_coeff_backward" in specs.attrs else forward
        model = actuator.add("thrust_model", type="fluid_dynamics")
        model.add("thrust_coeff", forward=forward, reverse=reverse)
        model.add("torque_coeff", value=take("torque_coeff"))


def _upgrade(node: Node) -> str | None:
    """Upgrades one element, and says what it was."""
    specs = node.optional("specs")
    if (
        node.tag == "actuator"
        and node.type == "thruster"
        and "max_rpm" in specs.attrs
        and "max_setpoint" not in specs.attrs
    ):
        _thruster(node, specs)
        return "a thruster with max_rpm"
    if node.tag in ("contact", "glue") and node.all("bodyA", "bodyB"):
        for body in node.all("bodyA", "bodyB"):
            body.tag = "first_body" if body.tag == "bodyA" else "second_body"
        return "a pair of bodyA and bodyB"
    if node.tag == "actuator" and node.type == "light":
        node.tag = "light"
        del node.attrs["type"]
        specs.attrs.setdefault("radius", "0.1")
        return "a light written as an actuator"
    if node.tag == "comm" and "vertical_fov" in specs.attrs and "max_vertical_fov" not in specs.attrs:
        specs.attrs.pop("horizontal_fov", None)
        specs.attrs.update(min_vertical_fov="0", max_vertical_fov=specs.attrs.pop("vertical_fov"))
        return "a modem with vertical_fov"
    if node.tag == "robot" and "self_collisions" not in node.attrs:
        node.attrs["self_collisions"] = "false"
        return "a robot without self_collisions"
    if node.tag == "environment" and (sun := node.find("sun")):
        node.drop("sun")
        node.ensure("atmosphere").children.append(sun)
        return "a sun outside <atmosphere>"
    if node.tag == "ocean" and "waves" in node.attrs:
        node.ensure("waves", height=node.attrs.pop("waves"))
        if node.attrs.get("enabled") == "true":
            del node.attrs["enabled"]
        return "an ocean with a waves attribute"
    if node.tag == "sensor" and node.type == "multibeam1d":
        node.attrs["type"] = "multibeam"
    return None


def upgrade(root: Node, notices: Notices) -> None:
    for node in root.walk():
        if old := _upgrade(node):
            notices.add(node.where, f"{old} is older syntax, and was upgraded.")
