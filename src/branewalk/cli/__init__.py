"""The command line. Each command imports its work only when it runs, so that `--help` is quick."""

import gc
import io
import sys

import typer

from branewalk.cli import campaigning, checking, enumerating, estimating, searching, validating
from branewalk.landscape.errors import InputError

app = typer.Typer(
    help="Search the string landscape by reinforcement learning. Every vacuum is checked exactly.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("list")(searching.list_names)
app.command()(searching.describe)
app.command()(searching.search)
app.command("enumerate")(enumerating.enumerate_exits)
app.command()(estimating.estimate)
app.command()(checking.check)
app.command()(validating.validate)
app.command()(campaigning.campaign)
app.command()(campaigning.export)
app.command()(campaigning.report)


def main() -> None:
    # Importing and compiling make millions of lasting objects; looking for garbage among them costs a third.
    gc.set_threshold(500_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()
