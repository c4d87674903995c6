"""Nodes as CP-SAT variables, and claims as its constraints.

Every variable that is no coordinate is a function of the coordinates. So each point is one solution, and a
condition that is given up halfway leaves nothing behind that could lose one.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from ortools.sat.python import cp_model

from branewalk.landscape.compiler.circuit import LARGEST, Node, as_multiple, reachable
from branewalk.landscape.cpsat.claims import (
    MAX_GCD,
    Between,
    Claim,
    Claims,
    Every,
    Multiple,
    Negation,
    negation,
)
from branewalk.landscape.errors import InputError

Linear: TypeAlias = Any
"""An integer, or a linear expression in CP-SAT's variables."""
Literal: TypeAlias = Any
Domain: Any = cp_model.Domain

MAX_VALUE = 2**53  # CP-SAT uses floats in places, which are exact up to here
_MAX_LISTED_VALUES = 200  # a longer table slows the solver more than it prunes


class Untranslatable(Exception):
    """CP-SAT cannot hold this part of a condition."""


class Translation:
    def __init__(self, ranges: Sequence[tuple[int, int]]) -> None:
        self.model = cp_model.CpModel()
        self.claims = Claims()
        self._room = LARGEST  # CP-SAT wants the sum of all its variables' ranges to fit 64 bits
        self._values: dict[Node, Linear] = {}
        self._literals: dict[Claim, Literal] = {}
        self._required: set[Claim] = set()
        try:
            self.coordinates = [self._variable(low, high) for low, high in ranges]
        except Untranslatable:
            raise InputError("the ranges are too wide for CP-SAT; narrow them to below 2**53") from None

    def require(self, claim: Claim) -> None:
        if claim is True or claim in self._required:
            return
        if isinstance(claim, Every):
            for part in claim.parts:
                self.require(part)
        elif isinstance(claim, (Between, Multiple)):
            self.model.add_linear_expression_in_domain(*self._membership(claim))
        elif isinstance(claim, Negation) and isinstance(claim.part, (Between, Multiple)):
            value, domain = self._membership(claim.part)
            self.model.add_linear_expression_in_domain(value, domain.complement())
        else:
            self.model.add_bool_or([self.literal(option) for option in _options(claim)])
        self._required.add(claim)

    def literal(self, claim: Claim) -> Literal:
        """A Boolean variable that is true exactly where the claim is."""
        if isinstance(claim, bool):
            return self.model.new_constant(int(claim))
        if isinstance(claim, Negation):
            return ~self.literal(claim.part)
        if claim not in self._literals:
            if isinstance(claim, Every):
                self._literals[claim] = self.conjunction([self.literal(part) for part in claim.parts])
            else:
                self._literals[claim] = self.within(*self._membership(claim))
        return self._literals[claim]

    def conjunction(self, literals: list[Literal]) -> Literal:
        result = self.model.new_bool_var("")
        self.model.add_bool_and(literals).only_enforce_if(result)
        self.model.add_bool_or([result, *(~literal for literal in literals)])
        return result

    def within(self, value: Linear, domain: Domain) -> Literal:
        result = self.model.new_bool_var("")
        self.model.add_linear_expression_in_domain(value, domain).only_enforce_if(result)
        self.model.add_linear_expression_in_domain(value, domain.complement()).only_enforce_if(~result)
        return result

    def value(self, node: Node) -> Linear:
        """The node as a constant, or as a multiple of one variable plus a constant."""
        if node.magnitude > MAX_VALUE:
            raise Untranslatable
        if node not in self._values:
            self._values[node] = self._translate(node)
        return self._values[node]

    def _membership(self, claim: Between | Multiple) -> tuple[Linear, Domain]:
        node = claim.node
        if isinstance(claim, Between):
            value = self._sum(node) if node.operation == "sum" else self.value(node)
            low = cp_model.INT_MIN if claim.low is None else claim.low
            return value, Domain(low, cp_model.INT_MAX if claim.high is None else claim.high)
        multiples = range(-(-node.low // claim.of) * claim.of, node.high + 1, claim.of)
        if len(multiples) <= _MAX_LISTED_VALUES:
            return self.value(node), Domain.from_values(list(multiples))
        return self._divide(node, claim.of, claim.of, claim.of)[1], Domain(0, 0)

    def _variable(self, low: int, high: int) -> Linear:
        if max(-low, high) > min(MAX_VALUE, self._room // 2):
            raise Untranslatable
        self._room -= max(-low, high, high - low)
        return self.model.new_int_var(low, high, "")

    def _sum(self, node: Node) -> Linear:
        if sum(abs(c) * x.magnitude for c, x in node.terms) + abs(node.data[1]) > 64 * MAX_VALUE:
            raise Untranslatable
        values = [self.value(x) for x in node.arguments]
        return cp_model.LinearExpr.weighted_sum(values, node.data[0]) + node.data[1]

    def _translate(self, node: Node) -> Linear:
        if node.operation == "constant":
            return node.data
        if node.operation == "coordinate":
            return self.coordinates[node.data]
        if as_multiple(node)[1] is not node:
            return self._sum(node)
        if node.operation in ("floordiv", "mod", "gap"):
            a, b = node.arguments
            quotient, remainder = self._divide(a, self.value(b), b.low, b.high)
            if node.operation != "gap":
                return quotient if node.operation == "floordiv" else remainder
            return self._computed(node, self.model.add_min_equality, [remainder, node.data - remainder])
        if node.operation == "product" and (tabulated := self._tabulated(node)) is not None:
            return tabulated
        if node.operation == "select":
            return self._select(node)
        if node.operation == "gcd":
            return self._gcd(node)
        if node.operation == "sum":
            return self._computed(
                node, lambda result, total: self.model.add(result == total), self._sum(node)
            )
        values = [self.value(x) for x in node.arguments]
        if node.operation == "lookup":
            return self._entry(node, node.data, values[0])
        if node.operation == "abs":
            return self._computed(node, self.model.add_abs_equality, values[0])
        constraints = {
            "product": self.model.add_multiplication_equality,
            "min": self.model.add_min_equality,
            "max": self.model.add_max_equality,
        }
        return self._computed(node, constraints[node.operation], values)

    def _computed(self, node: Node, constrain: Any, operands: Any) -> Linear:
        result = self._variable(node.low, node.high)
        constrain(result, operands)
        return result

    def _select(self, node: Node) -> Linear:
        test = self.literal(self.claims.equals(node.arguments[0], 0))
        if_zero, otherwise = (self.value(x) for x in node.arguments[1:])
        if isinstance(if_zero, int) and isinstance(otherwise, int):
            return otherwise + (if_zero - otherwise) * test
        result = self._variable(node.low, node.high)
        self.model.add(result == if_zero).only_enforce_if(test)
        self.model.add(result == otherwise).only_enforce_if(~test)
        return result

    def _entry(self, node: Node, entries: Sequence[int], index: Linear) -> Linear:
        result = self._variable(node.low, node.high)
        self.model.add_element(index, entries, result)
        return result

    def _tabulated(self, node: Node) -> Linear | None:
        """A polynomial in one small coordinate, as a table. CP-SAT prunes that better than a product."""
        if node.support.bit_count() > 1:
            return None
        x, *steps = reachable([node])
        if x.high - x.low > _MAX_LISTED_VALUES or any(s.operation not in ("sum", "product") for s in steps):
            return None
        entries = []
        for value in range(x.low, x.high + 1):
            known = {x: value}
            for step in steps:
                if step.operation == "sum":
                    known[step] = step.data[1] + sum(c * known[term] for c, term in step.terms)
                else:
                    known[step] = known[step.arguments[0]] * known[step.arguments[1]]
            entries.append(known[node])
        return self._entry(node, entries, self.value(x) - x.low)

    def _gcd(self, node: Node) -> Linear:
        """The largest divisor of all the arguments, or 0 if they all vanish."""
        if node.high > MAX_GCD:
            raise Untranslatable
        nonzero = self.literal(negation(self.claims.equals(node, 0)))
        divisors = [
            d * self.conjunction([nonzero, self.literal(self.claims.divides(d, node))])
            for d in range(2, node.high + 1)
        ]
        return self._computed(node, self.model.add_max_equality, [1 * nonzero, *divisors])

    def _divide(self, a: Node, divisor: Linear, low: int, high: int) -> tuple[Linear, Linear]:
        """Python's quotient and remainder. CP-SAT's own division rounds towards zero."""
        model, dividend, largest = self.model, self.value(a), max(-low, high)
        if a.magnitude + largest > min(MAX_VALUE, self._room // 16):
            raise Untranslatable
        reach = a.magnitude // max(1, low, -high) + 1
        quotient = self._variable(-reach, reach)
        remainder = self._variable(min(0, low + 1), max(0, high - 1))
        if low == high:
            model.add(dividend == low * quotient + remainder)
            return quotient, remainder
        multiple = self._variable(-a.magnitude - largest, a.magnitude + largest)
        model.add_multiplication_equality(multiple, [divisor, quotient])
        model.add(dividend == multiple + remainder)
        positive = self.within(divisor, Domain(1, cp_model.INT_MAX))
        for sign, case in ((1, positive), (-1, ~positive)):
            model.add(sign * remainder >= 0).only_enforce_if(case)
            model.add(sign * remainder < sign * divisor).only_enforce_if(case)
        return quotient, remainder


def _options(claim: Claim) -> list[Claim]:
    """The claim as a clause: one of these must hold."""
    if isinstance(claim, Negation) and isinstance(claim.part, Every):
        return [negation(part) for part in claim.part.parts]
    return [claim]
