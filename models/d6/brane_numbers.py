"""The literal grid: at fixed moduli, one coordinate for the number of branes on each supersymmetric cycle."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise, starmap
from typing import Any

import numpy as np
from sympy import Add

from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, unknown, whole_number
from branewalk.landscape.exact.points import Point, Points
from branewalk.landscape.formulas.sympy_functions import all_of, count
from branewalk.landscape.moves import Step, Transfer
from branewalk.landscape.ranges import MAX_COORDINATES
from branewalk.models.d6.builder import state_tadpoles
from branewalk.models.d6.charges import Orientifold, Stack, charges, dot
from branewalk.models.d6.cycles import is_cycle, supersymmetric_cycles
from branewalk.models.d6.display import paper_table
from branewalk.models.d6.embedding import standard_model_within
from branewalk.models.d6.guides import PROOFS, at_least, equal, state_fact
from branewalk.models.d6.model import as_stacks, read_rows
from branewalk.models.d6.papers.hooks import add_paper_layouts
from branewalk.models.rows import as_json

TARGETS = ("standard-model", "gauge-group", "any")
_FAMILIES = 3


def brane_numbers(
    moduli: Sequence[int] = (1, 1, 3, 3),
    tilted: Sequence[int] = (0, 0, 1),
    tadpole: int = 8,
    target: str = "standard-model",
) -> Landscape:
    orientifold = Orientifold.checked(tilted, tadpole)
    if target not in TARGETS:
        raise unknown("target", target, TARGETS)
    if not isinstance(moduli, (list, tuple)) or len(moduli) != 4:
        raise InputError(f"moduli must be four positive whole numbers, as in [1,1,3,3], not {moduli!r}")
    stated = [
        whole_number(modulus, "a modulus (only ratios matter, so clear fractions)", 1) for modulus in moduli
    ]
    U = [modulus // math.gcd(*stated) for modulus in stated]
    if target == "standard-model":
        orientifold.check_families(_FAMILIES)
    grid = _Grid(orientifold, supersymmetric_cycles(orientifold, U))
    if not 0 < len(grid.cycles) <= MAX_COORDINATES:
        raise InputError(
            f"these parameters give {len(grid.cycles):,} cycles; from 1 to {MAX_COORDINATES:,} are allowed"
        )
    parameters = {"moduli": stated, "tilted": list(orientifold.tilted), "tadpole": tadpole, "target": target}
    landscape = Landscape("brane-numbers", parameters, "Numbers of D6-branes on the supersymmetric cycles")
    budget = orientifold.tadpole * sum(U)
    N = [landscape.coordinate(f"N_{i}", 0, budget // dot(stack.X, U)) for i, stack in enumerate(grid.singles)]
    totals = [Add(*(charge[i] * n for charge, n in zip(grid.charges, N, strict=True))) for i in range(8)]
    unfilled = landscape.define("unfilled", [orientifold.tadpole - total for total in totals[:4]])
    state_tadpoles(landscape, orientifold, unfilled, totals[4:])
    for i, j in combinations(range(4), 2):
        # Every supersymmetric cycle has X_I U_I + X_J U_J >= 0, so these only tighten as branes are added.
        state_fact(landscape, f"room_{i}{j}", at_least(U[i] * unfilled[i] + U[j] * unfilled[j]))
    landscape.move(Step(N), *([Transfer(N)] if len(N) > 1 else []))
    landscape.start_at([0] * len(N))
    landscape.observables(["stacks", "fillers", "gauge_group", "rank"], grid.observe, batched=True)
    landscape.readers["stacks"] = grid.read_point
    landscape.display = grid.display
    add_paper_layouts(landscape, orientifold)
    if target == "gauge-group":
        for size in (3, 2, 1):
            landscape.target(f"stack_of_{size}", at_least(count(*(equal(n, size) for n in N)), 1))
    elif target == "standard-model":
        _state_standard_model(landscape, grid, N)
    return landscape


class _Grid:
    def __init__(self, orientifold: Orientifold, cycles: list[tuple[int, ...]]) -> None:
        self.orientifold = orientifold
        self.cycles = cycles
        self.singles = [Stack(1, *charges(wrapping)) for wrapping in cycles]
        self.charges = [(*stack.X, *stack.Y) for stack in self.singles]
        self._texts = [as_json(list(wrapping))[1:] for wrapping in cycles]

    def rows(self, point: Point) -> list[list[int]]:
        return [
            [size, *wrapping] for size, wrapping in zip(point.coordinates, self.cycles, strict=True) if size
        ]

    def observe(self, points: Points) -> tuple[list[str], list[str], list[str], Integers]:
        """`stacks`, `fillers`, `gauge_group` and `rank`, for a batch."""
        numbers, fillers = points.coordinates, points["unfilled"] // self.orientifold.covering
        rows, cycles = np.nonzero(numbers)
        sizes = numbers[rows, cycles].tolist()
        stacks = [f"[{size},{self._texts[i]}" for size, i in zip(sizes, cycles.tolist(), strict=True)]
        unitary = [f"U({size})" for size in sizes]
        spans = list(starmap(slice, pairwise(np.searchsorted(rows, range(points.count + 1)).tolist())))
        planes = list(map(_filler_cells, map(tuple, fillers.tolist())))
        return (
            [f"[{','.join(stacks[span])}]" for span in spans],
            [text for text, _ in planes],
            [" x ".join(unitary[span] + groups) for span, (_, groups) in zip(spans, planes, strict=True)],
            numbers.sum(axis=1) + fillers.sum(axis=1),
        )

    def display(self, point: Point) -> str:
        rows = self.rows(point)
        return paper_table(self.orientifold, [f"s{i}" for i in range(len(rows))], rows, as_stacks(rows))

    def read_point(self, text: str) -> list[int]:
        numbers = dict.fromkeys(self.charges, 0)
        for size, *wrapping in read_rows(text):
            X, Y = charges(wrapping)
            name = (*X, *max(Y, tuple(-y for y in Y)))
            closed = all(map(is_cycle, wrapping[::2], wrapping[1::2], self.orientifold.tilted))
            if size < 0 or not closed or name not in numbers:
                raise InputError(
                    f"{[size, *wrapping]} is no stack on a supersymmetric cycle of these moduli off the O6-planes "
                    "(fillers are left out)"
                )
            numbers[name] += size
        return list(numbers.values())


@lru_cache(maxsize=2**16)
def _filler_cells(fillers: tuple[int, ...]) -> tuple[str, list[str]]:
    return as_json(fillers), [f"USp({2 * count})" for count in fillers if count]


def _state_standard_model(landscape: Landscape, grid: _Grid, N: list[Any]) -> None:
    orientifold = grid.orientifold
    colours = [n for n, a in zip(N, grid.singles, strict=True) if orientifold.tensors(a)[0] == 0]

    def embedding(point: Point) -> list[list[int]] | None:
        return standard_model_within(orientifold, grid.rows(point), _FAMILIES)

    # Colour needs three branes on a cycle that gives no sextets.
    guide = all_of(at_least(count(*(at_least(n, 3) for n in colours)), 1))
    landscape.target("standard_model", lambda point: embedding(point) is not None, guide)
    landscape.vouch("standard_model", PROOFS)
    landscape.observable("standard_model_stacks", lambda point: as_json(embedding(point)))
    landscape.notes.append(
        "An exit is a Standard Model in its net chiral spectrum only; other branes are hidden."
    )
