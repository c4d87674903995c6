"""Formulas on many points at once, in numpy's integers, for the exact check.

A value is an array of numerators over one constant denominator. Each carries a bound on its size, and a
formula whose bound passes 64 bits, or that could be undefined, is left to Python's own integers.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import sympy
from sympy.core.relational import Relational

from branewalk.landscape.arrays import Integers
from branewalk.landscape.formulas import sympy_functions as functions
from branewalk.landscape.formulas.sympy_functions import Expression

if TYPE_CHECKING:
    from branewalk.landscape.definition import Landscape

_LARGEST = 2**63 - 1
_SHORTEST_MATRIX_PRODUCT = 16  # terms, from which one matrix product is quicker than a sum
_COMPARISONS = {
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}


class Sheet:
    """Points with a row for each coordinate, and the definitions that have been worked out on them."""

    def __init__(self, points: Integers) -> None:
        self.coordinates = np.ascontiguousarray(points.T)
        self.known: dict[Expression, Any] = {}


Compute: TypeAlias = Callable[[Sheet], Any]


class Term(NamedTuple):
    """`compute` gives the numerators, none larger than `bound`, or a single one that all points share."""

    compute: Compute
    bound: int
    denominator: int = 1


class _LeftToPython(Exception):
    pass


class ArrayFormulas:
    """Get it as `landscape.derived(ArrayFormulas)`. The points must lie within the ranges."""

    def __init__(self, landscape: "Landscape") -> None:
        self._landscape = landscape
        self._terms: dict[Expression, Term | None] = {}

    def term(self, formula: Expression) -> Term | None:
        """None if numpy cannot be trusted with it."""
        if formula not in self._terms:
            try:
                self._terms[formula] = self._build(formula)
            except (_LeftToPython, RecursionError):
                self._terms[formula] = None
        return self._terms[formula]

    def _part(self, formula: Expression) -> Term:
        if (term := self.term(formula)) is None:
            raise _LeftToPython
        return term

    def _build(self, formula: Expression) -> Term:
        if formula in self._landscape.position:
            place = self._landscape.position[formula]
            return Term(lambda sheet: sheet.coordinates[place], max(map(abs, self._landscape.ranges[place])))
        if formula.is_Symbol:
            return self._definition(formula)
        if formula.is_Rational:
            return _constant(formula.p, formula.q)
        if formula is sympy.true or formula is sympy.false:
            return Term(lambda sheet: np.bool_(bool(formula)), 1)
        if formula.is_Add:
            return self._sum(formula.args)
        if formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
            base, times = self._part(formula.base), int(formula.exp)
            return _apply(lambda x: x**times, [base], base.bound**times, base.denominator**times)
        return _operation(formula, [self._part(argument) for argument in formula.args])

    def _definition(self, symbol: Expression) -> Term:
        term = self._part(self._landscape.definitions[symbol])

        def once(sheet: Sheet) -> Any:
            if symbol not in sheet.known:
                sheet.known[symbol] = term.compute(sheet)
            return sheet.known[symbol]

        return term._replace(compute=once)

    def _sum(self, summands: Sequence[Expression]) -> Term:
        position, parts = self._landscape.position, []
        pairs = {summand: summand.as_coeff_Mul() for summand in summands}
        linear = [x for x in summands if pairs[x][0].is_Integer and pairs[x][1] in position]
        if len(linear) >= _SHORTEST_MATRIX_PRODUCT:
            bound = _checked(sum(abs(pairs[x][0].p) * max(self._part(pairs[x][1]).bound, 1) for x in linear))
            places = np.array([position[pairs[x][1]] for x in linear])
            factors = np.array([pairs[x][0].p for x in linear], dtype=np.int64)
            parts = [Term(lambda sheet: np.einsum("i,ij->j", factors, sheet.coordinates[places]), bound)]
            done = set(linear)
            summands = [x for x in summands if x not in done]
        parts = _over_one_denominator([*parts, *map(self._part, summands)])
        return _fold(operator.add, parts, sum(part.bound for part in parts), parts[0].denominator)


def _operation(formula: Expression, parts: list[Term]) -> Term:
    if isinstance(formula, functions.CONJUNCTIONS):
        return _fold(operator.and_, parts or [Term(lambda sheet: np.True_, 1)], 1)
    if isinstance(formula, functions.DISJUNCTIONS):
        return _fold(operator.or_, parts or [Term(lambda sheet: np.False_, 1)], 1)
    if isinstance(formula, sympy.Not):
        return _apply(np.logical_not, parts, 1)
    if isinstance(formula, Relational):
        return _apply(_COMPARISONS[formula.rel_op], _over_one_denominator(parts), 1)
    if formula.is_Mul:
        bound, denominator = (
            math.prod(max(x.bound, 1) for x in parts),
            math.prod(x.denominator for x in parts),
        )
        return _fold(operator.mul, parts, bound, denominator)
    if isinstance(formula, sympy.Abs):
        return _apply(np.abs, parts, parts[0].bound, parts[0].denominator)
    if isinstance(formula, sympy.sign):
        return _apply(np.sign, parts, 1)
    if isinstance(formula, (sympy.floor, sympy.ceiling)):
        sign, divisor = 1 if isinstance(formula, sympy.floor) else -1, _checked(parts[0].denominator)
        return _apply(lambda x: sign * (sign * x // divisor), parts, parts[0].bound)
    if isinstance(formula, functions.gcd) and all(x.denominator == 1 for x in parts):
        return _fold(np.gcd, [_constant(0, 1), *parts], max(x.bound for x in parts))
    if isinstance(formula, (sympy.Max, sympy.Min)):
        parts, extreme = (
            _over_one_denominator(parts),
            np.maximum if isinstance(formula, sympy.Max) else np.minimum,
        )
        return _fold(extreme, parts, max(x.bound for x in parts), parts[0].denominator)
    if isinstance(formula, functions.where):
        a, b = _over_one_denominator(parts[1:])
        return _apply(np.where, [parts[0], a, b], max(a.bound, b.bound), a.denominator)
    if isinstance(formula, functions.mod) and formula.args[1].is_Rational and formula.args[1] != 0:
        a, b = _over_one_denominator(parts)
        return _apply(operator.mod, [a, b], b.bound, b.denominator)
    raise _LeftToPython


def _checked(bound: int) -> int:
    if bound > _LARGEST:
        raise _LeftToPython
    return bound


def _constant(numerator: int, denominator: int) -> Term:
    bound, value = _checked(abs(numerator)), np.int64(numerator)
    return Term(lambda sheet: value, bound, denominator)


def _apply(function: Callable[..., Any], parts: list[Term], bound: int, denominator: int = 1) -> Term:
    computes = [part.compute for part in parts]
    return Term(lambda sheet: function(*[each(sheet) for each in computes]), _checked(bound), denominator)


def _fold(function: Callable[[Any, Any], Any], parts: list[Term], bound: int, denominator: int = 1) -> Term:
    computes = [part.compute for part in parts]
    return Term(
        lambda sheet: reduce(function, (each(sheet) for each in computes)), _checked(bound), denominator
    )


def _over_one_denominator(parts: list[Term]) -> list[Term]:
    common = math.lcm(*(part.denominator for part in parts))
    return [
        part
        if (factor := common // part.denominator) == 1
        else _fold(operator.mul, [_constant(factor, 1), part], factor * part.bound, common)
        for part in parts
    ]
