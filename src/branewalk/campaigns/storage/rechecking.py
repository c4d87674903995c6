"""Asking a landscape about the points that a store holds, to learn whether its functions have changed.

A run depends on a function only through its answers. If a rewritten function accepts every stored vacuum and
rejects every stored rejection, then each finished run would have gone exactly as it did.
"""

import json
import math
import sqlite3
import time
from collections.abc import Iterator
from typing import Any

from branewalk.campaigns.identity import Identity
from branewalk.campaigns.packing import cells_text
from branewalk.campaigns.storage.entries import Entry
from branewalk.landscape.errors import InputError

_PAGE = 5000
# Unchanged code can answer differently only if a file or library that it uses has changed. A spot check of
# this length finds most such changes, and keeps resuming quick however slow the functions are.
_SECONDS_OF_SPOT_CHECK = 1.0
# Another processor or library may round a float differently.
_FLOAT_TOLERANCE = 1e-9


class Recheck:
    """Compares one stored landscape with a stated one, and fills in the cells that its rows lack."""

    def __init__(self, database: sqlite3.Connection, entry: Entry, identity: Identity) -> None:
        self._database, self._entry, self._identity = database, entry, identity
        self._exact, self._names = identity.landscape.exact, identity.landscape.observable_names
        self.observables = list(dict.fromkeys([*self._names, *entry.observables]))
        self.is_thorough = entry.code != identity.code

    def passes(self) -> bool:
        """If it does not, the store is left as it was."""
        if self.observables != self._names and not self._identity.built_in:
            return False
        if not self.is_thorough and not self._identity.own_functions:
            return True
        self._database.execute("SAVEPOINT recheck")
        try:
            passed = self._vacua_stand() and self._rejections_stand()
        except InputError:
            # Unchanged code may need a file that only the workers have.
            passed = not self.is_thorough
        if not passed:
            self._database.execute("ROLLBACK TO recheck")
        self._database.execute("RELEASE recheck")
        return passed

    def _vacua_stand(self) -> bool:
        for point, number, text, verified in self._rows("vacua", "id", "observables", "verified"):
            values = self._exact.values(point)
            verdict = self._exact.is_exit(values)
            if self._identity.has_own_judges and verdict is not (True if verified else None):
                return False
            # A built-in may have learned to decide a point, or give up sooner, but never changes its mind.
            if verified and verdict is False:
                return False
            stored, fresh = (
                dict(zip(self._entry.observables, json.loads(text), strict=False)),
                self._cells(values),
            )
            changed = [name for name in fresh if self._differs(name, stored.get(name), fresh[name])]
            # A column that differs from one call to the next, such as a timing, says nothing.
            if changed and (again := self._cells(values)) and any(again[x] == fresh[x] for x in changed):
                return False
            cells = [fresh.get(x) if stored.get(x) is None else stored[x] for x in self.observables]
            if (filled := json.dumps(cells, separators=(",", ":"))) != text:
                self._database.execute("UPDATE vacua SET observables = ? WHERE id = ?", (filled, number))
        return True

    def _rejections_stand(self) -> bool:
        return all(
            self._exact.is_exit(self._exact.values(point)) is False for (point,) in self._rows("rejections")
        )

    def _cells(self, values: Any) -> dict[str, Any]:
        return dict(zip(self._names, json.loads(cells_text(self._exact.observe(values))), strict=True))

    def _differs(self, name: str, stored: Any, fresh: Any) -> bool:
        """A built-in's column may hold one of many right answers, such as a point in a cone."""
        if stored is None or name in self._identity.built_in_columns:
            return False
        if isinstance(stored, float) and isinstance(fresh, float):
            return not math.isclose(stored, fresh, rel_tol=_FLOAT_TOLERANCE)
        return bool(stored != fresh)

    def _rows(self, table: str, *columns: str) -> Iterator[tuple[Any, ...]]:
        """Each begins with its point. A spot check takes them in random order, until its time is up."""
        chosen = f"SELECT {', '.join(['point', *columns])} FROM {table} WHERE landscape = ?"
        number, last = self._entry.number, b""
        if not self.is_thorough:
            rows = self._database.execute(f"{chosen} ORDER BY random() LIMIT {_PAGE}", [number]).fetchall()
            deadline = time.monotonic() + _SECONDS_OF_SPOT_CHECK
            yield from (row for row in self._unpacked(rows) if time.monotonic() < deadline)
            return
        page = f"{chosen} AND point > ? ORDER BY point LIMIT {_PAGE}"
        while rows := self._database.execute(page, (number, last)).fetchall():
            yield from self._unpacked(rows)
            last = rows[-1][0]

    def _unpacked(self, rows: list[Any]) -> Iterator[tuple[Any, ...]]:
        points = self._entry.packing.points([row[0] for row in rows]).T.tolist() if rows else []
        return ((point, *row[1:]) for point, row in zip(points, rows, strict=True))
