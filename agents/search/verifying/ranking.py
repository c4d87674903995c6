"""The verifier of a landscape with an objective, or with conditions whose functions return numbers."""

import math
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.finds import Find
from branewalk.agents.search.verifying.best_list import BestList
from branewalk.agents.search.verifying.stored_points import stored_points
from branewalk.agents.search.verifying.verifier import MOST_POINTS_KEPT, Verifier
from branewalk.agents.shared.budget import Stopped
from branewalk.agents.shared.runner import KNOWN_EXIT, UNDECIDED
from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.compiler.scores import score_of
from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact import batches
from branewalk.landscape.exact.points import Points

_UNKNOWN = (0.0, math.nan)


class RankingVerifier(Verifier):
    """It is the runners' `Standings`. An exit that does not enter the list counts as rejected.

    `finds` holds every exit that entered the list, also if a better one has since pushed it out.
    """

    def __init__(self, landscape: Landscape, best: int, *arguments: Any) -> None:
        super().__init__(landscape, *arguments)
        self.count = best
        self._list = BestList(landscape, self.count) if landscape.objective else None
        self.limit: int | None = None
        self.spread = 1
        self._measures: dict[bytes, tuple[float, float]] = {}
        self._memory = ExitStack()
        if landscape.generators:
            # Tests of the symmetries come back to points that have been judged.
            self._memory.enter_context(landscape.exact.answers.kept())

    def close(self) -> None:
        super().close()
        self._memory.close()

    def tables(self) -> tuple[list[Find], list[Find]]:
        if self._list is None:
            return super().tables()
        best, rank = self._list, self._list.objective.rank
        return best.finds, [x for x in self.undecided if best.admits(rank(x.point, x.observables[0]))]

    @property
    def found(self) -> int:
        return len(self._list.finds if self._list else self.finds)

    @property
    def doubts(self) -> list[str]:
        name = self.landscape.objective and self.landscape.objective.name
        return [f"the rank of the exits at which the objective {name!r} failed"] * (name in self._blanks)

    def verify(
        self, points: Integers, runs: Integers, steps: Integers, are_representatives: bool = False
    ) -> NDArray[np.int8]:
        if len(self._measures) > MOST_POINTS_KEPT:
            self._measures.clear()
        if self._list is None:
            return super().verify(points, runs, steps, are_representatives)
        if self.proven and not are_representatives:
            points = self._representatives(points)
        verdicts, is_left_out = np.zeros(len(points), dtype=np.int8), np.ones(len(points), dtype=np.bool_)
        for rows in self._list.portions(points):
            verdicts[rows] = super().verify(points[rows], runs[rows], steps[rows], True)
            is_left_out[rows] = False
        if not self.landscape.derived(score_of):
            # The objective's symmetry is yet to be proven, also on the classes that it has ruled out.
            self._note_asked(points[is_left_out])
        self.limit, self.spread = self._list.limit, self._list.spread
        return verdicts

    def measures(self, points: Integers) -> tuple[Reals, Reals, Reals]:
        excess, cost = np.zeros(len(points)), np.full(len(points), math.nan)
        if self._measures and len(points):
            names = self._names(self._representatives(points) if self.proven else points)
            excess, cost = np.array([self._measures.get(name, _UNKNOWN) for name in names]).T
        if self._list is None:
            return excess, cost, np.log1p(excess)
        if self._list.objective.formula is not None:
            cost = self._list.rough_costs(points)
        return excess, cost, np.log1p(excess) + self._list.energy(cost)

    def _keep(
        self,
        judgement: batches.Judgement,
        points: Integers,
        names: list[bytes],
        runs: Integers,
        steps: Integers,
    ) -> None:
        exceeding = np.flatnonzero(judgement.excesses).tolist()
        self._measures.update((names[row], (float(judgement.excesses[row]), math.nan)) for row in exceeding)
        if self._list is None:
            return super()._keep(judgement, points, names, runs, steps)
        self._blanks = judgement.blanks | self._blanks
        self._rejected.update(names)
        kept = np.flatnonzero(judgement.verdicts >= batches.UNDECIDED).tolist()
        values = {row: cells[0] for row, cells in zip(kept, judgement.observables, strict=True)}
        if self._list.objective.formula is None:
            costs = map(self._list.rough_cost, values.values())
            self._measures.update((names[row], (0.0, cost)) for row, cost in zip(kept, costs, strict=True))
        ranks = {row: self._list.objective.rank(points[row].tolist(), value) for row, value in values.items()}
        admitted = sorted((row for row in kept if self._list.admits(ranks[row])), key=ranks.__getitem__)
        is_exit = (judgement.verdicts == batches.EXIT).tolist()
        rows = [row for row in admitted if is_exit[row]][: self.count]
        rows += [row for row in admitted if not is_exit[row]]
        # The other observables are computed only for the few rows that may be shown.
        exact, now = self.landscape.exact, self._budget.seconds()
        others = exact.observe_all(Points(exact, points[rows]), self._blanks, slice(1, None))
        stored = stored_points(points[rows].astype(self._compact), self._sparse)
        with self._budget.uninterrupted:
            for row, point, cells in zip(rows, stored, others, strict=True):
                if self._list.admits(ranks[row]):
                    find = Find(point, [values[row], *cells], int(runs[row]), int(steps[row]), now)
                    (self.finds if is_exit[row] else self.undecided).append(find)
                    self._verdicts[names[row]] = KNOWN_EXIT if is_exit[row] else UNDECIDED
                    if is_exit[row]:
                        self._list.add(find, ranks[row])
        if len(self.undecided) > self._most:
            raise Stopped("max_vacua")
