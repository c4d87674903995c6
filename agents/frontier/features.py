"""A point's features, each the index of a weight: its comparisons, its cells' values, and four more."""

import math

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier.class_hash import CHILD, ClassHash
from branewalk.agents.frontier.evaluation import COMPARISON_WEIGHTS, FIRST_FEATURE
from branewalk.landscape.jit.decorators import inlined

WEIGHTS = 2**17  # half a megabyte, which stays in the processor's cache
VALUE_WEIGHTS = WEIGHTS // 2  # The other half of the weights predicts the exact check's verdicts.
# The last places of a row: how far the point is from the origin, how many exits its siblings were, how many of
# its siblings had been met before, and its verdict.
DISTANCE, RICHNESS, STALENESS, VERDICT = range(-4, 0)
OWN_FEATURES = 4
NO_VERDICT, PASSED, FAILED = range(3)
_LEVELS = 32  # of each of those
_FIRST_CELL_WEIGHT = COMPARISON_WEIGHTS + OWN_FEATURES * _LEVELS


@inlined
def own_weight(place: int, level: float) -> int:
    return COMPARISON_WEIGHTS + (OWN_FEATURES + place) * _LEVELS + int(min(level, _LEVELS - 1))


@inlined
def describe(
    results: NDArray[np.int32], lane: int, hashes: ClassHash, squares: float, features: NDArray[np.uint16]
) -> None:
    """Write the features of the child in this lane, whose coordinates have this sum of squares."""
    comparisons = len(results) - FIRST_FEATURE
    for i in range(comparisons):
        features[i] = results[FIRST_FEATURE + i, np.uint64(lane)]
    for cell in range(len(hashes.maps)):
        key = hashes.keys[CHILD, cell] % np.uint64(VALUE_WEIGHTS - _FIRST_CELL_WEIGHT)
        features[comparisons + cell] = np.uint64(_FIRST_CELL_WEIGHT) + key
    features[DISTANCE] = own_weight(DISTANCE, 4 * math.log(1 + squares))
    features[RICHNESS] = features[STALENESS] = features[VERDICT] = own_weight(VERDICT, NO_VERDICT)


@inlined
def describe_siblings(reward: float, met_again: int, kept: int, features: NDArray[np.uint16]) -> None:
    """A point among many new exits is likely to lead to more, and one in well-trodden ground is not."""
    features[RICHNESS] = own_weight(RICHNESS, 2 * reward + 0.5)
    features[STALENESS] = own_weight(STALENESS, 8 * met_again / (met_again + kept + 1))
