"""From a landscape to the arrays that a frontier runs on."""

import numpy as np

from branewalk.agents.frontier.class_hash import new_class_hash
from branewalk.agents.frontier.evaluation import EvaluationCode
from branewalk.agents.frontier.expansion import OWN_FEATURES
from branewalk.agents.frontier.open_points import bytes_a_row, new_open_points
from branewalk.agents.frontier.state import MOVE, STATE, Frontier
from branewalk.agents.frontier.verdicts import VALUE_WEIGHTS
from branewalk.agents.native.hash_sets import new_hash_set
from branewalk.agents.native.records import new_record
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.move_table import new_position, start_of
from branewalk.landscape.compiler.circuit import operations_in
from branewalk.landscape.compiler.lowering import requirements
from branewalk.landscape.compiler.vector_code import LANES
from branewalk.landscape.definition import Landscape

OPTIONS = 256  # Further children of one point are left to be met again from another.
# A child costs the frontier as much as the whole landscape, and the walk only as much as what the move changes.
_MOST_COORDINATES = 256
_MOST_OPERATIONS = 60_000  # More would take over half a minute to compile.
_BYTES_IN_ALL = 2**28  # for all workers' open points. More found nothing more in any benchmark.
_CLAIMS = 2**18  # more than a round makes
MOST_STARTS = 1024  # of other sources' finds, waiting to be expanded


def why_no_frontier(landscape: Landscape) -> str | None:
    if len(landscape.coordinates) > _MOST_COORDINATES:
        return f"it has more than {_MOST_COORDINATES} coordinates"
    if operations_in([each.violation for each in landscape.derived(requirements)]) > _MOST_OPERATIONS:
        return f"its conditions take more than {_MOST_OPERATIONS:,} operations"
    return None


def new_frontier(landscape: Landscape, candidates: Candidates, workers: int, **state: float) -> Frontier:
    """`state` sets fields of `STATE`."""
    code, size = landscape.derived(EvaluationCode), len(landscape.coordinates)
    position, hashes = new_position(landscape), new_class_hash(landscape)
    start, origin_of_start = start_of(landscape)
    # The walk's table repeats a move to draw it more often.
    rows = np.sort(np.unique(position.moves, axis=0, return_index=True)[1])
    moves = np.zeros(len(rows), dtype=MOVE)
    moves["row"], moves["chance"] = rows, 1
    features, awaited = code.features + len(hashes.maps) + OWN_FEATURES, len(candidates.points)
    capacity = awaited + OPTIONS + max(_BYTES_IN_ALL // workers // bytes_a_row(size, features), awaited)
    derived = {
        "origin_of_start": origin_of_start,
        "work_a_batch": 50 + code.operations // 4,
        "work_a_hash": 10 + int(hashes.maps.mean() * (10 + hashes.images.shape[1])),
    }
    return Frontier(
        new_record(STATE, derived | state),
        position,
        start,
        moves,
        code.new_evaluator(),
        np.zeros((LANES, 2 + max(size, 2)), dtype=np.int64),
        np.zeros(size, dtype=np.int64),
        hashes,
        new_hash_set(),
        np.zeros(_CLAIMS * (workers > 1), dtype=np.uint64),
        new_open_points(size, features, capacity),
        np.zeros(OPTIONS, dtype=np.int64),
        np.zeros(awaited, dtype=np.int64),
        np.zeros(VALUE_WEIGHTS, dtype=np.float32),
        np.zeros((MOST_STARTS, size), dtype=np.int64),
        candidates,
    )
