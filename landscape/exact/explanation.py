"""What one point is, condition by condition."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sympy.core.relational import Relational

from branewalk.landscape.exact.check import ExactCheck, Kind, Number
from branewalk.landscape.exact.points import Point, Values
from branewalk.landscape.formulas.decimals import readable_text
from branewalk.landscape.formulas.sympy_functions import CONJUNCTIONS, Expression, parts_in_order

if TYPE_CHECKING:
    from branewalk.landscape.conditions import Condition, Role
    from branewalk.landscape.definition import Landscape

_LONGEST_FORMULA = 80  # characters, to fit a line


@dataclass(frozen=True)
class Reading:
    """One condition at one point.

    `holds` is None for a function that is undecided or was not run. `value` is the left side minus the right
    side of the condition, or of its first failing part, where that is a comparison.
    """

    name: str
    role: Role
    holds: bool | None
    value: Number | None
    detail: str

    def __str__(self) -> str:
        return f"{self.name}: {self.detail}"


@dataclass(frozen=True)
class Explanation:
    point: tuple[int, ...]
    kind: Kind
    readings: list[Reading]
    observables: dict[str, Any]
    """Given for exits only, since an observable may assume that its point is one."""

    @property
    def failures(self) -> list[Reading]:
        return [reading for reading in self.readings if reading.holds is False]

    def __str__(self) -> str:
        return "\n".join([self.kind, *(f"  {reading.role} {reading}" for reading in self.readings)])


def explain(landscape: Landscape, point: Sequence[int]) -> Explanation:
    check = landscape.exact
    values = check.values(point)
    kind = check.kind(point)
    readings = [
        Reading(
            f"range of {symbol}",
            "boundary",
            False,
            x - min(max(x, low), high),
            f"{x} is outside {low}..{high}",
        )
        for symbol, x, (low, high) in zip(landscape.coordinates, point, landscape.ranges, strict=True)
        if not low <= x <= high
    ]
    for condition in landscape.conditions:
        if condition.function is None:
            readings.append(Reading(condition.name, condition.role, *_read(check, condition.formula, values)))
        else:
            readings.append(_read_function(check, condition, values, kind))
        holds, describe = readings[-1].holds, landscape.presentation.failures.get(condition.name)
        if describe and holds is not None:
            # The formula's own numbers may be in units that suit the search and mean nothing to a reader.
            detail = "holds" if holds else f"fails: {describe(Point(check, values))}"
            readings[-1] = replace(readings[-1], detail=detail)
    observed = zip(landscape.observable_names, check.observe(values), strict=True) if kind == "exit" else ()
    return Explanation(tuple(point), kind, readings, dict(observed))


def _read_function(check: ExactCheck, condition: Condition, values: Values, kind: Kind) -> Reading:
    ruled_out = kind == "wall" or (kind == "pitfall" and condition.role == "target")
    if ruled_out or not check.formulas_hold(condition.role, values):
        return Reading(condition.name, condition.role, None, None, "not run, since another condition fails")
    answer = check.ask(condition, values)
    detail = {True: "holds", False: "fails", None: "undecided"}[answer]
    return Reading(condition.name, condition.role, answer, None, detail)


def _read(check: ExactCheck, formula: Expression, values: Values) -> tuple[bool, Number | None, str]:
    holds = check.evaluator(formula)(values)
    if not holds and isinstance(formula, CONJUNCTIONS):
        failing = next(part for part in parts_in_order(formula) if not check.evaluator(part)(values))
        return _read(check, failing, values)
    if holds is None:
        return False, None, f"{brief(formula)} is undefined here, as by a zero divisor"
    if not isinstance(formula, Relational):
        return holds, None, "holds" if holds else f"fails: {brief(formula)}"
    left, right = (check.evaluator(side)(values) for side in formula.args)
    comparison = f"{readable_text(left)} {formula.rel_op} {readable_text(right)}"
    if holds:
        return True, left - right, f"holds ({comparison})"
    amount = f"fails by {readable_text(abs(left - right))}" if left != right else "fails"
    # A long formula would only hide the numbers.
    stated = "it" if "..." in brief(formula) else brief(formula)
    return False, left - right, f"{amount}: {stated} reads {comparison}"


def brief(formula: Expression) -> str:
    text = (
        f"{formula.lhs} {formula.rel_op} {formula.rhs}" if isinstance(formula, Relational) else str(formula)
    )
    return textwrap.shorten(text, _LONGEST_FORMULA, placeholder=" ...")
