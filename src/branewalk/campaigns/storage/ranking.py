"""The best rows of a landscape with an objective, merged over its runs."""

import json
import sqlite3
import sys
from fractions import Fraction
from typing import Any, NamedTuple

from branewalk.campaigns.events import ESTIMATE
from branewalk.campaigns.packing import observable_columns
from branewalk.campaigns.storage.entries import Entry
from branewalk.landscape.objective import DEFAULT_BEST, Objective


class Ranked(NamedTuple):
    """A vacuum's id, and a `cost` that sorts the better first."""

    vacuum: int
    cost: tuple[Any, ...]


def ranking(database: sqlite3.Connection, entry: Entry) -> list[Ranked]:
    """Every stored vacuum, best first. A run stores all that were among its best when it found them."""
    objective = Objective(**entry.objective, formula=None, function=None)
    query = "SELECT id, observables FROM vacua WHERE landscape = ? AND verified ORDER BY point"
    rows = database.execute(query, [entry.number]).fetchall()
    cells = observable_columns([text for _, text in rows], 1)[0]
    costs = (objective.rank((), cell) for cell in cells)
    return sorted((Ranked(row[0], cost) for row, cost in zip(rows, costs, strict=True)), key=lambda x: x.cost)


def wanted_by_run(database: sqlite3.Connection, entry: Entry) -> dict[int, int]:
    """How many best rows each run asks for. The table has as many as the most demanding one."""
    runs = database.execute("SELECT id, settings FROM runs WHERE landscape = ?", [entry.number])
    searches = {run: settings for run, text in runs if (settings := json.loads(text))["agent"] != ESTIMATE}
    return {run: min(x["best"] or DEFAULT_BEST, x["max_vacua"]) for run, x in searches.items()}


def best_vacua(database: sqlite3.Connection, entry: Entry) -> list[int]:
    most = max(wanted_by_run(database, entry).values(), default=0)
    return [row.vacuum for row in ranking(database, entry)[:most]]


def values_over_time(database: sqlite3.Connection, entry: Entry) -> list[tuple[int, int, float, float]]:
    """The run, step, second and value of each vacuum that entered a run's list, if the value fits a float."""
    query = """SELECT sightings.run, sightings.step, seconds, observables FROM sightings
        JOIN vacua ON vacuum = id WHERE landscape = ? AND verified"""
    rows = database.execute(query, [entry.number]).fetchall() if entry.objective else []
    cells = observable_columns([row[-1] for row in rows], 1)[0]
    values = (Fraction(cell) if isinstance(cell, str) else cell for cell in cells)
    return [
        (run, step, seconds, float(value))
        for (run, step, seconds, _), value in zip(rows, values, strict=True)
        if value is not None and abs(value) < sys.float_info.max
    ]
