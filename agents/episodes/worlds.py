"""Where an episode is played, in compiled code: on a transition table, or on the grid itself.

Both number their states, so that one table of weights serves either.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.episodes.kind_code import ASK, EXIT, PITFALL
from branewalk.agents.native.randomness import chain, draw_below, draw_fraction
from branewalk.agents.shared.position import (
    START_ATTEMPTS,
    Position,
    apply_changes,
    prepare,
    scatter,
    set_coordinate,
    undo_changes,
)
from branewalk.agents.td.learner import NO_START, OPTIMISTIC, Learner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_float, call_for_int

BUCKET = 8  # keys that share a cache line
_WORK_A_QUESTION = 300_000  # nanoseconds for a verdict from Python, at a guess

GRID = np.dtype(
    [
        ("kind_address", np.int64),
        ("exact_address", np.int64),  # of a call back into Python
        ("work_a_state", np.int64),
        ("fixed_start", np.int64),
        ("has_start", np.int64),
        ("pitfall_ends", np.int64),
        ("pitfall_restarts", np.int64),
        ("key", np.uint64),  # the hash of the present point
        ("wall_reward", np.float64),
        ("rewards", np.float64, 4),  # by the kind of point met
    ],
    align=True,
)


class States(NamedTuple):
    points: Integers
    kinds: NDArray[np.int8]
    departures: Integers
    handed_over: NDArray[np.bool_]  # whether the candidates has seen this exit
    born: Integers  # the step at which the row was given to its point


class Listed(NamedTuple):
    first: Integers
    outcomes: Any
    starts: Integers
    start_below: NDArray[np.float64]  # cumulative chances


class Grid(NamedTuple):
    """States get rows as they are visited. When rows run out, the least used of a bucket is forgotten."""

    state: Any
    position: Position  # with one move for each action
    start: Integers
    keys: NDArray[np.uint64]
    scratch: Integers  # the memory of the generated `kind`
    first_slip: Integers
    slip_moves: Integers
    slip_chances: NDArray[np.float64]


@inlined
def listed_start(world: Listed, run_state: Any) -> int:
    low, high = 0, len(world.starts) - 1
    lot = draw_fraction(run_state) if high else 0.0
    while low < high:
        middle = (low + high) // 2
        if lot < world.start_below[middle]:
            high = middle
        else:
            low = middle + 1
    return world.starts[low]  # type: ignore[no-any-return]


@inlined
def listed_move(world: Listed, run_state: Any, pair: int) -> tuple[int, float, bool]:
    row, last = world.first[np.uint64(pair)], world.first[np.uint64(pair + 1)] - 1
    if row < last:
        lot = draw_fraction(run_state)
        while row < last and lot >= world.outcomes[row].chance:
            lot -= world.outcomes[row].chance
            row += 1
    outcome = world.outcomes[np.uint64(row)]
    return np.int64(outcome.following), outcome.reward, outcome.terminated  # type: ignore[return-value]


@inlined
def grid_start(world: Grid, states: States, learner: Learner) -> int:
    """The first state of an episode, or -1 if no point was found that is no wall."""
    state, run_state, row = world.state[0], learner.run_state[0], -1
    for _ in range(0 if state.fixed_start else START_ATTEMPTS):
        if scatter(world.position, run_state, 1 << draw_below(run_state, 4) ** 3):
            row = _settle(world, states, learner, row)
            barred = states.kinds[row] == PITFALL and (state.pitfall_ends or state.pitfall_restarts)
            if not barred and states.kinds[row] != EXIT:
                return row
            if not state.has_start:
                state.has_start = 1
                for i in range(len(world.start)):
                    world.start[i] = world.position.memory[i]
    if state.has_start:
        return _return_to_start(world, states, learner, row)
    run_state.status = NO_START
    return -1


@inlined
def grid_move(world: Grid, states: States, learner: Learner, at: int, action: int) -> tuple[int, float, bool]:
    state, run_state, position = world.state[0], learner.run_state[0], world.position
    slip, last = world.first_slip[action], world.first_slip[action + 1] - 1
    lot = draw_fraction(run_state) if slip < last else 0.0
    while slip < last and lot >= world.slip_chances[slip]:
        lot -= world.slip_chances[slip]
        slip += 1
    changed = prepare(position, run_state, world.slip_moves[slip])
    if changed == 0:
        return at, state.wall_reward, False
    apply_changes(position, changed)
    if call_for_float(position.addresses[0], (position.memory, 1.0)) != 1.0:
        undo_changes(position, changed)
        return at, state.wall_reward, False
    for change in range(changed):
        i, new, old = position.changes[0, change], position.changes[1, change], position.changes[2, change]
        state.key += chain(i, new) - chain(i, old)
    row = row_of(world, states, learner, at)
    kind = states.kinds[row]
    if kind == PITFALL and state.pitfall_restarts:
        row = _return_to_start(world, states, learner, at)
    return row, state.rewards[kind], kind == EXIT or (kind == PITFALL and state.pitfall_ends != 0)


@inlined
def grid_rows(world: Grid, states: States, learner: Learner, points: Integers, rows: Integers) -> None:
    """Give these points rows."""
    for n in range(len(points)):
        for i in range(points.shape[1]):
            set_coordinate(world.position, i, points[n, i])
        rows[n] = _settle(world, states, learner, np.int64(-1))  # type: ignore[arg-type]


@inlined
def row_of(world: Grid, states: States, learner: Learner, in_use: int) -> int:
    """The present point's row. A new one never takes the place of `in_use`, which awaits its update."""
    state, run_state = world.state[0], learner.run_state[0]
    key = state.key | np.uint64(1)
    bucket = np.int64(key >> np.uint64(24)) & (len(world.keys) - BUCKET)
    row = bucket + (bucket == in_use)
    for slot in range(bucket, bucket + BUCKET):
        if world.keys[slot] == key:
            return slot
        if world.keys[slot] == 0:
            row = slot
            break
        if slot != in_use and states.departures[slot] < states.departures[row]:
            row = slot
    world.keys[row], states.departures[row], states.handed_over[row], states.born[row] = (
        key,
        0,
        False,
        run_state.steps,
    )
    actions, exploration = len(learner.features), learner.exploration[0]
    for pair in range(row * actions, (row + 1) * actions):
        learner.weights[pair] = exploration.optimism if exploration.policy == OPTIMISTIC else 0.0
        if len(learner.visits):
            learner.visits[pair] = 0
    for i in range(len(world.start)):
        states.points[row, i] = world.scratch[i] = world.position.memory[i]
    run_state.work += state.work_a_state
    kind = call_for_int(state.kind_address, (world.scratch,))
    if kind == ASK:
        kind = call_for_int(state.exact_address, (world.scratch,))
        run_state.work += _WORK_A_QUESTION
    states.kinds[row] = kind
    return row  # type: ignore[no-any-return]


@inlined
def _return_to_start(world: Grid, states: States, learner: Learner, in_use: int) -> int:
    for i in range(len(world.start)):
        set_coordinate(world.position, i, world.start[i])
    return _settle(world, states, learner, in_use)


@inlined
def _settle(world: Grid, states: States, learner: Learner, in_use: int) -> int:
    state = world.state[0]
    state.key = 0
    for i in range(len(world.start)):
        state.key += chain(i, world.position.memory[i])
    return row_of(world, states, learner, in_use)
