"""Writing a table to a file, whole or not at all, in the format that its extension names."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pandas as pd

from branewalk.analyses.tables.cells import PagedTable, rows_per_page
from branewalk.analyses.tables.destinations import check_writable, whole_file
from branewalk.analyses.tables.filters import Filter
from branewalk.analyses.tables.formats.latex import paper_columns, write_latex
from branewalk.analyses.tables.formats.lines import write_csv, write_json_lines, write_mathematica
from branewalk.analyses.tables.formats.parquet import write_parquet
from branewalk.analyses.tables.sorting import SortKey, sort_key, sorted_table
from branewalk.landscape.errors import InputError, unknown, whole_number

Writer: TypeAlias = Callable[[PagedTable, BinaryIO], object]
Names: TypeAlias = Sequence[str] | None

_WRITERS: dict[str, Writer] = {
    ".csv": write_csv,
    ".parquet": write_parquet,
    ".jsonl": write_json_lines,
    ".tex": write_latex,
    ".m": write_mathematica,
    ".wl": write_mathematica,
}


def register_format(extension: str, write: Writer) -> None:
    """Let every export write files that end in `extension`, by `write(table, file)`.

    The table has `columns`, a `title` and `rows()`. The file is open for bytes.
    """
    if not isinstance(extension, str) or not re.fullmatch(r"\.\w+", extension) or not callable(write):
        raise InputError(f"give an extension such as '.md' and a function, not {extension!r} and {write!r}")
    _WRITERS[extension.lower()] = write


def check_destination(path: Path) -> None:
    """Refuse, before any work is done, a path that cannot be written."""
    check_writable(path, _WRITERS)


def write_table(
    table: PagedTable,
    path: str | os.PathLike[str],
    where: str | None = None,
    columns: Names = None,
    limit: int | None = None,
    sort: Names = None,
    on_progress: Callable[[int], None] | None = None,
) -> int:
    """Write the chosen rows and return their number. `on_progress` hears how many have been written."""
    check_destination(path := Path(path))
    write = _WRITERS[path.suffix.lower()]
    if columns is None and write is write_latex:
        columns = paper_columns(table, [key.column for key in sort_keys(sort, table.columns)])
    chosen = select(table, where, columns, limit, sort)
    count = 0

    def counted() -> Iterator[pd.DataFrame]:
        nonlocal count
        count = 0
        for page in chosen.pages():
            count += len(page)
            yield page
            if on_progress:
                on_progress(count)

    with whole_file(path) as file:
        write(chosen._replace(pages=counted), file)
    return count


def select(
    table: PagedTable, where: str | None, columns: Names, limit: int | None = None, sort: Names = None
) -> PagedTable:
    """Some rows and columns of a table: filtered, then sorted, then cut. No page of the result is empty."""
    names = table.columns if columns is None else _choose(_listed(columns, table.columns), table.columns)
    most = None if limit is None else whole_number(limit, "the limit", 0)
    keys = sort_keys(sort, table.columns)
    if where is not None:
        keep, whole = Filter(where, table.columns), table.pages
        table = table._replace(pages=lambda: (page.loc[keep(page)] for page in whole()))
    if keys:
        table = sorted_table(_narrowed(table, [*names, *(key.column for key in keys)]), keys, most)
    source = _narrowed(table, names)

    def pages() -> Iterator[pd.DataFrame]:
        left = most
        for page in source.pages():
            if len(page := page.iloc[:left]):
                yield page
            if left is not None and (left := left - len(page)) == 0:
                return

    return source._replace(pages=pages)


def sort_keys(sort: Names, names: list[str]) -> list[SortKey]:
    """An array's name stands for all its entries."""
    keys = [sort_key(text, names) for text in _listed(sort or (), names)]
    return [key._replace(column=name) for key in keys for name in _choose([key.column], names)]


def paged(table: pd.DataFrame, title: str = "") -> PagedTable:
    table = table.set_axis(list(map(str, table.columns)), axis=1)
    if table.columns.has_duplicates or table.columns.empty:
        raise InputError("a table needs at least one column, and no two with the same name")
    size = rows_per_page(table.shape[1])
    starts = range(0, len(table), size)
    return PagedTable(list(table.columns), lambda: (table.iloc[n : n + size] for n in starts), title)


def _narrowed(table: PagedTable, names: list[str]) -> PagedTable:
    names = list(dict.fromkeys(names))
    if names == table.columns:
        return table
    return table._replace(
        columns=names, pages=lambda: (page[[x for x in names if x in page]] for page in table.pages())
    )


def _listed(wanted: Sequence[str], names: list[str]) -> list[str]:
    """Names may come in a list, or in one text with commas between them."""
    known = set(names)
    return [
        name
        for given in ([wanted] if isinstance(wanted, str) else map(str, wanted))
        for name in ([given] if given in known else filter(None, map(str.strip, given.split(","))))
    ]


def _choose(wanted: list[str], names: list[str]) -> list[str]:
    chosen, known = [], set(names)
    for name in wanted:
        indexed = name if name in known else re.sub(r"\[(\d+)\]", r"_\1", name)
        entry = re.escape(indexed) + r"(_\d+)+"
        matches = [indexed] if indexed in known else [x for x in names if re.fullmatch(entry, x)]
        if not matches:
            raise unknown("column", name, names)
        chosen += matches
    if not chosen:
        raise InputError("choose at least one column")
    return list(dict.fromkeys(chosen))
