"""The runner of a move source on the one loop: a source and a learner for each worker."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from branewalk.agents.settings import Settings
from branewalk.agents.shared.runner import Runner
from branewalk.agents.td import learner as codes
from branewalk.agents.td.loop import run
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.cache import compiled

POLICIES = {
    "boltzmann": codes.BOLTZMANN,
    "epsilon-greedy": codes.EPSILON_GREEDY,
    "greedy": codes.GREEDY,
    "optimistic": codes.OPTIMISTIC,
}


def worker_seeds(settings: Settings, name: str, workers: int) -> list[np.random.SeedSequence]:
    return np.random.SeedSequence([settings.seed, *name.encode()]).spawn(workers)


def exploration_of(settings: Settings, sharpness: float) -> dict[str, float]:
    """The fields of a learner's exploration, for a move source that follows values by Boltzmann's rule."""
    return {
        "policy": codes.UNIFORM
        if settings.agent == "random"
        else POLICIES[settings.exploration or "boltzmann"],
        "sharpness": sharpness,
        "epsilon": settings.epsilon,
        "optimism": 1e9,  # above any value, so that every option is tried once
        "tries": 1,
    }


class LoopRunner(Runner):
    """Runs the one loop on each worker's source and learner."""

    gives_representatives = True

    def __init__(self, sources: Sequence[Any], learners: Sequence[codes.Learner]) -> None:
        super().__init__()
        self.sources, self.learners = sources, learners
        self._run = compiled(run, sources[0], learners[0])

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        run_state = self.learners[worker].run_state[0]
        before = int(run_state["steps"]), int(run_state["work"])
        run_state["last_step"], run_state["last_work"] = before[0] + steps, before[1] + work
        self._run(self.sources[worker], self.learners[worker])
        return int(run_state["steps"]) - before[0], int(run_state["work"]) - before[1]

    def take_candidates(self, worker: int) -> tuple[Integers, Integers]:
        candidates = self.sources[worker].candidates
        count, candidates.waiting[0] = candidates.waiting[0], 0
        run_state = self.learners[worker].run_state[0]
        if run_state["status"] == codes.BUFFER_FULL:
            run_state["status"] = codes.RUNNING
        return candidates.points[:count], run_state["steps"] - candidates.steps[:count]

    def is_done(self, worker: int) -> bool:
        return bool(self.learners[worker].run_state[0]["status"] == codes.EXHAUSTED)

    def has_status(self, status: int) -> list[bool]:
        return [each.run_state[0]["status"] == status for each in self.learners]
