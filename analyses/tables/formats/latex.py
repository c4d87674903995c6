"""LaTeX tables in the booktabs style, cut into pieces that fit a column of a two-column journal."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import BinaryIO, TypeAlias

from branewalk.analyses.tables.cells import Cell, PagedTable
from branewalk.analyses.tables.formats.latex_text import Style, escaped
from branewalk.analyses.tables.reading.latex import as_plain
from branewalk.landscape.definition import RESERVED_COLUMNS
from branewalk.landscape.presentation import Figure

Row: TypeAlias = dict[str, Cell]
Grid: TypeAlias = Sequence[Sequence[str]]
"""The header of a table, and then its rows."""

_OPENING = r"""% Compile this file by itself, or \input it in a document that loads booktabs.
\expandafter\ifx\csname @nodocument\endcsname\relax\let\endofvacua\relax\else
\def\endofvacua{\end{document}}\documentclass{article}\usepackage{booktabs}\begin{document}\fi
"""
# Widths are in points, for the 8-point type of \footnotesize. A column of REVTeX is 246 points wide.
_WIDTH, _PADDING, _WIDEST_CELL = 243, 3, 170
_WIDTHS = {
    **dict.fromkeys("0123456789/", 4.25),
    **dict.fromkeys("()[]'|il ", 3.3),
    **dict.fromkeys(".,", 3.8),
    **dict.fromkeys("-+×", 6.7),
    **dict.fromkeys("mwMW%", 8.8),
    **dict.fromkeys("_^", 0),
}
_SMALL_LETTER, _OTHER_CHARACTER, _SPACES_AROUND_A_SIGN = 4.7, 7, 4.8
_LINES_DOWN = 40
_SMALL_TYPE = (
    rf"\footnotesize\setlength{{\tabcolsep}}{{{_PADDING}pt}}\setlength{{\arraycolsep}}{{{_PADDING}pt}}"
)


def paper_columns(table: PagedTable, wanted: Sequence[str]) -> list[str]:
    """The columns to print if the user chooses none."""
    names: Sequence[str] = [name for name in table.columns if name not in RESERVED_COLUMNS] or table.columns
    for typesetter in Style(table.presentations).typesetters:
        names = typesetter.columns(names) or names
    return [*names, *wanted]


def write_latex(table: PagedTable, file: BinaryIO) -> None:
    style = Style(table.presentations)
    file.write(_OPENING.encode())
    if table.title:
        file.write(f"\\begin{{center}}\\textbf{{{escaped(table.title)}}}\\end{{center}}\n".encode())
    count = 0
    for page in table.pages():
        rows = PagedTable(list(page.columns), [page].__iter__).rows()
        for is_figure, group in groupby(((row, _figure(style, row)) for row in rows), lambda x: bool(x[1])):
            run = list(group)
            if is_figure:
                blocks = (_model(style, n, row, x) for n, (row, x) in enumerate(run, count + 1) if x)
                file.writelines(block.encode() for block in blocks)
            else:
                # Among the rows of several landscapes, a blank column is another landscape's.
                names = [
                    x
                    for x in page.columns
                    if "landscape" not in page or any(row[x] is not None for row, _ in run)
                ]
                tables = _tables(style, names, [row for row, _ in run], count + 1)
                file.writelines(block.encode() for block in tables)
            count += len(run)
    if not count:
        file.writelines(block.encode() for block in _tables(style, table.columns, [], 1))
    file.write(b"\\endofvacua\n")


def _figure(style: Style, row: Row) -> Figure | None:
    return next(filter(None, (typesetter.figure(row) for typesetter in style.typesetters)), None)


def _model(style: Style, number: int, row: Row, figure: Figure) -> str:
    """The figure under its title, and the other columns below a table or beside a formula."""
    notes = [
        _equation(style.heading(name), style.cell(name, value))
        for name, value in row.items()
        if name not in figure.shown and value not in (None, "")
    ]
    lines = [
        rf"\par\noindent\begin{{minipage}}{{\linewidth}}{_SMALL_TYPE}\raggedright",
        rf"\textbf{{Model {number}}}{': ' * bool(figure.title)}{figure.title}\par\smallskip",
    ]
    if figure.table:
        lines += [_panels(figure.table, "c" + "r" * (len(figure.table[0]) - 1), figure.cut), r"\smallskip"]
    if figure.formula:
        beside = r"\usebox0\hfill\parbox{\dimexpr\linewidth-\wd0-1.5em}{\raggedright"
        lines += [rf"\sbox0{{${figure.formula}$}}%", beside, "\\par\n".join(notes) + "}"]
    else:
        lines.append(";\\quad\n".join(notes))
    return "\n".join([*filter(None, lines), r"\end{minipage}\par\bigskip", ""])


def _equation(heading: str, cell: str) -> str:
    left = heading[:-1] if heading.endswith("$") and not heading.endswith("\\$") else heading + "~$"
    return left + "=" + (cell[1:] if cell.startswith("$") else "$ " + cell)


def _tables(style: Style, names: Sequence[str], rows: Sequence[Row], first: int) -> Iterator[str]:
    """As many tables as it takes to keep each within a page. If they are cut, their rows are numbered."""
    header = [style.heading(name) for name in names]
    body = [[style.cell(name, row[name]) for name in names] for row in rows]
    alignment = "".join("l" if any(isinstance(row[name], str) for row in rows) else "r" for name in names)
    if not names or sum(_column_widths([header, *body])) > _WIDTH:
        header, alignment = [r"\#", *header], "r" + alignment
        body = [[str(number), *cells] for number, cells in enumerate(body, first)]
    parts: list[list[list[str]]] = [[]]
    lines = 0
    for cells in body:
        # Ragged lines are not full, so a cell needs more of them than its width alone says.
        height = max(
            1 if width <= _WIDEST_CELL else math.ceil(1.3 * width / _WIDEST_CELL)
            for width in map(_width, cells)
        )
        if (lines := lines + height) > _LINES_DOWN and parts[-1]:
            parts.append([])
            lines = height
        parts[-1].append(cells)
    for part in parts:
        yield f"\\begin{{center}}{_SMALL_TYPE}\n{_panels([header, *part], alignment)}\n\\end{{center}}\n"


def _panels(grid: Grid, alignment: str, cut: int = 0) -> str:
    """Columns that do not fit go into further tables, which repeat the first. LaTeX sets these side by side
    where the page has room."""
    widths = _column_widths(grid)
    groups = [[0]]
    for i in range(1, len(widths)):
        needed = sum(widths) if i == cut else sum(widths[j] for j in (*groups[-1], i))
        if len(groups[-1]) > 1 and needed > _WIDTH:
            groups.append([0])
        groups[-1].append(i)
    tables = "\\quad\n".join(
        _tabular([[row[i] for i in group] for row in grid], "".join(alignment[i] for i in group))
        for group in groups
    )
    return tables + "\\par" if len(groups) == 1 else f"{{\\setlength{{\\lineskip}}{{6pt}}%\n{tables}\\par}}"


def _tabular(grid: Grid, alignment: str) -> str:
    def wrapped(cell: str) -> str:
        return (
            cell
            if _width(cell) <= _WIDEST_CELL
            else rf"\parbox[t]{{{_WIDEST_CELL}pt}}{{\raggedright {cell}\strut}}"
        )

    header, *rows = (" & ".join(map(wrapped, row)) + r" \\" for row in grid)
    lines = [rf"\begin{{tabular}}[t]{{{alignment}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}"])


def _column_widths(grid: Grid) -> list[float]:
    return [min(max(map(_width, cells)), _WIDEST_CELL) + 2 * _PADDING for cells in zip(*grid, strict=True)]


@lru_cache(10_000)
def _width(latex: str) -> float:
    """A little more than LaTeX will need."""
    latex = latex.replace("--", "0")  # a dash is as wide as a digit
    text = as_plain(latex.replace(r"\times10^", "×10^").replace(r"\allowbreak ", ""), powers_of_ten=False)
    letters = sum(_WIDTHS.get(c, _SMALL_LETTER if c.islower() else _OTHER_CHARACTER) for c in text)
    signs = re.findall(r"(?<![$({,])(?<!allowbreak )(?:[-+=<>]|\\(?:times|oplus|otimes|cdot|pm))", latex)
    return letters + _SPACES_AROUND_A_SIGN * len(signs)
