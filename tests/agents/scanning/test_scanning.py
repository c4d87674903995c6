"""A scan misses no point of its box, and finds far smaller values than as many steps of a walk."""

from itertools import product

import numpy as np
import pytest
import sympy
from random_objectives import flux_landscape

import branewalk as bw
from branewalk.agents.scanning.form import quadratic_form
from branewalk.agents.scanning.runner import _Scanner


def test_a_box_gives_exactly_its_points_in_the_window():
    landscape = bw.Landscape("quadratic")
    x, random = landscape.coordinate("x", -30, 30, shape=6), np.random.default_rng(0)
    square, linear = random.integers(-(10**9), 10**9, (6, 6)), random.integers(-(10**9), 10**9, 6)
    landscape.target("near", abs(sympy.expand(x @ square @ x + linear @ x) - 10**10) <= 10**6)
    landscape.consistency("even", sympy.Eq(bw.mod(x[0], 2), 0))
    form = quadratic_form(landscape)
    scanner = _Scanner(landscape, form, 0)
    for _ in range(12):
        found = scanner.next_box(None).points
    expected = set()
    inner = np.array([b + c for b, c in product(*form.offsets[1:])])
    for offset in form.offsets[0]:
        points = scanner._box.corner + offset + inner
        values = ((points @ square) * points).sum(axis=1) + points @ linear
        expected |= set(
            map(tuple, points[(abs(values - 10**10) <= 10**6) & (points[:, 0] % 2 == 0)].tolist())
        )
    assert len(expected) > 10
    assert set(map(tuple, found.tolist())) == expected


@pytest.mark.slow
def test_it_is_chosen_for_a_dense_metric_and_beats_the_baselines():
    landscape = flux_landscape(16, "wishart")[0]
    reached = {
        agent: bw.search(landscape, agent, steps=300_000, best=5, workers=1).vacua["size"].max()
        for agent in ("sarsa", "metropolis", "genetic")
    }
    assert reached["sarsa"] * 10 < min(reached["metropolis"], reached["genetic"])
    # Points drawn at random would not come this close, so the baselines follow the objective too.
    assert max(reached.values()) < 2e-4
