"""What every sampler hands over: points with weights."""

from threading import Event
from typing import NamedTuple, Protocol

import numpy as np

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.errors import InputError

# Leaves room to add weights up within a float, whose limit is about exp(709).
_LARGEST_LOG_WEIGHT = 645.0


class Draws(NamedTuple):
    """Candidates: points that meet every formula, or its guide. They have not been through the exact check.

    Whatever the property, the weights of the rows that have it add up, on average, to the number of
    candidates that have it. Symmetric copies count as different points here.
    """

    points: Integers
    weights: Reals


class Sampler(Protocol):
    """One worker's sampler. It may learn from earlier draws, which lowers the variance and adds no bias."""

    steps_a_check: int
    """How many steps give about one more point that is worth an exact check."""

    def draw(self, steps: int, most: int, stop: Event) -> Draws:
        """Spend about `steps`, and return up to `most` rows. If `stop` is set, the result is worthless."""


def from_logarithms(log_weights: Reals) -> Reals:
    if log_weights.max(initial=0) > _LARGEST_LOG_WEIGHT:
        raise InputError("the count is past the limit of about 1e280; narrow the ranges")
    return np.exp(log_weights)


def resampled(weights: Reals, count: int, generator: np.random.Generator) -> Integers:
    """Systematic resampling: `count` positions, each as often as its weight says, up to rounding by lot."""
    ends = np.cumsum(weights)
    marks = (np.arange(count) + generator.random()) * (ends[-1] / count)
    return np.asarray(np.searchsorted(ends, marks, side="right")).clip(max=len(ends) - 1)


def thinned(draws: Draws, most: int, generator: np.random.Generator) -> Draws:
    """Up to `most` of the rows, which share the weight of all."""
    if len(draws.weights) <= most:
        return draws
    rows, copies = np.unique(resampled(draws.weights, most, generator), return_counts=True)
    return Draws(draws.points[rows], copies * (draws.weights.sum() / most))


def joined(pieces: list[Draws], factor: float) -> Draws:
    """All rows, with their weights multiplied by `factor`."""
    points, weights = zip(*pieces, strict=True)
    return Draws(np.concatenate(points), np.concatenate(weights) * factor)
