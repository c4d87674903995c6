"""Policies: which of the options on offer to take."""

import math

from branewalk.agents.native.randomness import draw_below, draw_fraction
from branewalk.agents.td.learner import BOLTZMANN, EPSILON_GREEDY, OPTIMISTIC, UNIFORM, Learner
from branewalk.landscape.jit.decorators import inlined


@inlined
def choose(learner: Learner, count: int) -> int:
    run_state = learner.run_state[0]
    if count == 1:
        return 0
    if run_state.policy == BOLTZMANN:
        return _boltzmann(learner, count)
    if run_state.policy == UNIFORM or (
        run_state.policy == EPSILON_GREEDY and draw_fraction(run_state) < run_state.epsilon
    ):
        return draw_below(run_state, count)
    return _greedy(learner, count)


@inlined
def best_option(learner: Learner, count: int) -> int:
    best = 0
    for option in range(1, count):
        if _score(learner, option) > _score(learner, best):
            best = option
    return best


@inlined
def _score(learner: Learner, option: int) -> float:
    return float(learner.run_state[0].sharpness * learner.values[option])


@inlined
def _greedy(learner: Learner, count: int) -> int:
    """Ties are drawn by lot, or an untrained agent would repeat its first move for ever."""
    run_state = learner.run_state[0]
    best, best_score, ties = 0, -math.inf, 0
    for option in range(count):
        score = _score(learner, option)
        if run_state.policy == OPTIMISTIC and learner.visits[learner.features[option, 0]] < run_state.tries:
            score = run_state.optimism
        if score > best_score:
            best, best_score, ties = option, score, 1
        elif score == best_score:
            ties += 1
            if draw_below(run_state, ties) == 0:
                best = option
    return best


@inlined
def _boltzmann(learner: Learner, count: int) -> int:
    """Each option with a probability in proportion to exp(score)."""
    top = _score(learner, best_option(learner, count))
    chosen, total = 0, 0.0
    for option in range(count):
        weight = math.exp(_score(learner, option) - top)
        total += weight
        if draw_fraction(learner.run_state[0]) * total < weight:
            chosen = option
    return chosen
