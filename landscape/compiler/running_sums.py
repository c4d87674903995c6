"""Sums of one term for each coordinate, tabulated so that a move updates them at a fixed cost."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from branewalk.landscape.arrays import MANY_COORDINATES, Integers
from branewalk.landscape.compiler.circuit import Circuit, Node, linear_form, reachable, resting_value
from branewalk.landscape.compiler.emitting import tabulate

WIDEST_RANGE = 4096  # values of a coordinate, each of which takes a row of a table
_SHORTEST_SUM = 16  # terms; a shorter sum is computed as quickly as it is updated


def is_separable(circuit: Circuit, node: Node) -> bool:
    """Whether the node is a sum of terms that each depend on one coordinate of modest range."""
    inputs = {term: circuit.coordinates[term.support.bit_length() - 1] for term in linear_form(node)[0]}
    return all(term.support == x.support and x.high - x.low < WIDEST_RANGE for term, x in inputs.items())


def long_sums(circuit: Circuit, roots: Iterable[Node]) -> list[Node]:
    """The sums that are cheaper to update than to compute."""
    nodes = reachable(roots) if len(circuit.coordinates) >= MANY_COORDINATES else []
    sums = (node for node in nodes if node.operation == "sum" and len(node.arguments) >= _SHORTEST_SUM)
    return [node for node in sums if is_separable(circuit, node)]


class RunningSums:
    """`changes` has a row for each value of each coordinate: what it adds to each sum, over its resting value.

    A coordinate rests at the value nearest to zero. Its rows begin at `first_rows`, which is -1 if it has none.
    """

    def __init__(self, circuit: Circuit, sums: Sequence[Node]) -> None:
        self.rest = np.array([resting_value(x) for x in circuit.coordinates], dtype=np.int64)
        forms = [linear_form(node) for node in sums]
        self.at_rest: Integers = np.array([constant for _, constant in forms], dtype=np.int64)
        terms: dict[int, list[tuple[int, int, Node]]] = {}
        for column, (coefficients, _) in enumerate(forms):
            for term, coefficient in coefficients.items():
                terms.setdefault(term.support.bit_length() - 1, []).append((column, coefficient, term))
        inputs = [circuit.coordinates[i] for i in terms]
        starts = [0, *accumulate(x.high - x.low + 1 for x in inputs)]
        self.first_rows = np.full(len(self.rest), -1, dtype=np.int64)
        self.changes = np.zeros((starts[-1], len(sums)), dtype=np.int64)
        for start, x, own in zip(starts, inputs, terms.values(), strict=False):
            self.first_rows[x.data] = start
            values = np.arange(x.low, x.high + 1)
            distinct = list(dict.fromkeys(term for _, _, term in own))
            factors = np.zeros((len(distinct), len(sums)), dtype=np.int64)
            for column, coefficient, term in own:
                factors[distinct.index(term), column] = coefficient
            added = (
                values[:, None] if distinct == [x] else tabulate(distinct, {x.data: values}, len(values))
            ) @ factors
            resting = added[self.rest[x.data] - x.low]
            self.changes[start : start + len(values)] = added - resting
            self.at_rest += resting
