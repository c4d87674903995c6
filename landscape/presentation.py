"""How a landscape's models are shown, typeset and read from papers. Nothing here changes a verdict."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from branewalk.landscape.errors import InputError

Cells: TypeAlias = dict[str, str]
"""One row of a table that a user brought: the text under each column's name."""

GREEK_LETTERS = {
    **dict(
        zip("αβγδεζηθ", ("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta"), strict=True)
    ),
    **dict(zip("ικλμνξπρ", ("iota", "kappa", "lambda", "mu", "nu", "xi", "pi", "rho"), strict=True)),
    **dict(zip("στυφχψω", ("sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"), strict=True)),
    **dict(zip("ΓΔΘΛΞΠ", ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi"), strict=True)),
    **dict(zip("ΣΥΦΨΩ", ("Sigma", "Upsilon", "Phi", "Psi", "Omega"), strict=True)),
}
# LaTeX is a programming language, so a name may use only commands that draw something and need no package.
_DRAWING_COMMAND = re.compile(
    "|".join(GREEK_LETTERS.values())
    + "|var(epsilon|theta|phi|rho|sigma|pi)|math(rm|bf|cal|it|sf|tt)|text(rm|it|bf)|mbox"
    + "|bar|overline|(wide)?(hat|tilde)|vec|d?dot|frac|sqrt|prime|dagger|ast|star|circ|ell|hbar|partial|nabla|infty"
    + "|sum|prod|int|(arc)?(sin|cos|tan)|sinh|cosh|tanh|exp|log|ln|det|dim|ker|deg|gcd|min|max|arg|Re|Im"
    + "|times|cdot|[lc]dots|dots|pm|mp|oplus|otimes|wedge|vee|cap|cup|leq?|geq?|neq?|sim|simeq|approx|equiv|in|to"
    + r"|left|right|langle|rangle|vert|Vert|mid|[lr]floor|[lr]ceil|perp|parallel|quad|[,;:!{}|#%&_ ]"
)
_LONGEST_NAME = 200


class Passage(NamedTuple):
    """One model in a text: the positions of the `lines` that hold it, and what they say in our columns.

    `ignored` names the parts of those lines that were not read.
    """

    lines: Sequence[int]
    cells: Cells
    ignored: Sequence[str] = ()


class Layout:
    """How `check` reads a landscape's models as papers print them. Override the methods that you need."""

    def find(self, lines: Sequence[str]) -> Iterable[Passage]:
        """The models in a text that is no table with our columns. In LaTeX, tabs stand between the cells."""
        return ()

    def conventions(self, cells: Cells) -> Iterable[tuple[str, Cells]]:
        """Each convention that a row may follow, the likeliest first: its description, and the row in ours.

        Give only one where it is evident. Our own convention needs no description.
        """
        return [("", cells)]

    def agrees(self, column: str, text: str, value: Any, point: Sequence[int]) -> bool:
        """Whether `text` is right at this point too, although it does not spell the `value` that we have."""
        return False


class Figure(NamedTuple):
    """One model in LaTeX: a `table` whose first row is its header, or a `formula`, or both.

    `shown` are the columns that it holds. The others are listed next to it. A table that is too wide is cut
    before its column number `cut`, and wherever else it must be.
    """

    shown: Collection[str]
    title: str = ""
    table: Sequence[Sequence[str]] = ()
    formula: str = ""
    cut: int = 0


class Typesetter:
    """How a landscape's table is set in LaTeX. Each method may answer None, which means "as usual".

    What a method returns goes into the file as it is, so it must not pass on text that it has not examined.
    """

    def columns(self, names: Sequence[str]) -> Sequence[str] | None:
        """Which of these columns to print if the user chooses none."""
        return None

    def heading(self, column: str) -> str | None:
        """The column's symbol, for math mode."""
        return None

    def cell(self, column: str, value: Any) -> str | None:
        """The value, for text mode."""
        return None

    def figure(self, row: Mapping[str, Any]) -> Figure | None:
        """The row as a figure of its own, instead of a line of a table."""
        return None


@dataclass
class Presentation:
    summary_order: list[str] = field(default_factory=list)
    """The sort keys that pick the rows of a summary, such as `["-higgs", "rank"]`."""
    short_forms: dict[str, Callable[[Any], str]] = field(default_factory=dict)
    """For a column that is too wide for a summary: a function from its value to a shorter text."""
    unordered: list[str] = field(default_factory=list)
    """The columns that hold a list whose order a histogram should ignore."""
    unlabelled: list[str] = field(default_factory=list)
    """The parameters that a label leaves out, because another one stands for them."""
    latex_names: dict[str, str] = field(default_factory=dict)
    """For a column or an array: its symbol, for math mode."""
    failures: dict[str, Callable[[Any], str]] = field(default_factory=dict)
    """For a condition: a function from a point at which it fails to a sentence that says how."""
    layout: Layout = field(default_factory=Layout)
    typesetter: Typesetter = field(default_factory=Typesetter)

    def as_data(self) -> dict[str, Any]:
        """The part that is no code, which a store keeps. `Presentation(**data)` restores it."""
        names = ("summary_order", "unordered", "unlabelled", "latex_names")
        return {name: getattr(self, name) for name in names}


def checked_latex(column: str, text: object) -> str:
    """A column's symbol without its dollar signs, if it only draws something."""
    place = f"the LaTeX name of {column}"
    if not isinstance(text, str) or not 0 < len(text.strip(" $")) <= _LONGEST_NAME:
        raise InputError(f"{place} must be a text of 1 to {_LONGEST_NAME} characters, not {text!r}")
    if not text.isprintable():
        raise InputError(
            f"{place} holds a control character; write it in '...' in a file, or r'...' in Python"
        )
    symbol = re.sub(r"\\(text|operatorname)(?![a-zA-Z])", r"\\textrm", text.strip().strip("$"))
    symbol = re.sub(r"\\[lr]vert(?![a-zA-Z])", "|", symbol)
    symbol = symbol.translate({ord(letter): f"\\{name} " for letter, name in GREEK_LETTERS.items()})
    for command in re.findall(r"\\([a-zA-Z]+|.|$)", symbol):
        if not _DRAWING_COMMAND.fullmatch(command):
            raise InputError(f"{place} may hold only the symbols and accents of plain LaTeX, not \\{command}")
    bare = re.sub(r"\\.", "x", symbol)
    if mark := re.search(r"[$%#&]|\^\^|[^ -~]", bare):
        raise InputError(f"{place} may not hold {mark[0]!r}; it is set in math mode")
    while re.search(r"\{[^{}]*\}", bare):
        bare = re.sub(r"\{[^{}]*\}", "", bare)
    if "{" in bare or "}" in bare:
        raise InputError(f"the braces in {place} do not match")
    return symbol
