from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from random_landscapes import (
    classes_by_brute_force,
    classes_found,
    random_landscape,
    random_symmetric_landscape,
)

import branewalk as bw
from branewalk.agents.frontier import setup

MONADS = Path(__file__).parents[3] / "examples" / "bicubic-monads.toml"
# CICY 2301, from the list of Candelas, Dale, Lütken and Schimmrigk (1988).
EIGHT_ROWS = [
    [1, 1, 1, 0, 0, 0, 0, 0],
    [1, 0, 0, 1, 0, 0, 0, 1],
    [1, 1, 0, 0, 1, 0, 0, 0],
    [1, 0, 1, 0, 0, 1, 0, 0],
    [1, 1, 0, 0, 0, 0, 1, 0],
    [1, 1, 0, 0, 0, 0, 0, 1],
    [2, 0, 0, 0, 0, 1, 1, 1],
    [2, 0, 1, 1, 1, 0, 0, 0],
]


@pytest.fixture(scope="module")
def monads():
    return bw.load(MONADS)


def found(landscape, steps, **settings):
    return len(bw.search(landscape, steps=steps, **{"moves": "frontier", "workers": 1, **settings}).vacua)


def test_learning_pays_in_equal_evaluations(monads):
    def total(**settings):
        return sum(found(monads, 3_000_000, seed=seed, **settings) for seed in range(3))

    learned = total()
    assert learned > 1.5 * total(learning_rate=0)
    assert learned > 3 * total(agent="metropolis", moves="walk", temperature=0.6)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["sarsa", "q-learning"])
def test_learning_pays_on_line_bundles(agent):
    landscape = bw.load("line-bundles", configuration=EIGHT_ROWS, order=2)
    learned = found(landscape, 6_000_000, agent=agent)
    assert learned > 2 * found(landscape, 6_000_000, learning_rate=0)
    assert learned > 8 * found(landscape, 6_000_000, agent="metropolis", moves="walk", temperature=0.35)


@pytest.mark.parametrize("make", [random_landscape, random_symmetric_landscape])
@pytest.mark.parametrize("seed", range(3))
def test_the_frontier_finds_what_brute_force_does(make, seed):
    landscape = make(seed)
    result = bw.search(landscape, moves="frontier", steps=300_000, workers=2)
    assert classes_found(result) == classes_by_brute_force(landscape)


def test_the_same_seed_steps_and_workers_give_the_same_table(monads):
    first, again, other = (
        bw.search(monads, moves="frontier", steps=1_500_000, workers=3, seed=seed) for seed in (1, 1, 2)
    )
    pd.testing.assert_frame_equal(first.vacua, again.vacua)
    assert not first.vacua.equals(other.vacua)
    assert first.vacua["run"].nunique() > 1


def test_an_island_is_found_while_a_large_cluster_still_pays():
    landscape = bw.Landscape("island")
    x = landscape.coordinate("x", -30, 30, 6)
    mainland = bw.all_of(sympy.Eq(sum(x[1:]), 0), x[0] <= 0)
    island = bw.all_of(*(sympy.Eq(each, 20) for each in x))
    landscape.target("land", bw.any_of(mainland, island))
    landscape.move(bw.Step(x))
    vacua = bw.search(landscape, moves="frontier", steps=1_500_000, workers=1).vacua
    assert (vacua["x_0"] == 20).sum() == 1
    assert vacua["step"].max() > 1_400_000


def test_it_learns_from_the_verdicts_of_a_function_that_it_cannot_see_into():
    landscape = bw.Landscape("hidden")
    landscape.target("plane", sympy.Eq(sum(landscape.coordinate("x", -6, 6, 8)), 0))
    allowed = [-5, -4, 0, 1, 3, 4]
    landscape.target("listed", lambda points: np.isin(points["x"][:, :5], allowed).all(axis=1), batched=True)
    assert found(landscape, 400_000) > 1.5 * found(landscape, 400_000, learning_rate=0)


def test_with_little_memory_it_forgets_the_worst_points_and_goes_on(monads, monkeypatch):
    plenty = found(monads, 2_000_000)
    monkeypatch.setattr(setup, "_BYTES_IN_ALL", 0)
    monkeypatch.setattr(setup, "_FEWEST_OPEN_POINTS", 64)
    assert found(monads, 2_000_000) > plenty / 3


def test_an_objective_leads_it_to_the_best_points():
    landscape = bw.Landscape("bowl")
    x = landscape.coordinate("x", -50, 50, 8)
    centre = np.arange(8) * 7 - 20
    landscape.minimize("distance", sum((x - centre) ** 2))
    vacua = bw.search(landscape, moves="frontier", steps=400_000, workers=1, best=17).vacua
    assert vacua["distance"].tolist() == [0] + [1] * 16


@pytest.mark.parametrize(
    "settings",
    [
        {"exploration": "optimistic"},
        {"exploration": "epsilon-greedy", "agent": "q-learning"},
        {"agent": "random"},
        {"temperature": 1e-300, "discount": 0, "learning_rate": 1},
        {"exit_reward": -1e308, "pitfall_reward": 1e308, "step_reward": -1, "discount": 1},
    ],
)
def test_extreme_settings_leave_the_values_finite(monads, settings):
    result = bw.search(monads, moves="frontier", steps=100_000, workers=1, **settings)
    assert result.steps == 100_000
    assert all(np.isfinite(values).all() for values in result.values.values())


def test_too_many_coordinates_are_left_to_the_walk():
    landscape = bw.Landscape("long")
    landscape.target("one", sympy.Eq(sympy.Add(*landscape.coordinate("x", 0, 1, 300)), 1))
    with pytest.raises(bw.InputError, match="cannot be searched by a frontier: it has more than 256"):
        bw.search(landscape, moves="frontier")
    assert found(landscape, 200_000, moves="walk") > 0
