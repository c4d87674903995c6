"""Rational formulas that are close to irrational ones, such as a sum with the coefficients sqrt(2) and pi."""

import math
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import sympy

from branewalk.landscape.compiler.lowering import Lowering
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas import sympy_functions as functions
from branewalk.landscape.formulas.sympy_functions import Expression

_BITS = 58  # of a table's largest entry
_LONGEST_TABLE = 1024  # an exact value takes about 0.1 ms


class Approximant(NamedTuple):
    """Where the original is defined, `formula` is within `error` of it, and its size is at most `magnitude`."""

    formula: Expression
    magnitude: Fraction
    error: Fraction


def approximant(landscape: Landscape, formula: Expression) -> Approximant | None:
    """None unless the irrational parts each depend on one coordinate at most, and are added or multiplied."""
    lowering = landscape.derived(Lowering)
    value = lowering.value(formula)
    if not lowering.is_irrational(formula):
        return Approximant(formula, Fraction(value.top.magnitude, max(value.bottom.low, 1)), Fraction(0))
    if formula in landscape.definitions:
        return approximant(landscape, landscape.definitions[formula])
    is_power = formula.is_Pow and formula.exp.is_Integer and formula.exp > 0
    arguments = [formula.base] * int(formula.exp) if is_power else factors(formula)
    if formula.is_Add or len(arguments) > 1:
        parts = [approximant(landscape, part) for part in (formula.args if formula.is_Add else arguments)]
        if all(parts):
            formulas, magnitudes, errors = zip(*filter(None, parts), strict=True)
            if formula.is_Add:
                return Approximant(sympy.Add(*formulas), Fraction(sum(magnitudes)), Fraction(sum(errors)))
            return reduce(_product, filter(None, parts))
    return _tabulated(landscape, formula, value.top.support)


def factors(formula: Expression) -> list[Expression]:
    """The factors of a product, or of a quotient by a constant. Any other formula is its own only factor."""
    is_quotient = isinstance(formula, functions.divide) and not formula.args[1].free_symbols
    if is_quotient and formula.args[0].free_symbols:
        return [formula.args[0], functions.divide(1, formula.args[1])]
    return list(formula.args) if formula.is_Mul else [formula]


def _product(a: Approximant, b: Approximant) -> Approximant:
    error = a.magnitude * b.error + b.magnitude * a.error + a.error * b.error
    return Approximant(a.formula * b.formula, a.magnitude * b.magnitude, error)


def _tabulated(landscape: Landscape, formula: Expression, support: int) -> Approximant | None:
    i, exact = max(support.bit_length() - 1, 0), landscape.exact
    low, high = landscape.ranges[i] if support else [landscape.ranges[0][0]] * 2
    if support.bit_count() > 1 or high - low >= _LONGEST_TABLE:
        return None
    corner = [end for end, _ in landscape.ranges]
    try:
        points = ([*corner[:i], x, *corner[i + 1 :]] for x in range(low, high + 1))
        values = [exact.evaluator(formula)(exact.values(point)) or 0 for point in points]
        unit = Fraction(2) ** (math.frexp(max(abs(float(value)) for value in values))[1] - _BITS)
        entries = [math.floor(value / unit) for value in values]
    except (InputError, OverflowError):
        return None
    entry = functions.lookup(entries, landscape.coordinates[i] - low) if support else entries[0]
    return Approximant(entry * sympy.Rational(unit), max(map(abs, entries)) * unit, unit)
