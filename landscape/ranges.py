"""The shape of a coordinate, and the range of each of its entries."""

import math
from typing import Any

import numpy as np

from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.formulas.scope import Scope, has_text
from branewalk.landscape.moves import flatten

MAX_COORDINATES = 20_000
MAX_MAGNITUDE = 2**60
MAX_INDICES = 8


def read_ranges(
    scope: Scope, name: str, low: Any, high: Any, shape: Any, taken: int
) -> tuple[list[int], list[tuple[int, int]]]:
    """The shape, which lists of ends may imply, and the ranges. The landscape has `taken` coordinates so far."""
    low, high, shape = (
        scope.constants(given, f"the {what} of {name}") if has_text(given) else np.array(given, dtype=object)
        for given, what in ((low, "range"), (high, "range"), (shape, "shape"))
    )
    sizes = [whole_number(size, f"the shape of {name}", 1) for size in flatten(shape.tolist())]
    sizes = sizes or list(max(low.shape, high.shape, key=len))
    if len(sizes) > MAX_INDICES:
        raise InputError(f"a shape is past the limit of {MAX_INDICES} indices")
    if taken + math.prod(sizes) > MAX_COORDINATES:
        raise InputError(f"{name} takes the landscape past the limit of {MAX_COORDINATES:,} coordinates")
    for end in (low, high):
        if end.shape not in ((), tuple(sizes)) or not end.size:
            raise InputError(
                f"{name} has the shape {sizes}, so an end of its range is one number or a list of that shape, "
                f"not of {list(end.shape)}"
            )
    lows, highs = (
        [
            whole_number(x, f"the range of {name}", -MAX_MAGNITUDE, MAX_MAGNITUDE)
            for x in np.broadcast_to(end, sizes).flat
        ]
        for end in (low, high)
    )
    for least, most in zip(lows, highs, strict=True):
        if least > most:
            raise InputError(f"the range of {name} is empty: {least} is above {most}")
    return sizes, list(zip(lows, highs, strict=True))
