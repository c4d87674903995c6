"""What the frontier sees of a point: the numbers that the definition's own conditions compare with zero.

A violation is zero wherever its condition holds, so it hides how much room is left. The comparison inside it,
such as `left - right` for `left <= right`, tells that too.
"""

import zlib
from collections import Counter

import numpy as np

from branewalk.landscape.compiler.circuit import Circuit, Node, fits_machine, resting_value
from branewalk.landscape.compiler.emitting import tabulate
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.definition import Landscape

_MOST_COMPARISONS = 128  # Each costs a look-up for every point that is kept.
_SAMPLE, _SAMPLE_RADIUS = 32, 3  # Different formulas hardly ever agree on this many small points.


def named_comparisons(landscape: Landscape) -> dict[Node, int]:
    """Each condition's total violation and its comparisons, with a number that names their weights.

    Symmetric copies get the same number. It comes from the condition's name, so that it also means the same in
    a neighbouring landscape of a sweep.
    """
    circuit = landscape.derived(Lowering).circuit
    parts: dict[str, list[Node]] = {}
    names: dict[Node, str] = {}
    for each in landscape.derived(requirements):
        if each.role != "boundary":
            parts.setdefault(each.name, []).append(each.violation)
    for name, violations in parts.items():
        if len(violations) > 1 and fits_machine(total := circuit.total(violations)):
            names.setdefault(total, name)
    for each in landscape.derived(requirements):
        is_always_zero = each.role == "boundary" and each.violation.operation == "abs"
        for node in [] if is_always_zero or each.role == "implied" else _comparisons(circuit, each.violation):
            names.setdefault(node, each.name)
    nodes = [node for node in names if node.support][:_MOST_COMPARISONS]
    numbers: dict[Node, int] = {}
    ranks = Counter[str]()
    for node, first_copy in zip(nodes, _first_copies(landscape, nodes), strict=True):
        ranks[names[node]] += first_copy is node
        numbers[node] = numbers.get(first_copy, zlib.crc32(f"{names[node]} {ranks[names[node]]}".encode()))
    return numbers


def _comparisons(circuit: Circuit, violation: Node) -> list[Node]:
    arguments = violation.arguments
    if violation.operation == "abs":
        return [arguments[0]]
    if violation.operation == "max" and len(arguments) == 2 and circuit.zero in arguments:
        return [x for x in arguments if x is not circuit.zero]
    if violation.operation == "select" and not any(x.support for x in arguments[1:]):
        return _comparisons(circuit, arguments[0])
    if violation.operation in ("sum", "min") and all(
        x.low >= 0 and x.operation != "coordinate" for x in arguments
    ):
        return [node for x in arguments for node in _comparisons(circuit, x)]
    return [violation]


def _first_copies(landscape: Landscape, nodes: list[Node]) -> list[Node]:
    """For each node, the first of those that the symmetries turn it into, judged on a sample of points."""
    if not nodes or not landscape.generators:
        return nodes
    lows, highs = np.transpose(landscape.ranges)
    rest = [resting_value(x) for x in landscape.derived(Lowering).circuit.coordinates]
    offsets = np.random.default_rng(0).integers(-_SAMPLE_RADIUS, _SAMPLE_RADIUS + 1, (_SAMPLE, len(rest)))
    points = np.clip(rest + offsets, lows, highs)
    images = (points[:, each.source] * each.sign + each.offset for each in landscape.generators)
    rows = np.clip(np.concatenate([points, *images]), lows, highs)
    table = tabulate(nodes, dict(enumerate(rows.T)), len(rows)).T.reshape(len(nodes), -1, _SAMPLE)
    place = {values[0].tobytes(): n for n, values in enumerate(table)}
    firsts = np.arange(len(nodes))
    for n, values in enumerate(table):
        for image in values:
            pair = firsts[[n, place.get(image.tobytes(), n)]]
            firsts[firsts == pair.max()] = pair.min()
    return [nodes[n] for n in firsts]
