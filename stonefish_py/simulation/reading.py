"""Numbers with named columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stonefish_py.errors import unknown
from stonefish_py.files import Floats


class Reading:
    """An array whose last axis has names: `state.yaw`, `state["yaw"]` and `state.values[..., 5]` are the
    same.

    NumPy takes it as the plain array, and any index but a name goes to that array.
    """

    __slots__ = ("columns", "values")

    def __init__(self, values: Floats, columns: Sequence[str]) -> None:
        self.values = values
        self.columns = tuple(columns)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return self.values[key]
        if key not in self.columns:
            raise KeyError(unknown("column", key, self.columns))
        return self.values[..., self.columns.index(key)][()]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in self.__slots__:
            raise AttributeError(name)
        if name not in self.columns:
            raise AttributeError(unknown("column", name, self.columns))
        return self[name]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.values, dtype=dtype) if copy else np.asarray(self.values, dtype=dtype)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __repr__(self) -> str:
        if self.values.ndim > 1:
            return f"Reading(shape={self.shape}, columns={self.columns})"
        return f"Reading({', '.join(f'{c}={v:.6g}' for c, v in zip(self.columns, self.values, strict=True))})"
