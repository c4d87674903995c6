"""The meaning of a formula: its syntax tree, walked into sympy with the loops written out."""

import ast
import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import sympy

from branewalk.landscape.formulas import matrices
from branewalk.landscape.formulas.algebra import ONE, UNDEFINED, ZERO, Algebra, Filtered, Value, is_condition
from branewalk.landscape.formulas.sympy_functions import Expression, all_of, any_of, exp, gcd, log, root
from branewalk.landscape.formulas.syntax import (
    FUNCTIONS,
    Formula,
    FormulaError,
    called,
    chain,
    spelling,
    unknown_name,
)

MAX_TERMS = 200_000

Variables: TypeAlias = Mapping[str, Value]
_SIGNS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_OF_ONE_NUMBER = {"abs": sympy.Abs, "floor": sympy.floor, "ceil": sympy.ceiling, "sign": sympy.sign}
_OF_ONE_NUMBER |= {"sqrt": root, "exp": exp, "log": log}
CONSTANTS = {"pi": sympy.pi, "π": sympy.pi}


class Function(NamedTuple):
    """A user's own function. `known` holds the other names in its body, as they were when it was defined."""

    name: str
    arguments: list[str]
    body: Formula
    known: Variables


class Evaluator:
    """Gives formulas their values. `names` holds what they may refer to."""

    def __init__(self, names: Variables, algebra: Algebra) -> None:
        self.algebra = algebra
        self._names = names
        self._repeats = 1

    def evaluate(self, formula: Formula, variables: Variables | None = None) -> Value:
        """`variables` are those of an enclosing loop."""
        self.algebra.steps, self._repeats = 0, 1
        try:
            return self._whole(formula.tree, self._known_to(formula, variables or {}))
        except FormulaError as error:
            raise formula.located(error) from None

    def function(self, name: str, arguments: list[str], body: Formula) -> Function:
        try:
            return Function(name, arguments, body, self._known_to(body, dict.fromkeys(arguments)))
        except FormulaError as error:
            raise body.located(error) from None

    def _known_to(self, formula: Formula, variables: Variables) -> Variables:
        known = ChainMap(dict(variables), self._names, CONSTANTS)  # type: ignore[arg-type]
        for key, node in formula.names.items():
            if key not in known:
                raise FormulaError(unknown_name(key, known), node)
        return {key: known[key] for key in formula.names}

    def bindings(self, loops: str) -> list[Variables]:
        """The variables of each turn of a loop header, such as `i in range(3)`."""
        tree = Formula(f"0 for {loops}").tree
        if not isinstance(tree, ast.GeneratorExp):
            raise FormulaError("write a loop such as `i in range(3)`")
        targets = [node for loop in tree.generators for node in ast.walk(loop.target)]
        names = [node.id for node in targets if isinstance(node, ast.Name)]
        turns = self.evaluate(Formula(f"[{', '.join(names)}] for {loops}"))
        return [dict(zip(names, turn, strict=True)) for turn in self.algebra.fixed(turns)]

    def _whole(self, node: ast.expr, variables: Variables) -> Value:
        """The value of a part that Python may skip."""
        return self.algebra.whole(self._value, node, variables)

    def _value(self, node: ast.expr, variables: Variables) -> Value:
        try:
            self.algebra.spend(1)
            return self._dispatch(node, variables)
        except FormulaError as error:
            error.node = error.node or node
            raise

    def _check_length(self, length: int) -> None:
        if length * self._repeats > MAX_TERMS:
            raise FormulaError(f"written out, this is past the limit of {MAX_TERMS:,} terms")

    def _dispatch(self, node: ast.expr, variables: Variables) -> Value:
        algebra = self.algebra
        match node:
            case ast.Constant(value=bool(truth)):
                return sympy.true if truth else sympy.false
            case ast.Constant(value=constant):
                return constant if isinstance(constant, str) else algebra.number(sympy.S(constant))
            case ast.Name(id=name):
                return variables[name]
            case ast.UnaryOp(op=ast.Not()):
                return algebra.negate(self._value(node.operand, variables))
            case ast.UnaryOp():
                operand = self._value(node.operand, variables)
                return algebra.negative(operand) if isinstance(node.op, ast.USub) else algebra.number(operand)
            case ast.BinOp():
                return self._arithmetic(node, variables)
            case ast.BoolOp():
                return self._logic(node, variables)
            case ast.Compare():
                return algebra.connect(all_of, self._comparisons(node, variables))
            case ast.IfExp():
                test = algebra.truth(self._value(node.test, variables))
                if test is sympy.true or test is sympy.false:
                    return self._value(node.body if test else node.orelse, variables)
                chosen = algebra.choose(test, *(self._whole(x, variables) for x in (node.body, node.orelse)))
                return algebra.evaluated(chosen) if isinstance(chosen, list) else chosen
            case ast.List() | ast.Tuple():
                return algebra.evaluated(self._entries(node.elts, variables, self._whole))
            case ast.GeneratorExp() | ast.ListComp():
                entries = list(self._loop(node.elt, node.generators, variables, sympy.true))
                return algebra.evaluated(entries) if isinstance(node, ast.ListComp) else entries
            case ast.Subscript():
                indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
                return self._index(self._value(node.value, variables), indices, variables)
            case ast.Call(func=ast.Name(id=name)):
                default = [self._value(keyword.value, variables) for keyword in node.keywords]
                arguments = self._entries(node.args, variables, self._value)
                if name not in FUNCTIONS:
                    return self._call_own(variables[called(name)], arguments)
                return self._call(name, arguments, *algebra.evaluated(default[:1]))
        raise FormulaError("this belongs in a list, an index or a function's arguments")

    def _entries(
        self, nodes: Sequence[ast.expr], variables: Variables, read: Callable[..., Value]
    ) -> list[Value]:
        entries = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                entries += self.algebra.listed(self._value(node.value, variables))
                self._check_length(len(entries))
            else:
                entries.append(read(node, variables))
        return entries

    def _arithmetic(self, node: ast.BinOp, variables: Variables) -> Value:
        algebra = self.algebra
        links = [(operator, self._value(operand, variables)) for operator, operand in chain(node)]
        values = [value for _, value in links]
        if all(isinstance(x, list) and not isinstance(operator, ast.Sub) for operator, x in links):
            if isinstance(node.op, ast.Add):
                if any(isinstance(value, matrices.Array) for value in values):
                    raise FormulaError("+ joins lists; to add vectors, write [a + b for a, b in zip(u, v)]")
                self._check_length(sum(map(len, values)))
                return [entry for value in values for entry in value]
        elif isinstance(node.op, ast.Mult) and len(values) == 2 and isinstance(node.left, ast.List):
            times = algebra.constant(values[1], "the number of repeats")
            self._check_length(len(values[0]) * times)
            return values[0] * times if values[0] and times > 0 else []
        match node.op:
            case ast.Add() | ast.Sub():
                return algebra.add(algebra.negative(x) if isinstance(op, ast.Sub) else x for op, x in links)
            case ast.Mult() | ast.Div():
                factors: list[Value] = []
                for operator, value in links:
                    if isinstance(operator, ast.Div):
                        factors = [algebra.divide(algebra.multiply(factors), value)]
                    else:
                        factors.append(value)
                return algebra.multiply(factors)
            case ast.MatMult():
                return matrices.product(algebra, values)
            case ast.FloorDiv():
                return algebra.apply(sympy.floor, [algebra.divide(*values)])
            case ast.Mod():
                return algebra.mod(*values)
        return algebra.power(*values)

    def _logic(self, node: ast.BoolOp, variables: Variables) -> Value:
        algebra, is_and = self.algebra, isinstance(node.op, ast.And)
        values = []
        for operand in node.values:
            values.append(self._whole(operand, variables))
            if algebra.truth(values[-1]) is (sympy.false if is_and else sympy.true):
                break
        if all(map(is_condition, values)):
            return algebra.connect(all_of if is_and else any_of, values)
        result = values.pop()
        for value in reversed(values):
            result = algebra.choose(algebra.truth(value), *((result, value) if is_and else (value, result)))
        return result

    def _comparisons(self, node: ast.Compare, variables: Variables) -> Iterator[Expression]:
        algebra = self.algebra
        sides = [self._value(node.left, variables)]

        def link(operator: ast.cmpop, operand: ast.expr) -> Expression:
            sides.append(self._value(operand, variables))
            left, right = sides[-2:]
            if type(operator) in _SIGNS:
                return algebra.compare(_SIGNS[type(operator)], left, right)
            algebra.evaluated([left])
            cases = [[present, algebra.compare("==", left, x)] for present, x in self._cases(right)]
            found = algebra.connect(any_of, [algebra.connect(all_of, case) for case in cases])
            return found if isinstance(operator, ast.In) else algebra.negate(found)

        for operator, operand in zip(node.ops, node.comparators, strict=True):
            yield algebra.whole(link, operator, operand)

    def _cases(self, entries: Value) -> list[Filtered]:
        self.algebra.spend(len(self.algebra.listed(entries)))
        return [x if isinstance(x, Filtered) else Filtered(sympy.true, x) for x in entries]

    def _loop(
        self, element: ast.expr, loops: Sequence[ast.comprehension], variables: Variables, present: Expression
    ) -> Iterator[Value]:
        if not loops:
            value = self._whole(element, variables)
            yield value if present is sympy.true else Filtered(present, value)
            return
        cases = self._cases(self._value(loops[0].iter, variables))
        self._check_length(len(cases))
        outer_repeats, self._repeats = self._repeats, self._repeats * len(cases)
        for case in cases:
            inner = {**variables, **self._bind(loops[0].target, case.value)}
            passes = self.algebra.connect(all_of, [present, case.present])
            for test in loops[0].ifs:
                if passes is not sympy.false:
                    passes = self.algebra.connect(all_of, [passes, self._whole(test, inner)])
            if passes is not sympy.false:
                yield from self._loop(element, loops[1:], inner, passes)
        self._repeats = outer_repeats

    def _bind(self, target: Any, value: Value) -> dict[str, Value]:
        if isinstance(target, ast.Name):
            return {target.id: value}
        if len(self.algebra.fixed(value)) != len(target.elts):
            raise FormulaError(f"{len(target.elts)} loop variables cannot take {len(value)} values", target)
        return {name: x for bound in map(self._bind, target.elts, value) for name, x in bound.items()}

    def _index(self, value: Value, indices: Sequence[ast.expr], variables: Variables) -> Value:
        if not indices:
            return value
        algebra, index = self.algebra, indices[0]
        if not isinstance(index, ast.Slice):
            at = self._value(index, variables)
            return self._index(algebra.entry(algebra.fixed(value), at), indices[1:], variables)
        ends = [
            None if end is None else algebra.constant(self._value(end, variables), "a slice")
            for end in (index.lower, index.upper, index.step)
        ]
        if ends[2] == 0:
            raise FormulaError("the step of a slice cannot be 0")
        return [self._index(row, indices[1:], variables) for row in algebra.fixed(value)[slice(*ends)]]

    def _call_own(self, function: Function, values: list[Value]) -> Value:
        if len(values) != len(function.arguments):
            heading = f"{function.name}({', '.join(map(spelling, function.arguments))})"
            raise FormulaError(f"{heading} is given {len(values)} arguments")
        given = zip(function.arguments, self.algebra.evaluated(values), strict=True)
        try:
            return self._whole(function.body.tree, {**function.known, **dict(given)})
        except FormulaError as error:
            raise FormulaError(f"in {function.name}, {function.body.located(error)}") from None

    def _call(self, name: str, arguments: list[Value], default: Value = None) -> Value:
        algebra = self.algebra
        if name in ("range", "zip", "enumerate", "combinations"):
            return self._make_list(name, algebra.evaluated(arguments))
        if name == "solve":
            if len(arguments) != 2:
                raise FormulaError("write solve(matrix, vector)")
            return matrices.solve(algebra, *arguments)
        if name == "log" and len(arguments) == 2:
            return algebra.divide(*(algebra.apply(log, [x]) for x in arguments))
        if name in ("min", "max", "gcd", "lcm") and not (
            len(arguments) == 1 and isinstance(arguments[0], list)
        ):
            arguments = [arguments]
        if len(arguments) != 1:
            raise FormulaError(f"{name} takes one {'number' if name in _OF_ONE_NUMBER else 'list'}")
        if name in _OF_ONE_NUMBER:
            degree = [sympy.Integer(2)] if name == "sqrt" else []
            return algebra.apply(_OF_ONE_NUMBER[name], arguments + degree)
        if name in matrices.OF_A_MATRIX:
            return matrices.OF_A_MATRIX[name](algebra, arguments[0])
        cases = self._cases(arguments[0])
        match name:
            case "all":
                tests = (algebra.connect(any_of, [algebra.negate(present), x]) for present, x in cases)
                return algebra.connect(all_of, tests)
            case "any":
                return algebra.connect(any_of, (algebra.connect(all_of, case) for case in cases))
            case "len":
                return algebra.add(present for present, _ in cases)
            case "sum":
                return algebra.add(algebra.choose(*case, ZERO) for case in cases)
            case "prod":
                return algebra.multiply(algebra.choose(*case, ONE) for case in cases)
            case "gcd":
                return algebra.apply(gcd, [algebra.choose(*case, ZERO) for case in cases] or [ZERO])
            case "lcm":
                return reduce(self._lcm, (algebra.choose(*case, ONE) for case in cases), ONE)
        return self._extreme(name, cases, default)

    def _lcm(self, a: Expression, b: Expression) -> Expression:
        algebra, a = self.algebra, self.algebra.shared(a)
        divisor = algebra.apply(sympy.Max, [algebra.apply(gcd, [a, b]), ONE])
        return algebra.apply(
            sympy.floor, [algebra.divide(algebra.apply(sympy.Abs, [algebra.multiply([a, b])]), divisor)]
        )

    def _extreme(self, name: str, cases: list[Filtered], default: Value) -> Value:
        algebra = self.algebra
        if not cases:
            if default is None:
                raise FormulaError(f"{name} of an empty list; give it a `default`")
            return default
        wanted, opposite = (sympy.Max, sympy.Min) if name == "max" else (sympy.Min, sympy.Max)
        certain = [x for present, x in cases if present is sympy.true]
        if certain:
            return algebra.apply(wanted, [algebra.choose(*case, certain[0]) for case in cases])
        # An absent entry is replaced by a value that cannot beat any present one.
        loser = algebra.apply(opposite, [algebra.choose(*case, ZERO) for case in cases])
        best = algebra.apply(wanted, [algebra.choose(*case, loser) for case in cases])
        some = algebra.connect(any_of, (present for present, _ in cases))
        return algebra.choose(some, best, UNDEFINED if default is None else default)

    def _make_list(self, name: str, arguments: list[Value]) -> list[Value]:
        algebra = self.algebra
        match name, arguments:
            case "range", [_] | [_, _] | [_, _, _]:
                if not all(algebra.number(x).is_Rational for x in arguments):
                    raise FormulaError("a range cannot depend on a coordinate; write `in range(9) if i < x`")
                ends = [algebra.constant(x, "the end of a range") for x in arguments]
                if ends[2:] == [0]:
                    raise FormulaError("the step of a range cannot be 0")
                self._check_length(len(range(*ends)[: MAX_TERMS + 1]))
                return list(map(sympy.Integer, range(*ends)))
            case "zip", [_, *_]:
                return [list(row) for row in zip(*map(algebra.fixed, arguments), strict=False)]
            case "enumerate", [entries]:
                return [[sympy.Integer(i), x] for i, x in enumerate(algebra.fixed(entries))]
            case "combinations", [entries, count] if algebra.constant(count, "the count") >= 0:
                size = min(algebra.constant(count, "the count"), len(algebra.fixed(entries)) + 1)
                self._check_length(math.comb(len(entries), size) * max(1, size // 2))
                return [list(chosen) for chosen in combinations(entries, size)]
        usage = {"range": "start, stop, step", "zip": "list, list", "enumerate": "list"}.get(name, "list, 2")
        raise FormulaError(f"write {name}({usage})")
