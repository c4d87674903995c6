"""Decimals are the fractions that they spell, and irrational numbers compare exactly."""

import math
import pickle
import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from landscape_files import exits_on_grid, from_toml

import branewalk
from branewalk.analyses.tables.cells import plain, readable_text
from branewalk.cli.options import load_landscape

LONG = "0.100000000000000000000000001"


def value(formula, x=2):
    landscape = branewalk.Landscape("line")
    landscape.observable("value", formula(landscape.coordinate("x", -99, 99)))
    return pickle.loads(pickle.dumps(landscape)).explain([x]).observables["value"]


def of_text(text, x=2):
    return value(lambda _: text, x)


def test_a_decimal_is_exact_in_a_formula_a_file_and_a_setting(tmp_path):
    assert of_text(f"0.1 + 0.2 - 0.3 + {LONG} * x + 1_0e-400") == 2 * Fraction(LONG) + Fraction(1, 10**399)
    text = "[parameters]\ncut = {}\n[coordinates]\nx = [0, 2]\n[target]\nt = 'x / 10 < cut'"
    assert exits_on_grid(from_toml(text.format(0.1))) == {(0,)}
    assert exits_on_grid(from_toml(text.format(LONG))) == {(0,), (1,)}
    assert exits_on_grid(from_toml(text.format(1), cut=0.1)) == {(0,)}
    assert from_toml(text.format(LONG)).parameters == {"cut": LONG}
    assert "fails by 0.100000: " in str(from_toml(text.format(LONG)).explain([2]))
    (tmp_path / "l.toml").write_text(text.format(1))
    (tmp_path / "l.py").write_text(
        "import branewalk\n"
        "def text(cut=0.5):\n"
        "    l = branewalk.Landscape('l', {'cut': cut}); l.coordinate('x', 0, 2); l.target('t', 'x / 10 < cut')\n"
        "    return l\n"
        "def symbolic(cut=1):\n"
        "    l = branewalk.Landscape('l'); l.target('t', l.coordinate('x', 0, 2) / 10 < cut)\n"
        "    return l\n"
    )
    for name in ("l.toml", "l.py:text", "l.py:symbolic"):
        assert exits_on_grid(load_landscape(f"{tmp_path}/{name}", [f"cut={LONG}"])) == {(0,), (1,)}
        assert exits_on_grid(load_landscape(f"{tmp_path}/{name}", ["cut=0.1"])) == {(0,)}


@pytest.mark.parametrize(
    "text",
    [
        *(
            "sqrt(x) * sqrt(8) == 4",
            "log(6) == log(x) + log(3)",
            "floor(exp(log(x))) == 2 == ceil(sqrt(x)**2)",
        ),
        *("1 + exp(-10000 * x) > 1", "exp(pi * sqrt(161 + x)) < 640320**3 + 744", "(4 * x) ** (2/3) == 4"),
        *("sqrt(10**200 + x) > 10**100", "sqrt(10**3000 + x) > 10**1500", "x ** pi > 8.82 > 2 ** 3.14"),
        *("0.14 < pi % (x + 1) < 0.15", "sign(sqrt(x) - 1.41421356237309504881) == -1", "log(8, x) == 3"),
        *("max(sqrt(x), 1.5, log(x)) == 3/2", "len(range(floor(sqrt(17)))) == 4", "gcd(sqrt(x)**2, 6) == 2"),
    ],
)
def test_a_verdict_does_not_hang_on_rounding(text):
    assert of_text(text) == 1


@pytest.mark.parametrize("text", ["sqrt(-x)", "0 * log(x - 2)", "1 / (sqrt(x)**2 - 2)", "exp(log(-x))"])
def test_outside_its_domain_a_function_is_undefined(text):
    assert of_text(text) is None


def test_cells_are_the_nearest_floats_and_keep_their_order():
    text = "sqrt(2 / pi) * exp(-2 * pi * x / 7) / log(x + 1/3) - x ** (3/2) * 1e-40"
    cells = {x: of_text(text, x) for x in random.Random(0).sample(range(1, 99), 12)}
    with mpmath.workdps(80):
        m = mpmath.mp
        true = {
            x: m.sqrt(2 / m.pi) * m.exp(-2 * m.pi * x / 7) / m.log(x + m.one / 3) - m.sqrt(x) ** 3 / 10**40
            for x in cells
        }
    assert {x: plain(cell) for x, cell in cells.items()} == {x: float(y) for x, y in true.items()}
    assert sorted(cells, key=cells.get) == sorted(true, key=true.get)
    assert readable_text(plain(of_text("exp(-500 * x)"))) == "5.07596e-435"


def test_sympys_own_functions_are_taken_over():
    got = value(lambda x: sympy.sqrt(x) / sympy.pi + sympy.exp(-x) * sympy.log(x) + sympy.E)
    assert float(got) == pytest.approx(math.sqrt(2) / math.pi + math.exp(-2) * math.log(2) + math.e)
    assert value(lambda x: sympy.sqrt(x), -1) is None


def test_a_value_past_a_limit_matters_only_where_it_is_used():
    text = "[coordinates]\nx = [0, 9]\n[definitions]\nw = 'exp(10**x)'\nv = 'w + 1'\n[target]\nt = '{}v > 9'"
    assert exits_on_grid(from_toml(text.format("x < 3 and "))) == {(1,), (2,)}
    with pytest.raises(branewalk.InputError, match="argument of exp"):
        exits_on_grid(from_toml(text.format("")))
