"""The objective: a number by which exits are ranked, so that a search keeps only the best of them."""

import heapq
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import total_ordering
from typing import Any, Literal, TypeAlias, TypeVar

from branewalk.landscape.formulas.sympy_functions import Expression

DEFAULT_BEST = 100
_FLOAT_ERROR, _SMALLEST_FLOAT = 1e-12, 1e-300  # well above what converting an exact number loses
# A function's floats may differ by this much between symmetric points, through rounding alone.
_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-6, 1e-12

Rank: TypeAlias = tuple[bool, Any, tuple[int, ...]]
Row = TypeVar("Row", bound=Sequence[Any])


def as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


@total_ordering
class _Cost:
    """An exact number. Those are slow to compare, so their floats decide wherever they are far enough apart."""

    def __init__(self, exact: Any) -> None:
        self.exact, self.near = exact, as_float(exact)

    def __eq__(self, other: Any) -> bool:
        return not self._is_far_from(other) and bool(self.exact == other.exact)

    def __lt__(self, other: "_Cost") -> bool:
        return self.near < other.near if self._is_far_from(other) else bool(self.exact < other.exact)

    def _is_far_from(self, other: "_Cost") -> bool:
        return (
            abs(self.near - other.near) > _FLOAT_ERROR * (abs(self.near) + abs(other.near)) + _SMALLEST_FLOAT
        )


@dataclass(frozen=True)
class Objective:
    """Either a `formula` or a user's `function`. Its value is the landscape's first observable.

    `sign` is 1 to minimize and -1 to maximize. The value times the sign is the *cost*, and less is better.
    """

    name: str
    sign: Literal[1, -1]
    formula: Expression | None
    function: Callable[[Any], Any] | None

    @property
    def sense(self) -> str:
        return "minimize" if self.sign > 0 else "maximize"

    def cost(self, value: Any) -> Any:
        """None where the value is undefined, which a function says by None or NaN."""
        if value is None or value != value:
            return None
        return value if self.sign > 0 else -value

    def rank(self, point: Sequence[int], value: Any) -> Rank:
        """The key that sorts the best first. Undefined values come last, and ties go by the coordinates."""
        cost = self.cost(value)
        return cost is None, _Cost(0 if cost is None else cost), tuple(point)

    def best(self, rows: Iterable[Row], count: int) -> list[Row]:
        """The best rows in order, of rows that each begin with a point and its observables."""
        return heapq.nsmallest(count, rows, key=lambda row: self.rank(row[0], row[1][0]))


def are_same(first: Any, second: Any) -> bool:
    """Whether two values of the objective are equal, or both undefined."""
    if undefined := [value is None or value != value for value in (first, second)].count(True):
        return undefined == 2
    if isinstance(first, float) or isinstance(second, float):
        return math.isclose(first, second, rel_tol=_RELATIVE_ROUNDING, abs_tol=_ABSOLUTE_ROUNDING)
    return bool(first == second)
