"""How many vacua have each value of a column."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import pandas as pd

from branewalk.analyses.tables.cells import Cell, PagedTable, cells_of

MOST_BARS = 16


def tally(table: PagedTable, names: Sequence[str], most_texts: float = math.inf) -> dict[str, Counter[Cell]]:
    """A column of text with more than `most_texts` different values is left out."""
    tallies: dict[str, Counter[Cell]] = {name: Counter() for name in names}
    for page in table.pages():
        for name, counts in list(tallies.items()):
            counts.update(cells := cells_of(page, name))
            if len(counts) > most_texts and str in map(type, cells):
                del tallies[name]
    return tallies


def as_series(counts: Counter[Cell]) -> "pd.Series[int]":
    """Numbers in order, then texts from the commonest, then blanks."""

    def place(value: Any) -> tuple[Any, ...]:
        return (2,) if value is None else (1, -counts[value], value) if isinstance(value, str) else (0, value)

    values = sorted(counts, key=place)
    return pd.Series([counts[x] for x in values], pd.Index(values, dtype=object), dtype="int64", name="vacua")


def bars(counts: Counter[Cell]) -> list[tuple[str, int]]:
    """A few labelled counts that add up to all: many numbers go into equal bins, and rare texts into one."""
    ordered: list[tuple[Any, int]] = list(as_series(counts).items())
    numbers = [(x, n) for x, n in ordered if not isinstance(x, str | None) and abs(x) < 1e300]
    named = [("blank" if x is None else str(x) or "empty", n) for x, n in ordered]
    if len(ordered) <= MOST_BARS:
        return named
    shown = _bins(numbers) if len(numbers) > MOST_BARS // 2 else named[: MOST_BARS - 1]
    rest = counts.total() - sum(n for _, n in shown)
    return shown + [("other", rest)] * bool(rest)


def _bins(numbers: list[tuple[Any, int]]) -> list[tuple[str, int]]:
    low, span = Fraction(numbers[0][0]), Fraction(numbers[-1][0]) - Fraction(numbers[0][0])
    whole = all(isinstance(x, int) for x, _ in numbers)
    width = Fraction(math.ceil((span + 1) / MOST_BARS)) if whole else span / MOST_BARS
    totals = [0] * min(span // width + 1, MOST_BARS)
    for x, count in numbers:
        totals[min((Fraction(x) - low) // width, len(totals) - 1)] += count

    def label(start: Fraction) -> str:
        if whole:
            return f"{start}" if width == 1 else f"{start} to {start + width - 1}"
        return f"{float(start):.4g} to {float(start + width):.4g}"

    return [(label(low + n * width), count) for n, count in enumerate(totals)]
