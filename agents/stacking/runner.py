"""Runs stacking on all workers, tier by tier."""

import math
from collections.abc import Sequence

import numpy as np

from branewalk.agents.native.padding import padded
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.loop_runner import LoopRunner, exploration_of, worker_seeds
from branewalk.agents.shared.standings import Standings
from branewalk.agents.stacking import source as stacking
from branewalk.agents.stacking.level_code import Placing
from branewalk.agents.stacking.plan import lines_of_bounds
from branewalk.agents.stacking.setup import is_placed_singly, new_stacking, placing_of
from branewalk.agents.td import learner as codes
from branewalk.landscape.compiler.circuit import operations_in
from branewalk.landscape.compiler.lowering import requirements
from branewalk.landscape.definition import Landscape

_WORK_AN_EPISODE = 2_000_000  # long beside retracing its path, and short beside a search
_OPTIONS = 64  # The smallest of this many drawn at random is small enough.
_TEMPERATURE = 0.01  # on the sizes. Nearly greedy, since closed branches force exploration anyway.
# Measured on D6-branes and line bundles. The first catalogues try up to nine values of each coordinate, and the
# planner gives up on one that takes some seconds.
_PLANNING_AN_OPERATION, _PLANNING_A_VALUE, _FIRST_VALUES, _LONGEST_CATALOGUE = 100_000, 400, 9, 3 * 10**9
_PLANNING_A_LINE = 300_000  # of bounds, measured on quadratic equations in fifty coordinates


def planning_work(landscape: Landscape) -> int:
    """A guess at the work of preparing to stack, which itself takes little."""
    widths = [min(high - low + 1, _FIRST_VALUES) for low, high in landscape.ranges]
    values = max((math.prod(widths[i] for i in block) for block in landscape.blocks), default=0)
    violations = [each.violation for each in landscape.derived(requirements)]
    lines = lines_of_bounds(violations, -1) if is_placed_singly(landscape) else 0
    listing = min(_PLANNING_A_VALUE * values, _LONGEST_CATALOGUE)
    return _PLANNING_AN_OPERATION * operations_in(violations) + _PLANNING_A_LINE * lines + listing


class StackingRunner(LoopRunner):
    name = "stacking"
    rounds_ahead = math.inf

    def __init__(self, landscape: Landscape, settings: Settings, buffers: Sequence[Candidates]) -> None:
        self._landscape, self._buffers = landscape, buffers
        self.tier = 0
        exploration = exploration_of(settings, 1 / (settings.temperature or _TEMPERATURE))
        seeds = worker_seeds(settings, self.name, len(buffers))
        learners = [codes.new_learner(seed, 1, _OPTIONS, 1, slope=-1, **exploration) for seed in seeds]
        super().__init__(self._new_sources(), learners)

    def _new_sources(self) -> list[stacking.Stacking]:
        placing = placing_of(self._landscape, self.tier)
        assert isinstance(placing, Placing)
        self.is_whole = placing.is_whole
        state = {"allowance": _WORK_AN_EPISODE, "workers": len(self._buffers)}
        return [
            padded(new_stacking(self._landscape, placing, candidates, _OPTIONS, worker=n, **state))
            for n, candidates in enumerate(self._buffers)
        ]

    def follow(self, standings: Standings) -> None:
        for source in self.sources if standings.limit is not None else ():
            source.state["limit"] = standings.limit

    def widen(self) -> None:
        """Go on to the next tier, which has a placing."""
        self.tier += 1
        self.sources = self._new_sources()
        for learner in self.learners:
            learner.run_state["status"] = codes.RUNNING

    @property
    def work_to_proof(self) -> float:
        """The last branches may be far larger than the others, so never less than the work so far."""
        closed = float(np.mean([source.state[0]["closed"] for source in self.sources]))
        return self.work * max((1 - closed) / max(closed, 1e-30), 1)
