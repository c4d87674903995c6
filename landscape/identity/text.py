"""A landscape's definition as stable text. Two landscapes are the same if their texts are.

The text holds all that decides which rows a table has, and what they say. A function stands in it as a digest
of its code; a built-in's function as a digest of its model's source. So an upgrade that touches a model's
physics makes it a new landscape, and any other upgrade does not.
"""

import hashlib
import json
import random
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import sympy

from branewalk.landscape.definition import Landscape
from branewalk.landscape.formulas.sympy_functions import Expression, parts_in_order
from branewalk.landscape.identity.fingerprints import Fingerprint
from branewalk.landscape.moves import Assign, Shift
from branewalk.landscape.symmetry.group import SymmetryGroup

_PROBES = 8
_INFIX = {sympy.Add: " + ", sympy.Mul: "*"}


class Identity:
    """`modules` are the user's own Python modules that the landscape's functions need."""

    def __init__(self, landscape: Landscape) -> None:
        self.modules: set[str] = set()
        self._texts: dict[Expression, str] = {}
        self.text = "\n".join([*self._statement(landscape), *self._dynamics(landscape)])
        self.digest = hashlib.sha256(self.text.encode()).hexdigest()

    def _statement(self, landscape: Landscape) -> Iterator[str]:
        yield f"landscape {landscape.name!r}"
        yield f"parameters {parameters_text(landscape.parameters)}"
        for name, (low, high) in zip(landscape.coordinate_names, landscape.ranges, strict=True):
            yield f"coordinate {name!r}: {low}..{high}"
        for symbol, formula in landscape.definitions.items():
            yield f"definition {symbol.name!r}: {self._formula(formula)}"
        for condition in landscape.conditions:
            yield f"{condition.role} {condition.name!r}: {self._either(condition)}"
            if condition.guide is not None:
                yield f"  guide: {self._formula(condition.guide)}"
        for name, formula in landscape.implications.items():
            yield f"implied {name!r}: {self._formula(formula)}"
        for columns in landscape.columns:
            yield f"observable {', '.join(map(repr, columns.names))}: {self._either(columns)}"
        for symmetry in landscape.symmetries:
            images = [(i, symmetry.sign[i], symmetry.source[i], symmetry.offset[i]) for i in symmetry.moved()]
            yield "symmetry " + ", ".join(f"x{i} -> {a}*x{j}{b:+}" for i, a, j, b in images)
        yield from (f"interchangeable {family}" for family in landscape.families)
        if landscape.generators:
            yield f"representatives {_representatives(landscape)}"

    def _dynamics(self, landscape: Landscape) -> Iterator[str]:
        """What changes no verdict, but does change what a run finds."""
        yield from (f"block {block}" for block in landscape.blocks)
        for move in landscape.moves:
            if isinstance(move, (Shift, Assign)):
                changes = (f"{x.name}: {self._formula(sympy.S(y))}" for x, y in move.changes.items())
                yield f"move {type(move).__name__} {move.name!r} ({', '.join(changes)})"
            else:
                yield f"move {type(move).__name__} ({', '.join(x.name for x in move.coordinates)})"
        if landscape.start:
            yield f"start {landscape.start}"
        if landscape.episodes:
            yield f"episodes {parameters_text(vars(landscape.episodes))}"

    def _either(self, part: Any) -> str:
        if part.function is None:
            return self._formula(part.formula)
        fingerprint = Fingerprint(part.function)
        self.modules |= fingerprint.modules
        return f"function {fingerprint.digest[:32]}"

    def _formula(self, formula: Expression) -> str:
        """Not sympy's own printing, which is slow and may change with its version."""
        if formula not in self._texts:
            self._texts[formula] = self._operation(formula) if formula.args else str(formula)
        return self._texts[formula]

    def _operation(self, formula: Expression) -> str:
        kind = type(formula)
        ordered = parts_in_order(formula) if kind in (sympy.And, sympy.Or) else formula.args
        parts = list(map(self._formula, ordered))
        if kind in _INFIX:
            return f"({_INFIX[kind].join(sorted(parts))})"
        if formula.is_Relational or formula.is_Pow:
            return f"({parts[0]} {getattr(formula, 'rel_op', '**')} {parts[1]})"
        return f"{kind.__name__}({', '.join(sorted(parts) if kind in (sympy.Max, sympy.Min) else parts)})"


def parameters_text(parameters: Mapping[str, Any]) -> str:
    """JSON, the same in whatever order the parameters were given."""
    return json.dumps(dict(sorted(parameters.items())), default=_plain, skipkeys=True, ensure_ascii=False)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    unstable = isinstance(value, (set, frozenset)) or " at 0x" in str(value)
    return Fingerprint(value).digest[:32] if unstable else str(value)


def _representatives(landscape: Landscape) -> str:
    """If a later version picked other members of the classes, its rows would repeat the stored ones."""
    draw = random.Random(0).random
    points = [[low + int(draw() * (high - low)) for low, high in landscape.ranges] for _ in range(_PROBES)]
    chosen = landscape.derived(SymmetryGroup).canonical(np.array(points, dtype=np.int64))
    return hashlib.sha256(str(chosen.tolist()).encode()).hexdigest()[:16]
