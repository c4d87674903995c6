"""The frontier move source: an option is an open point, and taking it expands it.

An option's value is the logarithm of the number of new, verified exits that expanding it is expected to lead to.
An episode goes from a point to one of its children for as long as no open point is better. The children that it
passes over join the open points, and the next episode begins at the best of those.
"""

import math
from typing import Any

from branewalk.agents.frontier.expansion import expand
from branewalk.agents.frontier.open_points import BY_VALUE, bucket_of, give_back, pop, top_bucket
from branewalk.agents.frontier.state import FROM_ENERGY, FROM_FIND, FROM_RANDOM, FROM_VALUE, Frontier
from branewalk.agents.frontier.verdicts import hand_over, reopen
from branewalk.agents.native.randomness import draw_fraction
from branewalk.agents.shared.position import (
    STATED,
    UNKNOWN,
    apply_changes,
    go_to,
    is_legal,
    propose,
    restart,
    undo_changes,
)
from branewalk.agents.td.learner import NO_START, Learner
from branewalk.agents.td.loop import move_source
from branewalk.agents.td.rules import largest
from branewalk.landscape.jit.decorators import inlined

_MEMORY = 1000  # expansions, over which the mean size and reward are taken
_RAREST_REWARD = 1e-6
_MOVES_A_COORDINATE = 4  # A random start lies up to this many moves from a stated one.


@inlined
def _offer(source: Frontier, learner: Learner) -> int:
    state, run_state = source.state[0], learner.run_state[0]
    if state.options == 0:
        state.from_option = False
        _begin_episode(source, learner)
    run_state.origin = 0 if state.from_option else -1
    for option in range(state.options):
        row = source.offered[option]
        learner.sizes[option] = source.open_points.entries[row].size - state.centre
        for i in range(learner.features.shape[1]):
            learner.features[option, i] = source.open_points.features[row, i]
    run_state.work += state.options * (50 + 2 * learner.features.shape[1])
    # A start has no features yet. It is offered alone, and nothing is learned about it.
    return int(max(state.options, run_state.status != NO_START))


@inlined
def _take(source: Frontier, learner: Learner, choice: int) -> tuple[float, bool]:
    state, is_start = source.state[0], source.state[0].options == 0
    if not is_start and not _go_to_option(source, learner, choice):
        return 0.0, False
    expand(source, learner, is_start)
    state.from_option = not is_start
    state.earned[state.kind] += state.reward
    if state.kind < FROM_RANDOM:
        _move_centre(state, learner.run_state[0])
    reward = state.exit_reward * state.reward + state.step_reward + state.pitfall_reward * state.size
    return reward, state.options == 0 and not is_start


@inlined
def _go_to_option(source: Frontier, learner: Learner, choice: int) -> bool:
    """Add the other options to the open points. Say whether the chosen one is to be expanded now."""
    state, run_state, open_points = source.state[0], learner.run_state[0], source.open_points
    row, shift = source.offered[choice], run_state.slope * state.centre
    state.size = open_points.entries[row].size
    goes_on = _goes_on(source, largest(learner.values[: state.options]) + shift)
    for option in range(state.options):
        if option != choice or not goes_on:
            reopen(source, learner, source.offered[option], learner.values[option] + shift)
    state.options = 0
    if not goes_on:
        return False
    if open_points.entries[row].unchecked and hand_over(source, run_state, row):
        return False
    go_to(source.position, open_points.points[row])
    give_back(open_points, row)
    return True


@inlined
def _goes_on(source: Frontier, best_value: float) -> bool:
    state = source.state[0]
    if state.kind == FROM_RANDOM:
        state.patience = state.full_patience if state.size < state.lowest_size else state.patience - 1
        state.lowest_size = min(state.lowest_size, state.size)
        return bool(state.patience > 0)
    if state.kind == FROM_VALUE:
        # The value of an open point dates from when it was met, so it too is put back if it has fallen since.
        return bucket_of(best_value) + 1 >= top_bucket(source.open_points, BY_VALUE)
    return bool(state.kind == FROM_ENERGY and not state.from_option)


@inlined
def _move_centre(state: Any, run_state: Any) -> None:
    """Shift all values so that a typical expansion is worth the mean reward. The weights learn only the rest."""
    state.expansions += 1
    state.mean_size += (state.size - state.mean_size) / min(state.expansions, _MEMORY)
    state.mean_reward += (state.reward - state.mean_reward) / min(state.expansions, _MEMORY)
    worth = abs(state.exit_reward) * state.mean_reward + _RAREST_REWARD
    state.centre = state.mean_size - (math.log(worth) - state.pessimism) / run_state.slope


@inlined
def _begin_episode(source: Frontier, learner: Learner) -> None:
    """The kind of episode that is furthest behind its share of the work goes next."""
    state, run_state = source.state[0], learner.run_state[0]
    state.spent[state.kind] += run_state.work - state.began
    state.debts[state.kind] += (run_state.work - state.began) / state.shares[state.kind]
    state.began, state.kind = run_state.work, FROM_RANDOM
    if state.finds == 0:
        state.debts[FROM_FIND] = state.debts[FROM_VALUE]
    for kind in range(FROM_FIND + (state.finds > 0)):
        if state.debts[kind] < state.debts[state.kind]:
            state.kind = kind
    if state.kind < FROM_RANDOM:
        source.offered[0] = pop(source.open_points, state.kind)
        state.options = source.offered[0] >= 0
        if state.options:
            return
        state.debts[state.kind], state.kind = state.debts[FROM_RANDOM], FROM_RANDOM
    if state.kind == FROM_FIND:
        state.finds -= 1
        go_to(source.position, source.finds[state.finds])
    elif not _go_to_random_point(source, run_state):
        run_state.status = NO_START
    state.lowest_size = math.inf


@inlined
def _go_to_random_point(source: Frontier, run_state: Any) -> bool:
    state, position = source.state[0], source.position
    state.origin_of_start = restart(position, run_state, source.start, state.origin_of_start)
    if state.origin_of_start == STATED and run_state.steps:
        for _ in range(int((1 + _MOVES_A_COORDINATE * len(source.start)) ** draw_fraction(run_state))):
            changed = propose(position, run_state)
            apply_changes(position, changed)
            if not is_legal(position):
                undo_changes(position, changed)
            run_state.work += 100
    return bool(state.origin_of_start != UNKNOWN)


move_source(Frontier, _offer, _take)
