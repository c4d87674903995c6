"""Spreads the exact check over the workers. It is Python, so it needs processes where compiled code has threads."""

import math
import signal
import time
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact.batches import Judgement, judge
from branewalk.landscape.jit.waiting import compiling, result_of, this_thread
from branewalk.landscape.transport import from_bytes, to_bytes

# The clock only decides how candidates are cut up and where they are judged, which changes no verdict.
_SECONDS_A_CHUNK, _LONGEST_CHUNK = 0.1, 0.4
_FIRST_CHUNK, _GROWTH = 4, 8  # a few points first, in case a function is slow
_SECONDS_BEFORE_STARTING = 0.5  # of checking; a process takes a second or two to start
# The search runs beside the check. While it keeps the other cores this busy, processes would only take its time.
_BUSY_ENOUGH = 0.75
_SECONDS_TO_START = 4  # what starting costs a busy core, with the first slow batches
_SECONDS_WORTH_SENDING = 0.002  # a round trip to a process takes about as long
_MOST_PROCESSES = 31  # each needs some hundred megabytes
_SECONDS_IDLE = 300  # after which a process ends, as it must if its parent was killed

_landscape: Landscape  # in a process of the pool


class CheckPool:
    """This process takes a share too. It does everything if the landscape cannot travel, or a process dies."""

    def __init__(self, landscape: Landscape, workers: int) -> None:
        self._landscape, self._processes = landscape, min(workers - 1, _MOST_PROCESSES)
        self._executor: Any = None
        self._started: list[Future[Judgement]] = []
        self._chunk, self._seconds, self._points = _FIRST_CHUNK, 0.0, 0
        self._quickest, self._cpu_seconds = math.inf, 0.0

    def judge(self, points: Integers) -> Iterator[Judgement]:
        """The judgements of consecutive chunks of the points."""
        while len(points):
            is_worth_it = self._seconds * len(points) > _SECONDS_WORTH_SENDING * self._points
            helpers = self._processes if self._is_ready(points[:0]) and is_worth_it else 0
            count = self._chunk * (helpers + 1)
            own, *others = np.array_split(points[:count], helpers + 1)
            points, sent = points[count:], [self._send(chunk) for chunk in others]
            yield self._judge_here(own)
            for chunk, future in zip(others, sent, strict=True):
                yield self._receive(future) or self._judge_here(chunk)

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(wait=False, kill_workers=True)
        self._executor, self._processes = None, 0

    def _judge_here(self, points: Integers) -> Judgement:
        began, cpu_began = _clocks()
        judgement = judge(self._landscape, points, only_objective=True)
        ended, cpu_ended = _clocks()
        seconds = ended - began
        self._cpu_seconds += cpu_ended - cpu_began
        self._seconds, self._points = self._seconds + seconds, self._points + len(points)
        # A batched function may have a fixed cost for each call, which must not make the chunks ever smaller.
        self._quickest = min(self._quickest, seconds)
        wanted = max(_SECONDS_A_CHUNK, min(_GROWTH * self._quickest, _LONGEST_CHUNK))
        if len(points) == self._chunk or seconds > wanted:
            self._chunk = int(len(points) * min(wanted / (seconds + 1e-9), _GROWTH)) + 1
        return judgement

    def _is_ready(self, no_points: Integers) -> bool:
        if self._processes and not self._executor and self._would_pay():
            with compiling():
                from loky import ProcessPoolExecutor
            try:
                sent = (to_bytes(self._landscape),)
            except Exception:
                self.close()
                return False
            self._executor = ProcessPoolExecutor(
                self._processes, timeout=_SECONDS_IDLE, initializer=_begin, initargs=sent
            )
            self._started = [self._send(no_points) for _ in range(self._processes)]
        return bool(self._executor) and all(future.done() for future in self._started)

    def _would_pay(self) -> bool:
        """Whether the other cores have stood idle for as long as starting the processes would hold up the search."""
        if self._seconds <= _SECONDS_BEFORE_STARTING:
            return False
        busy = (self._cpu_seconds - self._seconds) / (self._seconds or 1) / self._processes
        return busy < _BUSY_ENOUGH and (1 - busy) * self._seconds >= busy * _SECONDS_TO_START

    def _send(self, points: Integers) -> Future[Judgement]:
        try:
            future: Future[Judgement] = self._executor.submit(_judge_there, points)
        except RuntimeError as error:
            (future := Future()).set_exception(error)
        return future

    def _receive(self, future: Future[Judgement]) -> Judgement | None:
        """None on any trouble, also an error of the user's function, which may need something of this process."""
        result_of(_settled(future))
        if future.cancelled() or future.exception() or future.result().error or future.result().blanks:
            self.close()
            return None
        return future.result()


def _clocks() -> tuple[float, float]:
    """The time that has passed, and that which all threads have used, both without compiling."""
    compile_seconds = this_thread().seconds_compiling()
    return time.perf_counter() - compile_seconds, time.process_time() - compile_seconds


def _settled(future: Future[Any]) -> Future[None]:
    settled: Future[None] = Future()
    future.add_done_callback(lambda _: settled.set_result(None))
    return settled


def _begin(sent: bytes) -> None:
    global _landscape
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _landscape = from_bytes(sent)


def _judge_there(points: Integers) -> Judgement:
    return judge(_landscape, points, only_objective=True)
