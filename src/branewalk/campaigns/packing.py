"""Finds as the store keeps them: a point as bytes that sort as the point does, and observables as JSON."""

import json
from collections.abc import Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.finds import Find
from branewalk.analyses.tables.cells import plain
from branewalk.landscape.arrays import row_bytes

# Python's limit is 4,300 digits, which is a little over 14,284 bits.
_MOST_DECIMAL_BITS = 14_284


class Packed(NamedTuple):
    point: bytes
    observables: str
    verified: bool
    step: int
    seconds: float


class Packing(NamedTuple):
    """Each coordinate is kept as its excess over `least`, in `width` bytes with the highest first."""

    least: int
    width: int

    @classmethod
    def for_ranges(cls, ranges: Sequence[tuple[int, int]]) -> "Packing":
        least, most = min(low for low, _ in ranges), max(high for _, high in ranges)
        return cls(least, np.min_scalar_type(most - least).itemsize)

    def pack(self, finds: Sequence[Find], verified: bool) -> list[Packed]:
        return [
            Packed(point, cells_text(find.observables), verified, int(find.step), find.seconds)
            for point, find in zip(self.blobs([find.point for find in finds]), finds, strict=True)
        ]

    def blobs(self, points: Sequence[Sequence[int]]) -> list[bytes]:
        return row_bytes((np.array(points, np.int64) - self.least).astype(f">u{self.width}"))

    def points(self, blobs: Sequence[bytes]) -> NDArray[np.int64]:
        """One row for each coordinate, as a DataFrame keeps them."""
        packed = np.frombuffer(b"".join(blobs), f">u{self.width}").reshape(len(blobs), -1)
        return np.ascontiguousarray(packed.T).astype(np.int64) + self.least


_encode = json.JSONEncoder(separators=(",", ":")).encode


def cells_text(observables: Sequence[Any]) -> str:
    return _encode([_as_json(plain(value)) for value in observables])


def _as_json(cell: Any) -> Any:
    """JSON has no fractions, and Python refuses to write or read a very long integer in decimal."""
    if type(cell) is int and cell.bit_length() > _MOST_DECIMAL_BITS:
        return {"hex": hex(cell)}
    if isinstance(cell, Fraction):
        return {"/": [_as_json(cell.numerator), _as_json(cell.denominator)]}
    return cell


def _from_json(number: dict[str, Any]) -> int | Fraction:
    return int(number["hex"], 16) if "hex" in number else Fraction(*number["/"])


def observable_columns(texts: Sequence[str], count: int) -> list[tuple[Any, ...]]:
    """A row is short if the store keeps a column that its landscape no longer has. That cell is blank."""
    rows = json.loads(f"[{','.join(texts)}]", object_hook=_from_json)
    columns = list(zip_longest(*rows))
    return columns + [(None,) * len(rows)] * (count - len(columns))
