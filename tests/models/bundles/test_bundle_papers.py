"""Line bundle models in the ways that papers print them, and our own tables for papers."""

import re
from itertools import product

import pandas as pd
import pytest
import sympy
from typesetting import complaints_in_papers, needs_latex

import branewalk
from branewalk.models.bundles.geometry import Threefold

ON_7862 = [[-1, 0, 1, 1], [0, -2, 1, 1], [0, 1, -1, 0], [0, 1, -1, 0], [1, 0, 0, -2]]
ON_7447 = [[-1, 0, 0, 0, 1], [-2, -2, 2, 2, 0], [1, -1, -1, 0, 0], [1, 1, 1, 0, -2], [1, 2, -2, -2, 1]]
CICY_6770 = [[1, 1, 1], [1, 1, 1], [1, 1, 1], [1, 2, 0], [1, 0, 2]]
ROWS, COLUMNS = "the bundles as rows", "the bundles as columns"


def transposed(matrix):
    return [list(column) for column in zip(*matrix, strict=True)]


def lines(matrix, between=" ", end="\n"):
    return "".join(between.join(map(str, row)) + end for row in matrix)


@pytest.fixture(scope="module")
def landscapes():
    return {4: branewalk.load("line-bundles", order=2), 5: branewalk.load("line-bundles", cicy=7447, order=4)}


@pytest.fixture
def check(tmp_path):
    def run(landscape, text):
        (tmp_path / "paper.txt").write_text(text, encoding="utf-8")
        return branewalk.check(landscape, tmp_path / "paper.txt")

    return run


@pytest.mark.parametrize("bundles", [ON_7862, ON_7447], ids=["4 x 5", "5 x 5"])
@pytest.mark.parametrize("convention", [ROWS, COLUMNS])
@pytest.mark.parametrize(
    "printed",
    [
        lambda matrix: f"bundles\n{matrix}",
        lambda matrix: f"k\n{matrix}",
        lambda matrix: f"bundles\n{matrix}".replace("[", "{").replace("]", "}"),
        lambda matrix: f"{matrix}".replace("[", "(").replace("]", ")").replace("-", "−"),
        lambda matrix: f"Our best model\n{lines(matrix, ',')}",
        lambda matrix: r"\[ V=\begin{pmatrix}" + lines(matrix, " & ", r"\\" + "\n") + r"\end{pmatrix} \]",
    ],
    ids=range(6),
)
def test_a_matrix_as_people_have_it(landscapes, check, bundles, convention, printed):
    checked = check(
        landscapes[len(bundles[0])], printed(bundles if convention == ROWS else transposed(bundles))
    )
    assert [verdict.point for verdict in checked.verdicts] == [tuple(x for row in bundles for x in row)]
    assert checked.passed
    assert checked.conventions == [convention]


def test_sums_of_line_bundles_numbered_rows_and_several_models(landscapes, check):
    as_sum = "V = O(-1,0,1,1) ⊕ O(0,-2,1,1) ⊕ O(0,1,-1,0)^2 ⊕ O(1,0,0,-2)\n"
    numbered = "bundle,k1,k2,k3,k4\n" + lines([[n, *row] for n, row in enumerate(ON_7862, 1)], ",")
    checked = check(landscapes[4], f"{as_sum}{ON_7862}\n{transposed(ON_7862)}\n{numbered}")
    assert [verdict.same_as for verdict in checked.verdicts] == [None, 1, 1, 1]
    with pytest.raises(branewalk.InputError, match="line 6 could be data"):
        check(landscapes[4], lines(ON_7862) + lines(ON_7862[:4]))


def test_where_rows_and_columns_both_add_up_to_zero_it_says_so(landscapes, check):
    def outcome(*matrices):
        return check(landscapes[5], "bundles\n" + "\n".join(map(str, matrices))).verdicts[0]

    both = [[1, 0, 0, -1, 0], [-1, -1, 1, 1, 0], [-1, 0, 1, 0, 0], [-1, 1, 1, 0, -1], [2, 0, -3, 0, 1]]
    assert outcome(both).passed
    alone = outcome(transposed(both))
    assert not alone.passed
    assert f"with {ROWS} it is: consistent; with {COLUMNS} it is: exit" in alone.ambiguity
    settled = outcome(transposed(both), transposed(ON_7447))
    assert (settled.passed, settled.convention, settled.ambiguity) == (True, COLUMNS, "")
    assert not outcome(transposed(both), ON_7447).passed


