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
_KINDS = {
    "exit": "exit",
    "consistent": "consistent, but no exit",
    "pitfall": "pitfall",
    "wall": "wall",
    "undecided": "undecided",
}


def check(
    landscape: LandscapeName,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV, Parquet or JSON Lines file.")],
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
        if len(verdicts) <= _ROWS_ALWAYS_LISTED or not verdict.passed or verdict.same_as:
            point = f" {verdict.point}" if len(verdict.point) <= 20 else ""
            yield f"row {verdict.row}{point.replace(',)', ')')}: {_KINDS[verdict.kind]}"
            yield from (f"  {failure}" for failure in verdict.failures[:_FAILURES_SHOWN])
            if len(verdict.failures) > _FAILURES_SHOWN:
                yield f"  and {len(verdict.failures) - _FAILURES_SHOWN} more; see --show {verdict.row}"
            yield from _remarks(verdict)


def _remarks(verdict: "Verdict") -> Iterator[str]:
    yield from (f"  {disagreement}" for disagreement in verdict.disagreements)
    if verdict.same_as:
        yield f"  the same vacuum as row {verdict.same_as}"


def _summary(checked: "Checked") -> Iterator[str]:
    verdicts = checked.verdicts
    if not verdicts:
        yield "Failed: the table has no rows."
        return
    kinds = Counter(verdict.kind for verdict in verdicts)
    exits = kinds.pop("exit", 0)
    others = f" ({', '.join(f'{kind}: {count:,}' for kind, count in kinds.items())})" if kinds else ""
    outcome = "Passed" if checked.passed else "Failed"
    yield f"{outcome}: {exits:,} of {len(verdicts):,} rows are exits of {checked.landscape.name}{others}."
    if wrong := sum(bool(verdict.disagreements) for verdict in verdicts):
        yield f"Rows that state a wrong value: {wrong:,}."
    if repeats := sum(bool(verdict.same_as) for verdict in verdicts):
        yield f"Rows that repeat an earlier vacuum: {repeats:,}. Inequivalent exits: {exits - repeats:,}."
    for note in checked.landscape.notes if exits else ():
        yield from ["", *textwrap.wrap(note, 100)]
