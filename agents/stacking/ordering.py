"""The order in which stacking places coordinates, and the symmetric copies that it may skip in that order."""

import math
from collections.abc import Mapping, Sequence

from branewalk.landscape.compiler.circuit import Circuit, Node, fits_machine, support_of
from branewalk.landscape.compiler.rewriting import key
from branewalk.landscape.symmetry.group import Cell
from branewalk.landscape.symmetry.maps import Symmetry

_EQUALITY_WEIGHT = 8  # an equality rules out far more than an inequality does
_MOST_COMPARED = 8  # coordinates; ties beyond them are too rare to be worth a test


def placing_order(sizes: Mapping[Cell, int], violations: Sequence[Node]) -> list[Cell]:
    """The order of the levels. Each is the block or coordinate that helps to decide most conditions, for its size."""
    masks = {unit: support_of(unit) for unit in sizes}
    undecided = [
        (
            _EQUALITY_WEIGHT if node.operation == "abs" else 1,
            {u for u, mask in masks.items() if mask & node.support},
        )
        for node in violations
    ]
    undecided = [(weight, units) for weight, units in undecided if len(units) > 1]
    order: list[Cell] = []
    while len(order) < len(sizes):
        scores = {unit: 1e-9 for unit in sizes if unit not in order}
        for weight, units in undecided:
            for unit in units:
                scores[unit] += weight / len(units) ** 2
        order.append(max(scores, key=lambda unit: round(scores[unit] / math.log(sizes[unit] + 1.01), 12)))
        for _, units in undecided:
            units.discard(order[-1])
    return order


def not_above_image(circuit: Circuit, symmetry: Symmetry, sequence: Sequence[int]) -> Node:
    """A violation that is zero if a point, read in `sequence`, is lexicographically at most its image.

    The least point of a class meets this for every symmetry at once, as long as all use one sequence. Only the
    first few moved coordinates are compared, which skips fewer copies and loses nothing.
    """
    moved, compared = set(symmetry.moved()), list[int]()
    violation = circuit.zero
    for i in sequence:
        j = symmetry.source[i]
        if i not in moved or (
            j in compared and symmetry.source[j] == i and symmetry.sign[i] == symmetry.sign[j]
        ):
            continue
        compared.append(i)
        own = [circuit.coordinates[k] for k in compared]
        images = [
            circuit.scaled(circuit.coordinates[symmetry.source[k]], symmetry.sign[k], symmetry.offset[k])
            for k in compared
        ]
        longer = circuit.at_most_zero(circuit.difference(key(circuit, own), key(circuit, own, images)))
        if len(compared) > _MOST_COMPARED or not fits_machine(longer):
            break
        violation = longer
    return violation
