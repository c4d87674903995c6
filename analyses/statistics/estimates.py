"""An estimate of how many vacua there are, pooled from the independent parts of one or more runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from branewalk.analyses.statistics import histograms
from branewalk.analyses.statistics.intervals import (
    doubt_about,
    groups_disagree,
    interval,
    is_uneven,
    weighted_mean,
)
from branewalk.analyses.tables.cells import Cell
from branewalk.landscape.arrays import Reals
from branewalk.landscape.errors import InputError

LISTING = "listing"
_MOST_VALUES = 100  # a column with more is binned
_BINS = 40
_COLUMNS = ["count", "low", "high", "share", "share_low", "share_high"]


class Part(NamedTuple):
    """One unbiased estimate. A count is a pair: the classes of vacua, and the classes left undecided."""

    stream: int  # the worker; each learns on its own
    steps: int
    checked: int  # how many points went through the exact check
    classes: tuple[float, float]
    by: dict[str, dict[Cell, tuple[float, float]]]


class Measurement(NamedTuple):
    """What one run adds to a pool. A listing has one part, which is exact."""

    method: str
    seed: int
    where: str | None
    parts: list[Part]
    found: int  # the different classes that it verified, so a sure lower bound
    is_trial: bool = False  # it ended while its sampler was still being set, so its parts support no interval

    def as_data(self) -> dict[str, Any]:
        """In the types of JSON. A fraction is a list of its numerator and denominator."""

        def rows(counts: Mapping[Cell, tuple[float, float]]) -> list[list[Any]]:
            return [[list(x.as_integer_ratio()) if type(x) is Fraction else x, *n] for x, n in counts.items()]

        parts = [
            part._asdict() | {"by": {name: rows(x) for name, x in part.by.items()}} for part in self.parts
        ]
        return self._asdict() | {"parts": parts}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Measurement":
        def part(fields: Mapping[str, Any]) -> Part:
            by = {
                name: {Fraction(*x) if isinstance(x, list) else x: (a, b) for x, a, b in rows}
                for name, rows in fields["by"].items()
            }
            return Part(**{**fields, "classes": tuple(fields["classes"]), "by": by})

        return cls(**{**data, "parts": list(map(part, data["parts"]))})


@dataclass(frozen=True)
class Count:
    """The number of classes of vacua, with a 95% interval from `low` to `high` that allows for the `undecided`.

    If there is no reliable interval, `low` and `high` are None and `doubt` says why. `by` has a table for each
    column asked for: the count and the share of each value, with their intervals.
    """

    count: float
    low: float | None
    high: float | None
    undecided: float
    found: int
    method: str
    where: str | None
    doubt: str | None
    by: dict[str, pd.DataFrame]

    @property
    def exact(self) -> bool:
        return self.method == LISTING and not self.undecided

    def __str__(self) -> str:
        vacua = "inequivalent vacua" + (f" with {self.where}" if self.where else "")
        if self.exact:
            return f"Exactly {self.count:,} {vacua}: all were listed."
        if self.method == LISTING:
            return f"From {self.low:,} to {self.high:,} {vacua}: all were listed, and {self.undecided:,} are undecided."
        if self.low is None or self.high is None:
            guess = f" The sample so far suggests {rounded(self.count, 1)}, which may be far too low."
            verified = f"Verified so far: {self.found:,} {vacua}."
            return f"No reliable interval yet: {self.doubt}. {verified}" + guess * (self.count > self.found)
        digits = 3 + (self.high < 1.02 * self.low)
        ends = range_text(self.low, self.high, digits)
        undecided = f" Its upper end includes about {rounded(self.undecided, 2)} that are undecided."
        sentence = f"About {rounded(self.count, digits)} {vacua} (95% interval: {ends})."
        return sentence + undecided if self.undecided else sentence


def rounded(number: float, digits: int = 3, direction: Any = round) -> str:
    """As in 6,360 or 1.43e12."""
    unit = 10 ** max(len(str(int(number))) - digits, 0)
    number = direction(number / unit) * unit
    if number < 10**6 or unit == 1:
        return f"{number:,}"
    return f"{number:.{digits - 1}e}".replace("e+0", "e").replace("e+", "e")


def range_text(low: float, high: float, digits: int) -> str:
    """Rounded outwards."""
    return f"{rounded(low, digits, math.floor)} to {rounded(high, digits, math.ceil)}"


def pool(measurements: Iterable[Measurement]) -> Count:
    """One count from runs on the same landscape. Parts weigh as their steps, and a listing outweighs all.

    Runs with one seed and method share their random numbers, so only the longest of them is used.
    """
    runs = sorted(measurements, key=lambda run: sum(part.steps for part in run.parts))
    if len({run.where for run in runs}) != 1:
        raise InputError(
            "to be pooled, there must be at least one estimate, and all must have the same `where`"
        )
    where, found = runs[0].where, max(run.found for run in runs)
    runs = list({(run.method, run.seed): run for run in runs}.values())
    listings, settled = (
        [run for run in runs if run.method == LISTING],
        [run for run in runs if not run.is_trial],
    )
    runs = listings[-1:] or settled or runs
    method = " and ".join(sorted({run.method for run in runs}))
    parts = [part for run in runs for part in run.parts]
    if not parts:
        return Count(found, None, None, 0, found, method, where, "no part of the sample was finished", {})
    counts, steps = (
        np.array([part.classes for part in parts]),
        np.array([float(part.steps) for part in parts]),
    )
    pooling = _Pooling(counts, steps, sum(part.checked for part in parts), method == LISTING)
    count, low, high = pooling.estimate(counts)
    doubt = None if listings else _doubt(runs, pooling)
    if not doubt and high < found:
        doubt = "more vacua were verified than the sample accounts for"
    names = [name for name in parts[0].by if all(name in part.by for part in parts)]
    by = {name: pooling.distribution([part.by[name] for part in parts], name, not doubt) for name in names}
    undecided = pooling.estimate(counts[:, ::-1])[0]
    least, most = (None, None) if doubt else (max(low, found), high)
    return Count(max(count, found), least, most, undecided, found, method, where, doubt, by)


class _Pooling(NamedTuple):
    totals: Reals  # for each part: its vacua and its undecided
    steps: Reals
    checked: int
    is_listing: bool

    def estimate(self, counts: Reals) -> tuple[float, float, float]:
        """The count, and the ends of its interval. The lower end leaves the undecided out, and the upper has them."""
        if self.is_listing:
            return int(counts[0, 0]), int(counts[0, 0]), int(counts[0].sum())
        value, low, high = self._ends(counts[:, 0], counts.sum(axis=1))
        return value, math.floor(low), math.ceil(high) if high < math.inf else high

    def share(self, counts: Reals) -> tuple[float, float, float]:
        decided, both = self.totals[:, 0], self.totals.sum(axis=1)
        value = self._ratio(counts[:, 0], decided) @ self.steps / self.steps.sum()
        least, most = self._ratio(counts[:, 0], both), self._ratio(counts.sum(axis=1), decided + counts[:, 1])
        low, high = (least[0], most[0]) if self.is_listing else self._ends(least, most)[1:]
        return float(value), float(low), min(float(high), 1.0)

    def distribution(
        self, tallies: list[dict[Cell, tuple[float, float]]], name: str, is_reliable: bool
    ) -> pd.DataFrame:
        overall = Counter[Any]()
        for tally, steps in zip(tallies, self.steps, strict=True):
            overall.update({value: sum(count) * steps for value, count in tally.items()})
        labels, label_of = histograms.binned(overall, _MOST_VALUES, _BINS)
        counts: dict[Cell, Reals] = defaultdict(lambda: np.zeros_like(self.totals))
        for part, tally in enumerate(tallies):
            for value, count in tally.items():
                counts[label_of[value]][part] += count
        rows = []
        for label in labels:
            row = [*self.estimate(counts[label]), *self.share(counts[label])]
            if not self.is_listing and (
                not is_reliable or doubt_about(counts[label].sum(axis=1), self.steps)
            ):
                row = [row[0], math.nan, math.nan, row[3], math.nan, math.nan]
            rows.append(row)
        kinds = None if self.is_listing else float
        return pd.DataFrame(rows, pd.Index(labels, dtype=object, name=name), _COLUMNS, kinds)

    def _ratio(self, top: Reals, bottom: Reals) -> Reals:
        """For each part, a number whose mean is the ratio of the means, and whose scatter gives its error."""
        if not (whole := bottom @ self.steps / self.steps.sum()):
            return np.zeros_like(top)
        ratio = top @ self.steps / self.steps.sum() / whole
        return np.asarray(ratio + (top - ratio * bottom) / whole)

    def _ends(self, least: Reals, most: Reals) -> tuple[float, float, float]:
        lower, upper = weighted_mean(least, self.steps), weighted_mean(most, self.steps)
        low = interval(lower, self.checked)[0] if lower.error < 1 else 0.0
        return lower.value, low, interval(upper, self.checked)[1] if upper.error < 1 else math.inf


def _doubt(runs: list[Measurement], pooling: _Pooling) -> str | None:
    totals = pooling.totals.sum(axis=1)
    if any(run.is_trial for run in runs):
        return "the budget ended while the methods were still being tried out"
    if doubt := doubt_about(totals, pooling.steps):
        return doubt
    # A sampler that has yet to find a region is steadily too low, which only another sampler or time can show.
    streams = np.array([(n << 32) + part.stream for n, run in enumerate(runs) for part in run.parts])
    is_late = np.array(
        [2 * n >= len(run.parts) for run in runs for n in range(len(run.parts))], dtype=np.int64
    )
    if is_uneven(totals, pooling.steps):
        return "the parts are too short, and scatter widely"
    if groups_disagree(totals, pooling.steps, streams):
        return "independent workers or runs disagree"
    return (
        "the early and the late parts disagree" if groups_disagree(totals, pooling.steps, is_late) else None
    )
