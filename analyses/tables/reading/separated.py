"""Tables in plain text, whose header and separator have to be found."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from branewalk.analyses.tables.reading.headings import Header, Headings
from branewalk.analyses.tables.reading.values import could_be_data

Line: TypeAlias = tuple[int, str]
"""A line's number in the file, and its text."""

SEPARATORS = ",;\t| "
_BLANK_OR_RULE = re.compile(r"[\s,;|\"]*((:?[-=_]{3}[-=_:+\s,;|]*|```\w*|sep=.)\s*)?")
_LINES_AFTER_A_WEAK_HEADER = 20


class Heading(NamedTuple):
    """The line that holds the header, as a position among those searched."""

    position: int
    separator: str
    header: Header


def is_blank(line: str) -> bool:
    """Also a rule under a header, a code fence, or a spreadsheet's note of its separator."""
    return bool(_BLANK_OR_RULE.fullmatch(line))


def is_comment(line: str) -> bool:
    return bool(re.match(r"\s*(#(\s|$)|\(\*.*\*\)\s*$)", line))


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    """A CSV reader. Unless it is `strict`, a quote that is never closed swallows the rows after it."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def cells_of(line: str, separator: str) -> list[str]:
    return list(next(split([line], separator), ()))


def with_lists_whole(cells: list[str], separator: str) -> list[str]:
    """Join again what a separator inside brackets has cut apart."""
    joined: list[str] = []
    depth = 0
    for cell in cells:
        if depth > 0:
            joined[-1] += separator + cell
        else:
            joined.append(cell)
        depth = max(depth + sum(map(cell.count, "([{")) - sum(map(cell.count, ")]}")), 0)
    return joined if depth == 0 else cells


def find_heading(lines: Sequence[Line], headings: Headings) -> Heading:
    """The first line whose columns give a point, or else the line that is most like a header."""
    candidates: list[Heading] = []
    for heading in _candidates(lines, headings):
        if heading.header.suffices and heading.separator != " ":
            return heading
        candidates.append(heading)
        # Split at its spaces, a title such as "The stacks of our models" can pass for a header.
        if heading.position > _LINES_AFTER_A_WEAK_HEADER and any(x.header.suffices for x in candidates):
            break
    return max(
        candidates,
        key=lambda x: (x.header.suffices, len(x.header.columns), -len(x.header.ignored)),
        default=Heading(0, ",", headings.header([lines[0][1]])),
    )


def _candidates(lines: Sequence[Line], headings: Headings) -> Iterator[Heading]:
    dimension = len(headings.landscape.coordinates)
    for position, (_, line) in enumerate(lines):
        has_numbers = could_be_data(line, dimension)
        for separator in SEPARATORS:
            titles = cells_of(line.removeprefix("# ") if separator == " " else line, separator)
            header = headings.header(with_lists_whole(titles, separator))
            if not (has_numbers and any(could_be_data(title, dimension) for title in header.ignored)):
                yield Heading(position, separator, header)
