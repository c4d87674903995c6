"""The conditions and the observables of a landscape, as it keeps them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from branewalk.landscape.formulas.sympy_functions import Expression

Role: TypeAlias = Literal["boundary", "consistency", "target"]
Judge: TypeAlias = Callable[[Any], Any]
"""From a `Point` to True, False or None; or, if batched, from `Points` to an array of them."""


@dataclass(frozen=True)
class Condition:
    """Either a sympy `formula`, or a `function` that answers True, False or None for undecided."""

    name: str
    role: Role
    formula: Expression | None
    function: Judge | None
    guide: Expression | None
    batched: bool = False
    at_most: int | float | Fraction | None = None
    """If given, the function returns a number, and the condition is that the number is at most this."""


@dataclass(frozen=True)
class Observables:
    """Columns of the table: one `formula`, or a `function` that gives a value for each name."""

    names: tuple[str, ...]
    formula: Expression | None
    function: Callable[[Any], Sequence[Any]] | None
    batched: bool = False
