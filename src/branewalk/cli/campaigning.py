"""`campaign`, `export` and `report`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from branewalk.cli.options import Columns, Sort, Where, one_condition

if TYPE_CHECKING:
    from branewalk.campaigns.running import Campaign

StorePath = Annotated[Path, typer.Argument(metavar="STORE", help="The file that a campaign wrote.")]
Chosen = Annotated[
    str | None, typer.Option(metavar="WHICH", help="Only this landscape: its number, label or name.")
]
_SECONDS_BETWEEN_LOG_LINES = 60


def campaign(
    file: Annotated[
        Path, typer.Argument(metavar="FILE.toml", help="Landscapes, agents, seeds and a budget.")
    ],
    store: Annotated[Path, typer.Option(metavar="FILE", help="The SQLite file that keeps the results.")],
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Runs at a time; by default one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    ] = None,
) -> None:
    """Run many searches into one store. The same command again runs only what is not finished."""
    from branewalk.campaigns import running
    from branewalk.cli.running import INTERRUPTED

    try:
        with _progress() as show:
            done = running.campaign(
                file, store, workers=workers, scheduler=scheduler, on_progress=show, notify=_tell
            )
    except KeyboardInterrupt:
        _tell("Interrupted. The finds are saved; the same command goes on from here.")
        raise typer.Exit(INTERRUPTED) from None
    print(f"Runs: {_counts(done)}.")
    runs = done.store.runs()
    estimated = set(runs["landscape"][runs["stop"] == "estimated"])
    for row in done.store.landscapes().loc[done.landscapes].reset_index().to_dict("records"):
        undecided = f", {row['undecided']:,} undecided" if row["undecided"] else ""
        proof = "proven complete" if row["complete"] else "not proven complete"
        counts = list(map(str, done.store.estimates(row["number"]))) if row["label"] in estimated else []
        found = [f"{row['vacua']:,} vacua{undecided}, {proof}"] if row["vacua"] or not counts else []
        for text in [*found, *counts]:
            print(_printable(f"{row['number']:>3}  {row['label']}: {text}"))
    if capped := int((runs["stop"] == "max_vacua").sum()):
        print(f"Runs that stopped at their limit on vacua: {capped:,}. The setting max_vacua raises it.")
    raise typer.Exit(1 if done.failed else 0)


def export(
    store: StorePath,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .parquet, .jsonl, .tex or .m file.")],
    landscape: Chosen = None,
    where: Where = None,
    columns: Columns = None,
    sort: Sort = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the first N rows.")] = None,
    undecided: Annotated[
        bool, typer.Option("--undecided", help="Write the undecided points instead of the vacua.")
    ] = False,
) -> None:
    """Write a store's vacua as a table."""
    from branewalk.campaigns.store import Store

    opened = Store(store, _tell)
    count = opened.export(
        out,
        landscape,
        where=one_condition(where),
        columns=columns or None,
        sort=sort or None,
        limit=limit,
        undecided=undecided,
    )
    print(f"Wrote {count:,} rows to {out}.")
    numbers = [entry.number for entry in opened.entries(landscape)]
    if not undecided and (left_out := opened.landscapes().loc[numbers, "undecided"].sum()):
        _tell(f"Left out {left_out:,} undecided points; --undecided exports them.")
    runs = opened.runs()
    exported = runs[runs["landscape"].isin([entry.label for entry in opened.entries(landscape)])]
    if unfinished := int((exported["state"] != "finished").sum()):
        _tell(f"{unfinished:,} of {len(exported):,} runs have failed or are not finished.")


def report(
    store: StorePath,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    landscape: Chosen = None,
) -> None:
    """Write a store's curves, comparisons, pitfalls, histograms and vacua as one HTML page."""
    from branewalk.campaigns.store import Store

    Store(store, _tell).report(out, landscape)
    print(f"Wrote {out}.")


def _counts(state: "Campaign") -> str:
    return (
        f"{state.planned:,} planned, {state.skipped:,} skipped as already finished, "
        f"{state.finished:,} finished now, {len(state.failed):,} failed"
    )


def _printable(text: str) -> str:
    """A user's names must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def _tell(message: str) -> None:
    print(_printable(message), file=sys.stderr, flush=True)


@contextmanager
def _progress() -> Iterator[Callable[["Campaign"], None]]:
    """A bar on a terminal. A batch job's log gets a line now and then."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (bars.SpinnerColumn(), bars.BarColumn(20), bars.TimeElapsedColumn(), "{task.description}")
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, logged = bar.add_task("preparing", total=None), bar.get_time()

        def show(state: "Campaign") -> None:
            nonlocal logged
            ended = state.skipped + state.finished + len(state.failed)
            bar.update(
                task, total=state.planned, completed=ended, description=f"{ended:,} of {state.planned:,} runs"
            )
            if not console.is_terminal and bar.get_time() > logged + _SECONDS_BETWEEN_LOG_LINES:
                logged = bar.get_time()
                _tell(f"Runs so far: {_counts(state)}.")

        yield show
