"""The features of a walker's point and of a proposal, kept up to date at a cost that is fixed for each move."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.randomness import chain, scramble
from branewalk.agents.shared.position import Position
from branewalk.agents.td.features import FeatureCells, orbit_hash, weight_index
from branewalk.agents.td.learner import Learner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined

PRESENT, PROPOSED, MEAN = range(3)


class Tracker(NamedTuple):
    """`hashes` and `orbits` have a row for the present point and one for the proposal, and a column a cell."""

    feature_cells: FeatureCells
    cell_of: Integers
    salts: Integers  # equal for the matching coordinates of interchangeable cells
    hashes: NDArray[np.uint64]
    orbits: NDArray[np.uint64]
    sizes: NDArray[np.float64]  # Σx², with a running mean as the third entry
    known_orbits: NDArray[np.uint64]
    scratch: Integers


@inlined
def track_from(tracker: Tracker, position: Position) -> None:
    for cell_number in range(tracker.hashes.shape[1]):
        tracker.hashes[PRESENT, cell_number] = 0
    tracker.sizes[PRESENT] = 0.0
    for i in range(len(tracker.salts)):
        tracker.sizes[PRESENT] += float(position.memory[i]) ** 2
        tracker.hashes[PRESENT, tracker.cell_of[i]] += chain(tracker.salts[i], position.memory[i])
    for cell_number in range(tracker.hashes.shape[1]):
        tracker.orbits[PRESENT, cell_number] = _orbit(
            tracker, position, cell_number, tracker.hashes[PRESENT, cell_number]
        )


@inlined
def track_proposal(tracker: Tracker, position: Position, changed: int, learner: Learner) -> float:
    """Write the features of staying and of moving. Return the factor by which the move makes the class rarer.

    A class with m equal interchangeable blocks has m! times fewer points, and would be met that much less often.
    """
    hashes, orbits, sizes = tracker.hashes, tracker.orbits, tracker.sizes
    sizes[PROPOSED] = sizes[PRESENT]
    for cell_number in range(hashes.shape[1]):
        hashes[PROPOSED, cell_number] = hashes[PRESENT, cell_number]
    for change in range(changed):
        i, new, old = position.changes[0, change], position.changes[1, change], position.changes[2, change]
        hashes[PROPOSED, tracker.cell_of[i]] += chain(tracker.salts[i], new) - chain(tracker.salts[i], old)
        sizes[PROPOSED] = max(sizes[PROPOSED] + float(new - old) * float(new + old), 0.0)
    sizes[MEAN] += (sizes[PRESENT] - sizes[MEAN]) * 1e-4
    for option in range(2):
        learner.sizes[option] = 3 * (sizes[option] - sizes[MEAN]) / (1 + max(sizes[option], sizes[MEAN]))
    before = after = 1
    for cell_number in range(hashes.shape[1]):
        key = hashes[PROPOSED, cell_number]
        orbits[PROPOSED, cell_number] = (
            orbits[PRESENT, cell_number]
            if key == hashes[PRESENT, cell_number]
            else _orbit(tracker, position, cell_number, key)
        )
        learner.features[PRESENT, cell_number] = weight_index(orbits[PRESENT, cell_number])
        learner.features[PROPOSED, cell_number] = weight_index(orbits[PROPOSED, cell_number])
        equal_before = equal_after = 1
        for other in range(cell_number):
            equal_before += hashes[PRESENT, other] == hashes[PRESENT, cell_number]
            equal_after += hashes[PROPOSED, other] == key
        before, after = before * equal_before, after * equal_after
    return after / before


@inlined
def track_acceptance(tracker: Tracker) -> None:
    tracker.sizes[PRESENT] = tracker.sizes[PROPOSED]
    for cell_number in range(tracker.hashes.shape[1]):
        tracker.hashes[PRESENT, cell_number] = tracker.hashes[PROPOSED, cell_number]
        tracker.orbits[PRESENT, cell_number] = tracker.orbits[PROPOSED, cell_number]


@inlined
def point_hash(rows: NDArray[np.uint64]) -> np.uint64:
    """Of `hashes`, this tells points apart up to interchanges; of `orbits`, up to any symmetry of each cell."""
    total = np.uint64(0)
    for cell_number in range(rows.shape[1]):
        total += scramble(rows[PRESENT, cell_number])
    return total


@inlined
def _orbit(tracker: Tracker, position: Position, cell_number: int, key: Any) -> Any:
    feature_cells = tracker.feature_cells
    if feature_cells.spans[cell_number, 4] < 0:
        return key
    known = tracker.known_orbits[np.int64(key >> np.uint64(32)) & (len(tracker.known_orbits) - 1)]
    if known[0] != key:
        for i in range(feature_cells.spans[cell_number, 0], feature_cells.spans[cell_number, 1]):
            tracker.scratch[i - feature_cells.spans[cell_number, 0]] = position.memory[
                feature_cells.members[i]
            ]
        known[0], known[1] = key, orbit_hash(feature_cells, cell_number, tracker.scratch)
    return known[1]
