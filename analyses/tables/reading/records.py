"""The formats that say for themselves where each cell begins and ends."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from branewalk.analyses.tables.cells import exact_text, plain
from branewalk.landscape.errors import InputError

_MATHEMATICA_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\(\*.*?\*\)|[{},]|[^\s{},"]+|"', re.DOTALL)
_MATHEMATICA_ESCAPE = re.compile(r"\\(?::([\da-fA-F]{4})|\|(0[\da-fA-F]{5})|(.))", re.DOTALL)
_MATHEMATICA_WORDS = {"Missing[]": "", "Null": "", "Infinity": "inf", "-Infinity": "-inf"}


class Record(NamedTuple):
    """`place` is where the row stands, such as "line 7"."""

    place: str
    titles: tuple[str, ...]
    cells: list[str]


def frame_records(frame: pd.DataFrame) -> Iterator[Record]:
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    return _records(list(map(str, frame.columns)), rows)


def parquet_records(path: Path) -> Iterator[Record]:
    import pyarrow.parquet

    with path.open("rb") as binary:
        table = pyarrow.parquet.ParquetFile(binary)
        rows = (row.values() for batch in table.iter_batches(4096) for row in batch.to_pylist())
        yield from _records(table.schema_arrow.names, rows)


def _records(titles: Sequence[str], rows: Iterable[Iterable[Any]]) -> Iterator[Record]:
    header = tuple(titles)
    for number, row in enumerate(rows, 1):
        if any(cells := [exact_text(plain(cell)) for cell in row]):
            yield Record(f"row {number}", header, cells)


def json_records(lines: Iterable[str]) -> Iterator[Record]:
    """Each line has keys of its own."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            # Pairs in a tuple show a key that is given twice, and numbers as text keep their digits.
            pairs = json.loads(line, parse_float=str, parse_int=str, object_pairs_hook=tuple)
        except (ValueError, RecursionError):
            pairs = None
        if not isinstance(pairs, tuple):
            raise InputError(f'line {number}: expected one JSON object, such as {{"x": 1}}')
        yield Record(f"line {number}", tuple(key for key, _ in pairs), [_text(x) for _, x in pairs])


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return "{" + ",".join(f"{key}:{_text(x)}" for key, x in value) + "}"
    return "[" + ",".join(map(_text, value)) + "]" if isinstance(value, list) else exact_text(value)


def mathematica_records(text: str) -> Iterator[Record] | None:
    """The rows of a list whose first entry is a list of names; None if the text is no such list."""
    if not re.match(r'(\s|\(\*.*?\*\))*+\{\s*\{\s*"', text, re.DOTALL):
        return None
    open_lists: list[list[Any]] = [[]]
    for token in _MATHEMATICA_TOKEN.findall(text):
        if token == "{":
            open_lists.append([])
        elif token == "}" and len(open_lists) > 1:
            closed = open_lists.pop()
            open_lists[-1].append(_text(closed) if len(open_lists) > 2 else closed)
        elif token not in (",", ";") and not token.startswith("(*"):
            open_lists[-1].append(_mathematica_atom(token))
    if (
        len(open_lists) > 1
        or len(open_lists[0]) > 1
        or not all(isinstance(x, list) for x in open_lists[0][0])
    ):
        raise InputError("expected one Mathematica list of lists, with braces that match")
    titles, *rows = open_lists[0][0]
    return _records(titles, rows)


def _mathematica_atom(token: str) -> str:
    if token.startswith('"'):
        return _MATHEMATICA_ESCAPE.sub(lambda x: x[3] or chr(int(x[1] or x[2], 16)), token[1:-1])
    return _MATHEMATICA_WORDS.get(token, re.sub(r"`[\d.]*", "", token).replace("*^", "e"))
