"""The landscapes in a store: their labels and those of their runs, and which of them a user means."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from branewalk.campaigns.packing import Packing
from branewalk.landscape.errors import InputError

Choice: TypeAlias = int | str | None
_NOT_METHOD = ("agent", "seed", "steps", "seconds", "workers")


@dataclass
class Entry:
    """A row of `landscapes`. It is `replaced` if a later campaign found its source to state something else."""

    number: int
    name: str
    parameters: dict[str, Any]
    coordinates: list[str]
    observables: list[str]
    about: dict[str, Any]
    packing: Packing
    campaign: int
    origin: str | None
    built_in: dict[str, Any] | None
    code: str | None
    all_rejections: bool
    label: str = ""
    replaced: bool = False

    @property
    def objective(self) -> dict[str, Any]:
        """Its name and sign, or nothing."""
        return self.about.get("objective") or {}

    def title(self, keys: Container[str] | None = None) -> str:
        """The name with these parameters, or all, but without long ones that another stands for."""
        unlabelled = self.about.get("presentation", {}).get("unlabelled", [])
        shown = {
            key: value
            for key, value in self.parameters.items()
            if key not in unlabelled and (keys is None or key in keys or (key == "name" and self.built_in))
        }
        return " ".join([self.name, *settings_words(shown)])


def read_entries(database: sqlite3.Connection) -> list[Entry]:
    """A label is the name, with the parameters and then the number where needed to tell two apart."""
    cursor = database.execute("SELECT * FROM landscapes ORDER BY id")
    names = [column[0] for column in cursor.description]
    entries, by_name = [], defaultdict(list)
    # Format 1 lacks the columns that are read by `get`.
    for row in (dict(zip(names, cells, strict=True)) for cells in cursor):
        entry = Entry(
            number=row["id"],
            name=row["name"],
            **{key: json.loads(row[key]) for key in ("parameters", "coordinates", "observables", "about")},
            packing=Packing(row["least"], row["width"]),
            campaign=row["campaign"],
            origin=row.get("origin"),
            built_in=json.loads(row.get("built_in") or "null"),
            code=row.get("code"),
            all_rejections=bool(row.get("all_rejections")),
        )
        entries.append(entry)
        by_name[entry.name].append(entry)
    for namesakes in by_name.values():
        keys = sorted({key for entry in namesakes for key in entry.parameters})
        varied = [key for key in keys if len({repr(entry.parameters.get(key)) for entry in namesakes}) > 1]
        for entry in namesakes:
            entry.label = entry.title(varied)
    by_label = defaultdict(list)
    for entry in entries:
        by_label[entry.label].append(entry)
    for entry in entries:
        entry.replaced = any(_replaces(other, entry) for other in by_label[entry.label])
    current = Counter(entry.label for entry in entries if not entry.replaced)
    for entry in entries:
        if entry.replaced or current[entry.label] > 1:
            entry.label += f" #{entry.number}"
    return entries


def _replaces(later: Entry, earlier: Entry) -> bool:
    """Where no file is on record, the coordinates tell an edit from an unrelated landscape of the same name."""
    same_source = later.origin == earlier.origin
    if not (later.origin and earlier.origin):
        same_source = later.coordinates == earlier.coordinates
    return same_source and later.campaign > earlier.campaign and later.parameters == earlier.parameters


def settings_words(values: dict[str, Any]) -> list[str]:
    """As `--set` takes them."""
    return [
        f"{key}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
        for key, value in values.items()
        if value is not None
    ]


def described_run(chosen: dict[str, Any], settings: dict[str, Any]) -> tuple[Any, ...]:
    """A run's agent, seed, method, budget and settings."""
    own = {name: value for name, value in chosen.items() if name not in _NOT_METHOD}
    method = " ".join([chosen.get("agent", settings["agent"]), *settings_words(own)])
    limits = (("steps", "{:,} steps"), ("seconds", "{:g} s"))
    budget = " or ".join(form.format(settings[key]) for key, form in limits if settings[key])
    return settings["agent"], settings["seed"], method, budget, settings


def choose(entries: Sequence[Entry], choice: Choice) -> list[Entry]:
    """By number, name or label; all for None. A label also means the definitions that its own replaced."""
    if choice is None:
        return list(entries)
    for matches in (
        [entry for entry in entries if str(entry.number) == str(choice)],
        [entry for entry in entries if entry.name == choice],
        [
            entry
            for entry in entries
            if choice in (entry.label, entry.label.removesuffix(f" #{entry.number}"))
        ],
    ):
        if matches:
            return matches
    raise InputError(f"the store has no landscape {choice!r}. It has {listing(entries)}")


def listing(entries: Sequence[Entry]) -> str:
    named = [f"{entry.number} ({entry.label})" for entry in entries[:20]]
    return ", ".join(named + ["..."] * (len(entries) > 20)) or "none"
