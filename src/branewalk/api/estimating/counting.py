"""An estimate from start to stop: parts that grow, the choice of a method, and listing where that is quicker."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event

import numpy as np

from branewalk.agents.estimation.annealing import AnnealingSampler
from branewalk.agents.estimation.draws import Sampler
from branewalk.agents.estimation.soft_q import SoftQSampler
from branewalk.agents.estimation.sums import has_narrow_ranges
from branewalk.agents.search.driver import available_cores
from branewalk.agents.search.finds import Progress
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import UNLIMITED, Budget, Stopped
from branewalk.analyses.statistics.estimates import LISTING, Measurement, Part, pool
from branewalk.api.estimating.tallying import Question, Tallier, Tally
from branewalk.api.searching import search
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.waiting import result_of

SAMPLERS: dict[str, Callable[[Landscape, np.random.SeedSequence], Sampler]] = {
    "soft-q": SoftQSampler,
    "annealing": AnnealingSampler,
    "uniform": partial(SoftQSampler, learns=False),
}
# A part takes a twelfth of the steps so far, and the first fifth of all steps only learns. So whenever the budget
# ends, about twenty parts count, each as large as it can be.
_SMALLEST_PART, _GROWTH, _LEARNING_SHARE = 20_000, 12, 0.2
# In the first rounds the methods race, and annealing tries out its pulls. They never count towards an interval.
_ROUNDS_OF_A_RACE, _ROUNDS_COMPARED = 12, 8
_UNSTEADY = 3  # a mean this many times its lower quartile rests on a few parts, and the race goes on
# Listing may take a third of the budget, and is tried if there seem to be no more vacua than it can verify in that.
_LISTING_SHARE, _LISTED_A_SECOND, _STEPS_A_LISTED = 1 / 3, 50_000, 100
_LISTING_DUE = 1 / 10  # of the budget; the estimate then decides even if it has no interval


@dataclass
class Series:
    """One method's samplers, one for each worker, and the tallies that are not yet too early to count."""

    method: str
    samplers: list[Sampler]
    tallies: list[Tally] = field(default_factory=list)
    counts: list[float] = field(default_factory=list)  # each round's estimate, whatever `where` says
    steps: int = 0  # of each worker
    steps_a_second: float = math.inf

    def add(self, tallies: list[Tally]) -> None:
        self.tallies += tallies
        self.counts.append(float(np.mean([tally.everything for tally in tallies])))
        self.steps += tallies[0].part.steps
        counted = (1 - _LEARNING_SHARE) * self.steps * len(tallies)
        while sum(tally.part.steps for tally in self.tallies[len(tallies) :]) >= counted:
            del self.tallies[: len(tallies)]
        if len(self.counts) == _ROUNDS_OF_A_RACE + 1:
            self.tallies = tallies

    @property
    def has_raced(self) -> bool:
        return len(self.counts) >= _ROUNDS_OF_A_RACE

    @property
    def recent_mean(self) -> float:
        return float(np.mean(self.counts[-_ROUNDS_COMPARED:] or 0))

    @property
    def recent_quartile(self) -> float:
        return float(np.quantile(self.counts[-_ROUNDS_COMPARED:] or [0], 0.25))

    @property
    def is_steady(self) -> bool:
        return 0 < self.recent_mean < _UNSTEADY * self.recent_quartile

    def merit(self) -> tuple[float, int]:
        """Unbiased estimates have one mean, so the better has the higher lower quartile.

        A mean far above that of a rival counts too, since it shows vacua that the rival is missing.
        """
        return max(self.recent_quartile, self.recent_mean / _UNSTEADY), sum(map(bool, self.counts))


