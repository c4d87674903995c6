"""Linear values `U(s) = θ·x(s)`, trained on one sample `(x, y)` at a time."""

import numpy as np

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.vectors import dot

_VAGUE_PRIOR = 1e8  # so wide that the samples decide the fit, yet leaving a float half its digits


class DeltaRule:
    """`θ += α x (y − θ·x)` (Widrow and Hoff, 1960). Sample n has the rate `α decay / (decay + n − 1)`."""

    def __init__(self, size: int, rate: float, decay: float = 0.0) -> None:
        self.weights: Reals = np.zeros(size)
        self._schedule = np.array([rate, decay, 0.0])

    def learn(self, features: Reals, rows: Integers, targets: Reals) -> None:
        """Sample n is the features in row `rows[n]`, with the target `targets[n]`."""
        arguments = self.weights, self._schedule, features, rows, targets
        compiled(_delta_rule, *arguments)(*arguments)


class RecursiveLeastSquares:
    """`P −= P x xᵀ P / (1 + xᵀ P x)`, `p += y x`, `θ = P p`: the least-squares fit to all samples so far.

    P starts as `prior` times the identity, which is a ridge of `1 / prior`. The product `P p` loses digits as
    P shrinks, so θ is carried by the equal recursion `θ += P x (y − θ·x)`.
    """

    def __init__(self, size: int, prior: float = _VAGUE_PRIOR) -> None:
        self.weights: Reals = np.zeros(size)
        self._inverse = prior * np.eye(size)

    def learn(self, features: Reals, rows: Integers, targets: Reals) -> None:
        arguments = self.weights, self._inverse, np.empty_like(self.weights), features, rows, targets
        compiled(_least_squares, *arguments)(*arguments)


@inlined
def _delta_rule(weights: Reals, schedule: Reals, features: Reals, rows: Integers, targets: Reals) -> None:
    for n in range(len(rows)):
        x, rate, decay = features[rows[n]], schedule[0], schedule[1]
        if decay:
            rate *= decay / (decay + schedule[2])
        schedule[2] += 1
        error = targets[n] - dot(weights, x)
        for i in range(len(x)):
            weights[i] += rate * error * x[i]


@inlined
def _least_squares(
    weights: Reals, inverse: Reals, gain: Reals, features: Reals, rows: Integers, targets: Reals
) -> None:
    for n in range(len(rows)):
        x = features[rows[n]]
        for i in range(len(x)):
            gain[i] = dot(inverse[i], x)
        scale, error = 1 / (1 + dot(x, gain)), targets[n] - dot(weights, x)
        for i in range(len(x)):
            weights[i] += gain[i] * scale * error
            for j in range(len(x)):
                inverse[i, j] -= gain[i] * gain[j] * scale
