"""How many vacua have each value of a column."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import pandas as pd

from branewalk.analyses.tables.cells import Cell, PagedTable, cells_of, readable_text
from branewalk.landscape.presentation import Presentation

MOST_BARS = 16


def tally(table: PagedTable, names: Sequence[str], most_texts: float = math.inf) -> dict[str, Counter[Cell]]:
    """A column of text with more than `most_texts` different values is left out."""
    tallies: dict[str, Counter[Cell]] = {name: Counter() for name in names}
    for page in table.pages():
        for name, counts in list(tallies.items()):
            counts.update(cells := comparable_cells(page, name, table.presentations))
            if len(counts) > most_texts and str in map(type, cells):
                del tallies[name]
    return tallies


def comparable_cells(page: pd.DataFrame, name: str, presentations: Sequence[Presentation]) -> list[Cell]:
    """A column's cells. Where they are lists whose order means nothing, each is sorted."""
    cells = cells_of(page, name)
    if not any(name in presentation.unordered for presentation in presentations):
        return cells
    return [
        json.dumps(sorted(json.loads(x)), separators=(",", ":")) if isinstance(x, str) else x for x in cells
    ]


def as_series(counts: Counter[Cell]) -> "pd.Series[int]":
    values = _in_order(counts)
    return pd.Series([counts[x] for x in values], pd.Index(values, dtype=object), dtype="int64", name="vacua")


def bars(counts: Counter[Cell]) -> list[tuple[str, int]]:
    """A few labelled counts that add up to all."""
    labels, label_of = binned(counts, MOST_BARS, MOST_BARS)
    totals = dict.fromkeys(labels, 0)
    for value, count in counts.items():
        totals[label_of[value]] += count
    return [(label_text(label), count) for label, count in totals.items()]


def label_text(label: Cell) -> str:
    return "blank" if label is None else readable_text(label) or "empty"


def binned(counts: Counter[Cell], most: int, bins: int) -> tuple[list[Cell], dict[Cell, Cell]]:
    """The labels in order, and each value's label. Up to `most` values are their own labels.

    Of more, the numbers go into equal bins, and rare texts into one.
    """
    values: list[Any] = _in_order(counts)
    numbers = [x for x in values if not isinstance(x, str | None) and abs(x) < 1e300]
    if len(values) <= most:
        return values, {x: x for x in values}
    common = values[: bins - 1]
    labels, label_of = _bins(numbers, bins) if len(numbers) > bins // 2 else (common, {x: x for x in common})
    rest: dict[Cell, Cell] = {x: "other" for x in values if x not in label_of}
    return list(dict.fromkeys([*labels, *rest.values()])), label_of | rest


def _in_order(counts: Counter[Cell]) -> list[Cell]:
    """Numbers in order, then texts from the commonest, then blanks."""

    def place(value: Any) -> tuple[Any, ...]:
        return (2,) if value is None else (1, -counts[value], value) if isinstance(value, str) else (0, value)

    return sorted(counts, key=place)


def _bins(numbers: list[Any], bins: int) -> tuple[list[Cell], dict[Cell, Cell]]:
    low, span = Fraction(numbers[0]), Fraction(numbers[-1]) - Fraction(numbers[0])
    whole = all(isinstance(x, int) for x in numbers)
    width = Fraction(math.ceil((span + 1) / bins)) if whole else span / bins

    def label(start: Fraction) -> str:
        if whole:
            return f"{start}" if width == 1 else f"{start} to {start + width - 1}"
        return f"{float(start):.4g} to {float(start + width):.4g}"

    names: list[Cell] = [label(low + n * width) for n in range(min(span // width + 1, bins))]
    return names, {x: names[min((Fraction(x) - low) // width, bins - 1)] for x in numbers}
