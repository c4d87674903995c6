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
    ],
)
def test_rows_are_chosen_exactly(text, rows):
    assert TABLE.index[Filter(text, list(TABLE))(TABLE)].tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getpid() > 0", "not allowed"),
        ("x.real > 0", "not allowed"),
        ("x = 1", "write a condition"),
        ("groups == 1", "Did you mean 'group'"),
        ("group == 1", "text with a number"),
        ("group * 9 == 'a'", "needs numbers"),
        ("x", "no condition"),
        ("9**9**9 > x", "small whole number"),
        ("x < 1e999999999", "too large"),
    ],
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Filter(text, list(TABLE))(TABLE)
