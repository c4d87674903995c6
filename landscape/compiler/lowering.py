"""From sympy to the circuit: denominators cleared, conditions turned into violations."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Literal, NamedTuple

import sympy
from sympy.core.relational import Relational

from branewalk.landscape.compiler.circuit import Circuit, Node
from branewalk.landscape.compiler.rounding import Rounded, relaxed, rounded
from branewalk.landscape.conditions import Role
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas import sympy_functions as functions
from branewalk.landscape.formulas.sympy_functions import (
    CONJUNCTIONS,
    DISJUNCTIONS,
    Expression,
    parts_in_order,
)
from branewalk.landscape.formulas.vocabulary import MAX_EXPONENT

_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Value(NamedTuple):
    """`top / bottom`, with `bottom` positive, wherever `undefined` is zero."""

    top: Node
    bottom: Node
    undefined: Node


@dataclass(frozen=True)
class Requirement:
    """One part of a condition. Every exit has a `violation` of zero."""

    name: str
    role: Role | Literal["implied"]
    violation: Node


class Lowering:
    """The circuit of one landscape. Get it as `landscape.derived(Lowering)`."""

    def __init__(self, landscape: Landscape) -> None:
        self.landscape = landscape
        self.circuit = Circuit(landscape.ranges)
        nodes = zip(landscape.coordinates, self.circuit.coordinates, strict=True)
        self._values = {symbol: self._whole(node) for symbol, node in nodes}
        self._conditions: dict[tuple[Expression, bool], tuple[Node, Node]] = {}
        self._irrational: dict[Expression, bool] = {}
        for symbol, formula in landscape.definitions.items():
            self._values[symbol], self._irrational[symbol] = self.value(formula), self.is_irrational(formula)

    def requirements(self) -> list[Requirement]:
        """What a search follows: each condition or its guide, then the implied facts."""
        found: dict[Node, Requirement] = {}
        for condition in self.landscape.conditions:
            formula = condition.formula if condition.guide is None else condition.guide
            for part in [] if formula is None else self.machine_parts(formula):
                if condition.role == "boundary" or part not in found:
                    found[part] = Requirement(condition.name, condition.role, part)
        for name, formula in self.landscape.implications.items():
            for part in self.machine_parts(formula):
                found.setdefault(part, Requirement(name, "implied", part))
        return list(found.values())

    def machine_parts(self, condition: Expression) -> list[Node]:
        """Violations that fit 64 bits, and are zero wherever the condition holds.

        A part that would overflow is loosened, and an irrational one is left to the exact check.
        """
        loosened = (node for part in self.parts(condition) for node in relaxed(self.circuit, part))
        return [node for node in loosened if node is not self.circuit.zero]

    def rounded(self, formula: Expression) -> Rounded | None:
        """The formula within 64 bits. None if it is irrational, or its denominator varies."""
        value = self.value(formula)
        if self.is_irrational(formula) or value.bottom.support:
            return None
        near = rounded(self.circuit, value.top)
        return near and near._replace(unit=near.unit / value.bottom.low)

    def is_irrational(self, formula: Expression) -> bool:
        """Whether a root, an exponential, a logarithm or pi occurs in it, or in a definition that it uses."""
        if formula not in self._irrational:
            parts = (
                [self.landscape.definitions[formula]]
                if formula in self.landscape.definitions
                else formula.args
            )
            self._irrational[formula] = isinstance(formula, functions.IRRATIONAL) or any(
                map(self.is_irrational, parts)
            )
        return self._irrational[formula]

    def parts(self, condition: Expression) -> list[Node]:
        """Violations that are all zero exactly where the condition is defined and holds."""
        if isinstance(condition, CONJUNCTIONS):
            return [part for argument in condition.args for part in self.parts(argument)]
        return [node for node in self._condition(condition, True) if node is not self.circuit.zero]

    def integer(self, formula: Expression) -> tuple[Node, Node]:
        """A formula's value, and a violation that is zero where that is defined and an integer."""
        return self._integer(self.value(formula))

    def value(self, formula: Expression) -> Value:
        if formula not in self._values:
            self._values[formula] = self._lower(formula)
        return self._values[formula]

    def _whole(self, node: Node) -> Value:
        return Value(node, self.circuit.one, self.circuit.zero)

    def _lower(self, formula: Expression) -> Value:
        c = self.circuit
        if formula.is_Rational:
            return Value(c.constant(formula.p), c.constant(formula.q), c.zero)
        if self.is_irrational(formula):
            return Value(self._opaque("value", formula), c.one, self._opaque("undefined", formula))
        if isinstance(formula, functions.where):
            test, undefined = self._condition(formula.args[0], True)
            chosen = self._select(test, self.value(formula.args[1]), self.value(formula.args[2]))
            return chosen._replace(undefined=c.total([undefined, chosen.undefined]))
        if isinstance(formula, functions.lookup):
            entries = formula.args[0].entries
            index, undefined = self.integer(formula.args[1])
            inside = c.max(c.zero, c.min(index, c.constant(len(entries) - 1)))
            outside = [
                c.at_most_zero(c.scaled(index, -1)),
                c.at_most_zero(c.scaled(index, 1, 1 - len(entries))),
            ]
            return Value(c.lookup(entries or (0,), inside), c.one, c.total([undefined, *outside]))
        operands = [self.value(argument) for argument in formula.args]
        result = self._operation(formula, [x._replace(undefined=c.zero) for x in operands])
        return result._replace(undefined=c.total(dict.fromkeys(x.undefined for x in [result, *operands])))

    def _opaque(self, aspect: str, formula: Expression) -> Node:
        """A node that stands for an irrational formula. It is never computed; proofs of symmetry compare it."""
        c, parts = self.circuit, []
        for part in formula.args:
            if isinstance(part, functions.Table):
                parts.append(c.opaque(part.entries))
            else:
                nodes = self.value(part) if isinstance(part, sympy.Expr) else self._condition(part, True)
                parts.append(c.opaque("operand", *nodes))
        in_any_order = isinstance(formula, (sympy.Add, sympy.Mul, sympy.Max, sympy.Min))
        return c.opaque((aspect, type(formula).__name__), *([c.total(parts)] if in_any_order else parts))

    def _operation(self, formula: Expression, operands: list[Value]) -> Value:
        c = self.circuit
        first = operands[0]
        if formula.is_Mul:
            return reduce(self._times, operands)
        if formula.is_Pow:
            return self._power(*operands)
        if isinstance(formula, functions.divide):
            return self._times(first, self._reciprocal(operands[1]))
        if isinstance(formula, functions.gcd):
            integers, fractional = zip(*map(self._integer, operands), strict=True)
            return Value(c.gcd(*integers), c.one, c.total(fractional))
        if isinstance(formula, sympy.Abs):
            return first._replace(top=c.abs(first.top))
        if isinstance(formula, sympy.sign):
            return self._whole(c.max(c.constant(-1), c.min(first.top, c.one)))
        if isinstance(formula, sympy.floor):
            return self._whole(c.floordiv(first.top, first.bottom))
        if isinstance(formula, sympy.ceiling):
            return self._whole(c.scaled(c.floordiv(c.scaled(first.top, -1), first.bottom), -1))
        tops, bottom = self._over_one_denominator(operands)
        if isinstance(formula, functions.mod):
            return Value(c.mod(tops[0], c.select(tops[1], c.one, tops[1])), bottom, c.not_zero(tops[1]))
        top = (
            c.total(tops)
            if formula.is_Add
            else c.max(*tops)
            if isinstance(formula, sympy.Max)
            else c.min(*tops)
        )
        return Value(top, bottom, c.zero)

    def _over_one_denominator(self, values: list[Value]) -> tuple[list[Node], Node]:
        c = self.circuit
        multiple = math.lcm(*(x.bottom.low for x in values if not x.bottom.support))
        varying = list(dict.fromkeys(x.bottom for x in values if x.bottom.support))
        tops = []
        for x in values:
            top = c.scaled(x.top, multiple if x.bottom.support else multiple // x.bottom.low)
            tops.append(reduce(c.product, (other for other in varying if other is not x.bottom), top))
        return tops, reduce(c.product, varying, c.constant(multiple))

    def _times(self, a: Value, b: Value) -> Value:
        c = self.circuit
        return Value(
            c.product(a.top, b.top), c.product(a.bottom, b.bottom), c.total([a.undefined, b.undefined])
        )

    def _reciprocal(self, x: Value) -> Value:
        c = self.circuit
        top = c.select(c.at_most_zero(x.top), c.scaled(x.bottom, -1), x.bottom)
        return Value(top, c.max(c.abs(x.top), c.one), c.total([x.undefined, c.not_zero(x.top)]))

    def _select(self, test: Node, if_zero: Value, otherwise: Value) -> Value:
        return Value(*(self.circuit.select(test, a, b) for a, b in zip(if_zero, otherwise, strict=True)))

    def _integer(self, x: Value) -> tuple[Node, Node]:
        c = self.circuit
        return c.floordiv(x.top, x.bottom), c.total([x.undefined, c.mod(x.top, x.bottom)])

    def _power(self, base: Value, exponent: Value) -> Value:
        c = self.circuit
        times, fractional = self._integer(exponent)
        if base.top is c.constant(-1) and base.bottom is c.one:
            return Value(c.scaled(c.gap(times, 2), -2, 1), c.one, fractional)
        if times.magnitude > MAX_EXPONENT:
            raise InputError(f"an exponent can reach {times.magnitude:,}; the limit is {MAX_EXPONENT}")
        result = self._fixed_power(base, times.low)
        for n in range(times.low + 1, times.high + 1):
            result = self._select(c.scaled(times, 1, -n), self._fixed_power(base, n), result)
        return result._replace(undefined=c.total([result.undefined, fractional]))

    def _fixed_power(self, base: Value, times: int) -> Value:
        if times < 0:
            return self._reciprocal(self._fixed_power(base, -times))
        if times == 0:
            return self._whole(self.circuit.one)
        half = self._fixed_power(base, times // 2)
        square = self._times(half, half)
        return self._times(square, base) if times % 2 else square

    def _condition(self, formula: Expression, wanted: bool) -> tuple[Node, Node]:
        """The violation of "the formula's truth is `wanted`", and where the formula is undefined."""
        if (formula, wanted) not in self._conditions:
            self._conditions[formula, wanted] = self._lower_condition(formula, wanted)
        return self._conditions[formula, wanted]

    def _lower_condition(self, formula: Expression, wanted: bool) -> tuple[Node, Node]:
        c = self.circuit
        if isinstance(formula, sympy.Not):
            return self._condition(formula.args[0], not wanted)
        if isinstance(formula, functions.fails):
            violation, undefined = self._condition(formula.args[0], not wanted)
            return c.min(violation, c.not_zero(undefined)) if wanted else c.total(
                [violation, undefined]
            ), c.zero
        if isinstance(formula, Relational):
            return self._comparison(formula, formula.rel_op if wanted else _OPPOSITE[formula.rel_op])
        if not isinstance(formula, (*CONJUNCTIONS, *DISJUNCTIONS)):
            return c.zero if bool(formula) == wanted else c.one, c.zero
        needs_all = isinstance(formula, CONJUNCTIONS) == wanted
        parts = [self._condition(part, wanted) for part in parts_in_order(formula)]
        undefined = c.zero
        for violation, broken in reversed(parts):
            later = (
                c.select(violation, undefined, c.zero)
                if needs_all
                else c.select(violation, c.zero, undefined)
            )
            undefined = c.total([broken, later])
        violations = [violation for violation, _ in parts]
        return c.total(violations) if needs_all else c.min(*violations or [c.one]), undefined

    def _comparison(self, formula: Expression, operator: str) -> tuple[Node, Node]:
        c = self.circuit
        if self.is_irrational(formula):
            return self._opaque(operator, formula), self._opaque("undefined", formula)
        sides = [self.value(side) for side in formula.args]
        undefined = c.total(side.undefined for side in sides)
        excess = c.difference(*self._over_one_denominator(sides)[0])
        if operator in ("==", "!="):
            if excess.operation == "mod" and not excess.arguments[1].support:
                excess = c.gap(excess.arguments[0], abs(excess.arguments[1].low))
            return c.equal_zero(excess) if operator == "==" else c.not_zero(excess), undefined
        strict = int(operator in ("<", ">"))
        return c.at_most_zero(c.scaled(excess, 1 if "<" in operator else -1, strict)), undefined


def overflow_error(place: str) -> InputError:
    return InputError(
        f"{place} can overflow 64-bit integers within the coordinates' ranges, or is irrational. "
        "Narrow the ranges, or use shorter numbers."
    )


def requirements(landscape: Landscape) -> list[Requirement]:
    """Get it as `landscape.derived(requirements)`."""
    return landscape.derived(Lowering).requirements()
