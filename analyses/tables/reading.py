"""Tables that users bring: ours, typed from a paper, or saved by a spreadsheet. Cells stay text."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.moves import flatten

if TYPE_CHECKING:
    import pandas as pd

Line: TypeAlias = tuple[str, list[str]]
"""Where a row stands, such as "line 7", and its cells."""

_SEPARATORS = ",;\t| "
_LINES_ABOVE_HEADER = 200
_TYPESET = str.maketrans("−–‐", "---")
_WHOLE = re.compile(r"[-+]?(\d{1,300}|\d{1,15}[.,]0+)")
_BLANK_OR_RULE = re.compile(r"(:?[-=]{3}[-=:+ ]*|```)?")
_SCIENTIFIC = re.compile(r"[-+]?\d(?:[.,](\d{1,30}))?[eE]\+?(\d\d?)")
_GUARDED = re.compile(r"'(\s*[-=+@]|.*[^']$)", re.DOTALL)
_THOUSAND_OR_ONE = re.compile(r"[-+]?[1-9]\d{0,2}[.,]000")


class Row(NamedTuple):
    """`stated` holds the cells, where not blank, of the columns that can be recomputed from the point."""

    point: tuple[int, ...]
    stated: dict[str, str]


def read_file(path: Path, landscape: Landscape) -> Iterator[Row]:
    """The rows of a Parquet, JSON Lines or separated-text file."""
    try:
        yield from _rows(_lines(path, landscape), landscape)
    except csv.Error as error:
        raise InputError(f"{path}: a double quote is unclosed or out of place ({error})") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def read_frame(frame: "pd.DataFrame", landscape: Landscape) -> Iterator[Row]:
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    return _rows(_records(list(map(str, frame.columns)), cells), landscape)


def clean(cell: str) -> str:
    """Without typeset minus signs, or the apostrophe that keeps a spreadsheet from running a cell."""
    text = cell.strip().translate(_TYPESET)
    return text[1:] if _GUARDED.match(text) else text


def as_text(value: Any) -> str:
    if isinstance(value, (list, tuple, dict)):
        return json.dumps(value, default=str)
    return as_text(value.tolist()) if hasattr(value, "tolist") else "" if value is None else str(value)


class _Columns:
    """Which column holds what. Letter case and punctuation count only where they tell two names apart."""

    def __init__(self, header: Sequence[str], landscape: Landscape) -> None:
        self.landscape = landscape
        arrays, recomputed, by_loose = landscape.derived(_known_titles)
        exact = set(map(clean, header))
        self.index: dict[str, int] = {}
        self.repeated: list[str] = []
        for column, title in enumerate(map(clean, header)):
            name = title if title in arrays or title in recomputed else by_loose.get(_loose(title))
            if name is not None and (name == title or name not in exact):
                self.repeated += [name] if name in self.index else []
                self.index[name] = column
        self.stated = {name: self.index[name] for name in recomputed if name in self.index}
        self.sources = {
            name: arrays[name] for name in self.index if name in arrays and name not in recomputed
        }
        given = set(chain.from_iterable(self.sources.values()))
        self.missing = [name for i, name in enumerate(landscape.coordinate_names) if i not in given]
        self.reader = next((name for name in landscape.readers if name in self.index), None)

    @property
    def suffice(self) -> bool:
        return not self.missing or self.reader is not None

    def row(self, cells: list[str]) -> Row:
        stated = {name: text for name, column in self.stated.items() if (text := clean(cells[column]))}
        values: dict[int, int] = {}
        if self.missing and self.reader:
            if self.reader not in stated:
                raise InputError(f"{self.reader} is blank")
            values = dict(
                enumerate(self.landscape.point(self.landscape.readers[self.reader](stated[self.reader])))
            )
        for name, positions in self.sources.items():
            text = clean(cells[self.index[name]])
            parts = [text] if len(positions) == 1 else re.findall(r"[^\s,;()\[\]{}]+", text)
            if len(parts) != len(positions):
                raise InputError(f"{name} takes {len(positions)} numbers, not {text!r}")
            for position, part in zip(positions, parts, strict=True):
                number = _whole_number(part, name)
                if values.setdefault(position, number) != number:
                    raise InputError(
                        f"two columns give {self.landscape.coordinates[position]} different values"
                    )
        return Row(tuple(values[i] for i in range(len(values))), stated)


def _known_titles(landscape: Landscape) -> tuple[dict[str, list[int]], list[str], dict[str, str]]:
    """The positions of each coordinate or array, the recomputed columns, and both by their loose names."""
    arrays = {
        name: [landscape.position[symbol] for symbol in flatten(symbols)]
        for name, symbols in landscape.symbols.items()
        if all(symbol in landscape.position for symbol in flatten(symbols))
    }
    recomputed = list(dict.fromkeys([*landscape.observable_names, *landscape.readers]))
    loose = {name: _loose(name) for name in [*arrays, *recomputed]}
    shared = Counter(loose.values())
    return arrays, recomputed, {key: name for name, key in loose.items() if shared[key] == 1}


def _loose(name: str) -> str:
    return "_".join(re.findall(r"[^\W\d_]+|\d+|'", name.casefold()))


def _whole_number(text: str, column: str) -> int:
    if _THOUSAND_OR_ONE.fullmatch(text):
        raise InputError(f"{column} is {text!r}, which may or may not mean thousands; write plain digits")
    # With fewer digits than places, or more places than a float holds, it may have been rounded.
    if (match := _SCIENTIFIC.fullmatch(text)) and int(match[2]) <= min(14, len(match[1] or "")):
        value = Fraction(text.replace(",", "."))
        if value.denominator == 1:
            return value.numerator
    if not _WHOLE.fullmatch(text):
        found = f"{text[:40]!r}" if text else "blank"
        raise InputError(f"{column} is {found}; write a whole number in plain digits")
    return int(re.split("[.,]", text)[0])


def _rows(lines: Iterator[Line], landscape: Landscape) -> Iterator[Row]:
    _, header = next(lines, ("", None))
    if header is None:
        return
    columns = _Columns(header, landscape)
    if columns.repeated:
        raise InputError(f"two columns are both named {columns.repeated[0]}")
    if not columns.suffice:
        lacking = ", ".join(columns.missing[:8]) + (", ..." if len(columns.missing) > 8 else "")
        instead = "".join(f", or one column {name}" for name in landscape.readers)
        raise InputError(
            f"{landscape.name} needs the columns {lacking}{instead} (indices count from 0); "
            f"the header reads {', '.join(header)[:200]!r}"
        )
    for place, cells in lines:
        try:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"it has {len(cells)} cells under {len(header)} headings; a cell that holds the "
                    "separator needs double quotes around it"
                )
            if cells != header:
                yield columns.row(cells + [""] * (len(header) - len(cells)))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


def _records(header: list[str], records: Iterable[Iterable[Any]]) -> Iterator[Line]:
    yield "", header
    for number, record in enumerate(records, 1):
        if any(cells := list(map(as_text, record))):
            yield f"row {number}", cells


def _lines(path: Path, landscape: Landscape) -> Iterator[Line]:
    """The header, then the rows."""
    kind = path.suffix.lower()
    if kind in (".xlsx", ".xls", ".ods", ".tex", ".m"):
        raise InputError(f"{kind} files cannot be checked; save the table as CSV")
    if kind == ".parquet":
        import pyarrow.parquet

        with path.open("rb") as binary:
            table = pyarrow.parquet.ParquetFile(binary)
            records = (record.values() for batch in table.iter_batches(4096) for record in batch.to_pylist())
            yield from _records(table.schema_arrow.names, records)
        return
    # A byte that is no UTF-8 does no harm in a note, and is reported in a cell that matters.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        top = list(islice(file, _LINES_ABOVE_HEADER))
        if any("\0" in line for line in top):
            raise InputError("this is not UTF-8 text; save it as CSV in UTF-8")
        yield from _json_lines(chain(top, file)) if kind == ".jsonl" else _separated(top, file, landscape)


def _json_lines(file: Iterable[str]) -> Iterator[Line]:
    header: list[str] = []
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_float=str)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f'line {number}: expected one JSON object, such as {{"x": 1}}')
        if not header:
            yield "", (header := list(record))
        yield f"line {number}", [as_text(record.get(name)) for name in header]


def _separated(top: list[str], rest: Iterable[str], landscape: Landscape) -> Iterator[Line]:
    filled = [(number, line) for number, line in enumerate(top) if line.strip(_SEPARATORS + "\n")]
    if not filled:
        return
    skipped, separator, header = _find_header(filled, landscape)
    yield "", header
    reader = _reader(chain(top[skipped:], rest), separator, strict=True)
    for cells in reader:
        if _is_decoration(cells):
            continue
        place = f"line {skipped + reader.line_num}"
        if separator == " " and len(cells) < len(header):
            raise InputError(f"{place}: a cell is missing, and spaces do not show which; separate by commas")
        yield place, [separator.join(cells).rstrip(separator)] if len(header) == 1 else cells


def _is_decoration(cells: list[str]) -> bool:
    """A blank row, a comment, a code fence, or the rule under a header."""
    return bool(re.match(r"#( |$)", "".join(cells[:1])) or _BLANK_OR_RULE.fullmatch("".join(cells).strip()))


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    """Unless it is `strict`, a quote that is never closed swallows the rows after it."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(lines: list[tuple[int, str]], landscape: Landscape) -> tuple[int, str, list[str]]:
    """How many lines stand above the first row, the separator, and the header or the line most like one."""
    readings = []
    for number, line in lines:
        for separator in _SEPARATORS:
            cells = next(_reader([line.removeprefix("# ") if separator == " " else line], separator))
            columns = _Columns(cells, landscape)
            if columns.suffice and separator != " ":
                return number + 1, separator, cells
            readings.append(((columns.suffice, len(columns.index)), number, separator, cells))
        # Split at its spaces, a title such as "The stacks of our models" can pass for a header.
        if len(readings) > 20 * len(_SEPARATORS) and any(suffice for (suffice, _), *_ in readings):
            break
    # With no header at all, the first line may be a whole point.
    for _, number, separator, cells in readings[: len(_SEPARATORS)]:
        if len(cells) == len(landscape.coordinates) and all(_WHOLE.fullmatch(clean(cell)) for cell in cells):
            return number, separator, landscape.coordinate_names
    _, number, separator, cells = max(readings, key=lambda reading: reading[0])
    return number + 1, separator, cells
