"""One pass over all points whose sum is in a window, cut into slices that fit in the processor's cache.

This is Schroeppel and Shamir's way to meet in the middle: the halves are never stored whole. A slice is a range
of the left half's value, and only the pairs of either half that belong to it are listed.
"""

from collections.abc import Callable, Iterator

import numpy as np

from branewalk.agents.shared.piece_runner import Piece
from branewalk.agents.shared.row_test import RowTest
from branewalk.agents.splitting import matching
from branewalk.agents.splitting.lists import Lists, PartList
from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.jit.cache import compiled

WORK_A_PAIR = 8
_WORK_A_CALL, _WORK_A_COMPARISON = 10_000, 3
_BINS = 512
# A slice costs a bisection for each outer row, so it should hold several pairs for each.
_FEWEST_PAIRS, _MOST_PAIRS, _PAIRS_AN_OUTER_ROW = 2**16, 2**21, 8
# Runs that end before their pass does should not all search the same slices, so seeds begin at different ones.
_SEEDS_APART, _SHARE_FOR_SEEDS = 251, 0.2
_MOST_FOUND = 2048


class Slices:
    """Histograms of the two halves, and from them slices with about equally many pairs each."""

    def __init__(self, lists: Lists, low: int, high: int, seed: int) -> None:
        self.lists = lists
        wanted = _PAIRS_AN_OUTER_ROW * max(map(_length, lists.parts[::2]))
        self.capacity = min(max(1 << wanted.bit_length(), _FEWEST_PAIRS), _MOST_PAIRS)
        self.count, self.pairs, self.density = 0, 0.0, 0.0
        """How many slices and pairs there are, and how many points have any one sum near the window's middle."""
        if low > high or not all(map(_length, lists.parts)):
            return
        low, high = low - lists.constant, high - lists.constant
        least, most = ([int(part.values[end]) for part in lists.parts] for end in (0, -1))
        self._first = max(sum(least[:2]), low - sum(most[2:]))
        self._stop = min(sum(most[:2]), high - sum(least[2:])) + 1
        if self._first < self._stop:
            self._edges = np.linspace(0, self._stop - self._first, _BINS + 1)
            left = np.diff(_pairs_below(lists.parts[:2], self._first, self._edges))
            right = -np.diff(_pairs_below(lists.parts[2:], (low + high) // 2 + 1 - self._first, -self._edges))
            self._cumulative = np.concatenate([[0], np.cumsum(left + right + 1e-3)])
            self.pairs = float(self._cumulative[-1])
            self.count = 1 + int(self.pairs / (0.8 * self.capacity))
            self.density = float(left @ right / self._edges[1])
            richest = np.argmax(left * right / (left + right + 1))
            shift = seed % _SEEDS_APART / _SEEDS_APART * _SHARE_FOR_SEEDS
            self._richest = int(self.count * (self._cumulative[richest] / self.pairs + shift))

    def ends(self, turn: int) -> tuple[int, int]:
        """A slice's least and greatest value. Turns go outwards from the slice with most matches for its work."""
        number = (self._richest + (turn // 2 if turn % 2 == 0 else -(turn + 1) // 2)) % self.count
        return self._edge(number), self._edge(number + 1) - 1

    def _edge(self, number: int) -> int:
        if number in (0, self.count):
            return self._stop if number else self._first
        edge = np.interp(self.pairs * number / self.count, self._cumulative, self._edges)
        return min(self._first + int(edge), self._stop)


def _length(part: PartList) -> int:
    return len(part.values)


def _pairs_below(half: list[PartList], origin: int, offsets: Reals) -> Reals:
    """Roughly how many pairs have a sum below `origin` plus each of the offsets."""
    outer, inner = (part.values - part.values[0] for part in half)
    width = int(max(outer[-1], inner[-1])) // _BINS + 1
    counts = np.convolve(np.bincount(outer // width).astype(float), np.bincount(inner // width))
    edges = width * np.arange(len(counts) + 1.0) + (width - 1) / 2
    origin -= sum(int(part.values[0]) for part in half)
    return np.asarray(np.interp(origin + offsets, edges, np.concatenate([[0], np.cumsum(counts)])))


class Matcher:
    """One worker's arrays for going through slices."""

    def __init__(self, slices: Slices, test: RowTest, coordinates: int) -> None:
        self._slices, self._parts, self._test = slices, tuple(slices.lists.parts), test
        left, self._right = np.empty((2, slices.capacity, 4), dtype=np.int64)
        heads, links = np.empty((2, slices.capacity), dtype=np.int32)
        self._table = matching.Table(left, np.empty(slices.capacity, dtype=np.uint16), heads, links)
        self._found = np.empty((_MOST_FOUND, coordinates), dtype=np.int64)
        cursor = np.zeros(4, dtype=np.int64)
        self._list_pairs = compiled(matching.list_pairs, *self._parts[:2], 0, 0, cursor, left)
        self._fill = compiled(matching.fill, self._table, 0, 0)
        self._sift = compiled(matching.sift, self._table, left, (0, 0, 0))
        self._match = compiled(
            matching.match, self._table, left, (0, 0, 0), self._parts, test, cursor, self._found
        )

    def pieces(self, turn: int, window: Callable[[], tuple[int, int]]) -> Iterator[Piece]:
        """Go through one slice. `window` gives the ends of the window, which may narrow on the way."""
        pending = [self._slices.ends(turn)]
        while pending:
            first, last = pending.pop()
            for count, is_last, steps in self._batches(self._parts[:2], first, last, self._table.pairs):
                yield Piece(self._found[:0], steps, _WORK_A_CALL + WORK_A_PAIR * steps)
                low, high = (end - self._slices.lists.constant for end in window())
                if not is_last and last - first > max(high - low, 0):
                    # Each further batch of the left half would go through the whole right half again.
                    middle = (first + last) // 2
                    pending += [(first, middle), (middle + 1, last)]
                    break
                if count and low <= high:
                    yield from self._matches(count, low, high, low - last, high - first)

    def _matches(self, count: int, low: int, high: int, first: int, last: int) -> Iterator[Piece]:
        # With cells wider than the window, a right pair has its partners in one cell, or seldom in two.
        shift = min((4 * (high - low)).bit_length(), 63)
        window = low, high, shift
        self._fill(self._table, count, shift)
        for size, _, steps in self._batches(self._parts[2:], first, last, self._right):
            yield Piece(self._found[:0], steps, _WORK_A_CALL + WORK_A_PAIR * steps)
            right = self._right[: self._sift(self._table, self._right[:size], window)]
            cursor = np.zeros(4, dtype=np.int64)
            while cursor[0] < len(right):
                found = self._match(self._table, right, window, self._parts, self._test, cursor, self._found)
                yield Piece(self._found[:found], found, _WORK_A_CALL + _WORK_A_COMPARISON * int(cursor[3]))

    def _batches(
        self, half: tuple[PartList, ...], first: int, last: int, pairs: Integers
    ) -> Iterator[tuple[int, bool, int]]:
        """Fill `pairs` again and again. Give their number, whether they are the last, and the pairs looked at."""
        outer, inner = half
        first = max(first, int(outer.values[0] + inner.values[0]))
        last = min(last, int(outer.values[-1] + inner.values[-1]))
        cursor = np.zeros(4, dtype=np.int64)
        while first <= last and cursor[0] < len(outer.values):
            cursor[2] = 0
            count = self._list_pairs(outer, inner, first, last, cursor, pairs)
            yield count, bool(cursor[0] == len(outer.values)), int(cursor[2])
