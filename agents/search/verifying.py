"""From candidates to vacua: each class once, and only after the exact check."""

from collections.abc import Sequence

import numpy as np

from branewalk.agents.search.finds import CompactPoint, Find
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact.stated_facts import check_shortcuts, check_shortcuts_on_sample
from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.landscape.symmetry.invariance import check_image, symmetries_proven

_MOST_REJECTIONS_KEPT = 2_000_000
_FIRST_TESTED, _THEN_ONE_IN = 4, 256


class Verifier:
    def __init__(self, landscape: Landscape) -> None:
        self.landscape = landscape
        self.finds: list[Find] = []
        self.undecided: list[Find] = []
        self.proven = landscape.derived(symmetries_proven)
        self._exact = landscape.exact
        self._generators = landscape.generators
        self._has_functions = any(condition.function for condition in landscape.conditions)
        self._known: set[bytes] = set()
        self._rejected: set[bytes] = set()
        self._judged = {True: 0, False: 0, None: 0}
        largest = max(max(-low, high) for low, high in landscape.ranges)
        self._compact = np.min_scalar_type(-largest - 1)
        landscape.derived(check_shortcuts_on_sample)

    def submit(self, point: Sequence[int], run: int, step: int, seconds: float) -> bool:
        """Judge any point; say whether it is an exit of a class that is new."""
        row = np.array(point, dtype=np.int64)
        return self.submit_row(self._canonical(row) if self.proven else row, run, step, seconds)

    def submit_row(self, row: Integers, run: int, step: int, seconds: float) -> bool:
        """As `submit`, for a row that is already canonical if the symmetries are `proven`."""
        name = row.astype(self._compact).tobytes()
        if name in self._known or name in self._rejected:
            return False
        values = self._exact.values(row.tolist())
        verdict = self._exact.is_exit(values)
        self._test_claims(row, verdict)
        if verdict is False:
            if len(self._rejected) >= _MOST_REJECTIONS_KEPT:
                self._rejected.clear()
            self._rejected.add(name)
            return False
        if not self.proven and not np.array_equal(least := self._canonical(row), row):
            self._refuse_unless_same(row, least)
            return self.submit_row(least, run, step, seconds)
        find = Find(CompactPoint(self._compact.char, name), self._exact.observe(values), run, step, seconds)
        (self.finds if verdict else self.undecided).append(find)
        self._known.add(name)
        return bool(verdict)

    def _canonical(self, row: Integers) -> Integers:
        return np.asarray(self.landscape.derived(SymmetryGroup).canonical(row)[0])

    def _test_claims(self, row: Integers, verdict: bool | None) -> None:
        """An unproven symmetry is tried on every exit; a function's symmetry and the shortcuts on a sample."""
        count = self._judged[verdict] = self._judged[verdict] + 1
        sampled = count <= _FIRST_TESTED or count % _THEN_ONE_IN == 0
        if (sampled and self._has_functions) or (verdict and not self.proven):
            for symmetry in self._generators:
                check_image(self.landscape, symmetry, row.tolist())
        if verdict and count % _THEN_ONE_IN == 0:
            check_shortcuts(self.landscape, row.tolist())

    def _refuse_unless_same(self, row: Integers, least: Integers) -> None:
        if self._exact.is_exit(self._exact.values(least.tolist())) is False:
            # Some generator on the way between them is false, and `check_image` names it.
            reached, pending = {tuple(row.tolist())}, [tuple(row.tolist())]
            for point in pending:
                for symmetry in self._generators:
                    check_image(self.landscape, symmetry, point)
                    if (image := symmetry(point)) not in reached:
                        reached.add(image)
                        pending.append(image)
