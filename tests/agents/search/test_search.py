import random
from itertools import product

import pandas as pd
import pytest
import sympy
from random_landscapes import (
    chiral_charges,
    classes_by_brute_force,
    classes_found,
    random_landscape,
    random_symmetric_landscape,
)

import branewalk as bw


@pytest.fixture(scope="module")
def chiral():
    return chiral_charges()


@pytest.mark.parametrize("make", [random_landscape, random_symmetric_landscape])
@pytest.mark.parametrize("seed", range(2))
def test_stacking_lists_what_brute_force_does(make, seed):
    landscape = make(seed)
    result = bw.search(landscape)
    assert result.complete
    assert classes_found(result) == classes_by_brute_force(landscape)


def many_coordinates(seed):
    """Sixty coordinates under a budget that lets at most two of them leave zero."""
    rng = random.Random(seed)
    landscape = bw.Landscape("many")
    n = landscape.coordinate("n", -1, 2, 60)
    landscape.boundary("budget", sympy.Le(sympy.Add(*(rng.randint(3, 4) * abs(x) for x in n)), 8))
    landscape.consistency("charge", sympy.Eq(sympy.Add(*(rng.randint(-3, 3) * x for x in n)), 1))
    landscape.target("product", sympy.Ge(n[0] * n[1] + n[2], 0))
    return landscape


@pytest.mark.parametrize("settings", [{"workers": 2}, {"moves": "walk", "steps": 20_000_000, "workers": 1}])
def test_many_coordinates_give_what_brute_force_does(settings):
    landscape = many_coordinates(0)
    singles = [(i, value) for i in range(60) for value in (-1, 0, 1, 2)]
    points = {
        tuple(dict([a, b]).get(i, 0) for i in range(60)) for a, b in product(singles, singles) if a <= b
    }
    expected = {frozenset([point]) for point in points if landscape.exact.kind(point) == "exit"}
    result = bw.search(landscape, **settings)
    assert result.complete == ("moves" not in settings)
    assert classes_found(result) == expected != set()


@pytest.mark.parametrize("agent", ["sarsa", "q-learning", "metropolis", "random"])
def test_every_agent_walks_to_all_exits(chiral, agent):
    result = bw.search(chiral, agent, moves="walk", steps=6_000_000, workers=2)
    assert (len(result.vacua), result.steps, result.stop, result.complete) == (4, 6_000_000, "steps", False)
    assert [-8, -7, 1, 5, 9] in result.vacua[chiral.coordinate_names].to_numpy().tolist()


@pytest.mark.parametrize(("moves", "steps"), [("walk", 900_001), ("stacking", 9_001)])
def test_the_same_seed_steps_and_workers_give_the_same_table(chiral, moves, steps):
    first, again, other = (
        bw.search(chiral, moves=moves, steps=steps, workers=3, seed=seed) for seed in (1, 1, 2)
    )
    pd.testing.assert_frame_equal(first.vacua, again.vacua)
    assert not first.vacua.equals(other.vacua)
    assert first.steps == steps >= first.vacua["step"].max()
    assert not first.complete


def test_an_interrupt_keeps_what_was_found(chiral):
    def interrupt(progress):
        if progress.found:
            raise KeyboardInterrupt

    result = bw.search(chiral, moves="walk", seconds=60, on_progress=interrupt)
    assert result.stop == "interrupted"
    assert len(result.vacua) > 0


def cube(size):
    landscape = bw.Landscape("cube")
    landscape.coordinate("x", 0, size - 1, 2)
    return landscape


def test_a_flood_of_exits_loses_none_and_stops_at_the_limit():
    assert len(bw.search(cube(150), workers=2).vacua) == 150**2
    flooded = bw.search(cube(10_000), max_vacua=5000)
    assert (len(flooded.vacua), flooded.stop, flooded.complete) == (5000, "max_vacua", False)


def test_undecided_points_are_kept_apart_and_forbid_completeness():
    landscape = cube(150)
    landscape.target("judge", lambda point: {(0, 0): True, (0, 1): None}.get(point.coordinates, False))
    result = bw.search(landscape)
    assert (len(result.vacua), len(result.undecided), result.stop, result.complete) == (
        1,
        1,
        "exhausted",
        False,
    )


@pytest.mark.parametrize(
    ("function", "message"), [(lambda point: 1 // 0, "raised ZeroDivisionError"), (len, "must return")]
)
def test_a_function_that_fails_is_named(function, message):
    landscape = cube(150)
    landscape.target("judge", function)
    with pytest.raises(bw.InputError, match=f"'judge' {message}"):
        bw.search(landscape)


def test_a_guide_or_implied_fact_that_hides_exits_is_refused():
    guided, implied = cube(150), cube(150)
    guided.target("any", lambda point: True, guide=guided.coordinates[0] > 20)
    implied.implied("large", implied.coordinates[0] > 20)
    for landscape, name in ((guided, "the guide of 'any'"), (implied, "implied 'large'")):
        with pytest.raises(bw.InputError, match=f"{name} fails at the exit"):
            bw.search(landscape)


def test_a_sum_of_powers_is_solved_in_a_wide_range():
    landscape = bw.Landscape("taxicab")
    x = landscape.coordinate("x", 1, 1000, 2)
    landscape.target("cubes", sympy.Eq(sum(x**3), 87_539_319))
    landscape.interchangeable(x)
    result = bw.search(landscape)
    assert result.vacua[["x_0", "x_1"]].to_numpy().tolist() == [[167, 436], [228, 423], [255, 414]]
    assert result.steps < 5000


def test_boundaries_that_leave_no_point_give_an_empty_proof_or_a_clear_error():
    landscape = cube(150)
    x, y = landscape.coordinates
    landscape.boundary("impossible", sympy.Eq(x * x + y * y, 3))
    result = bw.search(landscape)
    assert result.complete
    assert list(result.vacua.columns) == ["x_0", "x_1", "run", "step"]
    assert result.vacua.empty
    with pytest.raises(bw.InputError, match="no legal start"):
        bw.search(landscape, moves="walk")
    landscape.start_at([1, 1])
    with pytest.raises(bw.InputError, match=r"start \[1, 1\] is a wall: impossible"):
        bw.search(landscape, moves="walk")


def test_derived_moves_keep_a_linear_boundary_and_cross_a_wide_range():
    landscape = bw.Landscape("line")
    x, y, z = landscape.coordinate("x", -(10**7), 10**7, 3)
    landscape.boundary("plane", sympy.Eq(2 * x + 3 * y + 5 * z, 1))
    landscape.target("needle", bw.all_of(sympy.Eq(x, 4001), sympy.Eq(y, -2)))
    result = bw.search(landscape, steps=5_000_000, workers=1)
    assert result.vacua[landscape.coordinate_names].to_numpy().tolist() == [[4001, -2, -1599]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"agent": "sarsaa"}, "Did you mean 'sarsa'"),
        ({"step": 5}, "Did you mean 'steps'"),
        ({"steps": 0}, "at least 1"),
        ({"seconds": float("nan")}, "above 0"),
        ({"learning_rate": 2}, "from 0 to 1"),
    ],
)
def test_a_bad_setting_is_refused(chiral, settings, message):
    with pytest.raises(bw.InputError, match=message):
        bw.search(chiral, **settings)
