"""The expressions inside `${...}`, with the grammar of the TinyExpr library that Stonefish uses.

It differs from Python's: `^` is the power and groups from the left, a sign binds tighter than `^`, `log` is
to base ten, and a function of one argument needs no brackets.
"""

import math
import operator
import re
from collections.abc import Callable

from stonefish_py.errors import unknown

_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[a-zA-Z]\w*|\S")
_CONSTANTS = {"pi": math.pi, "e": math.e}
_SAME_AS_PYTHON = [
    "acos",
    "asin",
    "atan",
    "ceil",
    "cos",
    "cosh",
    "exp",
    "floor",
    "log10",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]


def _factorial(n: float) -> float:
    return math.gamma(int(n) + 1)


_UNARY: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in _SAME_AS_PYTHON},
    "abs": abs,
    "fac": _factorial,
    "ln": math.log,
    "log": math.log10,
}
_BINARY: dict[str, Callable[[float, float], float]] = {
    "atan2": math.atan2,
    "pow": math.pow,
    "npr": lambda n, r: _factorial(n) / _factorial(n - r),
    "ncr": lambda n, r: _factorial(n) / _factorial(n - r) / _factorial(r),
}
_LEVELS: list[dict[str, Callable[[float, float], float]]] = [
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.truediv, "%": math.fmod},
    {"^": math.pow},
]


def evaluate(expression: str) -> float:
    """Raises `ValueError` with the cause."""
    tokens = ["", *reversed(_TOKEN.findall(expression))]

    def take(expected: str | None = None) -> str:
        if expected not in (None, tokens[-1]) or (expected is None and not tokens[-1]):
            raise ValueError(f'"{tokens[-1]}" is out of place.' if tokens[-1] else "it ends too early.")
        return tokens.pop()

    def chain(level: int = 0) -> float:
        if level == len(_LEVELS):
            return operand()
        value = chain(level + 1)
        while tokens[-1] in _LEVELS[level]:
            value = _LEVELS[level][take()](value, chain(level + 1))
        return value

    def between(opening: str | None, closing: str) -> float:
        if opening:
            take(opening)
        value = chain()
        take(closing)
        return value

    def operand() -> float:
        if tokens[-1] == "(":
            return between("(", ")")
        token = take()
        if token in ("+", "-"):
            return operand() * (-1 if token == "-" else 1)
        if token in _CONSTANTS:
            if tokens[-2:] == [")", "("]:
                del tokens[-2:]
            return _CONSTANTS[token]
        if token in _UNARY:
            return _UNARY[token](operand())
        if token in _BINARY:
            return _BINARY[token](between("(", ","), between(None, ")"))
        if token[0].isalpha():
            raise ValueError(unknown("name", token, [*_CONSTANTS, *_UNARY, *_BINARY]))
        if not token[-1].isdigit() and not token[0].isdigit():
            raise ValueError(f'"{token}" is out of place.')
        return float(token)

    try:
        value = float(between(None, ""))
    except RecursionError:
        raise ValueError("it is nested too deeply.") from None
    except ArithmeticError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError("its value is not finite.")
    return value
