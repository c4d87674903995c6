"""LaTeX as the plain text that it prints. Nothing in it is run."""

import re
from collections.abc import Iterator

from branewalk.landscape.presentation import GREEK_LETTERS

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_OPTION = r"(?:\[[^\]\n]*\])?"
_NOT_PRINTED = re.compile(
    rf"\\(?:setlength|addtolength|renewcommand|newcommand|resizebox|multicolumn|multirow)\*?{_OPTION}"
    rf"(?:{_GROUP}|\\[a-zA-Z]+){_OPTION}{_GROUP}"
    rf"|\\(?:parbox|scalebox|label|[hv]space|[hv]?phantom|cline|cmidrule|documentclass|usepackage|cite|ref)\*?"
    rf"{_OPTION}(?:\(\w*\))?{_GROUP}"
    rf"|\\begin\{{minipage\}}{_OPTION}{_GROUP}|\\begin{_GROUP}{_OPTION}|\\end{_GROUP}|\\(?:sbox|usebox)\d"
    r"|\\(?:(?:top|mid|bottom)rule|hline|hfill|par|noindent|centering|raggedright|strut|allowbreak|endofvacua"
    r"|(?:small|med|big)skip|tiny|small|(?:script|footnote|normal)size|end(?:first)?head|end(?:last)?foot"
    r"|(?:math|text)(?:rm|bf|it|cal|sf|tt|bb)|text|mbox|bm|boldsymbol|operatorname|rm|bf|it|cal|displaystyle"
    r"|left|right|[bB]igg?[lr]?|tilde)(?![a-zA-Z])|\\[\[\]()!]"
)
_CHARACTERS = {
    **{name: letter for letter, name in GREEK_LETTERS.items()},
    **{"times": "×", "oplus": "⊕", "otimes": "⊗", "cdot": "·", "prime": "'", "ast": "*", "infty": "inf"},
    **{"textbackslash": "\\", "textless": "<", "textgreater": ">", "textbar": "|", "textasciitilde": "~"},
    **dict.fromkeys(("quad", "qquad", ",", ";", ":", "\\"), " "),
    "textasciicircum": "^",
}
_MATRIX = re.compile(
    r"(?:\\left[(\[]\s*)?"
    rf"\\begin\{{(?:array\}}{_OPTION}{_GROUP}|(?:[pb]|small)?matrix\}})"
    r"((?:[-−+\d\s&~{}]|\\\\|\\[,;!]|\\phantom\{-\})*)\\end\{\w+\}(?:\s*\\right[)\]])?"
)
_TABLE = re.compile(
    rf"\\begin\{{(tabular|longtable|array|tabular[*x](?=\}}))\}}{_OPTION}(?:{_GROUP}){{1,2}}(.*?)\\end\{{\1\}}",
    re.DOTALL,
)
_TITLE = re.compile(rf"\\caption{_OPTION}({_GROUP})|\\begin\{{center\}}\\textbf({_GROUP})\\end\{{center\}}")
_ROW_END = re.compile(r"(\\\\|\\tabularnewline|\\cr\b)(?:\[[-\d.]+[a-z]{2}\])?")


def as_plain(latex: str, powers_of_ten: bool = True) -> str:
    r"""`$\tau_{\mathrm{im}}$` is `τ_im`, and a bar becomes a star."""
    if not re.search(r"[\\${~]", latex):
        return latex.strip()
    text = _NOT_PRINTED.sub("", latex)
    text = re.sub(rf"\\[dt]?frac\s*({_GROUP}|\d)\s*({_GROUP}|\d)", r"\1/\2", text)
    text = re.sub(rf"\\(?:bar|overline)\s*({_GROUP}|\w)", r"\1*", text)
    text = re.sub(
        r"\\([a-zA-Z]+|.)|[${}~]",
        lambda x: _CHARACTERS.get(x[1], x[1]) if x[1] else " " * (x[0] == "~"),
        text,
    )
    text = " ".join(text.replace("^'", "'").split())
    return re.sub(r"(?<=\d) ?[×·] ?10\^(?=-?\d)", "e", text) if powers_of_ten else text


def latex_lines(source: str) -> Iterator[tuple[int, str]]:
    """What a file prints, each line with its number in the file.

    A row of a table is one line with tabs between its cells, a matrix is `[1 2; 3 4]`, and a caption is a
    comment. Tables that follow one another with the same first column and other headings are parts of one table.
    """
    source = re.sub(r"(\\.)|%.*", lambda x: x[1] or "", source)
    source = re.sub(r"(?m)^\\(expandafter\\ifx|def\\endofvacua).*", "", source)
    source = _TITLE.sub(lambda x: _keeping_lines(x, "# " + " ".join((x[1] or x[2]).split())), source)
    source = _MATRIX.sub(_matrix, source)
    waiting: list[tuple[int, list[str]]] = []
    number = 1
    parts = _TABLE.split(source)
    for n in range(0, len(parts), 3):
        text = [(i, line) for i, line in enumerate(map(as_plain, parts[n].split("\n")), number) if line]
        number += parts[n].count("\n")
        body = parts[n + 2] if n + 2 < len(parts) else ""
        rows = list(_rows(body, number))
        number += body.count("\n")
        beside = not text and [x[:1] for _, x in rows] == [x[:1] for _, x in waiting]
        if beside and rows and set(rows[0][1][1:]).isdisjoint(waiting[0][1]):
            waiting = [(i, left + right[1:]) for (i, left), (_, right) in zip(waiting, rows, strict=True)]
        else:
            yield from ((i, "\t".join(cells)) for i, cells in waiting)
            yield from text
            waiting = rows


def _keeping_lines(match: re.Match[str], text: str) -> str:
    return text + "\n" * match[0].count("\n")


def _matrix(match: re.Match[str]) -> str:
    rows = (as_plain(row.replace("&", " ")) for row in match[1].split("\\\\"))
    return _keeping_lines(match, f"[{'; '.join(filter(None, rows))}]")


def _rows(body: str, number: int) -> Iterator[tuple[int, list[str]]]:
    for row in _ROW_END.split(body)[::2]:
        cells = []
        for cell in re.split(r"(?<!\\)&", row):
            span = re.search(r"\\multicolumn\{(\d{1,3})\}", cell)
            cells += [as_plain(cell), *[""] * (int(span[1]) - 1 if span else 0)]
        number += row.count("\n")
        if any(cells):
            yield number, cells
