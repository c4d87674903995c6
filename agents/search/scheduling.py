"""Which move source runs next, and when a search with no budget has done enough.

All is measured in work, which is about a nanosecond on a current core but never reads a clock.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier.runner import FrontierRunner
from branewalk.agents.frontier.setup import MOST_STARTS, why_no_frontier
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import SECOND, UNLIMITED, Stop
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.loop_runner import LoopRunner
from branewalk.agents.shared.move_table import no_start
from branewalk.agents.shared.runner import Runner
from branewalk.agents.stacking.runner import StackingRunner, planning_work
from branewalk.agents.stacking.setup import placing_of, placing_within
from branewalk.agents.td.learner import EXHAUSTED, NO_START
from branewalk.agents.walk.runner import WalkRunner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

_QUICK_PLANNING = SECOND  # Stacking that takes longer to plan does not go first.
# At this many finds for the work, no proof is near enough to interrupt the frontier for.
_FLOOD = 1000 / SECOND
_STACKING_HEAD_START = SECOND // 25  # enough to judge the size of its tree
_PROOF_WITHIN_REACH = SECOND  # Setting up another source would take about as long.
# The end of a tier that is not whole proves nothing, and the next is far longer.
_TIER_WITHIN_REACH = SECOND // 4
# Early guesses of a tree's size can be twice too high, so one that is almost within reach gets a longer start.
_LONGER_HEAD_START, _ALMOST_WITHIN_REACH = SECOND // 5, 3 * SECOND
# The walk seldom beats the frontier, so a short search does not wait to compile the walk.
_FRONTIER_HEAD_START = 2 * SECOND
_FRONTIER_WARM_UP = SECOND // 25  # Its ceiling starts at zero, so its first yield says nothing.
_LEAST_SHARE = 0.03  # which lets a source show that its luck has changed
# Yields are taken over this much work, or over the last eighth of the search if that is more.
MEMORY = SECOND
_LUCKY_FINDS = 2  # A yield of this many finds counts half, so that one early find does not win all the work.
# With no budget, a search ends after this effort, or once it has waited that long and three times as long again
# as it took to make its last find.
DEFAULT_EFFORT, PATIENCE = 60 * SECOND, 8 * SECOND


@dataclass
class _Account:
    """What one source has had and brought."""

    finds: int = 0
    recent_finds: float = 0.0
    recent_work: float = 0.0
    work_owed: float = 0.0

    @property
    def recent_yield(self) -> float:
        return self.recent_finds**2 / (self.recent_finds + _LUCKY_FINDS) / (self.recent_work + 1)


class Scheduler:
    """Stacking goes first, and alone while its end is in sight. Then each source gets work as it yields.

    Where stacking would be slow to plan, the frontier goes first, and stacking joins once finds are scarce.
    """

    def __init__(
        self,
        landscape: Landscape,
        settings: Settings,
        buffers: Sequence[Candidates],
        weights: Mapping[str, NDArray[np.float32]],
    ) -> None:
        self._landscape, self._setup, self._weights = landscape, (landscape, settings, buffers), weights
        self._waiting = _sources_for(landscape, settings)
        self._accounts: dict[LoopRunner, _Account] = {}
        self.runners: list[Runner] = []
        self._stacking: StackingRunner | None = None
        self._frontier: FrontierRunner | None = None
        self._early_exits = np.zeros((0, len(landscape.coordinates)), dtype=np.int64)
        self._planning = planning_work(landscape) if {"stacking", "frontier"} <= self._waiting else 0
        self._between_tiers: StackingRunner | None = None
        self._finds_of_tiers = 0
        self._too_small_allowance = 0
        self.work = 0
        self._work_at_last_find = 0

    @property
    def exhausted(self) -> bool:
        stacking = self._stacking
        return stacking is not None and stacking.is_whole and all(stacking.has_status(EXHAUSTED))

    def next_runner(self) -> Runner:
        self._drop_finished()
        if "stacking" in self._waiting and self._is_time_to_plan():
            self._plan()
        stacking = self._stacking
        if stacking and (_goes_alone(stacking) or self._proof_is_due(stacking)):
            return stacking
        if "frontier" in self._waiting:
            self._start("frontier")
        elif "walk" in self._waiting and (not self._frontier or self._frontier.work > _FRONTIER_HEAD_START):
            self._start("walk")
        if not self._accounts:
            raise no_start(self._landscape.name)
        if self._frontier and self._frontier.work < _FRONTIER_WARM_UP:
            return self._frontier
        return max(reversed(self._accounts), key=lambda runner: self._accounts[runner].work_owed)

    def spent(self, runner: Runner, work: int) -> None:
        runner.work += work
        self.work += work
        runner.between_rounds()
        fading = 1 - work / max(MEMORY, self.work / 8, work)
        for (each, account), share in zip(self._accounts.items(), self._shares(), strict=True):
            account.recent_finds *= fading
            account.recent_work = account.recent_work * fading + work * (each is runner)
            account.work_owed += work * (share - (each is runner))

    def found(self, runner: Runner, exits: Integers) -> None:
        assert isinstance(runner, LoopRunner)
        if account := self._accounts.get(runner):
            account.finds += len(exits)
            account.recent_finds += len(exits)
        if len(exits):
            self._work_at_last_find = self.work
        if "frontier" in self._waiting:
            self._early_exits = np.concatenate([exits, self._early_exits])[:MOST_STARTS]
        elif self._frontier and runner is not self._frontier:
            self._frontier.start_near(exits)

    def enough(self) -> Stop | None:
        if self.work > DEFAULT_EFFORT:
            return "effort"
        proof_is_near = self._stacking is not None and self._stacking.work_to_proof < DEFAULT_EFFORT / 2
        if self.work > PATIENCE + 3 * self._work_at_last_find and not proof_is_near:
            return "stalled"
        return None

    def _drop_finished(self) -> None:
        if self._stacking and all(self._stacking.has_status(EXHAUSTED)):
            self._finds_of_tiers = self._accounts.pop(self._stacking).finds
            self._between_tiers, self._stacking = self._stacking, None
            self._waiting.add("stacking")
        for runner in [each for each in self._accounts if any(each.has_status(NO_START))]:
            del self._accounts[runner]
            self._waiting &= {"stacking"}
            self._frontier, self._planning = None, 0

    def _allowance(self) -> int:
        """The work that planning may take. Another source must not wait for it much longer than it has run."""
        is_alone = not self._accounts and self._waiting == {"stacking"}
        return UNLIMITED if is_alone else _QUICK_PLANNING + self.work // 2

    def _is_time_to_plan(self) -> bool:
        allowance = self._allowance()
        if allowance == UNLIMITED or (self._planning <= _QUICK_PLANNING and not self._too_small_allowance):
            return True
        is_due = self.work > self._planning and allowance > 2 * self._too_small_allowance
        return is_due and self._finds_are_scarce()

    def _proof_is_due(self, stacking: StackingRunner) -> bool:
        """A proof brings all that is left, so the others get no more work than it is thought to need."""
        is_due = stacking.is_whole and stacking.work_to_proof < self.work - stacking.work
        return is_due and self._finds_are_scarce()

    def _finds_are_scarce(self) -> bool:
        return all(account.recent_yield < _FLOOD for account in self._accounts.values())

    def _plan(self) -> None:
        """Start stacking's next tier, put it off, or give stacking up."""
        earlier, allowance = self._between_tiers, self._allowance()
        placing = placing_within(self._landscape, earlier.tier + 1 if earlier else 0, allowance)
        if placing is None:
            self._too_small_allowance = allowance
            return
        self._waiting.remove("stacking")
        if isinstance(placing, str):
            if earlier and not self._accounts and not self._waiting:
                self._waiting = {"walk"}
        elif earlier:
            earlier.widen()
            self._stacking, self._accounts[earlier] = earlier, _Account(self._finds_of_tiers)
        else:
            self._stacking = StackingRunner(*self._setup)
            self._add(self._stacking)

    def _start(self, name: str) -> None:
        self._waiting.remove(name)
        if name == "frontier":
            self._frontier = FrontierRunner(*self._setup)
            self._frontier.start_from(self._weights)
            self._frontier.start_near(self._early_exits)
            self._add(self._frontier)
        else:
            self._add(WalkRunner(*self._setup))

    def _add(self, runner: LoopRunner) -> None:
        self.runners.append(runner)
        self._accounts[runner] = _Account()

    def _shares(self) -> list[float]:
        """In proportion to the squares of the finds that each source is expected to make for its work.

        That is its recent yield, plus one more find: credited by past finds, or to stacking by the end of its tree.
        """
        all_finds = sum(account.finds + 0.5 for account in self._accounts.values())
        squares = []
        for runner, account in self._accounts.items():
            hope = (account.finds + 0.5) / all_finds / (runner.work + 1)
            if self._stacking and runner is self._stacking:
                hope += 1 / (self._stacking.work_to_proof + 1)
            squares.append((account.recent_yield + hope) ** 2)
        return [_LEAST_SHARE + (1 - _LEAST_SHARE * len(squares)) * x / sum(squares) for x in squares]


def _goes_alone(stacking: StackingRunner) -> bool:
    is_promising = stacking.is_whole and stacking.work_to_proof < _ALMOST_WITHIN_REACH
    head_start = _LONGER_HEAD_START if is_promising else _STACKING_HEAD_START
    reach = _PROOF_WITHIN_REACH if stacking.is_whole else _TIER_WITHIN_REACH
    return stacking.work < head_start or stacking.work_to_proof < reach


def _sources_for(landscape: Landscape, settings: Settings) -> set[str]:
    """For a learner, `walk` means every source that follows the landscape's moves."""
    if settings.moves == "stacking" and isinstance(reason := placing_of(landscape), str):
        raise InputError(f"{landscape.name} cannot be searched by stacking: {reason}")
    if settings.moves == "frontier" and (obstacle := why_no_frontier(landscape)):
        raise InputError(f"{landscape.name} cannot be searched by a frontier: {obstacle}")
    if settings.moves in ("stacking", "frontier") or not settings.kind.learns:
        return {settings.moves}
    sources = {"walk"} if why_no_frontier(landscape) else {"walk", "frontier"}
    return sources | {"stacking"} if settings.moves == "auto" else sources
