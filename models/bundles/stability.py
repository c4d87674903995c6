"""Is there a Kähler point t > 0 at which every bundle has slope zero?

Cheap searches run first. Whatever one finds counts only once its certificate holds in exact arithmetic.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from branewalk.landscape.jit.cache import compiled
from branewalk.models.bundles.certificates import (
    UNIT,
    Enclosure,
    ExactPoint,
    Integers,
    PositiveCombination,
    multiples,
)
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.numerics import Array, find_combination, find_point
from branewalk.models.rows import independent_rows

Stable: TypeAlias = ExactPoint | Enclosure

_STARTS = 64
_SMALL_POINTS = 1024
_LARGEST_DENOMINATOR = 60
_EDGE_LENGTHS = (10**3, 10**6)
_LARGEST_DEGREE = 3
_MOST_MONOMIALS = 700
_ROUNDING = 1e-9


class Stability:
    """Decides stability on one threefold, for charges up to 100. Threads may share it."""

    def __init__(self, threefold: Threefold) -> None:
        h = self._h = threefold.h
        self._intersections = threefold.intersections
        self._forms = np.array(threefold.slope_forms).T.copy()
        # Multiples of irrational numbers, modulo 1, spread evenly and need no random generator.
        spread = np.outer(np.arange(_STARTS), np.sqrt(np.arange(h) + math.pi)) % 1
        self._starts = np.exp(-4 * spread)
        most = max(n for n in range(1, 33) if n**h <= _SMALL_POINTS)
        self._small = np.array(sorted(product(range(1, most + 1), repeat=h), key=lambda t: (max(t), sum(t))))
        self._small_slopes = np.einsum("rst,is,it->ri", self._intersections, self._small, self._small) * 1.0
        self._denominators = np.arange(1.0, _LARGEST_DENOMINATOR + 1)[:, None]
        self._find_combination = compiled(find_combination, self._forms, self._forms, self._small[0])
        start = self._starts[0]
        self._find_point = compiled(
            find_point, self._intersections * 1.0, self._starts, 0, start, self._starts
        )

    def decide(self, bundles: Sequence[Sequence[int]]) -> Stable | PositiveCombination | None:
        """A verified certificate, or None if neither kind is found."""
        charges = np.array(bundles, dtype=np.int64)
        rows = charges @ self._forms
        n, m = rows.shape
        weights = np.empty(n, dtype=np.int64)
        if self._find_combination(rows, np.empty((n + 1, m + n + 1), dtype=np.int64), weights):
            combination = PositiveCombination(0, weights.tolist())
            if combination.holds(rows):
                return combination
        slopes = (charges @ self._intersections.reshape(self._h, -1)).reshape(n, self._h, self._h)
        for stable in self._candidates(charges, slopes):
            if stable.holds(slopes):
                return stable
        return _refutation(slopes)

    def _candidates(self, charges: Integers, slopes: Integers) -> Iterator[Stable]:
        for i in np.flatnonzero(~(charges @ self._small_slopes).any(axis=0)):
            yield ExactPoint(self._small[i].tolist())
        basis = independent_rows(charges.tolist())
        equations = slopes[basis] * 1.0
        point, scratch = np.empty(self._h), np.empty((len(basis) + 1, self._h + 1))
        start = -1
        while (start := self._find_point(equations, self._starts, start + 1, point, scratch)) >= 0:
            scaled = self._denominators * point
            whole = np.rint(scaled)
            for i in np.flatnonzero(abs(scaled - whole).sum(axis=1) < _ROUNDING)[:1]:
                yield ExactPoint(_integers(whole[i]))
            directions = np.linalg.pinv(equations @ point).T
            directions /= abs(directions).max(axis=1, keepdims=True)
            for length in _EDGE_LENGTHS:
                yield Enclosure(basis, _integers(point * UNIT), _integers(directions * length))


def _integers(array: Array) -> Any:
    return np.rint(array).astype(np.int64).tolist()


def _refutation(slopes: Integers) -> PositiveCombination | None:
    """A positive combination with polynomial weights, for the few cases that constant weights leave open."""
    h = slopes.shape[1]
    for degree in range(_LARGEST_DEGREE + 1):
        if math.comb(h + degree + 1, degree + 2) > _MOST_MONOMIALS:
            break
        rows = multiples(slopes, degree)
        weights = _least_weights(rows)
        if weights and (combination := PositiveCombination(degree, weights)).holds(rows):
            return combination
    return None


def _least_weights(rows: Integers) -> list[int] | None:
    """Weights of least total size with `weights @ rows` ≥ 0 and not zero.

    The linear program is solved in floats. Its vertex is then found again exactly, from which weights and
    coefficients are zero there.
    """
    from scipy.optimize import linprog
    from sympy import ZZ
    from sympy.polys.matrices import DomainMatrix

    signed = np.hstack([rows.T, -rows.T])
    solution = linprog(
        np.ones(2 * len(rows)),
        A_ub=-signed,
        b_ub=np.zeros(len(signed)),
        A_eq=[signed.sum(axis=0)],
        b_eq=[1],
        method="highs-ds",
    )
    if not solution.success:
        return None
    rough = np.subtract(*np.split(solution.x, 2))
    rough /= abs(rough).max()
    used = np.flatnonzero(abs(rough) > _ROUNDING)
    tight = rows[used][:, abs(rough @ rows) < _ROUNDING].T
    kernel = DomainMatrix(tight.tolist(), tight.shape, ZZ).to_sparse().nullspace().to_list()
    if len(kernel) != 1:
        return None
    weights = np.zeros(len(rows), dtype=object)
    weights[used] = [int(x) for x in kernel[0]]
    scale = math.gcd(*weights) * (1 if (weights @ rows).sum() > 0 else -1)
    return [weight // scale for weight in weights]
