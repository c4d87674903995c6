"""What a formula may be made of. Anything else is refused when it is stated."""

import operator
from collections.abc import Container
from fractions import Fraction

import numpy as np
import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.decimals import spelled
from branewalk.landscape.formulas.sympy_functions import (
    CONJUNCTIONS,
    DISJUNCTIONS,
    IRRATIONAL,
    Expression,
    as_written,
    divide,
    exp,
    gcd,
    log,
    lookup,
    mod,
    root,
    where,
)

MAX_EXPONENT = 64

_ARITHMETIC = (
    *(sympy.Add, sympy.Mul, sympy.Pow, sympy.Abs, sympy.Max, sympy.Min),
    *(sympy.floor, sympy.ceiling, sympy.sign, gcd, mod, divide, where, lookup),
    *(sympy.exp, sympy.log, *IRRATIONAL),
)
_CONNECTIVES = (*CONJUNCTIONS, *DISJUNCTIONS, sympy.Not)
_REPLACEMENTS = {
    "Mod": "sympy simplifies `%` and Mod wrongly; write branewalk.mod(a, b)",
    "Piecewise": "write branewalk.where(condition, a, b) for Piecewise",
    "Float": 'it holds a float, which sympy may have rounded; write the formula as text, such as "x < 0.1"',
    "ComplexInfinity": "it divides by zero",
}


def checked_number(value: object, known: Container[Expression], place: str) -> Expression:
    """`value` as a sympy expression in the `known` symbols."""
    if isinstance(value, (Fraction, float)):
        return sympy.Rational(*(spelled(value) if isinstance(value, float) else value).as_integer_ratio())
    if not isinstance(value, sympy.Basic):
        refuse_constant(value, place)
        if not hasattr(value, "__index__"):
            raise InputError(
                f"{place}: expected a text, an exact number or a sympy expression, not {value!r}"
            )
        return sympy.Integer(value.__index__())
    return _number(value, known, place)


def checked_condition(value: object, known: Container[Expression], place: str) -> Expression:
    """`value`, which must be a sympy condition on the `known` symbols."""
    refuse_constant(value, place)
    return _condition(value, known, place)


def refuse_constant(value: object, place: str) -> None:
    if isinstance(value, (bool, np.bool_, BooleanAtom)):
        raise InputError(
            f"{place} arrived as a plain {bool(value)}, so Python or sympy decided it before any point was "
            'seen. Write the condition as text, such as "x != y", or use Eq(a, b) and Ne(a, b) for == and !=. '
            "If it is meant to be constant, write all_of() for always or any_of() for never."
        )


def _condition(value: Expression, known: Container[Expression], place: str) -> Expression:
    if isinstance(value, Relational):
        return _rebuilt(value, [_number(side, known, place) for side in value.args])
    if isinstance(value, _CONNECTIVES):
        return _rebuilt(value, [_condition(part, known, place) for part in value.args])
    if not isinstance(value, BooleanAtom):
        raise InputError(f'{place}: expected a condition such as "a == b" or a <= b, not {value!r}')
    return value


def _number(value: Expression, known: Container[Expression], place: str) -> Expression:
    """The value, with our own functions in place of sympy's roots, exponentials and logarithms."""
    if isinstance(value, sympy.Symbol):
        if value not in known:
            raise InputError(f"{place}: {value} is not a coordinate or a definition of this landscape")
        return value
    if value is sympy.E:
        return exp(1)
    if not isinstance(value, (sympy.Rational, *_ARITHMETIC)):
        refuse_constant(value, f"{place}: a part")
        fix = _REPLACEMENTS.get(type(value).__name__, f"{value} is no exact arithmetic on integers")
        raise InputError(f"{place}: {fix}")
    parts = [_number(part, known, place) for part in value.args[isinstance(value, (where, lookup)) :]]
    if isinstance(value, where):
        parts.insert(0, _condition(value.args[0], known, place))
    elif isinstance(value, lookup):
        parts.insert(0, value.args[0])
    elif isinstance(value, (sympy.exp, sympy.log)):
        return exp(*parts) if isinstance(value, sympy.exp) else log(parts[0])
    elif value.is_Pow and value.exp.is_Rational:
        return _power(value, parts[0], place)
    elif value.is_Pow and parts[1].has(*IRRATIONAL):
        return exp(parts[1] * log(parts[0]))
    return _rebuilt(value, parts)


def _power(value: Expression, base: Expression, place: str) -> Expression:
    exponent = value.exp
    if exponent < 0 and base.free_symbols:
        raise InputError(f"{place}: sympy can cancel the pole of `a / b`; write branewalk.divide(a, b)")
    if abs(exponent) > MAX_EXPONENT:
        raise InputError(f"{place}: the exponent {exponent} is past the limit of {MAX_EXPONENT}")
    if exponent.is_Integer and exponent >= 0:
        return _rebuilt(value, [base, exponent])
    power = (base if exponent.is_Integer else root(base, exponent.q)) ** abs(exponent.p)
    return divide(1, power) if exponent < 0 else power


def _rebuilt(value: Expression, parts: list[Expression]) -> Expression:
    return value if all(map(operator.is_, parts, value.args)) else as_written(type(value), *parts)
