"""Runs on a Dask cluster. Landscapes go out and finds come back through the scheduler, not files."""

import logging
import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from branewalk.campaigns.events import LAST_EVENTS, Event, Failed, Job
from branewalk.campaigns.workers.jobs import perform
from branewalk.landscape.errors import InputError

try:
    import distributed
except ImportError as error:
    raise InputError("a scheduler needs Dask: run pip install '.[cluster]' in branewalk's folder") from error

_MOST_SUBMITTED = 2000
_MOST_UNREAD = 32
_SECONDS_TO_CONNECT = 10
_SECONDS_BEFORE_NOTICE = 10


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
    """Dask starts a lost worker's jobs again by itself."""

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
        self._futures: dict[tuple[int | None, int | None], tuple[Job, Any]] = {}
        self._last_heard = time.monotonic()

    def exchange(self, waiting: deque[Job]) -> list[Event]:
        """Start what there is room for, and return what has happened, after a short wait if nothing has."""
        try:
            while waiting and (len(self._futures) < _MOST_SUBMITTED or waiting[0].run is None):
                self._submit(waiting.popleft())
            return self._receive() or self._while_quiet()
        except (OSError, RuntimeError, distributed.client.ClosedClientError) as error:
            raise _lost(error) from error

    def _submit(self, job: Job) -> None:
        if job.landscape not in self._sent:
            # Unlike scattered data, a task's result can be made again when its worker is lost.
            key = f"{self._name}-landscape-{job.landscape}"
            self._sent[job.landscape] = self._client.submit(bytes, self._landscapes[job.landscape], key=key)
        key = f"{self._name}-job-{job.landscape}-{job.run}"
        future = self._client.submit(
            _task, job, self._sent[job.landscape], self._channel, key=key, priority=-job.landscape
        )
        self._futures[_place(job)] = job, future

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
        self._last_heard = time.monotonic()
        return events

    def _while_quiet(self) -> list[Event]:
        """The jobs that Dask has given up on."""
        if self._client.status != "running":
            raise _lost("it does not answer")
        failed: list[Event] = []
        for place, (job, future) in list(self._futures.items()):
            if future.status in ("error", "cancelled"):
                cause = repr(future.exception()) if future.status == "error" else "it was cancelled"
                failed.append(Failed(job.landscape, job.run, f"Dask gave up on it: {cause}"))
                del self._futures[place]
        if time.monotonic() > self._last_heard + _SECONDS_BEFORE_NOTICE and not self._client.nthreads():
            self._notify("The scheduler has no workers; waiting for some.")
            self._last_heard = float("inf")
        return failed

    def close(self) -> None:
        with suppress(OSError, RuntimeError, distributed.client.ClosedClientError):
            if self._client.status == "running":
                self._client.cancel([future for _, future in self._futures.values()])
                self._channel.close()
        if not self._borrowed:
            # A client that is closed while it reconnects logs a traceback.
            log = logging.getLogger("distributed.client")
            was_disabled, log.disabled = log.disabled, True
            self._client.close()
            log.disabled = was_disabled


def _place(item: Any) -> tuple[int | None, int | None]:
    """Which job this is, or ends."""
    run = getattr(item, "run", None)
    return (item.landscape, None) if run is None else (None, run)


def _lost(cause: object) -> InputError:
    return InputError(
        f"the scheduler was lost ({cause}). The finds are saved; the same command goes on from here."
    )
