import json
from collections import Counter
from dataclasses import replace
from functools import cache

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from threefolds import CONFIGURATIONS

from branewalk.models.bundles.certificates import UNIT, Enclosure, ExactPoint, PositiveCombination, multiples
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.landscapes import line_bundles
from branewalk.models.bundles.numerics import find_combination
from branewalk.models.bundles.stability import Stability

PUBLISHED = [[-1, 0, 0, 1], [-1, -3, 2, 2], [0, 1, -1, 0], [1, 1, -1, -1], [1, 1, 0, -2]]
IRRATIONAL = [[1, 0, 0, -2], [0, 2, 0, -3], [0, 0, 1, -1], [-1, -2, -1, 6], [0, 0, 0, 0]]
BEYOND_CONSTANT_WEIGHTS = [
    [-2, 1, 0, 0, 0],
    [-2, 1, 1, -1, 0],
    [0, -2, -1, 0, 1],
    [2, 0, -2, 1, 0],
    [2, 0, 2, 0, -1],
]


@cache
def solver(name):
    return Stability(Threefold(CONFIGURATIONS[name]))


def slopes_of(name, bundles):
    return np.tensordot(bundles, Threefold(CONFIGURATIONS[name]).intersections, 1)


def nearly_stable(name, count):
    """Random sums whose slopes are small at a random point, so that many are close calls."""
    d = Threefold(CONFIGURATIONS[name]).intersections
    generator = np.random.default_rng(0)
    for _ in range(count):
        t = np.exp(generator.normal(size=len(d)))
        dual = d @ t @ t
        k = generator.integers(-3, 4, (4, len(d)))
        k[generator.integers(2, 5) :] = k[0]
        k = np.rint(k - np.outer(k @ dual, dual) / (dual @ dual)).astype(int)
        yield [*k.tolist(), (-k.sum(axis=0)).tolist()]


def confirm(name, bundles, certificate):
    """Check what a certificate claims, by other means than its own."""
    slopes = slopes_of(name, bundles).astype(object)
    if isinstance(certificate, PositiveCombination):
        ring, *t = sympy.ring([f"t{r}" for r in range(len(bundles[0]))], sympy.ZZ)
        monomials = [ring({powers: 1}) for powers in (sum(t) ** certificate.degree).monoms()]
        weights = np.array(certificate.weights, dtype=object).reshape(len(bundles), -1)
        total = sum(
            sum(w * m for w, m in zip(row, monomials, strict=True))
            * sum(entry * t[s] * t[u] for (s, u), entry in np.ndenumerate(slope))
            for row, slope in zip(weights, slopes, strict=True)
        )
        assert min(total.coeffs()) > 0
        return
    with mpmath.workdps(50):
        if isinstance(certificate, ExactPoint):
            t = np.array(certificate.point)
        else:
            centre, edges = (
                np.array(certificate.centre, dtype=object),
                np.array(certificate.edges, dtype=object),
            )

            def equations(*y):
                t = (centre + np.array(y) @ edges) / UNIT
                return list(slopes[certificate.bundles] @ t @ t)

            y = list(mpmath.findroot(equations, [0] * len(edges), solver="mdnewton"))
            assert max(map(abs, y)) < 1
            t = (centre + np.array(y) @ edges) / UNIT
        assert min(t) > 0
        assert max(abs(slopes @ t @ t)) < 1e-40


def test_a_published_model_is_stable_at_its_exact_point():
    assert solver("7862").decide(PUBLISHED) == ExactPoint([1, 1, 1, 1])


def test_a_solution_on_the_boundary_does_not_count():
    bundles = [[1, -1, 0, 0], [0, 1, -1, 0], [1, 1, 1, -1]]
    boundary = np.array([1, 1, 1, 0])
    assert not (slopes_of("7862", bundles) @ boundary @ boundary).any()
    assert isinstance(solver("7862").decide(bundles), PositiveCombination)


