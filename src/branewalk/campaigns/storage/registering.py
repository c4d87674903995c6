"""Finding a campaign's landscapes in the store, and adding those that are new."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable

from branewalk.campaigns.identity import Identity
from branewalk.campaigns.packing import Packing
from branewalk.campaigns.storage.completeness import standing
from branewalk.campaigns.storage.entries import Entry, read_entries
from branewalk.campaigns.storage.rechecking import Recheck
from branewalk.landscape.identity.text import parameters_text


class Register:
    """Gives each landscape of one campaign its number. Use it within a transaction."""

    def __init__(self, database: sqlite3.Connection, notify: Callable[[str], None]) -> None:
        self._database, self._notify = database, notify
        entries = read_entries(database)
        self._campaign = max((entry.campaign for entry in entries), default=0) + 1
        self._numbers: dict[str, int] = {}
        self._unclaimed: defaultdict[str, list[Entry]] = defaultdict(list)
        begun = {
            number for (number,) in database.execute("SELECT landscape FROM runs WHERE state = 'finished'")
        }
        for entry in sorted(entries, key=lambda entry: (entry.number not in begun, -entry.campaign)):
            self._unclaimed[entry.name].append(entry)

    def number(self, identity: Identity) -> int:
        """Two landscapes of one campaign share a number only if their code is the same."""
        if identity.code not in self._numbers:
            self._numbers[identity.code] = self._resume(identity) or self._add(identity)
        return self._numbers[identity.code]

    def _resume(self, identity: Identity) -> int | None:
        namesakes = self._unclaimed[identity.landscape.name]
        likeliest_first = sorted(
            namesakes, key=lambda x: (x.code != identity.code, x.origin != identity.origin)
        )
        for entry in likeliest_first:
            if not identity.has_parameters(entry.parameters) or standing(self._database, entry).contradiction:
                continue
            [(text,)] = self._database.execute(
                "SELECT definition FROM landscapes WHERE id = ?", [entry.number]
            )
            if not identity.states_the_same(text, entry.built_in, format_1=entry.code is None):
                continue
            recheck = Recheck(self._database, entry, identity)
            if recheck.is_thorough:
                self._notify(f"Checking the stored rows of {entry.label} against its present code.")
            if recheck.passes():
                namesakes.remove(entry)
                self._describe(entry.number, identity, recheck.observables)
                if recheck.is_thorough and identity.has_own_claims and not entry.all_rejections:
                    self._doubt_completeness(entry)
                if recheck.is_thorough and (identity.own_functions or not identity.built_in):
                    self._repeat_estimates(entry)
                return entry.number
        return None

    def _add(self, identity: Identity) -> int:
        landscape = identity.landscape
        for entry in self._unclaimed[landscape.name]:
            if (entry.origin, entry.parameters, entry.replaced) == (
                identity.origin,
                identity.parameters,
                False,
            ):
                self._notify(
                    f"{entry.label} has changed, and starts afresh. Landscape {entry.number} keeps its rows."
                )
        number = self._database.execute(
            "INSERT INTO landscapes VALUES (NULL, ?, '', '', ?, '', ?, ?, '', 0, NULL, NULL, NULL, NULL, 1)",
            (landscape.name, json.dumps(landscape.coordinate_names), *Packing.for_ranges(landscape.ranges)),
        ).lastrowid
        assert number is not None
        self._describe(number, identity, landscape.observable_names)
        return number

    def _describe(self, number: int, identity: Identity, observables: list[str]) -> None:
        landscape, objective = identity.landscape, identity.landscape.objective
        about = {
            "description": landscape.description,
            "notes": landscape.notes,
            "headline": landscape.headline,
            "presentation": landscape.presentation.as_data(),
            "objective": objective and {"name": objective.name, "sign": objective.sign},
        }
        self._database.execute(
            "UPDATE landscapes SET (parameters, definition, observables, about, built_in, origin, code, campaign) "
            "= (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            (
                *(parameters_text(landscape.parameters), "\n".join(identity.lines)),
                *map(json.dumps, (observables, about, identity.built_in)),
                *(identity.origin, identity.code, self._campaign, number),
            ),
        )
        if landscape.assumptions:
            self._database.execute("UPDATE runs SET complete = 0 WHERE landscape = ?", [number])

    def _repeat_estimates(self, entry: Entry) -> None:
        """An estimate keeps no rows, by which we could tell that it still holds after an edit."""
        runs = "SELECT id FROM runs JOIN samples ON id = run WHERE landscape = ?"
        self._database.execute(f"UPDATE runs SET state = 'waiting' WHERE id IN ({runs})", [entry.number])
        if self._database.execute(f"DELETE FROM samples WHERE run IN ({runs})", [entry.number]).rowcount:
            self._notify(f"The code of {entry.label} was edited, so its estimates are made again.")

    def _doubt_completeness(self, entry: Entry) -> None:
        """Without all rejections, we cannot tell whether the functions now accept more. A new proof will."""
        [(first,)] = self._database.execute(
            "SELECT min(id) FROM runs WHERE landscape = ? AND complete", [entry.number]
        )
        if first is not None:
            self._database.execute("UPDATE runs SET complete = 0 WHERE landscape = ?", [entry.number])
            self._database.execute("UPDATE runs SET state = 'waiting' WHERE id = ?", [first])
            self._notify(
                f"The rows of {entry.label} stand. Run {first} is repeated, to prove that none is missing."
            )
