"""The compiled search for a Kähler point at which all slopes vanish, by Newton's method in floats.

Nothing here is trusted. `certificates` verifies each answer on integers.
"""

import math

from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.vectors import dot
from branewalk.models.bundles.certificates import Array

_NEWTON_STEPS = 60  # a regular solution takes about 12
_CENTRING_STEPS = 8  # this many first steps also pull towards t = (1, .., 1), away from the cone's boundary
_PULL = 0.5  # the part of the way there that each of them aims to go
_LONGEST_STEP = 1.0  # in log t; longer ones overshoot
_TOLERANCE = 1e-13  # just above rounding errors
_FLATTEST = 1e-7  # a smaller entry of t means that the method is heading for the boundary


@inlined
def find_points(
    slopes: Array, starts: Array, tried: Array, points: Array, directions: Array, scratch: Array
) -> None:
    """For each model i, seek a positive t, with largest entry 1, at which its slopes vanish.

    It tries `starts` from number `tried[i]` on, and counts them there. `points[i]` becomes t, or zero if no
    start leads to one. Along `directions[i, a]`, slope a grows and the others stay zero to first order.
    `scratch` has n + 1 rows and h + 1 columns for n slopes.
    """
    for i in range(len(slopes)):
        equations, point, found = slopes[i], points[i], False
        while not found and tried[i] < len(starts):
            found = _solve(equations, starts[tried[i]], point, scratch)
            tried[i] += 1
        if found:
            _dual_basis(equations, point, directions[i], scratch)
        for r in range(0 if found else len(point)):
            point[r] = 0


@inlined
def _solve(slopes: Array, start: Array, point: Array, system: Array) -> bool:
    """Take the shortest Newton steps in log t, on the logarithm of each slope's positive over its negative terms.

    That keeps t positive, and does not reward making all terms small.
    """
    for r in range(len(point)):
        point[r] = start[r]
    for step in range(_NEWTON_STEPS):
        if _linearise(slopes, point, system) < _TOLERANCE:
            return True
        if not _step(len(slopes), point, system, _PULL if step < _CENTRING_STEPS else 0.0):
            break
    return False


@inlined
def _dual_basis(slopes: Array, point: Array, duals: Array, gradients: Array) -> None:
    """Make each of `duals` orthogonal to the gradients of all slopes but its own, one slope at a time."""
    h = len(point)
    for a in range(len(slopes)):
        for s in range(h):
            duals[a, s] = gradients[a, s] = dot(slopes[a, s], point)
        for b in range(a):
            _subtract(duals[a], dot(duals[b], gradients[a]), gradients[b])
        _subtract(duals[a], 1 - 1 / dot(duals[a], gradients[a]), duals[a])
        for b in range(a):
            _subtract(duals[b], dot(duals[b], gradients[a]), duals[a])


@inlined
def _subtract(u: Array, factor: float, v: Array) -> None:
    for s in range(len(u)):
        u[s] -= factor * v[s]


@inlined
def _linearise(slopes: Array, point: Array, system: Array) -> float:
    """Write each equation's gradient and then its value into a row of `system`. Returns the total error."""
    h = len(point)
    error, falling = 0.0, system[len(slopes)]
    for a in range(len(slopes)):
        rising = system[a]
        positive = negative = 0.0
        for s in range(h):
            up = down = 0.0
            for t in range(h):
                term = slopes[a, s, t] * point[t]
                up += term if term > 0 else 0.0
                down -= term if term < 0 else 0.0
            rising[s], falling[s] = up * point[s], down * point[s]
            positive += rising[s]
            negative += falling[s]
        for s in range(h):
            rising[s] = rising[s] * (2 / positive) - falling[s] * (2 / negative)
        rising[h] = math.log(positive / negative)
        error += abs(rising[h])
    return error


@inlined
def _step(n: int, point: Array, system: Array, pull: float) -> bool:
    """Take the step that solves the n equations and is nearest to the pull. False at the cone's boundary."""
    h = len(point)
    step, mean = system[n, :h], 0.0
    for s in range(h):
        step[s] = -pull * math.log(point[s]) if pull else 0.0
        mean += step[s] / h
    for s in range(h):
        step[s] -= mean
    for a in range(n):
        # Gram–Schmidt: the later equations are made orthogonal to this one.
        gradient = system[a, :h]
        square = dot(gradient, gradient)
        for b in range(a + 1, n):
            _subtract(system[b], dot(gradient, system[b]) / square, system[a])
        _subtract(step, (system[a, h] + dot(gradient, step)) / square, gradient)
    damping = min(1.0, _LONGEST_STEP / math.sqrt(dot(step, step)))
    largest = 0.0
    for s in range(h):
        point[s] *= math.exp(damping * step[s])
        largest = max(largest, point[s])
    inside = True
    for s in range(h):
        point[s] /= largest
        inside &= point[s] > _FLATTEST
    return inside
