"""One Pati-Salam model in the ways that papers print it, and our own tables for papers."""

import pandas as pd
import pyarrow.json
import pytest
from running_commands import run_command
from typesetting import complaints_in_papers, needs_latex

import branewalk

STACKS = "[[4,0,-1,1,1,1,1],[2,3,1,1,0,1,-1],[2,3,-1,0,1,1,-1]]"
CONJUGATE = "[[4,0,1,1,-1,1,-1],[2,3,-1,1,0,1,1],[2,3,1,0,-1,1,1]]"
POINT = (0, -1, 1, 1, 1, 1, 3, 1, 1, 0, 1, -1, 3, -1, 0, 1, 1, -1)
A, B, C = "(0,-1)x(1,1)x(1,1)", "(3,1)x(1,0)x(1,-1)", "(3,-1)x(0,1)x(1,-1)"
ROWS = "a,4,0,-1,1,1,1,1\nb,2,3,1,1,0,1,-1\nc,2,3,-1,0,1,1,-1\n"
FILLERS = "1 2 (1,0)x(1,0)x(2,0)\n2 2 (1,0)x(0,-1)x(0,2)\n3 2 (0,-1)x(1,0)x(0,2)\n4 2 (0,-1)x(0,1)x(2,0)\n"
PRINTED = f"stack N (n1,l1)x(n2,l2)x(n3,l3)\na 8 {A}\nb 4 {B}\nc 4 {C}\n{FILLERS}"
TABULAR = r"""\begin{table}[htb] \footnotesize
\caption{Branes and intersections of 1 model with 3 families, 4 planes and 2 tilts.}
\begin{center}\begin{tabular}{|c||c|c||c|c|c|c|c|c|c|c|}
\hline
\rm{Model I} & \multicolumn{10}{c|}{$U(4)_C\times U(2)_L\times U(2)_R\times USp(2)^4$}\\ \hline\hline
\rm{stack} & $N$ & $(n^1,l^1)\times (n^2,l^2)\times
(n^3,l^3)$ & $n_{\Ysymm}$ & $n_{\Yasymm}$ & $b$ & $b'$ & $c$ & $c^\prime$ & 1 & 2 \\ \hline
$a$ & 8 & $(0,-1)\times (1,1)\times (1,1)$ & 0 & 0 & 3 & 0 & -3 & 0 & 1 & -1 \\ % colour
$b$ & 4 & $(3,1)\times (1,0)\times (1,-1)$ & 2 & -2 & - & - & 0 & 0 & 0 & 1 \\
$c$ & 4 & $(3,-1)\times (0,1)\times (1,-1)$ & -2 & 2 & - & - & - & - & -1 & 0 \\ \hline
1 & 2 & $(1,0)\times (1,0)\times (2,0)$ & \multicolumn{8}{c|}{$\chi_1=3,~\chi_2=1,~\chi_3=2$}\\
2 & 2 & $(1,0)\times (0,-1)\times (0,2)$ & \multicolumn{8}{c|}{$\beta^g_1=-3$}\\
3 & 2 & $(0,-1)\times (1,0)\times (0,2)$ & \multicolumn{8}{c|}{}\\
4 & 2 & $(0,-1)\times (0,1)\times (2,0)$ & \multicolumn{8}{c|}{}\\ \hline
\end{tabular}\end{center}\end{table}
"""


@pytest.fixture(scope="module")
def landscape():
    return branewalk.load("pati-salam")


@pytest.fixture
def check(landscape, tmp_path):
    def run(text, on=landscape):
        (tmp_path / "paper.txt").write_text(text, encoding="utf-8")
        return branewalk.check(on, tmp_path / "paper.txt")

    return run


