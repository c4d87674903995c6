"""One short pass through every dependency. CI runs it again at the lowest versions that we declare."""

import pytest
from typer.testing import CliRunner

import branewalk
from branewalk.cli import app

# OR-Tools 9.12 took this for infeasible.
FILE = """
[coordinates]
x = [1, 9]
y = [0, 3]

[target]
least = "min(y + 5, x) == 4"

[observables]
ratio = "y / x"
"""
ROWS = [[4, 0], [4, 1], [4, 2], [4, 3]]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "least.toml").write_text(FILE)
    return tmp_path / "least.toml"


def test_cp_sat_lists_every_row(file):
    result = branewalk.enumerate(file, "cp-sat")
    assert (result.vacua[["x", "y"]].to_numpy().tolist(), result.complete) == (ROWS, True)


def test_a_campaign_is_run_exported_checked_and_reported(file, tmp_path):
    (tmp_path / "c.toml").write_text("steps = 5000\nlandscapes = ['least.toml']")
    store = tmp_path / "s.db"
    commands = [
        ["campaign", tmp_path / "c.toml", "--store", store, "--workers", 1],
        ["report", store, "--out", tmp_path / "report.html"],
    ]
    for table in (tmp_path / f"vacua.{extension}" for extension in ("csv", "parquet", "jsonl")):
        commands += [["export", store, "--out", table], ["check", file, table]]
    for command in commands:
        done = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
    assert branewalk.open_store(store).vacua()[["x", "y"]].to_numpy().tolist() == ROWS


def test_a_maze_is_a_graph_and_an_environment():
    assert len(branewalk.shortest_route(branewalk.graph("gridworld"))) == 9
    assert branewalk.environment("gridworld").reset(seed=0)[0].tolist() == [1, 5]
