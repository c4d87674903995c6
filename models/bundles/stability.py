"""Is there a Kähler point t > 0 at which every bundle has slope zero?

Searches for a certificate run one after another, the cheap ones first, each on all the models that are still
open. Whatever one finds counts only once it holds in exact arithmetic. Each has a limit counted in work, so
a model's verdict depends neither on the machine's speed nor on the other models.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import qr
from sympy import ZZ
from sympy.polys.matrices import DomainMatrix
from threadpoolctl import ThreadpoolController

from branewalk.landscape.jit.cache import run_compiled
from branewalk.models.bundles.certificates import (
    UNIT,
    Array,
    Certificate,
    Enclosure,
    ExactPoint,
    PositiveCombination,
    combinations_hold,
    enclosures_hold,
    exact_product,
    independent_bundles,
    multiples,
    points_hold,
)
from branewalk.models.bundles.geometry import MOST_ROWS_LISTED, Threefold
from branewalk.models.bundles.numerics.newton import find_points
from branewalk.models.bundles.numerics.simplex import find_combinations

_FIRST_STARTS, _STARTS = 2, 64  # nearly every stable model yields to the first starts of Newton's method
_SMALL_POINTS = 1024  # integer points that are tried outright, since they make the plainest certificates
_LARGEST_DENOMINATOR = 60  # of a rational point that Newton's method may happen to reach
_MIXING_BASE = 101.0  # its powers seldom cancel slopes, and keep their sum exact in floats
_ROUNDING = 1e-9
_EDGE_LENGTHS = (10**3, 10**6)  # the longer edges serve where the gradients are nearly dependent
_LARGEST_DEGREE, _MOST_MONOMIALS = 3, 700  # of the weights, and of their products with a slope
_SIMPLEX_WORK = 15 * 10**7  # entries changed by one linear program: about a twentieth of a second
# Weights that floats miss are solved for on unbounded integers, up to this many. The larger limit takes ten
# times as long, which pays only on threefolds that can be listed, where one undecided model spoils the list.
_MOST_UNKNOWNS, _MOST_UNKNOWNS_IF_LISTED = 64, 150
_BATCH = 1024  # models at a time, so that their arrays stay in the processor's cache


class Proofs(NamedTuple):
    """Verified certificates of one `kind` for some `models`, with one array for each of that kind's fields."""

    kind: type[Certificate]
    models: Array
    fields: tuple[Array, ...]


Found: TypeAlias = Iterator[Proofs]


