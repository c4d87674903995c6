"""For a landscape that is searched through a core: from the core's exits to rows of the table."""

from collections.abc import Sequence

import numpy as np

from branewalk.agents.search.finds import Find
from branewalk.agents.search.verifying.verifier import Verifier
from branewalk.landscape.definition import Core
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.points import Point


class Completer:
    """Passes the completions of what the verifier `of_core` keeps through the whole landscape's verifier, `rows`."""

    def __init__(self, core: Core, of_core: Verifier, rows: Verifier) -> None:
        self._core, self._of_core, self._rows = core, of_core, rows
        self._exits_done = self._undecided_done = 0

    def catch_up(self) -> None:
        exits, undecided = self._of_core.finds, self._of_core.undecided
        pending = exits[self._exits_done :] + undecided[self._undecided_done :]
        self._exits_done, self._undecided_done = len(exits), len(undecided)
        listed = [(point, find.run, find.step) for find in pending for point in self._completions(find)]
        if listed:
            points, runs, steps = (np.array(column, dtype=np.int64) for column in zip(*listed, strict=True))
            self._rows.verify(points, runs, steps)

    def doubts(self) -> list[str]:
        """What forbids the word "complete", beyond the claims of the core itself."""
        doubts = (
            []
            if self._core.reason
            else ["that the completions reach every exit, for which no reason is given"]
        )
        if count := len(self._of_core.undecided):
            doubts.append(
                f"that {count:,} undecided points of {self._core.landscape.name!r} have no more completions"
            )
        return [*doubts, *self._rows.landscape.assumptions]

    def _completions(self, find: Find) -> list[Sequence[int]]:
        """Those within the ranges, since no other is an exit."""
        exact, landscape, given = self._core.landscape.exact, self._rows.landscape, list(find.point)
        try:
            points = list(map(landscape.point, self._core.completions(Point(exact, exact.values(given)))))
        except Exception as error:
            raise InputError(
                f"the completions of the core's point {given} failed with {type(error).__name__}: {error}"
            ) from error
        return list(filter(landscape.exact.in_range, points))
