import json
from functools import cache
from itertools import combinations, compress, permutations, product

import cloudpickle
import numpy as np
import pytest
from threefolds import CONFIGURATIONS

import branewalk
from branewalk.landscape.compiler.circuit import reachable
from branewalk.landscape.compiler.lowering import requirements
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.batches import EXIT, judge
from branewalk.landscape.symmetry.invariance import symmetries_proven
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.landscapes import line_bundles
from branewalk.models.bundles.stability import Stability

PUBLISHED = [[-1, 0, 0, 1], [-1, -3, 2, 2], [0, 1, -1, 0], [1, 1, -1, -1], [1, 1, 0, -2]]


@cache
def topological_models(name, order, max_charge):
    """Every sum that meets the conditions other than stability, by brute force with no guide or symmetry."""
    threefold = Threefold(CONFIGURATIONS[name])
    d, c2 = threefold.intersections, np.array(threefold.c2)

    def index(k):
        return (2 * np.einsum("rst,...r,...s,...t->...", d, k, k, k) + k @ c2) // 12

    box = np.array(list(product(range(-max_charge, max_charge + 1), repeat=threefold.h)))
    k = box[(index(box) <= 0) & (index(box) >= -3 * order) & box.any(axis=1)]
    indices, sums = index(k), k[:, None] + k
    fits = np.triu((index(sums) <= 0) & sums.any(axis=2))
    digits = (8 * max_charge + 1) ** np.arange(threefold.h)
    codes, number = k @ digits, np.full((8 * max_charge + 1) ** threefold.h, -1)
    number[codes] = range(len(k))
    found = []
    for a, b in np.argwhere(fits):
        rest = np.flatnonzero(fits[a] & fits[b])
        c, e = (rest[i] for i in np.nonzero(fits[rest][:, rest]))
        f = number[-codes[a] - codes[b] - codes[c] - codes[e]]
        five = np.column_stack(np.broadcast_arrays(a, b, c, e, f))[f >= e]
        found.append(
            five[fits[five[:, :4], five[:, 4:]].all(axis=1) & (indices[five].sum(axis=1) == -3 * order)]
        )
    models = k[np.concatenate(found)]
    return models[(2 * c2 + np.einsum("rst,mas,mat->mr", d, models, models)).min(axis=1) >= 0].tolist()


def tetraquadric_classes(models):
    orders = list(permutations(range(4)))
    return {
        min(tuple(sorted(tuple(k[r] for r in rows) for k in model)) for rows in orders) for model in models
    }


def exits(landscape, models):
    verdicts = judge(landscape, np.reshape(models, (len(models), -1)), observe=False).verdicts
    return list(compress(models, verdicts == EXIT))


def test_a_published_model_and_its_columns():
    landscape = branewalk.load("line-bundles")
    assert landscape.explain(PUBLISHED).observables == {
        "bundles": "[[-1,0,0,1],[-1,-3,2,2],[0,1,-1,0],[1,1,-1,-1],[1,1,0,-2]]",
        "indices": "[0,-8,0,0,-4]",
        "anomaly_class": "[0,16,4,12]",
        "largest_charge": 3,
        "kahler_point": "[1,1,1,1]",
        "stability_certificate": '{"method":"exact"}',
    }
    assert branewalk.load("line-bundles", order=2).explain(PUBLISHED).kind == "consistent"
    assert branewalk.load("line-bundles", max_charge=2).explain(PUBLISHED).kind == "wall"


@pytest.mark.parametrize(("order", "published"), [(2, 5), (4, 9)])
def test_brute_force_gives_the_published_counts(order, published):
    models = exits(line_bundles(order=order, max_charge=2), topological_models("7862", order, 2))
    assert len(tetraquadric_classes(models)) == published


@pytest.mark.parametrize(
    ("name", "order", "max_charge"), [("7862", 2, 2), ("three P1, P3", 2, 2), ("7862", 4, 2)]
)
def test_guides_and_implied_facts_lose_no_exit(name, order, max_charge):
    landscape = line_bundles(
        configuration=CONFIGURATIONS[name], order=order, max_charge=max_charge, assume_favourable=True
    )
    check = landscape.exact
    shortcuts = [c.guide for c in landscape.conditions if c.guide is not None]
    shortcuts += landscape.implications.values()
    models = topological_models(name, order, max_charge)
    kept = []
    for model in models:
        values = check.values(landscape.point(model))
        assert check.formulas_hold("consistency", values)
        assert check.formulas_hold("target", values)
        if all(check.evaluator(formula)(values) for formula in shortcuts):
            kept.append(model)
    assert 0 < len(kept) < len(models)
    assert exits(landscape, kept) == exits(landscape, models) != []


def test_the_search_finds_what_brute_force_finds():
    landscape = branewalk.load("line-bundles", max_charge=2)
    found = branewalk.search(landscape, steps=3_000_000, seed=1, workers=1)
    expected = tetraquadric_classes(exits(landscape, topological_models("7862", 4, 2)))
    assert tetraquadric_classes(map(json.loads, found.vacua["bundles"])) == expected
    assert len(found.vacua) == len(expected)


def test_every_subset_that_sums_to_zero_is_a_pitfall():
    landscape = line_bundles()
    for size in range(1, 5):
        for subset in map(list, combinations(range(5), size)):
            k = np.random.default_rng(size).integers(-2, 3, (5, 4))
            for part in (subset, [a for a in range(5) if a not in subset]):
                k[part[0]] -= k[part].sum(axis=0)
            assert "no_zero_subset" in [reading.name for reading in landscape.explain(k.tolist()).failures]


def test_an_undecided_model_is_no_exit(monkeypatch):
    monkeypatch.setattr(Stability, "prove", lambda self, charges: [])
    assert line_bundles().explain(PUBLISHED).kind == "undecided"


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_symmetries_are_proven_and_the_circuit_is_small(name):
    landscape = line_bundles(configuration=CONFIGURATIONS[name], order=1, assume_favourable=True)
    assert landscape.derived(symmetries_proven)
    assert len(reachable(part.violation for part in landscape.derived(requirements))) < 2000


def test_the_landscape_survives_pickling_after_use():
    landscape = line_bundles()
    before = landscape.explain(PUBLISHED)
    assert cloudpickle.loads(cloudpickle.dumps(landscape)).explain(PUBLISHED) == before


def test_bundles_are_read_from_json():
    read = line_bundles().readers["bundles"]
    assert read(json.dumps(PUBLISHED, indent=1)) == [x for bundle in PUBLISHED for x in bundle]
    for text in ["", "7", "[[1,2,3,4]]", json.dumps([[0] * 5] * 5), json.dumps([[0.5] * 4] * 5)]:
        with pytest.raises(InputError, match="bundles"):
            read(text)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"cicy": 7487}, "not built in.*configuration="),
        ({"cicy": 7862, "configuration": [[4, 5]]}, "not both"),
        ({"order": 0}, "order must be at least 1"),
        ({"max_charge": 2.5}, "whole number"),
        ({"max_charge": 101}, "at most 100"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(InputError, match=message):
        line_bundles(**parameters)
