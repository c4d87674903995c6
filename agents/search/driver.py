"""The one driver: rounds of work on all workers, each followed by the exact check, until the budget is spent."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.finds import Outcome, Progress
from branewalk.agents.search.threads import Threads
from branewalk.agents.search.verifying.completer import Completer
from branewalk.agents.search.verifying.ranking import RankingVerifier
from branewalk.agents.search.verifying.verifier import Verifier
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import UNLIMITED, Budget, Stop
from branewalk.agents.shared.candidates import Candidates, new_candidates, remember
from branewalk.agents.shared.runner import NEW_EXIT, Runner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.scores import needs_exact_check
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.jit.waiting import this_thread
from branewalk.landscape.symmetry.group import SymmetryGroup

# Rounds are short at first, so that the schedule reacts quickly. They grow with the work done, because the
# workers wait for each other at each round's end, up to a length that keeps Ctrl-C prompt.
_SHORTEST_ROUND, _ROUNDS_A_DOUBLING, _LONGEST_ROUND = 1_000_000, 16, 200_000_000
_WORK_A_CHECK = 10_000
_FEWEST_TO_WAIT = 64  # Fewer candidates are checked at once, so that the next round has their verdicts.
_SECONDS_BETWEEN_REPORTS = 0.25


class Schedule(Protocol):
    """Decides which runner gets the next round."""

    @property
    def runners(self) -> Sequence[Runner]:
        """Those that have been set up so far."""

    @property
    def exhausted(self) -> bool:
        """Whether a point of every class of exits has been handed over."""

    def next_runner(self) -> Runner: ...

    def spent(self, runner: Runner, work: int) -> None: ...

    def found(self, runner: Runner, exits: Integers) -> None:
        """Hear of the round's new exits, one a row."""

    def enough(self) -> Stop | None:
        """Why a search with no budget should end now, if it should."""


NewSchedule: TypeAlias = Callable[
    [Landscape, Settings, Sequence[Candidates], Mapping[str, NDArray[np.float32]]], Schedule
]


