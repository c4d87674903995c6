"""A 95% interval from independent unbiased estimates of one count, or the reason why they support none."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from branewalk.landscape.arrays import Integers, Reals

# Weights have long upper tails, so a sample that has not yet met its large weights looks too low and too sure.
# With these limits the intervals held the truth in the tests of benchmarks/estimates.py.
_FEWEST_PARTS = 12
_LARGEST_ERROR = 0.2  # the standard error, over the count
_LARGEST_SCATTER = (
    0.6  # a part's standard deviation, over the count; above it we met parts of 20 times the mean
)
_LARGEST_SHARE = 0.25  # of the count, from one part
_DISAGREEMENT = 0.002  # how seldom chance alone may make groups of parts look as different


class Mean(NamedTuple):
    value: float
    error: float  # the standard error, over the value
    freedom: float
    skew: float


def weighted_mean(values: Reals, weights: Reals) -> Mean:
    """The weights must not depend on the values. Their effective number gives the degrees of freedom."""
    shares = weights / weights.sum()
    value, overlap = float(shares @ values), float(shares @ shares)
    if not value or len(values) < 2:
        return Mean(value, math.inf, 0.0, 0.0)
    deviations = shares * (values / value - 1)
    variance = float(deviations @ deviations)
    skew = float((deviations**3).sum()) / variance**1.5 if variance > 1e-30 else 0.0
    return Mean(value, math.sqrt(variance / (1 - overlap)), 1 / overlap - 1, skew)


def interval(mean: Mean, checked: int) -> tuple[float, float]:
    """Student's interval for the logarithm, with Johnson's correction for skew (1978) wherever that widens it.

    Even parts that all agree may have missed a kind of point that is rarer than 3 in those `checked`.
    """
    quantile = float(stdtrit(mean.freedom, 0.975))
    shift = mean.skew * (2 * quantile**2 + 1) / 6
    below, above = (math.hypot(mean.error * (quantile + max(x, 0)), 3 / checked) for x in (-shift, shift))
    return mean.value * math.exp(-below), mean.value * math.exp(above)


def doubt_about(values: Reals, weights: Reals) -> str | None:
    """Why these parts are too few or too uneven for an interval."""
    if not values.any():
        return "the sample holds no vacuum"
    if len(values) < _FEWEST_PARTS:
        return f"it takes {_FEWEST_PARTS} independent parts, and the budget allowed {len(values)}"
    if (largest := (values * weights).max() / (values @ weights)) > _LARGEST_SHARE:
        return f"a few weights dominate: one of {len(values)} parts gives {largest:.0%} of the count"
    if (error := weighted_mean(values, weights).error) > _LARGEST_ERROR:
        return f"the independent parts disagree, with a standard error of {error:.0%}"
    return None


def is_uneven(values: Reals, weights: Reals) -> bool:
    """Whether single parts scatter too much, however many there are.

    Such parts are made of a few lucky finds, and a thousand of them can agree and still miss most of the count.
    """
    mean = weighted_mean(values, weights)
    return mean.error**2 * mean.freedom > _LARGEST_SCATTER**2


def groups_disagree(values: Reals, weights: Reals, groups: Integers) -> bool:
    """Whether Welch's test tells some group of parts from the rest."""
    names = np.unique(groups)
    for name in names if len(names) > 1 else ():
        inside, outside = (weighted_mean(values[x], weights[x]) for x in (groups == name, groups != name))
        if min(inside.freedom, outside.freedom) >= 2 and (error := math.hypot(inside.error, outside.error)):
            freedom = error**4 / (inside.error**4 / inside.freedom + outside.error**4 / outside.freedom)
            gap = abs(math.log(inside.value / outside.value))
            if gap > 1e-9 and 2 * stdtr(freedom, -gap / error) * len(names) < _DISAGREEMENT:
                return True
    return False
