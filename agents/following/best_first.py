"""Best-first search that asks about no point twice, for functions that are dear to call."""

import heapq
from contextlib import suppress
from itertools import islice

import numpy as np

from branewalk.agents.base import Feedback, Space
from branewalk.landscape.arrays import Integers, row_bytes
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.mdp.default_moves import moves_of
from branewalk.landscape.moves import Shift, Step, Transfer
from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.landscape.symmetry.invariance import symmetries_proven

_FIRST_STARTS = 64
# A batch expands few points at first, which follows the function most closely, and one more for each so many
# points seen, which spares Python's time. One fresh start comes with every so many.
_FEWEST_PARENTS, _MOST_PARENTS, _SEEN_A_PARENT, _PARENTS_A_START = 8, 512, 1000, 8
# Of more shifts than this, an expansion tries as many at random.
_MOST_SHIFTS, _MOST_LISTED = 256, 20_000
_MOST_SEEN = 2_000_000  # after which it forgets all but the best open points


class BestFirst:
    """Takes the best points that it has not yet expanded, and asks about their neighbours.

    Points are ordered by their formulas' violations, then by their functions' excess, and then by their cost.
    The neighbours are those by each shift, and one by a move drawn at random.
    """

    def __init__(self, space: Space, random: np.random.Generator) -> None:
        self.space, self.random, landscape = space, random, space.landscape
        self.shifts = _shifts(landscape)
        self.group = landscape.derived(SymmetryGroup) if landscape.derived(symmetries_proven) else None
        self.compact = np.min_scalar_type(-int(max(-space.low.min(), space.high.max())) - 1)
        self.open: list[tuple[float, float, float, bytes]] = []
        self.seen: set[bytes] = set()
        self.is_passing, self.finds_starts = False, True

    def ask(self) -> Integers:
        if len(self.seen) > _MOST_SEEN:
            self.open = heapq.nsmallest(_MOST_SEEN // 16, self.open)
            self.seen = {each[-1] for each in self.open}
        count = min(_FEWEST_PARENTS + len(self.seen) // _SEEN_A_PARENT, _MOST_PARENTS, len(self.open))
        parents = self._points([heapq.heappop(self.open)[-1] for _ in range(count)])
        shifts = self.shifts
        if len(shifts) > _MOST_SHIFTS:
            shifts = self.random.choice(shifts, _MOST_SHIFTS, replace=False)
        starts = self._starts(count // _PARENTS_A_START + 1 if count else _FIRST_STARTS)
        shifted = (parents[:, None] + shifts).reshape(-1, parents.shape[1])
        points = np.concatenate([shifted[~self.space.is_wall(shifted)], self.space.moved(parents), starts])
        names = self._names(self.group.canonical(points) if self.group else points)
        new = [name for name in dict.fromkeys(names) if name not in self.seen]
        self.seen.update(new)
        # With nothing new to ask, a known point passes the turn. It is not opened again.
        self.is_passing = not new
        return self._points(new or names[:1])

    def tell(self, points: Integers, feedback: Feedback) -> None:
        if self.is_passing:
            return
        broken = np.log1p(feedback.violations).sum(axis=1)
        keys = broken, feedback.excess, np.where(np.isnan(feedback.cost), np.inf, feedback.cost)
        for entry in zip(*(key.tolist() for key in keys), self._names(points), strict=True):
            heapq.heappush(self.open, entry)

    def _starts(self, count: int) -> Integers:
        """Where legal points are too rare to draw, other methods must find the exits, and the search goes on."""
        if self.finds_starts:
            with suppress(InputError):
                return self.space.starts(count)
        self.finds_starts = False
        return self.space.low[None]

    def _names(self, points: Integers) -> list[bytes]:
        return row_bytes(points.astype(self.compact))

    def _points(self, names: list[bytes]) -> Integers:
        return np.frombuffer(b"".join(names), self.compact).reshape(-1, len(self.space.low)).astype(np.int64)


def _shifts(landscape: Landscape) -> Integers:
    """The moves that add the same amounts at every point, one a row."""
    shifts = (
        shift
        for move in landscape.derived(moves_of)
        for shift in (move.shifts() if isinstance(move, (Step, Transfer)) else [move])
        if isinstance(shift, Shift)
    )
    listed = list(islice(shifts, min(_MOST_LISTED, _MOST_SEEN // len(landscape.coordinates))))
    rows = np.zeros((len(listed), len(landscape.coordinates)), dtype=np.int64)
    for row, shift in zip(rows, listed, strict=True):
        row[list(landscape.positions(shift.coordinates, "a move"))] = list(shift.changes.values())
    return rows
