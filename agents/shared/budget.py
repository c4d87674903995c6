"""The budget of a search, an enumeration or a training run: its steps, its time, and how it stops.

*Work* is a count of operations, weighted so that a unit takes about a nanosecond. Every decision that shapes
a search counts work, which makes it reproducible. Only `seconds` reads the clock.
"""

import ctypes
import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal, TypeAlias

from branewalk.landscape.jit.waiting import PAUSE, this_thread

Stop: TypeAlias = Literal[
    "exhausted", "steps", "seconds", "stalled", "effort", "max_vacua", "interrupted", "error"
]
UNLIMITED = 2**60
SECOND = 10**9
"""Roughly the work that one core does in a second."""

_GRACE = 0.5  # seconds that work may overrun before it is interrupted; a round ends well within them


class Stopped(BaseException):
    """Ends the work from anywhere. Like Ctrl-C, it passes through a user's `except Exception`."""

    def __init__(self, reason: Stop = "seconds") -> None:
        self.reason = reason


class Budget:
    """Whichever of `steps` and `seconds` runs out first ends the work. Compiling does not count as time."""

    def __init__(self, steps: int | None = None, seconds: float | None = None) -> None:
        self.is_given = steps is not None or seconds is not None
        self.most_steps, self.most_seconds = steps or UNLIMITED, seconds or math.inf
        self.steps = 0
        self.stop: Stop | None = None
        """Why a block under `enforced` ended early."""
        self.uninterrupted = threading.RLock()
        """Hold it for work that must not be cut in half, such as saving finds."""
        self._waits, self._thread = this_thread(), threading.get_ident()
        self._began = time.perf_counter() - self._waits.seconds_compiling()

    def seconds(self) -> float:
        return time.perf_counter() - self._waits.seconds_compiling() - self._began

    @property
    def steps_left(self) -> int:
        return self.most_steps - self.steps

    @property
    def seconds_left(self) -> float:
        return self.most_seconds - self.seconds()

    def spent(self) -> Stop | None:
        """Which limit has been reached, if any."""
        return "steps" if self.steps_left <= 0 else "seconds" if self.seconds_left <= 0 else None

    def work_for_a_round(self, wanted: int) -> int:
        """Less than is wanted when time is short, since work is only roughly time."""
        return int(min(wanted, max(self.seconds_left, 0) * SECOND / 3))

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """End the block on Ctrl-C, on `Stopped`, or when it overruns `seconds`; `stop` then says why."""
        ended = threading.Event()
        try:
            with self._watched(ended) if self.most_seconds < math.inf else nullcontext():
                try:
                    yield
                finally:
                    with self.uninterrupted:
                        ended.set()
        except Stopped as stopped:
            self.stop = stopped.reason
        except KeyboardInterrupt:
            self.stop = "interrupted"
        finally:
            ended.set()

    @contextmanager
    def _watched(self, ended: threading.Event) -> Iterator[None]:
        """Planning and users' functions never look at the clock, so they are interrupted from outside.

        A signal also wakes a function that waits, as for another program, but only the main thread can take one.
        SIGURG is otherwise unused, and works where SIGINT is ignored, as it is in a background job.
        """

        def stop(*_: object) -> None:
            if not ended.is_set():
                raise Stopped

        is_main = self._thread == threading.main_thread().ident
        by_signal = is_main and hasattr(signal, "SIGURG") and signal.getsignal(signal.SIGURG) is not None
        earlier = signal.signal(signal.SIGURG, stop) if by_signal else None
        watcher = threading.Thread(target=self._watch, args=(ended, by_signal), daemon=True)
        try:
            watcher.start()
            yield
        finally:
            if by_signal:
                signal.signal(signal.SIGURG, earlier)
            if ended.is_set():
                watcher.join(_GRACE)

    def _watch(self, ended: threading.Event, by_signal: bool) -> None:
        while not ended.wait(min(max(self.seconds_left + _GRACE, PAUSE), threading.TIMEOUT_MAX)):
            with self.uninterrupted:
                if self.seconds_left > -_GRACE or ended.is_set() or self._is_importing():
                    continue
                if by_signal:
                    signal.pthread_kill(self._thread, signal.SIGURG)
                else:
                    thread, error = ctypes.c_ulong(self._thread), ctypes.py_object(Stopped)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            ended.wait(_GRACE)

    def _is_importing(self) -> bool:
        """A library whose import is cut short may be unusable for the rest of the process."""
        frames = traceback.walk_stack(sys._current_frames()[self._thread])
        return any("importlib._bootstrap" in frame.f_code.co_filename for frame, _ in frames)
