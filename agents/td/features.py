"""Features: a point is cut into cells, such as its blocks, and each cell's values name one weight.

Symmetric copies of a cell name the same weight, so what is learned about one holds for all.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from branewalk.agents.native.randomness import chain
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.symmetry.group import Cell, SymmetryGroup, as_rows

WEIGHTS = 2**17  # half a megabyte, which stays in the processor's cache. Saved values have this length.
_MOST_MAPS = 256  # More would make a hash cost more than a placing.


class FeatureCells(NamedTuple):
    spans: Integers  # for each cell: its span in `members`, its span in `maps`, and its family's number
    members: Integers
    maps: Integers


def new_feature_cells(cells: Sequence[Cell], classes: SymmetryGroup) -> FeatureCells:
    maps = [classes.own_maps(cell)[:_MOST_MAPS] for cell in cells]
    member_ends = [0, *accumulate(map(len, cells))]
    map_ends = [0, *accumulate(len(cell) * len(own) for cell, own in zip(cells, maps, strict=True))]
    spans = [
        (*member_ends[n : n + 2], *map_ends[n : n + 2], classes.family_of(cell)[0][0])
        for n, cell in enumerate(cells)
    ]
    members = np.array([i for cell in cells for i in cell], dtype=np.int64)
    return FeatureCells(
        np.array(spans, dtype=np.int64), members, as_rows([each for own in maps for each in own])
    )


@inlined
def orbit_hash(feature_cells: FeatureCells, cell_number: int, values: Integers) -> np.uint64:
    """A hash of a cell's values, given in the cell's order, that is the same for their symmetric copies."""
    width = feature_cells.spans[cell_number, 1] - feature_cells.spans[cell_number, 0]
    least = np.uint64(2**64 - 1)
    for start in range(feature_cells.spans[cell_number, 2], feature_cells.spans[cell_number, 3], width):
        key = np.uint64(feature_cells.spans[cell_number, 4])
        for i in range(start, start + width):
            value = feature_cells.maps[i, 1] * values[feature_cells.maps[i, 0]] + feature_cells.maps[i, 2]
            key = key * np.uint64(0xD1342543DE82EF95) + np.uint64(value)
        least = min(least, key)
    return chain(feature_cells.spans[cell_number, 4], least)


@inlined
def weight_index(key: Any) -> np.int32:
    return np.int32(key & np.uint64(WEIGHTS - 1))
