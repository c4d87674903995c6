import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import GF
from sympy.polys.matrices import DomainMatrix
from threefolds import CONFIGURATIONS, SPLIT, random_threefold

from branewalk import InputError, line_bundle_cohomology
from branewalk.models.bundles.cohomology.dimensions import Cohomologies
from branewalk.models.bundles.cohomology.ranks import PRIMES, rank
from branewalk.models.bundles.geometry import Threefold

# By their numbers in the list of Candelas, Dale, Lütken and Schimmrigk.
THREEFOLDS = CONFIGURATIONS | {
    "7890": [[4, 5]],
    "7884": [[2, 3], [2, 3]],
    "7247": [[2, 1, 1, 1, 0, 0], [2, 1, 1, 0, 1, 0], [2, 1, 1, 0, 0, 1], [2, 0, 0, 1, 1, 1]],
    "7403": [
        [1, 1, 1, 0, 0, 0, 0, 0],
        [1, 0, 0, 1, 1, 0, 0, 0],
        [4, 1, 0, 1, 0, 1, 1, 1],
        [4, 0, 1, 0, 1, 1, 1, 1],
    ],
    "7468": [[1, 1, 1, 0, 0, 0], [1, 0, 0, 2, 0, 0], [3, 1, 0, 1, 1, 1], [3, 0, 1, 1, 1, 1]],
    "6784": [[1, 1, 1, 0], [1, 0, 0, 2], [1, 2, 0, 0], [3, 1, 1, 2]],
    "7462": [[1, 1, 1, 0, 0, 0], [1, 0, 0, 0, 2, 0], [1, 0, 0, 2, 0, 0], [5, 1, 1, 1, 1, 2]],
    "6770": [[1, 1, 1], [1, 1, 1], [1, 1, 1], [1, 2, 0], [1, 0, 2]],
    "7669": [[2, 1, 1, 1], [2, 1, 1, 1], [2, 1, 1, 1]],
    "4190": [
        [1, 1, 1, 0, 0, 0],
        [1, 1, 0, 1, 0, 0],
        [1, 1, 0, 0, 1, 0],
        [1, 1, 0, 0, 1, 0],
        [2, 0, 0, 0, 1, 2],
        [2, 0, 1, 1, 0, 1],
    ],
    "4071": SPLIT,
}
# Each was computed with explicit higher differentials, and confirmed by a second complex, a published
# formula (arXiv:1808.09992, arXiv:2306.03147) or pyCICY.
KNOWN = {
    "7890": {(2,): (15, 0, 0, 0), (-5,): (0, 0, 0, 125)},
    "7884": {(0, 3): (10, 1, 0, 0), (-1, 2): (0, 0, 0, 0), (-3, 3): (0, 0, 0, 0), (-3, 4): (0, 15, 0, 0)},
    "7862": {
        (0, 0, 0, 0): (1, 0, 0, 1),
        (-2, 2, 0, 0): (0, 3, 3, 0),
        (-3, 3, 0, 0): (0, 8, 8, 0),
        (-1, -3, 2, 2): (0, 8, 0, 0),
        (1, 2, -4, 1): (0, 36, 0, 0),
        (-1, 2, 2, 3): (4, 0, 0, 0),
        (-2, 4, 4, 5): (6, 48, 0, 0),
        (-3, -3, 3, 3): (0, 0, 0, 0),
        (-5, -2, 3, 4): (0, 28, 0, 0),
    },
    "7447": {
        (-2, 2, 0, 0, 0): (0, 3, 3, 0),
        (0, 0, 2, 2, 2): (28, 0, 0, 0),
        (3, 2, -3, 2, 0): (0, 64, 0, 0),
        (-2, -2, 1, 2, 1): (0, 4, 0, 0),
        (-3, -3, 2, 2, 2): (0, 20, 0, 0),
        (7, 0, -1, 0, 1): (0, 0, 0, 0),
        (-2, 2, 2, 2, 3): (6, 24, 0, 0),
    },
    "5302": {
        (-1, 3, 0, -2, -1, 2): (0, 0, 0, 0),
        (1, 3, -2, 0, 2, 1): (0, 24, 0, 0),
        (-2, -2, -2, 2, 2, 2): (0, 0, 0, 0),
        (-5, -2, 1, 1, 1, 1): (0, 6, 4, 0),
        (-4, -2, 1, 1, 1, 1): (0, 5, 1, 0),
        (-3, 2, -2, -1, 2, 2): (0, 8, 0, 0),
        (0, 0, -2, 1, 1, 0): (0, 4, 0, 0),
    },
    "7247": {(-3, 1, 1, 0): (0, 0, 0, 0), (-3, -2, 3, 2): (0, 0, 0, 0)},
    "7403": {(-2, -2, 0, 2): (0, 2, 1, 0), (0, -2, 1, 1): (1, 5, 0, 0), (-1, 1, -3, 3): (0, 0, 0, 0)},
    "7468": {(0, 0, -3, 3): (0, 8, 8, 0)},
    "6784": {(-3, 0, -4, 1): (0, 1, 1, 0), (-3, 1, -4, 1): (0, 2, 2, 0)},
    "7462": {(-2, -4, 2, 1): (0, 1, 1, 0)},
    "6770": {(-2, 0, 2, -2, 2): (0, 1, 1, 0)},
    "7669": {(-3, 0, 3): (0, 0, 0, 0), (-2, 1, 2): (0, 9, 0, 0)},
    "4190": {(0, -2, -2, 1, 2, 1): (0, 20, 0, 0)},
    "4071": {(0, -2, 1, 1, -1, 1, 1): (0, 4, 0, 0), (1, -3, 1, -2, 1, 2, 1): (0, 6, 0, 0)},
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_cohomologies(name):
    assert {k: line_bundle_cohomology(k, configuration=THREEFOLDS[name]).h for k in KNOWN[name]} == KNOWN[
        name
    ]


def test_each_answer_says_how_it_is_known():
    assert line_bundle_cohomology([-2, 2, 0, 0], cicy=7862) == ((0, 3, 3, 0), "proved")
    assert line_bundle_cohomology([-2, -2, -2, 2, 2, 2], cicy=5302) == ((0, 0, 0, 0), "proved")
    assert line_bundle_cohomology([-4, -2, 1, 1, 1, 1], cicy=5302) == ((0, 5, 1, 0), "probable")
    assert line_bundle_cohomology([-2, -2, -2, 2, 2, 2], cicy=5302, max_matrix=100) == (None, "undecided")
    assert line_bundle_cohomology([-900, -900, 900, 900], cicy=7862) == (None, "undecided")


@pytest.mark.parametrize("seed", range(25))
def test_serre_duality_and_the_index_on_random_threefolds(seed):
    generator = random.Random(seed)
    threefold, decided = random_threefold(generator), 0
    # Separate memories, so that neither answer is derived from the other.
    ours, duals = Cohomologies(threefold, 400), Cohomologies(threefold, 400)
    for _ in range(20):
        k = tuple(generator.choice([-3, -2, -1, -1, 0, 0, 0, 1, 1, 2, 3]) for _ in range(threefold.h))
        if h := ours.of(k).h:
            decided += 1
            assert min(h) >= 0
            assert duals.of(tuple(-x for x in k)).h == h[::-1]
            assert 12 * (h[0] - h[1] + h[2] - h[3]) == 2 * threefold.cube(k) + np.dot(threefold.c2, k)
    assert decided >= 5


def test_two_descriptions_of_one_threefold_agree():
    # Splitting P1 x P1 into a quadric in P3 changes every matrix, and makes the maps between them higher.
    whole = [[1, 2], [1, 2], [1, 2], [1, 2]]
    embedded = [[1, 2, 0], [1, 2, 0], [3, 2, 2]]
    for a, b, c in product(range(-3, 4), repeat=3):
        expected = line_bundle_cohomology([a, b, c, c], configuration=whole).h
        assert line_bundle_cohomology([a, b, c], configuration=embedded).h == expected


def test_symmetric_copies_share_a_large_matrix():
    cohomologies = Cohomologies(Threefold(CONFIGURATIONS["7862"]))
    assert cohomologies.of((3, -5, 4, -2), side=10).status == "undecided"
    assert cohomologies.of((-5, -2, 3, 4)).h == (0, 28, 0, 0)
    assert cohomologies.of((3, -5, 4, -2), side=10).h == (0, 28, 0, 0)
    assert cohomologies.of((-3, 5, -4, 2), side=10).h == (0, 0, 28, 0)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 30), st.integers(1, 30))
def test_ranks_agree_with_sympy(seed, height, inner, width):
    generator, prime = np.random.default_rng(seed), PRIMES[seed % 2]
    left, right = (
        generator.integers(prime, size=size) * (generator.random(size) < 0.3)
        for size in [(height, inner), (inner, width)]
    )
    matrix = left @ right % prime
    expected = DomainMatrix.from_list(matrix.tolist(), GF(prime)).rank()
    rows, columns = np.indices(matrix.shape).reshape(2, -1)
    assert rank(rows, columns, matrix.ravel(), prime, min(height, width)) == expected
    assert rank(rows, columns, matrix.ravel(), prime, 2) == min(2, expected)


@pytest.mark.parametrize(
    ("k", "parameters", "message"),
    [
        ([1, 2, 3, 4], {}, "name the threefold"),
        ([1, 2, 3], {"cicy": 7862}, "list of 4 charges"),
        ([1, 2, 3, 0.5], {"cicy": 7862}, "whole number"),
        ([1, 2, 3, 4], {"cicy": 7862, "max_matrix": 10**6}, "at most 30,000"),
    ],
)
def test_bad_arguments_are_named(k, parameters, message):
    with pytest.raises(InputError, match=message):
        line_bundle_cohomology(k, **parameters)
