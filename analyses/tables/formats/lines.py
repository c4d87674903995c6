"""The formats with a line for each row: CSV, JSON Lines and Mathematica."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from branewalk.analyses.tables.cells import LARGEST_IN_A_DOUBLE, Cell, PagedTable, cells_of, exact_text
from branewalk.analyses.tables.formats.column_types import ColumnType, write_typed

Spelling: TypeAlias = Callable[[Cell], str]

_RUNS_IN_A_SPREADSHEET = re.compile(r"\s*[-=+@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)", re.ASCII)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NOT_PLAIN_ASCII = re.compile(r'[^ -~]|["\\]')
_ENTRY = re.compile(r'"(?:[^"\\]|\\.)*"|[^\[\], "]+')
_LIST_OF_INTEGERS = re.compile(r"[-\d,\[\] ]*", re.ASCII)
_WORDS = {
    "true": "True",
    "false": "False",
    "null": "Missing[]",
    "Infinity": "Infinity",
    "-Infinity": "-Infinity",
}


def write_csv(table: PagedTable, file: BinaryIO) -> None:
    file.write((",".join(map(_csv_cell, table.columns)) + "\n").encode())
    between = ["", *[","] * (len(table.columns) - 1), "\n"]
    # A line with nothing on it would not count as a row.
    cell = _csv_cell if len(table.columns) > 1 else lambda value: _csv_cell(value) or '""'
    file.writelines(_lines(table.pages(), dict.fromkeys(table.columns, cell), between))


def write_json_lines(table: PagedTable, file: BinaryIO) -> None:
    keys = [f"{',' if n else '{'}{_json_text(name)}:" for n, name in enumerate(table.columns)]

    def write(pages: Iterator[pd.DataFrame], types: dict[str, ColumnType]) -> None:
        spellings = {"object": _json_text, "float64": _json_float}
        cells: dict[str, Spelling] = {name: spellings.get(kind, json.dumps) for name, kind in types.items()}
        file.writelines(_lines(pages, cells, [*keys, "}\n"]))

    # Most readers of JSON round to a double, and JSON has no infinity.
    write_typed(
        table, file, lambda x: x < math.inf if isinstance(x, float) else x <= LARGEST_IN_A_DOUBLE, write
    )


def write_mathematica(table: PagedTable, file: BinaryIO) -> None:
    file.write(("{{" + ", ".join(map(_mathematica_text, table.columns)) + "}").encode())
    between = [",\n {", *[", "] * (len(table.columns) - 1), "}"]
    file.writelines(_lines(table.pages(), dict.fromkeys(table.columns, _mathematica_cell), between))
    file.write(b"}\n")


def _lines(
    pages: Iterable[pd.DataFrame], cells: Mapping[str, Spelling], between: Sequence[str]
) -> Iterator[Any]:
    """Each page as bytes. `between` stands before the first cell, between the cells and after the last."""
    nothing = pa.scalar("", pa.large_string())
    for page in pages:
        integers = {name for name, dtype in page.dtypes.items() if dtype == np.int64}
        kinds = {
            name: (name in integers and cell(1) == "1", mark)
            for (name, cell), mark in zip(cells.items(), between[1:], strict=True)
        }
        parts = [pa.scalar(between[0], pa.large_string())]
        for (in_bulk, mark), group in groupby(kinds, kinds.__getitem__):
            names = list(group)
            if (
                in_bulk
                and len(names) > 1
                and (texts := _small_integers(page[names].to_numpy(), mark)) is not None
            ):
                parts.append(texts)
                continue
            for name in names:
                values = page[name].to_numpy() if in_bulk else list(map(cells[name], cells_of(page, name)))
                parts += [pa.array(values).cast(pa.large_string()), pa.scalar(mark, pa.large_string())]
        lines = pc.binary_join_element_wise(*parts, nothing)
        yield pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), nothing)[0].as_buffer()


def _small_integers(numbers: NDArray[np.int64], mark: str) -> Any:
    """Each row's numbers as one text, with `mark` after each; None if they are too varied for a table of their
    spellings. With hundreds of coordinates, this is several times quicker than a text for each cell."""
    low, high = int(numbers.min()), int(numbers.max())
    if high - low > len(numbers):
        return None
    spellings = np.array([f"{number}{mark}".encode() for number in range(low, high + 1)])
    padded = spellings.take(np.subtract(numbers, low, order="C")).view(np.uint8)
    is_text = padded != 0
    ends = np.cumsum(np.count_nonzero(is_text, axis=1), dtype=np.int64)
    buffers = [None, pa.py_buffer(np.insert(ends, 0, 0)), pa.py_buffer(padded[is_text])]
    return pa.Array.from_buffers(pa.large_string(), len(numbers), buffers)


def _csv_cell(value: Cell) -> str:
    text = exact_text(value)
    if not isinstance(value, str):
        return text
    if _RUNS_IN_A_SPREADSHEET.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _json_text(value: Cell) -> str:
    return "null" if value is None else json.dumps(exact_text(value))


def _json_float(value: Any) -> str:
    return "null" if value is None else repr(float(value))


def _mathematica_cell(value: Cell) -> str:
    if isinstance(value, str):
        return _mathematica_list(value) or _mathematica_text(exact_text(value))
    if isinstance(value, float):
        return _mathematica_number(repr(value)).replace("inf", "Infinity")
    if isinstance(value, Fraction):
        return f"{exact_text(value.numerator)}/{exact_text(value.denominator)}"
    return "Missing[]" if value is None else exact_text(value)


def _mathematica_number(text: str) -> str:
    return text.lower().replace("e+", "e").replace("e", "`*^")


def _mathematica_list(text: str) -> str | None:
    """The list that the text spells in JSON, in which fractions are allowed too; None if it spells none."""

    def entry(match: re.Match[str]) -> str:
        word = json.loads(match[0]) if match[0].startswith('"') else match[0]
        if _NUMBER.fullmatch(word) and not re.search(r"/0+$|[eE][-+]?\d{5}", word):
            # A decimal in quotes is an exact fraction, and one without is a float.
            return _mathematica_number(word) if word == match[0] else _mathematica_cell(Fraction(word))
        return _WORDS[word] if word == match[0] else _mathematica_text(word)

    if not text.startswith("["):
        return None
    try:
        json.loads(_ENTRY.sub(" 0 ", text))
        if _LIST_OF_INTEGERS.fullmatch(text) and not re.search(r"\d-|-\D", text):
            return text.replace("[", "{").replace("]", "}")
        return re.sub(rf"{_ENTRY.pattern}|[\[\]]", lambda x: {"[": "{", "]": "}"}.get(x[0]) or entry(x), text)
    except (ValueError, KeyError, RecursionError):
        return None


def _mathematica_text(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        code = ord(match[0])
        return "\\" + (match[0] if match[0] in '"\\' else f":{code:04x}" if code < 2**16 else f"|{code:06x}")

    return f'"{_NOT_PLAIN_ASCII.sub(escape, text)}"'
