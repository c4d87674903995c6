"""The few rows and columns that a summary shows."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from branewalk.analyses.tables.cells import Cell, readable_text
from branewalk.analyses.tables.exports import select, sort_keys
from branewalk.analyses.tables.vacua import paged_vacua
from branewalk.landscape.definition import Landscape

ROWS_SHOWN = 10
_LONGEST_CELL = 100


class Preview(NamedTuple):
    """`rule` says how the rows were picked, and `more` how many others there are."""

    rule: str
    columns: list[list[str]]
    more: int

    def __str__(self) -> str:
        aligned = [[cell.rjust(max(map(len, column))) for cell in column] for column in self.columns]
        lines = map("  ".join, zip(*aligned, strict=True))
        return "\n".join(filter(None, [self.rule, *lines, self._rest]))

    def html(self) -> str:
        header, *rows = ([escape(cell) for cell in row] for row in zip(*self.columns, strict=True))
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        table = (
            f"<table><thead><tr><th>{'</th><th>'.join(header)}</th></tr></thead><tbody>{body}</tbody></table>"
        )
        return f"<p>{escape(self.rule)}</p>{table}<p>{self._rest}</p>"

    @property
    def _rest(self) -> str:
        return f"... and {self.more:,} more" if self.more else ""


def preview(
    landscape: Landscape, finds: Sequence[Sequence[Any]], width: int, sort: Sequence[str] | None = None
) -> Preview:
    """The first rows, with as many of the telling columns as fit a line of `width` characters."""
    table, presentation = paged_vacua(landscape, finds), landscape.presentation
    sort = sort or (None if landscape.objective else presentation.summary_order)
    keys = sort_keys(sort, table.columns)
    known = [*([] if landscape.readers else landscape.coordinate_names), *landscape.observable_names]
    names = [name for name in landscape.headline if name in table.columns] or known or table.columns
    if landscape.objective:
        names = [landscape.objective.name, *names]
    if sort != presentation.summary_order:
        names = [*(key.column for key in keys), *names]
    # No more columns than this can fit.
    names = list(dict.fromkeys(names))[: width // 3]
    rows = list(select(table, None, names, ROWS_SHOWN, sort).rows())
    columns: list[list[str]] = []
    for name in names:
        shorten = presentation.short_forms.get(name, readable_text)
        cells = [_text(name), *("-" if row[name] is None else _text(shorten(row[name])) for row in rows)]
        if (width := width - max(map(len, cells)) - 2) < -2 and columns:
            break
        columns.append(cells)
    rule = f"In order of {', then '.join(map(str, keys))}:" if keys else ""
    return Preview(rule, columns, len(finds) - len(rows))


def _text(cell: Cell) -> str:
    """A user's text must not steer the terminal."""
    text = "".join(c if c.isprintable() else " " for c in readable_text(cell))
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 4] + " ..."
