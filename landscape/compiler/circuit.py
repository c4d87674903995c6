"""The circuit: integer operations with proven bounds, from which all fast code is written.

A condition is a *violation*: a node that is never negative, and zero exactly where the condition holds. So
`and` is a sum, `or` is a minimum, and one interval arithmetic bounds values, rules out overflow and prunes.
"""

import math
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import attrgetter, or_
from typing import Any, Literal, TypeAlias

Operation: TypeAlias = Literal[
    "constant",  # data: the value
    "coordinate",  # data: its position
    "sum",  # data: (one coefficient for each argument, a constant)
    "product",  # of two arguments
    "abs",
    "min",
    "max",
    "gcd",
    "floordiv",  # Python's; the divisor is never zero
    "mod",  # likewise
    "gap",  # the distance from the argument to the nearest multiple of data
    "select",  # the second argument if the first is zero, else the third
    "lookup",  # data: the entries; the argument is always a valid index
    "opaque",  # data: a label. It stands for something irrational, and never fits the machine.
]

LARGEST = 2**62  # so that the sum or difference of two values still fits 64 bits
_NUMBER = attrgetter("number")


@dataclass(eq=False, slots=True)
class Node:
    """`support` has bit `i` set if the node depends on coordinate `i`. Arguments have smaller `number`s."""

    number: int
    operation: Operation
    arguments: tuple["Node", ...]
    data: Any
    low: int
    high: int
    support: int
    peak: int  # the largest magnitude on the way to it

    @property
    def magnitude(self) -> int:
        return max(-self.low, self.high)

    @property
    def terms(self) -> list[tuple[int, "Node"]]:
        """A sum's (coefficient, argument) pairs."""
        return list(zip(self.data[0], self.arguments, strict=True))

    def __repr__(self) -> str:
        return f"<{self.operation} {self.number} in {self.low}..{self.high}>"


def reachable(roots: Iterable[Node], excluded: Container[Node] = ()) -> list[Node]:
    """The roots and all they depend on, arguments first, without passing through `excluded`."""
    found = set(roots)
    pending = list(found)
    while pending:
        for node in pending.pop().arguments:
            if node not in found and node not in excluded:
                found.add(node)
                pending.append(node)
    return sorted(found, key=_NUMBER)


def operations_in(roots: Iterable[Node], excluded: Container[Node] = ()) -> int:
    """About how many instructions it takes to compute the roots, if those `excluded` are known."""
    return sum(len(node.arguments) for node in reachable(roots, excluded))


def resting_value(coordinate: Node) -> int:
    """The value nearest to zero."""
    return min(max(0, coordinate.low), coordinate.high)


def support_of(positions: Iterable[int]) -> int:
    return sum(1 << i for i in positions)


def positions_of(support: int) -> list[int]:
    return [i for i, bit in enumerate(reversed(bin(support))) if bit == "1"]


def fits_machine(root: Node) -> bool:
    """Whether no step on the way to `root`, the partial sums included, can overflow 64 bits."""
    return root.peak < LARGEST


def as_multiple(node: Node) -> tuple[int, Node, int]:
    """A node as `scale * core + offset`."""
    if node.operation == "sum" and len(node.arguments) == 1:
        return node.data[0][0], node.arguments[0], node.data[1]
    return 1, node, 0


def linear_form(node: Node, within: int = -1) -> tuple[dict[Node, int], int]:
    """A node as coefficients and a constant, opening nested sums that touch the coordinates `within`."""
    if node.operation == "constant":
        return {}, node.data
    if node.operation != "sum" or not node.support & within:
        return {node: 1}, 0
    coefficients: dict[Node, int] = {}
    constant = node.data[1]
    for factor, argument in node.terms:
        inner, offset = linear_form(argument, within)
        constant += factor * offset
        for term, coefficient in inner.items():
            coefficients[term] = coefficients.get(term, 0) + factor * coefficient
    return {term: c for term, c in coefficients.items() if c}, constant


