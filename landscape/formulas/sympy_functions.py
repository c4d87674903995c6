"""Functions that sympy leaves as they are written.

sympy's own `gcd` of two symbols is 1, its `Mod` simplifies wrongly, `x/y` can lose its pole, and `And`
reorders its arguments. These evaluate only once their arguments are numbers, and stay unevaluated where
they are undefined.
"""

from typing import Any, TypeAlias

import sympy
from sympy.logic.boolalg import BooleanFunction

Expression: TypeAlias = Any
"""A sympy expression or condition. sympy ships no types."""


def _numbers(*values: Expression) -> bool:
    return all(value.is_Rational for value in values)


class gcd(sympy.Function):  # type: ignore[misc]
    """The greatest common divisor of any number of integers; undefined for a fraction."""

    is_integer = True

    @classmethod
    def eval(cls, *values: Expression) -> Expression:
        return sympy.igcd(0, 0, *values) if all(value.is_Integer for value in values) else None


class mod(sympy.Function):  # type: ignore[misc]
    """Python's `a % b`."""

    is_real = True

    @classmethod
    def eval(cls, a: Expression, b: Expression) -> Expression:
        return a - b * sympy.floor(a / b) if _numbers(a, b) and b != 0 else None


class divide(sympy.Function):  # type: ignore[misc]
    """The exact quotient `a / b`, undefined where `b` is zero."""

    is_real = True

    @classmethod
    def eval(cls, a: Expression, b: Expression) -> Expression:
        return a / b if _numbers(a, b) and b != 0 else None


class where(sympy.Function):  # type: ignore[misc]
    """Python's `a if condition else b`."""

    is_real = True

    @classmethod
    def eval(cls, condition: Expression, a: Expression, b: Expression) -> Expression:
        return a if condition is sympy.true else b if condition is sympy.false else None


class Table(sympy.Atom):  # type: ignore[misc]
    """A list of integers as one sympy atom, so that a long one costs nothing to walk past."""

    entries: tuple[int, ...]

    def __new__(cls, entries: Any) -> "Table":
        table: Table = super().__new__(cls)
        table.entries = tuple(entry.__index__() for entry in entries)
        return table

    def __getnewargs__(self) -> tuple[tuple[int, ...]]:
        return (self.entries,)

    def _hashable_content(self) -> tuple[tuple[int, ...]]:
        return (self.entries,)

    def _sympystr(self, printer: object) -> str:
        return str(list(self.entries))

    _sympyrepr = _sympystr


class lookup(sympy.Function):  # type: ignore[misc]
    """`lookup(entries, i)` is entry `i` of a list of integers, counted from 0; undefined outside it."""

    is_integer = True

    def __new__(cls, table: Any, index: Expression, **options: Any) -> Any:
        return super().__new__(cls, table if isinstance(table, Table) else Table(table), index, **options)

    @classmethod
    def eval(cls, table: Table, index: Expression) -> Expression:
        inside = index.is_Integer and 0 <= index < len(table.entries)
        return sympy.Integer(table.entries[int(index)]) if inside else None


def _short_circuit(parts: tuple[Expression, ...], deciding: Expression) -> Expression:
    for part in parts:
        if part is not ~deciding:
            return deciding if part is deciding else None
    return ~deciding if parts else None


class all_of(BooleanFunction):  # type: ignore[misc]
    """Python's `and`: left to right, stopping at the first false part. `all_of()` always holds."""

    @classmethod
    def eval(cls, *parts: Expression) -> Expression:
        return _short_circuit(parts, sympy.false)


class any_of(BooleanFunction):  # type: ignore[misc]
    """Python's `or`: left to right, stopping at the first true part. `any_of()` never holds."""

    @classmethod
    def eval(cls, *parts: Expression) -> Expression:
        return _short_circuit(parts, sympy.true)


class fails(BooleanFunction):  # type: ignore[misc]
    """True where a condition is false or undefined. `Not` would be undefined there too."""


def count(*conditions: Expression) -> Expression:
    """How many of the conditions hold."""
    return sympy.Add(*(where(condition, 1, 0) for condition in conditions))


def parts_in_order(connective: Expression) -> tuple[Expression, ...]:
    """The parts of a conjunction or disjunction, in the order in which they are tried.

    sympy's `And` and `Or` forget the order, so there the parts that can be undefined come last.
    """
    if isinstance(connective, (all_of, any_of)):
        return tuple(connective.args)
    return tuple(sorted(connective.args, key=lambda part: bool(part.has(divide, mod, lookup))))


CONJUNCTIONS = (all_of, sympy.And)
DISJUNCTIONS = (any_of, sympy.Or)
