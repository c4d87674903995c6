"""Whether a stored list is proven complete, and whether other runs have contradicted that proof."""

import sqlite3
from typing import NamedTuple

from branewalk.campaigns.storage.entries import Entry
from branewalk.campaigns.storage.ranking import ranking, wanted_by_run


class Standing(NamedTuple):
    complete: bool
    contradiction: str | None = None


def standing(database: sqlite3.Connection, entry: Entry) -> Standing:
    query = "SELECT id, found FROM runs WHERE landscape = ? AND complete ORDER BY found"
    proofs = database.execute(query, [entry.number]).fetchall()
    if not proofs:
        return Standing(False)
    if entry.objective:
        return _standing_of_best(database, entry, dict(proofs))
    [(count,)] = database.execute(
        "SELECT count(*) FROM vacua WHERE landscape = ? AND verified", [entry.number]
    )
    run, found = proofs[0]
    if count > found:
        return _contradicted(
            entry, f"run {run} proved that it has {found:,} vacua, but the store holds {count:,}"
        )
    return Standing(True)


def _standing_of_best(database: sqlite3.Connection, entry: Entry, proofs: dict[int, int]) -> Standing:
    """With an objective, a complete run proves only that no exit is better than its own best ones."""
    rows, wanted = ranking(database, entry), wanted_by_run(database, entry)
    for run in proofs:
        seen = {vacuum for (vacuum,) in database.execute("SELECT vacuum FROM sightings WHERE run = ?", [run])}
        own = [row.cost for row in rows if row.vacuum in seen][: wanted[run]]
        if own != [row.cost for row in rows[: wanted[run]]]:
            return _contradicted(
                entry, f"run {run} proved which rows are best, but the store holds better ones"
            )
    return Standing(
        any(found < wanted[run] or wanted[run] == max(wanted.values()) for run, found in proofs.items())
    )


def _contradicted(entry: Entry, how: str) -> Standing:
    return Standing(
        False,
        f"the runs of {entry.label} disagree: {how}. One of its functions has changed its answers, perhaps with "
        "a file that it reads, or a guide or implied fact is false. The same campaign again starts it afresh",
    )
