"""The formats with a line for each row: CSV, JSON Lines and Mathematica."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from branewalk.analyses.tables.cells import Cell, PagedTable, cells_of, machine_integers

_LARGEST_IN_A_DOUBLE = 2**53
_RUNS_IN_A_SPREADSHEET = re.compile(r"\s*[-=+@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)", re.ASCII)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_RATIONAL = re.compile(r"-?\d+(/[1-9]\d*)?", re.ASCII)
_NOT_PLAIN_ASCII = re.compile(r'[^ -~]|["\\]')


def write_csv(table: PagedTable, file: BinaryIO) -> None:
    file.write((",".join(map(_csv_cell, table.columns)) + "\n").encode())
    between = ["", *[","] * (len(table.columns) - 1), "\n"]
    # A line with nothing on it would not count as a row.
    cell = _csv_cell if len(table.columns) > 1 else lambda value: _csv_cell(value) or '""'
    file.writelines(_lines(table, cell, between))


def write_json_lines(table: PagedTable, file: BinaryIO) -> None:
    keys = [f"{',' if n else '{'}{_json_cell(name)}:" for n, name in enumerate(table.columns)]
    file.writelines(_lines(table, _json_cell, [*keys, "}\n"]))


def write_mathematica(table: PagedTable, file: BinaryIO) -> None:
    file.write(("{{" + ", ".join(map(_mathematica_text, table.columns)) + "}").encode())
    file.writelines(_lines(table, _mathematica_cell, [",\n {", *[", "] * (len(table.columns) - 1), "}"]))
    file.write(b"}\n")


def _lines(table: PagedTable, cell: Callable[[Cell], str], between: Sequence[str]) -> Iterator[Any]:
    """Each page as bytes. `between` stands before the first cell, between the cells and after the last."""
    nothing, *marks = (pa.scalar(text, pa.large_string()) for text in ("", *between))
    for page in table.pages():
        parts = [marks[0]]
        for name, mark in zip(table.columns, marks[1:], strict=True):
            parts += [_texts(page, name, cell), mark]
        lines = pc.binary_join_element_wise(*parts, nothing)
        yield pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), nothing)[0].as_buffer()


def _texts(page: pd.DataFrame, name: str, cell: Callable[[Cell], str]) -> Any:
    numbers = machine_integers(page, name)
    if numbers is not None and max(-int(numbers.min()), int(numbers.max())) <= _LARGEST_IN_A_DOUBLE:
        return pa.array(numbers).cast(pa.large_string())
    return pa.array(list(map(cell, cells_of(page, name))), pa.large_string())


def _csv_cell(value: Cell) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    if _RUNS_IN_A_SPREADSHEET.match(value) and not _NUMBER.fullmatch(value):
        value = "'" + value
    return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value


def _json_cell(value: Cell) -> str:
    """Most readers of JSON round to a double, so what that would change is written as text."""
    if isinstance(value, int):
        return json.dumps(value if abs(value) <= _LARGEST_IN_A_DOUBLE else str(value))
    return json.dumps(str(value) if isinstance(value, Fraction) or value in (math.inf, -math.inf) else value)


def _mathematica_cell(value: Cell) -> str:
    if isinstance(value, str):
        is_list = _is_list_of_rationals(value)
        return value.replace("[", "{").replace("]", "}") if is_list else _mathematica_text(value)
    if isinstance(value, float):
        return repr(value).replace("e+", "e").replace("e", "`*^").replace("inf", "Infinity")
    return "Missing[]" if value is None else str(value)


def _is_list_of_rationals(text: str) -> bool:
    if not re.fullmatch(r"\[[-\d/,\[\] ]*", text, re.ASCII):
        return False
    try:
        json.loads(_RATIONAL.sub(" 0 ", text))
    except (ValueError, RecursionError):
        return False
    return True


def _mathematica_text(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        code = ord(match[0])
        return "\\" + (match[0] if match[0] in '"\\' else f":{code:04x}" if code < 2**16 else f"|{code:06x}")

    return f'"{_NOT_PLAIN_ASCII.sub(escape, text)}"'
