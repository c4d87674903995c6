"""Generated source must mean in machine code what it means in Python."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from branewalk.landscape.jit.cache import load_generated

SOURCE = """
@generated("int <- int int")
def halves(a, b):
    return (a >> 1) + (b << 2 ^ a & 7 | 1)

@generated("float <- ints rows floats int int")
def mixture(m, rows, reals, a, b):
    m[0], m[1] = a // b if b else 0, a % b if b else 0
    m[2] = m[3] = gcd(a, b) + halves(a, b)
    m[3] -= least(a, b) * most(-a, b) + select(a % 3, abs(a), min(a, b, 4))
    m[4] = (-3 <= a < b) + 2 * (not a) + 4 * (a > 0 and b > 0 or a == b)
    total = 0.5
    for i in range(a % 7, -4, -2):
        if i == 1:
            continue
        elif i == b:
            break
        else:
            total *= 1.0 + i / 8
        rows[i + 3] = a - i
    while a > 5:
        a, b = a // 2, b + a
    reals[0] = sqrt(abs(total)) + log1p(abs(a)) + floor(b / 4) + int(-total * 10) + max(total, a)
    return b if rows[3] < 0 else total
"""

IN_PYTHON = {
    **vars(math),
    "generated": lambda signature: lambda function: function,
    "least": min,
    "most": max,
    "select": lambda test, if_zero, otherwise: otherwise if test else if_zero,
}
exec(SOURCE, IN_PYTHON)
NUMBERS = st.integers(-6, 6) | st.integers(-(10**6), 10**6)


@given(NUMBERS, NUMBERS)
def test_machine_code_agrees_with_python(a, b):
    ours, theirs = ([np.zeros(10, kind) for kind in (np.int64, np.int32, float)] for _ in range(2))
    result = load_generated(SOURCE).mixture.ctypes(*(array.ctypes.data for array in ours), a, b)
    assert result == pytest.approx(IN_PYTHON["mixture"](*theirs, a, b))
    assert [array.tolist() for array in ours[:2]] == [array.tolist() for array in theirs[:2]]
    assert ours[2] == pytest.approx(theirs[2])


@pytest.mark.parametrize(
    ("a", "b", "expected"), [(7, 0, 0), (-7, 2, -3), (7, -2, -5), (-(2**63), -1, -(2**63))]
)
def test_no_division_traps(a, b, expected):
    module = load_generated('@generated("int <- int int")\ndef f(a, b):\n    return a // b + a % b')
    assert module.f.ctypes(a, b) == expected


def test_an_integer_variable_is_never_given_a_float():
    with pytest.raises(TypeError, match="start it as one"):
        load_generated('@generated("float <- float")\ndef f(x):\n    y = 0\n    y += x\n    return y')
