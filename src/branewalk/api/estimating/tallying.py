"""From a sampler's draws to a part of an estimate: the exact check, the sizes of classes, `where` and `by`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from branewalk.agents.estimation.draws import Draws
from branewalk.agents.search.finds import Find
from branewalk.agents.search.verifying.verifier import Verifier
from branewalk.agents.shared.budget import Budget
from branewalk.agents.shared.runner import REJECTED, UNDECIDED
from branewalk.analyses.statistics.estimates import Part
from branewalk.analyses.statistics.histograms import comparable_cells
from branewalk.analyses.tables.cells import Cell, rows_per_page
from branewalk.analyses.tables.filters import Filter, numeric_columns
from branewalk.analyses.tables.vacua import vacua_table
from branewalk.landscape.arrays import Reals
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import unknown
from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.landscape.symmetry.orbits import class_sizes

# These bound the memory. 8,000 vacua in each of 20 parts measure a share of 1% to about 3% of itself.
_MOST_FINDS_KEPT = 200_000
_MOST_VACUA_A_PART, _MOST_CHECKS = 8000, 100_000
_FEWEST_CHECKS = 32
# Times the usual checks: few where they can change no count and only fill the sample, and more for rare values.
_FOR_THE_SAMPLE, _FOR_A_DISTRIBUTION = 1 / 8, 4


class Tally(NamedTuple):
    """`vacua` meet `where`, and `weights` say how many classes each stands for."""

    part: Part
    vacua: list[Find]
    weights: Reals
    everything: float  # the count without `where`


class Question:
    """Which vacua count, and by which columns they are told apart."""

    def __init__(self, landscape: Landscape, where: str | None, by: Sequence[str]) -> None:
        self.landscape, self.where, self.by = landscape, where, list(dict.fromkeys(by))
        columns = [*landscape.coordinate_names, *landscape.observable_names]
        self._filter = None if where is None else Filter(where, columns, numeric_columns(landscape))
        for name in self.by:
            if name not in columns:
                raise unknown("column", name, [*landscape.observable_names, *landscape.coordinate_names])

    def tally(self, finds: list[Find], weights: Reals, are_undecided: list[bool], blank: Part) -> Tally:
        """Fill in the part's counts."""
        rows, cells = self._kept(finds)
        counts = np.zeros((len(finds), 2))
        counts[np.arange(len(finds)), np.array(are_undecided, dtype=np.int64)] = weights
        by: dict[str, dict[Cell, tuple[float, float]]] = {name: {} for name in self.by}
        for name, tally in by.items():
            for cell, (decided, undecided) in zip(cells[name], counts[rows].tolist(), strict=True):
                before = tally.get(cell, (0.0, 0.0))
                tally[cell] = (before[0] + decided, before[1] + undecided)
        vacua = [row for row in rows if not are_undecided[row]]
        part = blank._replace(classes=tuple(counts[rows].sum(axis=0).tolist()), by=by)
        return Tally(part, [finds[row] for row in vacua], weights[vacua], float(weights.sum()))

    def _kept(self, finds: list[Find]) -> tuple[list[int], dict[str, list[Cell]]]:
        """The positions of the finds that meet `where`, and their cells in the columns `by`."""
        rows, cells = list[int](), {name: list[Cell]() for name in self.by}
        if not self._filter and not self.by:
            return list(range(len(finds))), cells
        size = rows_per_page(len(self.landscape.coordinates))
        for start in range(0, len(finds), size):
            # The table sorts its rows, so `step` carries each one's position through it.
            numbered = (find._replace(step=n) for n, find in enumerate(finds[start : start + size], start))
            page = vacua_table(self.landscape, numbered)
            page = page.loc[self._filter(page)] if self._filter else page
            rows += page["step"].tolist()
            for name in self.by:
                cells[name] += comparable_cells(page, name, [self.landscape.presentation])
        return rows, cells


class Tallier:
    """Judges draws. `found` is a number of different classes that were verified, and that meet `where`."""

    def __init__(self, question: Question, budget: Budget, workers: int) -> None:
        self._question, self._setup = question, (question.landscape, budget, workers)
        self._verifier = Verifier(*self._setup)
        self._finds: dict[bytes, Find] = {}
        self.found = self._found_by_verifier = 0
        self.messages: dict[str, None] = {}
        self._checked = self._counted = 0
        landscape = question.landscape
        has_functions = any(
            condition.function or condition.guide is not None for condition in landscape.conditions
        )
        checks_matter = has_functions or landscape.generators or question.where
        self._eagerness = _FOR_A_DISTRIBUTION if question.by else 1 if checks_matter else _FOR_THE_SAMPLE

    def prepare(self) -> None:
        self._verifier.prepare()

    def close(self) -> None:
        self._verifier.close()

    def checks_for(self, worthwhile: float) -> int:
        """The fewer candidates count in the end, the more of the error comes from checking only some of them."""
        share = (self._counted + 1) / (self._checked + 1)
        wanted = self._eagerness * worthwhile / math.sqrt(share)
        return int(min(max(wanted, _FEWEST_CHECKS), _MOST_VACUA_A_PART / share, _MOST_CHECKS))

    def tally(self, draws: Draws, stream: int, steps: int) -> Tally:
        """A point weighs one over the size of its class, so that each class counts once."""
        if len(self._finds) > _MOST_FINDS_KEPT:
            self.close()
            self._verifier, self._finds, self._found_by_verifier = Verifier(*self._setup), {}, 0
        verifier, group = self._verifier, self._question.landscape.derived(SymmetryGroup)
        known, zeros = (len(verifier.finds), len(verifier.undecided)), np.zeros(len(draws.points), np.int64)
        verdicts = verifier.verify(draws.points, zeros, zeros)
        self.messages |= dict.fromkeys(verifier.messages)
        new = [*verifier.finds[known[0] :], *verifier.undecided[known[1] :]]
        self._finds |= {bytes(find.point): find for find in new}
        kept = verdicts != REJECTED
        points = group.canonical(draws.points[kept])
        kind = np.asarray(next(iter(self._finds.values())).point).dtype if self._finds else np.int8
        finds = [self._finds[point.tobytes()] for point in points.astype(kind)]
        weights = draws.weights[kept] / class_sizes(group, points)
        blank = Part(stream, steps, len(verdicts), (0, 0), {})
        tally = self._question.tally(finds, weights, (verdicts[kept] == UNDECIDED).tolist(), blank)
        self._checked, self._counted = self._checked + len(verdicts), self._counted + len(tally.vacua)
        self._found_by_verifier += len({*map(id, new)} & {*map(id, tally.vacua)})
        self.found = max(self.found, self._found_by_verifier)
        return tally
