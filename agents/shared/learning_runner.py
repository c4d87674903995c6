"""The runner of a move source on the one loop: a source and a learner for each worker."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.padding import padded
from branewalk.agents.settings import Settings
from branewalk.agents.shared.runner import Runner
from branewalk.agents.td import learner as codes
from branewalk.agents.td.features import WEIGHTS
from branewalk.agents.td.loop import run
from branewalk.landscape.arrays import Integers
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.cache import compiled

POLICIES = {
    "boltzmann": codes.BOLTZMANN,
    "epsilon-greedy": codes.EPSILON_GREEDY,
    "greedy": codes.GREEDY,
    "optimistic": codes.OPTIMISTIC,
}


def worker_seeds(settings: Settings, name: str, workers: int) -> list[np.random.SeedSequence]:
    return np.random.SeedSequence([settings.seed, *name.encode()]).spawn(workers)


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
        if run_state["status"] == codes.BUFFER_FULL:
            run_state["status"] = codes.RUNNING
        self._run(self.sources[worker], self.learners[worker])
        return int(run_state["steps"]) - before[0], int(run_state["work"]) - before[1]

    def take_candidates(self, worker: int) -> tuple[Integers, Integers]:
        candidates = self.sources[worker].candidates
        count, candidates.waiting[0] = candidates.waiting[0], 0
        return candidates.points[:count], self.learners[worker].run_state["steps"] - candidates.steps[:count]

    def is_done(self, worker: int) -> bool:
        return bool(self.learners[worker].run_state[0]["status"] == codes.EXHAUSTED)

    def has_status(self, status: int) -> list[bool]:
        return [each.run_state[0]["status"] == status for each in self.learners]


class LearningRunner(LoopRunner):
    """`state` and `learner_fields` hold the defaults of the source's and the learner's records."""

    state: ClassVar[dict[str, float]]
    learner_fields: ClassVar[dict[str, float]]

    def __init__(
        self, sources: Sequence[Any], settings: Settings, shape: tuple[int, int, int], **fields: float
    ) -> None:
        self.learns = settings.kind.learns
        policy = POLICIES[settings.exploration or "boltzmann"] if self.learns else codes.BOLTZMANN
        rate = self.learner_fields["rate"] if settings.learning_rate is None else settings.learning_rate
        fields = (
            self.learner_fields
            | fields
            | {
                "rule": codes.Q_LEARNING if settings.agent == "q-learning" else codes.SARSA,
                "policy": codes.UNIFORM if settings.agent == "random" else policy,
                "rate": rate * self.learns,
                "discount": self.learner_fields["discount"]
                if settings.discount is None
                else settings.discount,
                "epsilon": settings.epsilon,
                "optimism": 1e9,  # above any value, so that every option is tried once
                "tries": 1,
            }
        )
        options, features, trail = shape
        seeds = worker_seeds(settings, self.name, len(sources))
        learners = [codes.new_learner(seed, WEIGHTS, options, features, trail, **fields) for seed in seeds]
        super().__init__([padded(source) for source in sources], learners)

    def _state(self, settings: Settings) -> dict[str, float]:
        stated = {name: getattr(settings, name) for name in ("exit_reward", "pitfall_reward", "step_reward")}
        return self.state | {name: value for name, value in stated.items() if value is not None}

    @property
    def weights(self) -> NDArray[np.float32]:
        """The workers' mean weights, and the slope last."""
        each = [np.append(learner.weights, learner.learning["slope"]) for learner in self.learners]
        return np.asarray(np.mean(each, axis=0), dtype=np.float32)

    def start_from(self, weights: Mapping[str, NDArray[np.float32]]) -> None:
        if self.name in weights:
            if np.shape(weights[self.name]) != (WEIGHTS + 1,) or not np.isfinite(weights[self.name]).all():
                raise InputError(f"the values for {self.name} must be {WEIGHTS + 1:,} finite numbers")
            for each in self.learners:
                each.weights[:], each.learning["slope"] = weights[self.name][:-1], weights[self.name][-1]
