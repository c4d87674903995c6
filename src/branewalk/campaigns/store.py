"""Reading a store. It holds plain data, so nothing here builds a landscape or runs a user's code."""

import json
import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from branewalk.analyses.statistics import histograms
from branewalk.analyses.statistics.curves import History, comparison, spread
from branewalk.analyses.statistics.estimates import Count, Measurement, pool
from branewalk.analyses.statistics.pitfalls import ranked
from branewalk.analyses.statistics.unfound import Unfound, estimate_unfound
from branewalk.analyses.tables.cells import PagedTable
from branewalk.analyses.tables.destinations import check_writable, whole_file
from branewalk.analyses.tables.exports import select
from branewalk.analyses.tables.vacua import joined
from branewalk.api.exporting import write_table
from branewalk.campaigns.events import ESTIMATE
from branewalk.campaigns.storage.completeness import Standing, standing
from branewalk.campaigns.storage.database import connected
from branewalk.campaigns.storage.entries import Choice, Entry, choose, described_run, listing, read_entries
from branewalk.campaigns.storage.ranking import values_over_time, wanted_by_run
from branewalk.campaigns.storage.tables import sighting_rows, stored_table
from branewalk.landscape.errors import InputError

_RUN_COLUMNS = ("state", "attempts", "version", "stop", "complete", "steps", "seconds", "found", "error")


