"""The block test (arXiv:2306.03147), which a sum of bundles must pass if it is to descend to the quotient.

The group must map the five bundles to themselves. The bundles of one orbit, repeated ones included, then
descend together, so the order must divide their total index. The test is necessary and not sufficient.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.exact.points import Points
from branewalk.models.bundles.certificates import Array
from branewalk.models.bundles.conditions import PROOFS
from branewalk.models.bundles.geometry import Threefold

Permutation = tuple[int, ...]


class RowAction:
    """The permutations of the rows that the freely acting group makes."""

    def __init__(self, threefold: Threefold, generators: Sequence[Sequence[int]], order: int) -> None:
        self._threefold = threefold
        rows = list(range(threefold.h))
        if not isinstance(generators, (list, tuple)) or not all(
            isinstance(x, (list, tuple)) for x in generators
        ):
            raise InputError(
                f"row_permutations must be a list of lists, such as [{rows[::-1]}], not {generators!r}"
            )
        given = [[whole_number(r, "a row in row_permutations") for r in images] for images in generators]
        for images in given:
            if sorted(images) != rows:
                raise InputError(
                    f"row_permutations: {images} must hold each of the rows 0 to {rows[-1]} once"
                )
            if not threefold.is_symmetry(images):
                raise InputError(f"row_permutations: {images} does not map the configuration to itself")
        self.generators = [images for images in given if images != rows]
        self.elements = _generated(threefold.h, self.generators)
        if order % len(self.elements):
            raise InputError(
                f"row_permutations generates {len(self.elements)} permutations, which no group of order {order} does"
            )

    def symmetries(self) -> list[Permutation]:
        """Generators of the threefold's row symmetries that keep this action: its normaliser."""
        h, generators = self._threefold.h, self._threefold.row_symmetries()
        if not self.generators:
            return generators
        kept: list[Permutation] = []
        reached = _generated(h, kept)
        for p in sorted(_generated(h, generators)):
            if p not in reached and {_after(p, g) for g in self.elements} == {
                _after(g, p) for g in self.elements
            }:
                kept.append(p)
                reached = _generated(h, kept)
        return kept


def _after(second: Sequence[int], first: Sequence[int]) -> Permutation:
    return tuple(second[r] for r in first)


def _generated(h: int, generators: Sequence[Sequence[int]]) -> set[Permutation]:
    group: set[Permutation] = set()
    fresh = {tuple(range(h))}
    while fresh:
        group |= fresh
        fresh = {_after(generator, p) for generator in generators for p in fresh} - group
    return group


def add_block_test(landscape: Landscape, action: RowAction, order: int) -> None:
    landscape.target("block_test", partial(_pass_block_test, sorted(action.elements), order), batched=True)
    landscape.vouch("block_test", PROOFS)
    moved = "permutes the rows as row_permutations says" if action.generators else "permutes no rows"
    landscape.notes.append(
        f"The block test is necessary for equivariance, but not sufficient. It assumes that the group {moved}."
    )


def _pass_block_test(elements: list[Permutation], order: int, points: Points) -> Array:
    charges = points["k"]
    # maps[g, model, a, b] says whether element g takes bundle a to bundle b. The identity comes first.
    maps = np.array([(charges[:, :, None, list(g)] == charges[:, None]).all(axis=3) for g in elements])
    is_invariant = (maps.sum(axis=3) == maps[0].sum(axis=2)).all(axis=(0, 2))
    orbit_indices = (maps.any(axis=0) * points["twelve_index"][:, None]).sum(axis=2) // 12
    return np.asarray(is_invariant & (orbit_indices % order == 0).all(axis=1))
