import csv
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from running_commands import run_command

import branewalk as bw


def test_the_main_job_writes_a_table_that_passes_the_check(capsys, tmp_path):
    status, printed = run_command(capsys, "search", "standard-model", "--out", tmp_path / "vacua.csv")
    assert status == 0
    assert "70 inequivalent vacua" in printed
    assert "proven complete" in printed
    assert "net chiral" in printed
    rows = list(csv.DictReader((tmp_path / "vacua.csv").read_text("utf-8").splitlines()))
    assert [[stack[0] for stack in json.loads(row["stacks"])] for row in rows] == [[3, 2, 1, 1, 1]] * 70
    assert {"3/8", ""} <= {row["sin2_theta"] for row in rows}
    assert run_command(capsys, "check", "standard-model", tmp_path / "vacua.csv")[0] == 0


@pytest.mark.parametrize("command", ["search", "enumerate"])
def test_rows_and_columns_can_be_chosen(capsys, tmp_path, command):
    choice = [
        "--where",
        "ga2_over_gb2 == 1",
        "--where",
        "ga2_over_gc2 == 1",
        "--columns",
        "sin2_theta,fillers",
    ]
    assert run_command(capsys, command, "pati-salam", *choice, "--out", tmp_path / "one.csv")[0] == 0
    assert (tmp_path / "one.csv").read_text("utf-8").splitlines() == ["sin2_theta,fillers", '3/8,"[1,1,1,1]"']


def test_finding_nothing_is_no_error(capsys, tmp_path):
    status, printed = run_command(
        capsys, "search", "pati-salam", "--steps", 10, "--out", tmp_path / "none.csv"
    )
    assert (status, (tmp_path / "none.csv").read_text("utf-8").count("\n")) == (0, 1)
    assert "no vacua" in printed
    assert "not proven" in printed


def test_list_names_every_landscape_and_agent(capsys):
    status, printed = run_command(capsys, "list")
    assert status == 0
    assert all(f"  {name} " in printed for name in [*bw.list_landscapes(), *bw.list_agents()])


@pytest.mark.parametrize("name", bw.list_landscapes())
def test_every_built_in_is_described(capsys, name):
    status, printed = run_command(capsys, "describe", name)
    assert status == 0
    assert all(condition.name in printed for condition in bw.load(name).conditions)
    assert "points" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["standard-modle"], "Did you mean 'standard-model'"),
        (["pati-salam", "--agent", "qlearning"], "Did you mean 'q-learning'"),
        (["pati-salam", "--set", "familys=3"], "Did you mean 'families'"),
        (["pati-salam", "--set", "families=three"], "whole number"),
        (["pati-salam", "--set", "families"], "KEY=VALUE"),
        (["pati-salam", "--set", "tilted=[0,0"], "no valid TOML"),
        (["standard-model", "--set", "tilted=[0,0,0]"], "impossible with no tilted torus"),
        (["pati-salam", "--out", "missing/folder/vacua.csv"], "missing"),
        (["pati-salam", "--out", "unused.csv", "--where", "higs > 1"], "Did you mean 'higgs'"),
        (["pati-salam", "--workers", "0"], "at least 1"),
    ],
)
def test_bad_input_is_refused_before_the_search(capsys, monkeypatch, arguments, message):
    monkeypatch.setattr("branewalk.api.searching.run_search", lambda *_: pytest.fail("the search began"))
    status, printed = run_command(capsys, "search", *arguments)
    assert status == 2
    assert message in printed


def test_help_imports_nothing_heavy():
    program = "import sys, branewalk.cli; print(*{'numba', 'numpy', 'pandas', 'sympy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "\n"


def test_an_interrupt_before_the_first_find_leaves_an_earlier_table(capsys, monkeypatch, tmp_path):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("branewalk.agents.search.methods.Scheduler", interrupt)
    monkeypatch.setattr(os, "_exit", sys.exit)
    (tmp_path / "vacua.csv").write_text("earlier")
    assert run_command(capsys, "search", "pati-salam", "--out", tmp_path / "vacua.csv")[0] == 130
    assert (tmp_path / "vacua.csv").read_text() == "earlier"


SIGNALLING = """
import pathlib
import branewalk

def judge(point):
    if point["x"][0] or point["x"][1]:
        pathlib.Path("begun").touch()
    return True

landscape = branewalk.Landscape("endless")
landscape.coordinate("x", 0, 9999, 2)
landscape.target("judge", judge)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_ctrl_c_keeps_what_was_found(tmp_path):
    (tmp_path / "endless.py").write_text(SIGNALLING)
    command = [sys.executable, "-m", "branewalk", "search", "endless.py:landscape", "--out", "kept.csv"]
    process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    while not (tmp_path / "begun").exists() and process.poll() is None:
        time.sleep(0.05)
    time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate()[0]
    assert process.returncode == 130
    assert (tmp_path / "kept.csv").read_text("utf-8").count("\n") > 1
