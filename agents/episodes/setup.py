"""Sets up episodes: from a landscape or a transition table to the arrays that the compiled loop runs on."""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from branewalk.agents.episodes import source as episode
from branewalk.agents.episodes.kind_code import CONSISTENT, KIND_CODES, KindCode
from branewalk.agents.episodes.worlds import BUCKET, GRID, Grid, Listed, States
from branewalk.agents.native.records import new_record
from branewalk.agents.settings import Settings
from branewalk.agents.shared import position
from branewalk.agents.shared.candidates import Candidates, new_candidates
from branewalk.agents.shared.move_table import new_position, no_start
from branewalk.agents.td.learner import Learner, new_learner
from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.episodes import REWARDS, Episodes
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.mdp.process import DecisionProcess
from branewalk.landscape.mdp.transitions import Transitions, transitions_of
from branewalk.landscape.symmetry.canonical import GroupTables

MOST_LISTED_MOVES = 500_000  # listing this many takes about a second
MOST_STATES, _MOST_CELLS = 2**21, 2**23  # rows and numbers of a table of values, which bound its memory
_START_ATTEMPTS = 100  # draws, after which any legal point will do


class EpisodicTask:
    """What episodes are played on, with the settings' changes to its rules."""

    def __init__(self, problem: Landscape | Transitions, settings: Settings) -> None:
        given = {
            name: getattr(settings, name) for name in (*REWARDS, "pitfall_ends", "discount", "step_limit")
        }
        changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        self.name, self.random_starts = problem.name, bool(settings.random_starts)
        self._error: BaseException | None = None
        self._callbacks: list[Any] = []
        self.world: DecisionProcess | Transitions
        if isinstance(problem, Transitions):
            if fixed := changes.keys() - {"discount", "step_limit"}:
                raise InputError(f"{problem.name} has its own rewards, so {min(fixed)} cannot be set")
            self.world = replace(problem, **changes)
            self.actions, self.coordinates = problem.actions, problem.coordinates
            self.discount, self.step_limit = self.world.discount, self.world.step_limit
            self.is_listed = True
            self.is_random = bool(np.diff(problem.first).max() > 1)
            self.rewards = float(problem.outcomes["reward"].min()), float(problem.outcomes["reward"].max())
            self.size = len(problem.points)
            return
        if changes.get("pitfall_ends"):
            changes["pitfall_restarts"] = False
        process = self.world = DecisionProcess(problem, replace(problem.episodes or Episodes(), **changes))
        self.actions, self.coordinates = process.actions.names, problem.coordinate_names
        self.discount, self.step_limit = process.rules.discount, process.rules.step_limit
        # Listing must not use up a short budget, and a function is asked only about the points visited.
        most = MOST_LISTED_MOVES * min((settings.seconds or 10) / 10, 1)
        small = problem.size * process.actions.outcomes <= most
        self.is_listed = small and not any(condition.function for condition in problem.conditions)
        self.is_random = process.actions.outcomes > len(self.actions) or max(map(len, process.slips)) > 1
        rewards = [getattr(process.rules, name) for name in REWARDS]
        self.rewards = min(rewards), max(rewards)
        room = min(
            MOST_STATES, _MOST_CELLS // max(len(self.actions), len(self.coordinates)), 4 * problem.size
        )
        self.size = len(self.table.points) if self.is_listed else max(1 << room.bit_length() - 1, BUCKET)
        """The number of states that have a row."""

    @cached_property
    def table(self) -> Transitions:
        table = self.world if isinstance(self.world, Transitions) else transitions_of(self.world)
        return table.from_anywhere() if self.random_starts else table

    @property
    def horizon(self) -> float:
        """Roughly the most steps over which a reward is felt."""
        return min(1 / max(1 - self.discount, 1e-9), self.size)

    @property
    def start(self) -> GridPoint | None:
        if isinstance(self.world, DecisionProcess):
            return self.world.start
        states = np.flatnonzero(self.world.starts)
        return self.world.points[states[0]] if len(states) == 1 else None

    def new_source(self, candidates: Candidates | None, log: int = 0, **state: float) -> episode.Episode:
        """`state` sets fields of `episode.STATE`. With no candidates, exits are handed to no one."""
        work = (15 if self.is_listed else 60) + 3 * len(self.actions)
        record = new_record(
            episode.STATE, {"at": -1, "step_limit": self.step_limit, "work_a_step": work} | state
        )
        if self.is_listed:
            points = np.array(self.table.points, dtype=np.int64)
            kinds = np.array([KIND_CODES[kind] for kind in self.table.kinds], dtype=np.int8)
        else:
            points = np.zeros((self.size, len(self.coordinates)), dtype=np.int64)
            kinds = np.zeros(self.size, dtype=np.int8)
        counts = np.zeros((2, self.size), dtype=np.int64)
        return episode.Episode(
            record,
            self._listed() if self.is_listed else None,
            self._grid(self.world)
            if isinstance(self.world, DecisionProcess) and not self.is_listed
            else None,
            States(points, kinds, counts[0], np.zeros(self.size, dtype=np.bool_), counts[1]),
            np.zeros((episode.CURVE_ROWS, len(episode.CURVE_COLUMNS))),
            np.zeros(log, dtype=episode.LOG),
            candidates or _plain_candidates(len(self.coordinates)),
        )

    def raise_errors(self) -> None:
        """Raise what a condition's function raised while compiled code was asking it."""
        if self._error:
            raise self._error

    def start_drawer(self) -> Callable[[np.random.Generator], GridPoint]:
        """Draws the first point of an episode, for Python code."""
        process, start = self.world, self.start
        assert isinstance(process, DecisionProcess)
        if start is not None and not self.random_starts:
            return lambda _: start
        if self.is_listed:
            return lambda random: self.table.points[random.choice(self.size, p=self.table.starts)]
        walker = new_position(process.landscape)

        def draw(random: np.random.Generator) -> GridPoint:
            learner = new_learner(np.random.SeedSequence(int(random.integers(2**62))), 1, 1, 1)
            legal = start
            for _ in range(_START_ATTEMPTS):
                if compiled(_scatter, walker, learner, 1)(walker, learner, 1 << int(random.integers(4)) ** 3):
                    legal = tuple(walker.memory[: len(self.coordinates)].tolist())
                    if process.can_stand_on(process.kind(legal)):
                        break
            if legal is None:
                raise no_start(self.name)
            return legal

        return draw

    def _listed(self) -> Listed:
        starts = np.flatnonzero(self.table.starts)
        return Listed(self.table.first, self.table.outcomes, starts, np.cumsum(self.table.starts[starts]))

    def _grid(self, process: DecisionProcess) -> Grid:
        landscape, rules, code = process.landscape, process.rules, process.landscape.derived(KindCode)
        walker = new_position(landscape, process.actions)
        scratch = code.memory.array()
        fields: dict[str, Any] = {
            "kind_address": code.module.kind.address,
            "exact_address": self._exact_address(landscape, scratch),
            "work_a_state": 150 + len(self.actions) + 4 * len(self.coordinates),
            "fixed_start": process.start is not None and not self.random_starts,
            "has_start": process.start is not None,
            "pitfall_ends": rules.pitfall_ends,
            "pitfall_restarts": rules.pitfall_restarts,
            "wall_reward": rules.wall_reward,
            "rewards": [rules.step_reward, rules.pitfall_reward, rules.exit_reward, rules.step_reward],
        }
        return Grid(
            new_record(GRID, fields),
            walker,
            np.array(process.start or [0] * len(self.coordinates), dtype=np.int64),
            np.zeros(self.size, dtype=np.uint64),
            scratch,
            np.array([0, *accumulate(map(len, process.slips))], dtype=np.int64),
            np.array([action for chances in process.slips for action in chances], dtype=np.int64),
            np.array([p for chances in process.slips for p in chances.values()], dtype=np.float64),
        )

    def _exact_address(self, landscape: Landscape, scratch: Any) -> int | None:
        exact = landscape.exact

        def judge(_: int) -> int:
            # No exception can pass through machine code, so it waits for `raise_errors`.
            try:
                return (
                    CONSISTENT if self._error else KIND_CODES[exact.kind(scratch[: exact.dimension].tolist())]
                )
            except BaseException as error:
                self._error = error
                return CONSISTENT

        self._callbacks.append(ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(judge))
        return ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value


@inlined
def _scatter(walker: position.Position, learner: Learner, radius: int) -> bool:
    return position.scatter(walker, learner.run_state[0], radius)


def _plain_candidates(size: int) -> Candidates:
    identity = np.array([[(i, 1, 0) for i in range(size)]], dtype=np.int64)
    empty = [np.zeros(shape, dtype=np.int64) for shape in ((0, 5), 0, (0, 3), (2, size))]
    return new_candidates(GroupTables(identity, *empty))
