"""Sums that must lie in a narrow window, as in `x**3 + y**3 == z` or "minimize `abs(x*a + y*b - 1)`"."""

from dataclasses import dataclass

from branewalk.landscape.compiler.circuit import Node, as_multiple
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.compiler.rewriting import excesses
from branewalk.landscape.compiler.scores import score_of
from branewalk.landscape.definition import Landscape

# A window that holds more than this share of its sum's range is met often enough by any search.
_WIDEST_SHARE = 1e-3


@dataclass(frozen=True)
class Window:
    """Every exit has `low <= sum <= high`.

    If the objective asks for the sum to be near the `centre`, the score grows from `least_score` by `slope` with
    each unit of distance from there. Otherwise the slope is zero.
    """

    sum: Node
    low: int
    high: int
    centre: int
    slope: int = 0
    least_score: int = 0

    @property
    def is_equality(self) -> bool:
        return self.low == self.high

    def reach(self, limit: int | None) -> int:
        """How far from the centre the sum can be at an exit whose score is at most `limit`."""
        whole = max(self.high - self.centre, self.centre - self.low)
        if limit is None or not self.slope:
            return whole
        return min(whole, -((self.least_score - limit) // self.slope))

    def within(self, reach: int) -> tuple[int, int]:
        """The part of the window that is at most `reach` from the centre."""
        return max(self.low, self.centre - reach), min(self.high, self.centre + reach)


def windows_of(landscape: Landscape) -> list[Window]:
    """The objective's window first, then the conditions' by how rarely they are met.

    Get it as `landscape.derived(windows_of)`.
    """
    ends = _ends(landscape)
    stated = [
        Window(node, low, high, (low + high) // 2)
        for node, (low, high) in ends.items()
        if low == high or 0 < high - low < _WIDEST_SHARE * (node.high - node.low)
    ]
    stated.sort(key=lambda window: (window.high - window.low + 1) / (window.sum.high - window.sum.low))
    score = landscape.derived(score_of)
    factor, size, least = as_multiple(score.node) if score else (0, None, 0)
    if size is None or factor < 0 or size.operation != "abs":
        return stated
    scale, node, offset = as_multiple(size.arguments[0])
    low, high = ends.get(node, (node.low, node.high))
    return [Window(node, low, high, -offset // scale, factor * abs(scale), least), *stated]


def _ends(landscape: Landscape) -> dict[Node, tuple[int, int]]:
    """For each sum that a condition bounds, the least and the greatest value that it has at an exit."""
    circuit = landscape.derived(Lowering).circuit
    pending = [x for each in landscape.derived(requirements) for x in excesses(circuit, each.violation)]
    ends: dict[Node, tuple[int, int]] = {}
    for excess in pending:
        scale, node, offset = as_multiple(excess)
        if node.operation == "abs" and scale > 0:
            pending += [circuit.scaled(node.arguments[0], each, offset) for each in (scale, -scale)]
        elif node.operation == "sum":
            low, high = ends.get(node, (node.low, node.high))
            bound = -offset // abs(scale)
            ends[node] = (low, min(high, bound)) if scale > 0 else (max(low, -bound), high)
    return ends
