"""One campaign at a time on a store, also on the file systems of clusters, many of which have no locks."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from branewalk.landscape.errors import InputError

# A lease is a file that its holder renews. One that stays unchanged for this long was left by a killed process.
_SECONDS_OF_LEASE = 30.0


@contextmanager
def writing_alone(store: Path, notify: Callable[[str], None]) -> Iterator[None]:
    """Wait for any other campaign on this store. One that was killed blocks nothing."""
    with _holding(
        _lock(store), lambda: notify(f"Another campaign is writing to {store}; waiting for it to end.")
    ):
        yield


@contextmanager
def reading_alone(store: Path) -> Iterator[None]:
    """Where SQLite cannot lock, a reader must not meet a campaign. None can run in a read-only folder."""
    if not os.access(store.resolve().parent, os.W_OK):
        yield
        return
    try:
        held = _lock(store).acquire(timeout=1.5 * _SECONDS_OF_LEASE)
    except Timeout:
        raise InputError(
            f"a campaign is writing to {store}, and its file system has no locks; read it afterwards"
        ) from None
    with held:
        yield


def sqlite_can_lock(store: Path) -> bool:
    """SQLite locks by `fcntl`, which a file system may lack even if it has `flock`, and the other way round."""
    try:
        with closing(
            sqlite3.connect(f"{store.absolute().as_uri()}?mode=rwc", timeout=0, uri=True)
        ) as database:
            database.execute("PRAGMA user_version")
    except sqlite3.DatabaseError as error:
        return not error.sqlite_errorname.endswith(("IOERR_LOCK", "IOERR_RDLOCK"))
    return True


@contextmanager
def _holding(lock: BaseFileLock, before_waiting: Callable[[], None]) -> Iterator[None]:
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        before_waiting()
        held = lock.acquire()
    with held:
        yield


def _lock(store: Path) -> BaseFileLock:
    return _lock_of(os.path.realpath(store))


@cache  # One object for each store, so that the thread that writes may also read.
def _lock_of(store: str) -> BaseFileLock:
    lock = FileLock(f"{store}.lock", fallback_to_soft=False)
    try:
        with lock.acquire(blocking=False):
            return lock
    except Timeout:
        return lock
    except (OSError, NotImplementedError):
        return SoftFileLease(f"{store}.lease", lease_duration=_SECONDS_OF_LEASE)
