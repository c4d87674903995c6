"""All solutions of a landscape's model, listed by CP-SAT on a thread of its own."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import Empty, Full, Queue

from ortools.sat.python import cp_model

from branewalk.landscape.cpsat.model import translate
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

_MOST_WAITING = 4096  # solutions, after which the solver waits for the exact check
_BATCH = 1024  # enough for the exact check to work on arrays
_PAUSE = 0.02  # seconds between looks at the solver, which a user does not notice


class Solutions(cp_model.CpSolverSolutionCallback):
    """Call `close` at the end. The solver waits while its solutions are not taken, which bounds memory."""

    def __init__(self, landscape: Landscape) -> None:
        super().__init__()
        translation = translate(landscape)
        if fault := translation.model.validate():
            raise InputError(f"CP-SAT cannot take {landscape.name}; narrow its ranges ({fault[:80].strip()})")
        self._model, self._coordinates = translation.model, translation.coordinates
        self._solver = cp_model.CpSolver()
        parameters = self._solver.parameters
        parameters.enumerate_all_solutions = True
        parameters.num_workers = 1  # with more, CP-SAT does not list every solution
        parameters.catch_sigint_signal = False
        parameters.linearization_level = 0
        self._waiting: Queue[list[int]] = Queue(_MOST_WAITING)
        self._closing = threading.Event()
        self.branches = 0
        """The solver's decisions up to its last solution."""
        self._pool = ThreadPoolExecutor(1)
        self._status = self._pool.submit(self._solver.solve, self._model, self)

    def close(self) -> None:
        self._closing.set()
        while not self._status.done():
            self._solver.stop_search()
            wait([self._status], _PAUSE)
        self._pool.shutdown()

    def on_solution_callback(self) -> None:
        point = [self.value(x) for x in self._coordinates]
        self.branches = self.num_branches
        while not self._closing.is_set():
            with suppress(Full):
                return self._waiting.put(point, timeout=_PAUSE)

    def take(self, patient: bool) -> list[list[int]]:
        """Some of the solutions not yet taken. If there is none and we are `patient`, wait a moment."""
        points = []
        with suppress(Empty):
            points.append(self._waiting.get(patient, _PAUSE))
            while len(points) < _BATCH:
                points.append(self._waiting.get_nowait())
        return points

    @property
    def ended(self) -> bool:
        """Whether the solver has stopped and every solution has been taken."""
        return self._status.done() and self._waiting.empty()

    @property
    def were_all(self) -> bool:
        """Whether the solver has proven that there are no others than those taken."""
        return (
            self.ended
            and not self._closing.is_set()
            and self._status.result() in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        )
