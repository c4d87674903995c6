"""The cells of a user's table as values."""

import re
from decimal import Decimal
from fractions import Fraction

from branewalk.analyses.tables.cells import Cell, exact_text
from branewalk.landscape.errors import InputError

_TYPESET = str.maketrans("−–‐′’″", "---''\"")
_GUARDED = re.compile(r"'(\s*[-=+@]|.*[^']$)", re.DOTALL)
_WHOLE = re.compile(r"[-+]?(\d{1,300}|\d{1,15}[.,]0+)")
_SCIENTIFIC = re.compile(r"[-+]?\d(?:[.,](\d{1,30}))?[eE]\+?(\d\d?)")
_THOUSAND_OR_ONE = re.compile(r"[-+]?[1-9]\d{0,2}[.,]000")
_NUMBER = r"[-+]?(?:\d+/0*[1-9]\d*|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,5})?)"
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d{1,5})?")
_TOKEN = re.compile(rf"({_NUMBER})|([^\s,;\"+])")
_POWER_OF_TEN = re.compile(r"(?<=\d)\s*[x×*·]\s*10\s*(?:\^|\*\*)\s*[({]?([-+]?\d+)[)}]?")
_TIMES = re.compile(r"(?<=[)\d\s])x(?=[\s(\w])|[*·⊗]")
_BRACKETS = str.maketrans("[{⟨]}⟩", "((()))")
_UNDEFINED = ("nan", "none", "null", "n/a", "na", "-", "--", "—")
_FLOAT_ERROR = Fraction(1, 10**14)


def clean(cell: str) -> str:
    """Without typeset minus signs and primes, or the apostrophe that keeps a spreadsheet from running a cell."""
    text = cell.strip().translate(_TYPESET)
    return text[1:] if _GUARDED.match(text) else text


def coordinate(text: str, column: str) -> int:
    """A whole number, unless a spreadsheet may have changed it."""
    if _THOUSAND_OR_ONE.fullmatch(text):
        raise InputError(f"{column} is {text!r}, which may or may not mean thousands; write plain digits")
    # With fewer digits than places, or more places than a float holds, it may have been rounded.
    if (match := _SCIENTIFIC.fullmatch(text)) and int(match[2]) <= min(14, len(match[1] or "")):
        value = Fraction(text.replace(",", "."))
        if value.denominator == 1:
            return value.numerator
    if not _WHOLE.fullmatch(text):
        found = f"{text[:40]!r}" if text else "blank"
        raise InputError(f"{column} is {found}; write a whole number in plain digits")
    return int(re.split("[.,]", text)[0])


def with_plain_integers(line: str) -> str:
    """Where a spreadsheet has written 4 as 4.0 or 4E+00."""
    return re.sub(r"(?<![\w.])(\d+)(?:\.00?|(?:\.0+)?[eE]\+?00?)(?![\w.])", r"\1", line)


def entries(text: str) -> list[str]:
    """What stands between the brackets and separators of a list."""
    # A spreadsheet may write -8 as (8), so that stays whole, and is no number.
    return re.findall(r"\(\d+\)|[^\s,;|&\"()\[\]{}×]+", re.sub(r"(?<=\))\s*[xX*·⊗]\s*(?=\()", " ", text))


def could_be_data(line: str, dimension: int) -> bool:
    """Whether a line is mostly numbers, or has enough of them in a row to be a point or a part of one."""
    kinds = "".join("n" if re.fullmatch(_NUMBER, clean(x).strip("()")) else "w" for x in entries(line))
    return kinds.count("n") > kinds.count("w") or "n" * min(max(dimension, 2), 4) in kinds


def agrees(text: str, value: Cell) -> bool:
    """Whether `text` states `value`, whatever its brackets, separators, letter case and sign for times.

    A decimal is right if it is the value rounded to its last digit.
    """
    actual = exact_text(value)
    if text == actual:
        return True
    text = _POWER_OF_TEN.sub(r"e\1", text.casefold())
    if value is None or not actual:
        return text in _UNDEFINED
    if isinstance(value, bool):
        return text in (actual.casefold(), str(int(value)))
    if re.fullmatch(_NUMBER, actual):
        if text.startswith("("):
            return False
        text = text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text
    ours, theirs = _tokens(clean(actual).casefold()), _tokens(text)
    return len(ours) == len(theirs) and all(
        _same_number(stated, number, isinstance(value, float)) if number and stated else mark == other
        for (number, mark), (stated, other) in zip(ours, theirs, strict=True)
    )


def _tokens(text: str) -> list[tuple[str, str]]:
    """Each is a number or another mark. The brackets around a flat list do not count."""
    text = _TIMES.sub("×", text.translate(_BRACKETS))
    flat = re.fullmatch(r"\(([^()]+)\)", text)
    return _TOKEN.findall(flat[1] if flat else text)


def _same_number(stated: str, actual: str, is_float: bool) -> bool:
    exact = _fraction(actual)
    slack = abs(exact) * _FLOAT_ERROR if is_float else Fraction(0)
    if "." in stated or "e" in stated:
        last_digit = Fraction(10) ** int(Decimal(stated).as_tuple().exponent)
        slack = max(last_digit / 2, abs(exact) * _FLOAT_ERROR)
    return abs(_fraction(stated) - exact) <= slack


def _fraction(text: str) -> Fraction:
    """By way of `Decimal`, which takes any number of digits."""
    top, _, bottom = text.partition("/")
    return Fraction(Decimal(top)) / Fraction(Decimal(bottom or 1))
