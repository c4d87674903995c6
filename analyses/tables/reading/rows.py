"""From a file or a DataFrame to rows. Whatever is passed over on the way is recorded."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from branewalk.analyses.tables.reading import records, separated
from branewalk.analyses.tables.reading.headings import Header, Headings
from branewalk.analyses.tables.reading.latex import latex_lines
from branewalk.analyses.tables.reading.records import Record
from branewalk.analyses.tables.reading.separated import Heading, Line, is_blank, is_comment
from branewalk.analyses.tables.reading.values import clean, could_be_data, entries, with_plain_integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.presentation import Cells, Passage

_LINES_ABOVE_HEADER = 200
_LATEX = re.compile(r"\\begin\{|&.*\\\\")
_NOTE = re.compile(r"\s*([^=:]+?)\s*[=:]\s*(\S.*?)\s*", re.DOTALL)


class Row(NamedTuple):
    """A row under one `convention`. `stated` holds the cells that can be recomputed from the point."""

    point: tuple[int, ...]
    stated: Cells
    convention: str = ""


class TableReader:
    """Gives each row as a list with one `Row` for each convention that it may follow."""

    def __init__(self, landscape: Landscape) -> None:
        self.landscape, self._layout = landscape, landscape.presentation.layout
        self._headings = landscape.derived(Headings)
        self._header = lru_cache(1000)(self._headings.header)
        self.ignored: dict[str, None] = {}
        """The headings of the columns that were not read, in order."""
        self.skipped: list[Line] = []
        self.conventions: dict[str, None] = {}
        """Those that hold for the whole table."""

    def frame(self, frame: pd.DataFrame) -> Iterator[list[Row]]:
        return self._records(records.frame_records(frame))

    def file(self, path: Path) -> Iterator[list[Row]]:
        try:
            yield from self._file(path.expanduser())
        except csv.Error as error:
            raise InputError(f"{path}: a double quote is unclosed or out of place ({error})") from None
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from None

    def _file(self, path: Path) -> Iterator[list[Row]]:
        kind = path.suffix.lower()
        if kind in (".xlsx", ".xls", ".ods"):
            raise InputError(f"{kind} files cannot be checked; save the table as CSV")
        if kind == ".parquet":
            yield from self._records(records.parquet_records(path))
            return
        # A byte that is no UTF-8 does no harm in a note, and is reported in a cell that matters.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            top = list(islice(file, _LINES_ABOVE_HEADER))
            if any("\0" in line for line in top):
                raise InputError("this is not UTF-8 text; save it as CSV in UTF-8")
            lines: Iterable[str] = chain(top, file)
            if kind == ".jsonl":
                yield from self._records(records.json_records(lines))
            elif kind in (".m", ".wl"):
                listed = records.mathematica_records(text := "".join(lines))
                yield from self._records(listed) if listed else self._text(enumerate(text.split("\n"), 1))
            elif kind == ".tex" or (kind != ".csv" and any(map(_LATEX.search, top))):
                yield from self._text(latex_lines("".join(lines)), is_latex=True)
            else:
                yield from self._text(enumerate(lines, 1))

    def _records(self, found: Iterator[Record]) -> Iterator[list[Row]]:
        if (first := next(found, None)) is None:
            return
        if not (header := self._header(first.titles)).suffices:
            cells = [first.titles, *(x.cells for x in (first, *found) if self._same_titles(first, x))]
            yield from self._headless(list(enumerate(map("\t".join, cells))), header)
            return
        for place, titles, texts in chain([first], found):
            yield self._at(place, self._cells(place, self._header(titles), texts))

    def _same_titles(self, first: Record, other: Record) -> bool:
        if other.titles != first.titles:
            raise self._lacking(self._header(first.titles))
        return True

    def _text(self, lines: Iterator[Line], is_latex: bool = False) -> Iterator[list[Row]]:
        top = list(islice((line for line in lines if not is_blank(line[1])), _LINES_ABOVE_HEADER))
        if not top:
            return
        heading = separated.find_heading(top, self._headings)
        if not heading.header.suffices:
            yield from self._headless([*top, *lines], heading.header)
            return
        # A title or a paper's own header can look like one of ours, and then its first row makes no sense.
        below = top[heading.position + 1 :]
        if not self._is_row(heading, next((x for _, x in below if not is_comment(x)), "")) and self._passages(
            top
        ):
            yield from self._headless([*top, *lines], heading.header)
            return
        for number, text in top[: heading.position]:
            if self._is_row(heading, text) or not self._skips(number, text):
                raise InputError(
                    f"line {number} could be data, but stands above the header in line {top[heading.position][0]}; "
                    "move it below, or put # and a space before it"
                )
        yield from self._table(heading, chain(below, lines), is_latex)

    def _table(self, heading: Heading, lines: Iterator[Line], is_latex: bool) -> Iterator[list[Row]]:
        _, separator, header = heading
        self._cells("the header", header, [])
        number, text = 0, ""

        def texts() -> Iterator[str]:
            nonlocal number, text
            for number, text in lines:  # noqa: B007
                yield text

        for cells in separated.split(texts(), separator, strict=not is_latex):
            if is_blank(separator.join(cells)):
                continue
            try:
                yield self._row_of(f"line {number}", cells, separator, header)
            except InputError:
                titles = separated.with_lists_whole(cells, separator)
                is_prose = (
                    len(header.titles) > 1 and separator not in text and (is_latex or " " in text.strip())
                )
                again = self._header(tuple(titles))
                if again.suffices and (separator != " " or len(titles) == len(header.titles)):
                    header = again
                elif not ((is_prose or is_comment(text)) and self._skips(number, text)):
                    raise

    def _row_of(self, place: str, cells: list[str], separator: str, header: Header) -> list[Row]:
        if len(header.titles) == 1:
            cells = [separator.join(cells).rstrip(separator)]
        elif len(cells) > len(header.titles):
            cells = separated.with_lists_whole(cells, separator)
        if separator == " " and len(cells) < len(header.titles):
            raise InputError(f"{place}: a cell is missing, and spaces do not show which; separate by commas")
        return self._at(place, self._cells(place, header, cells))

    def _is_row(self, heading: Heading, text: str) -> bool:
        try:
            cells = separated.cells_of(text, heading.separator)
            return bool(TableReader(self.landscape)._row_of("", cells, heading.separator, heading.header))
        except InputError:
            return False

    def _headless(self, lines: Sequence[Line], header: Header) -> Iterator[list[Row]]:
        """Models in the landscape's own layouts, or else bare lists of coordinates."""
        lines = [(number, clean(text)) for number, text in lines]
        passages = self._passages(lines)
        starts = {min(passage.lines): passage for passage in passages}
        used = {position for passage in passages for position in passage.lines}
        rows: list[tuple[int, Cells]] = []
        for position, (number, text) in enumerate(lines):
            if position in starts:
                rows.append((number, dict(starts[position].cells)))
                unknown = [name for name in rows[-1][1] if not self._headings.name(name)]
                self.ignored.update(dict.fromkeys([*starts[position].ignored, *unknown]))
            elif position in used or is_blank(text):
                continue
            elif not passages and (points := self._bare_points(text)):
                rows += [(number, point) for point in points]
            elif not (rows and self._adds_notes(number, text, rows[-1][1])) and not self._skips(number, text):
                if not rows and not passages:
                    raise InputError(
                        f"{self._lacking(header)}. Nor is line {number} part of a model in another known layout"
                    )
                raise InputError(f"line {number} could be data, but is no part of a model: {text[:80]!r}")
        if not rows or (
            not passages and (len(header.columns) > 1 or self._has_header_above(lines, rows[0][0]))
        ):
            raise self._lacking(header)
        for number, cells in rows:
            yield self._at(f"line {number}", cells)

    def _passages(self, lines: Sequence[Line]) -> list[Passage]:
        texts = ["" if is_blank(x) or is_comment(x) else with_plain_integers(clean(x)) for _, x in lines]
        return list(self._layout.find(texts))

    def _bare_points(self, text: str) -> list[Cells]:
        names = self.landscape.coordinate_names
        for lists in ([text], re.split(r"(?<=[)\]}])[\s,;]*(?=[(\[{])", text)):
            points = [list(map(clean, entries(each))) for each in lists]
            if all(len(x) == len(names) and all(re.fullmatch(r"[-+\d.eE]+", n) for n in x) for x in points):
                return [dict(zip(names, point, strict=True)) for point in points]
        return []

    def _has_header_above(self, lines: Sequence[Line], first: int) -> bool:
        """Whether the numbers may stand in another order than ours, under names that we do not know."""
        above = next((x for n, x in reversed(lines) if n < first and not is_blank(x)), "")
        cuts = (separated.cells_of(above.removeprefix("# "), x) for x in separated.SEPARATORS)
        return any(sum(map(bool, titles)) == len(self.landscape.coordinates) for titles in cuts)

    def _adds_notes(self, number: int, text: str, cells: Cells) -> bool:
        """Read a line such as `higgs = 2; rank = 5` into the model above it."""
        notes = [_NOTE.fullmatch(part) for part in re.split(r";(?=[^;=:]+[=:])", text.rstrip("; "))]
        names = [note and self._headings.name(note[1]) for note in notes]
        if is_comment(text) or None in notes or not any(names):
            return False
        for note, name in zip(filter(None, notes), names, strict=True):
            if not name:
                self.ignored[note[1]] = None
            elif cells.setdefault(name, note[2]) != note[2]:
                raise InputError(f"line {number} gives {name} a second time for one model")
        return True

    def _skips(self, number: int, text: str) -> bool:
        """Pass over a comment or a title, but never over what could be data."""
        if not is_comment(text) and could_be_data(text, len(self.landscape.coordinates)):
            return False
        self.skipped.append((number, text.strip(separated.SEPARATORS + "\n")))
        return True

    def _cells(self, place: str, header: Header, texts: list[str]) -> Cells:
        if header.fault:
            raise InputError(header.fault)
        if any(text.strip() for text in texts[len(header.titles) :]):
            raise InputError(
                f"{place}: it has {len(texts)} cells under {len(header.titles)} headings; a cell that holds the "
                "separator needs double quotes around it"
            )
        self.ignored.update(dict.fromkeys(header.ignored))
        for i, (title, text) in enumerate(zip(header.titles, texts, strict=False), 1):
            if not title.strip() and text.strip():
                self.ignored[f"(column {i}, with no heading)"] = None
        self.conventions.update(
            (f"the indices of {name} counted from 1", None) for name in header.counted_from_one
        )
        return {name: clean(texts[i]) if i < len(texts) else "" for name, i in header.columns.items()}

    def _at(self, place: str, cells: Cells) -> list[Row]:
        try:
            return [
                Row(
                    self._headings.point(ours),
                    {x: ours[x] for x in self._headings.recomputed if ours.get(x)},
                    name,
                )
                for name, ours in self._layout.conventions(cells)
            ]
        except InputError as error:
            raise InputError(f"{place}: {error}") from None

    def _lacking(self, header: Header) -> InputError:
        missing = self._headings.missing(header.columns)
        lacking = ", ".join(missing[:8]) + (", ..." if len(missing) > 8 else "")
        instead = "".join(f", or one column {name}" for name in self.landscape.readers)
        return InputError(
            header.fault
            or f"{self.landscape.name} needs the columns {lacking}{instead}; "
            f"the header reads {', '.join(header.titles).strip()[:200]!r}"
        )
