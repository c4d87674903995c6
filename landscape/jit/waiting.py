"""Waiting for native work, in a way that Ctrl-C can end and a search's clock can leave out."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from branewalk.landscape.jit.decorators import Result

_waited = threading.local()


def seconds_compiling() -> float:
    """How long this thread has waited for machine code so far. Searches leave it out of their time."""
    return getattr(_waited, "seconds", 0.0)


def interruptibly(work: Callable[[], Result]) -> Result:
    """Do long native work in another thread, so that Ctrl-C reaches this one at once."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result()


@contextmanager
def compiling() -> Iterator[None]:
    """Count the time of this block as compiling."""
    start = time.perf_counter()
    try:
        yield
    finally:
        _waited.seconds = seconds_compiling() + time.perf_counter() - start
