"""The examples with objectives have the answers that separate calculations give."""

from fractions import Fraction
from itertools import product

import pytest
from landscape_files import EXAMPLES
from random_objectives import listed

import branewalk


def test_bousso_polchinski_with_a_dense_metric_of_18_digits():
    g = [
        ["0.312345678901234567", "0.05", "-0.11"],
        ["0.05", "0.276543210987654321", "0"],
        ["-0.11", "0", "0.4"],
    ]
    g = [[Fraction(entry) / 9 for entry in row] for row in g]
    sizes = {
        n: abs(sum(n[i] * g[i][j] * n[j] for i in range(3) for j in range(3)) - 1)
        for n in product(range(-7, 8), repeat=3)
        if n <= tuple(-x for x in n)
    }
    result = branewalk.enumerate(branewalk.load(EXAMPLES / "bousso-polchinski.toml", g=g, nmax=7), best=10)
    assert result.complete
    assert listed(result) == sorted(sizes.items(), key=lambda row: row[1])[:10]


def test_the_flat_vacuum_with_the_least_w0_is_the_published_one():
    result = branewalk.search(EXAMPLES / "flat-vacua.toml")
    (best, least), (_, second), *others = listed(result)
    assert (result.complete, len(others), best) == (True, 26, (-16, 50, 3, -4))
    assert (float(least), float(second)) == pytest.approx((2.03e-8, 6.73e-4), rel=2e-3)


@pytest.mark.slow
def test_the_bicubic_has_1636_monads():
    result = branewalk.enumerate(EXAMPLES / "bicubic-monads.toml", "stacking")
    assert (result.complete, len(result.vacua)) == (True, 1636)
