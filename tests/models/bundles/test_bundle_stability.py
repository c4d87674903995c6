import json
from collections import Counter
from functools import cache

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from threefolds import CONFIGURATIONS, SEVEN_ROWS

from branewalk.models.bundles import stability
from branewalk.models.bundles.certificates import (
    UNIT,
    Enclosure,
    ExactPoint,
    PositiveCombination,
    combinations_hold,
    enclosures_hold,
    exact_product,
    independent_bundles,
    multiples,
    points_hold,
)
from branewalk.models.bundles.columns import _json_rows
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.landscapes import line_bundles
from branewalk.models.bundles.stability import Stability
from branewalk.models.rows import independent_rows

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
    landscape = line_bundles(configuration=CONFIGURATIONS[name], order=1, assume_favourable=True)
    check, conditions = landscape.exact, {condition.name: condition for condition in landscape.conditions}
    kinds = Counter()
    models = list(nearly_stable(name, 150))
    certificates = solver(name).decide_all(np.array(models))
    assert None not in certificates
    assert certificates[::10] == [solver(name).decide(bundles) for bundles in models[::10]]
    for images in Threefold(CONFIGURATIONS[name]).row_symmetries():
        copies = solver(name).decide_all(np.array(models)[:, ::-1, images])
        assert None not in copies
        assert [type(x) is PositiveCombination for x in copies] == [
            type(x) is PositiveCombination for x in certificates
        ]
    for bundles, certificate in zip(models, certificates, strict=True):
        kinds[type(certificate)] += 1
        if kinds[type(certificate)] <= 10:
            confirm(name, bundles, certificate)
        unstable = isinstance(certificate, PositiveCombination)
        values = check.values(landscape.point(bundles))
        if not unstable and check.evaluator(conditions["no_zero_subset"].formula)(values):
            assert check.evaluator(conditions["stability"].guide)(values)
            assert check.evaluator(landscape.implications["signs_of_differences"])(values)
    assert min(kinds[Enclosure], kinds[PositiveCombination]) >= 5


def test_false_certificates_do_not_hold():
    slopes = slopes_of("7862", IRRATIONAL)
    true = solver("7862").decide(IRRATIONAL)
    chosen, centre, edges = slopes[true.bundles], np.array(true.centre), np.array(true.edges)

    def holds(verify, *parts):
        return verify(*(np.array([part]) for part in parts))[0]

    assert holds(enclosures_hold, chosen, centre, edges)
    assert not holds(enclosures_hold, chosen, np.add(centre, [10**5, 0, 0, 0]), edges)
    assert not holds(enclosures_hold, chosen, centre, edges[[0, 0, 0]])
    assert not holds(enclosures_hold, chosen, -centre, -edges)
    # (t0 - t1)² + t2² has no zero, although its linear part changes sign along this edge.
    assert not holds(enclosures_hold, [[[1, -1, 0], [-1, 1, 0], [0, 0, 1]]], [20, 10, 1], [[4, -4, 0]])
    assert not holds(points_hold, slopes, [1, 1, 1, 1])
    assert not holds(points_hold, slopes, [1, 0, 0, 0])
    assert not holds(combinations_hold, multiples(slopes, 0), [1, 1, 1, 1, 1])
    assert not holds(combinations_hold, multiples(slopes, 0), [1, 0, 0, 0, 0])


@pytest.mark.parametrize("left", [[5, 1, 0], [2**52, 1, 0], [2**62, 1, 0], [2**62 + 1, 1, -(2**62)]])
def test_products_stay_exact_at_any_size(left):
    expected = 4 * left[0] + 3 * left[1] + 4 * left[2]
    assert exact_product(np.array([left]), np.array([[4], [3], [4]])).tolist() == [[expected]]


@pytest.mark.parametrize("scale", [1, 50, 10**6])
def test_independent_bundles_are_those_that_raise_the_rank(scale):
    charges = np.random.default_rng(0).integers(-1, 2, (300, 5, 4)) * [1, scale, scale - 1, scale + 1]
    found = [np.flatnonzero(row).tolist() for row in independent_bundles(charges)]
    assert found == [independent_rows(model) for model in charges.tolist()]


def test_the_columns_spell_out_the_certificate():
    certificate, landscape = solver("7862").decide(IRRATIONAL), line_bundles()
    cells = landscape.exact.observe(landscape.exact.values(landscape.point(IRRATIONAL)))[-2:]
    point, proof = (json.loads(cell, parse_float=sympy.Rational) for cell in cells)
    assert Enclosure(proof["bundles"], [t * UNIT for t in point], proof["edges"]) == certificate
    assert proof["radius"] * UNIT == abs(np.array(certificate.edges)).sum(axis=0).max()


def test_wrong_answers_of_the_compiled_searches_are_not_believed(monkeypatch):
    def wrong_points(slopes, starts, tried):
        tried += 1
        return np.full((len(slopes), 4), 0.7) * (tried < 3)[:, None], np.ones(slopes.shape[:3])

    monkeypatch.setattr(stability, "_points", wrong_points)
    monkeypatch.setattr(stability, "_combinations", lambda rows: np.eye(rows.shape[1], dtype=int)[[0]])
    assert solver("7862").decide(PUBLISHED) == ExactPoint([1, 1, 1, 1])
    assert solver("7862").decide(IRRATIONAL) is None


def test_a_hard_problem_ends_by_a_limit_on_work(monkeypatch):
    # An unbounded linear program once spent minutes on this sum.
    bundles = [
        [-2, 0, 0, 0, 0, 0, 1],
        [0, -1, 0, -1, 0, 1, 0],
        [0, 1, -1, 1, 1, -1, 0],
        [1, 0, 0, 0, 1, 0, -1],
        [1, 0, 1, 0, -2, 0, 0],
    ]
    assert line_bundles(configuration=SEVEN_ROWS, order=2).explain(bundles).kind in ("undecided", "pitfall")
    monkeypatch.setattr(stability, "_SIMPLEX_WORK", 20_000)
    assert solver("four P1, P3").decide(BEYOND_CONSTANT_WEIGHTS) is None


def test_weights_that_floats_miss_are_found_exactly():
    slopes = slopes_of("four P1, P3", BEYOND_CONSTANT_WEIGHTS)
    weights = np.array(solver("four P1, P3").decide(BEYOND_CONSTANT_WEIGHTS).weights)
    rough = weights / abs(weights).max() * (1 + 1e-13 * np.sin(np.arange(len(weights))))
    assert stability._exact_weights(multiples(slopes, 1), rough).tolist() == weights.tolist()


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(-2, 2), min_size=7, max_size=7), min_size=1, max_size=5))
def test_the_simplex_method_agrees_with_highs(rows):
    rows = np.array([rows])
    _, n, m = rows.shape
    found = combinations_hold(rows, stability._combinations(rows))[0]
    assert found != linprog(np.zeros(m), A_eq=rows[0], b_eq=np.zeros(n), bounds=(1, None)).success


@pytest.mark.parametrize(
    "array",
    [
        np.arange(-12, 12).reshape(2, 3, 4),
        np.arange(3).reshape(3, 1, 1),
        np.zeros((0, 2, 2), dtype=np.int64),
        np.array([[10**12, 10**8, 333_333_333_333], [99_999_999, 1, 5 * 10**11]]) / 10**12,
        np.random.default_rng(0).integers(1, 10**12, (500, 6)).T / 10**12,
    ],
)
def test_cells_are_spelled_as_stores_have_them(array):
    assert _json_rows(array) == [json.dumps(row, separators=(",", ":")) for row in array.tolist()]
