"""The points of finds in few bytes, since a million finds of hundreds of coordinates are common."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.arrays import row_bytes

_SPARSE_FROM, _LARGEST_SHARE_OCCUPIED = 64, 1 / 8  # narrower or fuller points take less room as they are
_LAST_TAG, _END = 0xFFFF, b"\x80\x00"


class CompactPoint(array):  # type: ignore[type-arg]
    """Every coordinate, in as few bytes as the ranges allow."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self.tobytes())


class SparsePoint(Sequence[int]):
    """The coordinates that are not zero, each as a tag and a value.

    The tag is the position for a negative value, and counts down from the top for a positive one. The bytes
    of two points then compare as their coordinates do.
    """

    __slots__ = ("_data", "_layout")

    def __init__(self, data: bytes, layout: tuple[int, str]) -> None:
        self._data, self._layout = data, layout

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        width, code = self._layout
        point = np.zeros(width, dtype=dtype or code)
        for tag, value in np.frombuffer(self._data[: -len(_END)], _entry(code)).tolist():
            point[min(tag, _LAST_TAG - tag)] = value
        return point

    def __bytes__(self) -> bytes:
        return self.__array__().tobytes()

    def __len__(self) -> int:
        return self._layout[0]

    def __iter__(self) -> Iterator[int]:
        coordinates: list[int] = self.__array__().tolist()
        return iter(coordinates)

    def __getitem__(self, index: Any) -> Any:
        return self.__array__()[index].tolist()

    def __lt__(self, other: "SparsePoint") -> bool:
        return self._data < other._data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SparsePoint) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)


def are_sparse(points: NDArray[Any]) -> bool:
    width = points.shape[1]
    return width >= _SPARSE_FROM and int(np.count_nonzero(points)) <= _LARGEST_SHARE_OCCUPIED * points.size


def stored_points(points: NDArray[Any], sparse: bool) -> Sequence[Sequence[int]]:
    """The rows of an array of the narrowest integers that hold them."""
    code = points.dtype.char
    if not sparse:
        return list(map(CompactPoint, repeat(code), row_bytes(points)))
    rows, places = np.nonzero(points)
    entries = np.empty(len(rows), _entry(code))
    entries["value"] = points[rows, places]
    entries["tag"] = np.where(entries["value"] > 0, _LAST_TAG - places, places)
    data, layout = entries.tobytes(), (points.shape[1], code)
    ends = np.searchsorted(rows, np.arange(len(points) + 1)) * entries.itemsize
    return [SparsePoint(data[start:stop] + _END, layout) for start, stop in pairwise(ends.tolist())]


@cache
def _entry(code: str) -> np.dtype[Any]:
    return np.dtype([("tag", ">u2"), ("value", np.dtype(code).newbyteorder(">"))])
