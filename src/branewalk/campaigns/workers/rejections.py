"""Noting where a landscape's functions answer False, so that a store can tell later if they have changed."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import sympy

from branewalk.campaigns.packing import Packing
from branewalk.landscape.conditions import Condition
from branewalk.landscape.definition import Landscape

# For each run. Asking about this many again takes seconds, and they add a few megabytes to a store.
_MOST_KEPT = 100_000


class Rejections:
    """Those of one landscape on one worker."""

    def __init__(self) -> None:
        self._points: dict[tuple[int, ...], None] = {}
        self._is_whole = True

    def watch(self, landscape: Landscape) -> None:
        """Call it before the landscape has judged any point."""
        # A run also depends on the functions of a core, and on an objective's values at the points it drops.
        self._is_whole = not (landscape.core or (landscape.objective and landscape.objective.function))
        landscape.conditions[:] = [
            replace(each, function=self._watched(each.function, each)) if each.function else each
            for each in landscape.conditions
        ]

    def take(self, packing: Packing) -> tuple[list[bytes], bool]:
        """The points since the last call, and whether none was dropped."""
        points, self._points = list(self._points), {}
        return packing.blobs(points), self._is_whole

    def _watched(self, function: Callable[[Any], Any], condition: Condition) -> Callable[[Any], Any]:
        def refuses(answer: Any) -> bool:
            if condition.at_most is None:
                return answer is False or answer is np.False_ or answer is sympy.false
            try:
                return bool(answer > condition.at_most)
            except (TypeError, ValueError):  # None is undecided, and the exact check refuses the rest.
                return False

        def for_one(point: Any) -> Any:
            if refuses(answer := function(point)):
                self._note(point.coordinates)
            return answer

        def for_many(points: Any) -> Any:
            answers = function(points)
            # The exact check itself refuses an answer of any other form.
            if isinstance(answers, (list, tuple)) or np.ndim(answers):
                for point in compress(points.coordinates.tolist(), map(refuses, answers)):
                    self._note(tuple(point))
            return answers

        return for_many if condition.batched else for_one

    def _note(self, point: tuple[int, ...]) -> None:
        if len(self._points) < _MOST_KEPT:
            self._points[point] = None
        elif point not in self._points:
            self._is_whole = False
