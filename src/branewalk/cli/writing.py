"""Writing the table of a finished search, so that neither Ctrl-C nor an error loses it."""

import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from rich import progress as bars
from rich.console import Console

from branewalk.analyses.tables.cells import PagedTable, rows_per_page
from branewalk.analyses.tables.exports import write_table
from branewalk.landscape.errors import InputError

_SECONDS_TO_READ_THE_NOTICE = 1.0
"""Presses of Ctrl-C that follow one another more quickly are taken for one."""


@contextmanager
def guarded_against_ctrl_c() -> Iterator[None]:
    """The first Ctrl-C is answered with a notice, and only a later one interrupts."""
    first: float | None = None

    def answer(*_: object) -> None:
        nonlocal first
        if first is None:
            first = time.monotonic()
            # `print` may not be called while it is running, and this handler can interrupt it.
            os.write(
                2, b"\nThe search has ended, and its table is being written. Ctrl-C again discards it.\n"
            )
        elif time.monotonic() > first + _SECONDS_TO_READ_THE_NOTICE:
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, answer)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def writing_bar(table: PagedTable, rows: int, path: Path) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal. A log gets one line, if the table is long."""
    console, text = Console(stderr=True), f"Writing the table of {rows:,} rows to {path}"
    if not console.is_terminal and rows > rows_per_page(len(table.columns)):
        print(f"{text} ...", file=sys.stderr, flush=True)
    columns = (bars.SpinnerColumn(), bars.BarColumn(20), bars.TextColumn("{task.description}", markup=False))
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(text, total=rows)
        yield lambda written: bar.update(task, completed=written)


def rescue(table: PagedTable, rows: int, path: Path) -> str:
    """Write all of a table that could not be written as asked to a new CSV file, and say where."""
    for folder in (path.expanduser().parent, Path(), Path(tempfile.gettempdir())):
        names = (folder / f"{path.stem}.all-rows{f'-{n}' * (n > 1)}.csv" for n in count(1))
        try:
            spare = next(name for name in names if not name.exists())
            with writing_bar(table, rows, spare) as on_progress:
                write_table(table, spare, on_progress=on_progress)
        except (InputError, OSError):
            continue
        return f"All {rows:,} rows are in {spare} instead."
    return "No other file could be written either."
