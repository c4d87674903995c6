"""From stored rows to a table of vacua."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from branewalk.analyses.tables.cells import PagedTable, rows_per_page
from branewalk.analyses.tables.vacua import exact_column
from branewalk.campaigns.packing import observable_columns
from branewalk.campaigns.storage.database import connected
from branewalk.campaigns.storage.entries import Entry, settings_words


def stored_table(path: Path, entries: Sequence[Entry], undecided: bool) -> PagedTable:
    """With several landscapes, the first column says whose each row is."""
    names = [name for entry in entries for name in entry.coordinates]
    names = list(dict.fromkeys([*names, *(name for entry in entries for name in entry.observables)]))
    whose = "landscape"
    while whose in names:
        whose += "_"

    def pages() -> Iterator[pd.DataFrame]:
        with connected(path) as database:
            for entry in entries:
                for page in _pages(database, entry, undecided):
                    if len(entries) > 1:
                        page.insert(0, whose, pd.Series(entry.label, page.index, dtype=object))
                    yield page

    title = " ".join([entries[0].name, *settings_words(entries[0].parameters)]) if len(entries) == 1 else ""
    return PagedTable([*[whose] * (len(entries) > 1), *names, "run", "step"], pages, title)


def _pages(database: sqlite3.Connection, entry: Entry, undecided: bool) -> Iterator[pd.DataFrame]:
    cursor = database.execute(
        "SELECT point, observables, run, step FROM vacua WHERE landscape = ? AND verified = ? ORDER BY point",
        (entry.number, not undecided),
    )
    while rows := cursor.fetchmany(rows_per_page(len(entry.coordinates) + 8 * len(entry.observables))):
        points, texts, runs, steps = zip(*rows, strict=True)
        observables = observable_columns(texts, len(entry.observables))
        rest = zip([*entry.observables, "run", "step"], [*observables, runs, steps], strict=True)
        coordinates = pd.DataFrame(entry.packing.points(points).T, columns=entry.coordinates, copy=False)
        yield pd.concat([coordinates, pd.DataFrame({name: _column(cells) for name, cells in rest})], axis=1)


def _column(cells: Sequence[Any]) -> "pd.Series[Any]":
    return pd.Series(cells, dtype=object) if isinstance(cells[0], str) else exact_column(cells)
