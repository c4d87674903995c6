"""What a formula may be made of. Anything else is refused when it is stated."""

from collections.abc import Container
from fractions import Fraction

import sympy
from sympy.core.relational import Relational

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.sympy_functions import (
    CONJUNCTIONS,
    DISJUNCTIONS,
    Expression,
    divide,
    gcd,
    lookup,
    mod,
    where,
)

MAX_EXPONENT = 64

_ARITHMETIC = (
    *(sympy.Add, sympy.Mul, sympy.Pow, sympy.Abs, sympy.Max, sympy.Min),
    *(sympy.floor, sympy.ceiling, sympy.sign, gcd, mod, divide),
)
_CONNECTIVES = (*CONJUNCTIONS, *DISJUNCTIONS, sympy.Not)
_REPLACEMENTS = {
    "Mod": "sympy simplifies `%` and Mod wrongly; write branewalk.mod(a, b)",
    "Piecewise": "write branewalk.where(condition, a, b) for Piecewise",
    "Float": "it holds a float; write an exact fraction such as sympy.Rational(1, 2)",
    "ComplexInfinity": "it divides by zero",
}


def checked_number(value: object, known: Container[Expression], place: str) -> Expression:
    """`value` as a sympy expression in the `known` symbols."""
    if isinstance(value, Fraction):
        return sympy.Rational(value.numerator, value.denominator)
    if not isinstance(value, sympy.Basic):
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise InputError(f"{place}: expected an exact number or a sympy expression, not {value!r}")
        return sympy.Integer(value.__index__())
    _check_number(value, known, place)
    return value


def checked_condition(value: object, known: Container[Expression], place: str) -> Expression:
    """`value`, which must be a sympy condition on the `known` symbols."""
    if isinstance(value, bool) or value is sympy.true or value is sympy.false:
        raise InputError(
            f"{place} arrived as a plain {bool(value)}, so it was decided before any point was seen. Write "
            "Eq(a, b) and Ne(a, b) for == and !=, and branewalk.gcd for sympy's gcd. If it is meant to be "
            "constant, write all_of() for always or any_of() for never."
        )
    _check_condition(value, known, place)
    return value


def _check_condition(value: Expression, known: Container[Expression], place: str) -> None:
    if isinstance(value, Relational):
        for side in value.args:
            _check_number(side, known, place)
    elif isinstance(value, _CONNECTIVES):
        for part in value.args:
            _check_condition(part, known, place)
    elif value is not sympy.true and value is not sympy.false:
        raise InputError(f"{place}: expected a condition such as Eq(a, b) or a <= b, not {value!r}")


def _check_number(value: Expression, known: Container[Expression], place: str) -> None:
    operands = value.args
    if isinstance(value, sympy.Symbol):
        if value not in known:
            raise InputError(f"{place}: {value} is not a coordinate or a definition of this landscape")
    elif isinstance(value, where):
        _check_condition(operands[0], known, place)
        operands = operands[1:]
    elif isinstance(value, lookup):
        operands = operands[1:]
    elif isinstance(value, sympy.Pow) and value.exp.is_Rational:
        if value.exp < 0:
            raise InputError(f"{place}: sympy can cancel the pole of `a / b`; write branewalk.divide(a, b)")
        if not value.exp.is_Integer or value.exp > MAX_EXPONENT:
            raise InputError(f"{place}: the exponent {value.exp} is no whole number up to {MAX_EXPONENT}")
    elif not isinstance(value, (sympy.Rational, *_ARITHMETIC)):
        fix = _REPLACEMENTS.get(type(value).__name__, f"{value} is no exact arithmetic on integers")
        raise InputError(f"{place}: {fix}")
    for operand in operands:
        _check_number(operand, known, place)
