"""Names, text and numbers as LaTeX that needs no package and no Unicode font."""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from branewalk.analyses.tables.cells import Cell, exact_text, readable_text
from branewalk.landscape.presentation import GREEK_LETTERS, Presentation, checked_latex

_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030c\u0327", "`'^~=\"vc", strict=True))
_SPELLINGS = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    # Braces keep these from joining a neighbour, or being read as an argument of a line break.
    **{mark: f"{{{mark}}}" for mark in "[]*`'"},
    **{letter: f"$\\{name}$" for letter, name in GREEK_LETTERS.items()},
    "\\": r"\textbackslash{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "-": "-{}",
    "−": "$-$",
    "–": "--{}",
    "×": r"$\times$",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_LETTER = "|".join(GREEK_LETTERS.values()) + "|[A-Za-z]"
_SYMBOL = re.compile(rf"({_LETTER})(\d*)((?:_[A-Za-z\d]+)*)", re.ASCII)
_ENTRY = re.compile(r"([^\W\d]\w*?)((?:_\d+)+)")
_NUMBER = r"-?\d+(?:/[1-9]\d{0,999}|(?:\.\d+)?(?:e[-+]?\d{1,3})?)"
_LIST = re.compile(rf'\[(?:[\[\], ]|(?>{_NUMBER})|"{_NUMBER}")*+(?<=\])', re.ASCII)
_UNBROKEN = 16
"""A text may be broken after this many characters with no space, so that it never runs into the margin."""


class Style:
    """Headings and cells as the landscapes of a table want them, and otherwise by general rules."""

    def __init__(self, presentations: Sequence[Presentation]) -> None:
        self.typesetters = [each.typesetter for each in presentations]
        self._names = {name: x for each in presentations for name, x in each.latex_names.items()}

    def heading(self, column: str) -> str:
        """For text mode."""
        if column in self._names:
            return f"${checked_latex(column, self._names[column])}$"
        if (entry := _ENTRY.fullmatch(column)) and entry[1] in self._names:
            return (
                f"${{{checked_latex(entry[1], self._names[entry[1]])}}}_{{{entry[2][1:].replace('_', ',')}}}$"
            )
        for typesetter in self.typesetters:
            if symbol := typesetter.heading(column):
                return f"${symbol}$"
        return _symbol(column) or escaped(re.sub(r"(?<=\w)_(?=\w)", " ", column))

    def cell(self, column: str, value: Cell) -> str:
        for typesetter in self.typesetters if value is not None else ():
            if (text := typesetter.cell(column, value)) is not None:
                return text
        if isinstance(value, str):
            return _list(value) if _LIST.fullmatch(value) else escaped(value)
        return exact_text(value) if value is None or isinstance(value, bool) else f"${_number(value)}$"


def _symbol(column: str) -> str | None:
    """`tau_im` is τ with the subscript im."""
    if not (match := _SYMBOL.fullmatch(column)):
        return None
    letter = match[1] if len(match[1]) == 1 else "\\" + match[1]
    indices = [
        x if len(x) == 1 or x.isdigit() else rf"\mathrm{{{x}}}" for x in (match[2] + match[3]).split("_") if x
    ]
    return f"${letter}_{{{','.join(indices)}}}$" if indices else f"${letter}$"


def _number(value: Cell) -> str:
    text = readable_text(value).replace("inf", r"\infty")
    return re.sub(r"e\+?(-?\d+)", r"\\times10^{\1}", text)


def _list(text: str) -> str:
    def entry(match: re.Match[str]) -> str:
        if "/" in match[0] and len(match[0]) < 2000:
            return _number(Fraction(match[0]))
        return match[0] if re.fullmatch(r"-?\d{1,20}", match[0]) else _number(float(match[0]))

    inner = re.sub(_NUMBER, entry, re.sub('[" ]', "", text)).replace("[", "(").replace("]", ")")
    return "$" + (inner.replace(",", r",\allowbreak ") if len(inner) > _UNBROKEN else inner) + "$"


def escaped(text: str) -> str:
    def word(match: re.Match[str]) -> str:
        parts = (
            re.findall(rf"[^,]{{0,{_UNBROKEN}}},?", match[0])[:-1]
            if len(match[0]) > _UNBROKEN
            else [match[0]]
        )
        return r"\allowbreak{}".join("".join(map(_character, part)) for part in parts)

    minus_signs = re.sub(r"(?<![\w-])-(?=\d)", "−", text)
    latex = re.sub(r"\S+", word, re.sub(r"\s", " ", minus_signs))
    return re.sub(r"(?<!-)-\{\}(?!-)", "-", latex)


def _character(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if character.isascii() and character.isprintable():
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[U+{ord(character):04X}]}}\\allowbreak{{}}"
