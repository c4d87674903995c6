"""The values that a table holds, whatever a user's function returned, and their text."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from branewalk.landscape.formulas.decimals import exact_text as exact_text
from branewalk.landscape.formulas.decimals import readable_text as readable_text
from branewalk.landscape.formulas.reals import Real
from branewalk.landscape.presentation import Presentation

Cell: TypeAlias = bool | int | Fraction | float | str | None

LARGEST_IN_A_DOUBLE = 2**53
# Some tens of megabytes: enough that the work per page is negligible beside the work per cell.
_CELLS_PER_PAGE, _MOST_ROWS_PER_PAGE = 2_000_000, 50_000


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
