"""`branewalk.check`: what each row of a table is, with everything recomputed from its coordinates."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from branewalk.analyses.tables.reading import Row, as_text, clean, read_file, read_frame
from branewalk.api.loading import load
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.exact.check import Kind, Point
from branewalk.landscape.exact.stated_facts import check_shortcuts

if TYPE_CHECKING:
    import pandas as pd

_ROWS_TESTING_SHORTCUTS = 1000
_FRACTION = re.compile(r"[-+]?\d{1,999}(/0*[1-9]\d{0,999})?")
_DECIMAL = re.compile(r"[-+]?(?=[.,]?\d)\d{0,999}[.,]?(\d{0,99})(?:e([-+]?\d{1,3}))?")


class Verdict(NamedTuple):
    """`row` and `same_as`, the first earlier row that is the same vacuum, count from 1."""

    row: int
    point: tuple[int, ...]
    kind: Kind
    failures: tuple[str, ...]
    disagreements: tuple[str, ...]
    same_as: int | None

    @property
    def passed(self) -> bool:
        return self.kind == "exit" and not self.disagreements


@dataclass(frozen=True, repr=False)
class Checked:
    landscape: Landscape
    verdicts: list[Verdict]

    @property
    def passed(self) -> bool:
        """Whether there are rows, each is an exit, and every observable they state is right."""
        return bool(self.verdicts) and all(verdict.passed for verdict in self.verdicts)

    @property
    def rows(self) -> "pd.DataFrame":
        """The verdicts as a table."""
        import pandas as pd

        return pd.DataFrame(self.verdicts, columns=Verdict._fields).astype({"same_as": "Int64"})

    def show(self, row: int, subs: bool = False) -> str:
        """One row in full. With `subs`, each formula is also worked out by sympy's own substitution."""
        landscape = self.landscape
        point = self.verdicts[whole_number(row, "the row to show", 1, len(self.verdicts)) - 1].point
        explanation = landscape.explain(point)
        coordinates = (f"{name} = {x}" for name, x in zip(landscape.coordinate_names, point, strict=True))
        lines = [f"row {row}: {', '.join(coordinates)}", str(explanation)]
        lines += [f"  {name} = {as_text(value)}" for name, value in explanation.observables.items()]
        if landscape.display and explanation.kind != "wall":
            lines += ["", landscape.display(Point(landscape.exact, landscape.exact.values(point)))]
        if subs:
            lines += ["", "exact check against sympy's subs", *_substitutions(landscape, point)]
        return "\n".join(lines)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        good = sum(verdict.passed for verdict in self.verdicts)
        return f"<Checked {self.landscape.name!r}: {good:,} of {len(self.verdicts):,} rows pass>"


def check(
    landscape: Landscape | str | os.PathLike[str], table: "pd.DataFrame | str | os.PathLike[str]"
) -> Checked:
    """Judge each row of a DataFrame, or of a CSV, Parquet or JSON Lines file, by the exact check."""
    landscape = load(landscape)
    if isinstance(table, (str, os.PathLike)):
        rows = read_file(Path(table), landscape)
    elif hasattr(table, "itertuples"):
        rows = read_frame(table, landscape)
    else:
        raise InputError(f"expected a DataFrame or a file's path, not {type(table).__name__}")
    verdicts = [_judge(landscape, number, row) for number, row in enumerate(rows, 1)]
    _mark_repeats(landscape, verdicts)
    for verdict in islice(
        (verdict for verdict in verdicts if verdict.kind == "exit"), _ROWS_TESTING_SHORTCUTS
    ):
        check_shortcuts(landscape, verdict.point)
    return Checked(landscape, verdicts)


def _judge(landscape: Landscape, number: int, row: Row) -> Verdict:
    values = landscape.exact.values(row.point)
    if landscape.exact.is_exit(values):
        observed = landscape.exact.observe(values) if row.stated else []
        actual = dict(zip(landscape.observable_names, observed, strict=False))
        return Verdict(number, row.point, "exit", (), tuple(_disagreements(landscape, row, actual)), None)
    explanation = landscape.explain(row.point)
    readings = explanation.failures or [x for x in explanation.readings if x.holds is None]
    return Verdict(number, row.point, explanation.kind, tuple(map(str, readings)), (), None)


def _disagreements(landscape: Landscape, row: Row, actual: dict[str, Any]) -> Iterator[str]:
    for name, text in row.stated.items():
        if name in landscape.readers:
            if landscape.point(landscape.readers[name](text)) != row.point:
                yield f"{name} describes another point than the coordinates do"
        elif not _agrees(text, actual[name]):
            yield f"{name} is {as_text(actual[name]) or 'undefined'}, but the table has {text}"


def _agrees(text: str, value: Any) -> bool:
    """A decimal agrees if it is the value rounded to its last digit."""
    stated, actual = ("".join(each.split()).casefold() for each in (text, clean(as_text(value))))
    if stated == actual or value is None:
        return stated in (actual, "nan", "none", "null", "n/a", "na", "-", "—")
    if not isinstance(value, Real) and not _FRACTION.fullmatch(actual):
        return False
    try:
        exact = Fraction(int(value) if isinstance(value, bool) else actual)
    except ValueError:
        return False
    slack = abs(exact) / 10**14 if isinstance(value, float) else 0
    if _FRACTION.fullmatch(stated):
        return abs(Fraction(stated) - exact) <= slack
    if decimal := _DECIMAL.fullmatch(stated):
        last_digit = Fraction(10) ** (int(decimal[2] or 0) - len(decimal[1]))
        return abs(Fraction(stated.replace(",", ".")) - exact) <= max(last_digit / 2, abs(exact) / 10**14)
    return False


def _mark_repeats(landscape: Landscape, verdicts: list[Verdict]) -> None:
    exits = [verdict for verdict in verdicts if verdict.kind == "exit"]
    points: list[Any] = [verdict.point for verdict in exits]
    if len(points) > 1 and landscape.generators:
        import numpy as np

        from branewalk.landscape.symmetry.group import SymmetryGroup

        points = list(
            map(bytes, landscape.derived(SymmetryGroup).canonical(np.array(points, dtype=np.int64)))
        )
    first: dict[Any, int] = {}
    for verdict, point in zip(exits, points, strict=True):
        if first.setdefault(point, verdict.row) != verdict.row:
            verdicts[verdict.row - 1] = verdict._replace(same_as=first[point])


def _substitutions(landscape: Landscape, point: tuple[int, ...]) -> Iterator[str]:
    import sympy

    numbers = dict(zip(landscape.coordinates, map(sympy.Integer, point), strict=True))

    def substitute(formula: Any) -> Any:
        try:
            return formula.subs({symbol: numbers[symbol] for symbol in formula.free_symbols})
        except ValueError:
            # sympy's Max refuses an undefined term, even in a branch that is not taken.
            return formula

    for symbol, formula in landscape.definitions.items():
        numbers[symbol] = substitute(formula)
    values = landscape.exact.values(point)
    for condition in landscape.conditions:
        if condition.formula is None:
            continue
        exact = landscape.exact.evaluator(condition.formula)(values)
        if exact is None or not condition.formula.args:
            yield f"  {condition.name}: {'undefined' if exact is None else exact}, not compared"
        else:
            theirs = substitute(condition.formula)
            if theirs not in (sympy.true, sympy.false):
                yield f"  {condition.name}: {exact}, not compared"
            else:
                yield f"  {condition.name}: {exact}, {theirs}{'' if theirs == sympy.S(exact) else '  DIFFERENT'}"
