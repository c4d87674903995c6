"""The store's SQLite file: its tables, its formats, and opening it. The SQL is that of SQLite 3.26."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from branewalk.campaigns.storage.locking import reading_alone, sqlite_can_lock
from branewalk.landscape.errors import InputError

FORMAT = 2
_APPLICATION = int.from_bytes(b"BrWk")
_SECONDS_TO_WAIT = 600
_LANDSCAPE_COLUMNS = """(
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    parameters TEXT NOT NULL,
    definition TEXT NOT NULL,
    coordinates TEXT NOT NULL,
    observables TEXT NOT NULL,
    least INTEGER NOT NULL,    -- a coordinate is kept as its excess over this,
    width INTEGER NOT NULL,    -- in this many bytes, big-endian
    about TEXT NOT NULL,       -- description, notes, headline, presentation and objective
    campaign INTEGER NOT NULL, -- the last campaign that asked for it
    pitfalls TEXT,
    origin TEXT,               -- the file or built-in that stated it, if any
    built_in TEXT,             -- the version of a built-in's physics, and the lines that a user added
    code TEXT,                 -- a digest of the statement and its functions; NULL if from format 1
    all_rejections INTEGER NOT NULL DEFAULT 0 -- whether `rejections` lacks none
)"""
_NEW_IN_FORMAT_2 = """
CREATE TABLE rejections (      -- points at which a user's function answered False
    landscape INTEGER NOT NULL REFERENCES landscapes,
    point BLOB NOT NULL,
    PRIMARY KEY (landscape, point)
) WITHOUT ROWID;
CREATE TABLE samples (         -- what a run that estimates has drawn, as JSON
    run INTEGER PRIMARY KEY REFERENCES runs,
    sample TEXT NOT NULL
);
PRAGMA user_version = 2;
"""
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE landscapes {_LANDSCAPE_COLUMNS};
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    landscape INTEGER NOT NULL REFERENCES landscapes,
    chosen TEXT NOT NULL,      -- the settings that are no defaults
    settings TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting'
        CHECK (state IN ('waiting', 'running', 'interrupted', 'failed', 'finished')),
    attempts INTEGER NOT NULL DEFAULT 0,
    version TEXT,
    stop TEXT,
    complete INTEGER NOT NULL DEFAULT 0,
    steps INTEGER,
    seconds REAL,
    found INTEGER,
    curve TEXT,
    error TEXT,
    UNIQUE (landscape, chosen)
);
CREATE TABLE vacua (
    id INTEGER PRIMARY KEY,
    landscape INTEGER NOT NULL REFERENCES landscapes,
    point BLOB NOT NULL,
    observables TEXT NOT NULL,
    verified INTEGER NOT NULL, -- 0 if a function left it undecided
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    UNIQUE (landscape, point)
);
CREATE TABLE sightings (
    vacuum INTEGER NOT NULL REFERENCES vacua,
    run INTEGER NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    seconds REAL NOT NULL,
    PRIMARY KEY (vacuum, run)
) WITHOUT ROWID;
{_NEW_IN_FORMAT_2}
PRAGMA application_id = {_APPLICATION};
COMMIT;
"""
_FROM_FORMAT_1 = f"""
BEGIN IMMEDIATE;
CREATE TABLE migrated {_LANDSCAPE_COLUMNS};
INSERT INTO migrated SELECT
    id, name, parameters, definition, coordinates, observables, least, width, about, campaign, pitfalls,
    NULL, NULL, NULL, 0 FROM landscapes;
DROP TABLE landscapes;
ALTER TABLE migrated RENAME TO landscapes;
{_NEW_IN_FORMAT_2}
COMMIT;
"""


@contextmanager
def connected(path: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """Only `writing` makes a new store or migrates an old one. A file that is something else is left alone."""
    if not (path.is_file() or (writing and not path.exists())):
        raise InputError(f"{path}: there is no such file; `branewalk campaign` makes a store")
    has_locks = sqlite_can_lock(path)
    # Even a reader may have to undo the half-written transaction of a killed campaign.
    address = f"{path.absolute().as_uri()}?mode={'rwc' if writing else 'rw'}&nolock={int(not has_locks)}"
    try:
        with (
            nullcontext() if has_locks or writing else reading_alone(path),
            closing(sqlite3.connect(address, timeout=_SECONDS_TO_WAIT, uri=True)) as database,
        ):
            _check_format(database, path, writing)
            database.execute("PRAGMA cache_size = -200000")
            if not writing:
                database.executescript("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")
            yield database
    except sqlite3.DatabaseError as error:
        kind = getattr(error, "sqlite_errorname", "")
        if kind == "SQLITE_NOTADB":
            raise InputError(f"{path} is not a branewalk store") from None
        is_disk = writing and kind.startswith(("SQLITE_FULL", "SQLITE_IOERR"))
        advice = ". What was saved is intact; make room, and the same command goes on" if is_disk else ""
        raise InputError(f"{path}: {error}{advice}") from error


def _check_format(database: sqlite3.Connection, path: Path, writing: bool) -> None:
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if writing and not tables and not application:
        database.executescript(_SCHEMA)
    elif application != _APPLICATION:
        raise InputError(f"{path} is not a branewalk store" + ("" if tables else ": it is empty"))
    elif not 1 <= version <= FORMAT:
        raise InputError(f"{path} has format {version}, and this branewalk reads up to {FORMAT}; upgrade it")
    elif writing and version == 1:
        database.executescript(_FROM_FORMAT_1)
