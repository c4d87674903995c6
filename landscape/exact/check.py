"""The exact check: Python on unbounded integers and Fractions, printed from the conditions as stated.

It shares nothing with the kernel, so a fault in the kernel's rewriting cannot put a wrong row in a table.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import compress
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import sympy
from sympy.core.relational import Relational

from branewalk.landscape.arrays import MANY_COORDINATES
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.exact.calls import Answers, observed, verdicts_of
from branewalk.landscape.exact.points import Points, Values
from branewalk.landscape.formulas import reals
from branewalk.landscape.formulas import sympy_functions as functions
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.garbage import no_garbage_collection

if TYPE_CHECKING:
    from branewalk.landscape.conditions import Condition, Role
    from branewalk.landscape.definition import Landscape

Number: TypeAlias = int | Fraction
Kind: TypeAlias = Literal["wall", "pitfall", "consistent", "exit", "undecided"]

_LARGEST_EXPONENT = 10_000
_LIMITED = ("exp(", "power(", "within_limits(")
_MAY_RAISE = ("divide(", "defined(", "lookup(", "gcd(", "%", "root(", "log(")


def _divide(a: Any, b: Any) -> Any:
    try:
        quotient, remainder = divmod(a, b)
    except TypeError:  # One of them is irrational.
        return a / b
    return Fraction(a, b) if remainder else quotient


def _defined(value: Number | None) -> Number:
    if value is None:
        raise ArithmeticError
    return value


def _within_limits(value: Any) -> Any:
    if isinstance(value, InputError):
        raise value
    return value


def _integer(value: Any) -> int:
    if isinstance(value, reals.Real):
        return int(_defined(whole if (whole := math.floor(value)) == value else None))
    return int(_defined(value.numerator if value.denominator == 1 else None))


def _power(base: Number, exponent: Number) -> Number:
    if not -_LARGEST_EXPONENT <= exponent <= _LARGEST_EXPONENT and base not in (-1, 0, 1):
        raise InputError(
            f"the power {base}**{exponent} is past the limit of {_LARGEST_EXPONENT:,} on exponents"
        )
    exact: Any = base if isinstance(base, reals.Real) else Fraction(base)
    return exact ** _integer(exponent)  # type: ignore[no-any-return]


def _lookup(entries: tuple[int, ...], index: Number) -> Number:
    return _defined(entries[_integer(index)] if 0 <= index < len(entries) else None)


def _occupied_sum(coefficients: list[int], values: Values, occupied: list[int]) -> int:
    total = 0
    for i in occupied:
        total += coefficients[i] * values[i]
    return total


_RUNTIME: dict[str, Any] = {
    "compress": compress,
    "occupied_sum": _occupied_sum,
    "divide": _divide,
    "defined": _defined,
    "within_limits": _within_limits,
    "InputError": InputError,
    "power": _power,
    "lookup": _lookup,
    "gcd": lambda *values: math.gcd(*map(_integer, values)),
    "sign": reals.sign,
    "root": reals.root,
    "exp": reals.exp,
    "log": reals.log,
    "floor": math.floor,
    "ceil": math.ceil,
}
_CALLS = {
    functions.gcd: "gcd",
    functions.divide: "divide",
    functions.lookup: "lookup",
    functions.root: "root",
    functions.exp: "exp",
    functions.log: "log",
    sympy.Abs: "abs",
    sympy.sign: "sign",
    sympy.floor: "floor",
    sympy.ceiling: "ceil",
}


class ExactCheck:
    """Judges points of one landscape. A formula that is undefined at a point does not hold there."""

    def __init__(self, landscape: Landscape) -> None:
        if not landscape.coordinates:
            raise InputError(f"landscape {landscape.name!r} has no coordinates")
        self.landscape = landscape
        self.dimension = len(landscape.coordinates)
        self._slots = {s: i for i, s in enumerate([*landscape.coordinates, None, *landscape.definitions])}
        self._namespace = dict(_RUNTIME)
        self._evaluators: dict[Expression, Callable[[Values], Any]] = {}
        self._getters: dict[Any, Callable[[Values], Any]] = {}
        ranges = (f"{low} <= v[{i}] <= {high}" for i, (low, high) in enumerate(landscape.ranges))
        self.in_range: Callable[[Sequence[int]], bool] = self._function(
            "v", [f"return {' and '.join(ranges)}"]
        )
        self._partial: set[Expression] = set()
        self._limited: set[Expression] = set()
        self.values: Callable[[Sequence[int]], Values] = self._compile_definitions()
        """The coordinates of a point, as Python integers, followed by its definitions."""
        roles: tuple[Role, ...] = ("boundary", "consistency", "target")
        by_role = {role: [c for c in landscape.conditions if c.role == role] for role in roles}
        self._formulas = {
            role: self.evaluator(functions.all_of(*(c.formula for c in group if c.formula is not None)))
            for role, group in by_role.items()
        }
        self._functions = {role: [c for c in group if c.function] for role, group in by_role.items()}
        self.formulas = [c.formula for role in roles for c in by_role[role] if c.formula is not None]
        self.functions = [condition for role in roles for condition in self._functions[role]]
        self.numeric_functions = [each.function for each in self.functions if each.at_most is not None]
        self.numeric_functions += [landscape.objective.function] if landscape.objective else []
        self.answers = Answers()

    def evaluator(self, formula: Expression) -> Callable[[Values], Any]:
        """A function from `values(point)` to the formula's value, or None where it is undefined."""
        if formula not in self._evaluators:
            body = [
                "try:",
                f"    return {self._print(formula)}",
                "except ArithmeticError:",
                "    return None",
            ]
            self._evaluators[formula] = self._function("v", body)
        return self._evaluators[formula]

    def getter(self, key: Any) -> Callable[[Values], Any]:
        if isinstance(key, (np.ndarray, list, tuple)):
            parts = [self.getter(part) for part in key]
            return lambda values: [part(values) for part in parts]
        if key not in self._getters:
            if str(key) not in self.landscape.symbols:
                return self._getters.setdefault(key, self._observer(str(key)))
            self._getters[key] = self._function(
                "v", [f"return {self._nest(self.landscape.symbols[str(key)])}"]
            )
        return self._getters[key]

    def _observer(self, name: str) -> Callable[[Values], Any]:
        """Lets a user's function read a column, such as one of a built-in's."""
        places = {x: i for i, columns in enumerate(self.landscape.columns) for x in columns.names}
        if name not in places:
            raise unknown("name", name, [*self.landscape.symbols, *places])
        which, entry = (
            slice(places[name], places[name] + 1),
            self.landscape.columns[places[name]].names.index(name),
        )

        def cell(values: Values) -> Any:
            failures: dict[str, str] = {}
            cells = self.observe_all(self._alone(values), failures, which)[0]
            for message in failures.values():
                raise InputError(message)
            return cells[entry]

        return cell

    def formulas_hold(self, role: Role, values: Values) -> bool:
        return bool(self._formulas[role](values))

    def is_wall(self, values: Values) -> bool:
        return not (self.in_range(values) and self._formulas["boundary"](values))

    def ask(self, condition: Condition, values: Values) -> bool | None:
        """The answer of a condition that is a user's function."""
        answer: bool | InputError | None = next(verdicts_of(self, condition, self._alone(values)))
        if isinstance(answer, InputError):
            raise answer
        return answer

    def is_exit(self, values: Values) -> bool | None:
        """Whether the point is an exit; None if undecided. Functions run only if every formula holds."""
        if self.is_wall(values) or not (
            self._formulas["consistency"](values) and self._formulas["target"](values)
        ):
            return False
        return self._ask_all(self.functions, values)

    def kind(self, point: Sequence[int]) -> Kind:
        values = self.values(point)
        if self.is_wall(values):
            return "wall"
        consistent = self._holds("consistency", values)
        if not consistent:
            return "undecided" if consistent is None else "pitfall"
        reached = self._holds("target", values)
        return "undecided" if reached is None else "exit" if reached else "consistent"

    def observe(self, values: Values) -> list[Any]:
        """The observables, in the order of `Landscape.observable_names`; None where undefined or failing."""
        return self.observe_all(self._alone(values), {})[0]

    def observe_all(
        self, points: Points, blanks: dict[str, str], which: slice = slice(None)
    ) -> list[list[Any]]:
        """A row for each point. `blanks` gets the first message of each observable that fails."""
        with no_garbage_collection():
            rows: list[list[Any]] = [[] for _ in range(points.count)]
        for columns in self.landscape.columns[which] if rows else ():
            if columns.function is None:
                parts: Iterable[Any] = self._formula_cells(columns.formula, points)
            else:
                parts = observed(self, columns, points)
            for row, cells in zip(rows, parts, strict=True):
                if isinstance(cells, InputError):
                    blanks.setdefault(columns.names[0], str(cells))
                    cells = [None] * len(columns.names)
                row += cells
        return rows

    def _formula_cells(self, formula: Expression, points: Points) -> Iterator[Any]:
        try:
            yield from zip(points.column(formula).tolist())
        except InputError:
            # A value is past a limit, at one point or another.
            for row in range(points.count):
                try:
                    yield [self.evaluator(formula)(points.values_of(row))]
                except InputError as error:
                    yield error

    def _alone(self, values: Values) -> Points:
        return Points(self, np.array([values[: self.dimension]], dtype=np.int64), [values])

    def _holds(self, role: Role, values: Values) -> bool | None:
        return self.formulas_hold(role, values) and self._ask_all(self._functions[role], values)

    def _ask_all(self, conditions: list[Condition], values: Values) -> bool | None:
        verdict: bool | None = True
        for condition in conditions:
            answer = self.ask(condition, values)
            if answer is False:
                return False
            verdict = verdict and answer
        return verdict

    def _compile_definitions(self) -> Callable[[Sequence[int]], Values]:
        occupied = f"list(compress({self._constant(tuple(range(self.dimension)))}, v))"
        body = [
            "v = list(point)",
            "add = v.append",
            f"add({occupied if self.dimension >= MANY_COORDINATES else None})",
        ]
        for symbol, formula in self.landscape.definitions.items():
            text = self._print(formula)
            is_limited = any(mark in text for mark in _LIMITED)
            if is_limited or any(mark in text for mark in _MAY_RAISE):
                self._partial.add(symbol)
                body += ["try:", f"    add({text})", "except ArithmeticError:", "    add(None)"]
                if is_limited:
                    # A value that is past a limit is an error only where it is used.
                    self._limited.add(symbol)
                    body += ["except InputError as error:", "    add(error)"]
            else:
                body.append(f"add({text})")
        return self._function("point", [*body, "return v"])

    def _function(self, argument: str, body: list[str]) -> Callable[[Any], Any]:
        made: dict[str, Callable[[Any], Any]] = {}
        exec("\n    ".join([f"def function({argument}):", *body]), self._namespace, made)
        return made["function"]

    def _nest(self, symbols: Any) -> str:
        if isinstance(symbols, np.ndarray):
            return f"[{', '.join(map(self._nest, symbols))}]"
        place = f"v[{self._slots[symbols]}]"
        return f"within_limits({place})" if symbols in self._limited else place

    def _constant(self, value: object) -> str:
        name = f"constant{len(self._namespace)}"
        self._namespace[name] = value
        return name

    def _print(self, formula: Expression) -> str:
        """Python source for a formula. No user's name appears in it."""
        if formula.is_Symbol:
            return f"defined({self._nest(formula)})" if formula in self._partial else self._nest(formula)
        if formula.is_Rational:
            return f"({formula.p})" if formula.q == 1 else self._constant(Fraction(formula.p, formula.q))
        if formula is sympy.pi:
            return self._constant(reals.PI)
        if isinstance(formula, functions.Table):
            return self._constant(formula.entries)
        if formula is sympy.true or formula is sympy.false:
            return str(bool(formula))
        if isinstance(formula, functions.fails):
            return f"(not {self._constant(self.evaluator(formula.args[0]))}(v))"
        if isinstance(formula, functions.CONJUNCTIONS):
            return f"({' and '.join(map(self._print, functions.parts_in_order(formula))) or True})"
        if isinstance(formula, functions.DISJUNCTIONS):
            return f"({' or '.join(map(self._print, functions.parts_in_order(formula))) or False})"
        if formula.is_Add and (common := math.lcm(*(x.as_coeff_Mul()[0].q for x in formula.args))) > 1:
            # One division instead of a Fraction for each term, which is many times quicker.
            terms = [(factor * common, rest) for factor, rest in (x.as_coeff_Mul() for x in formula.args)]
            parts = [f"{self._constant(int(factor))} * {self._print(rest)}" for factor, rest in terms]
            return f"divide({self._print_operation(formula, parts)}, {self._constant(common)})"
        if formula.is_Add and len(formula.args) >= MANY_COORDINATES and self.dimension >= MANY_COORDINATES:
            return self._print_long_sum(formula)
        return self._print_operation(formula, [self._print(part) for part in formula.args])

    def _print_long_sum(self, formula: Expression) -> str:
        """Among hundreds of coordinates most are zero, and their multiples are skipped."""
        coefficients, others = [0] * self.dimension, []
        for term in formula.args:
            factor, rest = term.as_coeff_Mul()
            if factor.is_Integer and rest in self.landscape.position:
                coefficients[self._slots[rest]] += factor.p
            else:
                others.append(self._print(term))
        multiples = f"occupied_sum({self._constant(coefficients)}, v, v[{self.dimension}])"
        return self._print_operation(formula, [multiples, *others])

    def _print_operation(self, formula: Expression, parts: list[str]) -> str:
        if formula.is_Add:
            # Python's compiler recurses once for each `+`.
            return f"({' + '.join(parts)})" if len(parts) < 100 else f"sum(({', '.join(parts)}))"
        if formula.is_Mul:
            factor = formula.args[0]
            if factor.is_Rational and factor.q != 1:
                return f"divide({' * '.join([f'({factor.p})', *parts[1:]])}, {factor.q})"
            return f"({' * '.join(parts)})"
        if formula.is_Pow:
            return f"({parts[0]} ** {parts[1]})" if formula.exp.is_Integer else f"power({', '.join(parts)})"
        if isinstance(formula, Relational):
            return f"({parts[0]} {formula.rel_op} {parts[1]})"
        if isinstance(formula, sympy.Not):
            return f"(not {parts[0]})"
        if isinstance(formula, functions.where):
            return f"({parts[1]} if {parts[0]} else {parts[2]})"
        if isinstance(formula, functions.mod):
            return f"({parts[0]} % {parts[1]})"
        if isinstance(formula, (sympy.Max, sympy.Min)):
            return f"{type(formula).__name__.lower()}(({', '.join(parts)},))"
        return f"{_CALLS[type(formula)]}({', '.join(parts)})"
