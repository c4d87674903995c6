"""Which move source runs next, and when a search with no budget has done enough.

All is measured in work, which is about a nanosecond on a current core but never reads a clock.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import Stop
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.move_table import no_start
from branewalk.agents.shared.runner import Runner
from branewalk.agents.stacking.runner import StackingRunner
from branewalk.agents.stacking.setup import placing_of
from branewalk.agents.td.learner import EXHAUSTED, NO_START
from branewalk.agents.walk.runner import WalkRunner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

SECOND = 10**9
_STACKING_HEAD_START = SECOND // 25
_PROOF_WITHIN_REACH = SECOND
_LEAST_SHARE = 0.06
_MEMORY = SECOND
_PATIENCE = 8 * SECOND
_DEFAULT_EFFORT = 60 * SECOND


class Scheduler:
    """Stacking goes first, and alone while its end is in sight. Then each source gets work as it yields."""

    def __init__(
        self,
        landscape: Landscape,
        settings: Settings,
        buffers: Sequence[Candidates],
        weights: Mapping[str, NDArray[np.float32]],
    ) -> None:
        self._setup = (landscape, settings, buffers)
        self._weights = weights
        moves = settings.moves
        if moves == "auto" and settings.agent in ("metropolis", "random"):
            moves = "walk"
        plan = "it was not asked for" if moves == "walk" else placing_of(landscape)
        if isinstance(plan, str) and moves == "stacking":
            raise InputError(f"{landscape.name} cannot be searched by stacking: {plan}")
        self.stacking = None if isinstance(plan, str) else StackingRunner(*self._setup)
        if self.stacking:
            self.stacking.start_from(weights)
        self._walk: WalkRunner | None = None
        self._may_walk = moves != "stacking"
        self._recent = {"stacking": [0.0, 0.0], "walk": [0.0, 0.0]}
        self._finds = {"stacking": 0, "walk": 0}
        self._credit = 0.0
        self.work = 0
        self._work_at_last_find = 0

    @property
    def runners(self) -> list[Runner]:
        return [runner for runner in (self.stacking, self._walk) if runner]

    @property
    def exhausted(self) -> bool:
        return (
            self.stacking is not None and self.stacking.is_whole and all(self.stacking.has_status(EXHAUSTED))
        )

    def next_runner(self) -> Runner:
        if self.stacking and all(self.stacking.has_status(EXHAUSTED)) and not self.stacking.widen():
            self.stacking, self._may_walk = None, True
        if self._walk and any(self._walk.has_status(NO_START)):
            self._may_walk = False
            if not self.stacking:
                raise no_start(self._setup[0].name)
        if self.stacking and (not self._may_walk or self._stacking_is_due(self.stacking)):
            return self.stacking
        if self._walk is None:
            self._walk = WalkRunner(*self._setup)
            self._walk.start_from(self._weights)
        return self._walk

    def spent(self, runner: Runner, work: int) -> None:
        runner.work += work
        self.work += work
        runner.between_rounds()
        for recent in self._recent.values():
            recent[:] = (amount * (1 - work / max(_MEMORY, self.work / 8, work)) for amount in recent)
        self._recent[runner.name][1] += work
        if self.stacking and self._walk:
            self._credit += work * (
                self._stacking_share(self.stacking, self._walk) - (runner is self.stacking)
            )

    def found(self, runner: Runner, exits: Integers) -> None:
        count = len(exits)
        self._recent[runner.name][0] += count
        self._finds[runner.name] += count
        if count:
            self._work_at_last_find = self.work

    def enough(self) -> Stop | None:
        if self.work > _DEFAULT_EFFORT:
            return "effort"
        proof_is_near = self.stacking is not None and self._work_to_proof(self.stacking) < _DEFAULT_EFFORT / 2
        if self.work > _PATIENCE + 3 * self._work_at_last_find and not proof_is_near:
            return "stalled"
        return None

    def _stacking_is_due(self, stacking: StackingRunner) -> bool:
        near = self._work_to_proof(stacking) < _PROOF_WITHIN_REACH
        return stacking.work < _STACKING_HEAD_START or near or self._credit > 0

    @staticmethod
    def _work_to_proof(stacking: StackingRunner) -> float:
        """The last branches may be far larger than the others, so never less than the work so far."""
        return stacking.work * max((1 - stacking.closed) / max(stacking.closed, 1e-30), 1)

    def _stacking_share(self, stacking: StackingRunner, walk: WalkRunner) -> float:
        """In proportion to the squares of the finds that each is expected to make for its work.

        That is its recent yield, plus one more find: credited by past finds, or to stacking by the end of its tree.
        """
        yields = []
        for runner in (stacking, walk):
            finds, work = self._recent[runner.name]
            credit = (self._finds[runner.name] + 0.5) / (sum(self._finds.values()) + 1)
            yields.append(finds / (work + 1) + credit / (runner.work + 1))
        yields[0] += 1 / (self._work_to_proof(stacking) + 1)
        return min(max(yields[0] ** 2 / (yields[0] ** 2 + yields[1] ** 2), _LEAST_SHARE), 1 - _LEAST_SHARE)
