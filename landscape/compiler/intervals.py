"""Interval arithmetic in floats, on many points at once, for formulas that integers cannot follow.

Every result is widened by more than its rounding error, so the exact value lies between the two ends. Whatever
cannot be bounded, such as a quotient by an interval around zero, gets the ends -inf and inf.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
import sympy

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.compiler.circuit import fits_machine
from branewalk.landscape.compiler.emitting import tabulate
from branewalk.landscape.compiler.lowering import Lowering
from branewalk.landscape.definition import Landscape
from branewalk.landscape.formulas import sympy_functions as functions
from branewalk.landscape.formulas.sympy_functions import Expression

# numpy's exp, log and power are right to a few parts in 1e16. A root's rounded exponent adds up to 1e-13.
_RELATIVE_ERROR, _ABSOLUTE_ERROR = 2.0**-42, 1e-300
_RISING = {sympy.floor: np.floor, sympy.ceiling: np.ceil, sympy.sign: np.sign, functions.exp: np.exp}


class Interval(NamedTuple):
    low: Reals
    high: Reals


def enclose(landscape: Landscape, formula: Expression, points: Integers) -> Interval:
    """Ends between which the formula's value lies at each point where it is defined."""
    with np.errstate(all="ignore"):
        return _Enclosures(landscape, points).of(formula)


class _Enclosures:
    def __init__(self, landscape: Landscape, points: Integers) -> None:
        self._landscape, self._points = landscape, points
        self._done: dict[Expression, Interval] = {}

    def of(self, formula: Expression) -> Interval:
        if formula not in self._done:
            self._done[formula] = self._enclose(formula)
        return self._done[formula]

    def _enclose(self, formula: Expression) -> Interval:
        landscape = self._landscape
        if formula.is_Rational or formula is sympy.pi:
            return _hull(np.full(len(self._points), float(formula)))
        if formula in landscape.position:
            return _hull(self._points[:, landscape.position[formula]].astype(float))
        if formula in landscape.definitions:
            return self.of(landscape.definitions[formula])
        if isinstance(formula, (functions.gcd, functions.mod, functions.lookup)):
            return self._by_circuit(formula)
        if isinstance(formula, functions.where):
            test, a, b = (
                self._by_circuit(functions.where(formula.args[0], 1, 0)),
                *map(self.of, formula.args[1:]),
            )
            either = np.minimum(a.low, b.low), np.maximum(a.high, b.high)
            return Interval(*np.where(test.low > 0.5, a, np.where(test.high < 0.5, b, either)))
        return _operation(formula, [self.of(part) for part in formula.args])

    def _by_circuit(self, formula: Expression) -> Interval:
        """Operations that jump need exact arguments."""
        value = self._landscape.derived(Lowering).value(formula)
        if not (fits_machine(value.top) and fits_machine(value.bottom)):
            return _hull(np.full(len(self._points), np.nan))
        table = tabulate([value.top, value.bottom], dict(enumerate(self._points.T)), len(self._points))
        return _hull(table[:, 0] / table[:, 1])


def _operation(formula: Expression, parts: list[Interval]) -> Interval:
    first = parts[0]
    if formula.is_Add:
        return reduce(lambda a, b: _hull(a.low + b.low, a.high + b.high), parts)
    if formula.is_Mul:
        return reduce(_product, parts)
    if isinstance(formula, functions.divide):
        low, high = parts[1]
        return _product(first, _hull(1 / low, np.where((low > 0) | (high < 0), 1 / high, np.nan)))
    if isinstance(formula, (sympy.Max, sympy.Min)):
        return Interval(*(np.max if isinstance(formula, sympy.Max) else np.min)(parts, axis=0))
    if isinstance(formula, sympy.Abs):
        return _size(first)
    if formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
        return _hull(*(end ** int(formula.exp) for end in (_size(first) if formula.exp.is_even else first)))
    if formula.is_Pow:
        return _hull(*(np.where(first.low > 0, a, np.nan) ** b for a in first for b in parts[1]))
    if isinstance(formula, functions.root):
        return _hull(*(np.maximum(end, 0) ** (1 / int(formula.args[1])) for end in first))
    if isinstance(formula, functions.log):
        return _hull(*(np.log(np.maximum(end, 0)) for end in first))
    return _hull(*map(_RISING[type(formula)], first))


def _size(x: Interval) -> Interval:
    return Interval(np.maximum(np.maximum(x.low, -x.high), 0), np.maximum(-x.low, x.high))


def _product(a: Interval, b: Interval) -> Interval:
    return _hull(*(x * y for x in a for y in b))


def _hull(*values: Reals) -> Interval:
    """The least interval around some rounded values. One that is NaN, or an end that overflowed, says nothing."""
    low, high = reduce(np.minimum, values), reduce(np.maximum, values)
    low = low - (abs(low) * _RELATIVE_ERROR + _ABSOLUTE_ERROR)
    high = high + (abs(high) * _RELATIVE_ERROR + _ABSOLUTE_ERROR)
    return Interval(np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high))
