"""Which runner plays the episodes of each agent."""

from collections.abc import Sequence

from branewalk.agents.episodes.runners import AdpRunner, EpisodeRunner, TabularRunner
from branewalk.agents.episodes.setup import EpisodicTask
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.landscape.jit.waiting import compiling


def new_episode_runner(
    task: EpisodicTask, settings: Settings, buffers: Sequence[Candidates | None], episodes: int = 0
) -> EpisodeRunner:
    """With `episodes`, a worker is done after so many. With no buffer, its exits go to nobody."""
    if settings.agent == "dqn":
        with compiling():  # It needs Gymnasium, which is slow to import.
            from branewalk.agents.episodes.dqn import DqnRunner

        return DqnRunner(task, settings, episodes)
    return (AdpRunner if settings.agent == "adp" else TabularRunner)(task, settings, buffers, episodes)
