"""Decimals as users write them. Each is exactly the fraction that it spells."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from branewalk.landscape.errors import InputError

MAX_DIGITS = 4000  # Python refuses to print an integer of more than 4,300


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