class Counting:
    """Whatever ends `run`, `best` holds what was measured until then."""

    def __init__(
        self, question: Question, settings: Settings, on_progress: Callable[[Progress], None] | None
    ) -> None:
        self._question, self._settings, self._on_progress = question, settings, on_progress
        self._workers = settings.workers or available_cores()
        self.budget = Budget(settings.steps, settings.seconds)
        self.tallier = Tallier(question, self.budget, self._workers)
        self._rivals: list[Series] = []
        self._ended = Event()

    @property
    def best(self) -> Series:
        return max(self._rivals, key=Series.merit, default=Series("no method", []))

    def measurement(self) -> Measurement:
        parts = [tally.part for tally in self.best.tallies]
        is_trial = 0 < len(self.best.counts) <= _ROUNDS_OF_A_RACE
        seed, where = self._settings.seed, self._question.where
        return Measurement(self.best.method, seed, where, parts, self.tallier.found, is_trial)

    def run(self, method: str, may_list: bool) -> None:
        threads = ThreadPoolExecutor(self._workers)
        try:
            with self.budget.enforced():
                if self._question.landscape.core:
                    self._list(share=1)
                    return
                self.tallier.prepare()
                self._rivals = [self._series(name) for name in self._methods(method)]
                while all(self._round(series, threads) for series in self._rivals):
                    if self.best.has_raced and self.best.is_steady:
                        self._rivals = [self.best]
                    if may_list and self._listing_is_due():
                        may_list = False
                        if self._list():
                            return
                if may_list and self.best.recent_mean <= self._listable():
                    self._list()
        finally:
            self._ended.set()
            threads.shutdown(wait=False)
            self.tallier.close()

    def _methods(self, method: str) -> list[str]:
        landscape = self._question.landscape
        if has_narrow_ranges(landscape):
            return ["soft-q", "annealing"] if method == "auto" else [method]
        if method not in ("auto", "annealing"):
            raise InputError(f"the ranges of {landscape.name} are too wide for {method}; annealing takes any")
        return ["annealing"]

    def _series(self, method: str) -> Series:
        seeds = np.random.SeedSequence([self._settings.seed, *method.encode()]).spawn(self._workers)
        return Series(method, [SAMPLERS[method](self._question.landscape, seed) for seed in seeds])

    def _round(self, series: Series, threads: ThreadPoolExecutor) -> bool:
        """Let every worker draw one part. Return False if the budget has no room for that."""
        budget, began = self.budget, self.budget.seconds()
        # With more workers, fewer rounds give as many parts.
        grown = series.steps * min(self._workers, _GROWTH // 2) // _GROWTH
        wanted = grown if series.has_raced else _SMALLEST_PART
        in_time = max(budget.seconds_left, 1e-9) * series.steps_a_second
        steps = int(min(wanted, budget.steps_left // self._workers, in_time))
        if steps < wanted / 4 or budget.spent():
            return False
        first, *others = series.samplers
        most = self.tallier.checks_for(steps / first.steps_a_check)
        jobs = [threads.submit(sampler.draw, steps, most, self._ended) for sampler in others]
        drawn = [first.draw(steps, most, self._ended), *map(result_of, jobs)]
        budget.steps += steps * self._workers
        tallies = [self.tallier.tally(draws, worker, steps) for worker, draws in enumerate(drawn)]
        with budget.uninterrupted:
            series.add(tallies)
        series.steps_a_second = 0.9 * steps / (budget.seconds() - began)
        self._report()
        return True

    def _listing_is_due(self) -> bool:
        budget = self.budget
        if self.best.recent_mean > self._listable():
            return False
        spent = max(budget.steps / budget.most_steps, budget.seconds() / budget.most_seconds)
        if spent >= _LISTING_DUE:
            return True
        return self.best.has_raced and not (self.best.recent_mean and pool([self.measurement()]).doubt)

    def _listable(self) -> int:
        most = min(self.budget.most_seconds * _LISTED_A_SECOND, self.budget.most_steps / _STEPS_A_LISTED)
        return int(min(most * _LISTING_SHARE + 1000, Settings.max_vacua))

    def _list(self, share: float = _LISTING_SHARE) -> bool:
        """Return whether that was done. What a listing finds is a lower bound even if it fails."""
        budget, landscape = self.budget, self._question.landscape
        steps = min(budget.steps_left, int(budget.most_steps * share))
        seconds = min(budget.seconds_left, budget.most_seconds * share)
        if min(steps, seconds) <= 0:
            return False
        result = search(
            landscape,
            steps=steps if budget.most_steps < UNLIMITED else None,
            seconds=seconds if seconds < math.inf else None,
            seed=self._settings.seed,
            workers=self._workers,
            max_vacua=self._listable(),
            on_progress=lambda progress: self._report(),
        )
        budget.steps += result.steps
        outcome = result.outcome
        finds = [*outcome.finds, *outcome.undecided]
        are_undecided = [n >= len(outcome.finds) for n in range(len(finds))]
        tally = self._question.tally(
            finds, np.ones(len(finds)), are_undecided, Part(0, 1, len(finds), (0, 0), {})
        )
        self.tallier.found = max(self.tallier.found, len(tally.vacua))
        self.tallier.messages |= dict.fromkeys(outcome.messages)
        if result.stop == "interrupted":
            raise Stopped("interrupted")
        if result.stop != "exhausted" or outcome.unproven:
            return False
        self._rivals = [Series(LISTING, [], [tally])]
        return True

    def _report(self) -> None:
        if self._on_progress:
            self._on_progress(Progress(self.budget.steps, self.budget.seconds(), self.tallier.found, [], []))
