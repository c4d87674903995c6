"""The table of vacua as DataFrames: one row for each class, sorted, with every number exact."""

import math
import re
from array import array
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from branewalk.analyses.tables.cells import LARGEST_IN_A_DOUBLE, PagedTable, cells_of, plain, rows_per_page
from branewalk.landscape.definition import RESERVED_COLUMNS, Landscape
from branewalk.landscape.formulas.reals import Real
from branewalk.landscape.objective import Row

_NUMBERS_TO_SIMPLIFY = (Fraction, Real, np.generic)
_NUMBER = re.compile(r"(-?\d+(?:\.\d*)?(?:[eE][-+]?\d{1,9})?)(?:/([1-9]\d*))?", re.ASCII)


def paged_vacua(landscape: Landscape, finds: Iterable[Sequence[Any]], title: str = "") -> PagedTable:
    """From finds that each begin with a point, its observables, a run and a step."""
    columns = [*landscape.coordinate_names, *landscape.observable_names, *RESERVED_COLUMNS]
    rows, size = cache(lambda: in_order(landscape, finds)), rows_per_page(len(columns))
    return PagedTable(
        columns,
        lambda: (_frame(landscape, rows()[n : n + size]) for n in range(0, len(rows()), size)),
        title or landscape.name,
        [landscape.presentation],
    )


def vacua_table(landscape: Landscape, finds: Iterable[Sequence[Any]]) -> pd.DataFrame:
    """The same table in one piece."""
    table = _frame(landscape, in_order(landscape, finds))
    if landscape.presentation.latex_names:
        # pandas hands these on to the tables that a user derives from this one.
        table.attrs["latex_names"] = dict(landscape.presentation.latex_names)
    return table


def in_order(landscape: Landscape, finds: Iterable[Row]) -> list[Row]:
    """By the objective, or else by the coordinates. It is quick for finds that are in order already."""
    rows = sorted(finds, key=itemgetter(0))
    return landscape.objective.best(rows, len(rows)) if landscape.objective else rows


def _frame(landscape: Landscape, rows: Sequence[Sequence[Any]]) -> pd.DataFrame:
    points: Any = [row[0] for row in rows]
    if rows and all(isinstance(point, array) and point.typecode == points[0].typecode for point in points):
        points = np.frombuffer(b"".join(points), points[0].typecode)
    points = np.asarray(points).reshape(len(rows), len(landscape.coordinates)).astype(np.int64, order="F")
    # Cells that are no list lie in a file, and are read just once.
    cells = [row[1] if isinstance(row[1], list) else list(iter(row[1])) for row in rows]
    columns = {
        name: exact_column([each[n] for each in cells]) for n, name in enumerate(landscape.observable_names)
    }
    for n, name in enumerate(RESERVED_COLUMNS, 2):
        columns[name] = pd.Series([row[n] for row in rows], dtype=np.int64)
    return pd.concat(
        [pd.DataFrame(points, columns=landscape.coordinate_names, copy=False), pd.DataFrame(columns)], axis=1
    )


def exact_column(values: Sequence[Any]) -> "pd.Series[Any]":
    """int64, float64 or bool where that loses nothing. Otherwise Python objects, which pandas does not round."""
    kinds = set(map(type, values))
    if any(issubclass(kind, _NUMBERS_TO_SIMPLIFY) for kind in kinds):
        values = [plain(x) if isinstance(x, _NUMBERS_TO_SIMPLIFY) else x for x in values]
        kinds = set(map(type, values))
    if kinds <= {int} and min(values, default=0) >= -(2**63) and max(values, default=0) < 2**63:
        return pd.Series(values, dtype=np.int64)
    # A root is a float, but a whole number in the rows where it happens to be one.
    if kinds - {type(None), int} == {float} and all(
        abs(x) <= LARGEST_IN_A_DOUBLE for x in values if type(x) is int
    ):
        return pd.Series(values, dtype=np.float64)
    # Left to itself, pandas tries to turn a long integer into a float, and overflows.
    objects = np.fromiter(values, dtype=object, count=len(values))
    return pd.Series(objects, dtype=bool if kinds == {bool} else object)


def joined(pages: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Pages as one table. pandas alone would fill the gaps in a column of integers by turning it into floats."""
    first = pages[0].dtypes if pages else None
    if first is not None and list(first.index) == columns and all(first.equals(x.dtypes) for x in pages):
        return pd.concat(pages, ignore_index=True)

    def column(name: str) -> "pd.Series[Any]":
        return exact_column([cell for page in pages for cell in cells_of(page, name)])

    return pd.DataFrame({name: column(name) for name in columns})


def numeric(table: pd.DataFrame) -> pd.DataFrame:
    """A copy in which every column of numbers has a numeric type, for `describe`, `nsmallest`, plots and the like.

    Fractions and integers beyond 64 bits are rounded to `float64`, also where they are text, as in a table that
    was read from a file. Integers with blanks among them become `Int64`.
    """
    result = table.copy()
    for name, dtype in table.dtypes.items():
        if dtype.kind == "O":
            cells = [_parsed(cell) for cell in cells_of(table, name)]  # type: ignore[arg-type]
            kinds = set(map(type, cells)) - {type(None)}
            if kinds == {int} and all(-(2**63) <= (cell or 0) < 2**63 for cell in cells):
                result[name] = pd.array(cells, dtype="Int64" if None in cells else "int64")
            elif kinds and not kinds & {str, bool}:
                result[name] = np.array(list(map(_rounded, cells)), dtype=np.float64)
    return result


def _parsed(cell: Any) -> Any:
    if isinstance(cell, str) and (match := _NUMBER.fullmatch(cell)):
        if match[2]:
            return Decimal(match[1]) / Decimal(match[2])
        return int(Decimal(cell)) if cell.lstrip("-").isdigit() else float(cell)
    return cell


def _rounded(cell: Any) -> float:
    try:
        return math.nan if cell is None else float(cell)
    except OverflowError:
        return math.inf if cell > 0 else -math.inf
