"""Random formulas in x, y and q[0..2], and their values by plain Python on Fractions."""

import ast
import math
from fractions import Fraction

HEADER = """
[parameters]
P = [2, -1, 0, 3]
[coordinates]
x = [-2, 2]
y = [-1, 2]
q = { range = [-1, 1], shape = [3] }
[definitions]
d = "x / y"
positive = "q[0] > 0"
"""
NUMBERS = [
    *("({n} + {n})", "({n} - {n})", "({n} * {n})", "({n} / {n})", "({n} // {n})", "({n} % {n})", "(-{n})"),
    *("({n} ** 2)", "({n} ** 0)", "({n} ** -1)", "({n} ** 3)", "({n} ** y)", "(0 * {n})", "({n} + d - d)"),
    *("abs({n})", "min({n}, {n})", "max({n}, {n}, {n})", "gcd({n}, {n})", "floor({n})", "ceil({n})"),
    *("({n} if {c} else {n})", "({n} or {n})", "({n} and {n})", "({c} + {n})", "P[{n}]", "q[{n}]"),
    *(
        "[{n}, {n}][y]",
        "[{n}, {n}][0]",
        "sum(i * {n} for i in q)",
        "sum({n} for i in range(3) if q[i] < {n})",
    ),
    *("max(i * {n} for i in q if i != {n})", "min((i for i in q if i > {n}), default={n})"),
    *("len([i for i in q if {c}])", "prod(i + {n} for i in q[1:])", "([{n}, 1] if {c} else [2, {n}])[0]"),
]
CONDITIONS = [
    *(f"({{n}} {sign} {{n}})" for sign in ("==", "!=", "<", "<=", ">", ">=")),
    *("({n} < {n} <= {n})", "({c} and {c})", "({c} or {c})", "(not {c})", "(not {n})", "({c} == {c})"),
    *("({c} if {c} else {c})", "({n} in [{n}, 1])", "({n} not in P)", "([{n}, x, y] <= q)", "positive"),
    *(
        "all(i < {n} for i in q)",
        "any({n} / i > 0 for i in q if {c})",
        "any([{c}, {c}])",
        "(gcd(x, {n}) == 1)",
    ),
]
LEAVES = ["x", "y", "x", "y", "q[0]", "q[1]", "q[-1]", "d", "0", "1", "2", "3"]


def formula(generator, kind, depth):
    if kind == "n" and depth <= 0:
        return generator.choice(LEAVES)
    text = generator.choice(NUMBERS if kind == "n" else CONDITIONS if depth > 0 else CONDITIONS[:6])
    while "{" in text:
        start = text.index("{")
        part = formula(generator, text[start + 1], depth - generator.choice([1, 1, 2]))
        text = text[:start] + part + text[start + 3 :]
    return text


def _whole(value):
    if value != int(value):
        raise ArithmeticError
    return int(value)


class _Exact(ast.NodeTransformer):
    """Makes the left side of `/` and `**` a Fraction, and computes the definition d where it is used."""

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, (ast.Div, ast.Pow)):
            node.left = ast.Call(ast.Name("Fraction", ast.Load()), [node.left], [])
        return node

    def visit_Subscript(self, node):
        self.generic_visit(node)
        if not isinstance(node.slice, ast.Slice):
            node.slice = ast.Call(ast.Name("whole", ast.Load()), [node.slice], [])
        return node

    def visit_Name(self, node):
        return ast.parse("Fraction(x, y)", mode="eval").body if node.id == "d" else node


def in_python(text):
    """A function from a point to the formula's value, or None where Python raises."""
    code = compile(ast.fix_missing_locations(_Exact().visit(ast.parse(text, mode="eval"))), "formula", "eval")
    names = {"Fraction": Fraction, "whole": _whole, "P": [2, -1, 0, 3]}
    names |= {name: getattr(math, name) for name in ("floor", "ceil", "prod")}
    names["gcd"] = lambda *values: math.gcd(*map(_whole, values))

    def value(point):
        x, y, *q = point
        try:
            return eval(code, {**names, "x": x, "y": y, "q": q, "positive": q[0] > 0})
        except (ArithmeticError, IndexError, ValueError):
            return None

    return value
