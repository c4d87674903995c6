"""Landscapes that are too large to list in the time that each is given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import sympy
from cases import EXAMPLES
from objectives import DIGITS, metric

import branewalk


@dataclass(frozen=True)
class LargeCase:
    """`temperatures` are those from which the search for Metropolis's best begins."""

    load: Callable
    seconds: float
    temperatures: tuple


# From the list of Candelas, Dale, Lütken and Schimmrigk, Nucl. Phys. B298 (1988) 493. A word is a row's degrees.
CICYS = {
    2544: "110000 001010 001010 000101 000101 101001 010110",
    2301: "1100000 0010001 1001000 0100100 1000010 1000001 0000111 0111000",
    548: "110000000000 001000010000 000100001000 000010001000 000001000100 000000100010 000110000001 "
    "000001101000 101000000001 010000010110",
    232: "110000000000000 001000000001000 000100000010000 000010000100000 000001001000000 000000110000000 "
    "000000011000100 000000100100010 000001000001010 100000000010100 010010000000001 001100000000001",
}


def line_bundles(number):
    """At order 2. These are only workloads: no freely acting group is claimed."""
    degrees = [list(map(int, word)) for word in CICYS[number].split()]
    return branewalk.load("line-bundles", configuration=[[sum(row) - 1, *row] for row in degrees], order=2)


def wishart():
    """Ten fluxes with a random metric (arXiv:2001.00555), and a cosmological constant below one millionth."""
    landscape = branewalk.Landscape("wishart")
    n = landscape.coordinate("n", -14, 14, 10)
    g = (metric(10, "wishart") // 10 ** (DIGITS - 12)).astype(object)
    landscape.target("small", sympy.Abs(sympy.Add(*(n[:, None] * g * n).flat) - 10**12) <= 10**6)
    landscape.symmetry("sign", {x: -x for x in n})
    return landscape


def _file(name):
    path = Path(__file__).with_name("landscapes") / f"{name}.toml"
    return LargeCase(partial(branewalk.load, path), 3, (0.2, 0.3, 0.45, 0.7, 1.1))


_FOR_BUNDLES = (0.25, 0.3, 0.36, 0.44)
LARGE_CASES = {
    "line bundles, 6 rows (5302)": LargeCase(
        partial(branewalk.load, "line-bundles", cicy=5302), 5, (0.3, 0.36, 0.44)
    ),
    "line bundles, 7 rows (2544)": LargeCase(partial(line_bundles, 2544), 5, _FOR_BUNDLES),
    "line bundles, 8 rows (2301)": LargeCase(partial(line_bundles, 2301), 5, _FOR_BUNDLES),
    "line bundles, 10 rows (548)": LargeCase(partial(line_bundles, 548), 8, _FOR_BUNDLES),
    "line bundles, 12 rows (232)": LargeCase(partial(line_bundles, 232), 8, _FOR_BUNDLES),
    "monads": LargeCase(partial(branewalk.load, EXAMPLES / "bicubic-monads.toml"), 3, (0.45, 0.6, 0.8, 1.1)),
    "Wishart fluxes": LargeCase(wishart, 2, (0.7, 1.1, 2, 4)),
    "D6, two hidden stacks": LargeCase(
        partial(branewalk.load, "standard-model", hidden=[1, 1]), 3, (0.3, 0.45, 0.7)
    ),
    "fermion charges": _file("fermion-charges"),
    "quivers": _file("quivers"),
    "weight systems": _file("weight-systems"),
    # No default was tuned on these.
    "unseen: geometric fluxes": _file("geometric-fluxes"),
    "unseen: orbifold shifts": _file("orbifold-shifts"),
    "unseen: six dimensions": _file("six-dimensions"),
}
