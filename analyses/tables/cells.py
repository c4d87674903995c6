"""The values that a table holds, whatever a user's function returned, and their text."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from branewalk.landscape.formulas.reals import Real
from branewalk.landscape.presentation import Presentation

Cell: TypeAlias = bool | int | Fraction | float | str | None

LARGEST_IN_A_DOUBLE = 2**53
# Some tens of megabytes: enough that the work per page is negligible beside the work per cell.
_CELLS_PER_PAGE, _MOST_ROWS_PER_PAGE = 2_000_000, 50_000
# A person takes in 13/6 or 1/1024 at a glance, and longer fractions better as decimals.
_SHORT_DENOMINATORS, _SHORT_NUMERATORS = 10**4, 10**7
_SHORT_INTEGERS = 10**20
_DIGITS_SHOWN = 6
_UNROUNDED = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_ROUNDED = Context(prec=_DIGITS_SHOWN, Emax=MAX_EMAX, Emin=MIN_EMIN)


class PagedTable(NamedTuple):
    """A table that is read a page at a time, so that its length costs no memory.

    A page may lack the columns in which all its rows are blank. `pages` starts anew at each call.
    `presentations` are those of the landscapes whose rows it holds.
    """

    columns: list[str]
    pages: Callable[[], Iterator[pd.DataFrame]]
    title: str = ""
    presentations: Sequence[Presentation] = ()

    def rows(self) -> Iterator[dict[str, Cell]]:
        """Each row as a mapping from the columns' names to plain values, with None for a blank."""
        for page in self.pages():
            for cells in zip(*(cells_of(page, name) for name in self.columns), strict=True):
                yield dict(zip(self.columns, cells, strict=True))


def rows_per_page(columns: int) -> int:
    return max(min(_CELLS_PER_PAGE // max(columns, 1), _MOST_ROWS_PER_PAGE), 1)


def plain(value: Any) -> Cell:
    """Numbers stay exact, NaN is a blank, and anything that is no number becomes text, a list as JSON."""
    if value is None or type(value) in (int, str, bool):
        return value  # type: ignore[no-any-return]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, Real):
        value = value.rounded()
    if isinstance(value, Decimal):
        value = Fraction(value) if value.is_finite() else float(value)
    if isinstance(value, Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        return top if bottom == 1 else Fraction(top, bottom)
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if value is pd.NA:
        return None
    try:
        if isinstance(value, np.ndarray):
            return plain(value.tolist())
        return _json(value) if isinstance(value, (list, tuple, dict)) else str(value)
    except Exception:
        # One odd cell must not cost the whole table.
        return f"<unprintable {type(value).__name__}>"


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(str(key))}: {_json(x)}" for key, x in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(_json, value)) + "]"
    if isinstance(value, np.ndarray):
        return _json(value.tolist())
    cell = plain(value)
    if type(cell) is int:
        return exact_text(cell)
    return json.dumps(exact_text(cell) if isinstance(cell, Fraction) else cell)


def exact_text(cell: Cell) -> str:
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
    places = bottom.bit_length()
    if bottom % 10 == 0 and bottom >= _SHORT_DENOMINATORS and pow(10, places, bottom) == 0:
        return f"{Decimal(top * 10**places // bottom).scaleb(-places, _UNROUNDED).normalize(_UNROUNDED):g}"
    return f"{exact_text(top)}/{exact_text(bottom)}"


def readable_text(cell: Cell) -> str:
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


def cells_of(page: pd.DataFrame, name: str) -> list[Any]:
    """A column's plain values; blanks if the page lacks it."""
    if name not in page:
        return [None] * len(page)
    cells = page[name].tolist()
    return cells if set(map(type, cells)) <= {int, str} else list(map(plain, cells))


def machine_integers(page: pd.DataFrame, name: str) -> Any:
    """The column as a numpy array if it is one of signed integers, which are written in bulk; else None."""
    column = page.get(name)
    in_bulk = column is not None and isinstance(column.dtype, np.dtype) and column.dtype.kind == "i"
    return column.to_numpy() if column is not None and in_bulk else None
