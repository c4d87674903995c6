"""Policies: which of the options on offer to take, given their values."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.randomness import draw_below, draw_fraction
from branewalk.agents.td.learner import BOLTZMANN, EPSILON_GREEDY, OPTIMISTIC, UNIFORM, Learner
from branewalk.agents.td.rules import largest
from branewalk.landscape.jit.decorators import inlined


@inlined
def choose(learner: Learner, count: int) -> int:
    run_state, exploration = learner.run_state[0], learner.exploration[0]
    if count == 1:
        return 0
    if exploration.policy == BOLTZMANN:
        return _boltzmann(learner.values[:count], exploration.sharpness, run_state)
    if exploration.policy == UNIFORM or (
        exploration.policy == EPSILON_GREEDY and draw_fraction(run_state) < exploration.epsilon
    ):
        return draw_below(run_state, count)
    return _greedy(learner, count)


@inlined
def _greedy(learner: Learner, count: int) -> int:
    """Ties are drawn by lot, or an untrained agent would repeat its first move for ever."""
    exploration = learner.exploration[0]
    best, best_value, ties = 0, -math.inf, 0
    for option in range(count):
        value = learner.values[option]
        if (
            exploration.policy == OPTIMISTIC
            and learner.visits[learner.features[option, 0]] < exploration.tries
        ):
            value = exploration.optimism
        if value > best_value:
            best, best_value, ties = option, value, 1
        elif value == best_value:
            ties += 1
            if draw_below(learner.run_state[0], ties) == 0:
                best = option
    return best


@inlined
def _boltzmann(values: NDArray[np.float64], sharpness: float, run_state: Any) -> int:
    """Each option with a probability in proportion to exp(sharpness * value)."""
    top, chosen, total = largest(values), 0, 0.0
    for option in range(len(values)):
        weight = math.exp(sharpness * (values[option] - top))
        total += weight
        if draw_fraction(run_state) * total < weight:
            chosen = option
    return chosen
