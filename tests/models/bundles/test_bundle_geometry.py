from itertools import permutations, product

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.combinatorics import Permutation, PermutationGroup
from threefolds import CONFIGURATIONS

from branewalk.landscape.errors import InputError
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.rows import independent_rows


@pytest.mark.parametrize(
    ("configuration", "volume", "c2"),
    [([[4, 5]], 5, 50), ([[5, 3, 3]], 9, 54), ([[5, 2, 4]], 8, 56), ([[7, 2, 2, 2, 2]], 16, 64)],
)
def test_threefolds_in_one_projective_space(configuration, volume, c2):
    threefold = Threefold(configuration)
    assert (threefold.intersections.tolist(), threefold.c2) == ([[[volume]]], [c2])


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_geometry_agrees_with_the_expanded_chern_class(name):
    rows = CONFIGURATIONS[name]
    threefold = Threefold(rows)
    ring, *J = sympy.ring([f"J{r}" for r in range(len(rows))], sympy.ZZ)
    dimensions, *columns = zip(*rows, strict=True)
    equations = [sum(q * x for q, x in zip(column, J, strict=True)) for column in columns]
    normal = sympy.prod(equations)

    def truncated(polynomial):
        return ring({powers: c for powers, c in polynomial.items() if sum(powers) <= 2})

    chern = ring.one
    for factor in [(1 + x) ** (n + 1) for x, n in zip(J, dimensions, strict=True)]:
        chern = truncated(chern * factor)
    for equation in equations:
        chern = truncated(chern * (1 - equation + equation**2))
    assert threefold.c2 == [(chern * x * normal).get(dimensions, 0) for x in J]
    for r, s, t in product(range(len(rows)), repeat=3):
        assert threefold.intersections[r, s, t] == (J[r] * J[s] * J[t] * normal).get(dimensions, 0)


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_row_symmetries_generate_the_whole_group(name):
    rows = CONFIGURATIONS[name]

    def shape(order):
        dimensions, *columns = zip(*(rows[r] for r in order), strict=True)
        return dimensions, sorted(columns)

    rows_in_order = range(len(rows))
    expected = {order for order in permutations(rows_in_order) if shape(order) == shape(rows_in_order)}
    generators = [rows_in_order, *Threefold(rows).row_symmetries()]
    group = PermutationGroup([Permutation(list(images)) for images in generators])
    assert {tuple(element.array_form) for element in group.elements} == expected


def test_symmetries_of_nine_rows_are_found_without_trying_every_order():
    # The rows are the edges of the graph K(3,3), and the equations its vertices.
    rows = [[1] + [int(a in edge) for a in range(6)] for edge in product((0, 1, 2), (3, 4, 5))]
    generators = Threefold(rows).row_symmetries()
    assert len(generators) < 9
    assert PermutationGroup([Permutation(list(images)) for images in generators]).order() == 72


@pytest.mark.parametrize(
    ("configuration", "message"),
    [
        ("[[4,5]", "list of rows"),
        ([], "list of rows"),
        ([4, 5], "list of rows"),
        ([[2, 3], [2, 2, 1]], "differ in length"),
        ([[4, 5.0]], "whole number"),
        ([[5, 7, -1]], "at least 0"),
        ([[4, 4]], "add up to 5, not 4"),
        ([[3, 4]], "dimension is 2"),
        ([[5, 6]], "dimension is 4"),
        ([[5, 6, 0]], "column of zeros"),
        ([[2, 3, 0], [3, 0, 4]], "product"),
        ([[1, 1, 1], [1, 1, 1], [3, 0, 4]], "independent classes"),
        ([[1, 1, 1, 0, 0], [1, 0, 1, 1, 0], [5, 0, 0, 1, 5]], "independent classes"),
        ([[1, 2]] * 16, "limit is 15"),
        ([[50, 5] + [1] * 46], "limits"),
    ],
)
def test_what_is_no_threefold_is_refused(configuration, message):
    with pytest.raises(InputError, match=message):
        Threefold(configuration)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(-2, 2), min_size=4, max_size=4), min_size=1, max_size=6))
def test_independent_rows_are_those_that_raise_the_rank(rows):
    ranks = [0] + [np.linalg.matrix_rank(rows[: i + 1]) for i in range(len(rows))]
    assert independent_rows(rows) == np.flatnonzero(np.diff(ranks)).tolist()
