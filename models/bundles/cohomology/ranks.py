"""The rank of a sparse matrix modulo a prime, by Gaussian elimination in two phases.

Rows that begin in different columns are independent as they stand, and stay sparse. In a matrix of
multiplication by polynomials, most rows are of that kind. The others are reduced by them, and only what
then remains is treated as a dense matrix.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.cache import run_compiled
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.waiting import interruptibly
from branewalk.models.bundles.certificates import Array

PRIMES = (16_777_213, 16_777_199)
"""Below 2²⁴, so that `LONGEST_SIDE` products can be added up in 64 bits before they are reduced."""
LONGEST_SIDE = 30_000

_RESIDUE = 2**24 - 1  # a mask that changes nothing, but lets the compiler multiply several residues at once
_TOGETHER = 8  # rows that are reduced side by side, so that a pivot row is fetched once for all of them
_QUICK = 1000  # a matrix of this width is done before anyone can press Ctrl-C


class Sparse(NamedTuple):
    """Row i has the entries `starts[i]` to `starts[i + 1]` of `columns` and `values`."""

    starts: Integers
    columns: Integers
    values: Integers


def rank(rows: Integers, columns: Integers, values: Integers, prime: int, most: int) -> int:
    """The rank of the matrix with these entries, or `most` if that is less. No position may come twice."""
    kept = np.flatnonzero(values)
    if not len(kept):
        return 0
    width = int(columns.max()) + 1
    kept = kept[np.argsort((rows * width + columns)[kept])]
    rows = rows[kept]
    starts = np.concatenate([[0], np.flatnonzero(rows[1:] != rows[:-1]) + 1, [len(rows)]])
    matrix = Sparse(starts, columns[kept], values[kept] % prime)
    first_columns, numbers = matrix.columns[starts[:-1]], np.arange(len(starts) - 1)
    leaders = np.full(width, -1)
    leaders[first_columns] = numbers
    rest, free = numbers[leaders[first_columns] != numbers], np.flatnonzero(leaders < 0)
    found = width - len(free)
    if found >= most:
        return most
    sparse, dense = np.empty((width, _TOGETHER), np.int64), np.empty((_TOGETHER, len(free)), np.int64)
    pivots, places = np.empty((most - found, len(free)), np.uint32), np.empty(most - found, np.int64)
    work = partial(
        run_compiled, _rank_of_rest, matrix, leaders, rest, free, prime, sparse, dense, pivots, places
    )
    return found + int(work() if width < _QUICK else interruptibly(work))


@inlined
def _rank_of_rest(
    matrix: Sparse,
    leaders: Integers,
    rest: Integers,
    free: Integers,
    prime: int,
    sparse: Integers,
    dense: Integers,
    pivots: Array,
    places: Integers,
) -> int:
    """What the rows `rest` add to the rank, up to `len(pivots)`.

    `leaders` has a row that begins in each column, or -1 in the columns that are `free`. The last four
    arrays are scratch: each of `pivots` is zero before its column in `places`, and -1 there.
    """
    for row in leaders:
        if row >= 0:
            values = matrix.values[matrix.starts[row] : matrix.starts[row + 1]]
            _scale(values, values, prime)
    count = 0
    for first in range(0, len(rest), _TOGETHER):
        _reduce_by_leaders(matrix, leaders, rest[first : first + _TOGETHER], prime, sparse)
        for j in range(len(free)):
            for b in range(_TOGETHER):
                dense[b, j] = sparse[free[j], b]
        for i in range(count):
            for b in range(_TOGETHER):
                _eliminate(dense[b, places[i] :], pivots[i, places[i] :], prime)
        for b in range(_TOGETHER):
            place = 0
            while place < len(free) and dense[b, place] % prime == 0:
                place += 1
            if place < len(free):
                _scale(dense[b, place:], pivots[count, place:], prime)
                for later in range(b + 1, _TOGETHER):
                    _eliminate(dense[later, place:], pivots[count, place:], prime)
                places[count] = place
                count += 1
                if count == len(pivots):
                    return count
    return count


@inlined
def _reduce_by_leaders(
    matrix: Sparse, leaders: Integers, rows: Integers, prime: int, sparse: Integers
) -> None:
    """Make each column of `sparse` one of the `rows`, cleared wherever a leader begins."""
    for column in range(len(leaders)):
        for b in range(_TOGETHER):
            sparse[column, b] = 0
    for b in range(len(rows)):
        for entry in range(matrix.starts[rows[b]], matrix.starts[rows[b] + 1]):
            sparse[matrix.columns[entry], b] = matrix.values[entry]
    for column in range(len(leaders)):
        leader, factors, any_factor = leaders[column], sparse[column], 0
        for b in range(_TOGETHER if leader >= 0 else 0):
            factors[b] %= prime
            any_factor |= factors[b]
        if any_factor:
            for entry in range(matrix.starts[leader] + 1, matrix.starts[leader + 1]):
                target, value = sparse[matrix.columns[entry]], matrix.values[entry] & _RESIDUE
                for b in range(len(target)):
                    target[b] += (factors[b] & _RESIDUE) * value


@inlined
def _eliminate(row: Integers, pivot: Array, prime: int) -> None:
    """Clear the first entry of `row` with a `pivot` that begins with -1."""
    factor = row[0] % prime & _RESIDUE
    for j in range(len(row) if factor else 0):
        row[j] += factor * (pivot[j] & _RESIDUE)


@inlined
def _scale(row: Integers, scaled: Array, prime: int) -> None:
    """Write the multiple of `row` that begins with -1. The inverse is a power, by Fermat's little theorem."""
    factor, square, exponent = prime - 1, row[0] % prime, prime - 2
    while exponent:
        factor = factor * square % prime if exponent & 1 else factor
        square, exponent = square * square % prime, exponent >> 1
    for j in range(len(row)):
        scaled[j] = row[j] % prime * factor % prime
