"""Runners that learn from episodes. Workers learn apart, and the values handed back are the first one's."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.episodes.adp import Counts, replan
from branewalk.agents.episodes.setup import EpisodicTask
from branewalk.agents.episodes.worlds import grid_rows
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import SECOND
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.loop_runner import POLICIES, LoopRunner
from branewalk.agents.shared.move_table import no_start
from branewalk.agents.shared.runner import Runner
from branewalk.agents.td import learner as codes
from branewalk.landscape.arrays import Integers
from branewalk.landscape.episodes import MAX_REWARD, real_number
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.cache import compiled

LOG_ROWS = 2**18  # steps between two plans at most, which bounds the log at some megabytes
# Training with no budget gives each pair of a state and an action some thousand visits, within these limits.
_WORK_A_PAIR = 60_000
_LEAST_EFFORT, _MOST_EFFORT, _MOST_EFFORT_ON_A_TABLE = SECOND // 50, 8 * SECOND, 30 * SECOND
_LEAST_PLANNING = SECOND // 5
_TRIES_WHERE_RANDOM = 100  # an action's mean outcome is then known to about a tenth


def given_or(value: Any, default: Any) -> Any:
    return default if value is None else value


class EpisodeRunner(Runner):
    """What every agent that plays episodes offers."""

    name = "episodes"
    task: EpisodicTask

    @property
    @abstractmethod
    def effort(self) -> int:
        """The work that training takes when no budget is given."""

    @property
    @abstractmethod
    def curve(self) -> NDArray[np.float64]:
        """Sums over consecutive episodes, with the columns `source.CURVE_COLUMNS`."""

    @abstractmethod
    def learned(self) -> tuple[Integers, NDArray[np.float32]]:
        """The points that the agent has moved on from, and the value of each action there."""

    @abstractmethod
    def start_from(self, weights: Mapping[str, NDArray[Any]]) -> None: ...

    @property
    def weights(self) -> NDArray[Any]:
        """A row for each visited state: its coordinates, then the value of each action."""
        return np.hstack(self.learned(), dtype=np.float64)


class TabularRunner(LoopRunner, EpisodeRunner):
    """SARSA, Q-learning or random moves, on a table with a value for each state and action."""

    _log_rows, _exploration = 0, "epsilon-greedy"

    def __init__(
        self, task: EpisodicTask, settings: Settings, buffers: Sequence[Candidates | None], episodes: int = 0
    ) -> None:
        self.task, self.learns = task, settings.kind.learns
        state = {"epsilon": settings.epsilon, "epsilon_decay": settings.epsilon_decay or 0}
        sources = [task.new_source(x, self._log_rows, last_episode=episodes, **state) for x in buffers]
        actions, run_state = len(task.actions), self._run_state(settings)
        seeds = np.random.SeedSequence([settings.seed, *self.name.encode()]).spawn(len(buffers))
        learners = [codes.new_learner(seed, task.size * actions, actions, 1, **run_state) for seed in seeds]
        if run_state["policy"] == codes.OPTIMISTIC and task.is_listed:
            # Hope must also reach the updates, or SARSA shuns a good move that once led to a bad try.
            for learner in learners:
                learner.weights[:] = run_state["optimism"]
        super().__init__(sources, learners)

    def _run_state(self, settings: Settings) -> dict[str, float]:
        task = self.task
        # A reward travels back one state for each full update, so a far horizon needs high rates for longer.
        decay = max(50, task.horizon * (1 if task.is_random else 4)) * (settings.learning_rate is None)
        policy = POLICIES[settings.exploration or _implied_exploration(settings) or self._exploration]
        optimism = given_or(settings.optimism, max(task.rewards[1], 0))
        return {
            "rule": codes.Q_LEARNING if settings.agent == "q-learning" else codes.SARSA,
            "policy": policy if self.learns else codes.UNIFORM,
            "rate": given_or(settings.learning_rate, 0.5) if self.learns else 0,
            "rate_decay": given_or(settings.rate_decay, decay) if self.learns else 0,
            "discount": task.discount,
            "sharpness": 1 / given_or(settings.temperature, 1.0) if policy == codes.BOLTZMANN else 1.0,
            "epsilon": settings.epsilon,
            "optimism": real_number(optimism, "optimism", -MAX_REWARD, MAX_REWARD),
            "tries": given_or(settings.tries, _TRIES_WHERE_RANDOM if task.is_random else 1),
        }

    @property
    def effort(self) -> int:
        pairs = self.task.size * len(self.task.actions) * (30 if self.task.is_random else 1)
        most = _MOST_EFFORT_ON_A_TABLE if self.task.is_listed else _MOST_EFFORT
        return min(_LEAST_EFFORT + _WORK_A_PAIR * pairs, most)

    @property
    def curve(self) -> NDArray[np.float64]:
        return np.asarray(self.sources[0].curve)

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        spent = super().run(worker, steps, work)
        self.task.raise_errors()
        if self.has_status(codes.NO_START)[worker]:
            raise no_start(self.task.name)
        return spent

    def learned(self) -> tuple[Integers, NDArray[np.float32]]:
        states = self.sources[0].states
        left = states.departures > 0
        return states.points[left], self.learners[0].weights.reshape(self.task.size, -1)[left]

    def start_from(self, weights: Mapping[str, NDArray[Any]]) -> None:
        if self.name not in weights:
            return
        points, values = split_values(self.task, weights[self.name])
        for source, learner in zip(self.sources, self.learners, strict=True):
            rows = self._rows_for(points, source, learner)
            # Of two points that met in one row, the later one has it.
            kept = (rows >= 0) & (source.states.points[rows] == points).all(axis=1)
            learner.weights.reshape(self.task.size, -1)[rows[kept]] = values[kept]
            source.states.departures[rows[kept]] = 1

    def _rows_for(self, points: Integers, source: Any, learner: codes.Learner) -> Integers:
        spots = map(tuple, points.tolist())
        if self.task.is_listed:
            return np.array([self.task.table.index.get(spot, -1) for spot in spots], dtype=np.int64)
        exact = self.task.world.landscape.exact  # type: ignore[union-attr]
        legal = np.array([not exact.is_wall(exact.values(spot)) for spot in spots], dtype=np.bool_)
        rows, placed = np.full(len(points), -1), np.empty(np.count_nonzero(legal), dtype=np.int64)
        arguments = source.grid, source.states, learner, np.ascontiguousarray(points[legal]), placed
        compiled(grid_rows, *arguments)(*arguments)
        rows[legal] = placed
        return rows


class AdpRunner(TabularRunner):
    """Active adaptive dynamic programming: act on the planned values for a while, count, and plan again."""

    _log_rows, _exploration = LOG_ROWS, "optimistic"

    def __init__(
        self, task: EpisodicTask, settings: Settings, buffers: Sequence[Candidates | None], episodes: int = 0
    ) -> None:
        super().__init__(task, settings, buffers, episodes)
        self._counts = [Counts(task.size) for _ in buffers]
        self._due = [1] * len(buffers)

    def _run_state(self, settings: Settings) -> dict[str, float]:
        # Between plans, a step enters its own pair's value with the weight that it has in the counts.
        between = {"rule": codes.Q_LEARNING, "rate": 1, "rate_decay": self.task.is_random}
        return super()._run_state(settings) | between

    @property
    def effort(self) -> int:
        return _LEAST_PLANNING + max(super().effort, min(3 * super().effort, _MOST_EFFORT))

    def start_from(self, weights: Mapping[str, NDArray[Any]]) -> None:
        if self.name in weights:
            raise InputError("adp plans from its own counts, so it cannot start from saved values")

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        state, run_state = self.sources[worker].state[0], self.learners[worker].run_state[0]
        spent_steps = spent_work = 0
        while spent_steps < steps and spent_work < work:
            batch = min(steps - spent_steps, self._due[worker] - int(state["logged"]))
            new_steps, new_work = super().run(worker, batch, work - spent_work)
            spent_steps, spent_work = spent_steps + new_steps, spent_work + new_work
            if state["logged"] == self._due[worker]:
                spent_work += self._plan(worker)
            if run_state["status"] != codes.RUNNING:
                break
        return spent_steps, spent_work

    def learned(self) -> tuple[Integers, NDArray[np.float32]]:
        self._plan(0)
        return super().learned()

    def _plan(self, worker: int) -> int:
        source, learner, counts = self.sources[worker], self.learners[worker], self._counts[worker]
        counts.add(source.log[: source.state[0]["logged"]], source.states.born, len(self.task.actions))
        source.state["logged"] = 0
        # Planning costs in proportion to the counts, so it comes less often as they grow.
        self._due[worker] = min(1 + len(counts) // 4 + int(learner.run_state[0]["steps"]) // 50, LOG_ROWS)
        return replan(counts, learner)


def _implied_exploration(settings: Settings) -> str | None:
    """A setting that belongs to one way of exploring chooses that way."""
    if settings.temperature is not None:
        return "boltzmann"
    if settings.optimism is not None or settings.tries is not None:
        return "optimistic"
    return "epsilon-greedy" if settings.epsilon_decay or settings.epsilon != Settings.epsilon else None


def split_values(task: EpisodicTask, saved: Any) -> tuple[Integers, NDArray[np.float32]]:
    size, width = len(task.coordinates), len(task.coordinates) + len(task.actions)
    if np.ndim(saved) != 2 or np.shape(saved)[1] != width or not np.isfinite(saved).all():
        raise InputError(
            f"the values for episodes must be rows of {width} finite numbers: a point, then a value for each "
            f"of the {len(task.actions)} actions of {task.name}"
        )
    rows = np.asarray(saved)
    return rows[:, :size].astype(np.int64), rows[:, size:].astype(np.float32)
