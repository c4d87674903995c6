"""Python's arithmetic and logic on values that may depend on the coordinates.

A value is a sympy number, a sympy condition, a text, or a list of values. Constants are worked out at once;
the rest is built so that sympy changes neither its value nor the points at which it is undefined.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from branewalk.landscape.formulas.decimals import MAX_DIGITS
from branewalk.landscape.formulas.sympy_functions import (
    IRRATIONAL,
    Expression,
    all_of,
    any_of,
    as_written,
    divide,
    exp,
    gcd,
    log,
    lookup,
    mod,
    root,
    where,
)
from branewalk.landscape.formulas.syntax import FormulaError
from branewalk.landscape.formulas.vocabulary import MAX_EXPONENT

Value: TypeAlias = Any

MAX_DEGREE = 256
MAX_SIZE = 2_000_000
_MAX_BUILT_DEPTH = 90  # the exact check prints up to two brackets a level, and Python reads 200
_MAX_STEPS = 5_000_000
_TOO_LARGE = 10**MAX_DIGITS
ZERO, ONE = sympy.S.Zero, sympy.S.One
UNDEFINED = divide(1, 0)
_RELATIONS = {
    "==": (sympy.Eq, operator.eq),
    "!=": (sympy.Ne, operator.ne),
    "<": (sympy.Lt, operator.lt),
    "<=": (sympy.Le, operator.le),
    ">": (sympy.Gt, operator.gt),
    ">=": (sympy.Ge, operator.ge),
}
_PARTIAL = (divide, mod, gcd, lookup, root, log)
_SIMPLIFIED = (sympy.Add, sympy.Mul, sympy.Pow)


class Filtered(NamedTuple):
    """An entry of a list that is there only where `present` holds."""

    present: Expression
    value: Value


class _Measure(NamedTuple):
    size: int
    depth: int
    degree: int
    can_be_undefined: bool
    is_irrational: bool


def is_condition(value: Value) -> bool:
    return isinstance(value, (Relational, BooleanFunction, BooleanAtom))


def kind_of(value: Value) -> str:
    return "a list" if isinstance(value, list) else "a text" if isinstance(value, str) else "a single value"


class Algebra:
    """Builds the values of one landscape's formulas, within the limits on size.

    `share` gives a formula a name, so that it is computed once however often it is used.
    """

    def __init__(self, share: Callable[[Expression], Expression]) -> None:
        self._share = share
        self._measures: dict[Expression, _Measure] = {}
        self._at_risk: dict[Expression, None] = {}
        self._long_fixed_lists: dict[int, list[Value]] = {}  # so that indexing one does not walk it
        self.steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MAX_STEPS:
            raise FormulaError(f"the formula takes more than {_MAX_STEPS:,} steps to write out")

    def name(self, symbol: Expression, formula: Expression) -> None:
        """Note that `symbol` stands for `formula`."""
        self._measures[symbol] = self._measure(formula)._replace(size=1, depth=0)

    def shared(self, formula: Expression) -> Expression:
        return formula if formula.as_coeff_Mul()[1].is_Atom else self._share(formula)

    def is_real_constant(self, formula: Expression) -> bool:
        return self._measure(formula).is_irrational and not formula.free_symbols

    def whole(self, build: Callable[..., Value], *arguments: Any) -> Value:
        """What `build` returns, made undefined wherever a step on the way to it is, as in `0 * (1/x)`.

        The entries of a list answer for themselves.
        """
        outer, self._at_risk = self._at_risk, {}
        try:
            value, at_risk = build(*arguments), self._at_risk
        finally:
            self._at_risk = outer
        if not at_risk or not isinstance(value, sympy.Basic):
            return value
        kept = set(self._always_evaluated(value))
        tests = [x if is_condition(x) else as_written(sympy.Eq, x, ZERO) for x in at_risk if x not in kept]
        if not tests:
            return value
        zero = sympy.Add(*(where(test, ZERO, ZERO) for test in tests))
        if is_condition(value):
            return self._checked(all_of(as_written(sympy.Eq, zero, ZERO), value))
        return self._checked(value + zero)

    def evaluated(self, values: Iterable[Value]) -> list[Value]:
        """The values, noted as evaluated even if the result that they go into no longer shows them."""
        listed = list(values)
        self.spend(len(listed))
        for value in listed:
            if isinstance(value, Filtered):
                self.evaluated([self.choose(value.present, value.value, value.value)])
            elif isinstance(value, list):
                self.evaluated(value)
            elif isinstance(value, sympy.Basic) and self._measure(value).can_be_undefined:
                if isinstance(value, _SIMPLIFIED):
                    self.evaluated(value.args)
                else:
                    self._at_risk[value] = None
        return listed

    def number(self, value: Value) -> Expression:
        if not isinstance(value, sympy.Basic):
            fix = "; index it, or use sum, all or any" if isinstance(value, list) else ""
            raise FormulaError(f"expected a number, not {kind_of(value)}{fix}")
        return self._checked(where(value, ONE, ZERO) if is_condition(value) else value)

    def truth(self, value: Value) -> Expression:
        return value if is_condition(value) else self.compare("!=", self.number(value), ZERO)

    def constant(self, value: Value, what: str) -> int:
        number = self.number(value)
        if not number.is_Integer:
            fault = (
                "not depend on a coordinate" if number.free_symbols else f"be a whole number, not {number}"
            )
            raise FormulaError(f"{what} must {fault}")
        return int(number)

    def add(self, values: Iterable[Value]) -> Expression:
        return self._checked(sympy.Add(*self.evaluated(map(self.number, values))))

    def multiply(self, values: Iterable[Value]) -> Expression:
        factor, others = ONE, []
        for value in self.evaluated(map(self.number, values)):
            coefficient, rest = value.as_coeff_Mul()
            factor = self._checked(factor * coefficient)
            others.append(rest)
        return self._checked(sympy.Mul(factor, *others))

    def negative(self, value: Value) -> Value:
        return [*map(self.negative, value)] if isinstance(value, list) else self.multiply([-ONE, value])

    def divide(self, a: Value, b: Value) -> Expression:
        b = self._divisor(b)
        return self.multiply([a, 1 / b]) if b.is_Rational else self._checked(divide(self.number(a), b))

    def mod(self, a: Value, b: Value) -> Expression:
        return self._checked(mod(self.number(a), self._divisor(b)))

    def power(self, base: Value, exponent: Value) -> Expression:
        base, exponent = self.evaluated([self.number(base), self.number(exponent)])
        if self._measure(exponent).is_irrational:
            return self.apply(exp, [self.multiply([exponent, self.apply(log, [base])])])
        if not exponent.is_Rational:
            # The quotient hides the power from sympy, which would merge it with others.
            return self._checked(divide(as_written(sympy.Pow, base, exponent), ONE))
        if not exponent.is_Integer:
            if max(abs(exponent.p), exponent.q) > MAX_EXPONENT:
                return self.apply(exp, [self.multiply([exponent, self.apply(log, [base])])])
            return self.power(self.apply(root, [base, sympy.Integer(exponent.q)]), sympy.Integer(exponent.p))
        if not base.is_Rational and abs(exponent) > MAX_EXPONENT:
            raise FormulaError(f"the exponent {exponent} is past the limit of {MAX_EXPONENT}")
        if base.is_Rational and (max(abs(base.p), base.q).bit_length() - 1) * abs(exponent) > 4 * MAX_DIGITS:
            raise FormulaError(f"this power is past the limit of {MAX_DIGITS:,} digits")
        result = self._checked(base ** abs(exponent))
        return self.divide(ONE, result) if exponent < 0 else result

    def apply(self, function: Any, values: Iterable[Value]) -> Expression:
        numbers = [self.number(value) for value in values]
        if function is gcd and any(x.is_Rational and not x.is_Integer for x in numbers):
            raise FormulaError("gcd takes whole numbers")
        if (
            function in (root, log)
            and numbers[0].is_Rational
            and (numbers[0] < 0 or (function is log and not numbers[0]))
        ):
            raise FormulaError(f"{numbers[0]} has no real {'root' if function is root else 'logarithm'}")
        if function in (sympy.floor, sympy.ceiling) and self.is_real_constant(numbers[0]):
            # Ranges and loops need the integer itself, as in floor(sqrt(tadpole)).
            native = numbers[0].replace(root, sympy.root).replace(exp, sympy.exp).replace(log, sympy.log)
            if (whole := function(native.replace(divide, operator.truediv))).is_Integer:
                return self._checked(whole)
        return self._checked(function(*numbers, evaluate=all(x.is_Rational for x in numbers)))

    def compare(self, sign: str, a: Value, b: Value) -> Expression:
        if isinstance(a, list) and isinstance(b, list):
            return self._compare_lists(sign, self.fixed(a), self.fixed(b))
        relation, holds = _RELATIONS[sign]
        if isinstance(a, str) and isinstance(b, str):
            return sympy.true if holds(a, b) else sympy.false
        a, b = self.number(a), self.number(b)
        if a.is_Rational and b.is_Rational:
            return sympy.true if holds(a, b) else sympy.false
        return self._checked(as_written(relation, a, b))

    def negate(self, value: Value) -> Expression:
        condition = self.truth(value)
        return self._checked(sympy.Not(condition, evaluate=isinstance(condition, BooleanAtom)))

    def connect(self, connective: Any, values: Iterable[Value]) -> Expression:
        """`all_of` or `any_of`. Values past a constant that decides it are not asked for."""
        neutral = sympy.true if connective is all_of else sympy.false
        parts: list[Expression] = []
        for part in map(self.truth, values):
            if part is not neutral:
                parts.append(part)
                if isinstance(part, BooleanAtom):
                    if not any(self._measure(x).can_be_undefined for x in parts):
                        return part
                    break
        return self._checked(connective(*parts)) if len(parts) > 1 else parts[0] if parts else neutral

    def choose(self, test: Expression, a: Value, b: Value) -> Value:
        if isinstance(test, BooleanAtom):
            return a if test else b
        if isinstance(a, list) and isinstance(b, list) and len(self.fixed(a)) == len(self.fixed(b)):
            return list(map(partial(self.choose, test), a, b))
        if is_condition(a) and is_condition(b):
            cases = ([test, a], [self.negate(test), b])
            return self.connect(any_of, [self.connect(all_of, case) for case in cases])
        return self._checked(where(test, self.number(a), self.number(b)))

    def entry(self, entries: Sequence[Value], index: Value) -> Value:
        size, index = len(entries), self.number(index)
        if index.is_Rational or not size:
            if not (index.is_Integer and -size <= index < size):
                raise FormulaError(f"index {index} is outside a list of {size} entries, counted from 0")
            return entries[int(index)]
        if all(isinstance(row, list) and len(self.fixed(row)) == len(entries[0]) for row in entries):
            return [self.entry(column, index) for column in zip(*entries, strict=True)]
        # A negative index counts from the end, so the table is laid down twice.
        shifted = self.add([index, sympy.Integer(size)])
        if all(isinstance(x, sympy.Integer) for x in entries):
            return self._checked(lookup([*entries, *entries], shifted))
        place = lookup([*range(size), *range(size)], shifted)
        cases = [(self.compare("==", place, sympy.Integer(i)), x) for i, x in enumerate(entries)]
        if all(map(is_condition, entries)):
            return self.connect(any_of, [self.connect(all_of, case) for case in cases])
        return self.add(self.choose(test, x, ZERO) for test, x in cases)

    def listed(self, value: Value) -> list[Value]:
        if not isinstance(value, list):
            raise FormulaError(f"expected a list, not {kind_of(value)}")
        return value

    def fixed(self, value: Value) -> list[Value]:
        """A list whose length is the same at every point."""
        if id(value) not in self._long_fixed_lists:
            if any(isinstance(entry, Filtered) for entry in self.listed(value)):
                raise FormulaError("this list's `if` depends on a coordinate; write `a if condition else b`")
            self.spend(len(value))
            if len(value) > 20:
                self._long_fixed_lists[id(value)] = value
        return self.listed(value)

    def _compare_lists(self, sign: str, a: list[Value], b: list[Value]) -> Expression:
        if len(a) != len(b):
            raise FormulaError(f"a list of {len(a)} entries is compared with one of {len(b)}")
        if sign in ("==", "!="):
            return self.connect(all_of if sign == "==" else any_of, map(partial(self.compare, sign), a, b))
        if len(a) < 2:
            return self.compare(sign, *(a + b or [ZERO, ZERO]))
        half = len(a) // 2
        tied = [self.compare("==", a[:half], b[:half]), self.compare(sign, a[half:], b[half:])]
        return self.connect(any_of, [self.compare(sign[0], a[:half], b[:half]), self.connect(all_of, tied)])

    def _divisor(self, value: Value) -> Expression:
        if self.number(value) == 0:
            raise FormulaError("division by zero")
        return self.number(value)

    def _always_evaluated(self, formula: Expression) -> Iterator[Expression]:
        if self._measure(formula).can_be_undefined:
            yield formula
            for part in formula.args[:1] if isinstance(formula, (where, all_of, any_of)) else formula.args:
                yield from self._always_evaluated(part)

    def _checked(self, formula: Expression) -> Expression:
        self._measure(formula)
        return formula

    def _measure(self, formula: Expression) -> _Measure:
        if formula.is_Rational:
            if max(abs(formula.p), formula.q) >= _TOO_LARGE:
                raise FormulaError(f"a number is past the limit of {MAX_DIGITS:,} digits")
            return _Measure(1, 0, 0, False, False)
        if formula not in self._measures:
            parts = [self._measure(part) for part in formula.args]
            measure = _Measure(
                1 + sum(part.size for part in parts),
                1 + max((part.depth for part in parts), default=0),
                _degree(formula, [part.degree for part in parts]),
                isinstance(formula, _PARTIAL) or any(x.can_be_undefined for x in parts),
                isinstance(formula, IRRATIONAL) or any(x.is_irrational for x in parts),
            )
            if measure.degree > MAX_DEGREE:
                raise FormulaError(f"the degree {measure.degree} is past the limit of {MAX_DEGREE}")
            if measure.size > MAX_SIZE or measure.depth > _MAX_BUILT_DEPTH:
                raise FormulaError(
                    "written out, this is too large or too deep; name its parts as definitions"
                )
            self._measures[formula] = measure
        return self._measures[formula]


def _degree(formula: Expression, degrees: list[int]) -> int:
    """Bounds how fast values grow, so that no chain of definitions makes numbers too long to compute."""
    if formula.is_Symbol or isinstance(formula, lookup):
        return 1
    if is_condition(formula):
        return 0
    if formula.is_Pow:
        return int(formula.exp) * degrees[0] if formula.exp.is_Integer else MAX_EXPONENT * degrees[0] + 1
    if isinstance(formula, mod):
        return max(1, degrees[1])
    return sum(degrees) if formula.is_Mul or isinstance(formula, divide) else max(degrees, default=0)
