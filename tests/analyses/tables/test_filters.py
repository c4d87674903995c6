from fractions import Fraction

import pandas as pd
import pytest

from branewalk import InputError
from branewalk.analyses.tables.filters import Filter

TABLE = pd.DataFrame(
    {
        "x": [0, 1, 2**62],
        "r": [Fraction(1, 10), None, Fraction(1, 3)],
        "group": ["U(3) x U(2)", "U(4)", "`x`"],
        "a_b%": [True, False, True],
        "q_0": [2, 3, 4],
        "q_1": [4, 4, 6],
        "w": [0.1, float("nan"), 2.5],
        "lambda": ["a × lambda", "b", "c"],
    }
)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("r == 0.1", [0]),
        ("r == 1/3", [2]),
        ("not r < 1/3", [2]),
        ("r is None or x * x * x > 2**185", [1, 2]),
        (f"x == {2**62 + 1}", []),
        ("0 <= x < 2", [0, 1]),
        ("1 / x > 0", [1, 2]),
        ("x not in [0, 1]", [2]),
        ("'U(3)' in group or group == '`x`'", [0, 2]),
        ("`a_b%` and max(abs(-x), 1) % 2 == 1", [0]),
        ("`a_b%` == false", [1]),
        ("gcd(q) == 2 and gcd(q[0], q_1) == 2", [0, 2]),
        ("all(c % 2 == 0 for c in q) and q != [2, 4]", [2]),
        ("3 in q or q @ q > 50", [1, 2]),
        ("sqrt(q[0]) * sqrt(8) == 4 or not log(r) < -2", [0, 2]),
        ("3 * w == 0.3 or w ≥ 5/2", [0, 2]),
        ("1 / x is None", [0]),
        ("lambda == 'a × lambda'", [0]),
    ],
)
def test_rows_are_chosen_exactly(text, rows):
    assert TABLE.index[Filter(text, list(TABLE))(TABLE)].tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getpid() > 0", "no attributes"),
        ("x.real > 0", "no attributes"),
        ("x = 1", "write == for"),
        ("groups == 1", "Did you mean 'group'"),
        ("group == 1", "text with a number"),
        ("group * 9 == 1", "needs numbers"),
        ("x", "no condition"),
        ("9**9**9 > x", "digits"),
        ("x < 1e999999999", "digits"),
    ],
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Filter(text, list(TABLE))(TABLE)


@pytest.mark.parametrize("text", ["x == 'a'", "x in ['a', 1]", "r + 1 > 'a'", "'a' in x", "x", "x + 1", "q"])
def test_a_mistake_that_needs_no_row_is_refused_without_one(text):
    with pytest.raises(InputError, match="the filter"):
        Filter(text, list(TABLE), numeric=["x"])
