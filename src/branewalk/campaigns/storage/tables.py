"""From stored rows to a table of vacua."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from branewalk.analyses.tables.cells import PagedTable, rows_per_page
from branewalk.analyses.tables.vacua import exact_column
from branewalk.campaigns.packing import observable_columns
from branewalk.campaigns.storage.database import connected
from branewalk.campaigns.storage.entries import Entry
from branewalk.campaigns.storage.ranking import best_vacua
from branewalk.landscape.presentation import Presentation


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

    presentations = [Presentation(**entry.about.get("presentation", {})) for entry in entries]
    title = entries[0].title() if len(entries) == 1 else ""
    return PagedTable([*[whose] * (len(entries) > 1), *names, "run", "step"], pages, title, presentations)


def sighting_rows(database: sqlite3.Connection, entry: Entry) -> list[tuple[int, int, int, float]]:
    """For each vacuum in the table's order, and each run that found it: the row, run, step and second."""
    query = "SELECT id FROM vacua WHERE landscape = ? AND verified ORDER BY point"
    vacua = (
        best_vacua(database, entry)
        if entry.objective
        else [x for (x,) in database.execute(query, [entry.number])]
    )
    query = "SELECT ?, run, step, seconds FROM sightings WHERE vacuum = ? ORDER BY run"
    return [row for place in enumerate(vacua) for row in database.execute(query, place)]


def _pages(database: sqlite3.Connection, entry: Entry, undecided: bool) -> Iterator[pd.DataFrame]:
    query = "SELECT point, observables, run, step FROM vacua WHERE "
    source: Iterator[Any]
    if entry.objective and not undecided:
        source = (database.execute(f"{query} id = ?", [x]).fetchone() for x in best_vacua(database, entry))
    else:
        source = database.execute(
            f"{query} landscape = ? AND verified = ? ORDER BY point", (entry.number, not undecided)
        )
    while rows := list(islice(source, rows_per_page(len(entry.coordinates) + 8 * len(entry.observables)))):
        points, texts, runs, steps = zip(*rows, strict=True)
        observables = observable_columns(texts, len(entry.observables))
        rest = zip([*entry.observables, "run", "step"], [*observables, runs, steps], strict=True)
        coordinates = pd.DataFrame(entry.packing.points(points).T, columns=entry.coordinates, copy=False)
        yield pd.concat(
            [coordinates, pd.DataFrame({name: exact_column(cells) for name, cells in rest})], axis=1
        )
