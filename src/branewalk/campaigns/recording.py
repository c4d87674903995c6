"""Writing to a store. One campaign writes at a time, and each write is a transaction."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from branewalk.agents.settings import Settings
from branewalk.campaigns.database import connected
from branewalk.campaigns.jobs import VERSION, Event, Failed, Finished, Found, Job, Started, Surveyed
from branewalk.campaigns.packing import Packing
from branewalk.campaigns.plan import Planned
from branewalk.landscape.errors import InputError
from branewalk.landscape.identity.text import Identity, parameters_text

_SURVEYED_VACUA = 200
_DEFAULTS = asdict(Settings())
_INTERRUPT = "UPDATE runs SET state = 'interrupted' WHERE state = 'running'"
# A row names the lowest-numbered run that found it, which does not depend on the order in which runs end.
_ADD_VACUUM = """
    INSERT INTO vacua (landscape, run, point, observables, verified, step) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (landscape, point) DO UPDATE
    SET run = excluded.run, step = excluded.step,
        observables = excluded.observables, verified = excluded.verified
    WHERE (-excluded.verified, excluded.run) <= (-verified, run)
"""
_ADD_SIGHTING = (
    "INSERT OR REPLACE INTO sightings SELECT id, ?, ?, ? FROM vacua WHERE landscape = ? AND point = ?"
)


@contextmanager
def recording(path: Path, notify: Callable[[str], None]) -> Iterator["Recorder"]:
    """Waits for any other campaign on this store. The system frees the lock of one that is killed."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"cannot make the store {path}: give a file in a folder that exists")
    lock = FileLock(os.path.realpath(path) + ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify(f"Another campaign is writing to {path}; waiting for it to end.")
        lock.acquire()
    try:
        with connected(path, writing=True) as database:
            # With a write-ahead log, an export and a campaign never wait for each other.
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            try:
                yield Recorder(database)
            finally:
                # At rest the store is one file, which can be copied or read from a read-only folder.
                with suppress(sqlite3.OperationalError):
                    database.rollback()
                    database.executescript(
                        f"{_INTERRUPT}; PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE"
                    )
    finally:
        lock.release()


class Recorder:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def enter(self, plan: Sequence[Planned], identities: Sequence[Identity]) -> dict[int, list[Job]]:
        """Add what is new, all at once so that runs are numbered as planned. Gives each landscape's runs."""
        jobs: dict[int, dict[int, Job]] = {}
        with self._database as database:
            database.execute(_INTERRUPT)
            campaign = self._value("SELECT coalesce(max(campaign), 0) + 1 FROM landscapes")
            for planned, identity in zip(plan, identities, strict=True):
                number = self._enter_landscape(planned, identity, campaign)
                for settings in map(asdict, planned.runs):
                    key = (number, _chosen(settings))
                    database.execute(
                        "INSERT OR IGNORE INTO runs (landscape, chosen, settings) VALUES (?, ?, ?)",
                        (*key, parameters_text(settings)),
                    )
                    run = self._value("SELECT id FROM runs WHERE landscape = ? AND chosen = ?", *key)
                    jobs.setdefault(number, {})[run] = Job(number, identity.digest, run, settings, [])
        return {number: list(runs.values()) for number, runs in jobs.items()}

    def finished_runs(self) -> set[int]:
        return {run for (run,) in self._database.execute("SELECT id FROM runs WHERE state = 'finished'")}

    def survey_job(self, landscape: int) -> Job | None:
        """None if the survey is up to date. Its vacua are spread evenly over the sorted table."""
        digest, least, width, pitfalls = self._database.execute(
            "SELECT digest, least, width, pitfalls FROM landscapes WHERE id = ?", [landscape]
        ).fetchone()
        if pitfalls is not None:
            return None
        rows = "FROM vacua WHERE landscape = ? AND verified"
        stride = self._value(f"SELECT count(*) {rows}", landscape) // _SURVEYED_VACUA + 1
        points = self._database.execute(f"SELECT point {rows} ORDER BY point", [landscape])
        blobs = [point for n, (point,) in enumerate(points) if n % stride == 0]
        return Job(
            landscape, digest, None, {}, Packing(least, width).points(blobs).T.tolist() if blobs else []
        )

    def record(self, events: Iterable[Event]) -> None:
        with self._database:
            for event in events:
                self._record(event)

    def _record(self, event: Event) -> None:
        database = self._database
        match event:
            case Started(run):
                self._update(
                    run, "state = 'running', attempts = attempts + 1, error = NULL, version = ?", VERSION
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

    def _update(self, run: int, columns: str, *values: Any) -> None:
        """A finished run is frozen, even if a cluster runs it once more."""
        self._database.execute(
            f"UPDATE runs SET {columns} WHERE id = ? AND state != 'finished'", (*values, run)
        )

    def _value(self, query: str, *values: Any) -> Any:
        return self._database.execute(query, values).fetchone()[0]

    def _enter_landscape(self, planned: Planned, identity: Identity, campaign: int) -> int:
        landscape = planned.landscape
        about = {
            "description": landscape.description,
            "notes": landscape.notes,
            "headline": landscape.headline,
        }
        self._database.execute(
            "INSERT INTO landscapes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL) "
            "ON CONFLICT (digest) DO UPDATE SET about = excluded.about, campaign = excluded.campaign",
            (
                *(identity.digest, landscape.name, parameters_text(landscape.parameters), identity.text),
                *map(json.dumps, (landscape.coordinate_names, landscape.observable_names)),
                *(*Packing.for_ranges(landscape.ranges), json.dumps(about), campaign),
            ),
        )
        return int(self._value("SELECT id FROM landscapes WHERE digest = ?", identity.digest))


def _chosen(settings: dict[str, Any]) -> str:
    """A run's identity. It leaves out defaults, so that a setting added by an upgrade repeats no run."""
    chosen = {name: value for name, value in settings.items() if value != _DEFAULTS[name]}
    return parameters_text(
        {k: int(x) if isinstance(x, float) and x.is_integer() else x for k, x in chosen.items()}
    )
