"""Runs a frontier on each worker, and tells each what the others have met."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier import source as _registers_the_source  # noqa: F401
from branewalk.agents.frontier.evaluation import EvaluationCode
from branewalk.agents.frontier.expansion import EXPANSIONS_A_SAMPLE
from branewalk.agents.frontier.features import WEIGHTS
from branewalk.agents.frontier.screening import best_screen
from branewalk.agents.frontier.setup import OPTIONS, new_frontier
from branewalk.agents.frontier.state import Frontier
from branewalk.agents.frontier.tuning import share_out_episodes, thin_out_moves
from branewalk.agents.frontier.verdicts import take_verdicts
from branewalk.agents.native.hash_sets import first_sight
from branewalk.agents.native.padding import padded
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.loop_runner import LoopRunner, exploration_of, worker_seeds
from branewalk.agents.shared.runner import KNOWN_EXIT, NEW_EXIT
from branewalk.agents.shared.standings import Standings
from branewalk.agents.td.learner import Q_LEARNING, SARSA, Learner, new_learner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.jit.decorators import inlined

_DEFAULTS = {
    "learning_rate": 0.2,  # for all of a point's weights together. At three times that, values swing and bury points.
    "discount": 0.3,  # Near 1, a value feeds on its children's errors.
    "temperature": 0.5,  # With no weights, a value is minus the size over this. From 0.5 to 1 it matters little.
    **{"exit_reward": 1, "pitfall_reward": 0, "step_reward": 0},
}
_LEARNING: dict[str, float] = {
    "logarithmic": True,
    "clip": 4,  # No one feature may claim a factor of more than about 50.
    "least_scale": -1,  # Where exits are rare, one lucky expansion must not turn the weights over.
}
_SHARPNESS = 4  # A child that promises half as much as the best is chosen a sixteenth as often.
_TEMPERATURES = (0.01, 100)  # Beyond these the order of the open points no longer changes.
_VERDICT_RATE = 0.1  # Three times as much predicts no better.
_GROWTH = 2  # The screen is chosen anew whenever the search has grown by this factor.
_NO_VERDICTS, _NO_CLAIMS = np.zeros(0, dtype=np.bool_), np.zeros(0, dtype=np.uint64)


@inlined
def _catch_up(
    source: Frontier, learner: Learner, verdicts: NDArray[np.bool_], claims: NDArray[np.uint64]
) -> None:
    take_verdicts(source, learner, verdicts)
    for i in range(len(claims)):
        first_sight(source.seen, claims[i])


class FrontierRunner(LoopRunner):
    name = "frontier"
    rounds_ahead = 1

    def __init__(self, landscape: Landscape, settings: Settings, buffers: Sequence[Candidates]) -> None:
        self.learns = settings.kind.learns
        given = {name: getattr(settings, name) for name in _DEFAULTS}
        chosen = _DEFAULTS | {name: value for name, value in given.items() if value is not None}
        rate, discount = chosen.pop("learning_rate") * self.learns, chosen.pop("discount")
        slope = -1 / float(np.clip(chosen.pop("temperature"), *_TEMPERATURES))
        sources = [padded(new_frontier(landscape, each, len(buffers), **chosen)) for each in buffers]
        features = sources[0].open_points.features.shape[1]
        fields = exploration_of(settings, _SHARPNESS) | _LEARNING
        fields |= {"rate": rate / features, "discount": discount, "slope": slope}
        fields["rule"] = Q_LEARNING if settings.agent == "q-learning" else SARSA
        seeds = worker_seeds(settings, self.name, len(buffers))
        super().__init__(sources, [new_learner(seed, WEIGHTS, OPTIONS, features, **fields) for seed in seeds])
        for source in sources:
            source.checking["rate"] = _VERDICT_RATE if rate else 0
        self._verdicts = [_NO_VERDICTS] * len(buffers)
        self._claims: list[list[NDArray[np.uint64]]] = [[] for _ in buffers]
        self._code, self._screened_at = landscape.derived(EvaluationCode), 0
        self._catch_up = compiled(_catch_up, self.sources[0], self.learners[0], _NO_VERDICTS, _NO_CLAIMS)

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        verdicts, claims = self._verdicts[worker], np.concatenate([_NO_CLAIMS, *self._claims[worker]])
        if len(verdicts) or len(claims):
            self._catch_up(self.sources[worker], self.learners[worker], verdicts, claims)
            self._verdicts[worker], self._claims[worker] = _NO_VERDICTS, []
        return super().run(worker, steps, work)

    def judged(self, worker: int, verdicts: NDArray[np.int8]) -> None:
        passed = (verdicts == NEW_EXIT) | (verdicts == KNOWN_EXIT)
        self._verdicts[worker] = np.concatenate([self._verdicts[worker], passed])

    def between_rounds(self) -> None:
        claims = [source.claims[: source.expansion[0]["claimed"]].copy() for source in self.sources]
        for worker, source in enumerate(self.sources):
            self._claims[worker] = claims[:worker] + claims[worker + 1 :]
            source.expansion["claimed"] = 0
            share_out_episodes(source.episodes[0])
            thin_out_moves(source.moves)
        self._choose_screen()

    def _choose_screen(self) -> None:
        expansion, sample = self.sources[0].expansion[0], self.sources[0].sample
        if expansion["expansions"] > max(_GROWTH * self._screened_at, EXPANSIONS_A_SAMPLE * len(sample)):
            self._screened_at = int(expansion["expansions"])
            batches = max(expansion["batches"] / self._screened_at, 1)
            screen = best_screen(self._code, sample, expansion["ceiling"], batches)
            for source in self.sources:
                source.expansion["screen"], source.expansion["work_a_screening"] = screen

    def follow(self, standings: Standings) -> None:
        for source in self.sources if standings.limit is not None else ():
            source.checking["limit"], source.checking["spread"] = standings.limit, float(standings.spread)

    @property
    def weights(self) -> NDArray[np.float32]:
        """The mean of the workers'."""
        return np.asarray(np.mean([learner.weights for learner in self.learners], axis=0), dtype=np.float32)

    def start_from(self, weights: Mapping[str, NDArray[np.float32]]) -> None:
        if self.name in weights:
            if np.shape(weights[self.name]) != (WEIGHTS,) or not np.isfinite(weights[self.name]).all():
                raise InputError(f"the values for {self.name} must be {WEIGHTS:,} finite numbers")
            for learner in self.learners:
                learner.weights[:] = weights[self.name]

    def start_near(self, exits: Integers) -> None:
        """Expand these exits of another source soon, or as many of them as there is room for."""
        for worker, source in enumerate(self.sources):
            waiting = source.episodes[0]["finds"]
            own = exits[worker :: len(self.sources)][: len(source.finds) - waiting]
            source.finds[waiting : waiting + len(own)] = own
            source.episodes["finds"] += len(own)