@pytest.mark.parametrize(
    ("text", "conventions"),
    [
        (f"stacks;fillers;gauge_group\n{STACKS};(1,1,1,1);U(4)×U(2)×U(2)×USp(2)×USp(2)×USp(2)×USp(2)", []),
        (f"stacks;I_ab;I_ab';Sym_b;F;sin²θ_W\n{STACKS};3;0;2;{{1,1,1,1}};0.375", []),
        (f"stack,N,n1,l1,n2,l2,n3,l3\n{ROWS}", ["N for U(N)"]),
        (ROWS.replace(",4,", ",4.0,").replace(",3,", ",3E+00,"), ["N for U(N)"]),
        (ROWS.replace(",", " "), ["N for U(N)"]),
        ("n1;n2;n3;l1;l2;l3;2N\n0;1;1;-1;1;1;8\n3;1;1;1;0;-1;4\n3;0;1;-1;1;-1;4", ["2N for U(N)"]),
        (f"a;b;c\n{A};{B};{C}", []),
        (f"a,b,c\n{A},{B},{C}".replace("x", " × ").replace("-", "−"), []),
        (f"{A}\n{B}\n{C}", []),
        (f"N_a = 8  {A}\nN_c = 4  {C}\nN_b = 4  {B}", ["2N for U(N)"]),
        (
            f"| stack | N | wrapping |\n|---|---|---|\n| a | 4 | {A} |\n| b | 2 | {B} |\n| c | 2 | {C} |",
            ["N for U(N)"],
        ),
        (f'stack,N,cycle,b,c\na,4,"{A}",3,-3\nb,2,"{B}",,0\nc,2,"{C}",0,', ["N for U(N)"]),
        (STACKS.replace("[", "{").replace("]", "}"), ["N for U(N)"]),
        (STACKS.replace("],[", "],\n [", 1), ["N for U(N)"]),
        (PRINTED, ["2N for U(N)", "rows of fillers"]),
        (TABULAR, ["2N for U(N)", "rows of fillers"]),
        (f"4 {A}\n2 {B}\n2 {C}\n{FILLERS}", ["N for U(N)", "rows of fillers with N for USp(N)"]),
        ("(0,-1)(1,1)(1,1/2)\n(3,1)(1,0)(1,-1/2)\n(3,-1)(0,1)(1,-1/2)", ["l/2 on the tilted tori"]),
        (
            "N n1 m1 n2 m2 n3 m3\n4 0 -1 1 1 1 0\n2 3 1 1 0 1 -1\n2 3 -1 0 1 1 -1",
            ["N for U(N)", "l = 2m + n on the tilted tori"],
        ),
        *(
            (f"stacks;I_ab\n{CONJUGATE};{families}", ["the opposite chirality (l replaced by -l)"])
            for families in ("", 3, -3)
        ),
    ],
    ids=range(22),
)
def test_a_model_as_people_have_it(check, text, conventions):
    checked = check(text)
    assert [(verdict.point, verdict.disagreements) for verdict in checked.verdicts] == [(POINT, ())]
    assert checked.passed
    assert checked.conventions == conventions


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        (f"stacks;I_ab;I_ab'\n{STACKS};3;7", "I_ab_image is 0, but the table has 7"),
        (f"stacks;$I_{{ab^\\prime}}$\n{STACKS};7", "I_ab_image is 0"),
        (f"stacks;I_ab;I_ac\n{CONJUGATE};-3;-3", "I_ac is -3"),
        (PRINTED.replace("3 2 (", "3 4 ("), "fillers is [1,1,1,1], but the table has [1,1,2,1]"),
        (PRINTED.replace("4 2 (0,-1)x(0,1)x(2,0)\n", ""), "fillers is"),
        (TABULAR.replace("& 2 & -2 &", "& 2 & 2 &"), "anti_b is -2"),
        (TABULAR.replace("& -3 & 0 &", "& -3 & 1 &"), "I_ac_image is 0"),
        (TABULAR.replace("^4", "^3"), "gauge_group is"),
    ],
    ids=range(8),
)
def test_a_wrong_entry_is_found_in_every_layout(check, text, wrong):
    (verdict,) = check(text).verdicts
    assert not verdict.passed
    assert wrong in verdict.disagreements[0]


@pytest.mark.parametrize("gap", ["", "\n", "Model 2\n", "stack,N,n1,l1,n2,l2,n3,l3\n"])
@pytest.mark.parametrize("labelled", [True, False])
def test_models_one_below_the_other(check, gap, labelled):
    rows = ROWS if labelled else "".join(line[2:] for line in ROWS.splitlines(keepends=True))
    checked = check(
        rows + (gap if labelled else gap.removeprefix("stack,")) + rows.replace("2,3,1,", "2,5,1,")
    )
    assert [verdict.passed for verdict in checked.verdicts] == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS + "d,1,0,1,1,1\n", "line 4 could be data"),
        (ROWS.replace("b,2", "b,3"), r"must have \[4, 2, 2\]"),
        (PRINTED + f"d 2 {B}\n", "must have"),
    ],
)
def test_no_stack_is_dropped(check, text, message):
    with pytest.raises(branewalk.InputError, match=message):
        check(text)


def test_even_sizes_that_may_be_n_or_2n_are_pointed_out(check):
    landscape = branewalk.load("brane-numbers", moduli=[1, 1, 1, 1], tilted=[0, 0, 0], target="any")
    cycle = "(1,0)x(1,1)x(1,-1)"
    (alone,) = check(f"a 12 {cycle}", landscape).verdicts
    assert not alone.passed
    assert "with N for U(N) it is: pitfall; with 2N for U(N) it is: exit" in alone.ambiguity
    assert check(f"stack 2N cycle\na 12 {cycle}", landscape).passed


