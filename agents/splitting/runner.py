"""Passes over ever wider windows, until one has covered all points that could be among the best."""

import math
from collections.abc import Iterator

from branewalk.agents.settings import Settings
from branewalk.agents.shared.piece_runner import Piece, PieceRunner
from branewalk.agents.shared.row_test import new_row_test
from branewalk.agents.shared.standings import Standings
from branewalk.agents.splitting.lists import build_lists, violations_of
from branewalk.agents.splitting.plan import SplittingPlan
from branewalk.agents.splitting.slices import WORK_A_PAIR, Matcher, Slices
from branewalk.landscape.definition import Landscape

# The first window is expected to fill the list this many times over, within at most so many pairs.
_SURPLUS, _PAIRS_TO_FILL = 1.5, 4e6
_WIDENING = 8
# The first lists are built for a window of this share of the sum's range, which hardly makes them longer.
_LISTED_SHARE = 2**-16


class SplittingRunner(PieceRunner):
    """A window's *reach* is its greatest distance from the centre. Without an objective, one pass is all."""

    name = "splitting"

    def __init__(self, landscape: Landscape, plan: SplittingPlan, workers: int, settings: Settings) -> None:
        super().__init__(len(landscape.coordinates), workers)
        self._landscape, self._plan, self._window, self._workers = landscape, plan, plan.window, workers
        self._test = new_row_test(len(landscape.coordinates), violations_of(landscape, plan))
        self._needed = self._window.reach(None)  # No exit further out can enter the list.
        self._seed = settings.seed
        self._standings: Standings | None = None
        self._covered, self._patience = -math.inf, 2 * WORK_A_PAIR * _PAIRS_TO_FILL
        spread = self._window.sum.high - self._window.sum.low
        self._list(int(_LISTED_SHARE * spread) if self._window.slope else self._needed)
        pairs = min(_PAIRS_TO_FILL, (settings.steps or math.inf) / 2)
        density = self._slices.density * min(1, pairs / (self._slices.pairs + 1)) / settings.list_length
        self._begin(int(_SURPLUS / (2 * density)) if self._window.slope and density else self._listed)

    @property
    def exhausted(self) -> bool:
        """Whether every exit that could enter the list has been handed over."""
        return self._covered >= self._window.reach(self._standings.limit if self._standings else None)

    @property
    def is_idle(self) -> bool:
        """Whether nothing is left in the lists. If they are samples, that proves nothing."""
        return all(self._done) and self._reach >= self._needed

    @property
    def work_to_proof(self) -> float:
        """While the window is too narrow, at least one more pass is to come."""
        if not self._slices.lists.is_whole:
            return math.inf
        spent = sum(self._work)
        whole = max(WORK_A_PAIR * self._slices.pairs, spent * self._slices.count / (sum(self._turns) + 1))
        return (max(whole - spent, 0) + whole * (self._reach < self._needed)) / self._workers

    def follow(self, standings: Standings) -> None:
        """Narrow the window. Begin a wider pass when this one is over, or has been slow to fill the list."""
        self._standings, self._needed = standings, self._window.reach(standings.limit)
        is_slow = sum(self._work) > self._patience and sum(self._turns) < self._slices.count / 2
        if self._reach < self._needed and (all(self._done) or is_slow):
            self._patience *= 2
            self._begin(_WIDENING * (self._reach + 1))

    def next_piece(self, worker: int) -> Piece | None:
        piece = next(self._shares[worker], None)
        if piece is None:
            self._done[worker] = True
        else:
            self._work[worker] += piece.work
        return piece

    def between_rounds(self) -> None:
        if all(self._done) and self._slices.lists.is_whole:
            self._covered = min(self._reach, self._needed)

    def is_done(self, worker: int) -> bool:
        return bool(self._done[worker])

    def _list(self, reach: int) -> None:
        self._listed = min(reach, self._needed)
        ends = self._window.within(self._listed)
        self._slices = Slices(build_lists(self._landscape, self._plan, *ends), *ends, self._seed)
        size = len(self._landscape.coordinates)
        self._matchers = [Matcher(self._slices, self._test.copy(), size) for _ in range(self._workers)]

    def _begin(self, reach: int) -> None:
        self._reach = min(reach, self._needed)
        if self._reach > self._listed:
            self._list(_WIDENING * self._reach)
        self._shares = [self._share(worker) for worker in range(self._workers)]
        self._done, self._work, self._turns = ([0] * self._workers for _ in range(3))

    def _share(self, worker: int) -> Iterator[Piece]:
        for turn in range(worker, self._slices.count, self._workers):
            yield from self._matchers[worker].pieces(turn, self._ends)
            self._turns[worker] += 1

    def _ends(self) -> tuple[int, int]:
        return self._window.within(min(self._reach, self._needed))
