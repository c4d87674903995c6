"""`branewalk.check`: what each row of a table is, with everything recomputed from its coordinates."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from branewalk.analyses.tables.cells import Cell, exact_text, plain
from branewalk.analyses.tables.formats.latex_text import Style
from branewalk.analyses.tables.reading.headings import Headings
from branewalk.analyses.tables.reading.latex import as_plain
from branewalk.analyses.tables.reading.rows import Row, TableReader
from branewalk.analyses.tables.reading.values import agrees, clean
from branewalk.api.loading import load
from branewalk.landscape.arrays import row_bytes
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.exact import batches
from branewalk.landscape.exact.check import Kind
from branewalk.landscape.exact.points import Point
from branewalk.landscape.exact.stated_facts import check_facts

_ROWS_TESTING_FACTS = 1000
_ROWS_AT_ONCE = 2000
_LONGEST_VALUE = 500


class Verdict(NamedTuple):
    """`row` and `same_as`, the first earlier row that is the same vacuum, count from 1.

    `convention` says how the row was read, and `ambiguity` how another possible reading would be judged.
    """

    row: int
    point: tuple[int, ...]
    kind: Kind
    failures: tuple[str, ...]
    disagreements: tuple[str, ...]
    same_as: int | None
    convention: str = ""
    ambiguity: str = ""

    @property
    def passed(self) -> bool:
        return self.kind == "exit" and not self.disagreements


@dataclass(frozen=True, repr=False)
class Checked:
    """`skipped_lines` holds the number and text of each title or comment."""

    landscape: Landscape
    verdicts: list[Verdict]
    conventions: list[str]
    ignored_columns: list[str]
    skipped_lines: list[tuple[int, str]]

    @property
    def passed(self) -> bool:
        """Whether there are rows, each is an exit, and every observable they state is right."""
        return bool(self.verdicts) and all(verdict.passed for verdict in self.verdicts)

    @property
    def rows(self) -> pd.DataFrame:
        """The verdicts as a table."""
        return pd.DataFrame(self.verdicts, columns=Verdict._fields).astype({"same_as": "Int64"})

    def show(self, row: int, subs: bool = False) -> str:
        """One row in full. With `subs`, each formula is also worked out by sympy's own substitution."""
        landscape = self.landscape
        point = self.verdicts[whole_number(row, "the row to show", 1, len(self.verdicts)) - 1].point
        explanation = landscape.explain(point)
        coordinates = (f"{name} = {x}" for name, x in zip(landscape.coordinate_names, point, strict=True))
        lines = [f"row {row}: {', '.join(coordinates)}", str(explanation)]
        lines += [f"  {name} = {exact_text(plain(value))}" for name, value in explanation.observables.items()]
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
    landscape: Landscape | str | os.PathLike[str], table: pd.DataFrame | str | os.PathLike[str]
) -> Checked:
    """Judge each row of a DataFrame or a file by the exact check."""
    reader = TableReader(landscape := load(landscape))
    if isinstance(table, (str, os.PathLike)):
        rows = reader.file(Path(table))
    elif isinstance(table, pd.DataFrame):
        rows = reader.frame(table)
    else:
        raise InputError(f"expected a DataFrame or a file's path, not {type(table).__name__}")
    judged = list(_judge_all(landscape, rows))
    evident = {part for ways in judged if len(ways) == 1 for part in ways[0].convention.split("; ")}
    verdicts = [_settle(ways, evident) for ways in judged]
    _mark_repeats(landscape, verdicts)
    for verdict in islice((verdict for verdict in verdicts if verdict.kind == "exit"), _ROWS_TESTING_FACTS):
        check_facts(landscape, verdict.point)
    conventions = [
        *reader.conventions,
        *(part for x in verdicts for part in x.convention.split("; ") if part),
    ]
    return Checked(
        landscape, verdicts, list(dict.fromkeys(conventions)), list(reader.ignored), reader.skipped
    )


