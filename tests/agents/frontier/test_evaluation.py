import random

import numpy as np
import pytest
import sympy
from random_landscapes import all_points, random_condition, random_landscape, random_symmetric_landscape

import branewalk as bw
from branewalk.agents.frontier.comparisons import named_comparisons
from branewalk.agents.frontier.evaluation import (
    ENERGY,
    ENERGY_UNIT,
    EVERY_PART,
    FIRST_FEATURE,
    WALL,
    EvaluationCode,
    evaluate,
)
from branewalk.landscape.compiler.circuit import fits_machine
from branewalk.landscape.compiler.emitting import tabulate
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.compiler.vector_code import LANES
from branewalk.landscape.jit.cache import compiled


def evaluated(landscape, points, parts=EVERY_PART):
    """A row of results for each point."""
    evaluator, rows = landscape.derived(EvaluationCode).new_evaluator(), []
    run = compiled(evaluate, evaluator, parts)
    for start in range(0, len(points), LANES):
        evaluator.points[:] = np.resize(points[start : start + LANES], (LANES, points.shape[1])).T
        run(evaluator, parts)
        rows.append(evaluator.results.T.copy())
    return np.concatenate(rows)[: len(points)]


def check_energies(landscape, points):
    energies = evaluated(landscape, points)[:, ENERGY]
    kinds = np.where(energies == WALL, "wall", np.where(energies == 0, "exit", "pitfall"))
    assert kinds.tolist() == [
        landscape.exact.kind(x).replace("consistent", "pitfall") for x in points.tolist()
    ]
    nodes = [each.violation for each in landscape.derived(requirements) if each.role != "boundary"]
    exact = np.log1p(tabulate(nodes, dict(enumerate(points.T)), len(points))).sum(axis=1)
    # A straight line between powers of 2 is at most 0.06 below the logarithm.
    assert (abs(energies * ENERGY_UNIT - exact)[energies != WALL] <= 0.065 * len(nodes)).all()


@pytest.mark.parametrize("seed", range(12))
def test_the_vector_code_agrees_with_the_exact_check(seed):
    landscape = random_landscape(seed)
    check_energies(landscape, np.array(list(all_points(landscape))))


@pytest.mark.parametrize("seed", range(6))
def test_it_does_so_in_wide_ranges(seed):
    rng, landscape = random.Random(seed), bw.Landscape("wide")
    limit = rng.choice([30, 127, 181, 3000, 2**14, 40_000, 2**29])
    x = list(landscape.coordinate("x", -limit, limit, 4))
    long_sum = sum(rng.choice([-3, -1, 1, 3]) * rng.choice(x) * rng.choice([1, *x]) for _ in range(9))
    for number, condition in enumerate([long_sum <= limit, *(random_condition(rng, x, 2) for _ in range(3))]):
        if all(map(fits_machine, Lowering(landscape).parts(sympy.S(condition)))):
            landscape.target(f"random{number}", condition)
    values = [-limit, 1 - limit, limit, limit - 1, -1, 0, 1, 2, *rng.sample(range(-limit, limit), 4)]
    check_energies(landscape, np.array([rng.choices(values, k=4) for _ in range(160)]))


@pytest.mark.parametrize("limit", [181, 182, 2**15 - 1, 2**15, 46_341, 2**30])
def test_numbers_at_the_edge_of_each_width_do_not_wrap(limit):
    landscape = bw.Landscape("edges")
    x, y = landscape.coordinate("x", -limit, limit, 2)
    landscape.target("product", sympy.Ge(x * y + 1, x - y))
    landscape.target("remainder", sympy.Ne(bw.mod(x * x, 7), bw.gcd(x, y)))
    values = [-limit, 1 - limit, -3, 0, 1, limit - 1, limit]
    check_energies(landscape, np.array([(a, b) for a in values for b in values]))


@pytest.mark.parametrize("seed", range(3))
def test_symmetric_points_have_the_same_features(seed):
    landscape = random_symmetric_landscape(seed)
    points = np.random.default_rng(seed).integers(-1, 3, (50, 6))
    features = np.sort(evaluated(landscape, points)[:, FIRST_FEATURE:])
    assert len(np.unique(features, axis=0)) > 1
    for symmetry in landscape.generators:
        images = np.array([symmetry(point) for point in points])
        assert (np.sort(evaluated(landscape, images)[:, FIRST_FEATURE:]) == features).all()


def test_a_comparison_shows_the_room_that_is_left_and_its_copies_share_a_name():
    landscape = bw.Landscape("room")
    x = landscape.coordinate("x", -9, 9, 3)
    landscape.interchangeable(x)
    landscape.target("below", bw.all_of(*(each <= 4 for each in x)))
    names = named_comparisons(landscape)
    assert tabulate(list(names), dict(enumerate([1, 4, 7])), 1).tolist() == [[3, -3, 0, 3]]
    total, *copies = names.values()
    assert len(set(copies)) == 1
    assert total not in copies


@pytest.mark.parametrize("seed", range(6))
def test_any_choice_of_parts_gives_the_sum_of_their_energies(seed):
    landscape = random_landscape(seed)
    points = np.array(list(all_points(landscape)))[:320]
    parts = range(len(landscape.derived(EvaluationCode).parts))
    alone = np.array([evaluated(landscape, points, 1 << part)[:, ENERGY] for part in parts], dtype=np.int64)
    for bits in [EVERY_PART, *np.random.default_rng(seed).integers(2 ** len(parts), size=4).tolist()]:
        expected = alone[[part for part in parts if bits >> part & 1]].sum(axis=0)
        assert (evaluated(landscape, points, bits)[:, ENERGY] == np.minimum(expected, WALL)).all()


@pytest.mark.parametrize("limit", [2**15 - 1, 2**31 - 1])
def test_division_in_floats_is_exact(limit):
    landscape = bw.Landscape("division")
    x, y, rest = landscape.coordinate("x", -limit, limit, 3)
    landscape.target("remainder", sympy.Eq(bw.mod(x, y), rest))
    tops = [limit, limit - 1, limit - 2, limit // 2, 7, 0]
    bottoms = [limit, limit - 1, limit // 2 + 1, limit // 3, 7, 3, 1]
    pairs = [(s * a, t * b) for a in tops for b in bottoms for s in (1, -1) for t in (1, -1)]
    assert not evaluated(landscape, np.array([(a, b, a % b) for a, b in pairs]))[:, ENERGY].any()
