"""The runners that suit only some landscapes, and how one of them shares the work with the general search."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.asking.runner import AskingRunner
from branewalk.agents.following.best_first import BestFirst
from branewalk.agents.scanning.form import quadratic_form
from branewalk.agents.scanning.runner import ScanningRunner
from branewalk.agents.search.driver import NewSchedule, Schedule
from branewalk.agents.search.scheduling import DEFAULT_EFFORT, MEMORY, PATIENCE
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import SECOND, UNLIMITED, Stop, Stopped
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.runner import Runner
from branewalk.agents.splitting.plan import plan_splitting
from branewalk.agents.splitting.runner import SplittingRunner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.scores import needs_exact_check
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

SPECIALISTS = ("splitting", "scanning", "following")
_HEAD_START = SECOND // 25  # enough to judge how far a proof is
_PROOF_WITHIN_REACH = 2 * SECOND  # Setting up the other side could take as long.
_LEAST_SHARE = 0.06  # which lets a side show that its luck has changed
_FEWEST_STEPS = 250_000  # One slice of splitting, or one box of scanning, takes a quarter of these.
_LEAST_ROUND = 10**6  # CP-SAT's rounds report no work
# The general search asks a function about thousands of points at a time, so following is left alone for this many
# points, or a quarter of the landscape. That ends early if few of its points get past the formulas.
_POINTS_TO_FOLLOW, _PARTS, _POINTS_A_CHECK, _FIRST_POINTS = 50_000, 4, 10, 1000
# Setting up the general search can take a second, which in a vast landscape waits while the specialist finds.
_VAST, _LONGEST_LEAD = 10**12, 8 * SECOND


def with_specialist(
    new_general: NewSchedule,
    landscape: Landscape,
    settings: Settings,
    buffers: Sequence[Candidates],
    weights: Mapping[str, NDArray[np.float32]],
    until_proof: bool = False,
) -> Schedule:
    """The schedule that `settings.moves` means: a specialist alone, the general search alone, or both."""
    general = partial(new_general, landscape, settings, buffers, weights)
    name = _suitable(landscape, settings) if settings.moves == "auto" else settings.moves
    if name not in SPECIALISTS:
        return general()
    specialist = partial(_new_specialist, name, landscape, settings, len(buffers))
    # Stacking solves many equalities at once, and so has the first try at them.
    plan = landscape.derived(plan_splitting) if name == "splitting" else ""
    goes_first = isinstance(plan, str) or not plan.window.is_equality
    rival = general if settings.moves == "auto" else None
    return _Shared(specialist, rival, goes_first, until_proof, landscape.size)


def _suitable(landscape: Landscape, settings: Settings) -> str | None:
    if landscape.derived(needs_exact_check):
        return "following"
    if (settings.steps or UNLIMITED) < _FEWEST_STEPS:
        return None
    plan = landscape.derived(plan_splitting)
    if not isinstance(plan, str) and plan.is_promising:
        return "splitting"
    return None if isinstance(landscape.derived(quadratic_form), str) else "scanning"


def _new_specialist(name: str, landscape: Landscape, settings: Settings, workers: int) -> Runner:
    if name == "following":
        return AskingRunner(BestFirst, landscape, settings, 1)
    if name == "splitting" and not isinstance(plan := landscape.derived(plan_splitting), str):
        return SplittingRunner(landscape, plan, workers, settings)
    if name == "scanning" and not isinstance(form := landscape.derived(quadratic_form), str):
        return ScanningRunner(landscape, form, workers, settings.seed)
    raise InputError(
        f"{landscape.name} cannot be searched by {name}: {plan if name == 'splitting' else form}"
    )


class _Shared:
    """Each side gets a head start, and works alone while its proof is near. Otherwise it gets work as it yields.

    Side 0 is the specialist and side 1 the general search. Each is set up when it first gets a round.
    """

    def __init__(
        self,
        specialist: Callable[[], Runner],
        general: Callable[[], Schedule] | None,
        goes_first: bool,
        until_proof: bool,
        size: int,
    ) -> None:
        self._new_specialist, self._new_general = specialist, general
        self._specialist: Runner | None = None
        self._general: Schedule | None = None
        self._until_proof = until_proof
        self._first = 0 if goes_first or general is None else 1
        self._size = size
        self._work, self._finds, self._recent_work, self._recent_finds = np.zeros((4, 2))
        self._credit, self._work_at_last_find = 0.0, 0.0

    @property
    def runners(self) -> list[Runner]:
        return [*filter(None, [self._specialist]), *(self._general.runners if self._general else [])]

    @property
    def exhausted(self) -> bool:
        split = isinstance(self._specialist, SplittingRunner) and self._specialist.exhausted
        return split or bool(self._general and self._general.exhausted)

    def next_runner(self) -> Runner:
        if self._side() == 0:
            self._specialist = self._specialist or self._new_specialist()
            return self._specialist
        if self._new_general is None:
            raise Stopped("stalled")
        self._general = self._general or self._new_general()
        return self._general.next_runner()

    def spent(self, runner: Runner, work: int) -> None:
        if self._general and runner is not self._specialist:
            self._general.spent(runner, work)
        else:
            runner.work += work
            runner.between_rounds()
        side, work = int(runner is not self._specialist), max(work, _LEAST_ROUND)
        self._work[side] += work
        fading = 1 - work / max(MEMORY, self._work.sum() / 8, work)
        self._recent_work *= fading
        self._recent_finds *= fading
        self._recent_work[side] += work
        if self._work.min() > _HEAD_START:
            self._credit += work * (self._share() - (side == 0))

    def found(self, runner: Runner, exits: Integers) -> None:
        if self._general and runner is not self._specialist:
            self._general.found(runner, exits)
        for counts in (self._finds, self._recent_finds):
            counts[int(runner is not self._specialist)] += len(exits)
        if len(exits):
            self._work_at_last_find = self._work.sum()

    def enough(self) -> Stop | None:
        if self._until_proof:
            return None
        if self._work.sum() > DEFAULT_EFFORT:
            return "effort"
        is_stalled = self._work.sum() > PATIENCE + 3 * self._work_at_last_find
        return "stalled" if is_stalled and min(self._work_to_proof()) > DEFAULT_EFFORT / 2 else None

    def _side(self) -> int:
        specialist, to_proof = self._specialist, self._work_to_proof()
        if isinstance(specialist, SplittingRunner) and specialist.is_idle:
            return 1
        if self._new_general is None or self._keeps_the_lead():
            return 0
        if self._work[self._first] < _HEAD_START:
            return self._first
        if min(to_proof) < _PROOF_WITHIN_REACH:
            return int(np.argmin(to_proof))
        return 1 - self._first if self._work[1 - self._first] <= _HEAD_START else int(self._credit <= 0)

    def _keeps_the_lead(self) -> bool:
        if isinstance(runner := self._specialist, AskingRunner):
            gets_through = runner.asked < _FIRST_POINTS + _POINTS_A_CHECK * runner.checked
            return runner.asked < min(_POINTS_TO_FOLLOW, self._size // _PARTS) and gets_through
        is_finding = self._work[0] < min(2 * self._work_at_last_find, _LONGEST_LEAD)
        return bool(is_finding and not self._general and self._size > _VAST)

    def _work_to_proof(self) -> list[float]:
        general = [runner.work_to_proof for runner in self._general.runners] if self._general else []
        return [
            self._specialist.work_to_proof if self._specialist else math.inf,
            min(general, default=math.inf),
        ]

    def _share(self) -> float:
        """The specialist's, by the squares of the finds that each side is expected to make for its work.

        That is its recent yield, plus one more find for its past finds, and one for the end of its proof.
        """
        past = (self._finds + 0.5) / (self._finds.sum() + 1) / self._work
        yields = (
            self._recent_finds / (self._recent_work + 1) + past + 1 / (np.array(self._work_to_proof()) + 1)
        )
        # An enumeration gives at least half to the side that can prove.
        most = 0.5 if self._until_proof and math.isinf(self._work_to_proof()[0]) else 1 - _LEAST_SHARE
        return float(np.clip(yields[0] ** 2 / (yields @ yields), _LEAST_SHARE, most))
