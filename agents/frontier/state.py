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

EPISODES = np.dtype(
    [
        ("kind", np.int64),  # of this episode
        ("began", np.int64),  # the work at which it did
        ("shares", np.float64, 4),  # of the work, for each kind of episode
        ("debts", np.float64, 4),  # the work that each kind has had, over its share
        ("spent", np.float64, 4),  # its recent work, and the rewards that came of it
        ("earned", np.float64, 4),
        ("finds", np.int64),  # how many rows of `Frontier.finds` wait
        ("origin_of_start", np.int64),
        ("patience", np.int64),  # how many more steps a descent may take without a new lowest size
        ("lowest_size", np.float64),
        ("size", np.float64),  # of the option that was taken last
        ("expansions", np.int64),
        ("mean_size", np.float64),
        ("mean_reward", np.float64),
        ("centre", np.float64),  # the size at which a point with no weights is worth one exit
        ("exit_reward", np.float64),
        ("pitfall_reward", np.float64),
        ("step_reward", np.float64),
    ],
    align=True,
)
EXPANSION = np.dtype(
    [
        ("ceiling", np.float64),  # children of a higher energy are dropped
        ("wanted", np.float64),  # it moves so that an expansion keeps this many
        ("lowest_child", np.float64),
        ("kept", np.int64),  # new children
        ("met_again", np.int64),
        ("options", np.int64),  # those kept that are yet to be offered
        ("reward", np.float64),
        ("claimed", np.int64),  # how many of `Frontier.claims` are filled
        ("screen", np.int64),  # the parts of the evaluation that a child must pass first; 0 for none
        ("expansions", np.int64),  # other than descents, and the batches of children that they had
        ("batches", np.int64),
        ("work_a_batch", np.int64),
        ("work_a_screening", np.int64),
        ("work_a_cell", np.int64),
    ],
    align=True,
)
CHECKING = np.dtype(
    [
        ("can_fail", np.bool_),  # whether the exact check knows of conditions that compiled code does not
        ("awaited", np.int64),  # how many rows of `Frontier.awaiting` are filled
        ("rate", np.float64),  # at which the chance to pass is learned
        ("limit", np.int64),  # of the objective's score, as in `Standings`
        ("spread", np.float64),  # 0 while there is no limit
    ],
    align=True,
)
MOVE = np.dtype(
    [
        ("row", np.int64),  # of the position's moves
        ("chance", np.float64),  # that an expansion tries it
        ("tried", np.float64),  # its recent children, and those of them that were kept
        ("kept", np.float64),
    ],
    align=True,
)


class Frontier(NamedTuple):
    episodes: Any
    expansion: Any
    checking: Any
    position: Position  # the point that is being expanded
    start: Integers
    finds: Integers  # other sources' exits, to start from
    moves: Any
    evaluator: Evaluator
    children: Integers  # for each: its move, and its span in `changes`
    changes: Integers  # rows: coordinates, and their new values
    sample: Integers  # some recent batches of children, by which the screen is chosen
    child: Integers
    hashes: ClassHash
    seen: HashSet
    claims: NDArray[np.uint64]  # the hashes that this worker has added to `seen` in this round
    open_points: OpenPoints
    offered: Integers  # the rows of the options
    awaiting: Integers  # the rows of the candidates of this round and the last that have no verdict yet
    squared_errors: NDArray[np.float32]  # summed for each weight of the chance to pass
    candidates: Candidates
