"""Around a search or an enumeration: checks before it, a progress bar during it, the summary after it."""

import os
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich import progress as bars
from rich.console import Console

from branewalk.agents.search.finds import Progress
from branewalk.analyses.tables.cells import PagedTable
from branewalk.analyses.tables.exports import check_destination, select, write_table
from branewalk.analyses.tables.vacua import vacua_table
from branewalk.api.describing import ranges_text
from branewalk.api.results import Result
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

INTERRUPTED = 130
_ROWS_SHOWN = 10
_WHY = {
    "exhausted": "Every branch was searched",
    "steps": "The steps ran out",
    "seconds": "The time ran out",
    "stalled": "Nothing new turned up for a long while",
    "effort": "The default effort is spent; --seconds or --steps searches longer",
    "max_vacua": "The limit on vacua was reached; --max-vacua raises it",
    "interrupted": "Interrupted; what was found is kept",
}


@dataclass(frozen=True)
class Outputs:
    """The tables to write. `where` and `columns` apply to `out`."""

    out: Path | None
    undecided: Path | None
    where: str | None
    columns: list[str] | None

    def check(self, landscape: Landscape) -> None:
        """Refuse before the search what would fail after it."""
        if self.out and self.undecided and self.out.resolve() == self.undecided.resolve():
            raise InputError(f"two tables cannot both be written to {self.out}")
        for path in filter(None, (self.out, self.undecided)):
            check_destination(path)
        if (self.where or self.columns) and not self.out:
            raise InputError("--where and --columns choose what --out writes; add --out FILE")
        select(
            PagedTable(list(vacua_table(landscape, []).columns), lambda: iter(())), self.where, self.columns
        )


@contextmanager
def progress_bar(name: str, steps: int | None, seconds: float | None) -> Iterator[Callable[[Progress], None]]:
    """Drawn on the terminal only, so that logs stay clean."""
    console = Console(stderr=True)
    text = bars.TextColumn("{task.description}", markup=False)
    columns = (bars.SpinnerColumn(), bars.BarColumn(20), bars.TimeElapsedColumn(), text)
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(f"{name}: preparing (the first run compiles)", total=steps or seconds)

        def update(progress: Progress) -> None:
            description = f"{name}: {progress.found:,} vacua in {progress.steps:,} steps"
            bar.update(task, completed=progress.steps if steps else progress.seconds, description=description)

        yield update


def finish(result: Result, outputs: Outputs) -> None:
    """Write the tables and print the summary."""
    out, undecided, name = outputs.out, outputs.undecided, result.landscape.name
    if result.stop == "interrupted":
        # An empty table must not replace the one from an earlier run.
        out, undecided = (
            out if result.outcome.finds else None,
            undecided if result.outcome.undecided else None,
        )
    written = (
        write_table(result.vacua, out, where=outputs.where, columns=outputs.columns, title=name) if out else 0
    )
    if undecided:
        write_table(result.undecided, undecided, title=f"{name}: undecided")
    print(summary(result))
    count = len(result.vacua)
    if count:
        print(f"\n{_preview(result)}")
    if out or count > _ROWS_SHOWN:
        print(f"\nWrote {written:,} rows to {out}." if out else "\n--out FILE writes the whole table.")
    for note in result.landscape.notes if count else ():
        print("\n" + textwrap.fill(note, 100))
    if result.stop == "interrupted":
        # A compile may still be running in its thread, and would crash an orderly shutdown.
        sys.stdout.flush()
        os._exit(INTERRUPTED)


def summary(result: Result) -> str:
    count, open_cases = len(result.outcome.finds), len(result.outcome.undecided)
    vacua = (
        "1 vacuum, verified exactly" if count == 1 else f"{count:,} inequivalent vacua, each verified exactly"
    )
    lines = [
        f"{result.landscape.name}: {vacua if count else 'no vacua'} ({result.steps:,} steps, {result.seconds:.2f} s)."
    ]
    if result.complete:
        lines.append(f"The list is proven complete within the ranges: {ranges_text(result.landscape)}.")
    else:
        lines.append(f"{_WHY[result.stop]}. The list is not proven to hold every vacuum.")
    if open_cases:
        lines.append(
            f"{open_cases:,} more are undecided, and not in the table; --undecided FILE writes them."
        )
    return "\n".join(lines)


def _preview(result: Result) -> str:
    """The first rows, with as many of the telling columns as fit a line."""
    landscape, head = result.landscape, result.vacua.head(_ROWS_SHOWN)
    names = [*([] if landscape.readers else landscape.coordinate_names), *landscape.observable_names]
    columns, room = list[list[str]](), max(Console().width, 100)
    for name in [name for name in landscape.headline if name in names] or names:
        cells = [name, *("" if cell is None else str(cell) for cell in head[name])]
        width = max(map(len, cells))
        if columns and width > room:
            break
        room -= width + 2
        columns.append([cell.rjust(width) for cell in cells])
    more = len(result.vacua) - len(head)
    return "\n".join(
        [*map("  ".join, zip(*columns, strict=True)), *([f"... and {more:,} more"] if more else [])]
    )
