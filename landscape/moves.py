"""Moves: the edges of a landscape's graph. Coordinates are named by their symbols, or in text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, TypeAlias

import numpy as np

from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.formulas.sympy_functions import Expression


def flatten(symbols: Any) -> tuple[Expression, ...]:
    """A symbol, an array of them or any nesting of both, as one tuple."""
    if isinstance(symbols, (list, tuple, np.ndarray)):
        return tuple(symbol for part in symbols for symbol in flatten(part))
    return (symbols,)


@dataclass(frozen=True)
class Shift:
    """Add a fixed amount to some coordinates: `Shift({x: 1, y: -1})`."""

    changes: Mapping[Expression, Any]
    name: str = ""

    def __post_init__(self) -> None:
        for coordinate, amount in self.changes.items():
            if not isinstance(coordinate, str) and not isinstance(amount, str):
                whole_number(amount, f"the shift of {coordinate}", -(2**60), 2**60)

    @property
    def coordinates(self) -> tuple[Expression, ...]:
        return tuple(self.changes)


@dataclass(frozen=True)
class Assign:
    """Set some coordinates to formulas of the present point: `Assign({x: y, y: x + y})`.

    Where a formula is undefined or no integer, the move meets a wall.
    """

    changes: Mapping[Expression, Expression]
    name: str = ""

    @property
    def coordinates(self) -> tuple[Expression, ...]:
        return tuple(self.changes)


class _GroupMove:
    def __init__(self, *coordinates: Any) -> None:
        self.coordinates: Sequence[Expression] = flatten(coordinates)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(str, self.coordinates))})"


class Step(_GroupMove):
    """Raise or lower one of these coordinates by 1."""

    def shifts(self) -> Iterator[Shift]:
        return (Shift({x: amount}, f"{x}{amount:+}") for x in self.coordinates for amount in (1, -1))


class Transfer(_GroupMove):
    """Move one unit from one of these coordinates to another, which keeps their sum."""

    def __init__(self, *coordinates: Any) -> None:
        super().__init__(*coordinates)
        if len(self.coordinates) < 2 and not any(isinstance(x, str) for x in self.coordinates):
            raise InputError(f"{self!r} needs at least two coordinates")

    def shifts(self) -> Iterator[Shift]:
        return (Shift({a: -1, b: 1}, f"{a}>{b}") for a, b in permutations(self.coordinates, 2))


class Redraw(_GroupMove):
    """Give these coordinates, together, any other values within their ranges."""


Move: TypeAlias = Shift | Assign | Step | Transfer | Redraw
