"""Listing every exit: by CP-SAT, by stacking, or by a race of the two."""

import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.scheduling import Scheduler
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import Stop, Stopped
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.runner import Runner
from branewalk.agents.stacking.setup import placing_of
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.waiting import compiling

if TYPE_CHECKING:
    pass

METHODS = ("auto", "cp-sat", "stacking", "splitting")
# Stacking must first be compiled, and on a small landscape CP-SAT is done sooner than that.
_CP_SAT_HEAD_START = 0.5
_STACKING_ROUNDS_A_TURN = 4  # CP-SAT runs on in its own thread, and a turn only checks its solutions


class CpSatRunner(Runner):
    """The solver works on a thread of its own. A round takes its solutions, and a step is one of its branches."""

    name = "cp-sat"

    def __init__(self, landscape: Landscape) -> None:
        super().__init__()
        with compiling():  # The import is slow, and most searches never need it.
            from branewalk.landscape.cpsat.solving import Solutions
        self.solutions: Solutions = Solutions(landscape)
        self.is_alone = True
        self._width, self._branches = len(landscape.coordinates), 0
        self._taken: list[list[int]] = []

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        if worker:
            return 0, 0
        self._taken = self.solutions.take(patient=self.is_alone)
        before, self._branches = self._branches, self.solutions.branches
        return self._branches - before, 0

    def take_candidates(self, worker: int) -> tuple[Integers, Integers]:
        points = np.array([] if worker else self._taken, dtype=np.int64).reshape(-1, self._width)
        return points, np.zeros(len(points), dtype=np.int64)

    def close(self) -> None:
        self.solutions.close()


class Enumeration:
    """A schedule that runs until one of its methods has proven that nothing is left."""

    def __init__(
        self,
        landscape: Landscape,
        settings: Settings,
        buffers: Sequence[Candidates],
        weights: Mapping[str, NDArray[np.float32]],
        method: str = "auto",
    ) -> None:
        self._setup, self._may_stack = (landscape, settings, buffers, weights), method != "cp-sat"
        self._stacking: Scheduler | None = None
        self._solver: CpSatRunner | None = None
        try:
            self._solver = None if method == "stacking" else CpSatRunner(landscape)
        except InputError:
            if not self._can_stack():
                raise
        self._began, self._rounds = time.perf_counter(), 0

    @property
    def runners(self) -> list[Runner]:
        return [
            *([self._solver] if self._solver else []),
            *(self._stacking.runners if self._stacking else []),
        ]

    @property
    def exhausted(self) -> bool:
        return bool(self._solver and self._solver.solutions.were_all) or bool(
            self._stacking and self._stacking.exhausted
        )

    def next_runner(self) -> Runner:
        solver = self._solver if self._solver and not self._solver.solutions.ended else None
        is_due = solver is None or time.perf_counter() > self._began + _CP_SAT_HEAD_START
        if not self._stacking and is_due and (not self._solver or self._can_stack()):
            self._stacking = Scheduler(*self._setup)
        self._rounds += 1
        if self._stacking and (solver is None or self._rounds % (_STACKING_ROUNDS_A_TURN + 1)):
            return self._stacking.next_runner()
        if solver is None:
            raise Stopped("effort")
        solver.is_alone = not self._stacking
        return solver

    def spent(self, runner: Runner, work: int) -> None:
        if self._stacking and runner is not self._solver:
            self._stacking.spent(runner, work)

    def found(self, runner: Runner, exits: Integers) -> None:
        if self._stacking and runner is not self._solver:
            self._stacking.found(runner, exits)

    def enough(self) -> Stop | None:
        return None

    def _can_stack(self) -> bool:
        return self._may_stack and not isinstance(placing_of(self._setup[0]), str)
