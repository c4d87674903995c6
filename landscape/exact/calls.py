"""Every call of a user's function: conditions and observables, one point at a time or in batches."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sympy

from branewalk.landscape.arrays import row_bytes
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.points import Point, Points

if TYPE_CHECKING:
    from branewalk.landscape.conditions import Condition, Observables
    from branewalk.landscape.exact.check import ExactCheck

_MOST_ANSWERS = 2_000_000
_LARGEST_EXCESS = 1e300  # which also stands for NaN
PLAIN_TYPES = frozenset((int, str, float, bool, Fraction, type(None)))
"""Of cells that cannot change, and of which a copy is as good."""


class Answers:
    """The numbers that functions have returned, so that one which serves twice is asked once."""

    def __init__(self) -> None:
        self._by_function: dict[Callable[[Any], Any], dict[bytes, Any]] = {}
        self._keepers = 0

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Outside such a block nothing is kept, since a function may depend on data that its author changes."""
        self._keepers += 1
        try:
            yield
        finally:
            self._keepers -= 1
            if not self._keepers:
                self._by_function.clear()

    def of(self, function: Callable[[Any], Any]) -> dict[bytes, Any]:
        if not self._keepers or len(self._by_function.get(function, ())) > _MOST_ANSWERS:
            self._by_function.pop(function, None)
        return self._by_function.setdefault(function, {}) if self._keepers else {}


class OneColumn(NamedTuple):
    """A function that gives one value, as one that gives a list of them."""

    function: Callable[[Any], Any]

    def __call__(self, point: Any) -> tuple[Any]:
        return (self.function(point),)


def numbers_of(
    check: "ExactCheck", place: str, part: "Condition | Observables", points: Points
) -> Iterator[Any]:
    """For each point a plain number, None, or the `InputError` that says what went wrong."""
    function = part.function.function if isinstance(part.function, OneColumn) else part.function
    assert function is not None
    known, names = check.answers.of(function), row_bytes(points.coordinates)
    is_new = np.array([name not in known for name in names], dtype=np.bool_)
    answers = _answers(check, place, replace(part, function=function), points.only(is_new), _one_for_each)
    for name, new in zip(names, is_new.tolist(), strict=True):
        if new:
            known[name] = _number(place, next(answers))
        yield known[name]


def _number(place: str, answer: Any) -> Any:
    if isinstance(answer, (np.generic, np.ndarray)) and answer.ndim == 0:
        answer = answer.item()
    if answer is None or type(answer) in (int, float, Fraction) or isinstance(answer, InputError):
        return answer
    if isinstance(answer, sympy.Rational):
        return Fraction(answer.p, answer.q)
    if not isinstance(answer, (bool, str)):
        with suppress(TypeError, ValueError):
            return float(answer)
    return InputError(f"{place} must return a real number or None, not {answer!r}")


def verdicts_of(
    check: "ExactCheck", condition: "Condition", points: Points, excesses: list[float] | None = None
) -> Iterator[Any]:
    """For each point True, False, None for undecided, or the `InputError` that says what went wrong.

    A condition with `at_most` appends to `excesses` by how much each point is above that.
    """
    place = f"condition {condition.name!r}"
    if condition.at_most is not None:
        for number in numbers_of(check, place, condition, points):
            verdict = (
                number
                if number is None or isinstance(number, InputError)
                else bool(number <= condition.at_most)
            )
            if excesses is not None:
                is_finite = verdict is False and number < _LARGEST_EXCESS
                excesses.append(
                    float(number - condition.at_most) if is_finite else _LARGEST_EXCESS * (verdict is False)
                )
            yield verdict
        return
    for answer in _answers(check, place, condition, points, _one_for_each):
        if answer is True or answer is False or answer is None or isinstance(answer, InputError):
            yield answer
        elif isinstance(answer, np.bool_) or answer is sympy.true or answer is sympy.false:
            yield bool(answer)
        else:
            fix = "" if isinstance(answer, str) else ". For a function that returns a number, give at_most="
            yield InputError(f"{place} must return True, False or None, not {answer!r}{fix}")


def observed(check: "ExactCheck", columns: "Observables", points: Points) -> Iterator[Any]:
    """For each point its cells, or the `InputError` that says what went wrong."""
    place, width = f"observable {columns.names[0]!r}", len(columns.names)

    if isinstance(columns.function, OneColumn) and columns.function.function in check.numeric_functions:
        yield from (
            x if isinstance(x, InputError) else [x] for x in numbers_of(check, place, columns, points)
        )
        return

    def rows_of(answer: Any, count: int) -> list[Any]:
        return list(zip(*(_one_for_each(column, count) for column in answer), strict=True))

    for cells in _answers(check, place, columns, points, rows_of):
        if isinstance(cells, InputError):
            yield cells
        elif not isinstance(cells, (tuple, list, Sequence)) or len(cells) != width:
            yield InputError(f"{place} must come in a list of {width} values, not {cells!r}")
        elif PLAIN_TYPES.issuperset(map(type, cells)):
            yield cells
        else:
            yield _copied(place, cells)


def _answers(
    check: "ExactCheck",
    place: str,
    part: "Condition | Observables",
    points: Points,
    split: Callable[[Any, int], list[Any]],
) -> Iterator[Any]:
    """`split` turns a batched function's answer into one for each point."""
    function = part.function
    assert function is not None
    if not part.batched:
        for row in range(points.count):
            values = points.values_of(row)
            try:
                yield function(Point(check, values))
            except Exception as error:
                yield _failure(place, error, values[: check.dimension])
        return
    try:
        answers = split(function(points), points.count) if points.count else []
    except Exception as error:
        if points.count == 1:
            yield _failure(place, error, points.coordinates[0].tolist())
            return
        # Halving finds the point at fault, and saves the answers for the others.
        first = np.arange(points.count) < points.count // 2
        for half in (first, ~first):
            yield from _answers(check, place, part, points.only(half), split)
    else:
        yield from answers


def _one_for_each(answer: Any, count: int) -> list[Any]:
    answers = answer.tolist() if isinstance(answer, np.ndarray) else answer
    if not isinstance(answers, (list, tuple)) or len(answers) != count:
        raise ValueError("a batched function must return an array with one entry for each point")
    return list(answers)


def _copied(place: str, cells: Sequence[Any]) -> Any:
    """A function may return the same list each time, and fill it anew."""
    try:
        return copy.deepcopy(cells)
    except Exception as error:
        return InputError(f"{place} gave a value that cannot be kept: {error}")


def _failure(place: str, error: Exception, point: list[int]) -> InputError:
    failure = InputError(f"{place} raised {type(error).__name__}: {error} at the point {point}")
    failure.__cause__ = error
    return failure
