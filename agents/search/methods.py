"""From settings to a finished search or enumeration: which schedule the driver gets."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.asking.runner import AskingRunner
from branewalk.agents.base import Agent
from branewalk.agents.following.metropolis import Metropolis
from branewalk.agents.search.completeness import unproven_claims
from branewalk.agents.search.driver import Driver, NewSchedule, Schedule
from branewalk.agents.search.enumerating import Enumeration
from branewalk.agents.search.finds import Outcome, Progress
from branewalk.agents.search.scheduling import PATIENCE, Scheduler
from branewalk.agents.search.single_runner import SingleRunner
from branewalk.agents.search.specialists import SPECIALISTS, with_specialist
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.landscape.compiler.scores import needs_exact_check
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.waiting import compiling


def run_search(
    landscape: Landscape,
    settings: Settings,
    weights: Mapping[str, NDArray[np.float32]] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    agent: type[Agent] | None = None,
) -> Outcome:
    """Search. Ctrl-C, or a `KeyboardInterrupt` from `on_progress`, stops it and keeps its finds."""
    settings = settings.resolved(has_episodes=landscape.episodes is not None)
    schedule: NewSchedule = partial(with_specialist, Scheduler)
    if (settings.agent, settings.moves) == ("metropolis", "walk") and landscape.derived(needs_exact_check):
        agent, settings = Metropolis, replace(settings, workers=settings.workers or 1)
    if agent:
        schedule = partial(_asking, agent)
    elif settings.moves == "episodes":
        schedule = _episodes
        if landscape.core:
            # Episodes follow the landscape's own moves and rewards.
            landscape = copy.copy(landscape)
            landscape.core = None
    return Driver(landscape, settings, on_progress).run(schedule, weights or {}, unproven_claims)


def run_enumeration(
    landscape: Landscape, settings: Settings, method: str, on_progress: Callable[[Progress], None] | None
) -> Outcome:
    """`run` and `step` are 0 in every find, so that a complete table is the same by every method."""

    def general(
        landscape: Landscape, settings: Settings, buffers: Sequence[Candidates], _: object
    ) -> Schedule:
        return Enumeration(landscape, replace(settings, moves="stacking"), buffers, {}, method)

    moves = method if method in ("auto", *SPECIALISTS) else "stacking"
    driver = Driver(landscape, replace(settings, moves=moves), on_progress)
    outcome = driver.run(partial(with_specialist, general, until_proof=True), {}, unproven_claims)
    for finds in (outcome.finds, outcome.undecided):
        for row, find in enumerate(finds):
            finds[row] = find._replace(run=0, step=0)
    return replace(outcome, weights={})


def _episodes(
    landscape: Landscape,
    settings: Settings,
    buffers: Sequence[Candidates],
    weights: Mapping[str, NDArray[np.float32]],
) -> Schedule:
    with compiling():  # Episodes need scipy, which is slow to import.
        from branewalk.agents.episodes.choosing import new_episode_runner
        from branewalk.agents.episodes.setup import EpisodicTask
    runner = new_episode_runner(EpisodicTask(landscape, settings), settings, buffers)
    runner.start_from(weights)
    return SingleRunner(runner, runner.effort)


def _asking(
    agent: type[Agent], landscape: Landscape, settings: Settings, buffers: Sequence[Candidates], _: object
) -> Schedule:
    return SingleRunner(AskingRunner(agent, landscape, settings, len(buffers)), PATIENCE)
