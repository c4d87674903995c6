import dataclasses
import json
import statistics
from itertools import combinations_with_replacement, product

import pytest
from random_landscapes import orbit

import branewalk as bw
from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.models.d6.charges import charges
from branewalk.models.d6.cycles import is_cycle


@pytest.fixture(scope="module")
def pati_salam():
    return bw.load("pati-salam")


@pytest.fixture(scope="module")
def standard_models():
    return bw.search("standard-model")


def points(result):
    return [tuple(row) for row in result.vacua[result.landscape.coordinate_names].to_numpy().tolist()]


@pytest.mark.parametrize("agent", ["sarsa", "q-learning"])
def test_the_33_pati_salam_models(pati_salam, agent):
    result = bw.search(pati_salam, agent)
    couplings = list(zip(result.vacua["ga2_over_gb2"], result.vacua["ga2_over_gc2"], strict=True))
    assert result.complete
    assert len(couplings) == len(set(couplings)) == 33
    assert couplings.count((1, 1)) == 1
    assert len(orbit(pati_salam, points(result)[0])) * 33 * 3 == 202_752


def test_small_numbers_first_at_least_halves_the_steps_to_the_33(pati_salam):
    def steps(**settings):
        runs = (
            bw.search(pati_salam, seed=seed, workers=1, moves="stacking", **settings) for seed in range(5)
        )
        return statistics.median(run.vacua["step"].max() for run in runs)

    assert 2 * steps() <= steps(agent="random")


def test_the_70_standard_models(standard_models):
    assert standard_models.complete
    assert standard_models.vacua["unfixed_moduli"].value_counts().to_dict() == {0: 67, 1: 3}
    assert (standard_models.vacua["massless_u1s"] >= 2).all()


@pytest.mark.parametrize(("parameters", "count"), [({"max_wrapping": 8}, 74), ({"tilted": [0, 1, 1]}, 1)])
def test_standard_models_at_other_parameters(parameters, count):
    result = bw.search(bw.load("standard-model", **parameters), moves="stacking")
    assert (len(result.vacua), result.complete) == (count, True)


def test_30_of_the_33_split_into_standard_models(pati_salam, standard_models):
    landscape, exits = standard_models.landscape, []
    for text in bw.search(pati_salam).vacua["stacks"]:
        a, b, c = (row[1:] for row in json.loads(text))
        split = [
            *a,
            *b,
            *(x * (-1) ** i for i, x in enumerate(a)),
            *c,
            *(x * (-1) ** i for i, x in enumerate(c)),
        ]
        exits += [split] if landscape.explain(split).kind == "exit" else []
    assert len(exits) == 30
    assert {tuple(row) for row in landscape.derived(SymmetryGroup).canonical(exits).tolist()} <= set(
        points(standard_models)
    )


def test_the_short_list_and_the_implied_facts_lose_no_standard_model():
    guided, plain = (bw.load("standard-model", max_wrapping=2, families=2) for _ in range(2))
    plain.implications.clear()
    plain.conditions = [c if c.function else dataclasses.replace(c, guide=None) for c in plain.conditions]
    assert points(bw.search(guided)) == points(bw.search(plain, moves="stacking")) != []


def test_guides_lose_no_vacuum_of_a_plain_enumeration():
    landscape = bw.d6_landscape([2, 2, 2], target="any", max_wrapping=2, tilted=[1, 0, 1])
    cycles = {}
    for w in product(range(-2, 3), repeat=6):
        X, Y = charges(w)
        if all(map(is_cycle, w[::2], w[1::2], (1, 0, 1))) and Y >= (0, 0, 0, 0):
            cycles[X, Y] = w
    triples = (a + b + c for a, b, c in combinations_with_replacement(cycles.values(), 3))
    exits = [point for point in triples if landscape.exact.kind(point) == "exit"]
    expected = {tuple(row) for row in landscape.derived(SymmetryGroup).canonical(exits).tolist()}
    assert set(points(bw.search(landscape))) == expected != set()


@pytest.mark.parametrize(
    ("tadpole", "tilted", "cycles", "vacua"),
    [(2, [0, 0, 0], 18, 13), (4, [0, 0, 0], 66, 238), (8, [0, 0, 1], 90, 3375), (8, [0, 0, 0], 150, 50_198)],
)
def test_all_brane_number_vacua(tadpole, tilted, cycles, vacua):
    result = bw.search(
        bw.load("brane-numbers", moduli=[1, 1, 1, 1], tadpole=tadpole, tilted=tilted, target="any")
    )
    assert (len(result.landscape.coordinates), len(result.vacua), result.complete) == (cycles, vacua, True)
    assert result.vacua["rank"].max() == 4 * tadpole >> sum(tilted)


def test_standard_models_among_brane_numbers_are_exits_of_the_stack_landscape():
    result = bw.search("brane-numbers")
    assert result.complete
    assert len(result.vacua) > 0
    five_stacks = bw.load("standard-model", max_wrapping=9)
    for text, stacks, point in zip(
        result.vacua["standard_model_stacks"], result.vacua["stacks"], points(result), strict=True
    ):
        assert tuple(result.landscape.readers["stacks"](stacks)) == point
        failures = five_stacks.explain(five_stacks.readers["stacks"](text)).failures
        # Without the hidden branes, fillers cannot always cancel the tadpoles.
        assert all(reading.name.startswith(("tadpole", "k_theory")) for reading in failures)


def test_the_gauge_group_target_picks_from_all_vacua():
    found, every = (
        bw.search(bw.load("brane-numbers", target=target)).vacua for target in ("gauge-group", "any")
    )
    expected = [text for text in every["stacks"] if {3, 2, 1} <= {row[0] for row in json.loads(text)}]
    assert list(found["stacks"]) == expected != []
