"""Runs a frontier on each worker, and tells each what the others have met."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier import source as _registers_the_source  # noqa: F401
from branewalk.agents.frontier.setup import OPTIONS, new_frontier
from branewalk.agents.frontier.state import Frontier
from branewalk.agents.frontier.tuning import CheckingBar, share_out_episodes, thin_out_moves
from branewalk.agents.frontier.verdicts import take_verdicts
from branewalk.agents.native.hash_sets import first_sight
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates, work_a_check
from branewalk.agents.shared.learning_runner import LearningRunner
from branewalk.agents.shared.runner import KNOWN_EXIT, NEW_EXIT
from branewalk.agents.shared.standings import Standings
from branewalk.agents.td.learner import Learner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.jit.decorators import inlined

_TEMPERATURE = 0.5  # With no weights, a value is minus the size over this. From 0.25 to 1 it matters little.
_TEMPERATURES = (0.01, 100)  # Beyond these the order of the open points no longer changes.
_VERDICT_RATE = 0.1  # Three times as much predicts no better.
_NO_VERDICTS, _NO_CLAIMS = np.zeros(0, dtype=np.bool_), np.zeros(0, dtype=np.uint64)


@inlined
def _catch_up(
    source: Frontier, learner: Learner, verdicts: NDArray[np.bool_], claims: NDArray[np.uint64]
) -> None:
    take_verdicts(source, learner, verdicts)
    for i in range(len(claims)):
        first_sight(source.seen, claims[i])


class FrontierRunner(LearningRunner):
    name = "frontier"
    state: ClassVar = {"exit_reward": 1}
    learner_fields: ClassVar = {
        "logarithmic": True,
        "rate": 0.2,  # for all of a point's weights together. At three times that, values swing and bury points.
        "discount": 0.3,  # Near 1, a value feeds on its children's errors.
        "sharpness": 4,  # A child that promises half as much as the best is chosen a sixteenth as often.
        "clip": 4,
        "least_scale": -1,  # Where exits are rare, one lucky expansion must not turn the weights over.
    }

    def __init__(self, landscape: Landscape, settings: Settings, buffers: Sequence[Candidates]) -> None:
        sources = [new_frontier(landscape, each, len(buffers), **self._state(settings)) for each in buffers]
        features = sources[0].open_points.features.shape[1]
        self._slope = -1 / float(np.clip(settings.temperature or _TEMPERATURE, *_TEMPERATURES))
        super().__init__(sources, settings, (OPTIONS, features, 1), slope=self._slope)
        learns = self.learners[0].learning[0]["rate"] > 0
        for source, learner in zip(self.sources, self.learners, strict=True):
            source.checking["rate"] = _VERDICT_RATE * learns
            learner.learning["rate"] /= features
        self._bars = [CheckingBar(landscape.derived(work_a_check)) for _ in buffers]
        self._last_work = [0] * len(buffers)
        self._verdicts, self._claims = [_NO_VERDICTS] * len(buffers), [_NO_CLAIMS] * len(buffers)
        self._catch_up = compiled(_catch_up, self.sources[0], self.learners[0], _NO_VERDICTS, _NO_CLAIMS)

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        claims = np.concatenate([_NO_CLAIMS, *self._claims[:worker], *self._claims[worker + 1 :]])
        self._catch_up(self.sources[worker], self.learners[worker], self._verdicts[worker], claims)
        steps, self._last_work[worker] = super().run(worker, steps, work)
        return steps, self._last_work[worker]

    def judged(self, worker: int, verdicts: NDArray[np.int8]) -> None:
        passed = self._verdicts[worker] = (verdicts == NEW_EXIT) | (verdicts == KNOWN_EXIT)
        bar = self._bars[worker].least_chance(self._last_work[worker], len(passed), int(passed.sum()))
        self.sources[worker].checking["least_chance"] = bar

    def between_rounds(self) -> None:
        for worker, source in enumerate(self.sources):
            self._claims[worker] = source.claims[: source.expansion[0]["claimed"]].copy()
            source.expansion["claimed"] = 0
            share_out_episodes(source.episodes[0])
            thin_out_moves(source.moves)

    def follow(self, standings: Standings) -> None:
        for source in self.sources if standings.limit is not None else ():
            source.checking["limit"], source.checking["spread"] = standings.limit, float(standings.spread)

    def start_from(self, weights: Mapping[str, NDArray[np.float32]]) -> None:
        """The slope is not learned here, so it stays what the settings say."""
        super().start_from(weights)
        for learner in self.learners:
            learner.learning["slope"] = self._slope

    def start_near(self, exits: Integers) -> None:
        """Expand these exits of another source soon, or as many of them as there is room for."""
        for worker, source in enumerate(self.sources):
            waiting = source.episodes[0]["finds"]
            own = exits[worker :: len(self.sources)][: len(source.finds) - waiting]
            source.finds[waiting : waiting + len(own)] = own
            source.episodes["finds"] += len(own)
