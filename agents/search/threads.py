"""Running one round of all workers, on as many threads. The search's own thread is one of those."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from branewalk.agents.shared.runner import Runner
from branewalk.landscape.jit.waiting import result_of

_MOST_SLICES, _SHORTEST_SLICE = 8, 4_000_000  # of work; long beside the wait for Python's lock


class Threads:
    """Which thread runs a worker has no effect on what the worker does."""

    def __init__(self, workers: int) -> None:
        self._others = workers - 1
        self._pool = ThreadPoolExecutor(workers)
        self._waiting: deque[int] = deque()

    def run(self, runner: Runner, steps: Sequence[int], work: int) -> list[tuple[int, int]]:
        """Let each worker spend up to its `steps`, and `work`. Return what each did spend."""
        jobs = [self._pool.submit(runner.run, n, steps[n], work) for n in range(1, len(steps))]
        return [runner.run(0, steps[0], work), *map(result_of, jobs)]

    def run_beside(
        self, task: Callable[[], None], runner: Runner, steps: Sequence[int], work: int
    ) -> list[tuple[int, int]]:
        """As `run`, but this thread does the task first.

        The workers' rounds are cut into slices, which the other threads take in turn. So whenever the task ends,
        all workers have about as much left.
        """
        spent, slices = [(0, 0)] * len(steps), min(work // _SHORTEST_SLICE + 1, _MOST_SLICES)
        waiting = self._waiting = deque(range(len(steps)))

        def run_slices() -> None:
            while (worker := _first_of(waiting)) is not None and waiting is self._waiting:
                steps_done, work_done = spent[worker]
                allowed = min(work // slices + 1, work - work_done)
                more_steps, more_work = runner.run(worker, steps[worker] - steps_done, allowed)
                spent[worker] = steps_done + more_steps, work_done + more_work
                if more_work >= allowed and spent[worker][1] < work:
                    waiting.append(worker)

        jobs = [self._pool.submit(run_slices) for _ in range(self._others)]
        task()
        run_slices()
        for job in jobs:
            result_of(job)
        return spent

    def close(self) -> None:
        """A slice that is running ends by itself."""
        self._waiting = deque()
        self._pool.shutdown(wait=False)


def _first_of(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
