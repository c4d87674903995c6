"""In compiled code: list the pairs of each half whose sum is in a slice, and match them by a hash table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.shared.row_test import RowTest, violation
from branewalk.agents.splitting.lists import PartList
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined

# The columns of a list of pairs.
VALUE, TAG, OUTER, INNER = range(4)
_MOST_COMPARED = 2**20  # in one call, so that the search can stop in time
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Table(NamedTuple):
    """The left half's pairs, in chains. Pairs are hashed by their tag and by the cell `value >> shift`."""

    pairs: Integers
    marks: NDArray[np.uint16]  # a bit for each sixteenth of a bucket, which answers most look-ups quickly
    heads: NDArray[np.int32]  # for each bucket, one more than its first pair; the length is a power of two
    links: NDArray[np.int32]  # for each pair, one more than the next of its chain


@inlined
def list_pairs(
    outer: PartList, inner: PartList, low: int, high: int, cursor: Integers, pairs: Integers
) -> int:
    """Write the pairs whose sum is from `low` to `high`, and return how many there are.

    `cursor` holds the rows at which to go on when `pairs` is full, and counts the pairs looked at.
    """
    count, start, stop = 0, len(inner.values), len(inner.values)
    for a in range(cursor[0], len(outer.values)):
        value, tag, order = outer.values[a], outer.tags[a], outer.orders[a]
        start = _first_at_least(inner.values, low - value, start)
        stop = _first_at_least(inner.values, high - value + 1, stop)
        first = max(start, cursor[1])
        end = min(stop, first + len(pairs) - count)
        for b in range(first, end):
            pair, row = pairs[np.uint64(count)], np.uint64(b)
            pair[VALUE], pair[TAG], pair[OUTER], pair[INNER] = (
                value + inner.values[row],
                tag + inner.tags[row],
                a,
                b,
            )
            count += order + inner.orders[row] <= 0
        cursor[1], cursor[2] = 0, cursor[2] + 1 + end - first
        if end < stop:
            cursor[0], cursor[1] = a, end
            return count
    cursor[0] = len(outer.values)
    return count


@inlined
def _first_at_least(values: Integers, wanted: int, stop: int) -> int:
    """Bisection, for an answer that is at most `stop` and usually near it."""
    stride = 1
    while stride <= stop and values[stop - stride] >= wanted:
        stop, stride = stop - stride, 2 * stride
    start = max(stop - stride + 1, 0)
    while start < stop:
        middle = (start + stop) >> 1
        start, stop = (start, middle) if values[middle] >= wanted else (middle + 1, stop)
    return stop


@inlined
def fill(table: Table, count: int, shift: int) -> None:
    for bucket in range(len(table.heads)):
        table.heads[bucket] = table.marks[bucket] = 0
    for n in range(count):
        place, mark = _bucket(table, table.pairs[n, VALUE] >> shift, table.pairs[n, TAG])
        table.marks[place] |= mark
        table.links[n], table.heads[place] = table.heads[place], n + 1


@inlined
def _bucket(table: Table, cell: int, tag: int) -> tuple[np.uint64, np.uint64]:
    key = np.uint64(cell + tag) * _MIXER
    return key >> np.uint64(36) & np.uint64(len(table.heads) - 1), np.uint64(1) << (key >> np.uint64(60))


@inlined
def sift(table: Table, right: Integers, window: tuple[int, int, int]) -> int:
    """Move the right pairs that may have a partner to the front, and return their number."""
    low, high, shift = window
    count = 0
    for n in range(len(right)):
        value, tag = right[n, VALUE], right[n, TAG]
        first, first_mark = _bucket(table, low - value >> shift, -tag)
        last, last_mark = _bucket(table, high - value >> shift, -tag)
        if table.marks[first] & first_mark | table.marks[last] & last_mark:
            for column in range(4):
                right[count, column] = right[n, column]
            count += 1
    return count


@inlined
def match(
    table: Table,
    right: Integers,
    window: tuple[int, int, int],
    parts: tuple[PartList, ...],
    test: RowTest,
    cursor: Integers,
    found: Integers,
) -> int:
    """Write the points whose halves add up to a value in the window and that pass the test; return how many.

    `window` is its two ends and the table's shift. `cursor` holds the right pair, the cell and the left pair at
    which to go on, and then a count of the pairs compared. It stops when `found` is full or that count is large.
    """
    low, high, shift = window
    count, compared, link = 0, 0, cursor[2]
    for n in range(cursor[0], len(right)):
        least, most, tag = low - right[n, VALUE], high - right[n, VALUE], -right[n, TAG]
        cell = cursor[1] if link else least >> shift
        while cell <= most >> shift:
            link = link or table.heads[_bucket(table, cell, tag)[0]]
            while link:
                if count == len(found) or compared > _MOST_COMPARED:
                    cursor[0], cursor[1], cursor[2], cursor[3] = n, cell, link, compared
                    return count
                left = table.pairs[link - 1]
                if least <= left[VALUE] <= most and left[TAG] == tag and left[VALUE] >> shift == cell:
                    for part in range(4):
                        _place(parts[part], (left if part < 2 else right[n])[OUTER + part % 2], test.memory)
                    compared += test.cost
                    if violation(test) == 0:
                        for i in range(found.shape[1]):
                            found[count, i] = test.memory[i]
                        count += 1
                link, compared = table.links[link - 1], compared + 1
            cell += 1
    cursor[0], cursor[3] = len(right), compared
    return count


@inlined
def _place(part: PartList, row: int, point: Integers) -> None:
    for column in range(len(part.positions)):
        point[part.positions[column]] = part.rows[row, column]
