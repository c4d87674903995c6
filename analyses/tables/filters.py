"""A condition on a table's rows. It is interpreted in exact arithmetic, and never run as code."""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import pandas as pd

from branewalk.analyses.tables.cells import cells_of
from branewalk.landscape.errors import InputError, unknown

Term: TypeAlias = Callable[[Sequence[Any]], Any]

_LONGEST = 10_000
_MOST_BITS = 100_000
_WORDS = {"true": True, "false": False}
_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|`([^`]*)`""")


def _power(base: Any, exponent: Any) -> Fraction:
    base = Fraction(base)
    if exponent % 1 or abs(exponent) * (base.numerator * base.denominator).bit_length() > _MOST_BITS:
        raise InputError("an exponent must be a small whole number")
    return base ** int(exponent)  # type: ignore[no-any-return]


_ARITHMETIC: dict[object, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: Fraction(a) / b,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    "abs": abs,
    "min": min,
    "max": max,
}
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


class Filter:
    """A blank cell or a zero divisor makes a comparison unknown. Only rows that surely pass are kept."""

    def __init__(self, text: str, columns: Sequence[str]) -> None:
        self._text, self._columns = text, columns
        self._used: list[str] = []
        self._aliases: dict[str, str] = {}
        if len(text) > _LONGEST:
            raise InputError(f"the filter is past the limit of {_LONGEST:,} characters")
        self._source = _QUOTED.sub(self._alias, text).strip().replace("−", "-")
        try:
            self._test = self._condition(ast.parse(self._source, mode="eval").body)
        except InputError as error:
            raise self._error(error) from None
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._error(
                'write a condition such as "x == 2 and y < 1/3", and an unusual column name in `backticks`'
            ) from None

    def __call__(self, page: pd.DataFrame) -> list[bool]:
        rows = zip(*(cells_of(page, name) for name in self._used), range(len(page)), strict=True)
        try:
            return [bool(self._test(row)) for row in rows]
        except (InputError, TypeError, OverflowError, RecursionError) as error:
            raise self._error(error) from None

    def _error(self, cause: object) -> InputError:
        return InputError(f"the filter {self._text[:200]!r}: {cause}")

    def _alias(self, match: re.Match[str]) -> str:
        alias = f"_quoted_column_{len(self._aliases)}"
        self._aliases[alias] = match[2]
        return match[1] or alias

    def _condition(self, node: ast.expr) -> Term:
        term = self._term(node)

        def truth(row: Sequence[Any]) -> bool | None:
            value = term(row)
            if value is None or isinstance(value, bool):
                return value
            raise InputError(f"{ast.unparse(node)} is no condition; compare it with something")

        return truth

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=float()):
                return self._decimal(ast.get_source_segment(self._source, node) or "")
            case ast.Constant(value=int() | str() as value):
                return lambda row: value
            case ast.Name(id=word) if word in _WORDS and word not in self._columns:
                return lambda row: _WORDS[word]
            case ast.Name() | ast.Subscript():
                return self._column(self._name(node))
            case ast.BoolOp(op=connective, values=parts):
                return _connect(isinstance(connective, ast.Or), list(map(self._condition, parts)))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                inner = self._condition(operand)
                return lambda row: None if (truth := inner(row)) is None else not truth
            case ast.Compare(left, [ast.Is() | ast.IsNot() as sign], [ast.Constant(value=None)]):
                cell = self._term(left)
                return lambda row: (cell(row) is None) == isinstance(sign, ast.Is)
            case ast.Compare(left, signs, rights):
                return _connect(False, list(map(self._compare, [left, *rights], signs, rights)))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return self._calculate(type(sign), [left, right])
            case ast.UnaryOp(sign, operand) if type(sign) in _ARITHMETIC:
                return self._calculate(type(sign), [operand])
            case ast.Call(ast.Name(id=function), arguments, []) if function in _ARITHMETIC:
                return self._calculate(function, arguments)
        raise InputError(
            f"{ast.unparse(node)} is not allowed; use columns, numbers, quoted text, + - * / // % **, "
            "comparisons, in, is None, and, or, not, abs, min and max"
        )

    @staticmethod
    def _decimal(digits: str) -> Term:
        if re.search(r"e[-+]?[\d_]{4}", digits.lower()):
            raise InputError(f"the exponent of {digits} is too large")
        number = Fraction(digits)
        return lambda row: number

    def _name(self, node: ast.expr) -> str:
        """`q[0]` is the column `q_0`."""
        match node:
            case ast.Name(id=name):
                return self._aliases.get(name, name)
            case ast.Subscript(array, ast.Constant(value=int() as index)):
                return f"{self._name(array)}_{index}"
        raise InputError(f"{ast.unparse(node)} is no column")

    def _column(self, name: str) -> Term:
        if name not in self._columns:
            raise unknown("column", name, self._columns)
        if name not in self._used:
            self._used.append(name)
        return operator.itemgetter(self._used.index(name))

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Term:
        if isinstance(right, (ast.List, ast.Tuple, ast.Set)) and isinstance(sign, (ast.In, ast.NotIn)):
            among = isinstance(sign, ast.In)
            each = [self._compare(left, ast.Eq() if among else ast.NotEq(), item) for item in right.elts]
            return _connect(among, each)
        if type(sign) not in _COMPARISONS:
            raise InputError("`is` goes only with None; compare values with ==")
        first, second, holds = self._term(left), self._term(right), _COMPARISONS[type(sign)]

        def compare(row: Sequence[Any]) -> Any:
            a, b = first(row), second(row)
            if a is None or b is None:
                return None
            if isinstance(a, str) != isinstance(b, str):
                raise InputError(f"it compares text with a number: {a!r} and {b!r}")
            # A function's 0.1 is meant to equal the filter's 0.1.
            return holds(float(a), float(b)) if type(a) is float or type(b) is float else holds(a, b)

        return compare

    def _calculate(self, operation: object, operands: Sequence[ast.expr]) -> Term:
        terms, function = list(map(self._term, operands)), _ARITHMETIC[operation]

        def calculate(row: Sequence[Any]) -> Any:
            values = [term(row) for term in terms]
            if str in map(type, values):
                raise InputError(f"arithmetic needs numbers, not {values}")
            try:
                return None if None in values else function(*values)
            except ZeroDivisionError:
                return None

        return calculate


def _connect(deciding: bool, parts: list[Term]) -> Term:
    """`or` if True decides, `and` if False does."""

    def connect(row: Sequence[Any]) -> bool | None:
        verdict: bool | None = not deciding
        for part in parts:
            truth = part(row)
            if truth == deciding:
                return deciding
            verdict = None if truth is None else verdict
        return verdict

    return parts[0] if len(parts) == 1 else connect
