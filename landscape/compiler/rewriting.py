"""Passes over the circuit, and the bounds that stacking derives from it.

A pass replaces nodes by others of the same value that are quicker to compute. A bound says what a node can still
become when only some coordinates are known, which lets a search give up a branch early.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import groupby
from typing import TypeAlias

from branewalk.landscape.compiler.circuit import (
    Circuit,
    Node,
    fits_machine,
    linear_form,
    positions_of,
    reachable,
    support_of,
)
from branewalk.landscape.compiler.emitting import box, tabulate

_LARGEST_TABLE = 50_000  # entries, which still fit the processor's cache

Limits: TypeAlias = dict[tuple[Node, bool], Node]
"""For a coordinate, and whether it is from above: a bound in terms of known coordinates."""


def rewrite(
    circuit: Circuit, roots: Sequence[Node], rule: Callable[[Node, Node], Node], done: dict[Node, Node]
) -> list[Node]:
    """Apply `rule` to every node on its new arguments, and as it was. `done` keeps the results between calls."""
    for node in reachable((root for root in roots if root not in done), done):
        done[node] = rule(circuit.with_arguments(node, tuple(done[x] for x in node.arguments)), node)
    return [done[root] for root in roots]


def with_tables(circuit: Circuit, roots: Sequence[Node]) -> list[Node]:
    """Replace each gcd of a few small coordinates by a look-up, which is ten times as fast."""

    def rule(node: Node, original: Node) -> Node:
        if node.operation != "gcd":
            return node
        inputs = [circuit.coordinates[i] for i in positions_of(node.support)]
        if math.prod(x.high - x.low + 1 for x in inputs) > _LARGEST_TABLE:
            return node
        points = box([(x.low, x.high) for x in inputs])
        entries = tabulate([node], {x.data: points[:, i] for i, x in enumerate(inputs)}, len(points))
        index = circuit.difference(
            key(circuit, inputs), key(circuit, inputs, [circuit.constant(x.low) for x in inputs])
        )
        return circuit.lookup(tuple(entries[:, 0].tolist()), index)

    return rewrite(circuit, roots, rule, {})


def key(circuit: Circuit, coordinates: Sequence[Node], values: Sequence[Node] | None = None) -> Node:
    """One number that orders the values of these coordinates lexicographically."""
    terms, weight = [], 1
    for coordinate, value in zip(reversed(coordinates), reversed(values or coordinates), strict=True):
        terms.append((weight, value))
        weight *= coordinate.high - coordinate.low + 1
    return circuit.sum(terms)


class Stages:
    """The order in which a search comes to know the coordinates.

    `regroup` rewrites each long sum as the part known from earlier stages plus this stage's terms. The first part
    can then be carried along, and is not added up again.
    """

    def __init__(self, circuit: Circuit, units: Sequence[Sequence[int]]) -> None:
        self.circuit = circuit
        self.masks = [support_of(unit) for unit in units]
        self.of = cache(self._stages_of)
        self._regrouped: dict[Node, Node] = {}

    def _stages_of(self, support: int) -> tuple[int, ...]:
        return tuple(stage for stage, mask in enumerate(self.masks) if support & mask)

    def last(self, node: Node) -> int:
        return self.of(node.support)[-1] if node.support else -1

    def regroup(self, roots: Sequence[Node]) -> list[Node]:
        return rewrite(self.circuit, roots, self._regroup_sum, self._regrouped)

    def _regroup_sum(self, node: Node, original: Node) -> Node:
        if node.operation != "sum" or len(self.of(node.support)) == 1 or len(node.arguments) < 3:
            return node
        carried = self.circuit.zero
        for _, group in groupby(sorted(node.terms, key=lambda t: self.last(t[1])), lambda t: self.last(t[1])):
            terms = list(group)
            own = self.circuit.sum(t for t in terms if len(self.of(t[1].support)) == 1)
            mixed = [t for t in terms if len(self.of(t[1].support)) > 1]
            carried = self.circuit.sum([(1, carried), (1, own), *mixed])
        return self.circuit.scaled(carried, 1, node.data[1])


class Bounds:
    """Interval arithmetic as circuit nodes: what a node can still become once some coordinates are known."""

    def __init__(
        self, circuit: Circuit, known: int, through_products: bool, limits: Limits | None = None
    ) -> None:
        self.circuit = circuit
        self.known = known
        self.limits = limits or {}
        self.narrowed = known | sum({x.support for x, _ in self.limits})
        self.through_products = through_products
        self.low = cache(lambda node: self._bound(node, False))
        self.high = cache(lambda node: self._bound(node, True))

    def unavoidable(self, violations: Iterable[Node]) -> list[Node]:
        """Violations, in the known coordinates alone, that no value of the others can mend."""
        bounds = (self.circuit.max(self.low(violation), self.circuit.zero) for violation in violations)
        return [bound for bound in bounds if bound.support and fits_machine(bound)]

    def _bound(self, node: Node, upper: bool) -> Node:
        c = self.circuit
        if not node.support & ~self.known:
            return node
        same, opposite = (self.high, self.low) if upper else (self.low, self.high)
        if node.operation == "coordinate":
            return self.limits.get((node, upper), c.constant(node.high if upper else node.low))
        if node.support & self.narrowed:
            first = node.arguments[0]
            if node.operation == "sum":
                return c.sum([(k, same(x) if k > 0 else opposite(x)) for k, x in node.terms], node.data[1])
            if node.operation in ("min", "max"):
                return (c.min if node.operation == "min" else c.max)(*map(same, node.arguments))
            if node.operation == "abs":
                return c.max(same(first), c.scaled(opposite(first), -1), c.zero)
            if node.operation == "product" and self.through_products:
                return self._product_bound(node, upper)
        return c.constant(node.high if upper else node.low)

    def _product_bound(self, node: Node, upper: bool) -> Node:
        c, (a, b) = self.circuit, node.arguments
        base, exponent = _as_power(node)
        if exponent > 1:
            end = self.high(base) if upper else self.low(base)
            if exponent % 2 == 0:
                end = self.high(c.abs(base)) if upper else c.max(self.low(c.abs(base)), c.zero)
            bound = reduce(c.product, [end] * exponent)
        elif a.low >= 0 and b.low >= 0 and self.low(a).low >= 0 and self.low(b).low >= 0:
            bound = c.product(self.high(a), self.high(b)) if upper else c.product(self.low(a), self.low(b))
        else:
            corners = (
                c.product(x, y) for x in (self.low(a), self.high(a)) for y in (self.low(b), self.high(b))
            )
            bound = c.max(*corners) if upper else c.min(*corners)
        return c.min(bound, c.constant(node.high)) if upper else c.max(bound, c.constant(node.low))


def _as_power(node: Node) -> tuple[Node, int]:
    if node.operation == "product":
        (first, m), (second, n) = map(_as_power, node.arguments)
        if first is second:
            return first, m + n
    return node, 1


def order_limits(circuit: Circuit, violations: Iterable[Node], known: int) -> Limits:
    """Limits on unknown coordinates from chains such as `x <= y < z` that start at a known one."""
    steps = []
    for excess in (excess for violation in violations for excess in excesses(circuit, violation)):
        coefficients, gap = linear_form(excess)
        if sorted(coefficients.values()) == [-1, 1] and all(
            x.operation == "coordinate" for x in coefficients
        ):
            larger, smaller = sorted(coefficients, key=coefficients.__getitem__)
            steps += [(smaller, larger, gap, False), (larger, smaller, -gap, True)]
    limits: Limits = {}
    pending = [(x, x, upper) for x in circuit.coordinates if x.support & known for upper in (False, True)]
    for x, limit, upper in pending:
        for source, other, gap, direction in steps:
            if (
                source is x
                and direction == upper
                and not other.support & known
                and (other, upper) not in limits
            ):
                limits[other, upper] = circuit.scaled(limit, 1, gap)
                pending.append((other, limits[other, upper], upper))
    return limits


def solve_for(circuit: Circuit, x: Node, violations: Iterable[Node]) -> tuple[Node, Node, list[Node]]:
    """The range of coordinate `x` that the parts linear in it leave, and the violations still to test."""
    c = circuit
    lows, highs, rest = [c.constant(x.low)], [c.constant(x.high)], []
    for violation in violations:
        solved = [_limits(c, x, excess) for excess in excesses(c, violation)]
        for low, high in filter(None, solved):
            lows.append(low)
            highs.append(high)
        if not all(solved):
            rest.append(violation)
    return c.max(*lows), c.min(*highs), rest


def separate(circuit: Circuit, x: Node, violations: Iterable[Node]) -> tuple[Node, Node] | None:
    """Find an equality that can be written as `f(x) = g`, with g free of `x`, and return f and g."""
    for violation in violations:
        if violation.operation == "abs" and violation.support & x.support:
            coefficients, constant = linear_form(violation.arguments[0], x.support)
            own = circuit.sum((c, term) for term, c in coefficients.items() if term.support & x.support)
            rest = circuit.sum(
                ((-c, term) for term, c in coefficients.items() if not term.support & x.support), -constant
            )
            if own.support == x.support and fits_machine(own) and fits_machine(rest):
                return own, rest
    return None


def excesses(c: Circuit, node: Node) -> list[Node]:
    """Split a violation into inequalities `excess <= 0`, which all hold exactly where the violation is zero."""
    if node.high <= 0:
        return []
    if node.operation == "abs":
        return [node.arguments[0], c.scaled(node.arguments[0], -1)]
    is_total = (
        node.operation == "sum" and not node.data[1] and all(k > 0 and x.low >= 0 for k, x in node.terms)
    )
    if node.operation == "max" or is_total:
        return [excess for argument in node.arguments for excess in excesses(c, argument)]
    return [node]


def _limits(c: Circuit, x: Node, excess: Node) -> tuple[Node, Node] | None:
    """`excess <= 0` as a range of `x`, if it is linear in `x`."""
    line = _as_line(c, x, excess)
    if line is None:
        return None
    slope, offset = line
    reach = c.floordiv(c.scaled(offset, -1), c.max(c.abs(slope), c.one))
    flat = c.select(c.at_most_zero(offset), c.constant(x.high), c.constant(x.low - 1))
    low = c.select(c.at_most_zero(c.scaled(slope, -1)), c.constant(x.low), c.scaled(reach, -1))
    high = c.select(c.at_most_zero(slope), c.select(slope, flat, c.constant(x.high)), reach)
    return (low, high) if fits_machine(low) and fits_machine(high) else None


def _as_line(c: Circuit, x: Node, node: Node) -> tuple[Node, Node] | None:
    """`node` as `slope * x + offset`."""
    if not node.support & x.support:
        return c.zero, node
    if node is x:
        return c.one, c.zero
    if node.operation not in ("sum", "product"):
        return None
    lines = []
    for argument in node.arguments:
        if (line := _as_line(c, x, argument)) is None:
            return None
        lines.append(line)
    slopes, offsets = zip(*lines, strict=True)
    if node.operation == "sum":
        factors, constant = node.data
        return c.sum(zip(factors, slopes, strict=True)), c.sum(zip(factors, offsets, strict=True), constant)
    if c.zero not in slopes:
        return None
    return c.total([c.product(slopes[0], offsets[1]), c.product(slopes[1], offsets[0])]), c.product(*offsets)
