"""LaTeX tables in the booktabs style, cut to the size of a page. D6 models are set as papers print them."""

import json
import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import BinaryIO, TypeAlias

from branewalk.analyses.tables.cells import Cell, PagedTable, cells_of
from branewalk.analyses.tables.formats.latex_text import as_latex, escaped

Row: TypeAlias = dict[str, Cell]

_OPENING = r"""% Compile this file by itself, or \input it in a document that loads booktabs.
\expandafter\ifx\csname @nodocument\endcsname\relax\let\endofvacua\relax\else
\def\endofvacua{\end{document}}\documentclass{article}\usepackage{booktabs}\begin{document}\fi
"""
_CHARACTERS_ACROSS, _WIDEST_CELL, _LINES_DOWN, _GAP = 80, 44, 40, 2
_STACK = r"\[-?\d+(,-?\d+){6}\]"
_STACKS = re.compile(rf"\[({_STACK}(,{_STACK})*)?\]")
_SHOWN_IN_THE_MODEL = re.compile(r"stacks|gauge_group|[a-z]_[0-2]_[01]|N_\d+")


def write_latex(table: PagedTable, file: BinaryIO) -> None:
    file.write(_OPENING.encode())
    if table.title:
        file.write(f"\\begin{{center}}\\textbf{{{escaped(table.title)}}}\\end{{center}}\n".encode())
    count = 0
    for page in table.pages():
        names = list(page.columns)
        cells = zip(*(cells_of(page, name) for name in names), range(len(page)), strict=True)
        rows = [dict(zip(names, row, strict=False)) for row in cells]
        if all(_STACKS.fullmatch(str(row.get("stacks"))) for row in rows):
            blocks: Iterator[str] = (_model(number, row) for number, row in enumerate(rows, count + 1))
        else:
            blocks = _panels(names, rows, count + 1)
        file.writelines(block.encode() for block in blocks)
        count += len(rows)
    if not count:
        file.writelines(block.encode() for block in _panels(table.columns, [], 1))
    file.write(b"\\endofvacua\n")


def _tabular(alignment: str, header: Sequence[str], rows: Sequence[Sequence[str]], above: str = "") -> str:
    first, *rest = (" & ".join(row) + r" \\" for row in (header, *rows))
    begin = r"\begin{center}\footnotesize\setlength{\tabcolsep}{3.5pt}"
    lines = [begin, rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *([above] if above else []), first]
    return "\n".join([*lines, r"\midrule", *rest, r"\bottomrule", r"\end{tabular}", r"\end{center}", ""])


def _breakable(text: str) -> str:
    return text.replace(",", r",\allowbreak{}")


def _length(cell: Cell) -> int:
    return 0 if cell is None else len(str(cell))


def _panels(names: Sequence[str], rows: list[Row], first: int) -> Iterator[str]:
    """Columns that do not fit across go into further tables, and then the rows are numbered."""
    widths = {name: max([len(name), *(_length(row[name]) for row in rows)]) for name in names}
    groups: list[list[str]] = [[]]
    for name in names:
        if sum(min(widths[each], _WIDEST_CELL) + _GAP for each in (*groups[-1], name)) > _CHARACTERS_ACROSS:
            groups.append([])
        groups[-1].append(name)
    numbered = len(groups) > 1
    down = max(_LINES_DOWN // (1 + max(widths.values(), default=0) // _WIDEST_CELL), 1)
    wrapped = {name for name in names if widths[name] > _WIDEST_CELL}
    textual = {name for name in names if any(isinstance(row[name], str) for row in rows)}

    def cell(name: str, value: Cell) -> str:
        box = r"\parbox[t]{20em}{\raggedright %s\strut}"
        return box % _breakable(as_latex(value)) if name in wrapped else as_latex(value)

    for start in range(0, len(rows) or 1, down):
        for group in groups:
            body = [
                [str(number)] * numbered + [cell(name, row[name]) for name in group]
                for number, row in enumerate(rows[start : start + down], first + start)
            ]
            alignment = "r" * numbered + "".join("l" if name in textual else "r" for name in group)
            yield _tabular(alignment or "r", [r"\#"] * numbered + [cell(name, name) for name in group], body)


def _model(number: int, row: Row) -> str:
    """Wrapping numbers and intersections in one table, and the other columns in a paragraph below."""
    stacks = json.loads(str(row["stacks"]))
    # Where stacks are counted cycle by cycle, the table has no intersections and they have no letters.
    letters = ascii_lowercase[: len(stacks)] if len(stacks) <= 26 and row.get("sym_a") is not None else ""
    sectors = [(r"$n_{\mathrm{Sym}}$", "sym_{}"), (r"$n_{\mathrm{Anti}}$", "anti_{}")] if letters else []
    for other in letters[1:]:
        sectors += [(f"${other}$", "I_{}" + other), (f"${other}'$", "I_{}" + other + "_image")]
    rest = {name: value for name, value in row.items() if not _SHOWN_IN_THE_MODEL.fullmatch(name)}
    body = []
    for i, (size, *wrapping) in enumerate(stacks):
        name = letters[i] if letters else str(i + 1)
        cycle = r"\times".join(f"({n},{l})" for n, l in zip(wrapping[::2], wrapping[1::2], strict=True))
        numbers = [as_latex(rest.pop(column.format(name), None)) or "--" for _, column in sectors]
        body.append([f"${name}$", f"${size}$", f"${cycle}$", *numbers])
    header = ["stack", "$N$", r"$(n^1,l^1)\times(n^2,l^2)\times(n^3,l^3)$", *(title for title, _ in sectors)]
    group = as_latex(row.get("gauge_group")).replace(" x ", r" $\times$ ")
    if _length(row.get("gauge_group")) > _CHARACTERS_ACROSS * 2 // 3:
        group, rest = "", {"gauge_group": row["gauge_group"], **rest}
    title = rf"\multicolumn{{{len(header)}}}{{c}}{{Model {number}{': ' * bool(group)}{group}}} \\ \midrule"
    notes = "; ".join(
        rf"\textit{{{escaped(name)}}}:~{_breakable(as_latex(value))}"
        for name, value in rest.items()
        if value not in (None, "")
    )
    table = _tabular("ccc" + "r" * len(sectors), header, body, title)
    begin, end = r"\noindent\begin{minipage}{\linewidth}", r"\end{minipage}\par\bigskip"
    return f"{begin}\n{table}\\footnotesize\\raggedright {notes}\n{end}\n"
