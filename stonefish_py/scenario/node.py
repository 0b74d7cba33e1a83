"""An XML element that remembers where it came from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from stonefish_py.errors import InputError
from stonefish_py.files import Floats


@dataclass(eq=False)
class Node:
    tag: str
    attrs: dict[str, str] = field(default_factory=dict)
    children: list[Node] = field(default_factory=list)
    where: str = ""
    """file:line"""
    skipped: list[Node] = field(default_factory=list)
    """Children that no engine can take. An export keeps them as comments."""

    @property
    def name(self) -> str:
        return self.attrs.get("name", "")

    @property
    def type(self) -> str:
        return self.attrs.get("type", "")

    @property
    def label(self) -> str:
        """How messages refer to it."""
        return f'<{self.tag} name="{self.name}">' if self.name else f"<{self.tag}>"

    def all(self, *tags: str) -> list[Node]:
        return [child for child in self.children if child.tag in tags]

    def find(self, tag: str) -> Node | None:
        return next((child for child in self.children if child.tag == tag), None)

    def optional(self, tag: str) -> Node:
        """The first such child, or an empty one that is not part of the tree."""
        return self.find(tag) or Node(tag, where=self.where)

    def add(self, tag: str, /, **attrs: object) -> Node:
        child = Node(tag, {key: str(value) for key, value in attrs.items()}, where=self.where)
        self.children.append(child)
        return child

    def ensure(self, tag: str, /, **attrs: object) -> Node:
        """The first such child, added with `attrs` if there is none."""
        return self.find(tag) or self.add(tag, **attrs)

    def drop(self, *tags: str) -> None:
        self.children = [child for child in self.children if child.tag not in tags]

    def skip(self, child: Node) -> None:
        self.children.remove(child)
        self.skipped.append(child)

    def walk(self) -> Iterator[Node]:
        """Itself, then its descendants. A visitor may change the children of the node in hand."""
        yield self
        for child in list(self.children):
            yield from child.walk()

    def copy(self) -> Node:
        return Node(
            self.tag, dict(self.attrs), [c.copy() for c in self.children], self.where, list(self.skipped)
        )

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.where}: {self.label} {cause}")

    def cause(self, error: InputError) -> str:
        """The message without this element's place, for a notice that gives that already."""
        return str(error).removeprefix(f"{self.where}: ")

    # These read attributes that validation has already put in order.

    def number(self, name: str, default: float | None = None) -> float:
        return default if default is not None and name not in self.attrs else float(self.attrs[name])

    def numbers(self, name: str) -> Floats:
        return np.array(self.attrs[name].split(), dtype=float)

    def flag(self, name: str, default: bool = False) -> bool:
        return self.attrs[name] == "true" if name in self.attrs else default


def spell(values: Floats) -> str:
    """Numbers as an attribute's text, at full precision."""
    return " ".join(repr(float(value)) for value in values)
