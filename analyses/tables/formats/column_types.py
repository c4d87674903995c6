"""One type for each column, for the formats whose readers need that."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, BinaryIO, Literal, TypeAlias

import pandas as pd

from branewalk.analyses.tables.cells import LARGEST_IN_A_DOUBLE, PagedTable, cells_of, machine_integers

ColumnType: TypeAlias = Literal["int64", "Int64", "boolean", "float64", "object"]
"""As pandas names them. An `object` column is written as text, which keeps its numbers exact."""
Fits: TypeAlias = Callable[[int | float], bool]

_BLANK = type(None)


class _LateType(Exception):
    """A page holds a value that its column's type cannot."""


def write_typed(
    table: PagedTable,
    file: BinaryIO,
    fits: Fits,
    write: Callable[[Iterator[pd.DataFrame], dict[str, ColumnType]], None],
) -> None:
    """Call `write(pages, types)`. A number counts as text unless it `fits` the format.

    The types are guessed from the first page. If a later one needs others, writing starts again with those.
    """
    kinds: dict[str, set[Any]] = {name: set() for name in table.columns}

    def types_after(page: pd.DataFrame) -> dict[str, ColumnType]:
        for name, seen in kinds.items():
            seen.update(_kinds(page, name, fits))
        return {name: _type(seen) for name, seen in kinds.items()}

    def checked(pages: Iterator[pd.DataFrame], types: dict[str, ColumnType]) -> Iterator[pd.DataFrame]:
        for page in pages:
            if types_after(page) != types:
                for rest in pages:
                    types_after(rest)
                raise _LateType
            yield page

    while True:
        pages = table.pages()
        first = next(pages, pd.DataFrame())
        types = types_after(first)
        try:
            return write(chain([first] if len(first) else [], checked(pages, types)), types)
        except _LateType:
            file.seek(0)
            file.truncate()


def _kinds(page: pd.DataFrame, name: str, fits: Fits) -> set[Any]:
    numbers = machine_integers(page, name)
    cells = (
        cells_of(page, name) if numbers is None or not len(page) else [int(numbers.min()), int(numbers.max())]
    )
    kinds: set[Any] = set(map(type, cells))
    for kind in kinds & {int, float}:
        size = max(abs(x) for x in cells if type(x) is kind)
        kinds.add(str if not fits(size) else "long" if kind is int and size > LARGEST_IN_A_DOUBLE else kind)
    return kinds


def _type(seen: set[Any]) -> ColumnType:
    filled = seen - {_BLANK}
    if filled <= {int, "long"}:
        return "Int64" if _BLANK in seen else "int64"
    return "boolean" if filled == {bool} else "float64" if filled <= {int, float} else "object"
