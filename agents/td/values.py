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
def value_of(learner: Learner, features: NDArray[np.integer], size: float) -> float:
    # Two partial sums, so that the processor need not wait for each addition before the next.
    even: float = size * learner.run_state[0].slope
    odd: float = learner.weights[np.uint32(features[-1])] if len(features) % 2 else 0.0
    for i in range(len(features) // 2):
        even += learner.weights[np.uint32(features[2 * i])]
        odd += learner.weights[np.uint32(features[2 * i + 1])]
    return even + odd


@inlined
def move_towards(learner: Learner, features: NDArray[np.int32], size: float, target: float) -> None:
    """The delta rule, `θ += α x (y − θ·x)`.

    Soft values are logarithms of counts. Their error is the ratio of the counts minus one, which fits the
    logarithm of the mean count. The difference would fit the mean of the logarithm, which is too low.
    """
    run_state = learner.run_state[0]
    value = value_of(learner, features, size)
    error = target - value
    if run_state.logarithmic or run_state.rule == SOFT_Q:
        scale = max(value, run_state.least_scale)
        error = min(math.exp(target - scale), _GREATEST_RATIO) - math.exp(value - scale)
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
