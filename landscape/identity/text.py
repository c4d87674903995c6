"""A landscape's statement as text, one line for each part. A store keeps this text.

A Python function stands in it as the word `function`: its code says little about its answers, so a store
knows a function by the answers themselves. Old stores hold these lines, so their form must not change.
"""

import hashlib
import json
import random
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import sympy

from branewalk.landscape.definition import Landscape
from branewalk.landscape.formulas.sympy_functions import Expression, parts_in_order
from branewalk.landscape.moves import Assign, Shift
from branewalk.landscape.symmetry.group import SymmetryGroup

# Random points whose representatives are compared. Nearly any one of them shows a change of the group.
_PROBES = 8
_INFIX = {sympy.Add: " + ", sympy.Mul: "*"}


def statement_lines(landscape: Landscape) -> list[str]:
    """All that decides which rows the landscape has, what they say, and how a run goes about finding them."""
    return list(_Statement(landscape).lines())


class _Statement:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        self._formula = cache(self._print)

    def lines(self) -> Iterator[str]:
        landscape = self._landscape
        yield f"landscape {landscape.name!r}"
        yield f"parameters {parameters_text(landscape.parameters)}"
        for name, (low, high) in zip(landscape.coordinate_names, landscape.ranges, strict=True):
            yield f"coordinate {name!r}: {low}..{high}"
        for symbol, formula in landscape.definitions.items():
            yield f"definition {symbol.name!r}: {self._formula(formula)}"
        for condition in landscape.conditions:
            limit = "" if condition.at_most is None else f" at most {condition.at_most}"
            yield f"{condition.role} {condition.name!r}: {self._either(condition)}{limit}"
            if condition.guide is not None:
                yield f"  guide: {self._formula(condition.guide)}"
        for name, formula in landscape.implications.items():
            yield f"implied {name!r}: {self._formula(formula)}"
        yield from (f"vouched {name!r}" for name in landscape.vouched)
        if objective := landscape.objective:
            yield f"{objective.sense} {objective.name!r}: {self._either(objective)}"
        for columns in landscape.columns:
            yield f"observable {', '.join(map(repr, columns.names))}: {self._either(columns)}"
        yield from self._symmetries()
        yield from self._dynamics()

    def _symmetries(self) -> Iterator[str]:
        landscape = self._landscape
        for symmetry in landscape.symmetries:
            images = [(i, symmetry.sign[i], symmetry.source[i], symmetry.offset[i]) for i in symmetry.moved()]
            yield "symmetry " + ", ".join(f"x{i} -> {a}*x{j}{b:+}" for i, a, j, b in images)
        yield from (f"interchangeable {family}" for family in landscape.families)
        if landscape.generators:
            yield f"representatives {_representatives(landscape)}"

    def _dynamics(self) -> Iterator[str]:
        landscape = self._landscape
        yield from (f"block {block}" for block in landscape.blocks)
        for move in landscape.moves:
            if isinstance(move, (Shift, Assign)):
                changes = (f"{x.name}: {self._formula(sympy.S(y))}" for x, y in move.changes.items())
                yield f"move {type(move).__name__} {move.name!r} ({', '.join(changes)})"
            else:
                yield f"move {type(move).__name__} ({', '.join(x.name for x in move.coordinates)})"
        if core := landscape.core:
            digest = hashlib.sha256(str([*statement_lines(core.landscape), core.reason]).encode())
            yield f"core {digest.hexdigest()[:16]}"
        if landscape.start:
            yield f"start {landscape.start}"
        if landscape.episodes:
            yield f"episodes {parameters_text(vars(landscape.episodes))}"

    def _either(self, part: Any) -> str:
        return self._formula(part.formula) if part.function is None else "function"

    def _print(self, formula: Expression) -> str:
        """Not sympy's own printing, which is slow and may change with its version."""
        if not formula.args:
            return str(formula)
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
    if isinstance(value, Fraction) and abs(value) < 2**53 and Fraction(str(float(value))) == value:
        return float(value)  # It was probably typed as this decimal.
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if " at 0x" in str(value):  # An address in memory differs from one process to the next.
        return getattr(value, "__qualname__", type(value).__qualname__)
    return str(value)


def _representatives(landscape: Landscape) -> str:
    """If a later version picked other members of the classes, its rows would repeat the stored ones."""
    draw = random.Random(0).random
    points = [[low + int(draw() * (high - low)) for low, high in landscape.ranges] for _ in range(_PROBES)]
    chosen = landscape.derived(SymmetryGroup).canonical(np.array(points, dtype=np.int64))
    return hashlib.sha256(str(chosen.tolist()).encode()).hexdigest()[:16]
