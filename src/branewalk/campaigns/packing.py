"""Finds as the store keeps them: a point as bytes that sort as the point does, and observables as JSON."""

import json
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.finds import Find
from branewalk.analyses.tables.cells import plain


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
        points = (np.array([find.point for find in finds], np.int64) - self.least).astype(f">u{self.width}")
        return [
            Packed(
                point.tobytes(),
                _encode(list(map(plain, find.observables))),
                verified,
                int(find.step),
                find.seconds,
            )
            for point, find in zip(points, finds, strict=True)
        ]

    def points(self, blobs: Sequence[bytes]) -> NDArray[np.int64]:
        """One row for each coordinate, as a DataFrame keeps them."""
        packed = np.frombuffer(b"".join(blobs), f">u{self.width}").reshape(len(blobs), -1)
        return np.ascontiguousarray(packed.T).astype(np.int64) + self.least


_encode = json.JSONEncoder(
    separators=(",", ":"), default=lambda x: {"/": [x.numerator, x.denominator]}
).encode


def observable_columns(texts: Sequence[str]) -> list[tuple[Any, ...]]:
    rows = json.loads(f"[{','.join(texts)}]", object_hook=lambda ratio: Fraction(*ratio["/"]))
    return list(zip(*rows, strict=True))
