"""Runs on a Dask cluster. Landscapes go out and finds come back through the scheduler, not files."""

import logging
import pickle
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from branewalk.campaigns.events import ATTEMPTS, LAST_EVENTS, Event, Failed, Job, Started
from branewalk.campaigns.workers.jobs import perform
from branewalk.landscape.errors import InputError

try:
    import distributed

    from branewalk.campaigns.workers.renewal import Renewal
except ImportError as error:
    raise InputError("a scheduler needs Dask: run pip install '.[cluster]' in branewalk's folder") from error

# Enough to keep a thousand workers busy, and few enough to leave the scheduler quick.
_MOST_SUBMITTED = 2000
# Messages of finds. Beyond these, workers wait for the store's disk.
_MOST_UNREAD = 32
_SECONDS_TO_CONNECT = 10
_SECONDS_BEFORE_NOTICE = 10

Place: TypeAlias = tuple[int | None, int | None]


class _Abandoned(BaseException):
    """Not an `Exception`, so that it passes through a search."""


def _task(job: Job, landscape: bytes, channel: Any) -> None:
    task = distributed.get_worker().state.tasks[distributed.worker.thread_state.key]

    def send(events: list[Event]) -> None:
        # Dask cannot stop a running task, so one whose campaign was killed has to notice and leave.
        while task.state != "cancelled":
            with suppress(TimeoutError):
                if events:
                    channel.put(pickle.dumps(events), timeout=2)
                return
        raise _Abandoned

    with suppress(_Abandoned):
        perform(job, landscape, send)


class ClusterRunner:
    """Dask starts a lost worker's jobs again by itself, but gives up on all that were queued behind a crash.

    So a job has failed only if it had really started before those deaths. The others are submitted anew.
    """

    def __init__(
        self, scheduler: Any, landscapes: Mapping[int, bytes], notify: Callable[[str], None]
    ) -> None:
        self._landscapes, self._notify = landscapes, notify
        self._borrowed = isinstance(scheduler, distributed.Client)
        try:
            self._client = (
                scheduler
                if self._borrowed
                else distributed.Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
        self._name = f"branewalk-{uuid.uuid4().hex}"
        self._channel = distributed.Queue(self._name, self._client, maxsize=_MOST_UNREAD)
        self._sent: dict[int, Any] = {}
        self._futures: dict[Place, tuple[Job, Any, int]] = {}
        """For each open job: its future, and how many starts of any job there had been before it."""
        self._starts: Counter[Place] = Counter()
        self._all_starts = 0
        self._renewal = Renewal(self._client.cluster, notify)
        self._last_heard = time.monotonic()

    def exchange(self, waiting: deque[Job]) -> list[Event]:
        """Start what there is room for, and return what has happened, after a short wait if nothing has."""
        try:
            while waiting and (len(self._futures) < _MOST_SUBMITTED or waiting[0].run is None):
                self._submit(waiting.popleft())
            self._renewal.renew()
            # Looked up first, so that all which these have sent is in the channel by the time we read it.
            ended = [place for place, (_, future, _) in self._futures.items() if future.done()]
            return self._receive() or self._while_quiet(ended, waiting)
        except (OSError, RuntimeError, distributed.client.ClosedClientError) as error:
            raise _lost(error) from error

    def _submit(self, job: Job) -> None:
        if job.landscape not in self._sent or self._sent[job.landscape].status == "error":
            # Unlike scattered data, a task's result can be made again when its worker is lost.
            key = f"{self._name}-landscape-{uuid.uuid4().hex}"
            self._sent[job.landscape] = self._client.submit(bytes, self._landscapes[job.landscape], key=key)
        key = f"{self._name}-job-{uuid.uuid4().hex}"
        future = self._client.submit(
            _task, job, self._sent[job.landscape], self._channel, key=key, priority=-job.landscape
        )
        self._futures[_place(job)] = job, future, self._all_starts

    def _receive(self) -> list[Event]:
        # Polled, since a wait that times out leaves a traceback in the scheduler's log.
        messages = self._channel.get(batch=True)
        if not messages:
            time.sleep(0.1)
            return []
        events = [event for message in messages for event in pickle.loads(message)]
        for event in events:
            if isinstance(event, LAST_EVENTS):
                self._futures.pop(_place(event), None)
            elif isinstance(event, Started):
                self._starts[_place(event)] += 1
                self._all_starts += 1
        self._last_heard = time.monotonic()
        return events

    def _while_quiet(self, ended: list[Place], waiting: deque[Job]) -> list[Event]:
        """Deal with the jobs that have `ended` without saying so."""
        if self._client.status != "running":
            raise _lost("it does not answer")
        failed: list[Event] = []
        for place in ended:
            job, future, earlier_starts = self._futures.pop(place)
            error = future.exception() if future.status == "error" else f"its task was {future.status}"
            # A task finishes in silence if Dask cancels it for a moment, as when it reschedules.
            was_disturbed = isinstance(error, distributed.KilledWorker) or future.status == "finished"
            # If nothing has started since, the workers fail whatever they are given.
            if was_disturbed and self._starts[place] < ATTEMPTS and self._all_starts > earlier_starts:
                waiting.append(job)
            else:
                failed.append(Failed(job.landscape, job.run, f"Dask gave up on it: {error}"))
        if time.monotonic() > self._last_heard + _SECONDS_BEFORE_NOTICE and not self._client.nthreads():
            self._notify("The scheduler has no workers; waiting for some.")
            self._last_heard = float("inf")
        return failed

    def close(self) -> None:
        with suppress(OSError, RuntimeError, distributed.client.ClosedClientError):
            if self._client.status == "running":
                self._client.cancel([future for _, future, _ in self._futures.values()])
                self._channel.close()
        if not self._borrowed:
            # A client that is closed while it reconnects logs a traceback.
            log = logging.getLogger("distributed.client")
            was_disabled, log.disabled = log.disabled, True
            self._client.close()
            log.disabled = was_disabled


def _place(item: Any) -> Place:
    """Which job this is, or ends."""
    run = getattr(item, "run", None)
    return (item.landscape, None) if run is None else (None, run)


def _lost(cause: object) -> InputError:
    return InputError(
        f"the scheduler was lost ({cause}). The finds are saved; the same command goes on from here."
    )
