"""The frontier move source: an option is an open point, and taking it expands it.

An option's value is the logarithm of the number of new, verified exits that expanding it is expected to lead to.
An episode goes from a point to one of its children for as long as no open point is better. The children that it
passes over join the open points, and the next episode begins at the best of those. A few episodes begin
elsewhere, so that neither a mistaken value nor one rich cluster can hide the other exits.
"""

import math
from typing import Any

from branewalk.agents.frontier.expansion import expand
from branewalk.agents.frontier.open_points import BY_VALUE, bucket_of, give_back, pop, push, top_bucket
from branewalk.agents.frontier.state import FROM_ENERGY, FROM_FIND, FROM_RANDOM, FROM_VALUE, Frontier
from branewalk.agents.frontier.verdicts import size_of
from branewalk.agents.native.randomness import draw_fraction
from branewalk.agents.shared.position import (
    STATED,
    UNKNOWN,
    Position,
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
_RAREST_REWARD = 1e-6  # keeps the logarithm finite before the first exit
_PATIENCE = 20  # steps of a descent without a new lowest size; enough to leave a shallow dip
_MOVES_A_COORDINATE = 4  # A random start is up to this many moves from a stated one, which then is forgotten.
_WORK_AN_OPTION, _WORK_A_FEATURE, _WORK_A_RANDOM_MOVE = 100, 2, 100


@inlined
def _offer(source: Frontier, learner: Learner) -> int:
    episodes, expansion, run_state = source.episodes[0], source.expansion[0], learner.run_state[0]
    if expansion.options == 0:
        run_state.continues = False
        _begin_episode(source, run_state)
    for option in range(expansion.options):
        row = source.offered[option]
        learner.sizes[option] = size_of(source.checking[0], source.open_points.entries[row]) - episodes.centre
        for i in range(learner.features.shape[1]):
            learner.features[option, i] = source.open_points.features[row, i]
    run_state.work += expansion.options * (_WORK_AN_OPTION + _WORK_A_FEATURE * learner.features.shape[1])
    # A start has no features yet. It is offered alone, and nothing is learned about it.
    return int(max(expansion.options, run_state.status != NO_START))


@inlined
def _take(source: Frontier, learner: Learner, choice: int) -> tuple[float, bool]:
    episodes, expansion = source.episodes[0], source.expansion[0]
    is_start = expansion.options == 0
    if not is_start and not _go_to_option(source, learner, choice):
        return 0.0, False
    expand(source, learner, is_start)
    learner.run_state[0].continues = not is_start
    episodes.earned[episodes.kind] += expansion.reward
    if episodes.kind < FROM_RANDOM:
        _move_centre(episodes, expansion.reward, learner.learning[0].slope)
    reward = episodes.exit_reward * expansion.reward + episodes.pitfall_reward * episodes.size
    return reward + episodes.step_reward, expansion.options == 0 and not is_start


@inlined
def _go_to_option(source: Frontier, learner: Learner, choice: int) -> bool:
    """Add the other options to the open points. Say whether the chosen one is to be expanded now."""
    episodes, open_points, slope = source.episodes[0], source.open_points, learner.learning[0].slope
    count, source.expansion[0].options = source.expansion[0].options, 0
    # The centre moves, so it is left out of the values that the open points are sorted by.
    row, shift = source.offered[choice], slope * episodes.centre
    episodes.size = learner.sizes[choice] + episodes.centre
    best_value, is_first = largest(learner.values[:count]) + shift, not learner.run_state[0].continues
    goes_on = _goes_on(episodes, is_first, best_value, top_bucket(open_points, BY_VALUE))
    for option in range(count):
        if option != choice or not goes_on:
            by_value, by_energy = learner.values[option], slope * learner.sizes[option]
            push(open_points, source.offered[option], by_value + shift, by_energy + shift)
    if goes_on:
        go_to(source.position, open_points.points[row])
        give_back(open_points, row)
    return goes_on


@inlined
def _goes_on(episodes: Any, is_first: bool, best_value: float, best_open_bucket: int) -> bool:
    if episodes.kind == FROM_RANDOM:
        episodes.patience = _PATIENCE if episodes.size < episodes.lowest_size else episodes.patience - 1
        episodes.lowest_size = min(episodes.lowest_size, episodes.size)
        return bool(episodes.patience > 0)
    if episodes.kind == FROM_VALUE:
        # An open point was sorted by the value that it had then, so it too is put back if that has fallen since.
        return bucket_of(best_value) + 1 >= best_open_bucket
    return bool(episodes.kind == FROM_ENERGY and is_first)


@inlined
def _move_centre(episodes: Any, reward: float, slope: float) -> None:
    """Shift all values so that a typical expansion is worth the mean reward. The weights learn only the rest."""
    episodes.expansions += 1
    episodes.mean_size += (episodes.size - episodes.mean_size) / min(episodes.expansions, _MEMORY)
    episodes.mean_reward += (reward - episodes.mean_reward) / min(episodes.expansions, _MEMORY)
    episodes.centre = episodes.mean_size - math.log(episodes.mean_reward + _RAREST_REWARD) / slope


@inlined
def _begin_episode(source: Frontier, run_state: Any) -> None:
    """Put the best open point on offer, or go to a start."""
    episodes = source.episodes[0]
    _choose_kind(episodes, run_state.work)
    if episodes.kind < FROM_RANDOM:
        source.offered[0] = pop(source.open_points, episodes.kind)
        if source.offered[0] >= 0:
            source.expansion[0].options = 1
            return
        episodes.debts[episodes.kind], episodes.kind = episodes.debts[FROM_RANDOM], FROM_RANDOM
    episodes.lowest_size = math.inf
    if episodes.kind == FROM_FIND:
        episodes.finds -= 1
        go_to(source.position, source.finds[episodes.finds])
        return
    episodes.origin_of_start = restart(source.position, run_state, source.start, episodes.origin_of_start)
    if episodes.origin_of_start == UNKNOWN:
        run_state.status = NO_START
    elif episodes.origin_of_start == STATED and run_state.steps:
        _move_at_random(source.position, run_state)


@inlined
def _choose_kind(episodes: Any, work: int) -> None:
    """The kind of episode that is furthest behind its share of the work goes next."""
    episodes.spent[episodes.kind] += work - episodes.began
    episodes.debts[episodes.kind] += (work - episodes.began) / episodes.shares[episodes.kind]
    episodes.began, episodes.kind = work, FROM_RANDOM
    if episodes.finds == 0:
        episodes.debts[FROM_FIND] = episodes.debts[FROM_VALUE]
    for kind in range(FROM_FIND + (episodes.finds > 0)):
        if episodes.debts[kind] < episodes.debts[episodes.kind]:
            episodes.kind = kind


@inlined
def _move_at_random(position: Position, run_state: Any) -> None:
    """The number of moves is even in its logarithm, since nothing says how far away the next island is."""
    for _ in range(int((1 + _MOVES_A_COORDINATE * len(position.grid)) ** draw_fraction(run_state))):
        changed = propose(position, run_state)
        apply_changes(position, changed)
        if not is_legal(position):
            undo_changes(position, changed)
        run_state.work += _WORK_A_RANDOM_MOVE


move_source(Frontier, _offer, _take)
