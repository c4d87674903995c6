"""Runs stacking on all workers, tier by tier."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from branewalk.agents.native.padding import padded
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.learning_runner import LearningRunner
from branewalk.agents.shared.standings import Standings
from branewalk.agents.stacking import source as stacking
from branewalk.agents.stacking.level_code import Placing
from branewalk.agents.stacking.setup import new_stacking, placing_of
from branewalk.agents.td import learner as codes
from branewalk.landscape.compiler.circuit import operations_in
from branewalk.landscape.compiler.lowering import requirements
from branewalk.landscape.definition import Landscape

# Measured on D6-branes and line bundles. The first catalogues try up to nine values of each coordinate, and the
# planner gives up on one that takes some seconds.
_PLANNING_AN_OPERATION, _PLANNING_A_VALUE, _FIRST_VALUES, _LONGEST_CATALOGUE = 100_000, 400, 9, 3 * 10**9


def planning_work(landscape: Landscape) -> int:
    """A guess at the work of preparing to stack, which itself takes next to none."""
    widths = [min(high - low + 1, _FIRST_VALUES) for low, high in landscape.ranges]
    values = max((math.prod(widths[i] for i in block) for block in landscape.blocks), default=0)
    operations = operations_in(each.violation for each in landscape.derived(requirements))
    return _PLANNING_AN_OPERATION * operations + min(_PLANNING_A_VALUE * values, _LONGEST_CATALOGUE)


class StackingRunner(LearningRunner):
    name = "stacking"
    # Only exits are paid for. Paying for open choices, charging for dead ends and learning the slope each did
    # worse than the fixed slope, or no better.
    state: ClassVar = {
        "allowance": 2e6,  # the work of an episode: long beside retracing its path, short beside a search
        "exit_reward": 10,  # so that one exit outweighs any difference in size
    }
    learner_fields: ClassVar = {
        "slope": -0.1,  # the fixed rule: small numbers first
        "rate": 0.1,
        "discount": 1,  # Every path has the same length.
        "sharpness": 1000,  # Nearly greedy, since closed branches force exploration anyway.
    }
    _OPTIONS = 64  # weighed for each placing, at most

    def __init__(self, landscape: Landscape, settings: Settings, buffers: Sequence[Candidates]) -> None:
        self._landscape, self._buffers = landscape, buffers
        self._start = self._state(settings) | {"workers": len(buffers)}
        self.tier = 0
        fields = {"sharpness": 1 / settings.temperature} if settings.temperature else {}
        shape = (self._OPTIONS, stacking.FEATURES, len(landscape.coordinates) + 2)
        super().__init__(self._new_sources(), settings, shape, **fields)

    def _new_sources(self) -> list[stacking.Stacking]:
        placing = placing_of(self._landscape, self.tier)
        assert isinstance(placing, Placing)
        self.is_whole = placing.is_whole
        return [
            new_stacking(self._landscape, placing, candidates, self._OPTIONS, worker=n, **self._start)
            for n, candidates in enumerate(self._buffers)
        ]

    def follow(self, standings: Standings) -> None:
        for source in self.sources if standings.limit is not None else ():
            source.state["limit"] = standings.limit

    def widen(self) -> None:
        """Go on to the next tier, which has a placing, with what was learned."""
        self.tier += 1
        self.sources = [padded(source) for source in self._new_sources()]
        for learner in self.learners:
            learner.run_state["status"] = codes.RUNNING

    @property
    def work_to_proof(self) -> float:
        """The last branches may be far larger than the others, so never less than the work so far."""
        closed = float(np.mean([source.state[0]["closed"] for source in self.sources]))
        return self.work * max((1 - closed) / max(closed, 1e-30), 1)
