"""The types that points and arrays have throughout the package, when a point is long, and its key in a set."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]
MANY_COORDINATES = 40
"""Beyond this most coordinates of a vacuum are zero, as with numbers of branes, and sparse methods pay."""

GridPoint: TypeAlias = tuple[int, ...]
"""A point's coordinates."""


def row_bytes(array: NDArray[Any]) -> list[bytes]:
    """The bytes of each row of an array of numbers."""
    rows = np.ascontiguousarray(array).reshape(len(array), math.prod(array.shape[1:]))
    names: list[bytes] = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist()
    return names