class Stability:
    """Decides stability on one threefold. Threads may share it."""

    def __init__(self, threefold: Threefold) -> None:
        h = self._h = threefold.h
        self._intersections = threefold.intersections
        self._forms = np.array(threefold.slope_forms).T.copy()
        # Multiples of irrational numbers, modulo 1, spread evenly and need no random generator.
        starts = np.exp(-4 * (np.outer(np.arange(_STARTS), np.sqrt(np.arange(h) + math.pi)) % 1))
        most = max(n for n in range(1, 33) if n**h <= _SMALL_POINTS)
        self._small = np.array(sorted(product(range(1, most + 1), repeat=h), key=lambda t: (max(t), sum(t))))
        self._small_slopes = np.einsum("rst,is,it->ri", self._intersections, self._small, self._small) * 1.0
        degrees = [d for d in range(1, _LARGEST_DEGREE + 1) if math.comb(h + d + 1, d + 2) <= _MOST_MONOMIALS]
        polynomial = [partial(self._polynomial_weights, degree) for degree in degrees]
        self._searches: list[Callable[[Array], Found]] = [
            self._constant_weights,
            self._small_points,
            partial(self._newton, starts[:_FIRST_STARTS]),
            *polynomial[:1],
            partial(self._newton, starts[_FIRST_STARTS:]),
            *polynomial[1:],
        ]

    def decide(self, bundles: Sequence[Sequence[int]]) -> Certificate | None:
        """A verified certificate for one sum of bundles, or None if neither kind is found."""
        return self.decide_all(np.array([bundles], dtype=np.int64))[0]

    def decide_all(self, charges: Array) -> list[Certificate | None]:
        """`decide` for each of many sums."""
        certificates: list[Certificate | None] = [None] * len(charges)
        for kind, models, fields in self.prove(charges):
            for model, *values in zip(models.tolist(), *(field.tolist() for field in fields), strict=True):
                certificates[model] = kind(*values)
        return certificates

    def slopes(self, charges: Array) -> Array:
        """The matrix d_rst k^r of each bundle."""
        flat = exact_product(charges.reshape(-1, self._h), self._intersections.reshape(self._h, -1))
        return flat.reshape(*charges.shape, self._h)

    def prove(self, charges: Array) -> list[Proofs]:
        """The certificates of many sums, as arrays. An undecided sum is in none of them."""
        # Threads gain nothing on these small products, and keep every core busy while they wait for the next.
        with _thread_pools().limit(limits=1, user_api="blas"):
            return list(self._proofs(charges))

    def _proofs(self, charges: Array) -> Found:
        is_open = np.ones(len(charges), dtype=bool)
        for first, search in product(range(0, len(charges), _BATCH), self._searches):
            pending = first + np.flatnonzero(is_open[first : first + _BATCH])
            for kind, models, fields in search(charges[pending]) if len(pending) else ():
                if len(models):
                    is_open[pending[models]] = False
                    yield Proofs(kind, pending[models], fields)

    def _constant_weights(self, charges: Array) -> Found:
        rows = exact_product(charges.reshape(-1, self._h), self._forms).reshape(*charges.shape[:2], -1)
        weights = _combinations(rows)
        held = np.flatnonzero(combinations_hold(rows, weights))
        yield Proofs(PositiveCombination, held, (0 * held, weights[held]))

    def _polynomial_weights(self, degree: int, charges: Array) -> Found:
        most_unknowns = _MOST_UNKNOWNS_IF_LISTED if self._h <= MOST_ROWS_LISTED else _MOST_UNKNOWNS
        for i, slopes in enumerate(self.slopes(charges * independent_bundles(charges)[:, :, None])):
            rows = multiples(slopes, degree)
            rows, used = rows[:, rows.any(axis=0)], rows.any(axis=1)
            weights = np.zeros((1, len(rows)), dtype=np.int64)
            weights[:, used] = _combinations(rows[None, used])
            holds = combinations_hold(rows[None], weights)[0]
            if not holds and 0 < np.count_nonzero(weights) <= most_unknowns:
                weights = _exact_weights(rows, weights[0] / abs(weights).max())[None]
                holds = combinations_hold(rows[None], weights)[0]
            if holds:
                yield Proofs(PositiveCombination, np.array([i]), (np.array([degree]), weights))

    def _small_points(self, charges: Array) -> Found:
        # Where all slopes vanish, so does this one mixture of them. It seldom does elsewhere.
        mixture = _MIXING_BASE ** np.arange(charges.shape[1]) @ charges
        vanishes = mixture @ self._small_slopes == 0
        if len(hopeful := np.flatnonzero(vanishes.any(axis=1))):
            points = self._small[vanishes[hopeful].argmax(axis=1)]
            held = points_hold(self.slopes(charges[hopeful]), points)
            yield Proofs(ExactPoint, hopeful[held], (points[held],))

    def _newton(self, starts: Array, charges: Array) -> Found:
        """Each model's slopes are solved for its independent bundles, so models of one rank go together."""
        basis = independent_bundles(charges)
        ranks = basis.sum(axis=1)
        for rank in set(ranks.tolist()) - {0}:
            models = np.flatnonzero(ranks == rank)
            bundles = np.nonzero(basis[models])[1].reshape(-1, rank)
            slopes, tried = (
                self.slopes(charges[models[:, None], bundles]),
                np.zeros(len(models), dtype=np.int64),
            )
            while len(models):
                points, directions = _points(slopes, starts, tried)
                # A point is open while it has been found, but no certificate near it holds.
                is_open = points.min(axis=1) > 0
                at, whole = _rational_points(slopes, points)
                is_open[at] = False
                yield Proofs(ExactPoint, models[at], (whole,))
                for length in _EDGE_LENGTHS:
                    if len(at := np.flatnonzero(is_open)):
                        centres, edges = _integers(points[at] * UNIT), _integers(directions[at] * length)
                        held = enclosures_hold(slopes[at], centres, edges)
                        is_open[at[held]] = False
                        yield Proofs(
                            Enclosure, models[at[held]], (bundles[at[held]], centres[held], edges[held])
                        )
                models, bundles, slopes, tried = (x[is_open] for x in (models, bundles, slopes, tried))


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


