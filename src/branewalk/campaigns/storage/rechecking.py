"""Asking a landscape about the points that a store holds, to learn whether its functions have changed.

A run depends on a function only through its answers. If a rewritten function accepts every stored vacuum and
rejects every stored rejection, then each finished run would have gone exactly as it did.
"""

import json
import math
import sqlite3
import time
from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from branewalk.campaigns.identity import Identity
from branewalk.campaigns.packing import cells_text
from branewalk.campaigns.storage.entries import Entry
from branewalk.landscape.arrays import Integers
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.batches import EXIT, UNDECIDED, Judgement, judge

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
        self._landscape, self._names = identity.landscape, identity.landscape.observable_names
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
        for points, rows in self._pages("vacua", "id", "observables", "verified"):
            judgement = self._judge(points)
            expected = np.array([EXIT if verified else UNDECIDED for *_, verified in rows])
            # A built-in may have learned to decide a point, or give up sooner, but never changes its mind.
            wrong = (judgement.verdicts < UNDECIDED) & (expected == EXIT)
            if (judgement.verdicts != expected if self._identity.has_own_judges else wrong).any():
                return False
            kept = judgement.verdicts >= UNDECIDED
            for point, row, cells in zip(
                points[kept], compress(rows, kept), judgement.observables, strict=True
            ):
                if not self._cells_stand(point, row[1], row[2], cells):
                    return False
        return True

    def _cells_stand(self, point: Integers, number: int, text: str, cells: list[Any]) -> bool:
        if cells_text(cells) == text and self._entry.observables == self.observables:
            return True
        stored, fresh = (
            dict(zip(self._entry.observables, json.loads(text), strict=False)),
            self._by_name(cells),
        )
        if changed := [name for name in fresh if self._differs(name, stored.get(name), fresh[name])]:
            # A column that differs from one call to the next, such as a timing, says nothing.
            again = map(self._by_name, self._judge(point[None]).observables)
            if any(second[name] == fresh[name] for second in again for name in changed):
                return False
        filled = [fresh.get(name) if stored.get(name) is None else stored[name] for name in self.observables]
        self._database.execute(
            "UPDATE vacua SET observables = ? WHERE id = ?",
            (json.dumps(filled, separators=(",", ":")), number),
        )
        return True

    def _rejections_stand(self) -> bool:
        return all(
            (self._judge(points).verdicts < UNDECIDED).all() for points, _ in self._pages("rejections")
        )

    def _judge(self, points: Integers) -> Judgement:
        judgement = judge(self._landscape, points)
        if judgement.error:
            raise judgement.error
        return judgement

    def _by_name(self, cells: list[Any]) -> dict[str, Any]:
        return dict(zip(self._names, json.loads(cells_text(cells)), strict=True))

    def _differs(self, name: str, stored: Any, fresh: Any) -> bool:
        """A built-in's column may hold one of many right answers, such as a point in a cone."""
        if (
            stored is None
            or name in self._identity.built_in_columns
            or (fresh is None and not self.is_thorough)
        ):
            return False
        if isinstance(stored, float) and isinstance(fresh, float):
            return not math.isclose(stored, fresh, rel_tol=_FLOAT_TOLERANCE)
        return bool(stored != fresh)

    def _pages(self, table: str, *columns: str) -> Iterator[tuple[Integers, list[Any]]]:
        """Points with their rows. A spot check takes random ones, in growing batches until its time is up."""
        chosen = f"SELECT {', '.join(['point', *columns])} FROM {table} WHERE landscape = ?"
        number, last = self._entry.number, b""
        if self.is_thorough:
            page = f"{chosen} AND point > ? ORDER BY point LIMIT {_PAGE}"
            while rows := self._database.execute(page, (number, last)).fetchall():
                yield self._points(rows), rows
                last = rows[-1][0]
            return
        left = self._database.execute(f"{chosen} ORDER BY random() LIMIT {_PAGE}", [number]).fetchall()
        deadline, size = time.monotonic() + _SECONDS_OF_SPOT_CHECK, 1
        while left and time.monotonic() < deadline:
            rows, left, size = left[:size], left[size:], 2 * size
            yield self._points(rows), rows

    def _points(self, rows: list[Any]) -> Integers:
        return np.ascontiguousarray(self._entry.packing.points([row[0] for row in rows]).T)
