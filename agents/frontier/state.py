"""The arrays of one worker's frontier."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier.class_hash import ClassHash
from branewalk.agents.frontier.evaluation import Evaluator
from branewalk.agents.frontier.open_points import OpenPoints
from branewalk.agents.native.hash_sets import HashSet
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.position import Position
from branewalk.landscape.arrays import Integers

# Where an episode begins: at the best open point in either order, at a random point, or at another source's find.
FROM_VALUE, FROM_ENERGY, FROM_RANDOM, FROM_FIND = range(4)

STATE = np.dtype(
    [
        ("kind", np.int64),  # of this episode
        ("began", np.int64),  # the work at which it did
        ("shares", np.float64, 4),  # of the work, for each kind of episode
        ("debts", np.float64, 4),  # the work that each kind has had, over its share
        ("spent", np.float64, 4),
        ("earned", np.float64, 4),
        ("origin_of_start", np.int64),
        ("patience", np.int64),  # how many more steps a descent may take without a new lowest energy
        ("full_patience", np.int64),
        ("size", np.float64),  # of the point that was taken last
        ("lowest_size", np.float64),
        ("options", np.int64),  # the children of the last expansion that are yet to be offered
        ("from_option", np.int64),  # whether the expanded point was an option, whose value is to be updated
        ("ceiling", np.float64),  # children of a higher energy are dropped
        ("lowest_child", np.float64),
        ("kept", np.int64),
        ("wanted_children", np.float64),
        ("reward", np.float64),
        ("centre", np.float64),  # the size at which a point with no weights is worth one exit
        ("mean_size", np.float64),
        ("mean_reward", np.float64),
        ("expansions", np.int64),
        ("least_chance", np.float64),  # a candidate that is less likely to pass the exact check must wait
        ("check_rate", np.float64),
        ("implied_weight", np.float64),
        ("pessimism", np.float64),
        ("context", np.int64),
        ("met_again", np.int64),
        ("pull", np.float64),
        ("handed_over", np.int64),
        ("judged", np.int64),
        ("claimed", np.int64),
        ("finds", np.int64),
        ("work_a_batch", np.int64),
        ("work_a_hash", np.int64),
        ("exit_reward", np.float64),
        ("pitfall_reward", np.float64),
        ("step_reward", np.float64),
    ],
    align=True,
)
MOVE = np.dtype(
    [
        ("row", np.int64),  # of the position's moves
        ("chance", np.float64),  # that an expansion tries it
        ("tried", np.float64),
        ("kept", np.float64),
    ],
    align=True,
)


class Frontier(NamedTuple):
    state: Any
    position: Position
    start: Integers
    moves: Any
    evaluator: Evaluator
    changed: Integers  # for each lane: its move, how many coordinates that changes, and which
    child: Integers
    hashes: ClassHash
    seen: HashSet
    claims: NDArray[np.uint64]  # the hashes that this worker has added to `seen` in this round
    open_points: OpenPoints
    offered: Integers  # the rows of the options
    awaiting: Integers  # a ring of the rows whose verdicts are yet to come
    squares: NDArray[np.float32]  # for each weight of the chance to pass: the sum of its squared errors
    finds: Integers  # other sources' exits, to start from
    candidates: Candidates
