"""Waiting for native work, in a way that Ctrl-C can end, progress can show and a clock can leave out."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

Result = TypeVar("Result")
PAUSE = 0.05
"""The longest that a waiting thread stays deaf, in seconds."""

_local = threading.local()


class Waits:
    """One thread's waits. `listener` is called now and then during each, and may raise to end it."""

    def __init__(self) -> None:
        self.listener: Callable[[], None] | None = None
        self.compile_clock: tuple[float, float | None] = (0.0, None)
        """The seconds of past compiling, and when the present one began. A pair is replaced in one step."""

    @property
    def is_compiling(self) -> bool:
        return self.compile_clock[1] is not None

    def seconds_compiling(self) -> float:
        past, since = self.compile_clock
        return past if since is None else past + time.perf_counter() - since


def this_thread() -> Waits:
    waits: Waits = vars(_local).setdefault("waits", Waits())
    return waits


@contextmanager
def compiling() -> Iterator[None]:
    """Count the time of this block as compiling."""
    waits = this_thread()
    nested = waits.is_compiling
    waits.compile_clock = waits.seconds_compiling(), time.perf_counter()
    try:
        yield
    finally:
        waits.compile_clock = waits.seconds_compiling(), time.perf_counter() if nested else None


def result_of(future: Future[Result]) -> Result:
    """Wait for another thread or process."""
    while not wait([future], PAUSE).done:
        if listener := this_thread().listener:
            listener()
    return future.result()


def interruptibly(work: Callable[[], Result]) -> Result:
    """Do long native work in another thread, so that this one can be interrupted at once."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    result: Result = result_of(future)
    return result
