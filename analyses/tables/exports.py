"""Writing a table to a file, whole or not at all, in the format that its extension names."""

import os
import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

import pandas as pd

from branewalk.analyses.tables.cells import PagedTable, rows_per_page
from branewalk.analyses.tables.destinations import check_writable, whole_file
from branewalk.analyses.tables.filters import Filter
from branewalk.landscape.errors import InputError, unknown, whole_number

_WRITERS = {
    ".csv": ("lines", "write_csv"),
    ".parquet": ("parquet", "write_parquet"),
    ".jsonl": ("lines", "write_json_lines"),
    ".tex": ("latex", "write_latex"),
    ".m": ("lines", "write_mathematica"),
    ".wl": ("lines", "write_mathematica"),
}


def check_destination(path: Path) -> None:
    """Refuse, before any work is done, a path that cannot be written."""
    check_writable(path, _WRITERS)


def write_table(
    table: pd.DataFrame | PagedTable,
    path: str | os.PathLike[str],
    *,
    where: str | None = None,
    columns: Sequence[str] | None = None,
    limit: int | None = None,
    title: str = "",
) -> int:
    """Write CSV, Parquet, JSON Lines, LaTeX or a Mathematica list, and return the number of rows.

    `where` keeps the rows that meet a condition such as "higgs >= 2 and sin2_theta < 1/3", and `limit` the
    first of those. In `columns`, an array's name stands for all its entries. `title` heads a LaTeX table.
    """
    path = Path(path)
    check_destination(path)
    chosen = select(table if isinstance(table, PagedTable) else _paged(table, title), where, columns, limit)
    count = 0

    def counted() -> Iterator[pd.DataFrame]:
        nonlocal count
        count = 0
        for page in chosen.pages():
            count += len(page)
            yield page

    module, function = _WRITERS[path.suffix.lower()]
    write = getattr(import_module(f"branewalk.analyses.tables.formats.{module}"), function)
    with whole_file(path) as file:
        write(chosen._replace(pages=counted), file)
    return count


def select(
    table: PagedTable, where: str | None, columns: Sequence[str] | None, limit: int | None = None
) -> PagedTable:
    """Some rows and columns of a table. No page of the result is empty."""
    keep = None if where is None else Filter(where, table.columns)
    names = table.columns if columns is None else _choose(columns, table.columns)
    most = None if limit is None else whole_number(limit, "the limit", 0)

    def pages() -> Iterator[pd.DataFrame]:
        left = most
        for page in table.pages():
            page = (page.loc[keep(page)] if keep else page).iloc[:left]
            if len(page):
                yield page if columns is None else page[[name for name in names if name in page]]
            if left is not None and (left := left - len(page)) == 0:
                return

    return PagedTable(names, pages, table.title)


def _paged(table: pd.DataFrame, title: str) -> PagedTable:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"expected a DataFrame, such as result.vacua, not {type(table).__name__}")
    table = table.set_axis(list(map(str, table.columns)), axis=1)
    if table.columns.has_duplicates or table.columns.empty:
        raise InputError("a table needs at least one column, and no two with the same name")
    size = rows_per_page(table.shape[1])
    starts = range(0, len(table), size)
    return PagedTable(list(table.columns), lambda: (table.iloc[n : n + size] for n in starts), title)


def _choose(wanted: Sequence[str], names: list[str]) -> list[str]:
    chosen = []
    for given in [wanted] if isinstance(wanted, str) else wanted:
        for name in [given] if given in names else filter(None, map(str.strip, given.split(","))):
            entry = re.compile(re.escape(name) + r"(_\d+)+")
            matches = [name] if name in names else list(filter(entry.fullmatch, names))
            if not matches:
                raise unknown("column", name, names)
            chosen += matches
    if not chosen:
        raise InputError("choose at least one column")
    return list(dict.fromkeys(chosen))
