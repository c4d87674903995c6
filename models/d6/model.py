"""The stacks of a D6 landscape with their roles, and the `stacks` column that spells out a point."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from branewalk.landscape.errors import InputError
from branewalk.models.d6.charges import Orientifold, Stack, charges


@dataclass(frozen=True)
class Model:
    """The first `visible` stacks are the stated ones, and the rest are hidden."""

    orientifold: Orientifold
    target: str
    letters: tuple[str, ...]
    sizes: tuple[int, ...]
    weights: tuple[Fraction, ...]
    visible: int
    families: int

    def role(self, stack: int) -> object:
        """Stacks of equal role may be swapped."""
        is_special = stack < {"standard-model": 2, "pati-salam": 3, "any": 0}[self.target]
        return stack if is_special else (self.sizes[stack], self.weights[stack])

    def rows(self, point: Sequence[int]) -> list[list[int]]:
        return [[size, *point[6 * i : 6 * i + 6]] for i, size in enumerate(self.sizes)]

    def stacks(self, point: Sequence[int]) -> list[Stack]:
        return as_stacks(self.rows(point))

    def read_point(self, text: str) -> list[int]:
        rows = read_rows(text)
        if (sizes := tuple(row[0] for row in rows)) != self.sizes:
            doubled = " Some papers print 2N; halve it." if sizes == tuple(2 * n for n in self.sizes) else ""
            raise InputError(
                f"the stacks have N = {list(sizes)}, but must have {list(self.sizes)}, with no fillers.{doubled}"
            )
        return [number for row in rows for number in row[1:]]


def as_stacks(rows: Sequence[Sequence[int]]) -> list[Stack]:
    return [Stack(row[0], *charges(row[1:])) for row in rows]


def read_rows(text: str) -> list[list[int]]:
    """`[[N,n1,l1,n2,l2,n3,l3], ...]`, with brackets of any kind and a typeset minus."""
    try:
        rows = json.loads(text.translate(str.maketrans("({)}−–", "[[]]--")))
    except ValueError:
        rows = None
    if not isinstance(rows, list) or not all(
        isinstance(row, list) and len(row) == 7 and all(type(x) is int for x in row) for row in rows
    ):
        raise InputError(
            f"stacks must be written [[N,n1,l1,n2,l2,n3,l3], ...] in whole numbers, not {text!r}"
        )
    return rows


def gauge_factors(stacks: Sequence[Stack], fillers: Sequence[int]) -> list[tuple[str, int | None, list[int]]]:
    """Each factor's name, its O6-plane if it has one, and the stacks in it. Those along a plane join its fillers."""
    factors: list[tuple[str, int | None, list[int]]] = [
        (f"U({stack.size})", None, [i]) for i, stack in enumerate(stacks) if any(stack.Y)
    ]
    for plane, count in enumerate(fillers):
        along = [i for i, stack in enumerate(stacks) if stack.X[plane] and not any(stack.Y)]
        if rank := count + sum(stacks[i].size for i in along):
            factors.append((f"USp({2 * rank})", plane, along))
    return factors