@lru_cache(8)
def stability_on(threefold: Threefold) -> Stability:
    return Stability(threefold)


def _combinations(rows: Array) -> Array:
    count, n, m = rows.shape
    weights, tableau = np.zeros((count, n)), np.empty((n + 2, m + 2))
    labels = np.empty(n + m + 1, dtype=np.int64)
    run_compiled(
        find_combinations,
        np.array(rows, float, order="C"),
        _SIMPLEX_WORK // tableau.size,
        weights,
        tableau,
        labels,
    )
    whole = _integers(weights)
    return np.asarray(whole // np.maximum(1, np.gcd.reduce(whole, axis=1, keepdims=True)))


def _exact_weights(rows: Array, rough: Array) -> Array:
    """Find weights that are too large for floats again, from which weights and coefficients are zero."""
    used = np.flatnonzero(abs(rough) > _ROUNDING)
    tight = rows[used][:, abs(rough @ rows) < _ROUNDING].T
    # Most of these equations follow from the others, and pivoting in floats picks enough of them.
    tight = tight[qr(tight.T, mode="r", pivoting=True)[1][: len(used) - 1]] if len(tight) else tight
    weights = np.zeros(len(rows), dtype=object)
    for solution in DomainMatrix(tight.tolist(), tight.shape, ZZ).to_sparse().nullspace().to_list()[:1]:
        weights[used] = [int(x) for x in solution]
        weights //= math.gcd(*weights) * (1 if (weights @ rows).sum() > 0 else -1)
    return weights


def _points(slopes: Array, starts: Array, tried: Array) -> tuple[Array, Array]:
    """What `find_points` finds, with the largest entry of each direction scaled to 1."""
    count, n, h, _ = slopes.shape
    points, directions, scratch = np.empty((count, h)), np.zeros((count, n, h)), np.empty((n + 1, h + 1))
    run_compiled(find_points, slopes.astype(float, order="C"), starts, tried, points, directions, scratch)
    with np.errstate(invalid="ignore"):
        directions /= abs(directions).max(axis=2, keepdims=True)
    return points, np.where(np.isfinite(directions), directions, 0.0)


def _rational_points(slopes: Array, points: Array) -> tuple[Array, Array]:
    """Which points are exact solutions with a small denominator, and their multiples that are whole."""
    denominators = np.arange(1.0, _LARGEST_DENOMINATOR + 1)
    # The sum of the entries tells cheaply which points are worth a closer look.
    at = np.flatnonzero(
        _is_whole(np.outer(points.sum(axis=1), denominators)).any(axis=1) & points.all(axis=1)
    )
    if not len(at):
        return at, at
    fits = _is_whole(points[at, None] * denominators[:, None]).all(axis=2)
    whole = _integers(points[at] * denominators[fits.argmax(axis=1), None])
    held = points_hold(slopes[at], whole)
    return at[held], whole[held]


def _is_whole(array: Array) -> Array:
    return np.asarray(abs(array - np.rint(array)) < _ROUNDING)


def _integers(array: Array) -> Array:
    return np.asarray(np.rint(array).astype(np.int64))
