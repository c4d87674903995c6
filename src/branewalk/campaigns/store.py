"""Reading a store. It holds plain data, so nothing here builds a landscape or runs a user's code."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from branewalk.analyses.statistics import histograms
from branewalk.analyses.statistics.curves import History, comparison, spread
from branewalk.analyses.statistics.pitfalls import ranked
from branewalk.analyses.statistics.unfound import Estimate, estimate_unfound
from branewalk.analyses.tables.cells import PagedTable, rows_per_page
from branewalk.analyses.tables.exports import select, write_table
from branewalk.analyses.tables.vacua import exact_column
from branewalk.campaigns.database import connected
from branewalk.campaigns.entries import Choice, Entry, choose, listing, read_entries, settings_words
from branewalk.campaigns.packing import observable_columns
from branewalk.landscape.errors import InputError

_RUN_COLUMNS = ("state", "attempts", "version", "stop", "complete", "steps", "seconds", "found", "error")
_NOT_METHOD = ("agent", "seed", "steps", "seconds", "workers")


class Store:
    """A campaign's results as DataFrames. It may be read while the campaign runs.

    Wherever a method takes `landscape`, that is a number or label from `landscapes()`, or a name.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        with connected(self.path):
            pass

    def __repr__(self) -> str:
        return f"<Store {str(self.path)!r}>"

    def entries(self, landscape: Choice = None, replaced: bool = False) -> list[Entry]:
        with connected(self.path) as database:
            entries = read_entries(database)
        return entries if replaced and landscape is None else choose(entries, landscape)

    def landscapes(self) -> pd.DataFrame:
        """Every definition in the store, with its numbers of vacua and undecided points."""
        tallies = self._query("SELECT landscape, verified, count(*) FROM vacua NOT INDEXED GROUP BY 1, 2")
        counts = {(number, verified): count for number, verified, count in tallies}
        proven = {number for (number,) in self._query("SELECT DISTINCT landscape FROM runs WHERE complete")}
        columns = ["label", "name", "parameters", "replaced"]
        entries = self.entries(replaced=True)
        table = pd.DataFrame([vars(entry) for entry in entries], columns=["number", *columns]).set_index(
            "number"
        )
        return table.assign(
            vacua=[counts.get((number, 1), 0) for number in table.index],
            undecided=[counts.get((number, 0), 0) for number in table.index],
            complete=[number in proven for number in table.index],
        )

    def definition(self, landscape: Choice = None) -> str:
        """The text that identifies the landscape."""
        return str(
            self._query("SELECT definition FROM landscapes WHERE id = ?", self._one(landscape).number)[0][0]
        )

    def runs(self, landscape: Choice = None) -> pd.DataFrame:
        """One row a run. `method` is its agent with the settings that are no defaults."""
        query = f"SELECT id, chosen, settings, {', '.join(_RUN_COLUMNS)} FROM runs WHERE landscape = ?"
        rows = []
        with connected(self.path) as database:
            for entry in self.entries(landscape, replaced=True):
                for run, chosen, text, *rest in database.execute(query, [entry.number]):
                    settings = json.loads(text)
                    own = {name: x for name, x in json.loads(chosen).items() if name not in _NOT_METHOD}
                    method = " ".join([settings["agent"], *settings_words(own)])
                    budget = (
                        f"{settings['steps']:,} steps" if settings["steps"] else f"{settings['seconds']:g} s"
                    )
                    rows.append(
                        (
                            run,
                            entry.label,
                            settings["agent"],
                            settings["seed"],
                            method,
                            budget,
                            settings,
                            *rest,
                        )
                    )
        names = ["run", "landscape", "agent", "seed", "method", "budget", "settings", *_RUN_COLUMNS]
        types = {"run": "int64", "attempts": "int64", "complete": "bool", "seconds": "float64"}
        table = pd.DataFrame(rows, columns=names, dtype=object).astype(
            types | {"steps": "Int64", "found": "Int64"}
        )
        return table.infer_objects().set_index("run").sort_index()

    def vacua(
        self,
        landscape: Choice = None,
        *,
        where: str | None = None,
        columns: Sequence[str] | None = None,
        limit: int | None = None,
        undecided: bool = False,
    ) -> pd.DataFrame:
        """The table that `export` writes."""
        table = select(self.table(landscape, undecided), where, columns, limit)
        pages = list(table.pages()) or [pd.DataFrame(columns=table.columns)]

        def joined(name: str) -> "pd.Series[Any]":
            # Left to itself, pandas would fill the gaps in a column of integers by turning it into floats.
            parts = [page.get(name, pd.Series([None] * len(page), dtype=object)) for page in pages]
            return pd.concat(parts, ignore_index=True)

        return pd.DataFrame({name: joined(name) for name in table.columns})

    def sightings(self, landscape: Choice = None) -> pd.DataFrame:
        """Every run that found each vacuum, and when. `row` is the vacuum's row in `vacua(landscape)`."""
        query = """
            SELECT row, run, step, seconds FROM sightings JOIN (
                SELECT id, row_number() OVER (ORDER BY point) - 1 AS row
                FROM vacua WHERE landscape = ? AND verified
            ) ON id = vacuum ORDER BY row, run"""
        rows = self._query(query, self._one(landscape).number)
        return pd.DataFrame(rows, columns=["row", "run", "step", "seconds"])

    def curves(self, landscape: Choice = None, by: str = "step") -> pd.DataFrame:
        """Vacua found by each step or second: the median, least and most over the seeds of each method."""
        return spread(self.histories(landscape), by)

    def comparison(self, landscape: Choice = None) -> pd.DataFrame:
        """Each method against the best baseline, at equal steps and at equal seconds."""
        return comparison(self.histories(landscape))

    def histories(self, landscape: Choice = None) -> list[History]:
        """The discovery curve of each finished run."""
        number = self._one(landscape).number
        found = dict(
            self._query("SELECT id, curve FROM runs WHERE landscape = ? AND state = 'finished'", number)
        )
        return [
            History(
                run["method"],
                run["agent"],
                run["budget"],
                run["steps"],
                run["seconds"],
                run["stop"] == "exhausted",
                json.loads(found[run["run"]]),
            )
            for run in self.runs(number).reset_index().to_dict("records")
            if run["run"] in found
        ]

    def pitfalls(self, landscape: Choice = None) -> pd.DataFrame:
        """How often each condition fails, next to the vacua and at random legal points."""
        [(text,)] = self._query("SELECT pitfalls FROM landscapes WHERE id = ?", self._one(landscape).number)
        return ranked(json.loads(text or "[]"))

    def histogram(self, column: str, landscape: Choice = None) -> "pd.Series[int]":
        """How many vacua have each value of a column."""
        table = select(self.table(self._one(landscape).number), None, [column])
        return histograms.as_series(histograms.tally(table, table.columns[:1])[table.columns[0]])

    def unfound(self, landscape: Choice = None) -> Estimate:
        """How many vacua are still missing, judged by how many were found with only one or two seeds."""
        number = self._one(landscape).number
        seed = "json_extract(settings, '$.seed')"
        [(seeds, complete)] = self._query(
            f"SELECT count(DISTINCT {seed}), max(complete) FROM runs WHERE landscape = ? AND attempts", number
        )
        # Runs with one seed share their random numbers, so together they are one sample.
        frequencies = self._query(
            f"""WITH seeds AS MATERIALIZED (SELECT id, {seed} AS seed FROM runs WHERE landscape = ?)
            SELECT times, count(*) FROM (
                SELECT count(DISTINCT seed) AS times FROM sightings JOIN seeds ON run = id GROUP BY vacuum
            ) GROUP BY times""",
            number,
        )
        return estimate_unfound(Counter(dict(frequencies)), seeds, bool(complete))

    def export(
        self,
        path: str | os.PathLike[str],
        landscape: Choice = None,
        *,
        where: str | None = None,
        columns: Sequence[str] | None = None,
        limit: int | None = None,
        undecided: bool = False,
    ) -> int:
        """Write the vacua in the format that the extension names, and return their number."""
        self._spare(path)
        return write_table(self.table(landscape, undecided), path, where=where, columns=columns, limit=limit)

    def report(self, path: str | os.PathLike[str], landscape: Choice = None) -> None:
        """Write the analyses and the vacua as one HTML page."""
        from branewalk.campaigns.reporting import write_report

        self._spare(path)
        write_report(self, Path(path), landscape)

    def table(self, landscape: Choice = None, undecided: bool = False) -> PagedTable:
        """The vacua, a page at a time. With several landscapes, the first column says whose each row is."""
        entries = self.entries(landscape)
        names = [name for entry in entries for name in entry.coordinates]
        names = list(dict.fromkeys([*names, *(name for entry in entries for name in entry.observables)]))
        whose = "landscape"
        while whose in names:
            whose += "_"

        def pages() -> Iterator[pd.DataFrame]:
            with connected(self.path) as database:
                for entry in entries:
                    for page in _pages(database, entry, undecided):
                        if len(entries) > 1:
                            page.insert(0, whose, pd.Series(entry.label, page.index, dtype=object))
                        yield page

        title = (
            " ".join([entries[0].name, *settings_words(entries[0].parameters)]) if len(entries) == 1 else ""
        )
        return PagedTable([*[whose] * (len(entries) > 1), *names, "run", "step"], pages, title)

    def _one(self, landscape: Choice) -> Entry:
        entries = self.entries(landscape)
        if len(entries) != 1:
            raise InputError(f"choose one landscape by its number or label: {listing(entries)}")
        return entries[0]

    def _query(self, query: str, *values: Any) -> list[Any]:
        with connected(self.path) as database:
            return database.execute(query, values).fetchall()

    def _spare(self, path: str | os.PathLike[str]) -> None:
        if Path(path).expanduser().resolve() == self.path.resolve():
            raise InputError(f"{path} is the store itself; write to another file")


def open_store(path: str | os.PathLike[str]) -> Store:
    """A campaign's results, as DataFrames."""
    return Store(path)


def _pages(database: sqlite3.Connection, entry: Entry, undecided: bool) -> Iterator[pd.DataFrame]:
    cursor = database.execute(
        "SELECT point, observables, run, step FROM vacua WHERE landscape = ? AND verified = ? ORDER BY point",
        (entry.number, not undecided),
    )
    while rows := cursor.fetchmany(rows_per_page(len(entry.coordinates) + 8 * len(entry.observables))):
        points, observables, runs, steps = zip(*rows, strict=True)
        rest = zip(
            [*entry.observables, "run", "step"], [*observable_columns(observables), runs, steps], strict=True
        )
        coordinates = pd.DataFrame(entry.packing.points(points).T, columns=entry.coordinates, copy=False)
        yield pd.concat([coordinates, pd.DataFrame({name: _column(cells) for name, cells in rest})], axis=1)


def _column(cells: Sequence[Any]) -> "pd.Series[Any]":
    return pd.Series(cells, dtype=object) if isinstance(cells[0], str) else exact_column(cells)
