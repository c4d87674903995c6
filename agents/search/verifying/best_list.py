"""The best exits so far, and which candidates can still join them."""

import bisect
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.finds import Find
from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.compiler.intervals import enclose
from branewalk.landscape.compiler.scores import score_of
from branewalk.landscape.definition import Landscape
from branewalk.landscape.objective import Rank, as_float

_STEPS_TRIED = 16
_UNDEFINED_ENERGY = 1.0  # above the worst defined value of a batch


class BestList:
    """`finds` is in the objective's order. See `Standings` for `limit` and `spread`."""

    def __init__(self, landscape: Landscape, count: int) -> None:
        assert landscape.objective
        self._landscape, self.objective, self._count = landscape, landscape.objective, count
        self._score = landscape.derived(score_of)
        self.finds: list[Find] = []
        self._ranks: list[Rank] = []
        self._ends: tuple[Any, Any] | None = None
        self._known_unit: float | None = None

    def admits(self, rank: Rank) -> bool:
        return len(self.finds) < self._count or rank < self._ranks[-1]

    def add(self, find: Find, rank: Rank) -> None:
        place = bisect.bisect(self._ranks, rank)
        self._ranks.insert(place, rank)
        self.finds.insert(place, find)
        del self._ranks[self._count :], self.finds[self._count :]
        self._ends = self._known_unit = None

    @property
    def limit(self) -> int | None:
        return int(self._bounds()[1]) if self._score and self._is_full else None

    @property
    def spread(self) -> int:
        return max(int(self._unit()), 1) if self._score and self._is_full else 1

    def portions(self, points: Integers) -> Iterator[NDArray[np.intp]]:
        """The rows that may enter the list, the most promising first. Each portion narrows the rest."""
        if self.objective.formula is None:
            yield np.arange(len(points))
            return
        lowest = self._enclosed(points)[0]
        rows, size = np.argsort(lowest, kind="stable"), self._count
        while len(rows := rows[self._may_enter(points[rows], lowest[rows])]):
            yield rows[:size]
            rows, size = rows[size:], 2 * size

    def rough_cost(self, value: Any) -> float:
        """As a float, and NaN where the value is undefined."""
        cost = self.objective.cost(value)
        return math.nan if cost is None else as_float(cost)

    def rough_costs(self, points: Integers) -> Reals:
        """For a formula: numbers in nearly the order of the costs, which need no exact check."""
        highest = self._enclosed(points)[1].astype(float)
        return np.where(np.isfinite(highest), highest, math.nan)

    def energy(self, costs: Reals) -> Reals:
        """log(1 + how far a cost is behind the list's last, in units of the list's spread)."""
        if not self.finds or self._ranks[0][0]:
            return np.zeros(len(costs))
        ends = [self.finds[0], self.finds[bisect.bisect(self._ranks, (True,)) - 1]]
        if self.objective.formula is None:
            best, last = (self.rough_cost(find.observables[0]) for find in ends)
        elif self._is_full:
            best, last = map(float, self._bounds())
        else:
            best, last = self.rough_costs(np.array([list(find.point) for find in ends])).tolist()
        unit = self.spread if self.limit is not None else last - best if last > best else 1
        with np.errstate(all="ignore"):
            energy = np.log1p(np.maximum(costs - last, 0) / unit)
        is_known = np.isfinite(energy)
        return np.where(is_known, energy, energy[is_known].max(initial=0) + _UNDEFINED_ENERGY)

    @property
    def _is_full(self) -> bool:
        """Whether the list has all its rows, and the last of them has a value."""
        return len(self.finds) == self._count and not self._ranks[-1][0]

    def _enclosed(self, points: Integers) -> tuple[NDArray[Any], NDArray[Any]]:
        """A point is worse than another if its first number is above the other's second."""
        if self._score:
            scores = self._score.at(points)
            return scores, scores + self._score.margin
        low, high = enclose(self._landscape, self.objective.formula, points)
        return (low, high) if self.objective.sign > 0 else (-high, -low)

    def _bounds(self) -> tuple[Any, Any]:
        """The second number of `_enclosed` for the first and the last of the list."""
        if self._ends is None:
            first, last = self._enclosed(np.array([self._ranks[0][-1], self._ranks[-1][-1]], dtype=np.int64))[
                1
            ]
            self._ends = first, last
        return self._ends

    def _unit(self) -> float:
        """The list's spread in the score, or what a step of one changes at its best point if that is more."""
        if self._known_unit is None:
            (first, last), point = map(float, self._bounds()), np.array(self._ranks[0][-1])
            moved = np.linspace(0, len(point) - 1, min(len(point), _STEPS_TRIED), dtype=np.int64)
            steps = np.equal.outer(moved, np.arange(len(point))).astype(np.int64)
            near = np.clip(point + np.concatenate([steps, -steps]), *np.array(self._landscape.ranges).T)
            self._known_unit = max(last - first, float(np.median(abs(self._enclosed(near)[1] - first))))
        return self._known_unit

    def _may_enter(self, points: Integers, lowest: NDArray[Any]) -> NDArray[np.bool_]:
        if not self._is_full:
            return np.ones(len(points), dtype=np.bool_)
        bound = self._bounds()[1]
        if not self._score or self._score.margin:
            return np.asarray(lowest <= bound)
        # Exact scores tell ties too, which go by the first coordinate that differs.
        changes = points - self._ranks[-1][-1]
        is_later = changes[np.arange(len(points)), np.argmax(changes != 0, axis=1)] > 0
        return np.asarray(np.where(is_later, lowest < bound, lowest <= bound))
