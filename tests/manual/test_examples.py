"""On every example, `search`, `enumerate` and a plain loop that knows nothing of branewalk agree."""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations_with_replacement as sorted_tuples
from itertools import product
from math import gcd

import pytest
from landscape_files import EXAMPLES, points_of

import branewalk


def span(limit):
    return range(-limit, limit + 1)


def power_sum(charges, power):
    return sum(x**power for x in charges)


def chiral_charges(count, limit):
    for most in sorted_tuples(span(limit), count - 1):
        q = (*most, -sum(most))
        if most[-1] <= q[-1] <= limit and power_sum(q, 3) == 0 and not any(-x in q for x in q):
            yield q


def rigid_flux(L):
    return [(a, b, c) for a, b, c in product(range(L + 1), repeat=3) if b < a and 0 < a * c <= L]


def hypercharges(ymax):
    for Q, u in product(span(ymax), repeat=2):
        d, L, E = -2 * Q - u, -3 * Q, 6 * Q
        cubic = 6 * Q**3 + 3 * u**3 + 3 * d**3 + 2 * L**3 + E**3
        if cubic == 0 and max(abs(d), abs(E)) <= ymax and gcd(Q, u) == 1:
            yield Q, u, d, L, E


def atlas(qmax):
    """The linear equations make each species' sum a multiple of Q's, as for one family's hypercharges."""
    by_sum = defaultdict(list)
    for triple in sorted_tuples(span(qmax), 3):
        by_sum[sum(triple)].append(triple)
    for total in span(3 * qmax):
        for Q, u, d, L, e in product(*(by_sum[factor * total] for factor in (1, 4, -2, -3, -6))):
            squares, cubes = ([power_sum(x, power) for x in (Q, u, d, L, e)] for power in (2, 3))
            quadratic = sum(c * x for c, x in zip((1, -2, 1, -1, 1), squares, strict=True))
            cubic = sum(c * x for c, x in zip((6, -3, -3, 2, -1), cubes, strict=True))
            if quadratic == cubic == 0 and gcd(*Q, *u, *d, *L, *e) == 1:
                yield (*Q, *u, *d, *L, *e, 0, 0, 0)


def unit_fractions(count, rest=Fraction(1), least=2):
    if count == 0 or rest <= 0:
        return [()] if count == rest == 0 else []
    denominators = range(max(least, int(1 / rest)), int(count / rest) + 1)
    return [(k, *more) for k in denominators for more in unit_fractions(count - 1, rest - Fraction(1, k), k)]


def two_dimensions(qmax):
    for left, right in product(sorted_tuples(range(qmax + 1), 3), repeat=2):
        if (
            set(left).isdisjoint(right)
            and power_sum(left, 2) == power_sum(right, 2)
            and gcd(*left, *right) == 1
        ):
            yield (*left, *right)


def up_to_sign(*groups):
    """A name for a point's class, under conjugation and any order within each group."""
    return lambda point: min(
        tuple(tuple(sorted(sign * x for x in point[start:end])) for start, end in groups) for sign in (1, -1)
    )


CASES = {
    "chiral-u1.toml": (4, lambda: chiral_charges(5, 12), tuple),
    "rigid-flux.toml": (87, lambda: rigid_flux(10), tuple),
    "hypercharges.toml": (2, lambda: hypercharges(12), up_to_sign((0, 1), (1, 3), (3, 4), (4, 5))),
    "anomaly-free-atlas.toml": (81, lambda: atlas(3), up_to_sign(*((i, i + 3) for i in range(0, 18, 3)))),
    "chiral-fermions.toml": (
        22,
        lambda: (z for z in chiral_charges(7, 12) if gcd(*z) == 1),
        up_to_sign((0, 7)),
    ),
    "fermat-threefolds.toml": (147, lambda: unit_fractions(5), tuple),
    "two_dimensions.py:anomaly_free": (
        155,
        lambda: two_dimensions(12),
        lambda x: frozenset(tuple(sorted(side)) for side in (x[:3], x[3:])),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_search_and_enumerate_give_what_a_plain_loop_does(name):
    count, by_hand, class_of = CASES[name]
    landscape = branewalk.load(EXAMPLES / name)
    expected = set(map(class_of, by_hand()))
    searched, enumerated = branewalk.search(landscape), branewalk.enumerate(landscape, "cp-sat")
    assert enumerated.complete
    assert len(expected) == len(enumerated.vacua) == count
    assert set(map(class_of, points_of(enumerated.vacua, landscape))) == expected
    assert points_of(searched.vacua, landscape) == points_of(enumerated.vacua, landscape)


@pytest.mark.parametrize(
    ("name", "parameters", "count"),
    [("chiral-u1.toml", {"qmax": 20}, 10), ("rigid-flux.toml", {"L": 150}, 18_604)],
)
def test_known_counts_at_larger_parameters(name, parameters, count):
    result = branewalk.enumerate(branewalk.load(EXAMPLES / name, **parameters), "cp-sat")
    assert (len(result.vacua), result.complete) == (count, True)


def test_anomaly_cancellation_gives_the_standard_models_hypercharges():
    vacua = branewalk.enumerate(EXAMPLES / "hypercharges.toml").vacua
    (row,) = vacua[vacua.E != 0][["Y_Q", "Y_u", "Y_d", "Y_L"]].to_numpy()
    assert list(map(str, row)) == ["1/6", "-2/3", "1/3", "-1/2"]
