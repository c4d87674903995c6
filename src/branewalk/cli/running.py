"""Around a search or an enumeration: checks before it, a progress bar during it, the summary after it."""

import os
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich import progress as bars
from rich.console import Console

from branewalk.agents.search.finds import Find, Progress
from branewalk.analyses.tables.exports import check_destination, select, write_table
from branewalk.analyses.tables.filters import Filter, numeric_columns
from branewalk.analyses.tables.preview import ROWS_SHOWN, preview
from branewalk.analyses.tables.vacua import in_order, paged_vacua
from branewalk.api.results import Result
from branewalk.api.summaries import summary
from branewalk.cli.writing import guarded_against_ctrl_c, rescue, writing_bar
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

INTERRUPTED = 130
_LINE = 100


@dataclass(frozen=True)
class Outputs:
    """The tables to write. `where` and `columns` apply to `out`, and `sort` to the summary as well."""

    out: Path | None
    undecided: Path | None
    where: str | None
    columns: list[str] | None
    sort: list[str] | None = None

    def check(self, landscape: Landscape) -> None:
        """Refuse before the search what would fail after it."""
        if self.out and self.undecided and self.out.resolve() == self.undecided.resolve():
            raise InputError(f"two tables cannot both be written to {self.out}")
        for path in filter(None, (self.out, self.undecided)):
            check_destination(path)
        if (self.where or self.columns) and not self.out:
            raise InputError("--where and --columns choose what --out writes; add --out FILE")
        empty = paged_vacua(landscape, [])
        select(empty, None, self.columns, None, self.sort)
        if self.where is not None:
            Filter(self.where, empty.columns, numeric_columns(landscape))

    def trying_the_filter(
        self, landscape: Landscape, then: Callable[[Progress], None]
    ) -> Callable[[Progress], None]:
        """What a function's column holds is known only from a find, so the filter is tried on the first ones."""
        untried = 0 if self.where is None else ROWS_SHOWN

        def on_progress(progress: Progress) -> None:
            nonlocal untried
            if first := progress.finds[:untried]:
                untried -= len(first)
                try:
                    list(select(paged_vacua(landscape, first), self.where, None).pages())
                except InputError as error:
                    untried = 0
                    print(f"warning: {error}. The search goes on, and keeps all rows.", file=sys.stderr)
            then(progress)

        return on_progress


@contextmanager
def progress_bar(name: str, steps: int | None, seconds: float | None) -> Iterator[Callable[[Progress], None]]:
    """Drawn on the terminal only, so that logs stay clean."""
    console = Console(stderr=True)
    text = bars.TextColumn("{task.description}", markup=False)
    columns = (bars.SpinnerColumn(), bars.BarColumn(20), bars.TimeElapsedColumn(), text)
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(f"{name}: preparing", total=steps or seconds)

        def update(progress: Progress) -> None:
            description = f"{name}: {progress.found:,} vacua in {progress.steps:,} steps"
            if progress.activity != "searching":
                description += f"; {progress.activity}"
            bar.update(task, completed=progress.steps if steps else progress.seconds, description=description)

        yield update


def with_its_finds(work: Callable[[], Result]) -> Result:
    """The result, also if an error ended the work after some finds. `finish` then raises it."""
    try:
        return work()
    except Exception as error:
        result: Result | None = getattr(error, "result", None)
        if result is None or not (result.outcome.finds or result.outcome.undecided):
            raise
        return result


def finish(result: Result, outputs: Outputs) -> None:
    """Write the tables and print the summary."""
    landscape, finds = result.landscape, result.outcome.finds
    interrupted, problems, written = result.stop == "interrupted", list[str](), None

    def write(rows: Sequence[Find], path: Path | None, title: str, **choices: Any) -> int | None:
        # The empty table of a run that was cut short must not replace the one from an earlier run.
        if path is None or (result.stop in ("interrupted", "error") and not rows):
            return None
        table = paged_vacua(landscape, rows, title)
        try:
            with writing_bar(table, len(rows), path) as on_progress:
                return write_table(table, path, on_progress=on_progress, **choices)
        except Exception as error:
            cause = error if isinstance(error, InputError) else repr(error)
            problems.append(f"{path} was not written: {cause}. {rescue(table, len(rows), path)}")
            return None

    try:
        with guarded_against_ctrl_c():
            finds = in_order(landscape, finds)
            choices = {"where": outputs.where, "columns": outputs.columns, "sort": outputs.sort}
            written = write(finds, outputs.out, landscape.name, **choices)
            write(result.outcome.undecided, outputs.undecided, f"{landscape.name}: undecided")
    except KeyboardInterrupt:
        lost = outputs.out if written is None and outputs.out else outputs.undecided
        print(f"Writing was interrupted, so {lost} is as it was before.", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)
    print(summary(landscape, result.outcome))
    if finds:
        sort = None if problems else outputs.sort
        print(f"\n{preview(landscape, finds, max(Console().width, _LINE), sort)}")
    if written is not None:
        print(f"\nWrote {written:,} rows to {outputs.out}.")
    elif not outputs.out and len(finds) > ROWS_SHOWN:
        print("\n--out FILE writes the whole table.")
    for note in landscape.notes if finds else ():
        print("\n" + textwrap.fill(note, _LINE))
    if interrupted:
        sys.stdout.flush()
        print(*(f"error: {problem}\n" for problem in problems), sep="", end="", file=sys.stderr, flush=True)
        # A compile may still be running in its thread, and would crash an orderly shutdown.
        os._exit(INTERRUPTED)
    if problems:
        raise InputError(
            "\n".join([*problems, *([str(result.outcome.error)] if result.outcome.error else [])])
        )
    result.unless_failed()
