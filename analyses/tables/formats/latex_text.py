"""Text and numbers as LaTeX that needs no package and no Unicode font."""

import re
import unicodedata
from fractions import Fraction

from branewalk.analyses.tables.cells import Cell

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030c\u0327", "`'^~=\"vc", strict=True))
_SPELLINGS = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    # Braces keep these from joining a neighbour, or being read as an argument of a line break.
    **{mark: f"{{{mark}}}" for mark in "[]*`'"},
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


def as_latex(value: Cell) -> str:
    if isinstance(value, (int, Fraction, float)) and not isinstance(value, bool):
        return f"${value}$"
    return "" if value is None else escaped(str(value))


def escaped(text: str) -> str:
    minus_signs = re.sub(r"(?<![\w-])-(?=\d)", "−", text)
    return "".join(map(_character, minus_signs))


def _character(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name if character.islower() else name.title()}$"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[U+{ord(character):04X}]}}"
