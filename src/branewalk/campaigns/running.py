"""`branewalk.campaign`: plan the runs, hand out those that are not finished, and record what comes back."""

import os
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from branewalk.agents.search.driver import available_cores
from branewalk.agents.settings import MAX_WORKERS
from branewalk.campaigns.events import Event, Failed, Finished, Job, Remark, Surveyed
from branewalk.campaigns.identity import Identity
from branewalk.campaigns.plan import Planned, plan_runs, read_campaign
from branewalk.campaigns.storage.recording import Recorder, recording
from branewalk.campaigns.store import Store
from branewalk.campaigns.workers.local import LocalRunner
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.transport import to_bytes


class Runner(Protocol):
    def exchange(self, waiting: deque[Job]) -> list[Event]: ...

    def close(self) -> None: ...


@dataclass
class Campaign:
    """How a campaign stands. `landscapes` are numbers in the store; `failed` holds each run's error."""

    store: Store
    landscapes: list[int]
    planned: int
    skipped: int
    finished: int = 0
    failed: dict[int, str] = field(default_factory=dict)


def campaign(
    file: str | os.PathLike[str] | None = None,
    /,
    store: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: Any = None,
    on_progress: Callable[[Campaign], None] | None = None,
    notify: Callable[[str], None] = print,
    **stated: Any,
) -> Campaign:
    """Run a campaign's unfinished runs, on `workers` local cores or through a Dask `scheduler`.

    State it in a TOML `file`, or with the same keys as keywords: `landscapes`, `agents`, `seeds`, `steps` or
    `seconds`, and `settings` or `estimate`. `scheduler` is an address, a cluster or a client.
    """
    if store is None:
        raise InputError('say where the results go, as in store="results.db"')
    if workers is not None and scheduler is not None:
        raise InputError("give workers or a scheduler, not both")
    cores = available_cores() if workers is None else whole_number(workers, "workers", 1, MAX_WORKERS)
    path = Path(store).expanduser()
    if file is None:
        plan = plan_runs(stated, Path.cwd())
    else:
        source = Path(file).expanduser()
        plan = plan_runs(read_campaign(source) | stated, source.absolute().parent)
    identities = _identities(plan, path)
    parcels = {each.code: to_bytes(each.landscape) for each in identities}
    with recording(path, notify) as recorder:
        jobs = recorder.enter(plan, identities)
        work = _Work(recorder, jobs, notify)
        planned = sum(map(len, jobs.values()))
        state = Campaign(Store(path), list(jobs), planned, planned - len(work.open_runs))
        if work.waiting:
            landscapes = {number: parcels[each.code] for number, each in recorder.identities.items()}
            with closing(_runner(cores, scheduler, landscapes, notify)) as runner:
                work.carry_out(runner, state, on_progress)
    state.store.refuse_contradictions([x for x in state.store.entries() if x.number in jobs])
    return state


def _identities(plan: list[Planned], store: Path) -> list[Identity]:
    """A file is named as seen from the store, so that a folder with both can be moved."""
    made: dict[Landscape, Identity] = {}
    for landscape, origin, _ in plan:
        if landscape not in made:
            name = os.path.relpath(origin, store.resolve().parent) if isinstance(origin, Path) else origin
            made[landscape] = Identity(landscape, name)
    return [made[planned.landscape] for planned in plan]


def _runner(
    cores: int, scheduler: Any, landscapes: dict[int, bytes], notify: Callable[[str], None]
) -> Runner:
    if scheduler is None:
        return LocalRunner(cores, landscapes)
    from branewalk.campaigns.workers.cluster import ClusterRunner

    return ClusterRunner(scheduler, landscapes, notify)


class _Work:
    """The unfinished runs, and after a landscape's last run the survey of its pitfalls."""

    def __init__(self, recorder: Recorder, jobs: dict[int, list[Job]], notify: Callable[[str], None]) -> None:
        self._recorder, self._notify = recorder, notify
        done = recorder.finished_runs()
        self.waiting = deque(job for runs in jobs.values() for job in runs if job.run not in done)
        self.open_runs = {job.run: job.landscape for job in self.waiting}
        self._runs_left = {number: sum(job.run not in done for job in runs) for number, runs in jobs.items()}
        self._surveys: set[int] = set()
        self._told: set[str] = set()
        for landscape in jobs:
            self._survey_if_due(landscape)

    def carry_out(
        self, runner: Runner, state: Campaign, on_progress: Callable[[Campaign], None] | None
    ) -> None:
        while self.open_runs or self._surveys:
            events = runner.exchange(self.waiting)
            self._recorder.record(events)
            for event in events:
                self._count(event, state)
            if on_progress:
                on_progress(state)

    def _count(self, event: Event, state: Campaign) -> None:
        match event:
            case Surveyed(landscape):
                self._surveys.discard(landscape)
            case Remark(run, text) if text not in self._told:
                self._told.add(text)
                self._notify(f"Run {run}: {text}")
            case Failed(landscape, None, error):
                self._surveys.discard(landscape)
                self._notify(f"The pitfalls of landscape {landscape} could not be surveyed: {error}")
            case Finished(run) | Failed(run=int() as run) if run in self.open_runs:
                if isinstance(event, Failed):
                    state.failed[run] = event.error
                    self._notify(f"Run {run} failed: {event.error}")
                else:
                    state.finished += 1
                landscape = self.open_runs.pop(run)
                self._runs_left[landscape] -= 1
                self._survey_if_due(landscape)

    def _survey_if_due(self, landscape: int) -> None:
        if not self._runs_left[landscape] and (job := self._recorder.survey_job(landscape)):
            self._surveys.add(landscape)
            self.waiting.appendleft(job)
