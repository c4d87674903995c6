"""Functions that return numbers are followed, and asked about no point twice."""

import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from random_objectives import listed

import branewalk as bw

TARGET = np.array([7, -12, 3, 18, -5, 0, 9, -16])


def bowl(asked, as_condition):
    """One point in 8e12 is the bottom, and 17 are within a distance of 1."""

    def distance(points):
        asked.update(map(bytes, points["q"]))
        return np.linalg.norm(points["q"] - TARGET, axis=1)

    landscape = bw.Landscape("bowl")
    landscape.coordinate("q", -20, 20, shape=8)
    if as_condition:
        landscape.target("near", distance, at_most=1, batched=True)
        landscape.observable("distance", distance, batched=True)
    else:
        landscape.minimize("distance", distance, batched=True)
    return landscape


@pytest.mark.parametrize("as_condition", [True, False])
@pytest.mark.parametrize(
    ("agent", "settings"),
    [
        ("sarsa", {"steps": 8000}),
        ("metropolis", {"steps": 40_000}),
        ("genetic", {"steps": 20_000, "population": 100}),
    ],
)
def test_each_agent_follows_a_function_to_its_least_values(agent, settings, as_condition):
    asked = Counter()
    result = bw.search(bowl(asked, as_condition), agent, workers=1, **settings)
    assert sorted(result.vacua["distance"])[:5] == [0, 1, 1, 1, 1]
    assert max(asked.values()) == 1


def test_a_symmetric_function_is_asked_once_and_its_list_is_proven():
    asked = Counter()

    def spread(point):
        asked[point.coordinates] += 1
        return abs(sum(q**3 for q in point["q"]) - 100) / 7

    landscape = bw.Landscape("cubes")
    landscape.interchangeable(landscape.coordinate("q", 0, 5, shape=3))
    landscape.minimize("spread", spread)
    result = bw.search(landscape, best=2, workers=1)
    assert result.complete
    assert listed(result) == [((2, 3, 4), 1 / 7), ((1, 3, 4), 8 / 7)]
    assert max(asked.values()) == 1


def test_nan_fails_a_condition_and_none_leaves_it_undecided():
    landscape = bw.Landscape("gaps")
    landscape.coordinate("x", 0, 4)
    landscape.target("small", lambda p: [0.5, 2, float("nan"), None, 1][p["x"]], at_most=1)
    result = bw.search(landscape)
    assert (list(result.vacua["x"]), list(result.undecided["x"])) == ([0, 4], [3])


def test_the_froggatt_nielsen_example_has_its_28_fits_within_30000_evaluations():
    quarks = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "froggatt_nielsen.py"))["quarks"]
    assert len(bw.search(quarks(), steps=30_000, workers=1).vacua) == 28


def test_a_landscape_whose_legal_points_cannot_be_drawn_is_still_searched():
    landscape = bw.Landscape("needle")
    for name in "xy":
        landscape.coordinate(name, 1, 10**6)
    landscape.boundary("hidden", "y == x and (x * x * 7919) % 1000003 == (123456**2 * 7919) % 1000003")
    landscape.minimize("value", lambda point: point["x"] / 2)
    assert listed(bw.search(landscape, best=1)) == [((123456, 123456), 61728)]
