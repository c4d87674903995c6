"""`branewalk.search`."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.asking.runner import keywords_for
from branewalk.agents.base import Agent
from branewalk.agents.search.finds import Progress
from branewalk.agents.search.methods import run_search
from branewalk.agents.settings import Settings
from branewalk.api.loading import load, load_name
from branewalk.api.results import Result
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError


def search(
    landscape: Landscape | str,
    agent: str | type[Agent] = "sarsa",
    *,
    values: Mapping[str, NDArray[np.float32]] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Result:
    """Search a landscape for its exits.

    `agent` is a built-in's name, an `Agent` class, or one in a file as `file.py:Name`. `settings` are the fields
    of `Settings`, such as `steps`, `seconds`, `seed` and `workers`, and an `Agent`'s own keywords. With no budget
    the search ends when it has proven its list complete or stops finding new vacua. `values` are those that an
    earlier search learned. Ctrl-C ends the search and returns what it has found. An error that ends it has the
    finds as its attribute `result`.
    """
    name = f"{agent.__module__}:{agent.__name__}" if isinstance(agent, type) else agent
    checked = Settings.from_options(agent=name, **settings)
    asking = agent if isinstance(agent, type) else agent_class(checked)
    landscape = load(landscape)
    return Result(landscape, run_search(landscape, checked, values, on_progress, asking)).unless_failed()


def agent_class(settings: Settings) -> type[Agent] | None:
    """The `Agent` that the settings name, checked against them; None for the agents that run compiled."""
    if not settings.is_asking:
        return None
    place, _, name = (settings.kind.source or settings.agent).rpartition(":")
    if settings.kind.source:
        found = getattr(import_module(place), name)
    elif place.lower().endswith(".py"):
        found = load_name(Path(place).expanduser(), name)
    else:
        raise InputError(f"write your own agent as FILE.py:NAME, not {settings.agent}")
    if not isinstance(found, type):
        raise InputError(f"the agent {settings.agent} must be a class, not {type(found).__name__}")
    keywords_for(found, settings)
    return found
