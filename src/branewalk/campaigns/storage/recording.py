"""Writing to a store. One campaign writes at a time, and each write is a transaction."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from branewalk import __version__
from branewalk.campaigns.events import (
    Event,
    Failed,
    Finished,
    Found,
    Job,
    Rejected,
    Sampled,
    Started,
    Surveyed,
)
from branewalk.campaigns.identity import Identity
from branewalk.campaigns.packing import Packing
from branewalk.campaigns.plan import Planned
from branewalk.campaigns.storage.database import connected
from branewalk.campaigns.storage.locking import writing_alone
from branewalk.campaigns.storage.registering import Register
from branewalk.landscape.errors import InputError
from branewalk.landscape.identity.text import parameters_text

# Enough for the share of each pitfall to within a few percent.
_SURVEYED_VACUA = 200
# For each landscape. Asking about more after each edit would take longer than many a campaign.
_MOST_REJECTIONS = 1_000_000
_INTERRUPT = "UPDATE runs SET state = 'interrupted' WHERE state = 'running'"
# A row names the lowest-numbered run that found it, which does not depend on the order in which runs end.
_ADD_VACUUM = """
    INSERT INTO vacua (landscape, run, point, observables, verified, step) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (landscape, point) DO UPDATE
    SET run = excluded.run, step = excluded.step,
        observables = excluded.observables, verified = excluded.verified
    WHERE (-excluded.verified, excluded.run) < (-verified, run)
"""
_ADD_SIGHTING = (
    "INSERT OR REPLACE INTO sightings SELECT id, ?, ?, ? FROM vacua WHERE landscape = ? AND point = ?"
)


@contextmanager
def recording(path: Path, notify: Callable[[str], None]) -> Iterator["Recorder"]:
    """Waits for any other campaign on this store."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"cannot make the store {path}: give a file in a folder that exists")
    with writing_alone(path, notify), connected(path, writing=True) as database:
        # With a write-ahead log, an export and a campaign never wait for each other.
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        try:
            yield Recorder(database, notify)
        finally:
            # At rest the store is one file, which can be copied or read from a read-only folder.
            with suppress(sqlite3.OperationalError):
                database.rollback()
                database.executescript(f"{_INTERRUPT}; PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")


class Recorder:
    def __init__(self, database: sqlite3.Connection, notify: Callable[[str], None]) -> None:
        self._database, self._notify = database, notify
        self.identities: dict[int, Identity] = {}

    def enter(self, plan: Sequence[Planned], identities: Sequence[Identity]) -> dict[int, list[Job]]:
        """Add what is new, all at once so that runs are numbered as planned. Gives each landscape's runs."""
        jobs: dict[int, dict[int, Job]] = {}
        with self._database as database:
            database.execute(_INTERRUPT)
            register = Register(database, self._notify)
            for planned, identity in zip(plan, identities, strict=True):
                number = register.number(identity)
                self.identities[number] = identity
                for settings, chosen, agent in planned.runs:
                    key = (number, chosen)
                    database.execute(
                        "INSERT OR IGNORE INTO runs (landscape, chosen, settings) VALUES (?, ?, ?)",
                        (*key, parameters_text(settings)),
                    )
                    run = self._value("SELECT id FROM runs WHERE landscape = ? AND chosen = ?", *key)
                    jobs.setdefault(number, {})[run] = Job(
                        number, run, settings, [], identity.has_own_judges, agent
                    )
        return {number: list(runs.values()) for number, runs in jobs.items()}

    def finished_runs(self) -> set[int]:
        return {run for (run,) in self._database.execute("SELECT id FROM runs WHERE state = 'finished'")}

    def survey_job(self, landscape: int) -> Job | None:
        """None if the survey is up to date or no run has finished. Its vacua are spread evenly over the table."""
        least, width, pitfalls = self._database.execute(
            "SELECT least, width, pitfalls FROM landscapes WHERE id = ?", [landscape]
        ).fetchone()
        finished = self._value(
            "SELECT count(*) FROM runs WHERE landscape = ? AND state = 'finished'", landscape
        )
        if pitfalls is not None or not finished:
            return None
        rows = "FROM vacua WHERE landscape = ? AND verified"
        stride = self._value(f"SELECT count(*) {rows}", landscape) // _SURVEYED_VACUA + 1
        points = self._database.execute(f"SELECT point {rows} ORDER BY point", [landscape])
        blobs = [point for n, (point,) in enumerate(points) if n % stride == 0]
        vacua = Packing(least, width).points(blobs).T.tolist() if blobs else []
        return Job(landscape, None, {}, vacua, self.identities[landscape].has_own_judges)

    def record(self, events: Iterable[Event]) -> None:
        with self._database:
            for event in events:
                self._record(event)

    def _record(self, event: Event) -> None:
        database = self._database
        match event:
            case Started(run=int() as run):
                self._update(
                    run, "state = 'running', attempts = attempts + 1, error = NULL, version = ?", __version__
                )
            case Found(landscape, run, finds):
                database.executemany(_ADD_VACUUM, [(landscape, run, *find[:4]) for find in finds])
                seen = [
                    (run, find.step, find.seconds, landscape, find.point) for find in finds if find.verified
                ]
                database.executemany(_ADD_SIGHTING, seen)
                database.execute(
                    "UPDATE landscapes SET pitfalls = NULL WHERE id = ? AND pitfalls NOT NULL", [landscape]
                )
            case Rejected(landscape, points, whole):
                self._add_rejections(landscape, points, whole)
            case Sampled(run, sample):
                database.execute("INSERT OR REPLACE INTO samples VALUES (?, ?)", (run, sample))
            case Finished(run):
                columns = (
                    "state = 'finished', (stop, complete, steps, seconds, found, curve) = (?, ?, ?, ?, ?, ?)"
                )
                self._update(run, columns, *event[1:-1], json.dumps(event.curve))
            case Failed(run=int() as run):
                self._update(run, "state = 'failed', error = ?", event.error)
            case Surveyed(landscape, pitfalls):
                database.execute(
                    "UPDATE landscapes SET pitfalls = ? WHERE id = ?", (json.dumps(pitfalls), landscape)
                )

    def _add_rejections(self, landscape: int, points: list[bytes], whole: bool) -> None:
        kept = self._value("SELECT count(*) FROM rejections WHERE landscape = ?", landscape) if points else 0
        if kept < _MOST_REJECTIONS:
            rows = [(landscape, point) for point in points]
            self._database.executemany("INSERT OR IGNORE INTO rejections VALUES (?, ?)", rows)
        if kept >= _MOST_REJECTIONS or not whole:
            self._database.execute("UPDATE landscapes SET all_rejections = 0 WHERE id = ?", [landscape])

    def _update(self, run: int, columns: str, *values: Any) -> None:
        """A finished run is frozen, even if a cluster runs it once more."""
        self._database.execute(
            f"UPDATE runs SET {columns} WHERE id = ? AND state != 'finished'", (*values, run)
        )

    def _value(self, query: str, *values: Any) -> Any:
        return self._database.execute(query, values).fetchone()[0]
