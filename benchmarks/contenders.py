"""One timed run of one contender: the seconds at which it verified each new class."""

import time

import numpy as np
from ortools.sat.python import cp_model

import branewalk
from branewalk.agents.search.verifying.verifier import Verifier


def count_cpu_seconds():
    """Make searches and races read the process's CPU time, which other work on the machine hardly disturbs."""
    time.perf_counter = time.process_time


def run_agent(landscape, wanted, seconds, seed, **settings):
    """From the loaded landscape, so planning and catalogues count and compiling does not."""

    def stop_when_done(progress):
        if progress.found >= wanted:
            raise KeyboardInterrupt

    result = branewalk.search(landscape, seconds=seconds, seed=seed, on_progress=stop_when_done, **settings)
    return [(find.seconds, find.step) for find in result.outcome.finds]


class _Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, landscape, variables, wanted, began):
        super().__init__()
        self.seconds = []
        self.verifier, self.variables, self.wanted, self.began = Verifier(landscape), variables, wanted, began

    def on_solution_callback(self):
        point = [self.value(variable) for variable in self.variables]
        now = time.perf_counter()
        self.verifier.verify(np.array([point]), *np.zeros((2, 1), dtype=int))
        self.seconds += [now - self.began] * (len(self.verifier.finds) - len(self.seconds))
        # The peer is not charged for our exact check and symmetry reduction.
        self.began += time.perf_counter() - now
        if len(self.verifier.finds) >= self.wanted:
            self.stop_search()


def run_cpsat(landscape, wanted, seconds, seed, build):
    began = time.perf_counter()
    model, variables = build(landscape)
    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.num_workers = 1
    solver.parameters.random_seed = seed
    solver.parameters.max_time_in_seconds = seconds
    collector = _Collector(landscape, variables, wanted, began)
    solver.solve(model, collector)
    return [(seconds, 0) for seconds in collector.seconds]
