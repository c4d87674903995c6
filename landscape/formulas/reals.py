"""Irrational numbers, such as sqrt(2) or exp(-3*pi), that compare exactly.

A `Real` remembers how it was made. To compare two, their difference is enclosed in an interval, with more and
more digits, until the interval lies on one side of zero. Rational results are plain ints and Fractions.
"""

import math
import numbers
import sys
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache, total_ordering
from typing import Any, TypeAlias

from mpmath import libmp
from mpmath.ctx_iv import MPIntervalContext
from sympy import integer_nthroot

from branewalk.landscape.errors import InputError

Number: TypeAlias = "int | Fraction | Real"
Interval: TypeAlias = Any

# No interval can show that sqrt(2)*sqrt(8) is 4, so numbers that agree to the last of these count as equal.
_PRECISIONS = (80, 320, 4096)  # bits
_LARGEST_ARGUMENT_OF_EXP = 10**6  # the result has 434,000 digits, which a table can still hold


class _Atom:
    """One irrational operation on some numbers. Atoms that were made in the same way are equal."""

    def __init__(self, operation: str, *arguments: Any) -> None:
        self.operation, self.arguments = operation, arguments
        keys = [x.key if isinstance(x, Real) else x for x in arguments]
        self._key = (operation, frozenset(keys) if operation == "product" else tuple(keys))
        self._hash = hash(self._key)
        self._intervals: dict[int, Interval] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _Atom, (self.operation, *self.arguments)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Atom) and self._key == other._key

    def interval(self, bits: int) -> Interval:
        if bits not in self._intervals:
            context, slack = _context(bits)
            self._intervals[bits] = (
                self._enclose(context, *(_interval(x, bits) for x in self.arguments)) * slack
            )
        return self._intervals[bits]

    def _enclose(self, context: Any, x: Interval = None, y: Interval = None) -> Interval:
        match self.operation:
            case "pi":
                return +context.pi
            case "product":
                return x * y
            case "power":
                return x ** self.arguments[1]
            case "exp":
                return context.exp(x) if x.b < 2 * _LARGEST_ARGUMENT_OF_EXP else context.mpf([0, "inf"])
        # The argument is known to be positive, even if its interval is too wide to show it.
        positive = x if x.a > 0 else context.mpf([0, x.b])
        if self.operation == "log":
            return context.log(positive)
        return context.sqrt(positive) if self.arguments[1] == 2 else context.exp(context.log(positive) / y)


@cache
def _context(bits: int) -> tuple[Any, Interval]:
    """Interval arithmetic of our own, and a factor that covers the last digits of mpmath's functions."""
    context = MPIntervalContext()
    context.prec = bits
    return context, 1 + context.mpf([-8, 8]) / 2**bits


def _interval(number: Number, bits: int) -> Interval:
    if isinstance(number, Real):
        terms = (_interval(factor, bits) * atom.interval(bits) for atom, factor in number.terms.items())
        return sum(terms, start=_interval(number.constant, bits))
    top = _context(bits)[0].mpf(number.numerator)
    return top if number.denominator == 1 else top / number.denominator


