"""The runner of an `Agent`. Each worker has an agent of its own."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.asking.space import CompiledSpace
from branewalk.agents.base import Agent, Feedback
from branewalk.agents.settings import Settings
from branewalk.agents.shared.runner import KNOWN_EXIT, NEW_EXIT, Runner
from branewalk.agents.shared.standings import Standings
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, unknown

# What an agent's own Python is taken to cost, since its time must not steer a reproducible search.
_WORK_A_BATCH, _WORK_A_COORDINATE = 100_000, 10
_MOST_BATCHES_A_ROUND = 16  # so that progress shows also for a slow agent


def keywords_for(agent: type[Agent], settings: Settings) -> dict[str, Any]:
    """The agent's own settings, and those of the others that it names too, such as `temperature`."""
    has_methods = all(callable(getattr(agent, name, None)) for name in ("ask", "tell"))
    if not has_methods or len(parameters := list(inspect.signature(agent).parameters.values())) < 2:
        raise InputError(
            f"the agent {agent.__name__} needs the methods __init__(self, space, random), ask(self) and "
            "tell(self, points, feedback)"
        )
    own = [each.name for each in parameters[2:] if each.kind is not each.VAR_KEYWORD]
    for name in settings.options if len(own) == len(parameters) - 2 else ():
        if name not in own:
            raise unknown("setting", name, [*own, *Settings.names()])
    common = {name: getattr(settings, name) for name in own if name in Settings.names()}
    return {name: x for name, x in common.items() if x != getattr(Settings, name)} | dict(settings.options)


class AskingRunner(Runner):
    """A round ends with the first batch that holds candidates, so that the agent hears their verdicts."""

    name = "asking"

    def __init__(self, agent: type[Agent], landscape: Landscape, settings: Settings, workers: int) -> None:
        super().__init__()
        self._name, keywords = agent.__name__, keywords_for(agent, settings)
        randoms = np.random.default_rng(settings.seed).spawn(workers)
        self._spaces = [CompiledSpace(landscape, random) for random in randoms]
        with self._blamed():
            self._agents = [agent(*given, **keywords) for given in zip(self._spaces, randoms, strict=True)]
        self._untold: dict[int, tuple[Integers, Feedback]] = {}
        self._standings: Standings | None = None
        self.asked, self.checked = 0, 0
        """How many points the agents have asked for, and how many of those met every formula."""

    def follow(self, standings: Standings) -> None:
        self._standings = standings

    def is_done(self, worker: int) -> bool:
        return worker >= len(self._agents)

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        if self.is_done(worker):
            return 0, 0
        agent, space, spent_steps, spent_work = self._agents[worker], self._spaces[worker], 0, 0
        for _ in range(_MOST_BATCHES_A_ROUND):
            if spent_steps >= steps or spent_work >= work or worker in self._untold:
                break
            with self._blamed():
                points = space.checked(agent.ask(), "ask must return")
                if not len(points):
                    raise InputError("ask must return at least one point")
                violations, energy = space.evaluate(points)
                is_exit, is_new = np.zeros((2, len(points)), dtype=np.bool_)
                feedback = Feedback(
                    violations, energy, is_exit, is_new, np.zeros(len(points)), energy * np.nan
                )
                if (energy == 0).any():
                    self._untold[worker] = points, feedback
                else:
                    agent.tell(points, self._measured(points, feedback))
            spent_steps += len(points)
            spent_work += _WORK_A_BATCH + _WORK_A_COORDINATE * points.size + space.work_a_point * len(points)
        self.asked += spent_steps
        return spent_steps, spent_work

    def take_candidates(self, worker: int) -> tuple[Integers, Integers]:
        if worker not in self._untold:
            return np.zeros((0, len(self._spaces[0].low)), dtype=np.int64), np.zeros(0, dtype=np.int64)
        points, feedback = self._untold[worker]
        rows = np.flatnonzero(feedback.energy == 0)
        return points[rows], len(points) - 1 - rows

    def judged(self, worker: int, verdicts: NDArray[np.int8]) -> None:
        if worker in self._untold:
            points, feedback = self._untold.pop(worker)
            feedback.is_new[feedback.energy == 0] = verdicts == NEW_EXIT
            feedback.is_exit[feedback.energy == 0] = (verdicts == NEW_EXIT) | (verdicts == KNOWN_EXIT)
            self.checked, feedback = self.checked + len(verdicts), self._measured(points, feedback)
            with self._blamed():
                self._agents[worker].tell(points, feedback)

    def _measured(self, points: Integers, feedback: Feedback) -> Feedback:
        if self._standings:
            inside = np.isfinite(feedback.energy)
            feedback.excess[inside], feedback.cost[inside], energy = self._standings.measures(points[inside])
            feedback.energy[inside] += energy
        return feedback

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"the agent {self._name}: {error}") from error
        except Exception as error:
            # The first frames are this block and its caller.
            frame = traceback.extract_tb(error.__traceback__)[:3][-1]
            raise InputError(
                f"the agent {self._name} raised {type(error).__name__}: {error} "
                f"({frame.filename}, line {frame.lineno})"
            ) from error
