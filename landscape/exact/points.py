"""What a user's function receives: one point, or a batch of them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.arrays import Integers
from branewalk.landscape.errors import unknown
from branewalk.landscape.exact.array_formulas import ArrayFormulas, Sheet, Term
from branewalk.landscape.formulas.sympy_functions import Expression

if TYPE_CHECKING:
    from branewalk.landscape.exact.check import ExactCheck

Values: TypeAlias = list[Any]
"""A point's coordinates, the positions of the non-zero ones, then its definitions (None where undefined)."""

_SMALLEST_ARRAY = 24  # points, below which numpy's cost for each call outweighs its speed


class _ByName(Mapping[str, Any]):
    _check: "ExactCheck"

    def __contains__(self, key: object) -> bool:
        return key in self._check.landscape.symbols

    def __iter__(self) -> Iterator[str]:
        return iter(self._check.landscape.symbols)

    def __len__(self) -> int:
        return len(self._check.landscape.symbols)


class Point(_ByName):
    """Exact values by name, as in `point["q"]` or `point["cubic"]`.

    An array comes as nested lists. A symbol or an array of symbols serves as a key too.
    """

    def __init__(self, check: "ExactCheck", values: Values) -> None:
        self._check = check
        self._values = values

    @property
    def coordinates(self) -> tuple[int, ...]:
        return tuple(self._values[: self._check.dimension])

    def __getitem__(self, key: Any) -> Any:
        return self._check.getter(key)(self._values)


class Points(_ByName):
    """What a batched function receives: `points["q"]` is a numpy array with one row for each point.

    It holds 64-bit integers, or Python's own numbers where a value is a fraction, undefined or too large.
    """

    def __init__(
        self, check: "ExactCheck", array: Integers, values: list[Values | None] | None = None
    ) -> None:
        self._check, self._array = check, array
        self.count = len(array)
        self._values: list[Values | None] = values or [None] * self.count

    @property
    def coordinates(self) -> Integers:
        return self._array.copy()

    def __getitem__(self, key: Any) -> NDArray[Any]:
        landscape = self._check.landscape
        if not isinstance(key, (np.ndarray, list, tuple)):
            if str(key) not in landscape.symbols:
                raise unknown("name", str(key), landscape.symbols)
            key = landscape.symbols[str(key)]
        symbols = np.array(key, dtype=object)
        if all(symbol in landscape.position for symbol in symbols.flat):
            table = self._array[:, [landscape.position[symbol] for symbol in symbols.flat]]
        else:
            table = np.column_stack([self.column(symbol) for symbol in symbols.flat])
        return np.ascontiguousarray(table).reshape(self.count, *symbols.shape)

    def only(self, kept: NDArray[np.bool_]) -> "Points":
        if kept.all():
            return self
        points = Points(self._check, self._array[kept], [self._values[row] for row in np.flatnonzero(kept)])
        if "_sheet" in vars(self):
            points._sheet.known = {x: y[kept] if np.ndim(y) else y for x, y in self._sheet.known.items()}
        return points

    def values_of(self, row: int) -> Values:
        if (values := self._values[row]) is None:
            values = self._values[row] = self._check.values(self._array[row].tolist())
        return values

    def column(self, formula: Expression) -> NDArray[Any]:
        """A formula's exact value at each point, or None where it is undefined."""
        if (term := self._term(formula)) is None:
            evaluate = self._check.evaluator(formula)
            cells = [evaluate(self.values_of(row)) for row in range(self.count)]
        elif term.denominator == 1:
            return np.broadcast_to(term.compute(self._sheet), self.count)
        else:
            numerators = np.broadcast_to(term.compute(self._sheet), self.count).tolist()
            cells = [Fraction(numerator, term.denominator) for numerator in numerators]
        cells = [int(x) if type(x) is Fraction and x.denominator == 1 else x for x in cells]
        fits = all(type(x) is int and abs(x) < 2**63 for x in cells)
        return np.fromiter(cells, np.int64 if fits else object, self.count)

    def _term(self, formula: Expression) -> Term | None:
        return (
            self._check.landscape.derived(ArrayFormulas).term(formula)
            if self.count >= _SMALLEST_ARRAY
            else None
        )

    @cached_property
    def _sheet(self) -> Sheet:
        return Sheet(self._array)
