"""The episode move source: the options are the actions, and one feature names the (state, action) pair.

An episode that reaches its step limit is truncated, not terminated: its last state's options are still
offered, so that the last move learns from their values, but none of them is taken.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.episodes.kind_code import EXIT
from branewalk.agents.episodes.worlds import (
    Grid,
    Listed,
    States,
    grid_move,
    grid_start,
    listed_move,
    listed_start,
)
from branewalk.agents.shared.candidates import Candidates, record
from branewalk.agents.td.learner import EXHAUSTED, Learner
from branewalk.agents.td.loop import move_source
from branewalk.landscape.jit.decorators import inlined

STATE = np.dtype(
    [
        ("at", np.int64),  # -1 between episodes
        ("age", np.int64),
        ("step_limit", np.int64),
        ("episodes", np.int64),
        ("last_episode", np.int64),
        ("work_a_step", np.int64),
        ("logged", np.int64),
        ("earned", np.float64),
        ("epsilon", np.float64),
        ("epsilon_decay", np.float64),  # episode n has epsilon * decay / (decay + n - 1); 0 keeps it constant
    ],
    align=True,
)
LOG = np.dtype(
    [
        ("pair", np.int32),
        ("following", np.int32),
        ("reward", np.float64),
        ("step", np.int64),
        ("terminated", np.bool_),
        ("truncated", np.bool_),
    ],
    align=True,
)
CURVE_COLUMNS = ("episodes", "reward", "steps", "terminated")
CURVE_ROWS = 4096  # more than a plot can show


class Episode(NamedTuple):
    """Exactly one of `listed` and `grid` is given."""

    state: Any
    listed: Listed | None
    grid: Grid | None
    states: States
    curve: NDArray[np.float64]
    log: Any  # the latest steps, for learners that work from a record; empty otherwise
    candidates: Candidates


@inlined
def add_to_curve(curve: NDArray[np.float64], episode: int, reward: float, steps: int, ended: bool) -> None:
    """Sum an episode, counted from 0, into its row. When the rows run out, neighbours are merged."""
    width = max(int(curve[0, 0]), 1) if episode >= len(curve) else 1
    if episode == width * len(curve):
        for row in range(len(curve)):
            for column in range(curve.shape[1]):
                merged = 2 * row < len(curve)
                curve[row, column] = curve[2 * row, column] + curve[2 * row + 1, column] if merged else 0.0
        width *= 2
    row = episode // width
    curve[row, 0] += 1
    curve[row, 1] += reward
    curve[row, 2] += steps
    curve[row, 3] += ended


@inlined
def _offer(source: Episode, learner: Learner) -> int:
    state, run_state, actions = source.state[0], learner.run_state[0], len(learner.features)
    if state.at < 0:
        state.at = _start(source.listed, source.grid, source.states, learner)
        if state.at >= 0:
            _hand_over(source, run_state, state.at)
        if state.epsilon_decay:
            fading = state.epsilon_decay / (state.epsilon_decay + state.episodes)
            learner.exploration[0].epsilon = state.epsilon * fading
        return 0
    run_state.continues = state.age > 0
    first = state.at * actions
    for action in range(actions):
        learner.features[action, 0] = first + action
    return actions


@inlined
def _take(source: Episode, learner: Learner, choice: int) -> tuple[float, bool]:
    state, run_state = source.state[0], learner.run_state[0]
    if state.age == state.step_limit:
        _end(source, run_state, False)
        return 0.0, False
    source.states.departures[np.uint64(state.at)] += 1
    following, reward, terminated = _move(
        source.listed, source.grid, source.states, learner, state.at, choice
    )
    run_state.steps += 1
    run_state.work += state.work_a_step
    state.age += 1
    state.earned += reward
    if state.logged < len(source.log):
        entry = source.log[state.logged]
        entry.pair, entry.following, entry.step = learner.features[choice, 0], following, run_state.steps - 1
        entry.reward, entry.terminated = reward, terminated
        entry.truncated = state.age == state.step_limit and not terminated
        state.logged += 1
    state.at = following
    _hand_over(source, run_state, following)
    if terminated:
        _end(source, run_state, terminated)
    return reward, terminated


# numba drops the branch whose argument is None, so a table's episodes compile none of the grid's code.
@inlined
def _start(listed: Listed | None, grid: Grid | None, states: States, learner: Learner) -> int:
    if listed is not None:
        return listed_start(listed, learner.run_state[0])
    if grid is not None:
        return grid_start(grid, states, learner)
    return -1


@inlined
def _move(
    listed: Listed | None, grid: Grid | None, states: States, learner: Learner, at: int, action: int
) -> tuple[int, float, bool]:
    if listed is not None:
        return listed_move(listed, learner.run_state[0], at * len(learner.features) + action)
    if grid is not None:
        return grid_move(grid, states, learner, at, action)
    return at, 0.0, True


@inlined
def _hand_over(source: Episode, run_state: Any, row: int) -> None:
    """Exits and undecided points go to the exact check."""
    if source.states.kinds[np.uint64(row)] >= EXIT and not source.states.handed_over[row]:
        source.states.handed_over[row] = True
        record(source.candidates, run_state, source.states.points[row])


@inlined
def _end(source: Episode, run_state: Any, terminated: bool) -> None:
    state = source.state[0]
    add_to_curve(source.curve, state.episodes, state.earned, state.age, terminated)
    state.at, state.age, state.earned = -1, 0, 0.0
    state.episodes += 1
    if state.episodes == state.last_episode:
        run_state.status = EXHAUSTED


move_source(Episode, _offer, _take)
