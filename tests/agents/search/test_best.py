"""Searches with an objective keep the best exits, and a proven list equals brute force's."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from random_objectives import best_by_brute_force, listed, random_split_landscape, with_random_objective

import branewalk as bw
from branewalk.landscape.compiler.emitting import box


def check_against_brute_force(landscape, seed, **settings):
    count = [1, 3, 10, 100][seed % 4]
    result = bw.search(landscape, best=count, workers=1 + seed % 3 // 2, seed=seed, **settings)
    assert result.complete, landscape.name
    assert listed(result) == best_by_brute_force(landscape, count), landscape.name


@pytest.mark.parametrize("seeds", [range(1, 7), pytest.param(range(7, 60), marks=pytest.mark.slow)])
def test_the_best_of_random_landscapes_are_those_of_brute_force(seeds):
    for seed in seeds:
        check_against_brute_force(with_random_objective(seed), seed)
        check_against_brute_force(random_split_landscape(seed), seed)


def plane(low=-4, high=4):
    landscape = bw.Landscape("plane")
    return landscape, landscape.coordinate("x", low, high), landscape.coordinate("y", low, high)


@pytest.mark.parametrize("method", ["auto", "stacking", "cp-sat"])
def test_ties_go_by_the_coordinates_and_undefined_values_come_last(method):
    landscape, x, y = plane(-1, 1)
    landscape.maximize("ratio", bw.divide(y, 2 * x))
    half = Fraction(1, 2)
    expected = [
        ((-1, -1), half),
        ((1, 1), half),
        ((-1, 0), 0),
        ((1, 0), 0),
        ((-1, 1), -half),
        ((1, -1), -half),
    ]
    assert listed(bw.enumerate(landscape, method, best=3)) == expected[:3]
    assert listed(bw.enumerate(landscape, method, best=7)) == [*expected, ((0, -1), None)]


def test_values_that_floats_cannot_tell_apart_are_in_order():
    landscape, x, y = plane()
    landscape.minimize("value", x**2 + y / sympy.Integer(10**40))
    assert [point for point, _ in listed(bw.search(landscape, best=10))] == [
        *((0, y) for y in range(-4, 5)),
        (-1, -4),
    ]


def test_a_function_may_be_the_objective_and_may_have_no_value():
    landscape, *_ = plane(0, 2)
    landscape.minimize("value", lambda p: [None, math.nan, np.float32(0.5) - p["y"]][p["x"]])
    result = bw.search(landscape, best=4)
    assert result.complete
    assert listed(result) == [((2, 2), -1.5), ((2, 1), -0.5), ((2, 0), 0.5), ((0, 0), None)]


def test_an_objective_that_raises_forbids_a_proof():
    landscape, *_ = plane()
    landscape.minimize("value", lambda p: 1 / p["x"])
    result = bw.search(landscape, best=2)
    assert not result.complete
    assert "ZeroDivisionError" in result.messages[0]
    assert listed(result) == [((-1, -4), -1), ((-1, -3), -1)]


@pytest.mark.parametrize(("undecided_at", "is_proven"), [(0, False), (4, True)])
def test_only_an_undecided_point_that_would_be_in_the_list_forbids_a_proof(undecided_at, is_proven):
    landscape, x, y = plane(0, 4)
    landscape.target("hard", lambda p: None if p["x"] == undecided_at else True)
    landscape.minimize("value", 10 * x + y)
    assert bw.search(landscape, best=3).complete == is_proven


@pytest.mark.parametrize("as_function", [False, True])
def test_a_symmetry_that_changes_the_objective_is_refused(as_function):
    landscape, x, y = plane()
    landscape.interchangeable([x, y])
    landscape.minimize("value", (lambda p: p["x"] - 2 * p["y"]) if as_function else x - 2 * y)
    with pytest.raises(bw.InputError, match="changes the objective 'value'"):
        bw.search(landscape)


def test_mistakes_are_named():
    landscape, x, y = plane()
    with pytest.raises(bw.InputError, match="has no objective"):
        bw.search(landscape, best=5)
    with pytest.raises(bw.InputError, match="at_most takes a finite number, and goes with a function"):
        landscape.target("near", x < y, at_most=3)
    landscape.minimize("value", x)
    with pytest.raises(bw.InputError, match="only one objective"):
        landscape.maximize("other", y)
    with pytest.raises(bw.InputError, match="best"):
        bw.search(landscape, best=0)
    landscape.target("misfit", lambda p: 0.5)
    with pytest.raises(bw.InputError, match="give at_most="):
        bw.search(landscape)


@pytest.mark.parametrize("workers", [1, 3])
def test_stacking_prunes_by_the_last_of_the_list(workers):
    landscape = bw.Landscape("bowl")
    x, centre = landscape.coordinate("x", -9, 9, shape=9), [3, -2, 0, 5, -7, 1, 4, -4, 2]
    landscape.consistency("sum", sympy.Eq(sum(x), sum(centre)))
    landscape.minimize("distance", sum((x - centre) ** 2))
    result = bw.search(landscape, moves="stacking", best=73, workers=workers, steps=10**8)
    assert result.complete
    # The centre, and then one unit moved from any coordinate to any other.
    assert list(result.vacua["distance"]) == [0] + [2] * 72


def check_workers_that_prune(seed):
    """The tree is large enough to be shared out, and workers come by the same branch at different limits."""
    rng, landscape = np.random.default_rng(seed), bw.Landscape(f"shared-{seed}")
    x = landscape.coordinate("x", -2, 2, shape=8)
    linear, square, weights = rng.integers(-9, 10, (3, 8))
    if seed % 2:
        landscape.block(x[:3])
        landscape.boundary("short", sum(x[:3] ** 2) <= 2)
    landscape.consistency("plane", sympy.Eq(weights @ x, 0) if seed % 3 else weights @ x <= 0)
    landscape.minimize("value", linear @ x + square @ x**2 + x[0] * x[7])
    points = box(landscape.ranges)
    points = points[(points[:, :3] ** 2).sum(axis=1) <= (2 if seed % 2 else 12)]
    points = points[points @ weights == 0 if seed % 3 else points @ weights <= 0]
    values = points @ linear + points**2 @ square + points[:, 0] * points[:, 7]
    best = np.argsort(values, kind="stable")[:300]
    result = bw.search(landscape, moves="stacking", best=300, workers=2 + seed % 4, seed=seed)
    assert result.complete
    assert listed(result) == list(zip(map(tuple, points[best].tolist()), values[best].tolist(), strict=True))


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 25), marks=pytest.mark.slow)])
def test_workers_that_prune_lose_no_branch(seeds):
    for seed in seeds:
        check_workers_that_prune(seed)