def test_visible_stacks_along_planes_are_no_fillers_and_hidden_ones_are_lettered(check, tmp_path):
    """The model of Marchesano and Shiu."""
    landscape = branewalk.load("standard-model", weak="USp(2)", tilted=[0, 0, 0], hidden="any")
    checked = check(
        "a 6 (1,0)(3,-1)(3,1)\nb 2 (0,-1)(0,1)(1,0)\nc 2 (1,0)(3,1)(3,-1)\nd 2 (0,-1)(1,0)(0,1)\n"
        "e 2 (1,0)(1,0)(1,0)\nO6 38 (1,0)(1,0)(1,0)\nh1 2 (-2,-1)(-3,-1)(-4,-1)\nh2 2 (-2,-1)(-4,-1)(-3,-1)",
        landscape,
    )
    assert checked.passed
    cells = landscape.explain(checked.verdicts[0].point).observables
    branewalk.write_table(pd.DataFrame([cells]), tmp_path / "t.tex")
    assert "$g$ & $1$ &" in (tmp_path / "t.tex").read_text()
    assert branewalk.check(landscape, tmp_path / "t.tex").passed


def test_the_summary_says_how_a_table_was_read(tmp_path, capsys):
    (tmp_path / "paper.tex").write_text(TABULAR)
    status, printed = run_command(capsys, "check", "pati-salam", tmp_path / "paper.tex")
    assert status == 0
    assert "Read with 2N for U(N); rows of fillers." in printed
    assert "Columns that were ignored: 1, 2, (the text beside the fillers)." in printed
    assert "Skipped line 2: # Branes and" in printed


def test_failures_are_in_branes_and_intersections(check):
    (verdict,) = check(f"4 {A}\n2 (5,1)x(1,0)x(1,-1)\n2 (3,-1)x(0,1)x(1,0)").verdicts
    failures = "\n".join(verdict.failures)
    assert "torus 3 is tilted, where (1,0) must have an even l - n" in failures
    assert "the number of fillers F_0 is -1 and must be" in failures
    assert "I_ab + I_ab' is 5 and must be 3" in failures


@pytest.fixture(scope="module")
def table(landscape):
    return pd.DataFrame(
        [dict(zip(landscape.coordinate_names, POINT, strict=True)) | landscape.explain(POINT).observables]
    )


def test_a_bare_table_is_set_as_in_papers_and_can_be_checked_again(table, check, tmp_path):
    branewalk.write_table(pd.concat([table, table]).assign(my_score=5), tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text()
    assert r"$b$ & $2$ & $(3,1){\times}(1,0){\times}(1,-1)$ & $2$ & $-2$" in text
    assert r"\mathrm{U}(4)\times\mathrm{U}(2)^{2}\times\mathrm{USp}(2)^{4}" in text
    assert r"$\sin^2\theta_W=3/8$" in text
    assert r"(\overline{\mathbf{4}},\mathbf{1},\mathbf{1})" in text
    assert "my score~$=5$" in text
    assert [verdict.passed for verdict in check(text).verdicts] == [True, True]
    for right, wrong in (("=3/8", "=3/7"), ("$-3$", "$3$"), (r"\overline", ""), ("^{4}", "^{2}")):
        assert [verdict.passed for verdict in check(text.replace(right, wrong, 1)).verdicts] == [False, True]


def test_stacks_are_lettered_whatever_the_columns(table, tmp_path):
    branewalk.write_table(table, tmp_path / "t.tex", columns=["stacks"])
    assert "$c$ & $2$ &" in (tmp_path / "t.tex").read_text()


@pytest.mark.slow
@needs_latex
@pytest.mark.parametrize(
    ("name", "count"), [("pati-salam", 33), ("standard-model", 10), ("brane-numbers", 10)]
)
def test_found_models_fit_the_margins_and_can_be_checked_again(tmp_path, name, count):
    landscape = branewalk.load(name, **({"target": "gauge-group"} if name == "brane-numbers" else {}))
    result = branewalk.search(landscape, max_vacua=count)
    for extension in ("tex", "m", "jsonl"):
        assert branewalk.write_table(result, tmp_path / f"found.{extension}") == count
        checked = branewalk.check(landscape, tmp_path / f"found.{extension}")
        assert (checked.passed, len(checked.verdicts)) == (True, count)
    assert pyarrow.json.read_json(tmp_path / "found.jsonl").num_rows == count
    branewalk.write_table(result, tmp_path / "all.tex", columns=landscape.observable_names)
    assert complaints_in_papers(tmp_path, ["found", "all"]) == []
