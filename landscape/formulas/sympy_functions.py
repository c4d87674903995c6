"""Functions that sympy leaves as they are written.

sympy's own `gcd` of two symbols is 1, its `Mod` simplifies wrongly, `x/y` can lose its pole, and `And`
reorders its arguments. These evaluate only once their arguments are numbers, and stay unevaluated where
they are undefined.
"""

import sys
from typing import Any, TypeAlias

import sympy
from sympy.logic.boolalg import BooleanFunction

from branewalk.landscape.errors import InputError

Expression: TypeAlias = Any
"""A sympy expression or condition. sympy ships no types."""


_OF_POLYNOMIALS = ("gcd", "lcm", "gcd_list", "lcm_list", "cofactors")


class Symbol(sympy.Symbol):  # type: ignore[misc]
    """A coordinate or a definition. It keeps sympy's name, by which sympy sorts the terms of a formula."""

    def _sympystr(self, printer: object) -> str:
        # sympy's gcd and lcm take a symbol for a polynomial's variable, and their result shows no trace of
        # the mistake. But they first sort the variables by their printed names, which brings them here.
        frame = sys._getframe(1)
        while frame.f_back and str(frame.f_back.f_globals.get("__name__")).startswith("sympy."):
            frame = frame.f_back
        if (name := frame.f_code.co_name) in _OF_POLYNOMIALS:
            raise InputError(
                f"sympy's {name} works on polynomials, where gcd(x, y) is 1 and lcm(x, y) is x*y. Write "
                'branewalk.gcd(x, y), or a text such as "gcd(x, y) == 1" or "lcm(x, y) <= 12".'
            )
        return str(self.name)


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


class root(sympy.Function):  # type: ignore[misc]
    """`root(x, n)` is the n-th root, so `root(x, 2)` is the square root; undefined where `x` is negative."""

    is_real = True

    @classmethod
    def eval(cls, x: Expression, degree: Expression) -> Expression:
        if x.is_Rational and x >= 0:
            (top, exact), (bottom, also) = (sympy.integer_nthroot(part, int(degree)) for part in (x.p, x.q))
            return sympy.Rational(top, bottom) if exact and also else None
        return None


class exp(sympy.Function):  # type: ignore[misc]
    """The exponential. sympy's own would turn `exp(log(x))` into `x`, also where that is negative."""

    is_real = True

    @classmethod
    def eval(cls, x: Expression) -> Expression:
        return sympy.S.One if x is sympy.S.Zero else None


class log(sympy.Function):  # type: ignore[misc]
    """The natural logarithm; undefined unless `x` is positive."""

    is_real = True

    @classmethod
    def eval(cls, x: Expression) -> Expression:
        return sympy.S.Zero if x is sympy.S.One else None


IRRATIONAL = (root, exp, log, type(sympy.pi))


def as_written(kind: Any, *arguments: Expression) -> Expression:
    return kind(*arguments, evaluate=False)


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
    return tuple(sorted(connective.args, key=lambda part: bool(part.has(divide, mod, lookup, root, log))))


CONJUNCTIONS = (all_of, sympy.And)
DISJUNCTIONS = (any_of, sympy.Or)
