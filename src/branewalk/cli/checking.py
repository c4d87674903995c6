"""`branewalk check`."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from branewalk.cli.options import Assignments, LandscapeName, load_landscape
from branewalk.landscape.errors import InputError

if TYPE_CHECKING:
    from branewalk.api.checking import Checked, Verdict

_ROWS_ALWAYS_LISTED = 200
_FAILURES_SHOWN = 8
_SKIPPED_LINES_QUOTED = 10
_KINDS = {
    "exit": "exit",
    "consistent": "consistent, but no exit",
    "pitfall": "pitfall",
    "wall": "wall",
    "undecided": "undecided",
}


def check(
    landscape: LandscapeName,
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="A table that we wrote, or models as a paper prints them.")
    ],
    assignments: Assignments = None,
    show: Annotated[
        int | None, typer.Option(metavar="ROW", help="Show this row in full; the first is 1.")
    ] = None,
    subs: Annotated[
        bool, typer.Option("--subs", help="With --show, compare each formula with sympy's substitution.")
    ] = False,
) -> None:
    """Say what each row of a table is. The exit status is 0 only if every row is an exit."""
    from branewalk.api import checking

    if subs and show is None:
        raise InputError("--subs works on one row; add --show ROW")
    checked = checking.check(load_landscape(landscape, assignments), table)
    if show is not None and checked.verdicts:
        lines = [*checked.show(show, subs).split("\n"), *_remarks(checked.verdicts[show - 1]), ""]
    else:
        lines = list(_listing(checked.verdicts))
    for line in [*lines, *_summary(checked)]:
        # A table's own text must not steer the terminal.
        print("".join(c if c.isprintable() else " " for c in line))
    raise typer.Exit(0 if checked.passed else 1)


def _listing(verdicts: list["Verdict"]) -> Iterator[str]:
    for verdict in verdicts:
        if len(verdicts) <= _ROWS_ALWAYS_LISTED or not verdict.passed or verdict.same_as or verdict.ambiguity:
            point = f" {verdict.point}" if len(verdict.point) <= 20 else ""
            yield f"row {verdict.row}{point.replace(',)', ')')}: {_KINDS[verdict.kind]}"
            yield from (f"  {failure}" for failure in verdict.failures[:_FAILURES_SHOWN])
            if len(verdict.failures) > _FAILURES_SHOWN:
                yield f"  and {len(verdict.failures) - _FAILURES_SHOWN} more; see --show {verdict.row}"
            yield from _remarks(verdict)


def _remarks(verdict: "Verdict") -> Iterator[str]:
    yield from (f"  {disagreement}" for disagreement in verdict.disagreements)
    if verdict.ambiguity:
        yield f"  {verdict.ambiguity}"
    if verdict.same_as:
        yield f"  the same vacuum as row {verdict.same_as}"


def _summary(checked: "Checked") -> Iterator[str]:
    verdicts = checked.verdicts
    if not verdicts:
        yield "Failed: the table has no rows."
        yield from _how_it_was_read(checked)
        return
    kinds = Counter(verdict.kind for verdict in verdicts)
    exits = kinds.pop("exit", 0)
    others = f" ({', '.join(f'{kind}: {count:,}' for kind, count in kinds.items())})" if kinds else ""
    rows = f"{exits:,} of {len(verdicts):,} rows are exits of {checked.landscape.name}{others}."
    if wrong := sum(bool(verdict.disagreements) for verdict in verdicts):
        yield f"Failed: {wrong:,} of {len(verdicts):,} rows state a wrong value. {rows}"
    else:
        yield f"{'Passed' if checked.passed else 'Failed'}: {rows}"
    if repeats := sum(bool(verdict.same_as) for verdict in verdicts):
        yield f"Rows that repeat an earlier vacuum: {repeats:,}. Inequivalent exits: {exits - repeats:,}."
    yield from _how_it_was_read(checked)
    for note in checked.landscape.notes if exits else ():
        yield from ["", *textwrap.wrap(note, 100)]


def _how_it_was_read(checked: "Checked") -> Iterator[str]:
    if checked.conventions:
        yield f"Read with {'; '.join(checked.conventions)}."
    if unclear := sum(bool(verdict.ambiguity) for verdict in checked.verdicts):
        yield f"Rows whose verdict depends on a convention that is not evident: {unclear:,}."
    if checked.ignored_columns:
        yield f"Columns that were ignored: {', '.join(checked.ignored_columns)}."
    for number, text in checked.skipped_lines[:_SKIPPED_LINES_QUOTED]:
        yield f"Skipped line {number}: {text[:80]}"
    if rest := checked.skipped_lines[_SKIPPED_LINES_QUOTED:]:
        yield from textwrap.wrap(f"Also skipped: lines {', '.join(str(number) for number, _ in rest)}.", 100)
