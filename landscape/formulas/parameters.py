"""Parameters as formulas see them: exact numbers, truths, texts and lists of them."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.algebra import Value, is_condition
from branewalk.landscape.formulas.decimals import decimal_text, spelled

_RATIONAL = re.compile(r"\s*[-+]?\d{1,4000}(/0*[1-9]\d{0,3999})?\s*")
_DECIMAL = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,9})?\s*")


class _DecimalText(str):
    """A parameter that was given as a decimal, and is shown as one."""


def plain(given: Any) -> Any:
    """A parameter as TOML would hold it; a fraction is a text such as "1/2" or "0.52"."""
    if isinstance(given, (np.ndarray, np.generic)):
        return plain(given.tolist())
    if isinstance(given, (list, tuple, range)):
        return [plain(entry) for entry in given]
    if isinstance(given, str) and _RATIONAL.fullmatch(given):
        given = Fraction(given)
    if isinstance(given, (float, Decimal)):
        number = spelled(str(given))
        return int(number) if number.denominator == 1 else _DecimalText(decimal_text(number))
    if isinstance(given, (Fraction, sympy.Rational)):
        return int(given.numerator) if given.denominator == 1 else str(given)
    if not isinstance(given, (int, str)):
        raise InputError(f"expected a number, true or false, a text or a list, not {given!r}")
    return given


def as_value(parameter: Any) -> Value:
    """A plain parameter as formulas see it."""
    if isinstance(parameter, list):
        return [as_value(entry) for entry in parameter]
    if isinstance(parameter, bool):
        return sympy.true if parameter else sympy.false
    if (
        isinstance(parameter, str)
        and not isinstance(parameter, _DecimalText)
        and not _RATIONAL.fullmatch(parameter)
    ):
        return parameter
    return sympy.Rational(*Fraction(parameter).as_integer_ratio())


def replacement(default: Any, given: Any) -> Any:
    """`given` as a plain parameter, which must be of the same kind as the file's own."""
    wanted = _kind(as_value(default))
    if wanted == "a number" and isinstance(given, str) and _DECIMAL.fullmatch(given):
        given = Decimal(given)
    if _kind(as_value(plain(given))) != wanted:
        raise InputError(f"it must be {wanted}, like {default!r} in the file, not {given!r}")
    return plain(given)


def _kind(value: Value) -> str:
    if isinstance(value, (list, str)):
        return "a list" if isinstance(value, list) else "a text"
    return "true or false" if is_condition(value) else "a number"
