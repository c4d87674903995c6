"""`branewalk.enumerate`: every exit within the ranges, by CP-SAT, by stacking, or by a race of the two."""

import math
import os
from collections.abc import Callable
from dataclasses import replace

from branewalk.agents.search.clock import SECONDS_BETWEEN_REPORTS, Clock
from branewalk.agents.search.driver import run_search
from branewalk.agents.search.finds import Find, Outcome, Progress, Stop
from branewalk.agents.search.verifying import Verifier
from branewalk.agents.settings import Settings
from branewalk.agents.stacking.setup import placing_of
from branewalk.api.loading import load
from branewalk.api.results import Result
from branewalk.landscape.cpsat.solving import Solutions
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, unknown

METHODS = ("auto", "cp-sat", "stacking")
_NO_STEP_LIMIT = 2**60
# Stacking must first be compiled, and on a small landscape CP-SAT is done sooner than that.
_CP_SAT_HEAD_START = 0.5


def enumerate(
    landscape: Landscape | str | os.PathLike[str],
    method: str = "auto",
    *,
    seconds: float | None = None,
    workers: int | None = None,
    max_vacua: int = Settings.max_vacua,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """List every exit, one for each class. `result.complete` says whether that is proven.

    It ends early after `seconds`, at `max_vacua` vacua or on Ctrl-C, and returns what it has. The columns
    `run` and `step` are 0, so a complete table is the same by every method. `result.steps` counts stacking's
    steps and CP-SAT's branches. `on_progress` is given counts, but no finds.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    settings = Settings(moves="stacking", seconds=seconds, workers=workers, max_vacua=max_vacua)
    landscape = load(landscape)
    return Result(landscape, _Enumeration(landscape, settings, on_progress).run(method))


class _Ended(Exception):
    """Not the search's own kind, since it must pass through a running search."""

    def __init__(self, reason: Stop) -> None:
        self.reason = reason


class _Enumeration:
    def __init__(
        self, landscape: Landscape, settings: Settings, on_progress: Callable[[Progress], None] | None
    ) -> None:
        self.seconds = Clock()
        self.landscape, self.settings, self.on_progress = landscape, settings, on_progress
        self.verifier = Verifier(landscape)
        self.stacked: tuple[list[Find], list[Find]] = ([], [])
        self._judged = self._branches = self._stacking_steps = 0
        self._reported = self._last_turn = 0.0

    def steps(self) -> int:
        return self._branches + self._stacking_steps

    def run(self, method: str) -> Outcome:
        stop: Stop
        try:
            stop = self._solve(method)
        except _Ended as ended:
            stop = ended.reason
        except KeyboardInterrupt:
            stop = "interrupted"
        seconds, room = self.seconds(), self.settings.max_vacua
        finds = _merged(self.stacked[0], self.verifier.finds)
        undecided = _merged(self.stacked[1], self.verifier.undecided)
        if len(finds) + len(undecided) > room:
            finds, undecided, stop = finds[:room], undecided[: max(0, room - len(finds))], "max_vacua"
        return Outcome(finds, undecided, self.steps(), seconds, stop, {})

    def _solve(self, method: str) -> Stop:
        if method == "stacking":
            return self._stack(None)
        try:
            solutions = Solutions(self.landscape)
        except InputError:
            if method == "cp-sat" or not self._can_stack():
                raise
            return self._stack(None)
        with solutions:
            if method == "auto":
                self._judge(solutions, _CP_SAT_HEAD_START, patient=True)
                if self._can_stack():
                    return self._stack(solutions)
            self._judge(solutions, math.inf, patient=True)
        return "effort"

    def _can_stack(self) -> bool:
        return not isinstance(placing_of(self.landscape), str)

    def _stack(self, rival: Solutions | None) -> Stop:
        def between_rounds(progress: Progress) -> None:
            self.stacked[0].extend(progress.finds)
            self.stacked[1].extend(progress.undecided)
            self._stacking_steps = progress.steps
            if rival:
                # CP-SAT's candidates get a fifth of this thread.
                self._judge(rival, (self.seconds() - self._last_turn) / 4, patient=False)
            self._report()

        if self.settings.seconds is None:
            settings = replace(self.settings, steps=_NO_STEP_LIMIT)
        else:
            settings = replace(self.settings, seconds=max(self.settings.seconds - self.seconds(), 1e-3))
        return run_search(self.landscape, settings, None, between_rounds).stop

    def _judge(self, solutions: Solutions, seconds: float, patient: bool) -> None:
        """Pass CP-SAT's solutions through the exact check for this long."""
        verifier, until = self.verifier, self.seconds() + seconds
        while True:
            points, self._branches = solutions.take(patient), solutions.branches
            for point in points:
                verifier.submit(point, 0, 0, self.seconds())
                self._judged += 1
                if len(verifier.finds) + len(verifier.undecided) > self.settings.max_vacua:
                    raise _Ended("max_vacua")
                self._keep_time()
            if solutions.were_all(self._judged):
                raise _Ended("exhausted")
            self._report()
            if patient:
                self._keep_time()
            self._last_turn = self.seconds()
            if solutions.ended or self._last_turn >= until or not (points or patient):
                return

    def _keep_time(self) -> None:
        if self.seconds() > (self.settings.seconds or math.inf):
            raise _Ended("seconds")

    def _report(self) -> None:
        if self.on_progress and (now := self.seconds()) > self._reported + SECONDS_BETWEEN_REPORTS:
            self._reported = now
            found = max(len(self.stacked[0]), len(self.verifier.finds))
            self.on_progress(Progress(self.steps(), now, found, [], []))


def _merged(stacked: list[Find], solved: list[Find]) -> list[Find]:
    """Each class once. `stacked` is changed in place, since it may be very long."""
    missing = {find.point: find for find in solved}
    for row in range(len(stacked)):
        missing.pop(stacked[row].point, None)
        stacked[row] = stacked[row]._replace(run=0, step=0)
    return stacked + list(missing.values())
