"""A D6 Standard Model worked out again from intersections on each torus. It imports nothing of branewalk."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations
from math import gcd, prod

import numpy as np
from scipy.optimize import linprog

PLANES = [
    [(1, 0), (1, 0), (1, 0)],
    [(1, 0), (0, -1), (0, 1)],
    [(0, -1), (1, 0), (0, 1)],
    [(0, -1), (0, 1), (1, 0)],
]
# For each plane, the cycle that crosses only it.
DUALS = [[(-l, n) for n, l in plane] for plane in PLANES]
FAMILY = [(3, 2, 1), (-3, 1, -4), (-3, 1, 2), (1, 2, -3), (1, 1, 6)]  # colour, weak, 6 Y


def tori(row):
    return list(zip(row[1::2], row[2::2], strict=True))


def crossings(a, b):
    return prod(na * lb - la * nb for (na, la), (nb, lb) in zip(a, b, strict=True))


def image(cycle):
    return [(n, -l) for n, l in cycle]


def along_and_across(row):
    return [crossings(tori(row), dual) for dual in DUALS], [crossings(tori(row), plane) for plane in PLANES]


def conjugate(state):
    colour, weak, charge = state
    return -colour if abs(colour) > 1 else 1, weak, -charge


def fillers_of_vacuum(rows, tilted):
    """Asserts that the stacks are a supersymmetric vacuum."""
    sizes = np.array([row[0] for row in rows])
    along, across = (np.array(part) for part in zip(*map(along_and_across, rows), strict=True))
    for (n, l), tilt in (pair for row in rows for pair in zip(tori(row), tilted, strict=True)):
        assert ((l - n) % 2, gcd(n, (l - n) // 2)) == (0, 1) if tilt else gcd(n, l) == 1
    fillers, remainders = np.divmod(8 - sizes @ along, 2 ** sum(tilted))
    assert fillers.min() >= 0
    assert not remainders.any()
    assert not (sizes @ across % 2).any()
    program = linprog(np.ones(4), A_eq=across, b_eq=np.zeros(len(rows)), bounds=(1, None))
    assert program.success
    assert (along @ (1 / program.x) > 0).all()
    return fillers.tolist()


def chiral_spectrum(rows, tilted, visible=5):
    """The multiplets of every sector under colour, the weak group and hypercharge. Asserts that no anomaly is left."""
    covering, is_usp = 2 ** sum(tilted), rows[1][0] == 1
    # For each stack, what its fundamental is, and how many times over.
    kinds = [((3, 1, 1), 1), ((1, 2, 0), 1), *[((1, 1, 3), 1)] * (visible - 2)]
    kinds += [((1, 1, 0), row[0]) for row in rows[visible:]]
    fillers, spectrum, anomalies = fillers_of_vacuum(rows, tilted), Counter(), Counter()

    def add(state, copies):
        spectrum[state if copies > 0 else conjugate(state)] += abs(copies)

    for (i, a), (j, b) in combinations(enumerate(rows), 2):
        (first, many), (second, more) = kinds[i], kinds[j]
        for other, state, sign in [(tori(b), conjugate(second), -1), (image(tori(b)), second, 1)]:
            copies = Fraction(crossings(tori(a), other), covering)
            anomalies.update({i: copies * b[0], j: sign * copies * a[0]})
            share = Fraction(1, 2) if is_usp and 1 in (i, j) else 1
            add((first[0] * state[0], first[1] * state[1], first[2] + state[2]), share * copies * many * more)
    for i, (row, (state, many)) in enumerate(zip(rows, kinds, strict=True)):
        size, across = row[0], along_and_across(row)[1]
        to_fillers = sum(2 * count * x for count, x in zip(fillers, across, strict=True))
        for count, copies in zip(fillers, across, strict=True):
            add(state, 2 * count * copies * many)
        own, planes = Fraction(crossings(tori(row), image(tori(row))), covering), 4 * sum(across) // covering
        symmetric, antisymmetric = (own - planes) / 2, (own + planes) / 2
        assert anomalies[i] + to_fillers + (size + 4) * symmetric + (size - 4) * antisymmetric == 0
        larger, smaller = {0: [(6, 1, 2), (-3, 1, 2)], 1: [(1, 3, 0), (1, 1, 0)]}.get(
            i, [(1, 1, 2 * state[2])] * 2
        )
        add(larger, symmetric * (1 if i < 2 else size * (size + 1) // 2))
        add(smaller, antisymmetric * (1 if i < 2 else size * (size - 1) // 2))
    return +spectrum


def assert_standard_model(rows, tilted, visible=5):
    """Returns the number of chiral multiplets beyond the three families."""
    spectrum = chiral_spectrum(rows, tilted, visible)
    net = {x: n - spectrum[conjugate(x)] for x, n in spectrum.items() if n > spectrum[conjugate(x)]}
    assert net == dict.fromkeys(FAMILY, 3)
    assert not np.sum([along_and_across(row)[1] for row in [rows[0], *rows[2:visible]]], axis=0).any()
    return spectrum.total() - 15


def vacuum_class(rows, tilted):
    """The branes off the O6-planes, whichever of them are visible, up to the relabellings that keep the tilts."""
    branes = Counter()
    for row in rows:
        along, across = along_and_across(row)
        if any(across):
            branes[tuple(zip(along, map(abs, across), strict=True))] += row[0]
    return min(
        tuple(sorted((tuple(cycle[i] for i in order), size) for cycle, size in branes.items()))
        for order in permutations(range(4))
        if all(tilted[(order[0] ^ order[j]) - 1] == tilted[j - 1] for j in (1, 2, 3))
    )
