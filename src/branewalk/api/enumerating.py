"""`branewalk.enumerate`: every exit within the ranges, by CP-SAT, by stacking, or by a race of the two."""

import os
from collections.abc import Callable

from branewalk.agents.search.enumerating import METHODS
from branewalk.agents.search.finds import Progress
from branewalk.agents.search.methods import run_enumeration
from branewalk.agents.settings import Settings
from branewalk.api.loading import load
from branewalk.api.results import Result
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import unknown


def enumerate(
    landscape: Landscape | str | os.PathLike[str],
    method: str = "auto",
    *,
    seconds: float | None = None,
    workers: int | None = None,
    max_vacua: int = Settings.max_vacua,
    best: int | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """List every exit, one for each class. `result.complete` says whether that is proven.

    Of a landscape with an objective it lists the `best` exits, 100 unless given.

    It ends early after `seconds`, at `max_vacua` vacua or on Ctrl-C, and returns what it has. The columns
    `run` and `step` are 0, so a complete table is the same by every method. `result.steps` counts stacking's
    steps and CP-SAT's branches.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    settings = Settings(seconds=seconds, workers=workers, max_vacua=max_vacua, best=best)
    landscape = load(landscape)
    return Result(landscape, run_enumeration(landscape, settings, method, on_progress)).unless_failed()
