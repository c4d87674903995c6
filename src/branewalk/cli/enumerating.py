"""`branewalk enumerate`."""

from typing import Annotated

import typer

from branewalk.cli.options import (
    Assignments,
    Best,
    Columns,
    LandscapeName,
    Seconds,
    Sort,
    TablePath,
    UndecidedPath,
    Where,
    load_landscape,
    one_condition,
)


def enumerate_exits(
    landscape: LandscapeName,
    assignments: Assignments = None,
    seconds: Seconds = None,
    best: Best = None,
    out: TablePath = None,
    where: Where = None,
    columns: Columns = None,
    sort: Sort = None,
    undecided: UndecidedPath = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="cp-sat, stacking, splitting, or auto, which races them.")
    ] = "auto",
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Threads for stacking; by default one for each core.")
    ] = None,
    max_vacua: Annotated[
        int, typer.Option(metavar="N", help="Stop at N vacua, which bounds memory.")
    ] = 1_000_000,
) -> None:
    """List every vacuum within the ranges, and say whether the list is proven complete."""
    from branewalk.api import enumerating
    from branewalk.cli.running import Outputs, finish, progress_bar, with_its_finds

    loaded = load_landscape(landscape, assignments)
    outputs = Outputs(out, undecided, one_condition(where), columns or None, sort)
    outputs.check(loaded)
    with progress_bar(loaded.name, None, seconds) as on_progress:
        on_progress = outputs.trying_the_filter(loaded, on_progress)
        result = with_its_finds(
            lambda: enumerating.enumerate(
                loaded,
                method,
                seconds=seconds,
                workers=workers,
                max_vacua=max_vacua,
                best=best,
                on_progress=on_progress,
            )
        )
    finish(result, outputs)