class Circuit:
    """Builds nodes. Equal operations on equal arguments give the same node."""

    def __init__(self, ranges: Sequence[tuple[int, int]]) -> None:
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self._sums: dict[tuple[Any, ...], Node] = {}
        self.zero, self.one = self.constant(0), self.constant(1)
        self.coordinates = [self._add("coordinate", (), i, *ends, 1 << i) for i, ends in enumerate(ranges)]

    def constant(self, value: int) -> Node:
        return self._add("constant", (), value, value, value, 0)

    def sum(self, terms: Iterable[tuple[int, Node]], constant: int = 0) -> Node:
        """Common factor and constant stay outside, so that `x + y` and `8 - 2x - 2y` share their work."""
        merged: dict[Node, int] = {}
        for coefficient, node in terms:
            scale, core, offset = (0, node, node.low) if node.low == node.high else as_multiple(node)
            constant += coefficient * offset
            merged[core] = merged.get(core, 0) + coefficient * scale
        ordered = [(c, node) for node in _sorted(merged) if (c := merged[node])]
        if not ordered:
            return self.constant(constant)
        factor, core = ordered[0]
        if len(ordered) > 1:
            factor = math.gcd(*merged.values()) * (1 if factor > 0 else -1)
            core = self._sum(ordered if factor == 1 else [(c // factor, x) for c, x in ordered], 0)
        return core if (factor, constant) == (1, 0) else self._sum([(factor, core)], constant)

    def total(self, nodes: Iterable[Node]) -> Node:
        return self.sum((1, node) for node in nodes)

    def difference(self, a: Node, b: Node) -> Node:
        return self.sum([(1, a), (-1, b)])

    def scaled(self, node: Node, factor: int, constant: int = 0) -> Node:
        return self.sum([(factor, node)], constant)

    def product(self, a: Node, b: Node) -> Node:
        for factor, other in ((a, b), (b, a)):
            if factor.low == factor.high:
                return self.scaled(other, factor.low)
            scale, core, offset = as_multiple(factor)
            if scale != 1 and offset == 0:
                return self.scaled(self.product(core, other), scale)
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        low = max(0, min(corners)) if a is b else min(corners)
        return self._make("product", _sorted([a, b]), low, max(corners))

    def abs(self, node: Node) -> Node:
        if node.low >= 0 or node.high <= 0:
            return self.scaled(node, 1 if node.low >= 0 else -1)
        scale, core, offset = as_multiple(node)
        if scale != 1 and offset == 0:
            return self.scaled(self.abs(core), abs(scale))
        return self._make("abs", (node,), 0, node.magnitude)

    def min(self, *nodes: Node) -> Node:
        least = min(nodes, key=lambda node: node.high)
        rivals = _sorted({least, *(node for node in nodes if node.low < least.high)})
        return (
            least if len(rivals) == 1 else self._make("min", rivals, min(x.low for x in rivals), least.high)
        )

    def max(self, *nodes: Node) -> Node:
        most = max(nodes, key=lambda node: node.low)
        rivals = _sorted({most, *(node for node in nodes if node.high > most.low)})
        return most if len(rivals) == 1 else self._make("max", rivals, most.low, max(x.high for x in rivals))

    def gcd(self, *nodes: Node) -> Node:
        if all(node.low == node.high for node in nodes):
            return self.constant(math.gcd(*(node.low for node in nodes)))
        return self._make("gcd", _sorted(nodes), 0, max(node.magnitude for node in nodes))

    def floordiv(self, a: Node, b: Node) -> Node:
        if b is self.one:
            return a
        divisors = [d for d in (b.low, b.high, -1, 1) if d and b.low <= d <= b.high]
        corners = [x // d for x in (a.low, a.high) for d in divisors]
        return self._make("floordiv", (a, b), min(corners), max(corners))

    def mod(self, a: Node, b: Node) -> Node:
        if a.low == a.high and b.low == b.high:
            return self.constant(a.low % b.low)
        return self._make("mod", (a, b), min(0, b.low + 1), max(0, b.high - 1))

    def gap(self, node: Node, modulus: int) -> Node:
        coefficients, constant = linear_form(node)
        node = self.sum([(c, term) for term, c in coefficients.items() if c % modulus], constant % modulus)
        if node.low == node.high:
            return self.constant(min(node.low, modulus - node.low))
        return self._make("gap", (node, self.constant(modulus)), 0, modulus // 2, modulus)

    def select(self, test: Node, if_zero: Node, otherwise: Node) -> Node:
        if test is self.zero or if_zero is otherwise:
            return if_zero
        if not test.low <= 0 <= test.high:
            return otherwise
        low, high = min(if_zero.low, otherwise.low), max(if_zero.high, otherwise.high)
        return self._make("select", (test, if_zero, otherwise), low, high)

    def lookup(self, entries: tuple[int, ...], index: Node) -> Node:
        within = entries[index.low : index.high + 1]
        return self._make("lookup", (index,), min(within), max(within), entries)

    def opaque(self, label: Any, *arguments: Node) -> Node:
        support = reduce(or_, (x.support for x in arguments), 0)
        return self._add("opaque", arguments, label, 0, LARGEST, support)

    def with_arguments(self, node: Node, arguments: tuple[Node, ...]) -> Node:
        """The same operation on other nodes of equal value. It keeps its bounds, unless it simplifies."""
        operation, first = node.operation, arguments[0] if arguments else node
        if arguments == node.arguments:
            return node
        if operation == "sum":
            return self.sum(zip(node.data[0], arguments, strict=True), node.data[1])
        if operation == "gap":
            return self.gap(first, node.data)
        if operation != "abs" and all(x.support for x in arguments):
            return self._make(operation, arguments, node.low, node.high, node.data)
        if operation == "lookup":
            return self.lookup(node.data, self.clamped(first, node.arguments[0]))
        if operation in ("floordiv", "mod") and arguments[1] is self.zero:
            return self.zero
        rebuilt: Node = getattr(self, operation)(*arguments)
        return rebuilt

    def clamped(self, node: Node, like: Node) -> Node:
        """The node, forced into the bounds of another whatever its own bounds say."""
        if not node.support:
            return self.constant(min(max(node.low, like.low), like.high))
        raised = self._make("max", (node, self.constant(like.low)), like.low, max(node.high, like.high))
        return self._make("min", (raised, self.constant(like.high)), like.low, like.high)

    def at_most_zero(self, node: Node) -> Node:
        """The violation of `node <= 0`, in its natural unit."""
        scale, core, offset = as_multiple(node)
        return self.max(self.scaled(core, 1 if scale > 0 else -1, -(-offset // abs(scale))), self.zero)

    def equal_zero(self, node: Node) -> Node:
        """The violation of `node == 0`, in its natural unit."""
        scale, core, offset = as_multiple(node)
        return self.one if offset % scale else self.abs(self.scaled(core, 1, offset // scale))

    def not_zero(self, node: Node) -> Node:
        """The violation of `node != 0`, which also negates a violation."""
        return self.select(self.equal_zero(node), self.one, self.zero)

    def _sum(self, terms: list[tuple[int, Node]], constant: int) -> Node:
        """The commonest operation of planning, and mostly one that was asked for before."""
        if (key := (*terms, constant)) not in self._sums:
            low = high = constant
            for c, x in terms:
                low, high = (
                    (low + c * x.low, high + c * x.high) if c > 0 else (low + c * x.high, high + c * x.low)
                )
            coefficients, arguments = zip(*terms, strict=True)
            self._sums[key] = self._make("sum", arguments, low, high, (coefficients, constant))
        return self._sums[key]

    def _make(
        self, operation: Operation, arguments: tuple[Node, ...], low: int, high: int, data: Any = None
    ) -> Node:
        if low == high:
            return self.constant(low)
        return self._add(operation, arguments, data, low, high, reduce(or_, (x.support for x in arguments)))

    def _add(
        self, operation: Operation, arguments: tuple[Node, ...], data: Any, low: int, high: int, support: int
    ) -> Node:
        key = (operation, arguments, data, low, high)
        if key not in self._nodes:
            peak = max(-low, high, *(x.peak for x in arguments))
            if operation == "sum":
                parts = (abs(c) * x.magnitude for c, x in zip(data[0], arguments, strict=True))
                peak = max(peak, abs(data[1]) + sum(parts))
            self._nodes[key] = Node(len(self._nodes), operation, arguments, data, low, high, support, peak)
        return self._nodes[key]


def _sorted(nodes: Iterable[Node]) -> tuple[Node, ...]:
    return tuple(sorted(nodes, key=_NUMBER))
