"""`validate`."""

from pathlib import Path
from typing import Annotated

import typer


def validate(
    seed: Annotated[int, typer.Option(metavar="K", help="The first seed of the training runs.")] = 0,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw policies, values, routes and curves: .png, .pdf or .svg."),
    ] = None,
) -> None:
    """Train the learners on three gridworlds, and compare them with the exact answers."""
    from branewalk.api.validation import validate

    result = validate(seed, out)
    print(result, *([f"Wrote {out}."] if out else []), sep="\n")
    raise typer.Exit(0 if result.passed else 1)
