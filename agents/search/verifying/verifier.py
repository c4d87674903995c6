"""From candidates to vacua: each class once, and only after the exact check."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import chain, compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.finds import Find
from branewalk.agents.search.verifying.check_pool import CheckPool
from branewalk.agents.search.verifying.stored_cells import CellFile
from branewalk.agents.search.verifying.stored_points import are_sparse, stored_points
from branewalk.agents.shared.budget import UNLIMITED, Budget, Stopped
from branewalk.agents.shared.runner import KNOWN_EXIT, NEW_EXIT, REJECTED, UNDECIDED
from branewalk.landscape.arrays import Integers, row_bytes
from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact import batches
from branewalk.landscape.exact.stated_facts import check_facts, check_facts_on_sample, unvouched_functions
from branewalk.landscape.garbage import no_garbage_collection
from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.landscape.symmetry.invariance import check_image, check_orbit, symmetries_proven

MOST_POINTS_KEPT = 2_000_000
"""Of points that are in no table, which at this number take a few hundred megabytes."""
_FINDS_IN_MEMORY = 100_000  # The observables of later ones go to a file.
_LONGEST_NAME, _DIGEST = 96, 20  # bytes; a longer point is known by its digest


class Verifier:
    """`on_chunk` is called now and then while it works. More than `most` rows end the search."""

    def __init__(
        self,
        landscape: Landscape,
        budget: Budget | None = None,
        workers: int = 1,
        most: int = UNLIMITED,
        on_chunk: Callable[[], None] = lambda: None,
    ) -> None:
        self.landscape, self._budget, self._most, self._on_chunk = (
            landscape,
            budget or Budget(),
            most,
            on_chunk,
        )
        self.finds: list[Find] = []
        self.undecided: list[Find] = []
        self.proven = landscape.derived(symmetries_proven)
        self.asked: list[Integers] | None = None
        """The classes that a function was asked about, while its symmetry needs a proof and they are few."""
        if self.proven and landscape.generators and unvouched_functions(landscape):
            self.asked = []
        self._pool = CheckPool(landscape, workers)
        self._verdicts: dict[bytes, int] = {}
        self._rejected: set[bytes] = set()
        self._blanks: dict[str, str] = {}
        self._sparse, self._cell_file = False, CellFile()
        self._judged, self._asked = 0, 0
        largest = max(max(-low, high) for low, high in landscape.ranges)
        self._compact = np.min_scalar_type(-largest - 1)

    @property
    def messages(self) -> list[str]:
        return [f"{message}. Its cells are blank wherever it fails." for message in self._blanks.values()]

    @property
    def found(self) -> int:
        return len(self.finds)

    @property
    def doubts(self) -> list[str]:
        """What the exact check has met that forbids the word "complete"."""
        return []

    def tables(self) -> tuple[list[Find], list[Find]]:
        """The vacua and the undecided, as the search hands them back."""
        return self.finds, self.undecided

    def prepare(self) -> None:
        """Catch plainly false guides and implied facts before any work is spent."""
        self.landscape.derived(check_facts_on_sample)

    def close(self) -> None:
        self._pool.close()

    def verify(
        self, points: Integers, runs: Integers, steps: Integers, are_representatives: bool = False
    ) -> NDArray[np.int8]:
        """The verdict on each row. The rows must lie within the ranges."""
        if not self.proven:
            points = self._representatives_of_exits(points)
        elif not are_representatives:
            points = self._representatives(points)
        names = self._names(points)
        fresh: dict[bytes, int] = {}
        for row, name in enumerate(names):
            if name not in self._verdicts and name not in self._rejected:
                fresh.setdefault(name, row)
        rows, done = np.fromiter(fresh.values(), np.int64, len(fresh)), 0
        for judgement in self._pool.judge(points[rows]):
            chunk, done = rows[done : done + len(judgement.verdicts)], done + len(judgement.verdicts)
            self._keep(
                judgement, points[chunk], [names[row] for row in chunk.tolist()], runs[chunk], steps[chunk]
            )
            if judgement.error:
                raise judgement.error
            self._test_claims(points[chunk], judgement.verdicts)
            self._on_chunk()
            if done < len(rows) and self._budget.seconds_left < 0:
                raise Stopped("seconds")
        verdicts = np.array([self._verdicts.get(name, REJECTED) for name in names], dtype=np.int8)
        verdicts[rows[verdicts[rows] == KNOWN_EXIT]] = NEW_EXIT
        # They make room for the finds, each of which takes the memory of several.
        if len(self._rejected) + 2 * len(self.finds) > MOST_POINTS_KEPT:
            self._rejected.clear()
        return verdicts

    def _names(self, points: Integers) -> list[bytes]:
        names = row_bytes(points.astype(self._compact))
        if points.shape[1] * self._compact.itemsize <= _LONGEST_NAME:
            return names
        return [hashlib.blake2s(name, digest_size=_DIGEST).digest() for name in names]

    def _keep(
        self,
        judgement: batches.Judgement,
        points: Integers,
        names: list[bytes],
        runs: Integers,
        steps: Integers,
    ) -> None:
        kept, now = judgement.verdicts >= batches.UNDECIDED, self._budget.seconds()
        self._blanks = judgement.blanks | self._blanks
        self._rejected.update(compress(names, ~kept))
        if not self._verdicts:
            self._sparse = are_sparse(points[kept])
        room = self._most - len(self.finds) - len(self.undecided)
        are_exits = (judgement.verdicts[kept] == batches.EXIT).tolist()
        with no_garbage_collection():
            stored = stored_points(points[kept][:room].astype(self._compact), self._sparse)
            cells: Sequence[Sequence[Any]] = judgement.observables
            if len(self.finds) + len(self.undecided) >= _FINDS_IN_MEMORY:
                cells = self._cell_file.stored(cells)
            finds = map(Find, stored, cells, runs[kept].tolist(), steps[kept].tolist(), repeat(now))
            for find, name, is_exit in zip(finds, compress(names, kept), are_exits, strict=False):
                (self.finds if is_exit else self.undecided).append(find)
                self._verdicts[name] = KNOWN_EXIT if is_exit else UNDECIDED
        if len(judgement.observables) > room:
            raise Stopped("max_vacua")

    def _representatives(self, points: Integers) -> Integers:
        return self.landscape.derived(SymmetryGroup).canonical(points)

    def _representatives_of_exits(self, points: Integers) -> Integers:
        """With symmetries that are not proven, every exit is compared with its images before it is merged."""
        rows = np.flatnonzero(self._may_be_exits(points))
        exits, least = points[rows], self._representatives(points[rows])
        images = (exits[:, each.source] * each.sign + each.offset for each in self.landscape.generators)
        # The batches sift out the exits that need a closer look. With an objective, all do.
        is_suspect = np.full(len(rows), self.landscape.objective is not None)
        for others in () if is_suspect.all() else chain(images, [least]):
            is_suspect |= ~self._may_be_exits(others)
        for row in np.flatnonzero(is_suspect):
            check_orbit(self.landscape, exits[row].tolist(), least[row].tolist())
        points = points.copy()
        points[rows] = least
        return points

    def _may_be_exits(self, points: Integers) -> NDArray[np.bool_]:
        judgement = batches.judge(self.landscape, points, observe=False)
        if judgement.error:
            raise judgement.error
        return judgement.verdicts >= batches.UNDECIDED

    def _note_asked(self, points: Integers) -> None:
        if self.asked is not None:
            self.asked.append(points.astype(self._compact))
            self._asked += len(points)
            self.asked = self.asked if self._asked <= MOST_POINTS_KEPT else None

    def _test_claims(self, points: Integers, verdicts: NDArray[np.int8]) -> None:
        """Catch a false fact or symmetry early, on a sample that thins out: candidates 1, 2, 4, 8 and so on."""
        self._note_asked(points[verdicts != batches.BREAKS_A_FORMULA])
        before, self._judged = self._judged, self._judged + len(points)
        for power in range(before.bit_length(), self._judged.bit_length()):
            row = 2**power - before - 1
            for symmetry in self.landscape.generators if unvouched_functions(self.landscape) else ():
                check_image(self.landscape, symmetry, points[row].tolist())
            if verdicts[row] == batches.EXIT:
                check_facts(self.landscape, points[row].tolist())
