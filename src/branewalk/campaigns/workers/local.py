"""Runs on this machine's cores, each in a worker process, so that a crash costs one run and no more."""

import re
from collections import Counter, deque
from collections.abc import Mapping
from concurrent.futures import Future
from multiprocessing.connection import Pipe, wait

# Unlike `multiprocessing`, loky does not run the user's script again in each worker.
from loky import ProcessPoolExecutor

from branewalk.campaigns.events import ATTEMPTS, LAST_EVENTS, Event, Failed, Job
from branewalk.campaigns.workers import process

# Short enough for a progress bar to move.
_SECONDS_TO_WAIT = 0.25


class _Worker:
    """A pool of one process, since a death breaks a whole pool. Its `events` end when it dies.

    A pipe holds little, so a worker waits for a slow disk and unsaved finds cannot pile up.
    """

    def __init__(self) -> None:
        self.events, self._far_end = Pipe()
        self._pool = ProcessPoolExecutor(1, initializer=process.start, initargs=[self._far_end])
        self.job: Job | None = None
        self.cause_of_death = ""

    def give(self, job: Job, parcel: bytes) -> None:
        self.job = job
        try:
            self._pool.submit(process.work, job, parcel).add_done_callback(self._notice)
        except RuntimeError as error:  # It died while it was idle.
            self._mark_dead(error)

    def end(self) -> None:
        self._pool.shutdown(kill_workers=True)
        self._far_end.close()
        self.events.close()

    def _notice(self, future: Future[None]) -> None:
        if error := future.exception():
            self._mark_dead(error)

    def _mark_dead(self, error: BaseException) -> None:
        status = re.search(r"exit codes of the workers are \{(.*)\}", str(error))
        self.cause_of_death = status[1] if status else repr(error)
        self._far_end.close()


class LocalRunner:
    def __init__(self, workers: int, parcels: Mapping[int, bytes]) -> None:
        self._most, self._parcels = workers, parcels
        self._workers: list[_Worker] = []
        self._deaths: Counter[tuple[int, int | None]] = Counter()

    def exchange(self, waiting: deque[Job]) -> list[Event]:
        """Start what there is room for, and return what has happened, after a short wait if nothing has."""
        idle = [worker for worker in self._workers if worker.job is None]
        while waiting and (idle or len(self._workers) < self._most):
            if not idle:
                self._workers.append(_Worker())
            job = waiting.popleft()
            (idle.pop() if idle else self._workers[-1]).give(job, self._parcels[job.landscape])
        ready = wait([worker.events for worker in self._workers], _SECONDS_TO_WAIT)
        speaking = [worker for worker in self._workers if worker.events in ready]
        return [event for worker in speaking for event in self._receive(worker, waiting)]

    def _receive(self, worker: _Worker, waiting: deque[Job]) -> list[Event]:
        try:
            events: list[Event] = worker.events.recv()
        except (EOFError, OSError):
            return self._try_again(worker, waiting)
        if events and isinstance(events[-1], LAST_EVENTS):
            worker.job = None
        return events

    def _try_again(self, dead: _Worker, waiting: deque[Job]) -> list[Event]:
        self._workers.remove(dead)
        dead.end()
        if (job := dead.job) is None:
            return []
        self._deaths[job.landscape, job.run] += 1
        if self._deaths[job.landscape, job.run] < ATTEMPTS:
            waiting.appendleft(job)
            return []
        cause = f"its worker died {ATTEMPTS} times, as by a crash or lack of memory, last with {dead.cause_of_death}"
        return [Failed(job.landscape, job.run, cause)]

    def close(self) -> None:
        for worker in self._workers:
            worker.end()
