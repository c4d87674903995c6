"""Arguments that several commands share."""

import re
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.decimals import SpelledFloat

if TYPE_CHECKING:
    from branewalk.landscape.definition import Landscape

LandscapeName = Annotated[
    str, typer.Argument(metavar="LANDSCAPE", help="A built-in name, a .toml file, or file.py:name.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Set a parameter; the value is written as in TOML."),
]
TablePath = Annotated[
    Path | None,
    typer.Option("--out", metavar="FILE", help="Write the table: .csv, .parquet, .jsonl, .tex or .m."),
]
UndecidedPath = Annotated[
    Path | None,
    typer.Option("--undecided", metavar="FILE", help="Write the points that a check left undecided."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="CONDITION", help='Write only rows such as "higgs >= 2 and x < 1/3".'),
]
Columns = Annotated[
    list[str] | None, typer.Option(metavar="A,B", help="Write only these columns, in this order.")
]
Sort = Annotated[
    list[str] | None,
    typer.Option(
        metavar="A,-B", help="Sort by these columns; -B puts the largest first, abs(A) ignores signs."
    ),
]
Best = Annotated[
    int | None, typer.Option(metavar="K", help="With an objective, keep the K best vacua; 100 by default.")
]
Seconds = Annotated[
    float | None, typer.Option(metavar="S", help="Stop after S seconds, not counting compiling.")
]


def one_condition(where: list[str] | None) -> str | None:
    return None if not where else where[0] if len(where) == 1 else " and ".join(f"({x})" for x in where)


def load_landscape(name: str, assignments: list[str] | None) -> "Landscape":
    from branewalk.api.loading import load

    return load(name, **dict(map(key_and_value, assignments or [])))


def key_and_value(assignment: str, option: str = "--set") -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise InputError(f"{option} {assignment}: write KEY=VALUE")
    try:
        return key, tomllib.loads(f"value = {text}", parse_float=SpelledFloat)["value"]
    except tomllib.TOMLDecodeError as error:
        # Mathematica's {{1, 2}, {3, 4}} passes as text, for the landscape to read.
        if text.startswith(("[", "{", '"', "'")) and not re.match(r"\{\s*\{", text):
            raise InputError(f"{option} {assignment}: the value is no valid TOML ({error})") from error
        # The shell has eaten the quotes of target="any".
        return key, text
