"""Formulas as programs of 64-bit operations, with which the exact check takes many points at once.

Each operation of a formula is carried out as it is stated. A value is a numerator over a constant denominator,
and carries a bound on its size. A formula whose bound passes 64 bits, or that could be undefined, is left to
Python's own integers, and so is a batch of points at one of which a remainder's divisor is zero. None of
this is shared with the compiler, whose rewriting and pruning it checks.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import sympy
from sympy.core.relational import Relational

from branewalk.landscape.arrays import Integers
from branewalk.landscape.exact import register_machine as machine
from branewalk.landscape.formulas import sympy_functions as functions
from branewalk.landscape.formulas.sympy_functions import Expression

if TYPE_CHECKING:
    from branewalk.landscape.definition import Landscape

_LARGEST = 2**63 - 1


class Term(NamedTuple):
    """The numerator is in `register`, and no larger than `bound`. A condition is 1 if it holds, and else 0."""

    register: int
    bound: int
    denominator: int = 1


class _LeftToPython(Exception):
    pass


class ArrayFormulas:
    """Get it as `landscape.derived(ArrayFormulas)`. The points must lie within the ranges."""

    def __init__(self, landscape: "Landscape") -> None:
        self._landscape = landscape
        self._registers: dict[tuple[int, int, int, int], int] = {}
        self._terms: dict[Expression, Term | None] = {}
        self._programs: dict[tuple[Term, ...], tuple[Integers, Integers]] = {}
        self._zero, self._one = self._constant(0), self._constant(1)

    def term(self, formula: Expression) -> Term | None:
        """None if 64-bit integers cannot be trusted with it."""
        if formula not in self._terms:
            try:
                self._terms[formula] = self._build(formula)
            except (_LeftToPython, RecursionError):
                self._terms[formula] = None
        return self._terms[formula]

    def numerators(self, terms: tuple[Term, ...], points: Integers) -> Integers | None:
        """A row for each point, and a column for each term. None if one may be undefined at some point."""
        if terms not in self._programs:
            rows, wanted = list(self._registers), [term.register for term in terms]
            needed = {self._zero.register, *wanted}
            for register in reversed(range(len(rows))):
                needed.update(rows[register][1:3] if register in needed else ())
            kept = sorted(needed)
            program = np.array([rows[register] for register in kept], dtype=np.int64)
            program[:, 1:3] = np.searchsorted(kept, program[:, 1:3])
            self._programs[terms] = program, np.searchsorted(kept, wanted)
        return machine.run_program(*self._programs[terms], points)

    def _part(self, formula: Expression) -> Term:
        if (term := self.term(formula)) is None:
            raise _LeftToPython
        return term

    def _build(self, formula: Expression) -> Term:
        if formula in self._landscape.position:
            place = self._landscape.position[formula]
            return self._new(machine.COORDINATE, max(map(abs, self._landscape.ranges[place])), number=place)
        if formula in self._landscape.definitions:
            return self._part(self._landscape.definitions[formula])
        if formula.is_Rational:
            return self._constant(formula.p)._replace(denominator=formula.q)
        if formula is sympy.true or formula is sympy.false:
            return self._one if formula else self._zero
        if formula.is_Add:
            pairs = [summand.as_coeff_Mul(rational=True) for summand in formula.args]
            return self._sum([(factor.p, factor.q, self._part(rest)) for factor, rest in pairs])
        if formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
            return reduce(self._product, [self._part(formula.base)] * int(formula.exp))
        parts = [self._part(argument) for argument in formula.args]
        is_number = isinstance(formula, sympy.Expr) and not isinstance(formula, Relational)
        return self._arithmetic(formula, parts) if is_number else self._logic(formula, parts)

    def _arithmetic(self, formula: Expression, parts: list[Term]) -> Term:
        if formula.is_Mul:
            return reduce(self._product, parts)
        if isinstance(formula, (sympy.Max, sympy.Min)):
            return self._fold(machine.MAXIMUM if isinstance(formula, sympy.Max) else machine.MINIMUM, parts)
        if isinstance(formula, functions.gcd) and all(part.denominator == 1 for part in parts):
            return self._fold(machine.GCD, [self._zero, *parts])
        if isinstance(formula, sympy.Abs):
            return self._fold(machine.MAXIMUM, [parts[0], self._minus(self._zero, parts[0])])
        if isinstance(formula, sympy.sign):
            return self._minus(self._is_less(self._zero, parts[0]), self._is_less(parts[0], self._zero))
        if isinstance(formula, sympy.floor):
            return self._floor(parts[0])
        if isinstance(formula, sympy.ceiling):
            return self._minus(self._zero, self._floor(self._minus(self._zero, parts[0])))
        if isinstance(formula, functions.where):
            cases = self._product(parts[0], parts[1]), self._product(self._not(parts[0]), parts[2])
            return self._sum([(1, 1, case) for case in cases])
        if isinstance(formula, functions.mod) and (divisor := formula.args[1]).is_Rational and divisor != 0:
            times = self._floor(self._sum([((1 / divisor).p, (1 / divisor).q, parts[0])]))
            return self._sum([(1, 1, parts[0]), (-divisor.p, divisor.q, times)])
        if isinstance(formula, functions.mod) and all(part.denominator == 1 for part in parts):
            return self._new(machine.REMAINDER, parts[1].bound, parts[0].register, parts[1].register)
        raise _LeftToPython

    def _logic(self, formula: Expression, parts: list[Term]) -> Term:
        if isinstance(formula, functions.CONJUNCTIONS):
            return self._fold(machine.MINIMUM, [self._one, *parts])
        if isinstance(formula, functions.DISJUNCTIONS):
            return self._fold(machine.MAXIMUM, [self._zero, *parts])
        if isinstance(formula, (sympy.Not, functions.fails)):
            return self._not(parts[0])
        if not isinstance(formula, Relational):
            raise _LeftToPython
        if formula.rel_op in ("==", "!="):
            truth = self._not(self._minus(*parts))
        else:
            truth = self._is_less(*(parts if formula.rel_op in ("<", ">=") else reversed(parts)))
        return truth if formula.rel_op in ("==", "<", ">") else self._not(truth)

    def _new(self, operation: int, bound: int, a: int = 0, b: int = 0, number: int = 0) -> Term:
        if max(bound, abs(number)) > _LARGEST:
            raise _LeftToPython
        return Term(self._registers.setdefault((operation, a, b, number), len(self._registers)), bound)

    def _constant(self, value: int) -> Term:
        return self._new(machine.CONSTANT, abs(value), number=value)

    def _sum(self, multiples: Sequence[tuple[int, int, Term]]) -> Term:
        """Of each (p, q, term), p/q times the term."""
        common, total = math.lcm(*(q * term.denominator for _, q, term in multiples)), self._zero
        for p, q, term in multiples:
            factor = p * common // (q * term.denominator)
            if total == self._zero and factor == 1:
                total = term
            else:
                bound = total.bound + abs(factor) * term.bound
                total = self._new(machine.ADD_MULTIPLE, bound, total.register, term.register, factor)
        return total._replace(denominator=common)

    def _minus(self, a: Term, b: Term) -> Term:
        return self._sum([(1, 1, a), (-1, 1, b)])

    def _product(self, a: Term, b: Term) -> Term:
        product = self._new(machine.PRODUCT, a.bound * b.bound, a.register, b.register)
        return product._replace(denominator=a.denominator * b.denominator)

    def _floor(self, term: Term) -> Term:
        return self._new(
            machine.QUOTIENT, term.bound // term.denominator + 1, term.register, 0, term.denominator
        )

    def _not(self, term: Term) -> Term:
        return self._new(machine.IS_ZERO, 1, term.register)

    def _is_less(self, a: Term, b: Term) -> Term:
        return self._new(machine.IS_NEGATIVE, 1, self._minus(a, b).register)

    def _fold(self, operation: int, parts: list[Term]) -> Term:
        """For the operations that keep a common denominator, and give nothing larger than their operands."""
        common = math.lcm(*(part.denominator for part in parts))
        total, *others = (self._sum([(common // x.denominator, 1, x._replace(denominator=1))]) for x in parts)
        for other in others:
            total = self._new(operation, max(total.bound, other.bound), total.register, other.register)
        return total._replace(denominator=common)
