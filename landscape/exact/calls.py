"""Every call of a user's function: conditions and observables, one point at a time or in batches."""

import copy
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.points import Point, Points

if TYPE_CHECKING:
    from branewalk.landscape.definition import Condition, Observables
    from branewalk.landscape.exact.check import ExactCheck

_IMMUTABLE = frozenset((int, str, float, bool, Fraction, type(None)))


def verdicts_of(check: "ExactCheck", condition: "Condition", points: Points) -> Iterator[Any]:
    """For each point True, False, None for undecided, or the `InputError` that says what went wrong."""
    place = f"condition {condition.name!r}"
    for answer in _answers(check, place, condition, points, _one_for_each):
        if answer is True or answer is False or answer is None or isinstance(answer, InputError):
            yield answer
        elif isinstance(answer, np.bool_) or answer is sympy.true or answer is sympy.false:
            yield bool(answer)
        else:
            yield InputError(f"{place} must return True, False or None, not {answer!r}")


def observed(check: "ExactCheck", columns: "Observables", points: Points) -> Iterator[Any]:
    """For each point its cells, or the `InputError` that says what went wrong."""
    place, width = f"observable {columns.names[0]!r}", len(columns.names)

    def rows_of(answer: Any, count: int) -> list[Any]:
        return list(zip(*(_one_for_each(column, count) for column in answer), strict=True))

    for cells in _answers(check, place, columns, points, rows_of):
        if isinstance(cells, InputError):
            yield cells
        elif not isinstance(cells, Sequence) or len(cells) != width:
            yield InputError(f"{place} must come in a list of {width} values, not {cells!r}")
        elif _IMMUTABLE.issuperset(map(type, cells)):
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
