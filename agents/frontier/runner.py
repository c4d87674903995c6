"""Runs a frontier on each worker, tells each what the others have met, and tunes how they spend their work."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier import source as _registers_the_source  # noqa: F401
from branewalk.agents.frontier.setup import MOST_STARTS, OPTIONS, new_frontier
from branewalk.agents.frontier.state import Frontier
from branewalk.agents.frontier.verdicts import take_verdicts
from branewalk.agents.native.hash_sets import first_sight
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.learning_runner import LearningRunner
from branewalk.agents.shared.runner import KNOWN_EXIT, NEW_EXIT
from branewalk.agents.td.learner import Learner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.jit.decorators import inlined

TUNE = {"move_floor": 1 / 16, "move_enough": 0.5, "cap": 1000}


@inlined
def _catch_up(
    source: Frontier, learner: Learner, verdicts: NDArray[np.bool_], claims: NDArray[np.uint64]
) -> None:
    take_verdicts(source, learner, verdicts)
    for i in range(len(claims)):
        first_sight(source.seen, claims[i])


class FrontierRunner(LearningRunner):
    name = "frontier"
    MOST_STARTS = MOST_STARTS
    state: ClassVar = {
        "shares": (0.8, 0.1, 0.05, 0.05),
        "full_patience": 20,
        "wanted_children": 4,
        "check_rate": 0.1,
        "implied_weight": 0.5,
        "pull": 0.5,
        "pessimism": 0,
        "context": 0,
        "exit_reward": 1,
    }
    run_state: ClassVar = {
        "rate": 0.2,
        "slope": -2,
        "slope_rate": 0,
        "discount": 0.3,
        "sharpness": 4,
        "clip": 4,
        "rate_decay": 0,
        "logarithmic": 1,
        "least_scale": -1,
    }

    def __init__(self, landscape: Landscape, settings: Settings, buffers: Sequence[Candidates]) -> None:
        sources = [new_frontier(landscape, each, len(buffers), **self._state(settings)) for each in buffers]
        features = sources[0].open_points.features.shape[1]
        run_state = {"slope": -1 / settings.temperature} if settings.temperature else {}
        super().__init__(sources, settings, (OPTIONS, features, 1), **run_state)
        for source, learner in zip(self.sources, self.learners, strict=True):
            source.state["check_rate"] *= learner.run_state["rate"] > 0
            learner.run_state["rate"] /= features
        self._verdicts = [np.zeros(0, dtype=np.bool_) for _ in buffers]
        self._claims = [np.zeros(0, dtype=np.uint64) for _ in buffers]
        self._catch_up = compiled(
            _catch_up, self.sources[0], self.learners[0], np.zeros(0, dtype=np.bool_), self._claims[0]
        )

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        verdicts, self._verdicts[worker] = self._verdicts[worker], np.zeros(0, dtype=np.bool_)
        claims = np.concatenate([self._claims[0][:0], *self._claims[:worker], *self._claims[worker + 1 :]])
        self._catch_up(self.sources[worker], self.learners[worker], verdicts, claims)
        return super().run(worker, steps, work)

    def judged(self, worker: int, verdicts: NDArray[np.int8]) -> None:
        self._verdicts[worker] = (verdicts == NEW_EXIT) | (verdicts == KNOWN_EXIT)

    def start_near(self, exits: Integers) -> None:
        for worker, source in enumerate(self.sources):
            count = source.state[0]["finds"]
            own = exits[worker :: len(self.sources)][: len(source.finds) - count]
            source.finds[count : count + len(own)] = own
            source.state["finds"] += len(own)

    def between_rounds(self) -> None:
        for worker, source in enumerate(self.sources):
            self._claims[worker] = source.claims[: source.state[0]["claimed"]].copy()
            source.state["claimed"] = 0
            np.minimum(self.learners[worker].visits, TUNE["cap"], out=self.learners[worker].visits)
            moves = source.moves
            if moves["kept"].sum() > 30 * len(moves):
                mean = moves["kept"].sum() / moves["tried"].sum()
                yields = (moves["kept"] + 1) / (moves["tried"] + 1 / mean)
                typical = (yields * moves["kept"]).sum() / moves["kept"].sum()
                moves["chance"] = np.clip(yields / (TUNE["move_enough"] * typical), TUNE["move_floor"], 1)
                moves["kept"] /= 2
                moves["tried"] /= 2
