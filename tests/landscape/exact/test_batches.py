"""The exact check of a batch must say what the check of single points says."""

from fractions import Fraction
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from random_landscapes import random_landscape

import branewalk as bw
from branewalk.landscape.exact import batches
from branewalk.landscape.exact import points as exact_points
from branewalk.landscape.exact.points import Points


@pytest.fixture(autouse=True, scope="module")
def _arrays_at_once():
    with patch.object(exact_points, "_POINTS_BEFORE_ARRAYS", 0):
        yield


def grid(landscape):
    return np.array(list(product(*(range(low, high + 1) for low, high in landscape.ranges))))


def numbers_in(formula):
    return [x for x in sympy.preorder_traversal(formula) if isinstance(x, sympy.Expr) and x.free_symbols]


def check_arrays(seed):
    landscape = random_landscape(seed)
    exact, array = landscape.exact, grid(landscape)[::3]
    values = [exact.values(point) for point in array.tolist()]
    verdicts = batches.judge(landscape, array).verdicts
    assert (verdicts == batches.EXIT).tolist() == [exact.is_exit(each) for each in values]
    points = Points(exact, array)
    for number in {x for formula in exact.formulas for x in numbers_in(formula)}:
        assert points.column(number).tolist() == list(map(exact.evaluator(number), values)), number


@settings(max_examples=60)
@given(st.integers(0, 10**9))
def test_arrays_give_what_single_points_do(seed):
    check_arrays(seed)


def test_values_beyond_64_bits_are_left_to_python():
    landscape = bw.Landscape("wide")
    x = landscape.coordinate("x", 2**32, 2**32 + 99)
    landscape.target("wraps", x**2 >= 2**64 + 50 * 2**33)
    landscape.observable("cube", x**3 / 2)
    judgement = batches.judge(landscape, grid(landscape))
    assert judgement.observables == [[Fraction(n**3, 2)] for n in range(2**32 + 50, 2**32 + 100)]


def test_a_point_outside_the_ranges_is_no_exit():
    landscape = bw.Landscape("box")
    landscape.coordinate("x", 0, 3)
    assert batches.judge(landscape, np.array([[-1], [3], [4]])).verdicts.tolist() == [0, batches.EXIT, 0]


def batched_landscape(condition):
    landscape = bw.Landscape("batched")
    q = landscape.coordinate("q", 0, 9, (1, 2))
    landscape.define("half", (q[0, 0] + q[0, 1]) / 2)
    landscape.consistency("ordered", q[0, 0] <= q[0, 1])
    landscape.target("judge", condition, batched=True)
    landscape.observables(["half_sum", "top"], lambda p: (p["half"], p["q"].max(axis=(1, 2))), batched=True)
    return landscape


def test_batched_functions_get_arrays_and_serve_single_points_too():
    sizes = []

    def condition(points):
        sizes.append(len(points["q"]))
        return np.where(points["q"][:, 0, 1] == 9, None, points["q"][:, 0, 0] == 7)

    landscape = batched_landscape(condition)
    judgement = batches.judge(landscape, grid(landscape))
    assert sizes == [55]
    assert np.bincount(judgement.verdicts).tolist() == [45, 43, 10, 2]
    assert [Fraction(15, 2), 8] in judgement.observables
    assert landscape.explain([7, 8]).observables == {"half_sum": Fraction(15, 2), "top": 8}


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (lambda points: True, "one entry for each point"),
        (lambda points: [1 // (x - 5) < 0 for x in points["q"][:, 0, 0].tolist()], r"at the point \[5, \d\]"),
    ],
)
def test_a_batched_function_that_fails_is_named(condition, message):
    with pytest.raises(bw.InputError, match=message):
        bw.enumerate(batched_landscape(condition), "stacking", workers=1)


def test_observed_values_are_copied():
    landscape, buffer = bw.Landscape("reused"), [0]
    landscape.coordinate("x", 1, 3)

    def square(point):
        buffer[0] = point["x"] ** 2
        return buffer

    landscape.observable("square", square)
    assert [find.observables for find in sorted(bw.enumerate(landscape).outcome.finds)] == [
        [[1]],
        [[4]],
        [[9]],
    ]


@pytest.mark.parametrize("lowest", [1, -3])
def test_a_remainder_is_undefined_only_where_its_divisor_is_zero(lowest):
    landscape = bw.Landscape("divisors")
    landscape.coordinate("x", -20, 20)
    landscape.coordinate("y", lowest, 5)
    landscape.consistency("small", "x * x < 300")
    landscape.target("rest", "x % y == 1 or x % -y == -2")
    points = grid(landscape)
    expected = [x * x < 300 and y != 0 and (x % y == 1 or x % -y == -2) for x, y in points.tolist()]
    assert (batches.judge(landscape, points).verdicts == batches.EXIT).tolist() == expected
