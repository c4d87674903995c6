"""A worker's record of candidate exits: which classes it has met, and the new ones to hand over."""

from typing import Any, NamedTuple

import numpy as np

from branewalk.agents.native.hash_sets import HashSet, first_sight, new_hash_set
from branewalk.agents.native.padding import padded
from branewalk.agents.native.randomness import chain
from branewalk.agents.td.learner import BUFFER_FULL
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.symmetry.canonical import GroupTables, canonical

_BUFFER_CELLS = 2**18  # two megabytes, which stay in the processor's cache


class Candidates(NamedTuple):
    """`seen` holds hashes, and forgets some when it is full. That repeats a candidate; it never loses one."""

    group_tables: GroupTables
    seen: HashSet
    points: Integers
    steps: Integers
    waiting: Integers  # one number: how many rows of `points` are yet to be handed over


def new_candidates(group_tables: GroupTables) -> Candidates:
    size = group_tables.cosets.shape[1]
    rows = min(max(_BUFFER_CELLS // size, 64), 4096)
    points = np.empty((rows, size), dtype=np.int64)
    candidates = Candidates(
        group_tables, new_hash_set(), points, np.empty(rows, np.int64), np.zeros(1, np.int64)
    )
    return padded(candidates)


@inlined
def record(candidates: Candidates, run_state: Any, point: Integers) -> bool:
    """Hand over the point's class if it is new."""
    row = candidates.waiting[0]
    canonical(candidates.group_tables, point, candidates.points[row])
    run_state.work += candidates.group_tables.cosets.size
    if not first_sight(candidates.seen, _hash(candidates.points[row])):
        return False
    candidates.steps[row] = run_state.steps
    candidates.waiting[0] += 1
    if candidates.waiting[0] == len(candidates.points):
        run_state.status = BUFFER_FULL
    return True


@inlined
def remember(seen: HashSet, points: Integers) -> None:
    """Learn of other workers' classes."""
    for row in range(len(points)):
        first_sight(seen, _hash(points[row]))


@inlined
def _hash(point: Integers) -> np.uint64:
    key = np.uint64(1)
    for i in range(len(point)):
        key = chain(key, point[i])
    return key
