"""The command line, run within the test's own process."""

import sys

import pytest

from branewalk.cli import main


def run_command(capsys, *arguments):
    """The exit status, and all that was printed."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:  # noqa: PT012
        patch.setattr(sys, "argv", ["branewalk", *map(str, arguments)])
        main()
    return ended.value.code, "".join(capsys.readouterr())
