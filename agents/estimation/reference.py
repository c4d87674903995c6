"""Where annealing starts: independent coordinates, whose chances fall as exp(−pull · |x − rest|).

Its total weight is known exactly, and every estimate is a multiple of that.
"""

import math

import numpy as np
from scipy.optimize import brentq

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.definition import Landscape

# As good as no pull, even across a range of 2^60, and the formulas below need no special case for zero.
NO_PULL = 1e-24
_STRONGEST_PULL = 8.0


class Reference:
    def __init__(self, landscape: Landscape) -> None:
        self._low, self._high = np.array(landscape.ranges, dtype=np.int64).T
        self.rest: Integers = np.clip(0, self._low, self._high)
        self._reaches = np.array([self.rest - self._low, self._high - self.rest], dtype=float)
        self.widest_size = self._mean_size(NO_PULL)
        """The mean of Σ|x − rest| with no pull."""

    def log_total(self, pull: float) -> float:
        return float(np.log1p(self._sides(pull).sum(axis=0)).sum())

    def draw(self, pull: float, count: int, generator: np.random.Generator) -> Integers:
        below, above = self._sides(pull)
        side, depth = generator.random((2, count, len(self.rest)))
        side *= 1 + below + above
        sign = np.where(side < below, -1, side < below + above)
        reach = np.where(sign < 0, *self._reaches)
        distance = 1 + (-np.log1p(depth * np.expm1(-pull * reach)) / pull).astype(np.int64)
        return np.asarray(np.clip(self.rest + sign * distance, self._low, self._high))

    def pull_for(self, size: float) -> float:
        """The pull under which Σ|x − rest| has this mean, or the nearest that there is."""
        if size >= self.widest_size:
            return NO_PULL
        if size <= self._mean_size(_STRONGEST_PULL):
            return _STRONGEST_PULL
        ends = math.log(NO_PULL), math.log(_STRONGEST_PULL)
        return math.exp(brentq(lambda x: self._mean_size(math.exp(x)) - size, *ends, xtol=1e-3))

    def _sides(self, pull: float) -> Reals:
        """The weight of each coordinate's values below its rest, and above it."""
        return np.asarray(-np.expm1(-pull * self._reaches) / math.expm1(pull))

    def _mean_size(self, pull: float) -> float:
        """Minus the slope of `log_total`."""
        step = 1e-4 * (pull + 1 / (1 + float(self._reaches.max())))
        return (self.log_total(pull) - self.log_total(pull + step)) / step
