"""Compiling exported tables within a paper."""

import re
import shutil
import subprocess

import pytest

CLASSES = (r"\documentclass{article}", r"\documentclass[aps,prd,twocolumn]{revtex4-2}")

needs_latex = pytest.mark.skipif(
    not shutil.which("kpsewhich")
    or subprocess.run(["kpsewhich", "revtex4-2.cls"], capture_output=True).returncode,
    reason="needs pdflatex with booktabs and REVTeX",
)


def complaints(folder, name):
    """The errors and overfull boxes of one run of pdflatex."""
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    return re.findall(r"(?m)^(?:Overfull|!).*", done.stdout) + [done.stdout[-500:]] * bool(done.returncode)


def complaints_in_papers(folder, names):
    inputs = "".join(rf"\input{{{name}}}" for name in names)
    found = []
    for opening in CLASSES:
        (folder / "paper.tex").write_text(
            rf"{opening}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
        )
        found += complaints(folder, "paper")
    return found