def test_failures_are_in_indices_and_chern_classes(landscapes, check):
    def failures(bundles):
        return "\n".join(check(landscapes[4], str(bundles)).verdicts[0].failures)

    too_many = [[-1, 0, 0, 1], [-1, -3, 2, 2], [0, 1, -1, 0], [1, 1, -1, -1], [1, 1, 0, -2]]
    assert failures(too_many) == "three_families: fails: the index is -12 and must be -6"
    assert "-144" not in branewalk.check(
        branewalk.load("line-bundles"), pd.DataFrame({"k": [too_many]})
    ).show(1)
    found = failures([[1, 0, 0, 0], [-1, 0, 0, 0], [3, -3, 0, 0], [0, 0, 1, -1], [-3, 3, -1, 2]])
    assert "the bundles add up to (0, 0, 0, 1)" in found
    assert "k_0 + k_1 is zero" in found
    assert "c2(TX) - c2(V) is (24, 12, -12, -12)" in found
    assert "ind(k_0) is 2" in found


@pytest.mark.parametrize(
    ("point", "right"),
    [
        ("(1,1,1,1)", True),
        ("[3, 3, 3, 3]", True),
        ("(0.333,1/3,0.333,0.333)", True),
        ("(1,1,1,2)", False),
        ("(-1,-1,-1,-1)", False),
        ("(1.00,1.00,1.00,1.20)", False),
    ],
)
def test_any_kahler_point_at_which_the_slopes_vanish_is_right(check, point, right):
    bundles = [[-1, 0, 0, 1], [-1, -3, 2, 2], [0, 1, -1, 0], [1, 1, -1, -1], [1, 1, 0, -2]]
    assert check(branewalk.load("line-bundles"), f"bundles;t\n{bundles};{point}").passed is right


def test_an_instability_comes_with_a_proof_that_holds(check):
    bundles = [[-2, 0, 0, 1, 1], [-1, 0, 0, -1, 1], [1, -1, 0, 1, 0], [1, 0, 1, -1, -2], [1, 1, -1, 0, 0]]
    landscape = branewalk.load("line-bundles", configuration=CICY_6770, order=2)
    left, right = re.search(
        r"give (.*) = (.*), which is positive", check(landscape, f"bundles\n{bundles}").show(1)
    ).groups()
    t, d = sympy.symbols("t_:5"), Threefold(CICY_6770).intersections
    slopes = {
        f"mu{a}": sum(k[r] * int(d[r, i, j]) * t[i] * t[j] for r, i, j in product(range(5), repeat=3))
        for a, k in enumerate(bundles)
    }

    def polynomial(text):
        code = re.sub(r"(?<=[\d)]) (?=[tm])", "*", re.sub(r"μ\(k_(\d)\)", r"mu\1", text))
        return sympy.Poly(sympy.sympify(code, slopes), *t)

    assert polynomial(left) == polynomial(right)
    assert min(polynomial(right).coeffs()) > 0


def test_a_bare_table_has_matrices_and_can_be_checked_again(landscapes, check, tmp_path):
    cells = landscapes[4].explain([x for row in ON_7862 for x in row]).observables
    branewalk.write_table(pd.DataFrame([cells, cells]), tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text()
    assert "\\begin{array}{rrrrr}\n-1 & 0 & 0 & 0 & 1 \\\\" in text
    assert "certificate" not in text
    checked = check(landscapes[4], text)
    assert ([verdict.passed for verdict in checked.verdicts], checked.skipped_lines) == ([True, True], [])
    for right, wrong in (("-1 & 0 & 0", "0 & -1 & 0"), ("c_2(V)=(", "c_2(V)=(1")):
        assert [x.passed for x in check(landscapes[4], text.replace(right, wrong, 1)).verdicts] == [
            False,
            True,
        ]


@pytest.mark.slow
@needs_latex
def test_found_models_fit_the_margins_and_can_be_checked_again(landscapes, tmp_path):
    result = branewalk.search(landscapes[5], max_vacua=10)
    branewalk.write_table(result, tmp_path / "all.tex", columns=list(result.vacua))
    for name in ("found.tex", "found.m", "found.jsonl", "all.tex"):
        assert name == "all.tex" or branewalk.write_table(result, tmp_path / name) == 10
        checked = branewalk.check(landscapes[5], tmp_path / name)
        assert (checked.passed, len(checked.verdicts)) == (True, 10)
    assert complaints_in_papers(tmp_path, ["found", "all"]) == []
