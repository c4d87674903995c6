"""The values that a table holds, whatever a user's function returned."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from branewalk.analyses.tables.reading import as_text

Cell: TypeAlias = bool | int | Fraction | float | str | None


class PagedTable(NamedTuple):
    """A table that is read a page at a time, so that its length costs no memory.

    A page holds rows of one landscape, and lacks the columns that only other landscapes have.
    """

    columns: list[str]
    pages: Callable[[], Iterator[pd.DataFrame]]
    title: str = ""


def rows_per_page(columns: int) -> int:
    return max(min(4_000_000 // max(columns, 1), 50_000), 1)


def plain(value: Any) -> Cell:
    """Numbers stay exact, NaN is a blank, and anything that is no number becomes text, a list as JSON."""
    if value is None or type(value) in (int, str, bool):
        return value  # type: ignore[no-any-return]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        return top if bottom == 1 else Fraction(top, bottom)
    if isinstance(value, float):
        return None if math.isnan(value) else value
    return None if value is pd.NA else as_text(value)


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
