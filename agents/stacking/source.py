"""The stacking move source: an action places the next block, among those that no condition rules out yet.

An episode runs from the empty point, backing up from dead ends, until its allowance is spent. The tree of open
branches is kept between episodes, so nothing is searched twice, and a closed root proves completeness.

The options have no features, so the policy follows the fixed rule alone: small numbers first. Values learned for
each block were tried, and found the exits no sooner.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.randomness import chain, draw_below
from branewalk.agents.shared.candidates import Candidates, record
from branewalk.agents.td.learner import EXHAUSTED, Learner, has_budget
from branewalk.agents.td.loop import move_source
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import LARGEST
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_int

_WORK_A_PLACING = _WORK_AN_OPTION = 100  # measured, beside the generated code's own work
# Placings that cost less than weighing a few options, and of which most fail, are tried without weighing.
_CHEAP_PLACING, _MOSTLY = 700, 0.6
_BRANCHES_A_WORKER = 512  # enough for their very different sizes to even out

STATE = np.dtype(
    [
        ("depth", np.int64),  # -1 before the root is opened
        ("top", np.int64),
        ("crowded", np.int64),  # past this `top`, episodes are no longer cut, so that the tree stops growing
        ("finishing_row", np.int64),  # the choice that completes a point at any level, or -1
        ("worker", np.int64),
        ("workers", np.int64),
        ("episode_end", np.int64),
        ("allowance", np.int64),
        ("limit", np.int64),  # the score that a point must reach, and where generated code reads it, or -1
        ("limit_slot", np.int64),
        ("closed", np.float64),  # the share of the tree that is closed, if siblings were equally large
    ],
    align=True,
)
LEVEL = np.dtype(
    [
        ("address", np.int64),  # of the function that makes this level's choices
        ("work_a_call", np.int64),
        ("work_a_choice", np.int64),
        ("slot", np.int64),
        ("table", np.int64),
        ("width", np.int64),  # 0 for a range
        ("low", np.int64),
        ("first_size", np.int64),
        ("cost", np.int64),  # the work of the last placing at this level
        ("deaths", np.float64),  # the recent share of its placings that met a dead end at once
        ("node", np.int64),
        ("entry", np.int64),
        ("path", np.uint64),
        (
            "breadth",
            np.float64,
        ),  # how many branches the tree has here, judged by this path; 0 once shared out
        ("share", np.float64),
    ],
    align=True,
)


class Stacking(NamedTuple):
    """A node of `tree` is its open count, its first count, and for each open choice a pair (row, child)."""

    state: Any
    levels: Any
    memory: Integers
    table: Integers
    lists: NDArray[np.int32]
    tree: NDArray[np.int32]
    offered: Integers
    sizes: NDArray[np.float32]  # of each level's choices; 0 until known
    candidates: Candidates


@inlined
def _offer(source: Stacking, learner: Learner) -> int:
    state, run_state, tree = source.state[0], learner.run_state[0], source.tree
    if state.depth < 0:
        # The types of the other call, so that `_open` is compiled once.
        if not _open(source, run_state, np.int64(0), np.int32(0), np.int32(0), state.depth >= 0):
            run_state.status = EXHAUSTED
            return 0
        state.depth = 0
    while tree[source.levels[state.depth].node] == 0:
        node = source.levels[state.depth].node
        if node + 2 + 2 * tree[node + 1] == state.top:
            state.top = node
        if state.depth == 0:
            run_state.status = EXHAUSTED
            return 0
        state.depth -= 1
        _close(source, state.depth)
    if run_state.work > state.episode_end and state.top < state.crowded:
        state.depth, state.episode_end = 0, run_state.work + state.allowance
    level = source.levels[state.depth]
    node = level.node
    # The costlier a placing, the more options are worth weighing first. The last level is taken whole.
    count = min(tree[node], len(source.offered), 2 + level.cost // _WORK_AN_OPTION)
    count = 1 if state.depth == len(source.levels) - 2 else count
    for option in range(count):
        entry = node + 2 + 2 * (option if count == tree[node] else draw_below(run_state, tree[node]))
        source.offered[option] = entry
        learner.sizes[option] = _size(source, level, tree[entry])
    return count


@inlined
def _take(source: Stacking, learner: Learner, choice: int) -> tuple[float, bool]:
    state, run_state = source.state[0], learner.run_state[0]
    depth, last = state.depth, len(source.levels) - 2
    level = source.levels[depth]
    level.entry = source.offered[choice]
    row, child = source.tree[level.entry], source.tree[level.entry + 1]
    completes = depth == last or row == state.finishing_row
    before = run_state.work
    opened = _open(source, run_state, depth + 1, row, child, completes)
    level.cost = run_state.work - before
    level.deaths += ((0.0 if opened or completes else 1.0) - level.deaths) / 16
    if opened:
        source.tree[level.entry + 1] = source.levels[depth + 1].node
        state.depth += 1
        return 0.0, False
    _close(source, depth)
    state.closed += level.share
    return 1.0 if completes and record(source.candidates, run_state, source.memory) else 0.0, True


@inlined
def _open(source: Stacking, run_state: Any, depth: Any, row: Any, node: Any, completes: bool) -> bool:
    """Place `row` at the level above, and enter this one at `node`, or at a new node if that is 0."""
    state, tree, level = source.state[0], source.tree, source.levels[depth]
    before = run_state.work
    run_state.work += _WORK_A_PLACING
    above = source.levels[max(depth - 1, 0)]
    if state.limit_slot >= 0:
        # Until the branches are shared out, all workers must see the same choices, whenever they come by.
        is_own = state.workers == 1 or (depth > 0 and above.breadth == 0)
        source.memory[state.limit_slot] = state.limit if is_own else LARGEST
    alive = _place(source, run_state, depth, row)
    if not alive or completes:
        return False
    first, count = source.memory[level.slot], source.memory[level.slot + 1]
    breadth = (above.breadth if depth else 1.0) * count
    # Every worker sees the same breadths, so all share out the branches at the same nodes.
    shares_out = breadth > 0 and (
        breadth >= _BRANCHES_A_WORKER * state.workers or depth == len(source.levels) - 2
    )
    level.breadth = 0.0 if shares_out else breadth
    level.path = chain(above.path, row) if depth else np.uint64(0)
    if node:
        # Retracing is the price of a new episode, so the episode grows with it.
        state.episode_end += 4 * (run_state.work - before)
    else:
        node, kept = state.top, 0
        start = np.int64(level.path % np.uint64(state.workers)) if shares_out else 0
        stride = state.workers if shares_out else 1
        # Cheap placings that mostly fail are tried at once, since weighing them would cost more.
        tries_all = level.deaths > _MOSTLY and level.cost < _CHEAP_PLACING
        for place in range((start + state.worker) % stride, count, stride):
            choice = source.lists[first + place]
            if tries_all and has_budget(run_state) and not _place(source, run_state, depth + 1, choice):
                level.deaths += (1 - level.deaths) / 16
                continue
            tree[node + 2 + 2 * kept], tree[node + 3 + 2 * kept] = choice, 0
            kept += 1
        if kept == 0:
            return False
        tree[node] = tree[node + 1] = kept
        state.top += 2 + 2 * kept
    level.node = node
    level.share = (above.share if depth else 1.0) / tree[node + 1]
    return True


@inlined
def _place(source: Stacking, run_state: Any, depth: int, row: int) -> bool:
    arguments = (source.memory, source.table, source.lists, np.int64(row), np.int64(depth))
    tried = call_for_int(source.levels[depth].address, arguments)
    run_state.steps += max(tried if tried >= 0 else -1 - tried, 1)
    run_state.work += source.levels[depth].work_a_call + source.levels[depth].work_a_choice * abs(tried)
    return tried >= 0


@inlined
def _close(source: Stacking, depth: int) -> None:
    tree, level = source.tree, source.levels[depth]
    tree[level.node] -= 1
    final = level.node + 2 + 2 * tree[level.node]
    tree[level.entry], tree[level.entry + 1] = tree[final], tree[final + 1]


@inlined
def _size(source: Stacking, level: Any, row: int) -> float:
    """A choice's log2(1 + Σx²), which is worked out when it is first needed."""
    if source.sizes[level.first_size + row] == 0:
        squares = 0.0 if level.width else float(row + level.low) ** 2
        for i in range(level.width):
            squares += float(source.table[level.table + row * level.width + i]) ** 2
        source.sizes[level.first_size + row] = math.log2(1 + squares)
    return float(source.sizes[level.first_size + row])


move_source(Stacking, _offer, _take)
