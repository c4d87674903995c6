"""Polynomials on a product of projective spaces, with coefficients modulo a prime.

The monomials of given degrees are numbered like the entries of an array with one axis for each row.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from branewalk.landscape.arrays import Integers

Degrees = tuple[int, ...]

_BITS = 21  # three positions share one 64-bit integer
MOST_MONOMIALS = 2**_BITS


class Polynomial(NamedTuple):
    degrees: Degrees
    coefficients: Integers


def monomial_counts(dimensions: Sequence[int], degrees: Sequence[int]) -> list[int]:
    return [math.comb(n + d, n) for n, d in zip(dimensions, degrees, strict=True)]


def multiplication(
    dimensions: Degrees, source: Sequence[int], factor: Degrees, dual: Sequence[bool]
) -> Integers:
    """Three rows of positions: a monomial of the degrees `source`, one of `factor`, and their product.

    In a row that is `dual`, the source holds inverse monomials, so multiplying lowers its degree. Products
    that are no inverse monomial count as zero, and are left out.
    """
    packed = np.zeros(1, dtype=np.int64)
    strides = [1, 1 << _BITS, 1 << 2 * _BITS]
    for n, d, q, is_dual in zip(dimensions[::-1], source[::-1], factor[::-1], dual[::-1], strict=True):
        if d or q:
            table, sizes = _row_multiplication(n, d, q, is_dual)
            packed = ((table @ strides)[:, None] + packed).ravel()
            strides = [stride * size for stride, size in zip(strides, sizes, strict=True)]
    return np.asarray(packed >> np.array([[0], [_BITS], [2 * _BITS]]) & MOST_MONOMIALS - 1)


@cache
def _row_multiplication(n: int, d: int, q: int, dual: bool) -> tuple[Integers, list[int]]:
    """The same for one projective space, as three columns, with the number of monomials in each."""
    if dual:
        table, sizes = _row_multiplication(n, d - q, q, False)
        return table[:, ::-1].copy(), sizes[::-1]
    left, right, products = (list(combinations_with_replacement(range(n + 1), x)) for x in (d, q, d + q))
    number = {monomial: i for i, monomial in enumerate(products)}
    triples = [(i, j, number[tuple(sorted(x + y))]) for i, x in enumerate(left) for j, y in enumerate(right)]
    return np.array(triples), [len(left), len(right), len(products)]


def determinant(dimensions: Degrees, equations: Sequence[Polynomial], row: int, prime: int) -> Polynomial:
    """The determinant of the coefficients of n + 1 equations that are linear in the coordinates of one Pⁿ.

    It is a polynomial in the other rows. Laplace's expansion builds it up from the minors of the first equations.
    """
    degrees = (0,) * len(dimensions)
    minors: dict[tuple[int, ...], Integers] = {(): np.ones(1, dtype=np.int64)}
    for size, equation in enumerate(equations, 1):
        tensor = equation.coefficients.reshape(monomial_counts(dimensions, equation.degrees))
        entries = np.moveaxis(tensor, row, 0).reshape(len(equations), -1)
        factor = tuple(0 if r == row else q for r, q in enumerate(equation.degrees))
        source, by, product = multiplication(dimensions, degrees, factor, [False] * len(dimensions))
        degrees = tuple(d + q for d, q in zip(degrees, factor, strict=True))
        smaller, minors = minors, {}
        for columns in combinations(range(len(equations)), size):
            minors[columns] = total = np.zeros(
                math.prod(monomial_counts(dimensions, degrees)), dtype=np.int64
            )
            for place, column in enumerate(columns):
                terms = smaller[columns[:place] + columns[place + 1 :]][source] * entries[column, by] % prime
                np.add.at(total, product, (-1) ** place * terms)
            total %= prime
    return Polynomial(degrees, *minors.values())
