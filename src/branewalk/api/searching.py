"""`branewalk.search`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.driver import run_search
from branewalk.agents.search.finds import Progress
from branewalk.agents.settings import Settings
from branewalk.api.loading import load
from branewalk.api.results import Result
from branewalk.landscape.definition import Landscape


def search(
    landscape: Landscape | str,
    agent: str = "sarsa",
    *,
    values: Mapping[str, NDArray[np.float32]] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Result:
    """Search a landscape for its exits.

    `settings` are the fields of `Settings`, such as `steps` or `seconds`, `seed` and `workers`. With no budget
    the search ends when it has proven its list complete or stops finding new vacua. `values` are those that an
    earlier search learned. Ctrl-C ends the search and returns what it has found.
    """
    checked = Settings.from_options(agent=agent, **settings)
    landscape = load(landscape)
    return Result(landscape, run_search(landscape, checked, values, on_progress))
