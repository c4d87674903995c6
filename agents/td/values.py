"""The value function: one weight for each feature, plus a slope times the option's size.

With one feature and no size it is a table. The slope carries what a few finds teach over to all options.
"""

import math

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.td.learner import SOFT_Q, Learner
from branewalk.landscape.jit.decorators import inlined

# One surprise may count for this many ordinary errors, so that it cannot wreck the weights.
_GREATEST_RATIO = 20.0


@inlined
def value_of(learner: Learner, features: NDArray[np.int32], size: float) -> float:
    total: float = size * learner.run_state[0].slope
    for i in range(len(features)):
        total += learner.weights[np.uint32(features[i])]
    return total


@inlined
def move_towards(learner: Learner, features: NDArray[np.int32], size: float, target: float) -> None:
    """The delta rule, `θ += α x (y − θ·x)`.

    Soft values are logarithms of counts. Their error is the ratio of the counts minus one, which fits the
    logarithm of the mean count. The difference would fit the mean of the logarithm, which is too low.
    """
    run_state = learner.run_state[0]
    error = target - value_of(learner, features, size)
    if run_state.rule == SOFT_Q:
        error = min(math.exp(error), _GREATEST_RATIO) - 1
    if size:
        # Normalised, so that a very large size cannot make the slope overshoot.
        run_state.slope += run_state.slope_rate * error * size / (1 + run_state.slope_rate * size * size)
        run_state.slope = min(max(run_state.slope, -run_state.clip), run_state.clip)
    for i in range(len(features)):
        feature, rate = np.uint32(features[i]), run_state.rate
        if len(learner.visits):
            learner.visits[feature] += 1
            if run_state.rate_decay:
                rate *= run_state.rate_decay / (run_state.rate_decay + learner.visits[feature] - 1)
        learner.weights[feature] = min(
            max(learner.weights[feature] + rate * error, -run_state.clip), run_state.clip
        )
