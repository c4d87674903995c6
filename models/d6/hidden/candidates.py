"""Finite lists of cycles, one of which every hidden sector must hold.

`rest` is what the branes so far leave of the four tadpoles. `rays` span the cone of the inverse moduli 1/U at which
those branes are supersymmetric.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import product
from operator import mul
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sympy import divisors

from branewalk.landscape.arrays import Integers
from branewalk.models.d6.charges import Orientifold, charges
from branewalk.models.d6.cycles import is_cycle

Vector: TypeAlias = tuple[int, ...]

# Up to the image and to flips of two tori, these signs make X_0, X_1, X_2 or X_3 the only negative entry.
_SIGNS = ((-1, 1, -1, 1, -1, 1), (1, -1, 1, 1, 1, 1), (1, 1, 1, -1, 1, 1), (1, 1, 1, 1, 1, -1))
# For each wrapping number n1, l1, n2, l2, n3, l3: the two entries of X of which it is a factor.
_PLANES_OF = ((0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2))
_UNBOUNDED = 2**62
# Times an entry of Y that lacks the free number, a ray below this fits 64 bits.
_LARGEST_MACHINE_RAY = 2**48


class TooMany(Exception):
    """Listing the hidden sectors would take more work than is allowed."""


class Cycle(NamedTuple):
    wrapping: Vector
    X: Vector
    Y: Vector
    odd: int


class _Series(NamedTuple):
    """Cycles of kind A in which one wrapping number, m, is free. Each array has a row for each series.

    `planes` holds I, J, K, L, where X_I is negative, X_I and X_J are multiples of m, and X_K, X_L <= T. In that
    order, `X` and `Y` hold the sizes of the charges at m = 1.
    """

    wrapping: Integers
    free: Integers
    planes: Integers
    X: Integers
    Y: Integers


def kind_a(orientifold: Orientifold, rest: Vector, rays: Collection[Vector], most: int) -> Iterator[Cycle]:
    """If a hidden sector has cycles with a negative X, then one of them is among these."""
    series = _series(orientifold)
    low, high = _range_in_cone(series, rays)
    # Each cycle is met in the series in which X_J is its largest entry.
    low = np.maximum(low, -(-series.X[:, 2:].max(axis=1) // series.X[:, 1]))
    possible = np.flatnonzero(low <= high)
    series, low = _Series(*(column[possible] for column in series)), low[possible]
    high = np.minimum(
        high[possible], _largest_needed(series.X, np.array(rest)[series.planes], orientifold.tadpole)
    )
    counts = np.maximum(high - low + 1, 0)
    if counts.sum() > most:
        raise TooMany
    rows = np.repeat(np.arange(len(counts)), counts)
    each = np.arange(len(rows))
    wrappings = series.wrapping[rows]
    wrappings[each, series.free[rows]] *= low[rows] + each - (np.cumsum(counts) - counts)[rows]
    left = np.array(rest)[:, None] - np.array(charges(list(wrappings.T))[0])
    has_room = (left.min(axis=0) >= 0) | ((left > 0).sum(axis=0) == 3)
    for wrapping in map(tuple, wrappings[has_room].tolist()):
        if _is_closed(orientifold, wrapping):
            yield _cycle(wrapping)


def kind_b(orientifold: Orientifold, rest: Vector) -> list[Cycle]:
    """Every cycle with two positive X and two zeros that fits in `rest`."""
    return [
        cycle
        for along, (i, j) in enumerate(_PLANES_OF)
        for first, second in product(range(1, rest[i] + 1), range(1, rest[j] + 1))
        for cycle in _kind_b_with(orientifold, along, first, second)
    ]


def odd_entries(Y: Sequence[int]) -> int:
    """One bit for each."""
    return sum((entry & 1) << i for i, entry in enumerate(Y))


@cache
def _kind_b_with(orientifold: Orientifold, along: int, first: int, second: int) -> list[Cycle]:
    """The cycles whose two X are `first` and `second`, and whose wrapping number `along` has a zero beside it."""
    length = 1 << orientifold.tilted[along // 2]
    if first % length or second % length:
        return []
    # The X that these signs would make negative is zero here.
    signs = _SIGNS[_PLANES_OF[along ^ 1][0]]
    wrappings = (
        tuple(map(mul, signs, _sizes(along, length, 0, a, b)))
        for a, b in product(_factors(first // length), _factors(second // length))
    )
    return [_cycle(wrapping) for wrapping in wrappings if _is_closed(orientifold, wrapping)]


def _largest_needed(X: Integers, R: Integers, tadpole: int) -> Integers:
    """For each series, the largest of the manual's three bounds on m. X and R are in the order I, J, K, L."""
    largest: Integers = np.maximum(R[:, 1] // X[:, 1], tadpole)
    spare = np.clip(R[:, 2:] - X[:, 2:], 0, tadpole).prod(axis=1)
    paired = np.flatnonzero(spare)
    a, b = _slopes(tadpole)
    gap = b * X[paired, 1] - a * X[paired, 0]
    bounds = (b * R[paired, 1] + a * R[paired, 0]) // np.maximum(gap, 1)
    largest[paired] = np.maximum(
        largest[paired], bounds.max(axis=0, where=(gap > 0) & (a * b <= spare[paired]), initial=0)
    )
    return largest


@cache
def _slopes(tadpole: int) -> Integers:
    """The coprime a and b with `a b <= T²`, as two columns."""
    pairs = [pair for n in range(1, tadpole**2 + 1) for pair in _factors(n) if math.gcd(*pair) == 1]
    return np.array(pairs).T[..., None]


def _range_in_cone(series: _Series, rays: Collection[Vector]) -> tuple[Integers, Integers]:
    """The least and the greatest m that can be supersymmetric: `m (Y_K v_K + Y_L v_L) = Y_I v_I - Y_J v_J`."""
    kind: Any = np.int64 if max(map(max, rays)) < _LARGEST_MACHINE_RAY else object
    terms = np.array(list(rays), dtype=kind)[:, series.planes] * series.Y
    above, below = terms[..., 0] - terms[..., 1], terms[..., 2] + terms[..., 3]
    divisor = np.maximum(below, 1)
    low = np.where(below > 0, -(-above // divisor), np.where(above < 0, 1, _UNBOUNDED))
    high = np.where(below > 0, above // divisor, np.where(above > 0, _UNBOUNDED, 0))
    return (
        np.clip(low.min(axis=0), 1, _UNBOUNDED).astype(np.int64),
        np.clip(high.max(axis=0), 0, _UNBOUNDED).astype(np.int64),
    )


@cache
def _series(orientifold: Orientifold) -> _Series:
    rows = []
    for free, pair in enumerate(_PLANES_OF):
        # The number beside the free one is the common factor of X_K and X_L.
        others = _PLANES_OF[free ^ 1]
        tori = [torus for torus in range(3) if torus != free // 2]
        for common in range(1, orientifold.tadpole + 1):
            factors = [each for n in range(1, orientifold.tadpole // common + 1) for each in _factors(n)]
            for sizes in (_sizes(free ^ 1, common, 1, a, b) for a, b in product(factors, repeat=2)):
                if all(is_cycle(sizes[2 * t], sizes[2 * t + 1], orientifold.tilted[t]) for t in tori):
                    for planes in (pair + others, pair[::-1] + others):
                        wrapping = list(map(mul, _SIGNS[planes[0]], sizes))
                        X, Y = ([abs(charge[i]) for i in planes] for charge in charges(wrapping))
                        rows.append((wrapping, free, planes, X, Y))
    return _Series(*(np.array(column, dtype=np.int64) for column in zip(*rows, strict=True)))


def _sizes(place: int, common: int, beside: int, first: Vector, second: Vector) -> list[int]:
    """The sizes of six wrapping numbers, from the factors of two X: the `common` one, and two more of each."""
    others = [p for plane in _PLANES_OF[place] for p in range(6) if p != place and plane in _PLANES_OF[p]]
    sizes = {place: common, place ^ 1: beside, **dict(zip(others, first + second, strict=True))}
    return [sizes[p] for p in range(6)]


def _factors(number: int) -> list[Vector]:
    return [(divisor, number // divisor) for divisor in divisors(number)]


def _is_closed(orientifold: Orientifold, wrapping: Vector) -> bool:
    return all(map(is_cycle, wrapping[::2], wrapping[1::2], orientifold.tilted))


def _cycle(wrapping: Vector) -> Cycle:
    X, Y = charges(wrapping)
    return Cycle(wrapping, X, Y, odd_entries(Y))