def _judge_all(landscape: Landscape, rows: Iterator[list[Row]]) -> Iterator[list[Verdict]]:
    """A verdict for each way to read each row."""
    numbered = enumerate(rows, 1)
    while batch := list(islice(numbered, _ROWS_AT_ONCE)):
        exits = _observed_at_exits(landscape, [row for _, ways in batch for row in ways])
        yield from ([_judge(landscape, number, row, exits) for row in ways] for number, ways in batch)


def _observed_at_exits(landscape: Landscape, rows: list[Row]) -> dict[tuple[int, ...], list[Any]]:
    """The rows' exits, with their observables if the rows state any."""
    points = [row.point for row in rows if landscape.exact.in_range(row.point)]
    observe = any(row.stated.keys() - landscape.readers.keys() for row in rows)
    array = np.array(points, dtype=np.int64).reshape(len(points), len(landscape.coordinates))
    judgement = batches.judge(landscape, array, observe)
    if judgement.error:
        raise judgement.error
    verdicts = judgement.verdicts
    kept = np.flatnonzero(verdicts >= batches.UNDECIDED)
    cells = judgement.observables if observe else [[]] * len(kept)
    return {points[i]: x for i, x in zip(kept, cells, strict=True) if verdicts[i] == batches.EXIT}


def _judge(landscape: Landscape, number: int, row: Row, exits: dict[tuple[int, ...], list[Any]]) -> Verdict:
    if row.point in exits:
        actual = dict(zip(landscape.observable_names, exits[row.point], strict=False))
        wrong = tuple(_disagreements(landscape, row, actual))
        return Verdict(number, row.point, "exit", (), wrong, None, row.convention)
    explanation = landscape.explain(row.point)
    readings = explanation.failures or [x for x in explanation.readings if x.holds is None]
    return Verdict(number, row.point, explanation.kind, tuple(map(str, readings)), (), None, row.convention)


def _settle(ways: list[Verdict], evident: set[str]) -> Verdict:
    """Among the conventions that a row may follow, the one that is evident in the table's other rows.

    Failing that the likeliest, and never simply the one that passes.
    """
    first = ways[0]
    if len(ways) == 1:
        return first
    parts = [set(way.convention.split("; ")) for way in ways]
    supported = [
        way for way, own in zip(ways, parts, strict=True) if own - set.intersection(*parts) <= evident
    ]
    if len(supported) == 1:
        return supported[0]
    if len({(way.kind, way.passed) for way in ways}) == 1:
        return first
    outcomes = (
        f"with {x.convention} it is: {x.kind}{', with a wrong value' * bool(x.disagreements)}" for x in ways
    )
    return first._replace(ambiguity=f"the convention is not evident: {'; '.join(outcomes)}")


def _disagreements(landscape: Landscape, row: Row, actual: dict[str, Any]) -> Iterator[str]:
    for name, text in row.stated.items():
        if name in landscape.readers:
            if landscape.derived(Headings).read(name, text) != row.point:
                yield f"{name} describes another point than the coordinates do"
        elif not _agrees(landscape, row, name, value := plain(actual[name])):
            right = "undefined" if value is None else exact_text(value)[:_LONGEST_VALUE] or "empty"
            yield f"{name} is {right}, but the table has {text[:_LONGEST_VALUE]}"


def _agrees(landscape: Landscape, row: Row, name: str, value: Cell) -> bool:
    presentation, text = landscape.presentation, row.stated[name]
    return (
        agrees(text, value)
        or presentation.layout.agrees(name, text, value, row.point)
        or text == clean(as_plain(Style([presentation]).cell(name, value)))
    )


def _mark_repeats(landscape: Landscape, verdicts: list[Verdict]) -> None:
    exits = [verdict for verdict in verdicts if verdict.kind == "exit"]
    points: list[Any] = [verdict.point for verdict in exits]
    if len(points) > 1 and landscape.generators:
        from branewalk.landscape.symmetry.group import SymmetryGroup

        points = list(row_bytes(landscape.derived(SymmetryGroup).canonical(np.array(points, dtype=np.int64))))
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
