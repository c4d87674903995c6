"""The exact check of many candidates at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.calls import verdicts_of
from branewalk.landscape.exact.points import Points

BREAKS_A_FORMULA, REFUSED_BY_A_FUNCTION, UNDECIDED, EXIT = range(4)


class Judgement(NamedTuple):
    """After an `error`, which may be Ctrl-C, the points that were not reached count as refused."""

    verdicts: NDArray[np.int8]
    observables: list[list[Any]]
    """A row for each point that is an exit or undecided."""
    blanks: dict[str, str]
    """For each observable that failed, its first message."""
    error: BaseException | None
    excesses: Reals
    """For each point, how far the function that refused it is above its `at_most`; otherwise 0."""


def judge(
    landscape: Landscape, array: Integers, observe: bool = True, only_objective: bool = False
) -> Judgement:
    """Functions run only on the points that meet every formula, and each on those that the earlier ones left.

    With `only_objective`, a landscape that has an objective leaves its other observables out.
    """
    with landscape.exact.answers.kept():
        return _judge(
            landscape,
            array,
            slice(0 if not observe else 1 if only_objective and landscape.objective else None),
        )


def _judge(landscape: Landscape, array: Integers, columns: slice) -> Judgement:
    check, error, excesses = landscape.exact, None, np.zeros(len(array))
    low, high = landscape.derived(_limits)
    verdicts = np.full(len(array), BREAKS_A_FORMULA, dtype=np.int8)
    rows = np.flatnonzero(((low <= array) & (array <= high)).all(axis=1))
    points = Points(check, array[rows])
    holds = points.meeting(check.formulas)
    rows, points = rows[holds], points.only(holds)
    verdicts[rows] = EXIT
    for condition in check.functions:
        answers = np.full(len(rows), REFUSED_BY_A_FUNCTION, dtype=np.int8)
        over: list[float] = []
        try:
            for place, answer in enumerate(verdicts_of(check, condition, points, over)):
                if isinstance(answer, InputError):
                    raise answer
                answers[place] = EXIT if answer else UNDECIDED if answer is None else REFUSED_BY_A_FUNCTION
        except BaseException as raised:
            error = error or raised
        excesses[rows[: len(over)]] = over
        verdicts[rows] = np.minimum(verdicts[rows], answers)
        rows, points = rows[answers >= UNDECIDED], points.only(answers >= UNDECIDED)
    blanks: dict[str, str] = {}
    observables = [] if columns.stop == 0 else check.observe_all(points, blanks, columns)
    return Judgement(verdicts, observables, blanks, error, excesses)


def _limits(landscape: Landscape) -> Integers:
    return np.array(landscape.ranges, dtype=np.int64).T
