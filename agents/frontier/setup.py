"""From a landscape to the arrays that a frontier runs on."""

import numpy as np

from branewalk.agents.frontier.class_hash import new_class_hash
from branewalk.agents.frontier.evaluation import EvaluationCode
from branewalk.agents.frontier.expansion import MOST_VARIANTS
from branewalk.agents.frontier.features import OWN_FEATURES, VALUE_WEIGHTS
from branewalk.agents.frontier.open_points import bytes_a_row, new_open_points
from branewalk.agents.frontier.screening import work_a_batch
from branewalk.agents.frontier.state import CHECKING, EPISODES, EXPANSION, MOVE, Frontier
from branewalk.agents.frontier.tuning import FIRST_SHARES
from branewalk.agents.native.hash_sets import new_hash_set
from branewalk.agents.native.records import new_record
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.move_table import new_position, start_of
from branewalk.agents.shared.position import TRANSFER
from branewalk.landscape.compiler.circuit import operations_in
from branewalk.landscape.compiler.lowering import requirements
from branewalk.landscape.compiler.vector_code import LANES
from branewalk.landscape.definition import Landscape

# An expansion keeps one child for this much work on evaluations, so that keeping them is a quarter of its cost.
# With fewer than the least the open points run out, and more than the most are never taken.
_WORK_A_CHILD, _CHILDREN = 4000, (2.5, 10)
OPTIONS = 256  # Further children of one point are left to be met again from another.
# A child costs the frontier as much as the whole landscape, and the walk only as much as what the move changes.
_MOST_COORDINATES = 256
_MOST_OPERATIONS = 60_000  # More would take over half a minute to compile.
# All workers' open points together. Most are never taken, so forgetting the worst of them loses little.
_BYTES_IN_ALL, _FEWEST_OPEN_POINTS = 2**28, 4096
_CLAIMS = 2**18  # more than a round makes
_SAMPLED_BATCHES = 32  # tell the share of children that pass a screen to about two in a hundred
MOST_STARTS = 1024  # of other sources' finds, waiting to be expanded


def why_no_frontier(landscape: Landscape) -> str | None:
    if len(landscape.coordinates) > _MOST_COORDINATES:
        return f"it has more than {_MOST_COORDINATES} coordinates"
    if operations_in([each.violation for each in landscape.derived(requirements)]) > _MOST_OPERATIONS:
        return f"its conditions take more than {_MOST_OPERATIONS:,} operations"
    return None


def new_frontier(landscape: Landscape, candidates: Candidates, workers: int, **rewards: float) -> Frontier:
    code, size = landscape.derived(EvaluationCode), len(landscape.coordinates)
    position, hashes = new_position(landscape), new_class_hash(landscape)
    start, origin_of_start = start_of(landscape)
    # The walk's table repeats a move to draw it more often.
    rows = np.sort(np.unique(position.moves, axis=0, return_index=True)[1])
    moves = np.zeros(len(rows), dtype=MOVE)
    moves["row"], moves["chance"] = rows, 1
    features, awaited = code.features + len(hashes.maps) + OWN_FEATURES, 2 * len(candidates.points)
    open_rows = max(_BYTES_IN_ALL // workers // bytes_a_row(size, features), _FEWEST_OPEN_POINTS)
    can_fail = any(each.formula is None or each.guide is not None for each in landscape.conditions)
    kinds, _, widths, _, variants = position.moves[rows].T
    variants, whole = np.minimum(variants, MOST_VARIANTS), work_a_batch(code.operations)
    costs = {
        "wanted": np.clip(variants.sum() * whole / LANES / _WORK_A_CHILD, *_CHILDREN),
        "work_a_batch": whole,
        "work_a_cell": 10 + int(hashes.maps.mean() * (10 + 2 * hashes.images.shape[1])),
    }
    return Frontier(
        episodes=new_record(
            EPISODES, {"shares": FIRST_SHARES, "origin_of_start": origin_of_start, **rewards}
        ),
        expansion=new_record(EXPANSION, costs),
        checking=new_record(CHECKING, {"can_fail": can_fail}),
        position=position,
        start=start,
        finds=np.zeros((MOST_STARTS, size), dtype=np.int64),
        moves=moves,
        evaluator=code.new_evaluator(),
        children=np.zeros((variants.sum() + 2, 3), dtype=np.int64),
        changes=np.zeros((2, variants @ np.where(kinds == TRANSFER, 2, widths)), dtype=np.int64),
        sample=np.zeros((_SAMPLED_BATCHES, size, LANES), dtype=np.int64),
        child=np.zeros(size, dtype=np.int64),
        hashes=hashes,
        seen=new_hash_set(),
        claims=np.zeros(_CLAIMS * (workers > 1), dtype=np.uint64),
        open_points=new_open_points(size, features, open_rows + awaited + OPTIONS),
        offered=np.zeros(OPTIONS, dtype=np.int64),
        awaiting=np.zeros(awaited, dtype=np.int64),
        squared_errors=np.zeros(VALUE_WEIGHTS, dtype=np.float32),
        candidates=candidates,
    )