class _Round(NamedTuple):
    """The candidates of a round. `points` has them in the `order` of their steps, and the rest worker by worker."""

    runner: Runner
    work: int
    points: Integers
    order: Integers
    runs: Integers
    steps: Integers
    verdicts: NDArray[np.int8]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Driver:
    """One search. Whatever ends it, `outcome` has the finds.

    `verifier` judges points of the `landscape` that is searched, and `rows` keeps the table. They are the same,
    unless the given landscape is searched through a core.
    """

    def __init__(
        self, landscape: Landscape, settings: Settings, on_progress: Callable[[Progress], None] | None = None
    ) -> None:
        self.landscape, self.settings, self._on_progress = landscape, settings, on_progress
        self.workers = settings.workers or available_cores()
        self.budget = Budget(settings.steps, settings.seconds)
        if settings.best is not None and not landscape.objective:
            raise InputError(
                f"{landscape.name} has no objective to minimize or maximize, so leave out `best`"
            )
        common = self.budget, self.workers, settings.max_vacua, self.report_if_due
        has_numbers = landscape.objective or landscape.derived(needs_exact_check)
        self.verifier = (
            RankingVerifier(landscape, settings.list_length, *common)
            if has_numbers
            else Verifier(landscape, *common)
        )
        self.rows, self.completer = self.verifier, None
        if core := landscape.core:
            self.landscape = core.landscape
            self.verifier = Verifier(core.landscape, self.budget, self.workers, UNLIMITED, self._complete)
            self.completer = Completer(core, self.verifier, self.rows)
        self.activity = "preparing"
        self._schedule: Schedule | None = None
        self._threads = Threads(self.workers)
        self._buffers: list[Candidates] = []
        self._unchecked: list[_Round] = []
        self._overspent = False
        self._reported = (0, 0, 0.0)

    def run(
        self,
        new_schedule: NewSchedule,
        weights: Mapping[str, NDArray[np.float32]],
        unproven: Callable[["Driver"], list[str]] = lambda driver: [],
    ) -> Outcome:
        """Once every branch is searched, `unproven` is asked what the claim "complete" would still lack."""
        stop: Stop = "error"
        error, doubts, waits = None, None, this_thread()
        outer_listener, waits.listener = waits.listener, self.report_if_due
        try:
            with self.budget.enforced():
                stop = self._rounds(new_schedule, weights)
                if stop == "exhausted":
                    doubts = [*unproven(self), *self.rows.doubts]
            stop = stop if doubts is not None else self.budget.stop or stop
        except Exception as raised:
            stop, error = "error", raised
        finally:
            waits.listener = outer_listener
            self._threads.close()
            self.verifier.close()
            self.rows.close()
            for runner in self._runners():
                runner.close()
        seconds = self.budget.seconds()
        with suppress(KeyboardInterrupt):
            self._report()
        learned: dict[str, Any] = {each.name: each.weights for each in self._runners() if each.learns}
        # The driver is part of a cycle, and would hold the workers' arrays while the table is built.
        found, self._schedule, self._buffers = self.rows, None, []
        return Outcome(
            *(*found.tables(), self.budget.steps, seconds, stop, {**weights, **learned}),
            messages=found.messages,
            unproven=doubts or [],
            error=error,
        )

    def report_if_due(self) -> None:
        if (
            self.budget.seconds() + this_thread().seconds_compiling()
            > self._reported[2] + _SECONDS_BETWEEN_REPORTS
        ):
            self._report()

    def _complete(self) -> None:
        if self.completer:
            self.completer.catch_up()
        self.report_if_due()

    def _runners(self) -> Sequence[Runner]:
        return self._schedule.runners if self._schedule else []

    def _rounds(self, new_schedule: NewSchedule, weights: Mapping[str, NDArray[np.float32]]) -> Stop:
        self.verifier.prepare()
        group = self.landscape.derived(SymmetryGroup)
        # Compiled code may merge symmetric copies only if that is proven safe.
        tables = group.private_tables if self.verifier.proven else group.trivial_tables
        self._buffers = [new_candidates(tables()) for _ in range(self.workers)]
        schedule = self._schedule = new_schedule(self.landscape, self.settings, self._buffers, weights)
        while (stop := self._reason_to_stop(schedule)) is None or self._unchecked:
            runner = None if stop else schedule.next_runner()
            if self._unchecked and not (runner and runner.rounds_ahead):
                self._check()
                self._pass_on(schedule)
            if runner:
                self._round(schedule, runner)
        return stop

    def _round(self, schedule: Schedule, runner: Runner) -> None:
        self.activity = "searching"
        if isinstance(self.verifier, RankingVerifier):
            runner.follow(self.verifier)
        wanted = min(runner.work // _ROUNDS_A_DOUBLING, _LONGEST_ROUND)
        work = _SHORTEST_ROUND + self.budget.work_for_a_round(wanted)
        if self._is_time_to_check(runner, work):
            spent = self._threads.run_beside(self._check, runner, self._shares(runner), work)
            self._pass_on(schedule)
        else:
            spent = self._threads.run(runner, self._shares(runner), work)
        self._unchecked.append(ended := self._end_round(runner, spent))
        schedule.spent(runner, ended.work + _WORK_A_CHECK * len(ended.points))
        if not self._can_wait(runner):
            self._check()
            self._pass_on(schedule)

    def _can_wait(self, runner: Runner) -> bool:
        """Whether the check may run beside a later round. A list of the best is needed at once, for pruning."""
        is_worth_it = self.workers > 1 and len(self._unchecked[0].points) >= _FEWEST_TO_WAIT
        goes_on = runner.rounds_ahead > 0 and not all(map(runner.is_done, range(self.workers)))
        return is_worth_it and goes_on and not isinstance(self.verifier, RankingVerifier)

    def _is_time_to_check(self, runner: Runner, work: int) -> bool:
        """Beside another runner's short round, a long check would leave the workers idle."""
        if not self._unchecked:
            return False
        first, *later = self._unchecked
        has_waited = work + sum(each.work for each in later) > first.work // 2
        return has_waited or sum(each.runner is runner for each in self._unchecked) >= runner.rounds_ahead

    def _reason_to_stop(self, schedule: Schedule) -> Stop | None:
        if schedule.exhausted and not self._overspent:
            return "exhausted"
        return self.budget.spent() if self.budget.is_given else schedule.enough()

    def _shares(self, runner: Runner) -> list[int]:
        """The steps left, shared among the workers that still have something to do."""
        busy = [worker for worker in range(self.workers) if not runner.is_done(worker)]
        return [
            (self.budget.steps_left + busy.index(worker)) // len(busy) if worker in busy else 0
            for worker in range(self.workers)
        ]

    def _end_round(self, runner: Runner, steps_and_work: list[tuple[int, int]]) -> _Round:
        """Count the steps, and take the candidates from the workers."""
        budget, (spent, work) = self.budget, zip(*steps_and_work, strict=True)
        points, ago = zip(*map(runner.take_candidates, range(self.workers)), strict=True)
        runs = np.repeat(np.arange(self.workers), list(map(len, points)))
        # The steps are numbered as if the workers had taken turns.
        own_steps = np.array(spent)[runs] - np.concatenate(ago)
        steps = budget.steps + np.minimum.outer(own_steps, spent).sum(axis=1)
        # A scan of a catalogue is not cut short, so what it finds beyond the budget is left out here.
        self._overspent = sum(spent) > budget.steps_left
        budget.steps += min(sum(spent), budget.steps_left)
        order = np.argsort(steps, kind="stable")[: np.count_nonzero(steps <= budget.most_steps)]
        rows = np.concatenate(points)[order]
        if runner.gives_representatives and self.workers > 1 and len(rows):
            for buffer in self._buffers:
                compiled(remember, buffer.seen, rows)(buffer.seen, rows)
        return _Round(runner, max(work), rows, order, runs, steps, np.zeros(len(steps), dtype=np.int8))

    def _check(self) -> None:
        """Fill in the verdicts. This touches nothing of the workers', so they may be running."""
        for runner, _, points, order, runs, steps, verdicts in self._unchecked:
            if len(points):
                verdicts[order] = self.verifier.verify(
                    points, runs[order], steps[order], runner.gives_representatives
                )

    def _pass_on(self, schedule: Schedule) -> None:
        for runner, _, points, order, runs, _, verdicts in self._unchecked:
            for worker in range(self.workers):
                runner.judged(worker, verdicts[runs == worker])
            schedule.found(runner, points[verdicts[order] == NEW_EXIT])
        self._unchecked.clear()
        self._report()

    def _report(self) -> None:
        with self.budget.uninterrupted:
            finds, undecided, now = self.rows.finds, self.rows.undecided, self.budget.seconds()
            waits, (old_finds, old_undecided, _) = this_thread(), self._reported
            self._reported = len(finds), len(undecided), now + waits.seconds_compiling()
            if self._on_progress:
                news = finds[old_finds:], undecided[old_undecided:]
                activity = "compiling" if waits.is_compiling else self.activity
                self._on_progress(Progress(self.budget.steps, now, self.rows.found, *news, activity))
