"""The code on the pages about landscapes runs, and prints what the pages say."""

import re
import shlex
from pathlib import Path

import pytest
from landscape_files import ROOT
from running_commands import run_command


@pytest.mark.parametrize(
    "page",
    [
        "tutorial",
        "landscape-files",
        "python-landscapes",
        "checking",
        "searching",
        "d6-branes",
        "search-through",
        "extending",
        "objectives",
    ],
)
def test_the_page_is_true(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    commands = 0
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if name := re.match(r"# (\S+\.(toml|py))\n", code):
            Path(name[1]).write_text(code, encoding="utf-8")
        elif language == "csv":
            Path("paper.csv").write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, {})
        elif language == "console":
            for session in code.split("$ branewalk ")[1:]:
                command, *promised = session.splitlines()
                _, printed = run_command(capsys, *shlex.split(command))
                for line in promised:
                    assert f"\n{line.removesuffix('...')}" in f"\n{printed}", printed
                commands += 1
    assert commands
