"""Whatever goes wrong once a search has ended, its rows are kept."""

import os
import signal
import tracemalloc
from array import array

import pandas as pd
import pytest
from running_commands import run_command

import branewalk
from branewalk.agents.search.finds import Find, Outcome
from branewalk.analyses.tables import cells, exports
from branewalk.cli import running, writing

LANDSCAPES = """
import math
from fractions import Fraction
import branewalk

def line():
    landscape = branewalk.Landscape("line")
    landscape.coordinate("x", 0, 29)
    landscape.observable("rare", lambda p: Fraction(1, p["x"] - 7))
    landscape.observable("big", lambda p: math.factorial(2000) * p["x"])
    landscape.observable("word", lambda p: "odd" if p["x"] % 2 else 0)
    return landscape
"""


@pytest.fixture
def line(tmp_path):
    (tmp_path / "line.py").write_text(LANDSCAPES)
    return ["enumerate", f"{tmp_path / 'line.py'}:line", "--method", "cp-sat", "--out", tmp_path / "t.csv"]


def result_of(rows, coordinates=2):
    landscape = branewalk.Landscape("<made>")
    landscape.coordinate("x", 0, 99, coordinates)
    landscape.observable("size", lambda point: 0)
    points = (array("b", [n // 100, n % 100, *[0] * (coordinates - 2)]) for n in range(rows))
    finds = [Find(point, [n % 7], 0, n, 0.0) for n, point in enumerate(points)]
    return branewalk.Result(landscape, Outcome(finds, [], rows, 1.0, "steps", {}))


def test_a_failing_observable_and_a_long_integer_cost_no_row(line, tmp_path, capsys):
    status, printed = run_command(capsys, *line, "--sort", "-rare")
    table = pd.read_csv(tmp_path / "t.csv", dtype=str)
    assert (status, len(table), table.x[0], table.x[29]) == (0, 30, "8", "7")
    assert pd.isna(table.rare[29])
    assert "ZeroDivisionError" in printed
    assert "2.65302e+5736" in printed
    assert len(table.big[0]) == 5737
    checked = branewalk.check(line[1], tmp_path / "t.csv")
    assert checked.passed


def test_a_filter_that_fails_on_the_rows_loses_none(line, tmp_path, capsys):
    for name in ("t.csv", "t.all-rows.csv"):
        (tmp_path / name).write_text("earlier")
    status, printed = run_command(capsys, *line, "--where", "word > 3", "--columns", "x")
    assert status == 2
    assert f"All 30 rows are in {tmp_path / 't.all-rows-2.csv'}" in printed
    assert "warning: " in printed
    assert pd.read_csv(tmp_path / "t.all-rows-2.csv", dtype=str).shape == (30, 6)
    assert (tmp_path / "t.csv").read_text() == (tmp_path / "t.all-rows.csv").read_text() == "earlier"


@pytest.mark.parametrize("presses_are_apart", [False, True])
def test_ctrl_c_while_writing_is_answered(tmp_path, capfd, monkeypatch, presses_are_apart):
    def pressed_twice(table, file):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        exports.write_csv(table, file)

    def leave(status):
        raise SystemExit(status)

    monkeypatch.setitem(exports._WRITERS, ".csv", pressed_twice)
    monkeypatch.setattr(os, "_exit", leave)
    outputs = running.Outputs(tmp_path / "t.csv", None, None, None)
    if presses_are_apart:
        monkeypatch.setattr(writing, "_SECONDS_TO_READ_THE_NOTICE", -1)
        with pytest.raises(SystemExit, match="130"):
            running.finish(result_of(50), outputs)
        assert list(tmp_path.iterdir()) == []
    else:
        running.finish(result_of(50), outputs)
        assert len(pd.read_csv(outputs.out)) == 50
    told = capfd.readouterr().err
    assert "its table is being written" in told
    assert ("Writing was interrupted" in told) == presses_are_apart


def test_a_long_table_is_written_in_pages_and_says_so(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(cells, "_CELLS_PER_PAGE", 100_000)
    running.finish(result_of(20, 200), running.Outputs(tmp_path / "t.csv", None, None, None))
    result = result_of(10_000, 200)
    tracemalloc.start()
    try:
        running.finish(result, running.Outputs(tmp_path / "t.csv", None, None, None))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10_000 * 200 * 8 / 2
    assert "Writing the table of 10,000 rows" in capsys.readouterr().err
    assert pd.read_csv(tmp_path / "t.csv").equals(result.vacua)


def test_a_landscape_picks_the_rows_of_its_summary(capsys):
    result = result_of(30)
    result.landscape.headline = ["size", "x_1"]
    result.landscape.presentation.summary_order = ["-size"]
    result.landscape.presentation.short_forms["size"] = lambda size: f"<{size}>"
    running.finish(result, running.Outputs(None, None, None, None))
    assert "In order of largest size:\nsize  x_1\n <6>    6\n <6>   13\n" in capsys.readouterr().out
    page = result._repr_html_()
    assert "&lt;made&gt;: 30 inequivalent vacua" in page
    assert "<tr><td>&lt;6&gt;</td><td>6</td></tr>" in page
    assert "and 20 more" in page
