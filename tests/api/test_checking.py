import re
from fractions import Fraction

import pandas as pd
import pytest
from landscape_files import EXAMPLES, from_toml
from running_commands import run_command

import branewalk
from branewalk.analyses.tables.vacua import vacua_table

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


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.jsonl", '{"a1":3,"b1":2,"b2":1}\n{"a1":2,"b1":1,"b2":1,"tau_im":"99"}'),
        ("t.jsonl", '{"a1":3,"b1":2,"b2":1,"tau_im":"99","tau_im":"1/3"}'),
        ("t.csv", "4,1,3\na1,b1,b2\n3,2,1"),
        ("t.csv", "the first one,4,1,3\nname,a1,b1,b2\nx,3,2,1"),
        ("t.csv", "a1 b1 b2\n4 1 3\n\na1,b1,b2\n3,2,1"),
        ("t.csv", "a1,b1,b2\n3,2,1\n\na1 b1 b2\n4 1 3"),
        ("t.csv", "a1,b1,b2\n3,2,1\nThe same in another order\nb1,a1,b2\n3,2,1"),
        ("t.csv", "b,a,c\n3,2,1"),
        ("t.csv", "3,2,1\n4,1"),
        ("t.csv", "a1,b1,b2,tau_im,Tau Im\n3,2,1,1/3,99"),
        ("t.csv", "a1,b1,b2,τ_im\n3,2,1,99"),
        ("t.m", '{{"a1","b1","b2"},{3,2,1}}\n{{"a1","b1","b2"},{4,1,3}}'),
        ("t.tex", r"\begin{tabular}{rrr}$a_1$ & $b_1$ & $b_2$\\ 3 & 2 & 1\end{tabular}" + "\nand $(4,1,3)$"),
    ],
    ids=range(13),
)
def test_a_wrong_row_never_passes_unread(tmp_path, capsys, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert run_command(capsys, "check", FLUX, tmp_path / name)[0] in (1, 2)


def test_the_summary_names_what_was_not_read(table, capsys):
    text = "Table 3: fluxes\na1,b1,b2,tau_imag,\n3,2,1,99,7\n# 4,1,3\nTaken from our paper\n"
    status, printed = run_command(capsys, "check", FLUX, table(text))
    assert status == 0
    assert printed.splitlines()[-4:] == [
        "Columns that were ignored: tau_imag, (column 5, with no heading).",
        "Skipped line 1: Table 3: fluxes",
        "Skipped line 4: # 4,1,3",
        "Skipped line 5: Taken from our paper",
    ]


@pytest.mark.parametrize(
    ("text", "conventions"),
    [
        ("[-8, -7, 1, 5, 9]\n[-9, -7, 2, 4, 10]", []),
        ("Charges\n{{-8, -7, 1, 5, 9}, {-9, -7, 2, 4, 10}}", []),
        ("q,largest\n(-8, -7, 1, 5, 9),9\n(-9, -7, 2, 4, 10),10", []),
        ("q1,q2,q3,q4,q5\n-8,-7,1,5,9\n-9,-7,2,4,10", ["the indices of q counted from 1"]),
        ("q₅ q₄ q₃ q₂ q₁\n9 5 1 -7 -8\n10 4 2 -7 -9", ["the indices of q counted from 1"]),
    ],
    ids=range(5),
)
def test_arrays_as_people_have_them(table, text, conventions):
    checked = branewalk.check(CHIRAL, table(text))
    assert [verdict.point for verdict in checked.verdicts] == [(-8, -7, 1, 5, 9), (-9, -7, 2, 4, 10)]
    assert (checked.passed, checked.conventions) == (True, conventions)


def test_a_column_past_the_end_of_an_array_is_refused(table):
    with pytest.raises(branewalk.InputError, match="q5 is past the end"):
        branewalk.check(CHIRAL, table("q0,q1,q2,q3,q4,q5\n-8,-7,1,5,9,3"))


@pytest.mark.parametrize("extension", ["csv", "parquet", "jsonl", "tex", "m"])
def test_every_export_can_be_checked_again(tmp_path, extension):
    landscape = from_toml("[coordinates]\nq = { range = [-99, 99], shape = 30 }")
    landscape.observables(
        ["ratio", "real", "list", "text", "even"],
        lambda p: [
            Fraction(x := p["q_0"], 10**5 + 3),
            x / 7e9,
            [Fraction(x, 7), 0.5],
            f'={x} & "τ_%", {{',
            x % 2 == 0,
        ],
    )
    points = [tuple(range(n - 45, n - 15)) for n in range(45)]
    table = vacua_table(
        landscape, [(x, landscape.exact.observe(landscape.exact.values(x)), 0, 0) for x in points]
    )
    table.loc[43, "ratio"] *= 2
    branewalk.write_table(table, tmp_path / f"t.{extension}")
    verdicts = branewalk.check(landscape, tmp_path / f"t.{extension}").verdicts
    assert [verdict.point for verdict in verdicts] == points
    assert [verdict.row for verdict in verdicts if not verdict.passed] == [44]


def test_a_users_landscape_has_its_own_layout_and_wording(table):
    class Ratios(branewalk.Layout):
        def find(self, lines):
            for position, line in enumerate(lines):
                if match := re.fullmatch(r"(\d+) : (\d+)", line):
                    yield branewalk.Passage([position], {"x": match[1], "y": match[2]})

    landscape = from_toml("[coordinates]\nx = [0, 9]\ny = [0, 9]\n[target]\neven = '12 * x == 24 * y'")
    landscape.presentation.layout = Ratios()
    landscape.presentation.failures["even"] = lambda point: f"x is {point['x']} and must be {2 * point['y']}"
    first, second = branewalk.check(landscape, table("4 : 2\n5 : 3")).verdicts
    assert (first.passed, second.failures) == (True, ("even: fails: x is 5 and must be 6",))
