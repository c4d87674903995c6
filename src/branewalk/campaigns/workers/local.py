"""Runs on this machine's cores, each in a worker process, so that a crash costs one run and no more."""

import json
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from branewalk.campaigns.events import LAST_EVENTS, Event, Failed, Job
from branewalk.campaigns.workers.jobs import perform

_ATTEMPTS = 3
# Not `multiprocessing`, whose workers would run the user's script again. Ctrl-C is the campaign's to handle.
_WORKER = """
import json, os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = json.loads(sys.argv[1])
channel = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
from branewalk.campaigns.workers.local import serve
serve(*channel)
"""


def serve(source: int, sink: int) -> None:
    """A worker's life. It ends the moment the campaign does, however that came about."""
    jobs: queue.SimpleQueue[tuple[Job, bytes]] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError), open(source, "rb") as incoming:
            while True:
                jobs.put(pickle.load(incoming))
        os._exit(0)

    def send(events: list[Event]) -> None:
        try:
            pickle.dump(events, outgoing)
            outgoing.flush()
        except OSError:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with open(sink, "wb") as outgoing:
        while True:
            perform(*jobs.get(), send)


class _Worker:
    """Its messages go into the inbox, and then None once it has died."""

    def __init__(self, inbox: "queue.Queue[tuple[_Worker, list[Event] | None]]") -> None:
        command = [sys.executable, "-P", "-c", _WORKER, json.dumps(list(map(str, sys.path)))]
        self.process: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.job: Job | None = None
        self.reader = threading.Thread(target=self._read, args=[inbox], daemon=True)
        self.reader.start()

    def _read(self, inbox: "queue.Queue[tuple[_Worker, list[Event] | None]]") -> None:
        with suppress(EOFError, pickle.UnpicklingError), self.process.stdout as incoming:
            while True:
                inbox.put((self, pickle.load(incoming)))
        inbox.put((self, None))

    def give(self, job: Job, landscape: bytes) -> None:
        self.job = job
        with suppress(OSError):  # The reader reports a death.
            pickle.dump((job, landscape), self.process.stdin)
            self.process.stdin.flush()

    def end(self) -> int:
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        return int(self.process.wait())


class LocalRunner:
    def __init__(self, workers: int, landscapes: Mapping[int, bytes]) -> None:
        self._most, self._landscapes = workers, landscapes
        self._workers: list[_Worker] = []
        # Bounded, so that workers wait for a slow disk and unsaved finds cannot pile up.
        self._inbox: queue.Queue[tuple[_Worker, list[Event] | None]] = queue.Queue(8)
        self._deaths: Counter[tuple[int, int | None]] = Counter()

    def exchange(self, waiting: deque[Job]) -> list[Event]:
        """Start what there is room for, and return what has happened, after a short wait if nothing has."""
        for worker in self._workers:
            if waiting and worker.job is None:
                worker.give(job := waiting.popleft(), self._landscapes[job.landscape])
        while waiting and len(self._workers) < self._most:
            self._workers.append(_Worker(self._inbox))
            # A large landscape fills the pipe until its worker has started, which must delay no other.
            job = self._workers[-1].job = waiting.popleft()
            threading.Thread(
                target=self._workers[-1].give, args=[job, self._landscapes[job.landscape]], daemon=True
            ).start()
        try:
            worker, events = self._inbox.get(timeout=0.25)
        except queue.Empty:
            return []
        if events is None:
            return self._bury(worker, waiting)
        if events and isinstance(events[-1], LAST_EVENTS):
            worker.job = None
        return events

    def _bury(self, worker: _Worker, waiting: deque[Job]) -> list[Event]:
        self._workers.remove(worker)
        status, job = worker.end(), worker.job
        if job is None:
            return []
        self._deaths[job.landscape, job.run] += 1
        if self._deaths[job.landscape, job.run] < _ATTEMPTS:
            waiting.appendleft(job)
            return []
        cause = (
            f"its worker died {_ATTEMPTS} times, last with status {status}, as by a crash or lack of memory"
        )
        return [Failed(job.landscape, job.run, cause)]

    def close(self) -> None:
        for worker in self._workers:
            worker.end()
        while any(worker.reader.is_alive() for worker in self._workers):
            with suppress(queue.Empty):
                self._inbox.get(timeout=0.01)
