"""Topic names: those of a scenario's `ros_publisher` and `ros_subscriber` tags, and defaults for the rest."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stonefish_py.ros.message import Fields
from stonefish_py.scenario.load import Scenario
from stonefish_py.scenario.node import Node

PUBLISHER, SUBSCRIBER = "ros_publisher", "ros_subscriber"
THRUSTERS = ("thruster", "simple_thruster", "linear_thruster")
GROUPS = {
    "thrusters": THRUSTERS,
    "propellers": ("propeller",),
    "rudders": ("rudder",),
    "servos": ("servo",),
    "motors": ("motor",),
}
"""The types of actuator that share a robot's topic, by its attribute."""


@dataclass(frozen=True)
class Output:
    topic: str
    type: str
    build: Callable[[float, Any], Fields | None]
    """From a time and a row or an image. None is not sent."""


def legal(name: str) -> str:
    """The nearest name that ROS allows."""
    parts = (
        re.sub(r"^(?=[0-9])", "_", re.sub(r"[\W_]+", "_", part, flags=re.ASCII))
        for part in name.split("/")
        if part
    )
    return "/" * name.startswith("/") + ("/".join(parts) or "_")[:200].rstrip("/")


def default_topic(*parts: str) -> str:
    return legal("/" + "/".join(parts))


class Topics:
    """Hands out names, and keeps track of which tags were read."""

    def __init__(self, scenario: Scenario) -> None:
        self._root, self._notices = scenario.root, scenario.notices
        self._types: dict[str, str] = {}
        self._read: set[tuple[Node, str]] = set()

    def tagged(self, owner: Node, tag: str, attribute: str) -> str | None:
        return self.read(owner.optional(tag), attribute)

    def read(self, element: Node, attribute: str) -> str | None:
        self._read.add((element, attribute))
        return element.attrs.get(attribute, "").strip() or None

    def claim(self, name: str, kind: str, where: str) -> str:
        """A topic has only one type."""
        topic = (
            name
            if re.fullmatch(r"(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII) and len(name) < 200
            else legal(name)
        )
        while self._types.setdefault(topic, kind) != kind:
            topic += "_2"
        if topic != name:
            self._notices.add(
                where, f'the topic "{name}" is taken or is no ROS name, so it becomes "{topic}".'
            )
        return topic

    def note_unread(self) -> None:
        """A sensor that the engine skips has had its own notice."""
        for owner in self._root.walk():
            for element in (child for child in owner.children if child.tag.startswith("ros_")):
                unread = [name for name in element.attrs if (element, name) not in self._read]
                if unread and not (owner.tag == "sensor" and "topic" in unread):
                    self._notices.add(
                        element.where,
                        f"<{element.tag}> {', '.join(unread)} is not supported here, and is ignored.",
                    )
