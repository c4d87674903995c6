"""A condition on a table's rows, in the language of formulas. It is worked out exactly, and never run as code.

Only what tables add to that language is interpreted here: blank cells, text, and truth with a third value.
Each calculation on numbers is left to the exact check.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from branewalk.analyses.tables.cells import cells_of
from branewalk.landscape.definition import RESERVED_COLUMNS, Landscape
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.formulas.algebra import is_condition
from branewalk.landscape.formulas.evaluator import CONSTANTS
from branewalk.landscape.formulas.scope import placed
from branewalk.landscape.formulas.syntax import Formula, identifier, is_blank_test, spelling
from branewalk.landscape.ranges import MAX_INDICES

OfRow: TypeAlias = Callable[[Sequence[Any]], Any]

_LONGEST = 10_000
_WORDS = {"true": True, "false": False}
_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|`([^`]*)`""")
_EXACT = frozenset((int, bool, Fraction))
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}


class _Term(NamedTuple):
    """`kind` is "number", "text", "truth" or "list", or None if only the cells can tell."""

    of: OfRow
    kind: str | None


class Filter:
    """A blank cell or a zero divisor makes a comparison unknown. Only rows that surely pass are kept.

    `numeric` are the columns known to hold numbers, by which more mistakes are refused before any row is seen.
    """

    def __init__(self, text: str, columns: Sequence[str], numeric: Collection[str] = ()) -> None:
        self._place, self._numeric = f"the filter {text[:200]!r}", set(numeric)
        self._columns = {identifier(name): name for name in columns}
        self._used: dict[str, int] = {}
        if len(text) > _LONGEST:
            raise InputError(f"the filter is past the limit of {_LONGEST:,} characters")
        with placed(self._place):
            self._formula = Formula(_QUOTED.sub(self._alias, text), of_rows=True)
            self._test = self._condition(self._formula.tree)

    def __call__(self, page: pd.DataFrame) -> list[bool]:
        rows = zip(*(cells_of(page, name) for name in self._used), range(len(page)), strict=True)
        with placed(self._place):
            try:
                return [bool(self._test(row)) for row in rows]
            except (TypeError, OverflowError) as error:
                raise InputError(str(error)) from None

    def _alias(self, match: re.Match[str]) -> str:
        """A plain name for a column in backticks."""
        if match[1]:
            return match[1]
        if match[2] not in self._columns.values():
            raise unknown("column", match[2], self._columns.values())
        alias = f"_column_{len(self._columns)}"
        self._columns[alias] = match[2]
        return alias

    def _condition(self, node: ast.expr) -> OfRow:
        term, kind = self._term(node)
        mistake = f"{self._formula.excerpt(node)} is no condition; compare it with something"
        if kind not in ("truth", None):
            raise InputError(mistake)

        def truth(row: Sequence[Any]) -> bool | None:
            value = term(row)
            if value is None or isinstance(value, bool):
                return value
            raise InputError(mistake)

        return term if kind else truth

    def _term(self, node: ast.expr) -> _Term:
        if (name := self._column_at(node)) is not None:
            return _Term(
                operator.itemgetter(self._place_of(name)), "number" if name in self._numeric else None
            )
        match node:
            case ast.Constant(value=str(text)):
                return _Term(lambda row: text, "text")
            case ast.BoolOp(op=connective, values=parts):
                return _connect(isinstance(connective, ast.Or), list(map(self._condition, parts)))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                inner = self._condition(operand)
                return _Term(lambda row: None if (truth := inner(row)) is None else not truth, "truth")
            case ast.Compare(left, [sign]) if is_blank_test(node):
                cell = self._term(left).of
                return _Term(lambda row: (cell(row) is None) == isinstance(sign, ast.Is), "truth")
            case ast.Compare(left, signs, rights):
                return _connect(False, list(map(self._compare, [left, *rights], signs, rights)))
        return self._calculation(node)

    def _column_at(self, node: ast.expr) -> str | None:
        """`q[0]` and `k[0, 1]` are the columns `q_0` and `k_0_1`."""
        suffix = ""
        while isinstance(node, ast.Subscript):
            indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            suffix = (
                "".join(f"_{x.value!r}" if isinstance(x, ast.Constant) else "?" for x in indices) + suffix
            )
            node = node.value
        return self._columns.get(node.id + suffix) if isinstance(node, ast.Name) else None

    def _place_of(self, column: str) -> int:
        return self._used.setdefault(column, len(self._used))

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> OfRow:
        if isinstance(right, (ast.List, ast.Tuple)) and isinstance(sign, (ast.In, ast.NotIn)):
            among = isinstance(sign, ast.In)
            each = [self._compare(left, ast.Eq() if among else ast.NotEq(), item) for item in right.elts]
            return _connect(among, each).of
        (first, kind), (second, other_kind), holds = (
            self._term(left),
            self._term(right),
            _COMPARISONS[type(sign)],
        )
        if "list" in (kind, other_kind):
            return self._calculation(ast.copy_location(ast.Compare(left, [sign], [right]), left)).of
        if kind and other_kind and (kind == "text") != (other_kind == "text"):
            excerpts = " and ".join(map(self._formula.excerpt, (left, right)))
            raise InputError(f"it compares text with a number: {excerpts}")
        if isinstance(sign, (ast.In, ast.NotIn)) and {kind, other_kind} - {"text", None}:
            raise InputError("`in` looks for a number in a list, or for a text in a text")

        def compare(row: Sequence[Any]) -> Any:
            a, b = first(row), second(row)
            if a is None or b is None:
                return None
            if isinstance(a, str) != isinstance(b, str):
                raise InputError(f"it compares text with a number: {a!r} and {b!r}")
            # A function's 0.1 is meant to equal the filter's 0.1.
            return holds(float(a), float(b)) if type(a) is float or type(b) is float else holds(a, b)

        return compare

    def _calculation(self, node: ast.expr) -> _Term:
        """The cells that a formula uses are the coordinates of a small landscape, whose exact check computes it."""
        formula, landscape = self._formula.part(node), Landscape("row")
        columns: list[str] = []

        def symbols(named: Any) -> Any:
            if isinstance(named, list):
                return list(map(symbols, named))
            columns.append(named)
            return landscape.coordinate(f"_cell_{len(columns)}", 0, 0)

        for name in formula.names:
            if name in self._columns or self._array(name):
                landscape.scope.names[name] = symbols(self._columns.get(name) or self._array(name))
            elif name in _WORDS:
                landscape.scope.names[name] = landscape.scope.value(_WORDS[name])
            elif name not in CONSTANTS and not name.endswith("()"):
                raise unknown("column", spelling(name), self._columns.values())
        landscape.coordinate("_unused", 0, 0)
        value = landscape.scope.value(formula)
        if isinstance(value, (list, str)):
            return _Term(lambda row: value, "list" if isinstance(value, list) else "text")
        kind = "truth" if is_condition(value) else "number"
        evaluate, values = landscape.exact.evaluator(value), landscape.exact.values
        needed = value.free_symbols.union(*(x.free_symbols for x in landscape.definitions.values()))
        used = [
            (i, self._place_of(name)) for i, name in enumerate(columns) if landscape.coordinates[i] in needed
        ]
        point = [0] * len(landscape.coordinates)
        if not used:
            constant = evaluate(values(point))
            return _Term(lambda row: constant, kind)

        def calculate(row: Sequence[Any]) -> Any:
            for i, place in used:
                cell = row[place]
                if type(cell) not in _EXACT and (cell := _exact(cell)) is None:
                    return None
                point[i] = cell
            return evaluate(values(point))

        return _Term(calculate, kind)

    def _array(self, name: str) -> list[Any]:
        """The columns `q_0`, `q_1`, ... that make up the array `q`, as nested lists of their names."""
        entries: list[Any] = []
        while any(
            (key := f"{name}_{len(entries)}") + "_0" * depth in self._columns for depth in range(MAX_INDICES)
        ):
            entries.append(self._columns.get(key) or self._array(key))
        return entries


def _exact(cell: Any) -> Fraction | None:
    if isinstance(cell, str):
        raise InputError(f"arithmetic needs numbers, not {cell!r}")
    return Fraction(repr(float(cell))) if cell is not None and math.isfinite(cell) else None


def _connect(deciding: bool, parts: list[OfRow]) -> _Term:
    """`or` if True decides, `and` if False does."""

    def connect(row: Sequence[Any]) -> bool | None:
        verdict: bool | None = not deciding
        for part in parts:
            truth = part(row)
            if truth == deciding:
                return deciding
            verdict = None if truth is None else verdict
        return verdict

    return _Term(parts[0] if len(parts) == 1 else connect, "truth")


def numeric_columns(landscape: Landscape) -> list[str]:
    """The columns of a landscape's table that no function fills."""
    formulas = [columns.names[0] for columns in landscape.columns if columns.function is None]
    return [*landscape.coordinate_names, *formulas, *RESERVED_COLUMNS]
