from threading import Event

import numpy as np
import pytest
from random_landscapes import all_points, random_landscape

import branewalk as bw
from branewalk.agents.estimation.annealing import AnnealingSampler
from branewalk.agents.estimation.draws import Draws, thinned
from branewalk.agents.estimation.reference import NO_PULL, Reference
from branewalk.agents.estimation.soft_q import SoftQSampler


def totals(sampler, parts, steps):
    return np.array([sampler.draw(steps, 50, Event()).weights.sum() for _ in range(parts)])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", [SoftQSampler, AnnealingSampler])
def test_weights_add_up_to_the_count_by_brute_force(kind, seed):
    landscape = random_landscape(seed)
    exits = sum(landscape.exact.kind(point) == "exit" for point in all_points(landscape))
    counts = totals(kind(landscape, np.random.SeedSequence(seed)), 12, 40_000)
    assert counts.mean() == pytest.approx(exits, rel=0.02, abs=4 * counts.std() / 12**0.5)


def test_learning_pays():
    """The count is from dynamic programming over the tadpoles."""
    landscape = bw.load("brane-numbers", moduli=[1, 1, 1, 1], tilted=[0, 0, 0], tadpole=12, target="any")
    learned, uniform = (
        totals(SoftQSampler(landscape, np.random.SeedSequence(0), learns), 30, 100_000)[10:] / 6_862_389 - 1
        for learns in (True, False)
    )
    assert abs(learned.mean()) < 0.05
    assert np.mean(learned**2) < 0.02 < np.mean(uniform**2) / 10


@pytest.mark.parametrize("pull", [NO_PULL, 0.3, 2.0])
def test_the_reference_draws_by_its_weights(pull):
    landscape = bw.Landscape("ranges")
    ranges = [(-2, 5), (3, 6), (-4, -4), (-7, 0)]
    for n, ends in enumerate(ranges):
        landscape.coordinate(f"x{n}", *ends)
    reference, total = Reference(landscape), 1
    points = reference.draw(pull, 40_000, np.random.default_rng(0))
    for column, (low, high), rest in zip(points.T, ranges, [0, 3, -4, 0], strict=True):
        weights = np.exp(-pull * np.abs(np.arange(low, high + 1) - rest))
        shares = np.bincount(column - low, minlength=len(weights)) / len(column)
        assert shares == pytest.approx(weights / weights.sum(), abs=0.01)
        total *= weights.sum()
    assert reference.log_total(pull) == pytest.approx(np.log(total))
    assert reference.pull_for(np.abs(points - reference.rest).sum(axis=1).mean()) == pytest.approx(
        pull, abs=0.03
    )


def test_a_vast_box_with_few_exits_does_not_overflow():
    landscape = bw.Landscape("vast")
    landscape.consistency("few", sum(landscape.coordinate("x", 0, 10**15, shape=30)) <= 1)
    assert totals(AnnealingSampler(landscape, np.random.SeedSequence(0)), 6, 2000).max() < 1e6


def test_thinning_keeps_each_weight_on_average():
    draws, generator, kept = (
        Draws(np.arange(6)[:, None], np.arange(1.0, 7)),
        np.random.default_rng(0),
        np.zeros(6),
    )
    for _ in range(2000):
        points, weights = thinned(draws, 3, generator)
        kept[points[:, 0]] += weights / 2000
    assert kept == pytest.approx(draws.weights, abs=0.2)
