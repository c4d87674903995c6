import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from landscape_files import from_toml

import branewalk
from branewalk.analyses.tables.cells import exact_text, plain, readable_text
from branewalk.analyses.tables.reading.values import agrees
from branewalk.analyses.tables.vacua import exact_column, vacua_table


@pytest.mark.parametrize(
    ("value", "exact", "readable"),
    [
        (Fraction(13, 6), "13/6", "13/6"),
        (Fraction("-0.123456789012345678"), "-0.123456789012345678", "-0.123457"),
        (Fraction("2.03e-10"), "2.03e-10", "2.03e-10"),
        (Decimal("1.5e-400"), "1.5e-400", "1.5e-400"),
        (Fraction(10**9 + 1, 10**9 + 7), "1000000001/1000000007", "1.00000"),
        (0.25, "0.25", "0.25"),
        (10**30, "1" + "0" * 30, "1e+30"),
        (np.array([1, 2]), "[1, 2]", "[1, 2]"),
    ],
)
def test_long_values_print_as_decimals(value, exact, readable):
    assert (exact_text(plain(value)), readable_text(plain(value))) == (exact, readable)


@settings(max_examples=100, deadline=None)
@given(st.fractions() | st.decimals(allow_nan=False, allow_infinity=False, places=25).map(Fraction))
def test_exact_text_loses_nothing_and_rounded_text_still_agrees(value):
    cell = plain(value)
    assert Fraction(exact_text(cell)) == value
    assert agrees(readable_text(cell), cell)
    assert not agrees(readable_text(cell), plain(2 * value + (value == 0)))


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([0.5, None, np.float32(2)], "float64"),
        ([np.int64(1), Fraction(2)], "int64"),
        ([True, False], "bool"),
        ([1, None], "object"),
        ([2**60 + 1, 0.5], "object"),
        ([[1], [2]], "object"),
    ],
)
def test_a_column_has_a_machine_type_where_that_loses_nothing(values, dtype):
    assert exact_column(values).dtype == dtype


def test_roots_are_floats_that_can_be_checked_again(tmp_path):
    landscape = from_toml(
        "[coordinates]\nx = [1, 4]\n[observables]\nroot = 'sqrt(x)'\ntiny = 'exp(-1000 * x)'"
    )
    finds = [((x,), list(landscape.explain([x]).observables.values()), 0, 0) for x in range(1, 5)]
    table = vacua_table(landscape, finds)
    assert (table.root.dtype, table.root.tolist()) == ("float64", [1, math.sqrt(2), math.sqrt(3), 2])
    for name in ("t.csv", "t.jsonl", "t.m", "t.tex"):
        branewalk.write_table(table, tmp_path / name, sort="tiny")
        verdicts = branewalk.check(landscape, tmp_path / name).verdicts
        assert [verdict.point[0] for verdict in verdicts if verdict.passed] == [4, 3, 2, 1]
    assert r"5.07596\times10^{-435}" in (tmp_path / "t.tex").read_text()


def test_one_call_makes_exact_columns_numeric(tmp_path):
    cells = {
        "r": [Fraction(1, 3), -2, None],
        "n": [1, None, 2**60 + 1],
        "big": [10**400, 1, 2],
        "t": ["1", "a", ""],
    }
    table = pd.DataFrame({name: exact_column(values) for name, values in cells.items()})
    branewalk.write_table(table, tmp_path / "t.parquet")
    for exact in (table, pd.read_parquet(tmp_path / "t.parquet")):
        numbers = branewalk.numeric(exact)
        assert list(map(str, numbers.dtypes[:3])) == ["float64", "Int64", "float64"]
        assert numbers.nsmallest(2, "r").r.tolist() == [-2, 1 / 3]
        assert (numbers.n[2], numbers.big[0], numbers.t[0]) == (2**60 + 1, math.inf, "1")
        assert numbers[["r", "n"]].describe().r["count"] == 2
        numbers.to_parquet(tmp_path / "numbers.parquet")
    assert table.r[0] == Fraction(1, 3)


@pytest.mark.parametrize(
    ("text", "value", "right"),
    [
        *((text, "[1,1,-2]", True) for text in ("(1, 1, -2)", "{1;1;-2}", "1 1 -2", "[1.0,+1,-4/2]")),
        *((text, "[1,1,-2]", False) for text in ("(1,1,2)", "(11,-2)", "(1,1)", "((1,1),-2)", "1,1,-2,0")),
        *((text, "U(4) x U(2)", True) for text in ("U(4)×U(2)", "u(4)xu(2)", "U(4) * U(2)")),
        ("2 (3,1)", "2 (3*,1)", False),
        ("(0.33, 1)", "[1/3,1]", True),
        ("(0, 1)", "[1/3,1]", False),
        ("2.03 × 10^-8", 2.0345e-8, True),
        ("2.04 × 10^-8", 2.0345e-8, False),
        ("(3)", 3, False),
        ("0", None, False),
    ],
)
def test_values_are_compared_as_values(text, value, right):
    assert agrees(text, value) is right
