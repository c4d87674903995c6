"""`branewalk.estimate` and its result."""

import copy
import math
import os
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from branewalk.agents.estimation.draws import resampled
from branewalk.agents.search.finds import Find, Progress
from branewalk.agents.settings import Settings
from branewalk.analyses.statistics.estimates import LISTING, Count, Measurement, pool, range_text, rounded
from branewalk.analyses.statistics.histograms import label_text
from branewalk.analyses.tables.vacua import vacua_table
from branewalk.api.estimating.counting import SAMPLERS, Counting
from branewalk.api.estimating.tallying import Question, Tally
from branewalk.api.loading import load
from branewalk.landscape.definition import RESERVED_COLUMNS, Landscape
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.exact.stated_facts import stated_facts

DEFAULT_SECONDS = 20.0
_NO_SAMPLING = "A landscape that is searched through a core cannot be sampled, only listed."
_LINE = 100
_MOST_CELLS = 10_000_000  # of the sample's coordinates, which then take 80 MB


@dataclass(frozen=True, repr=False)
class Estimate(Count):
    """A `Count`, with the sample behind it. `measurement` can be pooled with those of other seeds."""

    landscape: Landscape
    measurement: Measurement
    steps: int
    seconds: float
    interrupted: bool
    notes: list[str]
    _tallies: list[Tally]

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Verified vacua, each class once. The last column says how many classes each row stands for."""
        steps = sum(tally.part.steps for tally in self._tallies)
        finds = [find for tally in self._tallies for find in tally.vacua]
        weights = np.concatenate(
            [[], *(tally.weights * (tally.part.steps / steps) for tally in self._tallies)]
        )
        most = _MOST_CELLS // len(self.landscape.coordinates)
        if len(finds) > most and self.method != LISTING:
            finds = [
                finds[row] for row in resampled(weights, most, np.random.default_rng(self.measurement.seed))
            ]
            weights = np.full(most, weights.sum() / most)
        classes: dict[Sequence[int], Find] = {}
        for find in finds:
            classes.setdefault(find.point, find._replace(step=len(classes)))
        totals = np.bincount(np.array([classes[find.point].step for find in finds], dtype=np.int64), weights)
        table = vacua_table(self.landscape, classes.values())
        name = "weight"
        while name in table:
            name = f"sample_{name}"
        return table.drop(columns=list(RESERVED_COLUMNS)).assign(**{name: totals[table["step"].to_numpy()]})

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw the distributions `by` as a .png, .svg or .pdf."""
        from branewalk.analyses.reports.distribution_plots import write_plot

        write_plot(self, self.landscape.name, Path(path))

    def summary(self) -> str:
        """What the command prints."""
        how = "Interrupted after" if self.interrupted else "It took"
        parts = "" if self.method == LISTING else f", in {len(self.measurement.parts):,} independent parts"
        effort = f"{how} {self.steps:,} steps and {self.seconds:.1f} s, by {self.method}{parts}."
        head = f"{self.landscape.name}: {self}\n{effort}"
        notes = [textwrap.fill(note, _LINE) for note in [*self.notes, *self.landscape.notes]]
        return "\n\n".join([head, *(_as_text(table) for table in self.by.values() if len(table)), *notes])

    def __repr__(self) -> str:
        return f"<Estimate {self.landscape.name!r}: {self}>"


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.1 else f"{100 * share:#.3g}%"


def _as_text(table: pd.DataFrame) -> str:
    rows = [[str(table.index.name), "vacua", "95% interval", "share", "95% interval"]]
    is_listed = table["count"].dtype.kind == "i"
    for value, count, low, high, share, least, most in table.itertuples():
        digits = 30 if is_listed else 3
        ends = ["none yet", ""] if math.isnan(low) else ["", ""]
        if low < high:
            ends = [range_text(low, high, digits), f"{_percent(least)} to {_percent(most)}"]
        rows.append([label_text(value), rounded(count, digits), ends[0], _percent(share), ends[1]])
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def estimate(
    landscape: Landscape | str | os.PathLike[str],
    *,
    seconds: float | None = None,
    steps: int | None = None,
    by: str | Sequence[str] = (),
    where: str | None = None,
    seed: int = 0,
    workers: int | None = None,
    method: str = "auto",
    listing: bool = True,
    on_progress: Callable[[Progress], None] | None = None,
) -> Estimate:
    """Estimate how many classes of vacua there are, or how many meet `where`, and how they spread over `by`.

    The budget is 20 seconds unless one is given. If `listing` them all turns out to be quicker, the count is
    exact. `method` is "soft-q", "annealing" or the baseline "uniform"; "auto" tries the first two and keeps the
    better. Ctrl-C returns the estimate so far.
    """
    if method not in (methods := ["auto", *SAMPLERS]):
        raise unknown("method", method, methods)
    names = [by] if isinstance(by, str) else by
    if not isinstance(names, Sequence) or not isinstance(where, str | None) or not isinstance(listing, bool):
        raise InputError(
            "`by` takes a column's name or a list of them, `where` a text, and `listing` true or false"
        )
    if steps is None and seconds is None:
        seconds = DEFAULT_SECONDS
    settings = Settings(steps=steps, seconds=seconds, seed=seed, workers=workers)
    loaded = load(landscape)
    if loaded.core and not listing:
        raise InputError(f"{loaded.name}: {_NO_SAMPLING}")
    if loaded.objective or loaded.episodes:
        # An objective would let a listing skip all but the best vacua, and episodes would prove nothing.
        loaded = copy.copy(loaded)
        loaded.objective = loaded.episodes = None
    counting = Counting(Question(loaded, where, names), settings, on_progress)
    counting.run(method, listing)
    budget, measurement = counting.budget, counting.measurement()
    trusted = [fact.description for fact in stated_facts(loaded) if fact.name not in loaded.vouched]
    notes = [
        f"The count takes for granted: {x}"
        for x in [*trusted, *loaded.assumptions]
        if measurement.method != LISTING
    ]
    return Estimate(
        **vars(pool([measurement])),
        landscape=loaded,
        measurement=measurement,
        steps=budget.steps,
        seconds=budget.seconds(),
        interrupted=budget.stop == "interrupted",
        notes=[
            *notes,
            *[_NO_SAMPLING] * (bool(loaded.core) and not measurement.parts),
            *counting.tallier.messages,
        ],
        _tallies=counting.best.tallies,
    )
