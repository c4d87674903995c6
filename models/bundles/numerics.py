"""The compiled searches for certificates. Nothing here is trusted: `certificates` verifies what they find."""

import math
from typing import Any, TypeAlias

from numpy.typing import NDArray

from branewalk.landscape.jit.decorators import inlined

Array: TypeAlias = NDArray[Any]

_NEWTON_STEPS = 60
_CENTRING_STEPS = 8
_PULL = 0.5
_LONGEST_STEP = 1.0
_TOLERANCE = 1e-13
_FLATTEST = 1e-7


@inlined
def find_combination(rows: Array, tableau: Array, weights: Array) -> bool:
    """Seek `weights` for which `weights @ rows` is non-negative and not zero.

    By Stiemke's lemma there are none just if `rows @ x = 0` for some x ≥ 1. Phase one of the simplex method
    seeks that x, and where it fails its multipliers are the weights. Pivots are free of fractions, so the
    answer is exact on Python's integers, and on int64 unless that overflows.
    `tableau` is scratch, with n + 1 rows and m + n + 1 columns for n by m `rows`.
    """
    n, m = rows.shape
    last = m + n
    for j in range(last + 1):
        tableau[n, j] = 0
    for i in range(n):
        total = 0
        for j in range(m):
            total += rows[i, j]
        weights[i] = sign = -1 if total > 0 else 1
        for j in range(last + 1):
            entry = sign * rows[i, j] if j < m else abs(total) if j == last else int(j == m + i)
            tableau[i, j] = entry
            tableau[n, j] -= 0 if m <= j < last else entry
    divisor = 1
    for _ in range(10 * last):
        if tableau[n, last] == 0:
            return False
        column = 0
        for j in range(m):
            if tableau[n, j] < tableau[n, column]:
                column = j
        if tableau[n, column] >= 0:
            for i in range(n):
                weights[i] *= tableau[n, m + i] - divisor
            return True
        row = -1
        for i in range(n):
            if tableau[i, column] > 0:
                # Ties are broken by the inverse's columns in turn, which rules out cycles.
                lead, j = 0 if row >= 0 else -1, last
                while lead == 0 and j >= m:
                    lead = tableau[i, j] * tableau[row, column] - tableau[row, j] * tableau[i, column]
                    j -= 1
                row = i if lead < 0 else row
        if row < 0:
            return False
        pivot = tableau[row, column]
        for i in range(n + 1):
            factor = tableau[i, column]
            for j in range(last + 1 if i != row else 0):
                tableau[i, j] = (pivot * tableau[i, j] - factor * tableau[row, j]) // divisor
        divisor = pivot
    return False


@inlined
def find_point(slopes: Array, starts: Array, first: int, point: Array, scratch: Array) -> int:
    """Seek a positive `point` t, with largest entry 1, at which every `t @ slopes[a] @ t` is zero.

    Tries `starts` from number `first` on, and returns the number of the one that led there, or -1. Newton's
    method takes the shortest steps in log t, on the logarithm of each slope's positive terms over its
    negative ones. That keeps t positive, and does not reward making all terms small.
    The first steps also pull towards t = (1, .., 1), away from the cone's boundary.
    `scratch` has n + 1 rows and h + 1 columns for n slopes.
    """
    for start in range(first, len(starts)):
        for r in range(len(point)):
            point[r] = starts[start, r]
        for step in range(_NEWTON_STEPS):
            if _linearise(slopes, point, scratch) < _TOLERANCE:
                return start
            if not _step(len(slopes), point, scratch, _PULL if step < _CENTRING_STEPS else 0.0):
                break
    return -1


@inlined
def _linearise(slopes: Array, point: Array, system: Array) -> float:
    """Write each equation's gradient and then its value into a row of `system`. Returns the total error."""
    h = len(point)
    error = 0.0
    for a in range(len(slopes)):
        positive = negative = 0.0
        for s in range(h):
            for t in range(h):
                term = slopes[a, s, t] * point[s] * point[t]
                positive += max(term, 0.0)
                negative += max(-term, 0.0)
        system[a, h] = math.log(positive / negative)
        error += abs(system[a, h])
        up, down = 2 / positive, 2 / negative
        for s in range(h):
            gradient = 0.0
            for t in range(h):
                gradient += slopes[a, s, t] * point[t] * (up if slopes[a, s, t] > 0 else down)
            system[a, s] = gradient * point[s]
    return error


@inlined
def _step(n: int, point: Array, system: Array, pull: float) -> bool:
    """Take the step that solves the n equations and is nearest to the pull. False at the cone's boundary."""
    h = len(point)
    mean = 0.0
    for s in range(h):
        mean += math.log(point[s]) / h
    for s in range(h):
        system[n, s] = pull * (mean - math.log(point[s]))
    for a in range(n):
        # Gram–Schmidt: the later equations are made orthogonal to this one.
        square = 0.0
        for b in range(a, n):
            overlap = 0.0
            for s in range(h):
                overlap += system[a, s] * system[b, s]
            square = overlap if b == a else square
            for s in range(h + 1 if b > a else 0):
                system[b, s] -= overlap / square * system[a, s]
        excess = system[a, h]
        for s in range(h):
            excess += system[a, s] * system[n, s]
        for s in range(h):
            system[n, s] -= excess / square * system[a, s]
    length = 0.0
    for s in range(h):
        length += system[n, s] * system[n, s]
    damping = min(1.0, _LONGEST_STEP / math.sqrt(length))
    largest = 0.0
    for s in range(h):
        point[s] *= math.exp(damping * system[n, s])
        largest = max(largest, point[s])
    inside = True
    for s in range(h):
        point[s] /= largest
        inside &= point[s] > _FLATTEST
    return inside
