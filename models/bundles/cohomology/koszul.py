"""The finite complex that computes the cohomology of one line bundle O(k), and its maps.

The Koszul resolution has a term O(k − Σ_S q_a) on the ambient space for each set S of equations. A row with
k_r > 0 gives a term only polynomials, in H⁰. A row with k_r < 0 gives it only inverse monomials, in Hⁿ. A
row with k_r = 0 can give either, which is what causes higher differentials. So those rows are projected
out first:

- Take a group of such rows that is linked by equations, with all the equations that involve it. A term
  holds either all of those or none, so together they act as one equation in the other rows.
- If they are one more than the group's dimension, that equation is their resultant: a determinant for each
  row in turn. Otherwise it is zero.

What remains is a Koszul complex with no higher differentials.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.models.bundles.cohomology.polynomials import (
    Degrees,
    Polynomial,
    determinant,
    monomial_counts,
    multiplication,
)
from branewalk.models.bundles.cohomology.ranks import PRIMES, rank

_MOST_TERMS = 2**20  # sets of equations; the longest favourable descriptions have 18 equations
_MOST_ENTRIES = 2 * 10**7  # in one matrix, for about a gigabyte while it is built
_MOST_COEFFICIENTS = 50_000  # of one resultant, which then takes about a second


class TooLarge(Exception):
    """The work that an answer needs is past a limit."""


class Equation(NamedTuple):
    """Some of the threefold's equations, its `columns`, after the `rows` that link them are projected out."""

    columns: tuple[int, ...]
    rows: tuple[int, ...]
    degrees: Degrees
    excess: int
    """The number of columns less the rows' dimension. The equation is zero unless this is 1."""


class Term(NamedTuple):
    place: int
    """Its degree in the complex."""
    degrees: list[int]
    """Those of its monomials, or of its inverse monomials, in each row."""
    size: int


Terms = dict[int, Term]
"""For each set of equations, written as the bits of a number: its term, if that is not zero."""


class Koszul:
    """The complexes of all the bundles that have charge zero in just these rows."""

    def __init__(self, configuration: Sequence[Sequence[int]], zero_rows: Sequence[int]) -> None:
        dimensions, *columns = zip(*configuration, strict=True)
        self._dimensions: Degrees = dimensions
        self._columns: list[Degrees] = columns
        self.equations = [Equation((a,), (), column, 1) for a, column in enumerate(columns)]
        for row in zero_rows:
            self._project_out(row)
        if 2 ** len(self.equations) > _MOST_TERMS:
            raise TooLarge
        # For each set of equations: the sum of their degrees in each row, and then of their excesses.
        self._sums = np.zeros((1, len(dimensions) + 1), dtype=np.int8)
        for equation in self.equations:
            step = np.array([*equation.degrees, equation.excess], dtype=np.int8)
            self._sums = np.vstack([self._sums, self._sums + step])
        self._sets_within = cache(self._find_sets_within)
        self._polynomial = cache(self._draw_polynomial)

    def _project_out(self, row: int) -> None:
        linked = [equation for equation in self.equations if equation.degrees[row]]
        columns, rows, degrees, excesses = zip(*linked, strict=True)
        total = tuple(0 if r == row else sum(q) for r, q in enumerate(zip(*degrees, strict=True)))
        merged = Equation(
            sum(columns, ()), (*sum(rows, ()), row), total, sum(excesses) - self._dimensions[row]
        )
        self.equations = [*(equation for equation in self.equations if not equation.degrees[row]), merged]

    def terms(self, k: Sequence[int]) -> Terms:
        present = (1 << len(self._sums)) - 1
        for r, (n, x) in enumerate(zip(self._dimensions, k, strict=True)):
            if 0 < abs(x) <= n:
                present &= self._sets_within(r, x)
        sets = list(_bits(present))
        top = sum(n for n, x in zip(self._dimensions, k, strict=True) if x < 0)
        terms = {}
        for chosen, (*used, excess) in zip(sets, self._sums[sets].tolist(), strict=True):
            degrees = [
                x - q if x >= 0 else q - x - n - 1 for x, q, n in zip(k, used, self._dimensions, strict=True)
            ]
            terms[chosen] = Term(top - excess, degrees, math.prod(monomial_counts(self._dimensions, degrees)))
        return terms

    def _find_sets_within(self, row: int, charge: int) -> int:
        """The sets of equations for which this row has monomials, as the bits of one long number."""
        used = self._sums[:, row]
        within = used <= charge if charge > 0 else used > charge + self._dimensions[row]
        return int.from_bytes(np.packbits(within, bitorder="little").tobytes(), "little")

    def summands(self, terms: Terms) -> Iterator[Terms]:
        """The parts of the complex that no map connects."""
        steps = [1 << a for a, equation in enumerate(self.equations) if equation.excess == 1]
        unseen = set(terms)
        while unseen:
            reached = [unseen.pop()]
            for chosen in reached:
                neighbours = unseen.intersection([chosen ^ step for step in steps])
                unseen -= neighbours
                reached += neighbours
            yield {chosen: terms[chosen] for chosen in sorted(reached)}

    def rank(self, k: Sequence[int], terms: Terms, place: int, draw: int, most: int) -> int:
        """The rank, known to be at `most`, of the map from `place` to the next, for one draw of the equations."""
        sources, targets = _offsets(terms, place), _offsets(terms, place + 1)
        dual, blocks, entries = [x < 0 for x in k], [], 0
        for chosen, offset in sources.items():
            for position, a in enumerate(_bits(chosen)):
                if (smaller := chosen ^ 1 << a) in targets:
                    polynomial = self._polynomial(a, draw)
                    entries += min(terms[chosen].size, terms[smaller].size) * len(polynomial.coefficients)
                    if entries > _MOST_ENTRIES:
                        raise TooLarge
                    block = multiplication(self._dimensions, terms[chosen].degrees, polynomial.degrees, dual)
                    block[0] += offset
                    block[1] = polynomial.coefficients[block[1]] * (-1) ** position
                    block[2] += targets[smaller]
                    blocks.append(block)
        rows, values, columns = np.concatenate(blocks, axis=1)
        return rank(rows, columns, values, PRIMES[draw], most)

    def _draw_polynomial(self, a: int, draw: int) -> Polynomial:
        equation = self.equations[a]
        parts = [_random_polynomial(self._dimensions, self._columns[c], c, draw) for c in equation.columns]
        for row in equation.rows:
            linked = [part for part in parts if part.degrees[row]]
            degrees = [
                0 if r == row else sum(part.degrees[r] for part in linked)
                for r in range(len(self._dimensions))
            ]
            if math.prod(monomial_counts(self._dimensions, degrees)) > _MOST_COEFFICIENTS:
                raise TooLarge
            parts = [part for part in parts if not part.degrees[row]]
            parts.append(determinant(self._dimensions, linked, row, PRIMES[draw]))
        return parts[0]


@cache
def _random_polynomial(dimensions: Degrees, degrees: Degrees, column: int, draw: int) -> Polynomial:
    size = math.prod(monomial_counts(dimensions, degrees))
    coefficients: Integers = np.random.default_rng([column, draw]).integers(1, PRIMES[draw], size)
    return Polynomial(degrees, coefficients)


def _offsets(terms: Terms, place: int) -> dict[int, int]:
    """Where each term of this place begins in their common basis."""
    offsets, total = {}, 0
    for chosen, term in terms.items():
        if term.place == place:
            offsets[chosen] = total
            total += term.size
    return offsets


def _bits(number: int) -> Iterator[int]:
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest
