"""Proofs that sums of line bundles are stable or unstable, and their verification in exact arithmetic.

The slope of bundle a at the Kähler point t is `t @ slopes[a] @ t`, with `slopes[a] = d_rst k_a^r`. The
functions that verify take many models at once: the first axis of each array counts the models.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

UNIT = 10**12
"""An enclosure's centre and edges count in steps of 1 / UNIT."""


@dataclass(frozen=True)
class ExactPoint:
    """Stable: every slope is zero at this positive integer point."""

    point: list[int]


@dataclass(frozen=True)
class Enclosure:
    """Stable: every slope is zero at some `centre + Σ y_i edges[i]` with all |y_i| ≤ 1, inside the cone.

    The slope of bundle `bundles[i]` is negative on the face y_i = -1 and positive on the face y_i = 1, so by
    the Poincaré–Miranda theorem these slopes have a common zero. The other bundles are their combinations.
    """

    bundles: list[int]
    centre: list[int]
    edges: list[list[int]]


@dataclass(frozen=True)
class PositiveCombination:
    """Unstable: Σ_a p_a(t) slope_a(t) is not zero and has no negative coefficient, so it has no zero t > 0.

    The p_a are forms of this `degree`. `weights` lists their coefficients, bundle by bundle, with the
    monomials in lexicographic order. At degree 0 they make a combination v of bundles with d_rst v^r ≥ 0.
    """

    degree: int
    weights: list[int]


Certificate: TypeAlias = ExactPoint | Enclosure | PositiveCombination


def exact_product(left: Array, right: Array) -> Array:
    """`left @ right`, on unbounded integers wherever 64 bits might not do. 64-bit entries stay below 2⁵⁸."""
    terms = left.shape[-1]
    bound = math.prod(int(abs(x).max(initial=0)) for x in (left, right)) * terms
    if left.dtype == right.dtype == np.int64:
        rough = left.astype(float) @ right.astype(float)
        if bound < 2**53:  # floats hold every partial sum exactly
            return np.asarray(rough.astype(np.int64))
        # Unsigned arithmetic is right modulo 2⁶⁴, and the floats with their rounding error show that this is all.
        if abs(rough).max() + bound * (terms + 2) * 2.0**-52 < 2**58:
            return np.asarray((left.view(np.uint64) @ right.view(np.uint64)).view(np.int64))
    return np.asarray(left.astype(object) @ right.astype(object))


def independent_bundles(charges: Array) -> Array:
    """Which bundles of each model are no combination of its earlier ones, by elimination free of fractions."""
    models, bundles = np.arange(len(charges)), charges.shape[1]
    # Every entry that arises is a minor, and two of those are multiplied. Hadamard's inequality bounds them.
    fits = (int(abs(charges).max(initial=0)) ** 2 * bundles) ** (bundles - 1) < 2**62
    rows = charges.astype(np.int64 if fits else object)
    divisor = np.ones((len(rows), 1, 1), dtype=rows.dtype)
    for a in range(bundles - 1):
        column = (rows[:, a] != 0).argmax(axis=1)
        pivot = rows[models, a, column][:, None, None]
        pivot = np.where(pivot != 0, pivot, divisor)
        later = pivot * rows[:, a + 1 :] - rows[models, a + 1 :, column][:, :, None] * rows[:, a, None]
        rows[:, a + 1 :], divisor = later // divisor, pivot
    return np.asarray((rows != 0).any(axis=2))


def points_hold(slopes: Array, points: Array) -> Array:
    """Verify `ExactPoint`s."""
    values = exact_product(_gradients(slopes, points), points[:, :, None])
    return np.asarray((points > 0).all(axis=1) & (values == 0).all(axis=(1, 2)))


def enclosures_hold(slopes: Array, centres: Array, edges: Array) -> Array:
    """Verify `Enclosure`s, each with one edge for each of its slopes."""
    reach = abs(edges).sum(axis=1)
    gradients = _gradients(slopes, centres)
    # On the face y_i = ±1, slope i is constant + 2 Σ_j linear[i, j] y_j, plus at most `quadratic`.
    constant = exact_product(gradients, centres[:, :, None])[:, :, 0]
    linear = exact_product(gradients, edges.transpose(0, 2, 1))
    sizes = abs(slopes).sum(axis=(2, 3))
    quadratic = exact_product(sizes[:, :, None], reach.max(axis=1)[:, None, None] ** 2)[:, :, 0]
    own = np.diagonal(linear, axis1=1, axis2=2)
    changes_sign = 2 * own > abs(constant) + 2 * (abs(linear).sum(axis=2) - abs(own)) + quadratic
    return np.asarray((centres > reach).all(axis=1) & changes_sign.all(axis=1))


def combinations_hold(rows: Array, weights: Array) -> Array:
    """Verify `PositiveCombination`s. `rows` are `multiples`, or their distinct columns up to positive factors."""
    coefficients = exact_product(weights[:, None], rows)[:, 0]
    return np.asarray((coefficients >= 0).all(axis=1) & (coefficients > 0).any(axis=1))


def _gradients(slopes: Array, points: Array) -> Array:
    count, n, h, _ = slopes.shape
    return exact_product(slopes.reshape(count, n * h, h), points[:, :, None]).reshape(count, n, h)


def multiples(slopes: Array, degree: int) -> Array:
    """For one model, a row of coefficients for each slope times each monomial of this degree."""
    n, h, _ = slopes.shape
    places, (s, t) = _product_places(h, degree)
    rows = np.zeros((n, len(places), math.comb(h + degree + 1, degree + 2)), dtype=np.int64)
    rows[:, np.arange(len(places))[:, None], places] = (slopes[:, s, t] * (1 + (s != t)))[:, None]
    return rows.reshape(n * len(places), -1)


@cache
def _product_places(h: int, degree: int) -> tuple[Array, Array]:
    """The numbers of the products of each monomial with each t^s t^t, and those pairs s ≤ t."""
    number = {monomial: i for i, monomial in enumerate(combinations_with_replacement(range(h), degree + 2))}
    pairs = list(combinations_with_replacement(range(h), 2))
    monomials = combinations_with_replacement(range(h), degree)
    return np.array([[number[tuple(sorted(m + pair))] for pair in pairs] for m in monomials]), np.array(
        pairs
    ).T
