"""Meeting in the middle gives what brute force gives, also when every buffer overflows."""

import numpy as np
import pytest
import sympy
from random_landscapes import classes_by_brute_force, classes_found
from random_objectives import best_by_brute_force, flux_landscape, listed, random_split_landscape

import branewalk as bw
from branewalk.agents.splitting import lists, slices
from branewalk.agents.splitting.plan import plan_splitting


@pytest.mark.parametrize("seeds", [range(100, 116), pytest.param(range(116, 240), marks=pytest.mark.slow)])
def test_random_sums_with_tiny_buffers(seeds, monkeypatch):
    for name, value in {"_FEWEST_PAIRS": 4, "_PAIRS_AN_OUTER_ROW": 0, "_MOST_FOUND": 3}.items():
        monkeypatch.setattr(slices, name, value)
    landscapes = [random_split_landscape(seed, with_objective=seed % 3) for seed in seeds]
    usable = [landscape for landscape in landscapes if not isinstance(plan_splitting(landscape), str)]
    assert len(usable) > len(landscapes) / 4
    for number, landscape in enumerate(usable):
        best = [1, 5, 40][number % 3] if landscape.objective else None
        result = bw.enumerate(landscape, "splitting", best=best, workers=1 + number % 2)
        assert result.complete, landscape.name
        if best:
            assert listed(result) == best_by_brute_force(landscape, best), landscape.name
        else:
            assert classes_found(result) == classes_by_brute_force(landscape), landscape.name


def test_the_best_of_a_hundred_million_flux_vacua_are_those_of_a_direct_sum():
    landscape, metric = flux_landscape(8, "diagonal", largest=9)
    squares = np.diagonal(metric)[:, None] * np.arange(10) ** 2
    left, right = (sum(np.ix_(*half)).ravel() for half in (squares[:4], squares[4:]))
    right = np.sort(right)
    places = np.searchsorted(right, 10**15 - left)[:, None] + np.arange(-20, 20)
    near = (left[:, None] + right[places % len(right)] - 10**15).ravel()
    result = bw.search(landscape, best=20)
    assert result.complete
    assert [value * 10**15 for _, value in listed(result)] == np.sort(abs(near))[:20].tolist()


def test_it_finds_lander_and_parkins_fifth_powers():
    landscape = bw.Landscape("euler")
    x, y = landscape.coordinate("x", 1, 200, shape=4), landscape.coordinate("y", 1, 200)
    landscape.target("sum", sympy.Eq(sum(x**5), y**5))
    landscape.interchangeable(x)
    result = bw.enumerate(landscape, "splitting")
    assert result.complete
    assert [tuple(find.point) for find in result.outcome.finds] == [(27, 84, 110, 133, 144)]


def test_lists_that_are_only_samples_prove_nothing(monkeypatch):
    monkeypatch.setattr(lists, "_MOST_TRIALS", 99)
    monkeypatch.setattr(lists, "_SAMPLE_ROWS", 9)
    result = bw.search(flux_landscape(8, "diagonal", largest=9)[0], moves="splitting", best=5)
    assert len(result.vacua) == 5
    assert not result.complete


def test_a_sum_that_does_not_split_is_refused():
    with pytest.raises(bw.InputError, match="cannot be searched by splitting"):
        bw.enumerate(flux_landscape(4, "wishart")[0], "splitting")
