"""Every hidden sector that completes given stacks to a vacuum, by backtracking over one brane at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import chain, product
from operator import le, mul, or_, sub
from typing import NamedTuple

from branewalk.models.d6.charges import Orientifold, Stack
from branewalk.models.d6.hidden.candidates import Cycle, TooMany, Vector, kind_a, kind_b, odd_entries

MAX_CYCLES_TRIED = 3_000_000
"""For one set of stacks; about a minute. Only stacks that leave all the moduli free come near it."""

# Making one list of candidates takes as long as trying this many of them.
_TRIES_FOR_A_LIST = 100
_ALL_MODULI: frozenset[Vector] = frozenset({(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)})


class _Partial(NamedTuple):
    """The hidden branes so far, with what all the branes leave of the tadpoles.

    `odd` has a bit for each odd K-theory charge. `rays` span the cone of the inverse moduli that the branes allow.
    """

    branes: tuple[Cycle, ...]
    rest: Vector
    odd: int
    rays: frozenset[Vector]

    def add(self, cycle: Cycle) -> "_Partial | None":
        rest, rays = tuple(map(sub, self.rest, cycle.X)), _cut(self.rays, cycle.Y)
        has_room = _has_room(rest, rays)
        return _Partial((*self.branes, cycle), rest, self.odd ^ cycle.odd, rays) if has_room else None


def hidden_sectors(orientifold: Orientifold, stacks: Sequence[Stack]) -> list[list[list[int]]] | None:
    """Each as its rows `[N, n1, l1, n2, l2, n3, l3]`, none if fillers suffice. None if the work passes the limit.

    Each of `stacks` must have the signs of a supersymmetric cycle.
    """
    rest, rays = tuple(orientifold.unfilled(stacks)), reduce(_cut, (s.Y for s in stacks), _ALL_MODULI)
    odd = odd_entries([sum(stack.size * stack.Y[i] for stack in stacks) for i in range(4)])
    return _sectors_from(orientifold, _Partial((), rest, odd, rays)) if _has_room(rest, rays) else []


@lru_cache(maxsize=4096)
def _sectors_from(orientifold: Orientifold, start: _Partial) -> list[list[list[int]]] | None:
    try:
        return [
            [[size, *cycle.wrapping] for cycle, size in Counter(partial.branes).items()]
            for partial in _Backtracking(orientifold).vacua(start)
        ]
    except TooMany:
        return None


class _Backtracking:
    def __init__(self, orientifold: Orientifold) -> None:
        self.orientifold = orientifold
        self.tries_left = MAX_CYCLES_TRIED

    def vacua(self, start: _Partial) -> Iterator[_Partial]:
        """Branes of kind A come first. They may come in any order, so sets that are already known are skipped."""
        known: set[tuple[Cycle, ...]] = set()
        pending = [start]
        while pending:
            partial = pending.pop()
            if min(partial.rest) >= 0 and _kind_b_could_mend(partial):
                yield from self._with_kind_b(partial, kind_b(self.orientifold, partial.rest))
            self._count(_TRIES_FOR_A_LIST)
            for cycle in kind_a(self.orientifold, partial.rest, partial.rays, self.tries_left):
                self._count(1)
                if (longer := partial.add(cycle)) and (name := tuple(sorted(longer.branes))) not in known:
                    known.add(name)
                    pending.append(longer)

    def _with_kind_b(self, partial: _Partial, cycles: list[Cycle]) -> Iterator[_Partial]:
        """Each set once: a cycle is followed only by itself and by later ones."""
        if not partial.odd and not any(rest % self.orientifold.covering for rest in partial.rest):
            yield partial
        self._count(len(cycles))
        fitting = [cycle for cycle in cycles if all(map(le, cycle.X, partial.rest))]
        if partial.odd & ~reduce(or_, (cycle.odd for cycle in fitting), 0):
            return
        by_cone: dict[frozenset[Vector], list[_Partial]] = defaultdict(list)
        for longer in filter(None, map(partial.add, fitting)):
            by_cone[longer.rays].append(longer)
        keeping = by_cone.pop(partial.rays, [])
        groups = [*by_cone.values(), keeping]
        for place, group in enumerate(groups):
            # Cycles that fix the moduli at different values cannot meet.
            fixes_moduli = group is not keeping and len(group[0].rays) == 1
            later = [keeping] if fixes_moduli else groups[place + 1 :]
            followers = [each.branes[-1] for each in chain(group, *later)]
            for position, longer in enumerate(group):
                if _kind_b_could_mend(longer):
                    yield from self._with_kind_b(longer, followers[position:])

    def _count(self, tries: int) -> None:
        self.tries_left -= tries
        if self.tries_left < 0:
            raise TooMany


def _kind_b_could_mend(partial: _Partial) -> bool:
    """A cycle of kind B changes a plane's K-theory charge only if it fills the tadpoles of two other planes."""
    unfilled = sum(map(bool, partial.rest))
    return all(unfilled - bool(rest) >= 2 for i, rest in enumerate(partial.rest) if partial.odd >> i & 1)


def _cut(rays: frozenset[Vector], Y: Sequence[int]) -> frozenset[Vector]:
    """Rays that span the part of the cone in which `Y·v = 0`."""
    sides = {ray: sum(map(mul, ray, Y)) for ray in rays}
    kept = {ray for ray, side in sides.items() if not side}
    for above, below in product([r for r in rays if sides[r] > 0], [r for r in rays if sides[r] < 0]):
        between = [sides[above] * b - sides[below] * a for a, b in zip(above, below, strict=True)]
        divisor = math.gcd(*between)
        kept.add(tuple(entry // divisor for entry in between))
    return frozenset(kept)


def _has_room(rest: Vector, rays: frozenset[Vector]) -> bool:
    """Whether the cone has positive moduli, and supersymmetric branes could add up to `rest` there.

    One entry may be negative, if the others are positive and `Σ v_I / rest_I <= 0`.
    """
    if not rays or not all(map(any, zip(*rays, strict=True))):
        return False
    if min(rest) >= 0:
        return True
    if sorted(rest)[1] <= 0:
        return False
    negative_product = math.prod(rest)
    weights = [negative_product // entry for entry in rest]
    return any(sum(map(mul, ray, weights)) >= 0 for ray in rays)
