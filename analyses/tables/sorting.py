"""Sorting a table of any length. Only the keys are held in memory; the rows wait in a temporary file."""

import pickle
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from branewalk.analyses.tables.cells import PagedTable, cells_of, rows_per_page
from branewalk.analyses.tables.vacua import exact_column, joined
from branewalk.landscape.errors import InputError

_KEY = re.compile(
    r"([-+]?)\s*(?:abs\((.+)\)|\|(.+)\||(.+?))(?:[\s:]+(?:(desc)|asc)(?:ending)?)?", re.IGNORECASE
)


class SortKey(NamedTuple):
    column: str
    descending: bool = False
    absolute: bool = False

    def __str__(self) -> str:
        name = f"|{self.column}|" if self.absolute else self.column
        return f"{'largest' if self.descending else 'smallest'} {name}"


def sort_key(text: str, columns: Sequence[str]) -> SortKey:
    """From `higgs`, `-higgs`, `higgs desc` or `abs(higgs)`."""
    match = None if text in columns else _KEY.fullmatch(text)
    if match is None:
        return SortKey(text)
    sign, inside, between_bars, bare, descending = match.groups()
    return SortKey((inside or between_bars or bare).strip(), sign == "-" or bool(descending), bare is None)


def sorted_table(table: PagedTable, keys: Sequence[SortKey], limit: int | None) -> PagedTable:
    """The first `limit` rows. Numbers come before text and blanks last, and ties keep their order."""

    def pages() -> Iterator[pd.DataFrame]:
        places = _places(table, keys)
        count = len(places) if limit is None else min(limit, len(places))
        size = rows_per_page(len(table.columns))
        # Each page is cut up by the sorted pages to which its rows belong.
        pieces: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        with tempfile.TemporaryFile() as file:
            for number, piece in _pieces(table, places, count, size):
                data = pickle.dumps(piece, pickle.HIGHEST_PROTOCOL)
                pieces[number].append((file.tell(), file.write(pa.compress(data, "lz4")), len(data)))
            for number in sorted(pieces):
                parts = []
                for start, length, unpacked in pieces[number]:
                    file.seek(start)
                    parts.append(pickle.loads(pa.decompress(file.read(length), unpacked, "lz4")))
                order = np.argsort(np.concatenate([part.index for part in parts]))
                yield joined(parts, table.columns).take(order)

    return table._replace(pages=pages)


def _places(table: PagedTable, keys: Sequence[SortKey]) -> NDArray[np.int64]:
    """Where each row stands once the table is sorted."""
    columns: list[list[Any]] = [[] for _ in keys]
    for page in table.pages():
        for key, cells in zip(keys, columns, strict=True):
            cells += cells_of(page, key.column)
    order = list(range(len(columns[0])))
    for key, cells in reversed(list(zip(keys, columns, strict=True))):
        numbers = [i for i in order if cells[i] is not None and not isinstance(cells[i], str)]
        texts = [i for i in order if isinstance(cells[i], str)]
        if key.absolute and texts:
            raise InputError(f"{key.column} holds text, which has no absolute value to sort by")
        if key.absolute:
            cells = [None if cell is None else abs(cell) for cell in cells]
        for part in (numbers, texts):
            part.sort(key=cells.__getitem__, reverse=key.descending)
        order = [*numbers, *texts, *(i for i in order if cells[i] is None)]
    return np.argsort(np.array(order, dtype=np.int64))


def _pieces(
    table: PagedTable, places: NDArray[np.int64], count: int, size: int
) -> Iterator[tuple[int, pd.DataFrame]]:
    """Parts of pages, indexed by their rows' places, each with the number of its sorted page."""
    start = 0
    for page in table.pages():
        own, start = places[start : start + len(page)], start + len(page)
        if len(own) < len(page):
            raise InputError("the table grew while it was sorted; try again")
        page = page.set_axis(own).loc[own < count]
        for name in [str(name) for name, dtype in page.dtypes.items() if dtype.kind == "O"]:
            # Whatever a user's function returned, its plain value can be pickled.
            page[name] = exact_column(cells_of(page, name)).astype(object).set_axis(page.index)
        yield from page.groupby(page.index.to_numpy() // size)
