"""The backtracking over hidden branes, against lists that owe nothing to its bounds."""

import math
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from branewalk.models.d6.charges import Orientifold, Stack, charges, dot
from branewalk.models.d6.cycles import is_cycle, supersymmetric_cycles
from branewalk.models.d6.hidden import completion
from branewalk.models.d6.hidden.completion import hidden_sectors
from branewalk.models.d6.model import as_stacks
from branewalk.models.d6.supersymmetry import is_supersymmetric

NO_Y = (0, 0, 0, 0)


def name(stacks):
    branes = Counter()
    for stack in stacks:
        branes[tuple(stack.X), tuple(map(abs, stack.Y))] += stack.size
    return frozenset(branes.items())


def vacua_at(orientifold, U):
    """Every set of branes within the volume that the tadpoles allow, kept if it is consistent."""
    cycles = [Stack(1, *charges(wrapping)) for wrapping in supersymmetric_cycles(orientifold, U)]

    def sets(chosen, first, volume):
        yield chosen
        for i in range(first, len(cycles)):
            if dot(cycles[i].X, U) <= volume:
                yield from sets([*chosen, cycles[i]], i, volume - dot(cycles[i].X, U))

    return {
        name(branes)
        for branes in sets([], 0, orientifold.tadpole * sum(U))
        if all(rest >= 0 and rest % orientifold.covering == 0 for rest in orientifold.unfilled(branes))
        and all(sum(brane.Y[i] for brane in branes) % 2 == 0 for i in range(4))
    }


@pytest.mark.parametrize(("tilted", "tadpole"), [((0, 0, 0), 2), ((0, 1, 0), 2), ((0, 0, 0), 3)])
def test_the_sectors_of_no_stacks_are_all_vacua_at_every_moduli(tilted, tadpole):
    orientifold = Orientifold(tilted, tadpole)
    found = [as_stacks(rows) for rows in hidden_sectors(orientifold, [])]
    assert len(set(map(name, found))) == len(found)
    for U in [
        (1, 1, 1, 1),
        (1, 1, 2, 2),
        (2, 1, 1, 1),
        (1, 3, 1, 3),
        (3, 1, 3, 3),
        (1, 2, 3, 6),
        (4, 2, 1, 2),
    ]:
        v = [math.prod(U) // modulus for modulus in U]
        here = {name(stacks) for stacks in found if not any(dot(stack.Y, v) for stack in stacks)}
        assert here == vacua_at(orientifold, U)


def test_two_long_cycles_that_cancel_each_other_are_found():
    """Each overshoots a tadpole by far, so only the bound for pairs reaches them."""
    orientifold = Orientifold((0, 0, 0))
    numbers = product(range(9, 21), (-1, 1), (1, 2, 3), *[(-3, -2, -1, 1, 2, 3)] * 3)
    closed = (w for w in numbers if all(map(is_cycle, w[::2], w[1::2], orientifold.tilted)))
    first = np.array(
        [X + Y for X, Y in map(charges, closed) if X[0] < 0 and 0 < min(X[2:]) <= max(X[2:]) < 8]
    )
    second = first[:, [1, 0, 2, 3, 5, 4, 6, 7]]
    total = first[:, None] + second
    consistent = (total[..., :4].max(axis=2) <= 8) & ~(total[..., 4:] % 2).any(axis=2)
    p, q = np.nonzero(
        consistent & (np.outer(first[:, 1], second[:, 0]) > np.outer(first[:, 0], second[:, 1]))
    )
    pairs = [
        [Stack(1, tuple(x[:4].tolist()), tuple(x[4:].tolist())) for x in (first[p[i]], second[q[i]])]
        for i in random.Random(0).sample(range(len(p)), min(len(p), 100))
    ]
    pairs = list(filter(is_supersymmetric, pairs))[:4]
    assert len(pairs) == 4
    for pair in pairs:
        # Fillers leave exactly the pair's share, and empty stacks narrow the moduli to keep this quick.
        others = [Stack(1, orientifold.unfilled(pair), NO_Y), *(Stack(0, NO_Y, each.Y) for each in pair)]
        assert name(pair) in {name(as_stacks(rows)) for rows in hidden_sectors(orientifold, others)}


def test_too_much_work_is_reported_instead_of_a_short_list(monkeypatch):
    monkeypatch.setattr(completion, "MAX_CYCLES_TRIED", 1000)
    assert hidden_sectors(Orientifold((0, 0, 0), 7), []) is None
