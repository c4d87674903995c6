"""The stacks of a D6 landscape with their roles, and the `stacks` column that spells out a point."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from string import ascii_lowercase
from typing import Any

from branewalk.landscape.errors import InputError, unknown, whole_number
from branewalk.models.d6.charges import Orientifold, Stack, charges

MAX_STACKS = 12
MAX_SIZE = MAX_WRAPPING = 1000
HIDDEN_SLOTS = 8
"""Twice as many as any known model with three families needs."""
TARGETS = ("standard-model", "pati-salam", "any")
USUAL_HYPERCHARGE = (Fraction(1, 6), Fraction(0), *[Fraction(1, 2)] * 3)


@dataclass(frozen=True)
class Model:
    """Of the stacks with given `sizes`, the first `visible` are the stated ones and the rest are hidden.

    A point holds six wrapping numbers for each. Then come the `slots`, each of which is six wrapping numbers and a
    size, and holds a hidden stack or zeros.
    """

    orientifold: Orientifold
    target: str
    sizes: tuple[int, ...]
    weights: tuple[Fraction, ...]
    visible: int
    families: int
    symplectic_weak: bool
    slots: int

    @classmethod
    def checked(
        cls,
        orientifold: Orientifold,
        sizes: Any,
        hypercharge: Any,
        hidden: Any,
        weak: Any,
        target: str,
        families: Any,
    ) -> "Model":
        if target not in TARGETS:
            raise unknown("target", target, TARGETS)
        if not all(isinstance(part, (list, tuple)) for part in (sizes, hypercharge or ())):
            raise InputError("sizes and hypercharge must be lists")
        slots = HIDDEN_SLOTS if isinstance(hidden, str) and hidden.strip().lower() == "any" else 0
        if not slots and not isinstance(hidden, (list, tuple)):
            raise InputError(f'hidden must be "any" or a list of sizes, as in [2,1], not {hidden!r}')
        every = tuple(
            whole_number(n, "a stack's size", 1, MAX_SIZE) for n in (*sizes, *(() if slots else hidden))
        )
        if not sizes or len(every) > MAX_STACKS:
            raise InputError(f"give from 1 to {MAX_STACKS} stacks")
        symplectic = is_symplectic(weak)
        _check_target(target, every[: len(sizes)], hypercharge or (), symplectic)
        weights = [_weight(y) for y in hypercharge or ()]
        weights += [Fraction(0)] * (len(every) - len(weights))
        if symplectic and weights[1]:
            raise InputError(f"USp(2) has no U(1), so its hypercharge weight must be 0, not {weights[1]}")
        # Only where a U(2) stack has no hypercharge do the quark doublets come from two sectors.
        if target != "any" and not weights[1] and not symplectic:
            orientifold.check_families(families)
        count = whole_number(families, "families", 1)
        return cls(orientifold, target, every, tuple(weights), len(sizes), count, symplectic, slots)

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(ascii_lowercase[: len(self.sizes) + self.slots])

    @property
    def groups(self) -> list[str]:
        return ["USp(2)" if self.symplectic_weak and i == 1 else f"U({n})" for i, n in enumerate(self.sizes)]

    def weights_for(self, stacks: int) -> tuple[Fraction, ...]:
        """The hypercharge weights of this many stacks, the last of which are in slots."""
        return self.weights + (Fraction(0),) * (stacks - len(self.sizes))

    def role(self, stack: int) -> object:
        """Stacks of equal role may be swapped."""
        if stack >= len(self.sizes):
            return "slot"
        is_special = stack < {"standard-model": 2, "pati-salam": 3, "any": 0}[self.target]
        return stack if is_special else (self.sizes[stack], self.weights[stack])

    def rows(self, point: Sequence[int]) -> list[list[int]]:
        """`[N, n1, l1, n2, l2, n3, l3]` for each stack that is present."""
        rows = [[size, *point[6 * i : 6 * i + 6]] for i, size in enumerate(self.sizes)]
        slots = range(6 * len(self.sizes), len(point), 7)
        return rows + [[point[i + 6], *point[i : i + 6]] for i in slots if point[i + 6]]

    def point(self, rows: Sequence[Sequence[int]]) -> list[int]:
        fixed, in_slots = rows[: len(self.sizes)], rows[len(self.sizes) :]
        numbers = [x for row in fixed for x in row[1:]] + [x for row in in_slots for x in (*row[1:], row[0])]
        return numbers + [0] * 7 * (self.slots - len(in_slots))

    def stacks(self, point: Sequence[int]) -> list[Stack]:
        stacks = as_stacks(self.rows(point))
        if self.symplectic_weak:
            stacks[1] = stacks[1]._replace(symplectic=True)
        return stacks

    def without_slots(self, point: Sequence[int]) -> tuple["Model", list[int]]:
        """The model whose given stacks are just those at this point, and the point in its coordinates."""
        rows = self.rows(point)
        model = replace(
            self, sizes=tuple(row[0] for row in rows), weights=self.weights_for(len(rows)), slots=0
        )
        return model, model.point(rows)

    def read_point(self, text: str) -> list[int]:
        rows = read_rows(text)
        sizes = tuple(row[0] for row in rows)
        given = sizes[: len(self.sizes)] if self.slots else sizes
        if given != self.sizes or len(sizes) > len(self.letters):
            doubled = " Some papers print 2N; halve it." if given == tuple(2 * n for n in self.sizes) else ""
            more = f" and then up to {self.slots} hidden stacks" if self.slots else ""
            raise InputError(
                f"the stacks have N = {list(sizes)}, but must have {list(self.sizes)}{more}, with no fillers.{doubled}"
            )
        return self.point(rows)


def is_symplectic(weak: Any) -> bool:
    """The brackets may be left out, since a shell would need them quoted."""
    name = re.sub(r"[()\s]", "", weak).lower() if isinstance(weak, str) else None
    if name not in ("u2", "usp2"):
        raise InputError(f'weak must be "U(2)" or "USp(2)", not {weak!r}')
    return name == "usp2"


def _check_target(target: str, sizes: tuple[int, ...], hypercharge: Sequence[Any], symplectic: bool) -> None:
    if target == "standard-model":
        weak = 1 if symplectic else 2
        if sizes[:2] != (3, weak) or len(hypercharge) != len(sizes):
            raise InputError(
                f"the target standard-model needs sizes that begin with 3, {weak}, and a hypercharge weight for each"
                + (". The weak group USp(2) is one brane along an O6-plane." if symplectic else "")
            )
    elif hypercharge or symplectic:
        raise InputError(
            f"the target {target} takes no {'hypercharge weights' if hypercharge else 'weak group'}"
        )
    elif target == "pati-salam" and sizes != (4, 2, 2):
        raise InputError(f"the target pati-salam needs the sizes [4, 2, 2], not {list(sizes)}")


def _weight(value: Any) -> Fraction:
    try:
        if not isinstance(value, float) or value * 4 % 1 == 0:
            return Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f'the hypercharge weight {value!r} is no exact fraction; write it as in "1/6"')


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
