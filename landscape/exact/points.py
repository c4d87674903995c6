"""What a user's function receives: one point, or a batch of them."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.arrays import Integers
from branewalk.landscape.errors import unknown
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.jit.waiting import compiling

if TYPE_CHECKING:
    from branewalk.landscape.definition import Landscape
    from branewalk.landscape.exact.array_formulas import ArrayFormulas
    from branewalk.landscape.exact.check import ExactCheck

Values: TypeAlias = list[Any]
"""A point's coordinates, the positions of the non-zero ones, then its definitions (None where undefined)."""

_POINTS_BEFORE_ARRAYS = 300  # Python takes as long for these as preparing the programs does
_SMALLEST_ARRAY = 4  # fewer points are quicker in Python


class _Arrays:
    """Brings in the compiled evaluation once it pays. A few points need neither it nor numba's slow import."""

    def __init__(self, landscape: "Landscape") -> None:
        self._landscape, self.points_judged = landscape, 0

    def formulas_for(self, count: int) -> "ArrayFormulas | None":
        return (
            self._formulas
            if count >= _SMALLEST_ARRAY and self.points_judged > _POINTS_BEFORE_ARRAYS
            else None
        )

    @cached_property
    def _formulas(self) -> "ArrayFormulas":
        with compiling():
            from branewalk.landscape.exact.array_formulas import ArrayFormulas
        return ArrayFormulas(self._landscape)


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
            table = np.column_stack(list(self.columns(list(symbols.flat))))
        return np.ascontiguousarray(table).reshape(self.count, *symbols.shape)

    def only(self, kept: NDArray[np.bool_]) -> "Points":
        if kept.all():
            return self
        return Points(self._check, self._array[kept], list(compress(self._values, kept.tolist())))

    def values_of(self, row: int) -> Values:
        if (values := self._values[row]) is None:
            values = self._values[row] = self._check.values(self._array[row].tolist())
        return values

    def meeting(self, conditions: Sequence[Expression]) -> NDArray[np.bool_]:
        """Which points meet them all. Python evaluates a condition only where the others have held."""
        self._check.landscape.derived(_Arrays).points_judged += self.count
        known, holds = self._numerators(conditions), np.ones(self.count, dtype=np.bool_)
        for truths, _ in known.values():
            holds &= truths != 0
        for evaluate in (self._check.evaluator(each) for each in conditions if each not in known):
            for row in np.flatnonzero(holds).tolist():
                holds[row] = bool(evaluate(self.values_of(row)))
        return holds

    def column(self, formula: Expression) -> NDArray[Any]:
        return next(self.columns([formula]))

    def columns(self, formulas: Sequence[Expression]) -> Iterator[NDArray[Any]]:
        """Each formula's exact value at each point, or None where it is undefined."""
        known = self._numerators(formulas)
        for formula in formulas:
            if formula not in known:
                evaluate = self._check.evaluator(formula)
                cells = [evaluate(self.values_of(row)) for row in range(self.count)]
            elif known[formula][1] == 1:
                yield known[formula][0]
                continue
            else:
                cells = [Fraction(numerator, known[formula][1]) for numerator in known[formula][0].tolist()]
            cells = [int(x) if type(x) is Fraction and x.denominator == 1 else x for x in cells]
            fits = all(type(x) is int and abs(x) < 2**63 for x in cells)
            yield np.fromiter(cells, np.int64 if fits else object, self.count)

    def _numerators(self, formulas: Sequence[Expression]) -> dict[Expression, tuple[Integers, int]]:
        """With their denominator, for the formulas that compiled code can take."""
        arrays = self._check.landscape.derived(_Arrays).formulas_for(self.count)
        terms = {x: term for x in formulas if (term := arrays.term(x))} if arrays else {}
        if not arrays or not terms:
            return {}
        if (table := arrays.numerators(tuple(terms.values()), self._array)) is None:
            # One of them divides by zero, and the others need not be left to Python with it.
            return {x: y for each in terms if len(terms) > 1 for x, y in self._numerators([each]).items()}
        return {x: (column, terms[x].denominator) for x, column in zip(terms, table.T, strict=True)}
