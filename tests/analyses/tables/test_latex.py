import math
from fractions import Fraction

import pandas as pd
import pytest
from landscape_files import from_toml
from typesetting import complaints, complaints_in_papers, needs_latex

import branewalk
from branewalk import InputError, write_table
from branewalk.analyses.tables.vacua import exact_column, vacua_table
from branewalk.landscape.presentation import checked_latex

AWKWARD = [
    "=1+1",
    "<script>",
    "a_b%",
    r"\input{x}$&#^~",
    '"], Quit[]; (*',
    "[1]",
    "*τ é 字 😀",
    "a,\nb",
    "a--b$",
]


def typeset(table, path, **options):
    write_table(table, path, **options)
    return path.read_text()


def test_headings_and_numbers_are_set_as_mathematics(tmp_path):
    cells = {"a1": -1, "tau_im": Fraction(1, 2), "W0": 2.03e-8, "Lambda": Fraction(1, 3 * 10**12), "run": 0}
    text = typeset(pd.DataFrame([cells]), tmp_path / "t.tex")
    assert r"$a_{1}$ & $\tau_{\mathrm{im}}$ & $W_{0}$ & $\Lambda$ \\" in text
    assert r"$-1$ & $1/2$ & $2.03\times10^{-8}$ & $3.33333\times10^{-13}$ \\" in text
    text = typeset(
        pd.DataFrame({"largest_charge": [[1, Fraction(1, 2)]], "run": 7}), tmp_path / "t.tex", sort="run"
    )
    assert "largest charge & run" in text
    assert "$(1,1/2)$ & $7$" in text


def test_a_landscape_names_its_columns_also_in_a_derived_table(tmp_path):
    landscape = from_toml(
        "[coordinates]\nflux = { range = [0, 9], shape = 2 }\n[observables]\nw = 'flux[0]/2'\n"
        "[latex]\nw = '$|W_0|$'\nflux = '\\bar{n}'"
    )
    table = vacua_table(landscape, [((1, 2), [Fraction(1, 2)], 0, 0)])
    assert r"${\bar{n}}_{0}$ & ${\bar{n}}_{1}$ & $|W_0|$" in typeset(table[table.w > 0], tmp_path / "t.tex")
    assert branewalk.check(landscape, tmp_path / "t.tex").passed
    (tmp_path / "t.tex").write_text((tmp_path / "t.tex").read_text().replace("1/2", "1/3"))
    assert not branewalk.check(landscape, tmp_path / "t.tex").passed


@pytest.mark.parametrize(
    "name",
    [
        r"\input{x}",
        r"\write18{x}",
        r"\csname x\endcsname",
        "^^5cinput",
        "a$b",
        "x%",
        "{",
        "}{",
        "x\\",
        "\t",
        "",
        3,
    ],
)
def test_a_name_runs_nothing(tmp_path, name):
    table = pd.DataFrame({"x": [1]})
    table.attrs["latex_names"] = {"x": name}
    with pytest.raises(InputError, match="LaTeX name of x"):
        write_table(table, tmp_path / "t.tex")


def test_a_name_needs_no_package():
    assert checked_latex("x", r"$\lvert\text{Im}\,τ\rvert$") == r"|\textrm{Im}\,\tau |"


@needs_latex
def test_any_table_compiles_alone_and_within_the_margins_of_a_paper(tmp_path):
    numbers = [10**19, math.factorial(2000), Fraction(-13, 6), -math.inf, 1e-300, None, True, [0.1] * 60]
    tables = {
        "awkward": pd.DataFrame(dict.fromkeys(AWKWARD, AWKWARD)),
        "numbers": pd.DataFrame({"x": exact_column(numbers), "M" * 90: "W" * 200, "y": "字" * 40}),
        "wide": pd.DataFrame({f"N_{n}": range(-n, 90 - n) for n in range(40)}).assign(long="[1,2,3]," * 20),
        "empty": pd.DataFrame({f"column_{n}": [] for n in range(20)}),
        "lookalike": pd.DataFrame(dict.fromkeys(["stacks", "gauge_group", "exotics", "bundles"], AWKWARD)),
    }
    for name, table in tables.items():
        write_table(table, tmp_path / f"{name}.tex", title=" ".join(AWKWARD))
    assert complaints_in_papers(tmp_path, tables) == complaints(tmp_path, "awkward") == []
    assert r"a\_b\%" in (tmp_path / "awkward.tex").read_text()
    assert r"\input{x}" not in (tmp_path / "lookalike.tex").read_text()
