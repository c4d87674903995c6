"""Finds are never lost, and it does not matter which process judges them."""

import os
from fractions import Fraction

import numpy as np
import pytest
from running_commands import run_command

import branewalk as bw
from branewalk.agents.search.verifying import check_pool
from branewalk.landscape.exact.batches import judge

FILE = """
import branewalk

def line():
    landscape = branewalk.Landscape("line")
    landscape.coordinate("x", 0, 500)
    landscape.target("judge", lambda point: 1 // (477 - point["x"]) < 2)
    return landscape
"""


def line(function):
    landscape = bw.Landscape("line")
    landscape.coordinate("x", 0, 500)
    landscape.observable("v", function)
    return landscape


def test_an_observable_that_fails_leaves_a_blank_cell_and_a_message():
    result = bw.search(line(lambda point: Fraction(1, point["x"] - 477)))
    assert (len(result.vacua), result.complete) == (501, True)
    assert result.vacua.v[476:479].tolist() == [-1, None, 1]
    (message,) = result.messages
    assert "observable 'v' raised ZeroDivisionError" in message
    assert "[477]" in message


@pytest.mark.parametrize("command", ["search", "enumerate"])
def test_a_condition_that_raises_ends_the_run_with_the_finds_written(command, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(FILE)
    status, printed = run_command(capsys, command, f"{tmp_path}/mine.py:line", "--out", tmp_path / "rows.csv")
    assert status == 2
    assert "'judge' raised ZeroDivisionError" in printed
    assert "proven complete" not in printed
    rows = (tmp_path / "rows.csv").read_text().splitlines()[1:]
    assert f"line: {len(rows)} inequivalent vacua" in printed


def judged_by_a_pool(landscape, monkeypatch):
    monkeypatch.setattr(check_pool, "_SECONDS_BEFORE_STARTING", -1)
    monkeypatch.setattr(check_pool, "_SECONDS_WORTH_SENDING", -1)
    pool, points = check_pool.CheckPool(landscape, 2), np.arange(501)[:, None]
    try:
        list(pool.judge(points[:1]))
        for future in pool._started:
            future.exception()
        return [row for judgement in pool.judge(points) for row in judgement.observables]
    finally:
        pool.close()


def test_other_processes_share_the_check_and_keep_its_order(monkeypatch):
    rows = judged_by_a_pool(line(lambda point: (point["x"], os.getpid())), monkeypatch)
    assert [x for ((x, _),) in rows] == list(range(501))
    assert len({process for ((_, process),) in rows}) == 2


def test_a_process_that_dies_loses_nothing(monkeypatch):
    parent = os.getpid()
    landscape = line(lambda point: point["x"] if os.getpid() == parent else os._exit(1))
    assert judged_by_a_pool(landscape, monkeypatch) == judge(landscape, np.arange(501)[:, None]).observables