@total_ordering
class Real:
    """`constant` plus rational multiples of atoms. Equal atoms cancel, which settles most ties at once."""

    def __init__(self, terms: dict[_Atom, int | Fraction], constant: int | Fraction = 0) -> None:
        self.terms, self.constant = terms, constant

    @property
    def key(self) -> tuple[Any, ...]:
        return self.constant, frozenset(self.terms.items())

    def _enclosures(self) -> Iterator[tuple[Any, Any]]:
        """Ever closer ends, as mpmath's raw floats. Long rationals get as many more digits as they have."""
        for bits in _PRECISIONS:
            yield _interval(self, bits)._mpi_
        longest = max(max(abs(x.numerator), x.denominator) for x in (self.constant, *self.terms.values()))
        if more := longest.bit_length() // _PRECISIONS[1] * _PRECISIONS[1]:
            yield _interval(self, _PRECISIONS[-1] + 2 * more)._mpi_

    def sign(self) -> int:
        for low, high in self._enclosures():
            if libmp.mpf_sign(low) > 0 or libmp.mpf_sign(high) < 0:
                return int(libmp.mpf_sign(low))
        return 0

    def _nearest(self) -> Any:
        """The nearest number with a float's 53 bits, and an exponent of any size."""
        for ends in self._enclosures():
            low, high = (libmp.mpf_pos(end, sys.float_info.mant_dig, libmp.round_nearest) for end in ends)
            if low == high:
                return low
        return low if self.sign() else libmp.fzero

    def rounded(self) -> float | Decimal:
        """For a table: the nearest float, or a Decimal of 16 digits if it is too large or small for one."""
        nearest = self._nearest()
        number: float = libmp.to_float(nearest)
        fits = nearest == libmp.fzero or sys.float_info.min <= abs(number) < math.inf
        return number if fits else Decimal(libmp.to_str(nearest, 16))

    def __float__(self) -> float:
        return float(self.rounded())

    def __repr__(self) -> str:
        return str(self.rounded()).lower()

    def __hash__(self) -> int:
        return hash(float(self))

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, (numbers.Real, Real)) or not _is_finite(other):
            return False
        return other is self or sign(self - other) == 0

    def __lt__(self, other: "Number | float") -> bool:
        return sign(self - other) < 0 if _is_finite(other) else other > 0

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Real):
            return Real(self.terms, self.constant + _rational(other))
        terms = dict(self.terms)
        for atom, factor in other.terms.items():
            terms[atom] = terms.get(atom, 0) + factor
            if not terms[atom]:
                del terms[atom]
        constant = self.constant + other.constant
        return Real(terms, constant) if terms else constant

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Real):
            return _made("product", self, other)
        if not (other := _rational(other)):
            return 0
        return Real({atom: factor * other for atom, factor in self.terms.items()}, self.constant * other)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: int) -> Any:
        if exponent != int(exponent):
            return exp(log(self) * exponent)
        if exponent < 0 and not self:
            raise ZeroDivisionError
        return _made("power", self, int(exponent)) if exponent else 1

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return self * self.sign()

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (other if isinstance(other, Real) else Fraction(other)) ** -1

    def __rtruediv__(self, other: Any) -> Any:
        return self**-1 * other

    def __mod__(self, other: Any) -> Any:
        return self - other * math.floor(self / other)

    def __rmod__(self, other: Any) -> Any:
        return other - self * math.floor(other / self)

    def __floor__(self) -> int:
        for ends in self._enclosures():
            if libmp.mpf_lt(libmp.mpf_sub(ends[1], ends[0], 53), libmp.fhalf):
                nearest = int(libmp.to_int(ends[0], libmp.round_nearest))
                return nearest - (self < nearest)
        raise InputError(f"{self} is too large to round to a whole number")

    def __ceil__(self) -> int:
        return -math.floor(-self)  # type: ignore[no-any-return]


def _made(operation: str, *arguments: Number) -> Real:
    return Real({_Atom(operation, *arguments): 1})


def _rational(value: Any) -> int | Fraction:
    return value if isinstance(value, (int, Fraction)) else Fraction(value)


def _is_finite(value: object) -> bool:
    return not isinstance(value, float) or math.isfinite(value)


def sign(x: Number) -> int:
    return x.sign() if isinstance(x, Real) else (x > 0) - (x < 0)


def root(x: Number, degree: int) -> Number:
    """The positive root. Like `log`, it raises ArithmeticError outside its domain."""
    if (side := sign(x)) < 0:
        raise ArithmeticError
    if side and not isinstance(x, Real):
        top, bottom = (_whole_root(part, degree) for part in (x.numerator, x.denominator))
        if top**degree == x.numerator and bottom**degree == x.denominator:
            return top if bottom == 1 else Fraction(top, bottom)
    return _made("root", x, degree) if side else 0


def _whole_root(number: int, degree: int) -> int:
    return math.isqrt(number) if degree == 2 else int(integer_nthroot(number, degree)[0])


def exp(x: Number) -> Number:
    if x < -_LARGEST_ARGUMENT_OF_EXP or sign(x - _LARGEST_ARGUMENT_OF_EXP) > 0:
        raise InputError(f"the argument of exp is past the limit of ±{_LARGEST_ARGUMENT_OF_EXP:,}")
    return _made("exp", x) if x else 1


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise ArithmeticError
    return _made("log", x) if x != 1 else 0


PI = _made("pi")