def test_polynomial_weights_decide_what_constant_ones_cannot():
    certificate = solver("four P1, P3").decide(BEYOND_CONSTANT_WEIGHTS)
    assert certificate.degree == 1
    confirm("four P1, P3", BEYOND_CONSTANT_WEIGHTS, certificate)


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_close_calls_are_decided_truly_and_alike_in_symmetric_copies(name):
    landscape = line_bundles(configuration=CONFIGURATIONS[name])
    check, conditions = landscape.exact, {condition.name: condition for condition in landscape.conditions}
    kinds = Counter()
    for bundles in nearly_stable(name, 150):
        certificate = solver(name).decide(bundles)
        assert certificate is not None
        kinds[type(certificate)] += 1
        if kinds[type(certificate)] <= 10:
            confirm(name, bundles, certificate)
        unstable = isinstance(certificate, PositiveCombination)
        for images in Threefold(CONFIGURATIONS[name]).row_symmetries():
            copy = solver(name).decide([[bundle[r] for r in images] for bundle in reversed(bundles)])
            assert copy is not None
            assert isinstance(copy, PositiveCombination) == unstable
        values = check.values(landscape.point(bundles))
        if not unstable and check.evaluator(conditions["no_zero_subset"].formula)(values):
            assert check.evaluator(conditions["stability"].guide)(values)
            assert check.evaluator(landscape.implications["signs_of_differences"])(values)
    assert min(kinds[Enclosure], kinds[PositiveCombination]) >= 5


def test_false_certificates_do_not_hold():
    slopes = slopes_of("7862", IRRATIONAL)
    true = solver("7862").decide(IRRATIONAL)
    assert true.holds(slopes)
    assert not replace(true, centre=[true.centre[0] + 10**5, *true.centre[1:]]).holds(slopes)
    assert not replace(true, edges=[true.edges[0]] * 3).holds(slopes)
    # (t0 - t1)² + t2² has no zero, although its linear part changes sign along this edge.
    definite = np.array([[[1, -1, 0], [-1, 1, 0], [0, 0, 1]]])
    assert not Enclosure([0], [20, 10, 1], [[4, -4, 0]]).holds(definite)
    mirrored = Enclosure(true.bundles, [-t for t in true.centre], [[-x for x in edge] for edge in true.edges])
    assert not mirrored.holds(slopes)
    assert not ExactPoint([1, 1, 1, 1]).holds(slopes)
    assert not ExactPoint([1, 0, 0, 0]).holds(slopes)
    assert not PositiveCombination(0, [1, 1, 1, 1, 1]).holds(multiples(slopes, 0))
    assert not PositiveCombination(0, [1, 0, 0, 0, 0]).holds(multiples(slopes, 0))


def test_the_columns_spell_out_the_certificate():
    certificate = solver("7862").decide(IRRATIONAL)
    point, proof = (json.loads(cell, parse_float=sympy.Rational) for cell in certificate.cells())
    assert Enclosure(proof["bundles"], [t * UNIT for t in point], proof["edges"]) == certificate
    assert proof["radius"] * UNIT == max(certificate.reach)


def test_a_failed_solve_is_undecided(monkeypatch):
    failing = Stability(Threefold(CONFIGURATIONS["7862"]))
    monkeypatch.setattr(failing, "_find_point", lambda *arguments: -1)
    assert failing.decide(IRRATIONAL) is None


def test_a_wrong_answer_of_the_compiled_search_is_not_believed(monkeypatch):
    def lie(rows, tableau, weights):
        weights[:] = [1, 0, 0, 0, 0]
        return True

    lying = Stability(Threefold(CONFIGURATIONS["7862"]))
    monkeypatch.setattr(lying, "_find_combination", lie)
    assert lying.decide(PUBLISHED) == ExactPoint([1, 1, 1, 1])


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(-2, 2), min_size=7, max_size=7), min_size=1, max_size=5))
def test_the_simplex_method_agrees_with_highs(rows):
    rows = np.array(rows)
    n, m = rows.shape
    weights = np.zeros(n, dtype=int)
    found = find_combination.py_func(rows, np.zeros((n + 1, m + n + 1), dtype=int), weights)
    assert found != linprog(np.zeros(m), A_eq=rows, b_eq=np.zeros(n), bounds=(1, None)).success
    assert not found or PositiveCombination(0, weights.tolist()).holds(rows)
