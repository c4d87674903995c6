"""Reads the logic back out of a circuit, because CP-SAT reasons far better on that than on violations.

The claim "this violation is zero" becomes a tree of ands, ors and linear comparisons.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from sympy import primerange

from branewalk.landscape.compiler.circuit import Node, as_multiple

MAX_GCD = 1000  # each divisor up to this takes a variable


@dataclass(frozen=True)
class Between:
    """`low <= node <= high`, where None is no limit."""

    node: Node
    low: int | None
    high: int | None


@dataclass(frozen=True)
class Multiple:
    node: Node
    of: int


@dataclass(frozen=True, eq=False)
class Every:
    parts: tuple["Claim", ...]


@dataclass(frozen=True)
class Negation:
    part: Between | Multiple | Every


Claim: TypeAlias = bool | Between | Multiple | Every | Negation


def negation(claim: Claim) -> Claim:
    if isinstance(claim, bool):
        return not claim
    return claim.part if isinstance(claim, Negation) else Negation(claim)


def every(claims: Iterable[Claim]) -> Claim:
    parts = tuple(dict.fromkeys(claim for claim in claims if claim is not True))
    if False in parts:
        return False
    return Every(parts) if len(parts) > 1 else parts[0] if parts else True


def some(claims: Iterable[Claim]) -> Claim:
    return negation(every(map(negation, claims)))


def either(test: Claim, if_true: Claim, if_false: Claim) -> Claim:
    if isinstance(if_true, bool):
        return some([test, if_false]) if if_true else every([negation(test), if_false])
    return every([some([negation(test), if_true]), some([test, if_false])])


class Claims:
    """Makes claims about the nodes of one circuit. The same question gives the same claim."""

    def __init__(self) -> None:
        self.equals = cache(self._equals)
        self.at_most = cache(self._at_most)
        self.divides = cache(self._divides)

    def at_least(self, node: Node, value: int) -> Claim:
        return negation(self.at_most(node, value - 1))

    def _equals(self, node: Node, value: int) -> Claim:
        if not node.low < value < node.high:
            return every([self.at_least(node, value), self.at_most(node, value)])
        scale, core, offset = as_multiple(node)
        if core is not node:
            return (value - offset) % scale == 0 and self.equals(core, (value - offset) // scale)
        if node.operation == "select":
            test, *branches = node.arguments
            return either(self.equals(test, 0), *(self.equals(branch, value) for branch in branches))
        if node.operation == "abs":
            return some(self.equals(node.arguments[0], sign * value) for sign in (1, -1))
        if node.operation == "gcd" and value == 1 and node.high <= MAX_GCD:
            return every(negation(self.divides(prime, node)) for prime in primerange(max(2, node.high) + 1))
        return Between(node, value, value)

    def _at_most(self, node: Node, value: int) -> Claim:
        if not node.low <= value < node.high:
            return value >= node.high
        scale, core, offset = as_multiple(node)
        if core is not node:
            if scale > 0:
                return self.at_most(core, (value - offset) // scale)
            return self.at_least(core, -((value - offset) // -scale))
        arguments = node.arguments
        match node.operation:
            case "max":
                return every(self.at_most(x, value) for x in arguments)
            case "min":
                return some(self.at_most(x, value) for x in arguments)
            case "select":
                return either(self.equals(arguments[0], 0), *(self.at_most(x, value) for x in arguments[1:]))
            case "abs" | "gcd" if value == 0:
                return every(self.equals(x, 0) for x in arguments)
            case "abs":
                return every([self.at_least(arguments[0], -value), self.at_most(arguments[0], value)])
            case "gcd" if value == 1:
                return some([self.at_most(node, 0), self.equals(node, 1)])
            case "gap" if value == 0:
                return self.divides(node.data, arguments[0])
            case "sum" if value == node.low:
                terms = node.terms
                return every(self.at_most(x, x.low) if c > 0 else self.at_least(x, x.high) for c, x in terms)
        return Between(node, None, value)

    def _divides(self, divisor: int, node: Node) -> Claim:
        if node.operation == "gcd":
            return every(self.divides(divisor, x) for x in node.arguments)
        if node.low == node.high:
            return node.low % divisor == 0
        return self.equals(node, 0) if node.magnitude < divisor else Multiple(node, divisor)
