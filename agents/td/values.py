"""The value function: one weight for each feature, plus a slope times the option's size.

With one feature and no size it is a table. The slope is fixed: it states what is believed before any learning.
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
    even: float = size * learner.learning[0].slope
    odd: float = learner.weights[np.uint32(features[-1])] if len(features) % 2 else 0.0
    for i in range(len(features) // 2):
        even += learner.weights[np.uint32(features[2 * i])]
        odd += learner.weights[np.uint32(features[2 * i + 1])]
    return even + odd


@inlined
def move_towards(learner: Learner, features: NDArray[np.int32], size: float, target: float) -> None:
    """The delta rule, `θ += α x (y − θ·x)`.

    Soft and logarithmic values are logarithms of counts. Their error is the ratio of the counts minus one,
    which fits the logarithm of the mean count. The difference would fit the mean of the logarithm, which is too low.
    """
    learning = learner.learning[0]
    value = value_of(learner, features, size)
    error = target - value
    if learning.logarithmic or learning.rule == SOFT_Q:
        scale = max(value, learning.least_scale)
        error = min(math.exp(target - scale), _GREATEST_RATIO) - math.exp(value - scale)
    for i in range(len(features)):
        feature, rate = np.uint32(features[i]), learning.rate
        if len(learner.visits):
            learner.visits[feature] += 1
            if learning.rate_decay:
                rate *= learning.rate_decay / (learning.rate_decay + learner.visits[feature] - 1)
        learner.weights[feature] = min(
            max(learner.weights[feature] + rate * error, -learning.clip), learning.clip
        )
