"""Complete-intersection Calabi–Yau threefolds: what follows from a configuration matrix.

Row r, `[n_r, q_r1, .., q_rK]`, stands for the ambient factor P^(n_r), whose hyperplane class is J_r.

    d_rst = the coefficient of Π J_r^(n_r) in J_r J_s J_t Π_a (Σ_u q_ua J_u)
    c2_r  = ½ Σ_st d_rst (Σ_a q_sa q_ta − δ_st (n_s + 1))
    χ     = ⅓ Σ_rst d_rst (δ_rst (n_r + 1) − Σ_a q_ra q_sa q_ta)
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.errors import InputError
from branewalk.models.bundles.configurations import Rows, checked_configuration
from branewalk.models.rows import independent_rows

MOST_ROWS_LISTED = 7
"""With more rows, a threefold has too many models to list them all, even at small charges."""


class Threefold:
    """`intersections[r, s, t]` is d_rst, `c2[r]` is c2(TX)·J_r, and `euler` is the Euler number χ.

    Two threefolds are equal if their configurations are.
    """

    def __init__(self, configuration: Any) -> None:
        self.configuration = checked_configuration(configuration)
        self.h = len(self.configuration)
        matrix = np.array(self.configuration, dtype=np.int64)
        dimensions, degrees = matrix[:, 0], matrix[:, 1:]
        self.intersections = _intersections(dimensions, degrees)
        if not self.intersections.any():
            raise InputError(
                "configuration: these equations have no common solution, so there is no threefold"
            )
        if (rank := len(independent_rows(self.intersections.reshape(self.h, -1).tolist()))) < self.h:
            raise InputError(
                f"configuration: the {self.h} rows give only {rank} independent classes on the threefold, so "
                "different charges would be the same bundle. Use a configuration without the redundant rows."
            )
        form = degrees @ degrees.T - np.diag(dimensions + 1)
        self.c2: list[int] = ((self.intersections * form).sum(axis=(1, 2)) // 2).tolist()
        cubes = np.einsum("rst,ra,sa,ta", self.intersections, degrees, degrees, degrees, optimize=True)
        self.euler = int(np.einsum("rrr,r", self.intersections, dimensions + 1) - cubes) // 3
        self.slope_forms = _slope_forms(self.intersections)
        """The distinct entries of the matrix d_rst v^r, up to positive factors, as linear forms in v."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Threefold) and self.configuration == other.configuration

    def __hash__(self) -> int:
        return hash(self.configuration)

    def cube(self, k: Sequence[int]) -> int:
        """d_rst k^r k^s k^t."""
        charges = np.array(k, dtype=object)
        return int(self.intersections @ k @ charges @ charges)

    def is_symmetry(self, images: Sequence[int]) -> bool:
        return self._complete(tuple(images)) is not None

    def row_symmetries(self) -> list[tuple[int, ...]]:
        """Generators of the row permutations that keep the configuration, up to the order of its columns."""
        return self._generators

    @cached_property
    def _generators(self) -> list[tuple[int, ...]]:
        """From the last row to the first, each generator fixes the rows before one row and takes that row
        somewhere new. So no more than one permutation is sought for each pair of rows.
        """
        generators: list[tuple[int, ...]] = []
        for row in reversed(range(self.h)):
            for image in range(row + 1, self.h):
                reached = _orbit(row, generators)
                if image not in reached and (found := self._complete((*range(row), image))):
                    generators.append(found)
        return generators

    def _complete(self, images: tuple[int, ...]) -> tuple[int, ...] | None:
        """A symmetry that takes the first rows to `images`, if there is one."""
        before, after = self.configuration[: len(images)], [self.configuration[r] for r in images]
        (sizes, *columns), (new_sizes, *new_columns) = (zip(*rows, strict=True) for rows in (before, after))
        if sizes != new_sizes or sorted(columns) != sorted(new_columns):
            return None
        if len(images) == self.h:
            return images
        attempts = (self._complete((*images, r)) for r in range(self.h) if r not in images)
        return next(filter(None, attempts), None)


def _orbit(row: int, generators: list[tuple[int, ...]]) -> set[int]:
    orbit = {row}
    while fresh := {generator[r] for generator in generators for r in orbit} - orbit:
        orbit |= fresh
    return orbit


def _intersections(dimensions: NDArray[np.int64], degrees: NDArray[np.int64]) -> NDArray[np.int64]:
    # Entry e is the coefficient of Π J_r^(e_r). All of them together stay below exp(h + 3).
    h = len(dimensions)
    polynomial = np.zeros(dimensions + 1, dtype=np.int64)
    polynomial[(0,) * h] = 1
    for column in degrees.T:
        factor, polynomial = polynomial, np.zeros_like(polynomial)
        for r in np.flatnonzero(column):
            np.moveaxis(polynomial, r, 0)[1:] += column[r] * np.moveaxis(factor, r, 0)[:-1]
    numbers = np.zeros((h, h, h), dtype=np.int64)
    for triple in product(range(h), repeat=3):
        exponents = [n - triple.count(r) for r, n in enumerate(dimensions.tolist())]
        if min(exponents) >= 0:
            numbers[triple] = polynomial[tuple(exponents)]
    return numbers


def _slope_forms(intersections: NDArray[np.int64]) -> Rows:
    pairs = combinations_with_replacement(range(len(intersections)), 2)
    forms = [intersections[s, t] for s, t in pairs if intersections[s, t].any()]
    return tuple(sorted({tuple((form // np.gcd.reduce(form)).tolist()) for form in forms}))
