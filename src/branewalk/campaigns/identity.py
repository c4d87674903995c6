"""Which stored landscapes may be the one that a campaign states, judged by their statements alone."""

import hashlib
import json
import math
from fractions import Fraction
from functools import cached_property
from typing import Any

from branewalk.api.loading import load
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.identity.meaning import Meaning
from branewalk.landscape.identity.text import parameters_text, statement_lines
from branewalk.landscape.transport import to_bytes
from branewalk.models import PHYSICS_VERSIONS


class Identity:
    """A landscape as a store knows it.

    `origin` is the built-in's name or the file that states it. `built_in` is None, or the version of the
    built-in's physics and the lines that the user added to it. `own_functions` are those that no version
    covers. `code` changes with any edit of the statement or of those functions, even a harmless one.
    """

    def __init__(self, landscape: Landscape, origin: str | None) -> None:
        self.landscape, self.origin = landscape, origin
        self.lines = statement_lines(landscape)
        self.parameters: dict[str, Any] = json.loads(parameters_text(landscape.parameters))
        base = landscape if origin in PHYSICS_VERSIONS else _built_in(landscape.name, self.parameters)
        base_lines = set(self.lines if base is landscape else statement_lines(base) if base else ())
        if not (base and base_lines <= set(self.lines) and _modules(base) <= _modules(landscape)):
            base = None
        self.built_in: dict[str, Any] | None = None
        self.built_in_columns = set(base.observable_names if base else ())
        if base:
            added = [line for line in self.lines if line not in base_lines]
            self.built_in = {"version": PHYSICS_VERSIONS[base.name], "added": added}
        covered = {part.name for part in base.conditions} if base else set()
        conditions = [part.function for part in landscape.conditions if part.name not in covered]
        columns = [part.function for part in landscape.columns if part.names[0] not in self.built_in_columns]
        self.has_own_judges = any(conditions) or bool(landscape.objective and landscape.objective.function)
        self.own_functions = list(filter(None, [*conditions, *columns]))
        self.code = hashlib.sha256("\n".join(self.lines).encode() + to_bytes(self.own_functions)).hexdigest()

    @property
    def has_own_claims(self) -> bool:
        """Whether a complete list rests on a user's function, guide or implied fact."""
        lines = self.built_in["added"] if self.built_in else self.lines
        return self.has_own_judges or any(line.startswith(("  guide:", "implied ")) for line in lines)

    def states_the_same(self, definition: str, built_in: dict[str, Any] | None, format_1: bool) -> bool:
        """Whether a stored statement has the same rows as ours, provided its functions answer as ours do."""
        lines = definition.split("\n")
        if lines == self.lines and built_in == self.built_in:
            return True
        ours, theirs = self._meaning, Meaning(lines, built_in["added"] if built_in else None)
        if ours.grid != theirs.grid:
            return False
        if format_1 and self.built_in:
            # Format 1 did not mark built-ins. One that a user had extended has a condition that we lack.
            is_plain = theirs.condition_names <= ours.condition_names
            return self.built_in["version"] == 1 and is_plain and ours.rules <= theirs.rules
        # An upgrade from format 1 may itself have changed the guides of a landscape that our code builds.
        same_aids = format_1 or ours.aids == theirs.aids
        return _version(built_in) == _version(self.built_in) and ours.rules == theirs.rules and same_aids

    @cached_property
    def _meaning(self) -> Meaning:
        return Meaning(self.lines, self.built_in["added"] if self.built_in else None)

    def has_parameters(self, stored: dict[str, Any]) -> bool:
        """A built-in may have gained parameters since, whose defaults change nothing."""
        if _agree(stored, self.parameters):
            return True
        if not self.built_in or any(self.parameters.get(name, x) != x for name, x in stored.items()):
            return False
        today = _built_in(self.landscape.name, stored)
        return today is not None and json.loads(parameters_text(today.parameters)) == self.parameters


def _agree(stored: Any, ours: Any) -> bool:
    """Format 1 wrote every fraction as text, also one that is a decimal."""
    if isinstance(stored, dict) and isinstance(ours, dict):
        return stored.keys() == ours.keys() and all(_agree(stored[key], ours[key]) for key in ours)
    if isinstance(stored, list) and isinstance(ours, list):
        return len(stored) == len(ours) and all(map(_agree, stored, ours))
    if isinstance(stored, str) and isinstance(ours, float):
        return math.isfinite(ours) and stored == str(Fraction(str(ours)))
    return bool(stored == ours)


def _built_in(name: str, parameters: dict[str, Any]) -> Landscape | None:
    try:
        return load(name, **parameters) if name in PHYSICS_VERSIONS else None
    except InputError:
        return None


def _modules(landscape: Landscape) -> set[str | None]:
    """Where its functions are written, which tells a built-in from a user's edited copy of its source."""
    functions = [
        *(part.function for part in landscape.conditions),
        *(part.function for part in landscape.columns),
    ]
    return {getattr(function, "__module__", None) for function in functions}


def _version(built_in: dict[str, Any] | None) -> int | None:
    return int(built_in["version"]) if built_in else None
