"""Scores and intervals never contradict the exact values."""

import random

import numpy as np
import pytest
from random_objectives import random_real

import branewalk as bw
from branewalk.landscape.compiler.emitting import box
from branewalk.landscape.compiler.intervals import enclose
from branewalk.landscape.compiler.scores import score_of


def check_random_formula(seed):
    """Return whether the formula has a score."""
    rng, landscape = random.Random(seed), bw.Landscape("plane")
    symbols = [landscape.coordinate(name, -2, 3) for name in "xy"]
    rng.choice([landscape.minimize, landscape.maximize])("value", random_real(rng, symbols, 3))
    objective, exact, points = landscape.objective, landscape.exact, box(landscape.ranges)
    values = [exact.evaluator(objective.formula)(exact.values(point)) for point in points.tolist()]
    defined = [row for row, value in enumerate(values) if value is not None]
    low, high = (end.tolist() for end in enclose(landscape, objective.formula, points))
    assert all(low[row] <= values[row] <= high[row] for row in defined), seed
    if score := score_of(landscape):
        scores = score.at(points)[sorted(defined, key=lambda row: objective.cost(values[row]))]
        assert (np.maximum.accumulate(scores) <= scores + score.margin).all(), seed
    return score is not None


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 300), marks=pytest.mark.slow)])
def test_random_formulas(seeds):
    assert len(seeds) / 4 < sum(map(check_random_formula, seeds)) < len(seeds)


@pytest.mark.parametrize(
    "formula", ["log(abs(sqrt(2)*x + pi*y - 1))", "-(sqrt(x) + log(y + 1) - 3)**2 / pi", "exp(0.1 * x / y)"]
)
def test_integers_can_follow(formula):
    landscape = bw.Landscape("plane")
    for name in "xy":
        landscape.coordinate(name, 0, 20)
    landscape.minimize("value", formula)
    assert score_of(landscape)
