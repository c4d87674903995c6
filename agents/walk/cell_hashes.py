"""Hashes of the walker's blocks, kept up to date at a cost that is fixed for each move."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.randomness import chain, scramble
from branewalk.agents.shared.position import Position
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.landscape.symmetry.invariance import symmetries_proven

_PRESENT, _PROPOSED = range(2)
_MOST_CELLS = 12  # Each proposal compares all pairs of them.


class CellHashes(NamedTuple):
    """A cell is one of some interchangeable blocks or coordinates. The last cell holds all other coordinates."""

    cell_of: Integers
    salts: Integers  # equal for the matching coordinates of interchangeable cells
    hashes: NDArray[np.uint64]  # a row for the present point and one for the proposal, and a column a cell


def new_cell_hashes(landscape: Landscape) -> CellHashes:
    size = len(landscape.coordinates)
    families = landscape.derived(SymmetryGroup).families if landscape.derived(symmetries_proven) else []
    cells = [(cell, family[0]) for family in families if len(family) > 1 for cell in family][:_MOST_CELLS]
    cell_of, salts = np.full(size, len(cells)), np.arange(size)
    for number, (cell, first) in enumerate(cells):
        cell_of[list(cell)], salts[list(cell)] = number, first
    return CellHashes(cell_of, salts, np.zeros((2, len(cells) + 1), dtype=np.uint64))


@inlined
def hash_afresh(cells: CellHashes, position: Position) -> None:
    for cell in range(cells.hashes.shape[1]):
        cells.hashes[_PRESENT, cell] = 0
    for i in range(len(cells.salts)):
        cells.hashes[_PRESENT, cells.cell_of[i]] += chain(cells.salts[i], position.memory[i])


@inlined
def hash_proposal(cells: CellHashes, position: Position, changed: int) -> float:
    """Return the factor by which the proposal makes the class rarer.

    A class with m equal interchangeable blocks has m! times fewer points, and would be met that much less often.
    """
    hashes = cells.hashes
    for cell in range(hashes.shape[1]):
        hashes[_PROPOSED, cell] = hashes[_PRESENT, cell]
    for change in range(changed):
        i, new, old = position.changes[0, change], position.changes[1, change], position.changes[2, change]
        hashes[_PROPOSED, cells.cell_of[i]] += chain(cells.salts[i], new) - chain(cells.salts[i], old)
    before = after = 1
    for cell in range(hashes.shape[1]):
        equal_before = equal_after = 1
        for other in range(cell):
            equal_before += hashes[_PRESENT, other] == hashes[_PRESENT, cell]
            equal_after += hashes[_PROPOSED, other] == hashes[_PROPOSED, cell]
        before, after = before * equal_before, after * equal_after
    return after / before


@inlined
def accept_proposal(cells: CellHashes) -> None:
    for cell in range(cells.hashes.shape[1]):
        cells.hashes[_PRESENT, cell] = cells.hashes[_PROPOSED, cell]


@inlined
def point_hash(cells: CellHashes) -> np.uint64:
    """It tells points apart up to interchanges."""
    total = np.uint64(0)
    for cell in range(cells.hashes.shape[1]):
        total += scramble(cells.hashes[_PRESENT, cell])
    return total
