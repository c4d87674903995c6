"""`branewalk estimate`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from branewalk.cli.options import Assignments, LandscapeName, Seconds, load_landscape, one_condition
from branewalk.landscape.errors import InputError


def estimate(
    landscape: LandscapeName,
    assignments: Assignments = None,
    seconds: Seconds = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="Stop after N steps, which is reproducible.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Also count each value of this column.")
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="CONDITION", help='Count only vacua such as "rank <= 20".')
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Draw the distributions (.png, .svg, .pdf), or write the weighted sample (.csv, .parquet, ...).",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the random numbers.")] = 0,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Threads; by default one for each core.")
    ] = None,
    method: Annotated[
        str,
        typer.Option(metavar="NAME", help="soft-q, annealing, uniform, or auto, which tries the first two."),
    ] = "auto",
    listing: Annotated[bool, typer.Option(help="List all vacua instead, where that is quicker.")] = True,
) -> None:
    """Estimate how many vacua there are, with a 95% interval. It takes 20 seconds unless told otherwise."""
    from branewalk.analyses.reports.distribution_plots import PICTURES
    from branewalk.analyses.tables.destinations import check_writable
    from branewalk.analyses.tables.exports import check_destination
    from branewalk.api.estimating import estimate as api
    from branewalk.api.exporting import write_table
    from branewalk.cli.running import INTERRUPTED, progress_bar

    pictures = [path for path in out or () if path.suffix.lower() in PICTURES]
    for path in out or ():
        if path in pictures and not by:
            raise InputError(f"{path} would show distributions; add --by COLUMN")
        try:
            check_writable(path, PICTURES) if path in pictures else check_destination(path)
        except InputError as error:
            hint = f", or for a picture in {' or '.join(PICTURES)}" * ("must end in" in str(error))
            raise InputError(f"{error}{hint}") from None
    loaded = load_landscape(landscape, assignments)
    columns = [name.strip() for names in by or () for name in names.split(",")]
    with progress_bar(loaded.name, steps, seconds or api.DEFAULT_SECONDS) as on_progress:
        result = api.estimate(
            loaded,
            seconds=seconds,
            steps=steps,
            by=columns,
            where=one_condition(where),
            seed=seed,
            workers=workers,
            method=method,
            listing=listing,
            on_progress=on_progress,
        )
    print(result.summary())
    # A run that was cut short before its first vacuum must not replace the files of an earlier one.
    for path in out if out and (result.found or not result.interrupted) else ():
        result.plot(path) if path in pictures else write_table(result.sample, path)
        print(
            f"Wrote {'the distributions' if path in pictures else f'{len(result.sample):,} weighted rows'} to {path}."
        )
    if result.interrupted:
        # A compile may still be running in its thread, and would crash an orderly shutdown.
        sys.stdout.flush()
        os._exit(INTERRUPTED)
