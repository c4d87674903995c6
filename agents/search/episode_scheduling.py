"""A search made of episodes: when it is chosen, and when it has done enough."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.finds import Stop
from branewalk.agents.settings import FOR_EPISODES_ONLY, Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.runner import Runner
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

_MOST_EFFORT = 60 * 10**9


def resolved(landscape: Landscape, settings: Settings) -> Settings:
    """The settings with `moves` set to episodes where that is what they mean."""
    needs_episodes = settings.agent in ("adp", "dqn")
    has_rules = landscape.episodes is not None and settings.agent != "metropolis"
    if settings.moves == "auto" and (needs_episodes or has_rules):
        settings = replace(settings, moves="episodes")
    if settings.moves != "episodes":
        if needs_episodes:
            raise InputError(f"the agent {settings.agent} learns from episodes, not by {settings.moves}")
        for name in FOR_EPISODES_ONLY:
            if getattr(settings, name) is not None:
                raise InputError(f"{name} is a setting of episodes, so set moves to episodes or leave it out")
    if settings.agent == "dqn":
        from branewalk.agents.episodes.dqn import library

        library()  # The slow import comes before the search's clock starts.
        settings = replace(settings, workers=settings.workers or 1)
    return settings


class EpisodeScheduler:
    """One runner, which trains for its default effort and then for as long as new exits keep coming."""

    exhausted = False

    def __init__(
        self,
        landscape: Landscape,
        settings: Settings,
        buffers: Sequence[Candidates],
        weights: Mapping[str, NDArray[np.float32]],
    ) -> None:
        from branewalk.agents.episodes.runners import new_episode_runner
        from branewalk.agents.episodes.setup import EpisodicTask

        self._runner = new_episode_runner(EpisodicTask(landscape, settings), settings, buffers)
        self._runner.start_from(weights)
        self.runners: list[Runner] = [self._runner]
        self._work_at_last_find = 0

    def next_runner(self) -> Runner:
        return self._runner

    def spent(self, runner: Runner, work: int) -> None:
        runner.work += work

    def found(self, runner: Runner, count: int) -> None:
        if count:
            self._work_at_last_find = runner.work

    def enough(self) -> Stop | None:
        if self._runner.work > _MOST_EFFORT:
            return "effort"
        return (
            "stalled" if self._runner.work > max(self._runner.effort, 3 * self._work_at_last_find) else None
        )
