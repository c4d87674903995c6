from fractions import Fraction

import pandas as pd
import pytest
from landscape_files import EXAMPLES, from_toml
from running_commands import run_command

import branewalk

CHIRAL, FLUX = EXAMPLES / "chiral-u1.toml", EXAMPLES / "rigid-flux.toml"


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return write


def test_each_row_is_named_with_what_fails_and_by_how_much(table, capsys):
    rows = "q\n-8 -7 1 5 9\n-8 -7 1 5 10\n-1 -1 0 1 1\n-8 -7 1 9 5\n-8 -7 1 5 99999999999999999999\n"
    checked = branewalk.check(CHIRAL, table(rows))
    assert list(checked.rows.kind) == ["exit", "pitfall", "consistent", "wall", "wall"]
    assert not checked.passed
    status, printed = run_command(capsys, "check", CHIRAL, table(rows))
    assert status == 1
    assert "cubic_anomaly: fails by 271" in printed
    assert "ordered: fails by 4" in printed
    assert "Failed: 1 of 5 rows" in printed


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        ("a1,b1,b2\n3,2,1", [], 0),
        ("a1,b1,b2\n3,2,1", ["--show", 1, "--subs"], 0),
        ("a1,b1,b2\n3,2,4", [], 1),
        ("a1,b1,b2\n3,2,4", ["--set", "L=12"], 0),
        ("a1,b1,b2,tau_im\n3,2,1,3", [], 1),
        ("a1,b1,b2\n", [], 1),
        ("", ["--show", 1], 1),
        ("a1,b1\n3,2", [], 2),
        ("a1,b1,b2\n3,2,1", ["--show", 2], 2),
    ],
)
def test_exit_status(table, capsys, text, options, status):
    assert run_command(capsys, "check", FLUX, table(text), *options)[0] == status


@pytest.mark.parametrize(
    ("stated", "right"),
    [
        *((text, True) for text in ("-2/3", "'-2/3", "−4/6", "-0.667", "-0,67", "-6.7E-01", "", -2 / 3)),
        *((text, False) for text in ("2/3", "-0.66", "-1", "-2/0", "02-Mar", Fraction(-1, 3))),
    ],
)
def test_stated_observables_are_recomputed(stated, right):
    checked = branewalk.check(FLUX, pd.DataFrame({"a1": [3], "b1": [2], "b2": [1], "tau_re": [stated]}))
    assert checked.passed is right
    assert right or "tau_re is -2/3" in checked.verdicts[0].disagreements[0]


def test_rows_that_are_the_same_vacuum_are_pointed_out(table):
    rows = "Q,u,d,L,E\n1,-4,2,-3,6\n0,1,-1,0,0\n-1,-2,4,3,-6\n0,1,-1,0,0\n"
    checked = branewalk.check(EXAMPLES / "hypercharges.toml", table(rows))
    assert [verdict.same_as for verdict in checked.verdicts] == [None, None, 1, 2]
    assert checked.passed


def test_a_column_that_spells_the_point_must_match_the_coordinates(table):
    landscape = from_toml("[coordinates]\nx = [0, 9]")
    landscape.readers["word"] = lambda text: [len(text)]
    checked = branewalk.check(landscape, table("x,word\n4,four\n5,five"))
    assert [verdict.passed for verdict in checked.verdicts] == [True, False]


def test_an_undecided_row_does_not_pass(table):
    landscape = from_toml("[coordinates]\nx = [0, 9]")
    landscape.target("stable", lambda point: None)
    (verdict,) = branewalk.check(landscape, table("x\n4")).verdicts
    assert (verdict.kind, verdict.failures, verdict.passed) == ("undecided", ("stable: undecided",), False)


def test_one_row_in_full_with_sympys_opinion(table):
    landscape = branewalk.load(CHIRAL)
    landscape.display = lambda point: f"cubic is {point['cubic']}"
    shown = branewalk.check(landscape, table("-8,-7,1,5,10")).show(1, subs=True)
    for line in ("cubic is 271", "cubic_anomaly: False, False", "chiral: True, True"):
        assert line in shown


def test_a_cell_cannot_steer_the_terminal(table, capsys):
    _, printed = run_command(capsys, "check", FLUX, table("a1,b1,b2,tau_im\n3,2,1,\x1b[2J[bold]"))
    assert "\x1b" not in printed
    assert "[bold]" in printed


def test_substitution_passes_over_an_undefined_branch(tmp_path):
    (tmp_path / "guarded.toml").write_text(
        '[coordinates]\nx = { range = [0, 3] }\n[target]\nratio = "x == 0 or max(1/x, x) > 2"\n'
    )
    (tmp_path / "rows.csv").write_text("x\n0\n")
    shown = branewalk.check(tmp_path / "guarded.toml", tmp_path / "rows.csv").show(1, subs=True)
    assert "ratio: True" in shown
    assert "DIFFERENT" not in shown