class Store:
    """A campaign's results as DataFrames. It may be read while the campaign runs.

    Wherever a method takes `landscape`, that is a number or label from `landscapes()`, or a name. Whenever
    rows are left out, `notify` is told; by default that is a Python warning.
    """

    def __init__(self, path: str | os.PathLike[str], notify: Callable[[str], None] | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        self._notify = notify or _warn
        with connected(self.path):
            pass

    def __repr__(self) -> str:
        return f"<Store {str(self.path)!r}>"

    def entries(self, landscape: Choice = None, replaced: bool = False) -> list[Entry]:
        """A replaced definition comes only if `replaced` is set, or if nothing else was asked for."""
        with connected(self.path) as database:
            matches = choose(read_entries(database), landscape)
        return matches if replaced else _without_replaced(matches)

    def refuse_contradictions(self, entries: Sequence[Entry]) -> None:
        """Raise an error if the runs of one of these landscapes disagree with one that is complete."""
        for entry in entries:
            if problem := self._standing(entry).contradiction:
                raise InputError(f"{problem}. To see the rows anyway, ask for landscape {entry.number}")

    def landscapes(self) -> pd.DataFrame:
        """Every definition in the store, with its numbers of vacua and undecided points."""
        tallies = self._query("SELECT landscape, verified, count(*) FROM vacua NOT INDEXED GROUP BY 1, 2")
        counts = Counter({(number, verified): count for number, verified, count in tallies})
        rows = []
        with connected(self.path) as database:
            for entry in read_entries(database):
                vacua, undecided = counts[entry.number, 1], counts[entry.number, 0]
                if entry.objective:
                    vacua = min(vacua, max(wanted_by_run(database, entry).values(), default=0))
                complete = standing(database, entry).complete
                rows.append(vars(entry) | {"vacua": vacua, "undecided": undecided, "complete": complete})
        columns = ["number", "label", "name", "parameters", "replaced", "vacua", "undecided", "complete"]
        return pd.DataFrame(rows, columns=columns).set_index("number")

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
            for entry in self.entries(landscape, replaced=landscape is None):
                for run, chosen, text, *rest in database.execute(query, [entry.number]):
                    rows.append(
                        (run, entry.label, *described_run(json.loads(chosen), json.loads(text)), *rest)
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
        sort: Sequence[str] | None = None,
        limit: int | None = None,
        undecided: bool = False,
    ) -> pd.DataFrame:
        """The table that `export` writes."""
        table = select(self.table(landscape, undecided), where, columns, limit, sort)
        return joined(list(table.pages()), table.columns)

    def sightings(self, landscape: Choice = None) -> pd.DataFrame:
        """Every run that found each vacuum, and when. `row` is the vacuum's row in `vacua(landscape)`."""
        with connected(self.path) as database:
            rows = sighting_rows(database, self._one(landscape))
        return pd.DataFrame(rows, columns=["row", "run", "step", "seconds"])

    def improvements(self, landscape: Choice = None) -> pd.DataFrame:
        """With an objective: the value of each vacuum that entered a run's list of the best, and when it did."""
        with connected(self.path) as database:
            rows = values_over_time(database, self._one(landscape))
        return pd.DataFrame(rows, columns=["run", "step", "seconds", "value"])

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
            if run["run"] in found and run["agent"] != ESTIMATE
        ]

    def pitfalls(self, landscape: Choice = None) -> pd.DataFrame:
        """How often each condition fails, next to the vacua and at random legal points."""
        [(text,)] = self._query("SELECT pitfalls FROM landscapes WHERE id = ?", self._one(landscape).number)
        return ranked(json.loads(text or "[]"))

    def histogram(self, column: str, landscape: Choice = None) -> "pd.Series[int]":
        """How many vacua have each value of a column."""
        table = select(self.table(self._one(landscape).number), None, [column])
        return histograms.as_series(histograms.tally(table, table.columns[:1])[table.columns[0]])

    def unfound(self, landscape: Choice = None) -> Unfound:
        """How many vacua are still missing, judged by how many were found with only one or two seeds."""
        number = (entry := self._one(landscape)).number
        runs = self._query("SELECT id, settings FROM runs WHERE landscape = ? AND attempts", number)
        # Runs with one seed share their random numbers, so together they are one sample.
        seeds = {run: str(x["seed"]) for run, text in runs if (x := json.loads(text))["agent"] != ESTIMATE}
        with connected(self.path) as database:
            database.create_function("seed", 1, seeds.get)
            frequencies = database.execute(
                """SELECT times, count(*) FROM (
                    SELECT count(DISTINCT seed(run)) AS times FROM sightings
                    WHERE vacuum IN (SELECT id FROM vacua WHERE landscape = ?) GROUP BY vacuum
                ) GROUP BY times""",
                [number],
            ).fetchall()
        return estimate_unfound(
            Counter(dict(frequencies)), len(set(seeds.values())), self._standing(entry).complete
        )

    def estimates(self, landscape: Choice = None) -> list[Count]:
        """The number of vacua, pooled over the runs that estimate it: one for each `where` that they asked."""
        query = "SELECT sample FROM samples JOIN runs ON run = id WHERE landscape = ? ORDER BY id"
        entry, by_where = self._one(landscape), defaultdict(list)
        for (text,) in self._query(query, entry.number) if entry.code else ():  # Format 1 has no samples.
            measurement = Measurement.from_data(json.loads(text))
            by_where[measurement.where].append(measurement)
        return list(map(pool, by_where.values()))

    def export(
        self,
        path: str | os.PathLike[str],
        landscape: Choice = None,
        *,
        where: str | None = None,
        columns: Sequence[str] | None = None,
        sort: Sequence[str] | None = None,
        limit: int | None = None,
        undecided: bool = False,
    ) -> int:
        """Write the vacua in the format that the extension names, and return their number."""
        self._spare(path)
        return write_table(
            self.table(landscape, undecided), path, where=where, columns=columns, sort=sort, limit=limit
        )

    def report(self, path: str | os.PathLike[str], landscape: Choice = None) -> None:
        """Write the analyses and the vacua as one HTML page."""
        from branewalk.analyses.reports.report import Section, write_page

        self._spare(path)
        check_writable(Path(path), (".html", ".htm"))
        entries = {entry.number: entry for entry in self.entries(landscape, replaced=True)}
        self._check_consistency([entry for entry in entries.values() if not entry.replaced], landscape)
        overview = self.landscapes().loc[list(entries)]
        sections = (
            Section(
                facts=facts,
                about=entry.about,
                definition=self.definition(number),
                runs=self.runs(number),
                histories=self.histories(number),
                pitfalls=self.pitfalls(number),
                unfound=self.unfound(number),
                vacua=stored_table(self.path, [entry], undecided=False),
                observables=entry.observables,
                estimates=self.estimates(number),
                improvements=self.improvements(number),
            )
            for (number, entry), facts in zip(
                entries.items(), overview.reset_index().to_dict("records"), strict=True
            )
        )
        with whole_file(Path(path)) as file:
            write_page(f"branewalk report: {self.path.name}", overview, sections, file)

    def table(self, landscape: Choice = None, undecided: bool = False) -> PagedTable:
        """The vacua, a page at a time. With several landscapes, the first column says whose each row is."""
        entries = self._current(landscape)
        self._check_consistency(entries, landscape)
        return stored_table(self.path, entries, undecided)

    def _current(self, landscape: Choice) -> list[Entry]:
        matches = self.entries(landscape, replaced=True)
        entries = _without_replaced(matches)
        for entry in matches:
            if entry.replaced and not entries[0].replaced:
                [(count,)] = self._query("SELECT count(*) FROM vacua WHERE landscape = ?", entry.number)
                self._notify(
                    f"Left out an earlier definition of {entry.name}, with {count:,} rows. "
                    f"It is landscape {entry.number} of the store."
                )
        return entries

    def _one(self, landscape: Choice) -> Entry:
        entries = self._current(landscape)
        if len(entries) != 1:
            raise InputError(f"choose one landscape by its number or label: {listing(entries)}")
        return entries[0]

    def _check_consistency(self, entries: Sequence[Entry], landscape: Choice) -> None:
        """Rows that contradict a proof come only by their landscape's number, and then with a warning."""
        if [str(entry.number) for entry in entries] != [str(landscape)]:
            self.refuse_contradictions(entries)
        elif problem := self._standing(entries[0]).contradiction:
            self._notify(f"Some of these rows may be wrong: {problem}.")

    def _standing(self, entry: Entry) -> Standing:
        with connected(self.path) as database:
            return standing(database, entry)

    def _query(self, query: str, *values: Any) -> list[Any]:
        with connected(self.path) as database:
            return database.execute(query, values).fetchall()

    def _spare(self, path: str | os.PathLike[str]) -> None:
        if Path(path).expanduser().resolve() == self.path.resolve():
            raise InputError(f"{path} is the store itself; write to another file")


def open_store(path: str | os.PathLike[str]) -> Store:
    """A campaign's results, as DataFrames."""
    return Store(path)


def _without_replaced(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.replaced] or entries


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=5)
