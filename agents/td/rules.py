"""Update rules: the target that the estimate of the last option's value should move towards.

Each takes the reward that the option brought, and the values of the options that were on offer after it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.jit.decorators import inlined


@inlined
def temporal_difference_target(reward: float, discount: float, next_value: float) -> float:
    """`r + γ v'` (Sutton, 1988). The rules below differ only in which next value they take."""
    return reward + discount * next_value


@inlined
def sarsa(reward: float, discount: float, next_values: NDArray[np.float64], choice: int) -> float:
    """The next value is that of the option really chosen (Rummery and Niranjan, 1994)."""
    return temporal_difference_target(reward, discount, next_values[choice])


@inlined
def q_learning(reward: float, discount: float, next_values: NDArray[np.float64]) -> float:
    """The next value is that of the best option (Watkins, 1989)."""
    return temporal_difference_target(reward, discount, largest(next_values))


@inlined
def soft_q(reward: float, discount: float, next_values: NDArray[np.float64]) -> float:
    """The next value is `log Σ exp v'` (Haarnoja et al., 2017).

    With no reward and no discount, values that are logarithms of counts add up as the counts do.
    """
    return temporal_difference_target(reward, discount, log_sum_exp(next_values))


@inlined
def largest(values: NDArray[np.float64]) -> float:
    """Minus infinity if there are no values."""
    top = -math.inf
    for i in range(len(values)):
        top = max(top, values[i])
    return top


@inlined
def log_sum_exp(values: NDArray[np.float64]) -> float:
    """The largest value is taken out first, so that no exponential overflows."""
    top, total = largest(values), 0.0
    if top == -math.inf:
        return top
    for i in range(len(values)):
        total += math.exp(values[i] - top)
    return top + math.log(total)
