"""The time of a search or an enumeration."""

import time

from branewalk.landscape.jit.waiting import seconds_compiling

SECONDS_BETWEEN_REPORTS = 0.25


class Clock:
    """Call it for the seconds since it was made, less those that this thread waited for machine code."""

    def __init__(self) -> None:
        self._began = time.perf_counter() - seconds_compiling()

    def __call__(self) -> float:
        return time.perf_counter() - seconds_compiling() - self._began
