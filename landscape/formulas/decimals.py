"""Decimals as users write and read them. One that is written is exactly the fraction that it spells."""

import math
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any

from branewalk.landscape.errors import InputError

MAX_DIGITS = 4000  # Python refuses to print an integer of more than 4,300
# A person takes in 13/6 or 1/1024 at a glance, and longer fractions better as decimals.
_SHORT_DENOMINATORS, _SHORT_NUMERATORS = 10**4, 10**7
_SHORT_INTEGERS = 10**20
_DIGITS_SHOWN = 6
_UNROUNDED = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_ROUNDED = Context(prec=_DIGITS_SHOWN, Emax=MAX_EMAX, Emin=MIN_EMIN)


class SpelledFloat(float):
    """A float that remembers all the digits that were typed. TOML is read with it."""

    text: str

    def __new__(cls, text: str) -> "SpelledFloat":
        number = super().__new__(cls, text)
        number.text = text.replace("_", "")
        return number

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.text,)

    def __repr__(self) -> str:
        return self.text


def spelled(decimal: str | float) -> Fraction:
    """The fraction that a decimal spells. A float spells what Python prints for it, so 0.1 is 1/10."""
    number = Decimal(str(decimal))
    if not number.is_finite():
        raise InputError(f"{decimal} is no finite number")
    _, digits, exponent = number.as_tuple()
    if max(len(digits) + max(int(exponent), 0), -int(exponent)) >= MAX_DIGITS:
        raise InputError(f"the number {number:.3g} is past the limit of {MAX_DIGITS:,} digits")
    return Fraction(number)


def with_fractions(value: Any) -> Any:
    """The value, with each decimal that was read from text as a Fraction, also inside lists and tables."""
    if isinstance(value, list):
        return [with_fractions(entry) for entry in value]
    if isinstance(value, dict):
        return {key: with_fractions(entry) for key, entry in value.items()}
    return spelled(value) if isinstance(value, SpelledFloat) else value


def decimal_text(number: Fraction) -> str:
    """All the digits of a fraction whose decimal expansion ends."""
    places = number.denominator.bit_length()
    return f"{Decimal(int(number * 10**places)).scaleb(-places, _UNROUNDED).normalize(_UNROUNDED):g}"


def exact_text(cell: object) -> str:
    """Text that loses nothing, and that `Fraction` reads back if the cell is a number."""
    if isinstance(cell, str):
        # Half of a surrogate pair has no UTF-8.
        return cell if cell.isascii() else cell.encode(errors="backslashreplace").decode()
    if type(cell) is int:
        # `str` refuses an integer of more than 4,300 digits.
        return str(cell) if abs(cell) < _SHORT_INTEGERS else f"{Decimal(cell):f}"
    if not isinstance(cell, Fraction):
        return "" if cell is None else str(cell)
    top, bottom = cell.as_integer_ratio()
    if bottom % 10 == 0 and bottom >= _SHORT_DENOMINATORS and pow(10, bottom.bit_length(), bottom) == 0:
        return decimal_text(cell)
    return f"{exact_text(top)}/{exact_text(bottom)}"


def readable_text(cell: object) -> str:
    """For people: a short number exactly, and any other rounded to six digits."""
    if isinstance(cell, float) and math.isfinite(cell):
        exact = Fraction(repr(cell))
    elif isinstance(cell, (int, Fraction)) and not _is_short(cell):
        exact = Fraction(cell)
    else:
        return exact_text(cell)
    rounded = _ROUNDED.divide(exact.numerator, exact.denominator)
    # A rounded number keeps its final zeros, since without them it would seem exact.
    rounded = rounded.normalize(_ROUNDED) if rounded == exact else rounded
    return f"{rounded:f}" if -4 <= rounded.adjusted() < _DIGITS_SHOWN - 1 else f"{rounded:e}"


def _is_short(number: int | Fraction) -> bool:
    if number.denominator == 1:
        return abs(number.numerator) < _SHORT_INTEGERS
    return number.denominator < _SHORT_DENOMINATORS and abs(number.numerator) < _SHORT_NUMERATORS
