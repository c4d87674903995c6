"""A search from start to stop: rounds of compiled work on all workers, with the exact check between them."""

import math
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.clock import SECONDS_BETWEEN_REPORTS, Clock
from branewalk.agents.search.episode_scheduling import EpisodeScheduler, resolved
from branewalk.agents.search.finds import Outcome, Progress, Stop
from branewalk.agents.search.scheduling import SECOND, Scheduler
from branewalk.agents.search.verifying import Verifier
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import new_candidates, remember
from branewalk.agents.shared.runner import Runner
from branewalk.agents.td.learner import EXHAUSTED
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.symmetry.group import SymmetryGroup

_FIRST_ROUND, _LONGEST_ROUND = 1_000_000, 200_000_000
_WORK_A_CHECK = 10_000
_UNLIMITED = 2**60


class _Stopped(Exception):
    def __init__(self, reason: Stop) -> None:
        self.reason = reason


class _Batch(NamedTuple):
    """One round's candidates, in the order of their steps."""

    runner: Runner
    points: Integers
    runs: list[int]
    steps: list[int]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_search(
    landscape: Landscape,
    settings: Settings,
    weights: Mapping[str, NDArray[np.float32]] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Outcome:
    """Search. Ctrl-C, or a `KeyboardInterrupt` from `on_progress`, stops it and keeps its finds."""
    return _Search(landscape, resolved(landscape, settings), on_progress).run(weights or {})


class _Search:
    def __init__(
        self, landscape: Landscape, settings: Settings, on_progress: Callable[[Progress], None] | None
    ) -> None:
        self.seconds = Clock()
        self.landscape, self.settings, self.on_progress = landscape, settings, on_progress
        self.workers = settings.workers or available_cores()
        self.verifier = Verifier(landscape)
        self.steps = 0
        self._overspent = False
        self._reported = (0, 0, 0.0)

    def run(self, weights: Mapping[str, NDArray[np.float32]]) -> Outcome:
        scheduler = None
        stop: Stop
        try:
            classes = self.landscape.derived(SymmetryGroup)
            # The kernel may merge symmetric copies only if that is proven safe.
            group_tables = classes.private_tables if self.verifier.proven else classes.trivial_tables
            self.buffers = [new_candidates(group_tables()) for _ in range(self.workers)]
            kind = EpisodeScheduler if self.settings.moves == "episodes" else Scheduler
            scheduler = kind(self.landscape, self.settings, self.buffers, weights)
            with ThreadPoolExecutor(self.workers) as pool:
                stop = self._rounds(scheduler, pool)
        except _Stopped as stopped:
            stop = stopped.reason
        except KeyboardInterrupt:
            stop = "interrupted"
        seconds = self.seconds()
        with suppress(KeyboardInterrupt):
            self._report()
        learned = (
            {runner.name: runner.weights for runner in scheduler.runners if runner.learns}
            if scheduler
            else {}
        )
        return Outcome(
            self.verifier.finds, self.verifier.undecided, self.steps, seconds, stop, {**weights, **learned}
        )

    def _rounds(self, scheduler: Scheduler | EpisodeScheduler, pool: ThreadPoolExecutor) -> Stop:
        """With several workers, one round's candidates are checked while the next round runs."""
        waiting: _Batch | None = None
        while (stop := self._reason_to_stop(scheduler)) is None:
            runner = scheduler.next_runner()
            work = self._round_work(runner)
            before = [int(each.run_state[0]["steps"]) for each in runner.learners]
            if self.workers == 1:
                spent = [runner.run(0, self._shares(runner)[0], work)]
            else:
                jobs = [
                    pool.submit(runner.run, worker, steps, work)
                    for worker, steps in enumerate(self._shares(runner))
                ]
                self._verify(waiting, scheduler)
                spent = [job.result() for job in jobs]
            waiting = self._collect(runner, before, [steps for steps, _ in spent])
            scheduler.spent(runner, max(work for _, work in spent) + _WORK_A_CHECK * len(waiting.points))
            if self.workers == 1:
                self._verify(waiting, scheduler)
                waiting = None
            self._report()
        self._verify(waiting, scheduler)
        return stop

    def _round_work(self, runner: Runner) -> int:
        """Short at first, to react quickly. Long later, since workers wait for each other at its end."""
        seconds_left = self.settings.seconds - self.seconds() if self.settings.seconds else math.inf
        return _FIRST_ROUND + int(min(runner.work // 16, _LONGEST_ROUND, max(seconds_left, 0) * SECOND / 3))

    def _shares(self, runner: Runner) -> list[int]:
        """The steps left, shared among the workers that still have something to do."""
        left = (self.settings.steps or _UNLIMITED) - self.steps
        busy = [worker for worker, done in enumerate(runner.has_status(EXHAUSTED)) if not done]
        return [
            (left + busy.index(worker)) // len(busy) if worker in busy else 0
            for worker in range(self.workers)
        ]

    def _reason_to_stop(self, scheduler: Scheduler | EpisodeScheduler) -> Stop | None:
        if scheduler.exhausted and not self._overspent:
            return "exhausted"
        if self.settings.steps is not None:
            return "steps" if self.steps >= self.settings.steps else None
        if self.settings.seconds is not None:
            return "seconds" if self.seconds() >= self.settings.seconds else None
        return scheduler.enough()

    def _collect(self, runner: Runner, before: list[int], spent: list[int]) -> _Batch:
        """Number a round's steps as if the workers had taken turns, and tell each of the others' classes."""
        points, runs, steps = [], [], []
        for worker, candidates in enumerate(self.buffers):
            count, candidates.waiting[0] = candidates.waiting[0], 0
            points.append(candidates.points[:count])
            runs.append(np.full(count, worker))
            steps.append(
                self.steps + np.minimum.outer(candidates.steps[:count] - before[worker], spent).sum(axis=1)
            )
        budget = self.settings.steps or _UNLIMITED
        # A scan of a catalogue is not cut short, so what it finds beyond the budget is left out here.
        self._overspent = self.steps + sum(spent) > budget
        self.steps = min(self.steps + sum(spent), budget)
        all_steps = np.concatenate(steps)
        order = np.argsort(all_steps, kind="stable")[: np.count_nonzero(all_steps <= budget)]
        rows = np.concatenate(points)[order]
        for candidates in self.buffers if self.workers > 1 and len(rows) else ():
            compiled(remember, candidates.seen, rows)(candidates.seen, rows)
        return _Batch(runner, rows, np.concatenate(runs)[order].tolist(), all_steps[order].tolist())

    def _verify(self, batch: _Batch | None, scheduler: Scheduler | EpisodeScheduler) -> None:
        if batch is None:
            return
        verifier, limit = self.verifier, self.settings.seconds
        before = len(verifier.finds)
        for row, run, step in zip(batch.points, batch.runs, batch.steps, strict=True):
            now = self.seconds()
            if len(verifier.finds) + len(verifier.undecided) >= self.settings.max_vacua:
                raise _Stopped("max_vacua")
            if limit is not None and now > limit + min(limit / 20, 0.5):
                raise _Stopped("seconds")
            verifier.submit_row(row, run, step, now)
            if now > self._reported[2] + SECONDS_BETWEEN_REPORTS:
                self._report()
        scheduler.found(batch.runner, len(verifier.finds) - before)

    def _report(self) -> None:
        finds, undecided, now = self.verifier.finds, self.verifier.undecided, self.seconds()
        (old_finds, old_undecided, _), self._reported = self._reported, (len(finds), len(undecided), now)
        if self.on_progress:
            self.on_progress(
                Progress(self.steps, now, len(finds), finds[old_finds:], undecided[old_undecided:])
            )
