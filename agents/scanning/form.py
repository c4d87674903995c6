"""A sum of the circuit as a quadratic form, and the shape of the boxes in which it is scanned."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import cycle, product

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import Node, reachable
from branewalk.landscape.compiler.windows import Window, windows_of
from branewalk.landscape.definition import Landscape

GROUP_SIZE = 256
"""The values of each of a box's three groups. The table of two groups then fits the second-level cache."""
# Three values for each of many coordinates keep the form's values closer together than many for a few.
_LEAST_WIDTH = 3
_MOST_COORDINATES = 1000
# Any search soon gets through fewer points than this.
_FEWEST_POINTS = GROUP_SIZE**3


@dataclass(frozen=True)
class QuadraticForm:
    """The window's sum is `x @ square @ x + linear @ x + constant`, modulo 2^64."""

    window: Window
    square: Integers
    linear: Integers
    constant: int
    offsets: Integers
    """For each group, `GROUP_SIZE` rows of offsets. A box's points are its corner plus one row of each group."""


def quadratic_form(landscape: Landscape) -> QuadraticForm | str:
    """The form, or the reason why there is none. Get it as `landscape.derived(quadratic_form)`."""
    size = len(landscape.coordinates)
    if size > _MOST_COORDINATES or landscape.size < _FEWEST_POINTS:
        return f"it has more than {_MOST_COORDINATES:,} coordinates, or fewer than {_FEWEST_POINTS:,} points"
    for window in landscape.derived(windows_of):
        terms = None if window.is_equality else _monomials(window.sum)
        if terms and window.sum.support.bit_count() >= 3 and all(abs(c) < 2**63 for c in terms.values()):
            square, linear = np.zeros((size, size), dtype=np.int64), np.zeros(size, dtype=np.int64)
            for monomial, coefficient in terms.items():
                if monomial:
                    (square if len(monomial) == 2 else linear)[monomial] = coefficient
            weights = abs(square.astype(float)).diagonal() + abs(linear.astype(float))
            free = [i for i in np.argsort(weights, kind="stable").tolist() if window.sum.support >> i & 1]
            return QuadraticForm(window, square, linear, terms.get((), 0), _offsets(landscape, free))
    return "no narrow window or objective is a polynomial of degree one or two"


def _monomials(root: Node) -> dict[tuple[int, ...], int] | None:
    """The node multiplied out: each product of coordinates with its coefficient. None past degree two."""
    done: dict[Node, dict[tuple[int, ...], int]] = {}
    for node in reachable([root]):
        terms: Counter[tuple[int, ...]] = Counter()
        if node.operation == "coordinate":
            terms[node.data,] = 1
        elif node.operation == "sum":
            terms[()] = node.data[1]
            for factor, argument in node.terms:
                terms.update({monomial: factor * c for monomial, c in done[argument].items()})
        elif node.operation == "product" and sum(max(map(len, done[x])) for x in node.arguments) <= 2:
            for (first, a), (second, b) in product(*(done[x].items() for x in node.arguments)):
                terms[tuple(sorted(first + second))] += a * b
        else:
            return None
        done[node] = terms
    return done[root]


def _offsets(landscape: Landscape, free: list[int]) -> Integers:
    """Deal the coordinates out to three groups, and widen them while the groups have room."""
    widths = [high - low + 1 for low, high in landscape.ranges]
    groups: list[dict[int, int]] = [{}, {}, {}]
    for i, group in zip(free, cycle(groups), strict=False):
        if math.prod(group.values()) * min(widths[i], _LEAST_WIDTH) <= GROUP_SIZE:
            group[i] = min(widths[i], _LEAST_WIDTH)
    offsets = np.zeros((3, GROUP_SIZE, len(widths)), dtype=np.int64)
    for group, rows in zip(groups, offsets, strict=True):
        for i in list(group) * GROUP_SIZE:
            group[i] += (
                group[i] < widths[i] and math.prod(group.values()) // group[i] * (group[i] + 1) <= GROUP_SIZE
            )
        values = np.array(list(product(*map(range, group.values()))))
        rows[:, list(group)] = np.resize(values, (GROUP_SIZE, len(group)))
    return offsets
