"""From generated source to LLVM's intermediate language.

Generated source is a small subset of Python: functions of 64-bit integers, floats and pointers, with branches
and loops. numba could compile it, but needs a millisecond a line and more for long functions, and a large
landscape has tens of thousands of lines. Integers behave as in numpy: they wrap, and a zero divisor gives 0.
A statement that is only a string holds LLVM's own instructions, in which the argument `x` is `%given.x`.
"""

import ast
import re
import struct
from functools import reduce
from itertools import count
from typing import Any, NamedTuple

INT, FLOAT = "i64", "double"
ELEMENTS = {"ints": INT, "rows": "i32", "bytes": "i8", "floats": FLOAT, "singles": "float"}
"""The kinds of pointer that a signature can name, with the type that each points to."""
_SCALARS = {"int": INT, "float": FLOAT}
_ON_INTEGERS = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.LShift: "shl", ast.RShift: "ashr"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
}
_ON_FLOATS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_COMPARISONS = {
    **{ast.Eq: ("eq", "oeq"), ast.NotEq: ("ne", "une"), ast.Lt: ("slt", "olt")},
    **{ast.LtE: ("sle", "ole"), ast.Gt: ("sgt", "ogt"), ast.GtE: ("sge", "oge")},
}
_EXTREMES = dict.fromkeys(("least", "min"), ("min", ast.Lt)) | dict.fromkeys(("most", "max"), ("max", ast.Gt))
_OF_A_FLOAT = {name: f"llvm.{name}.f64" for name in ("log", "exp", "sqrt", "floor")} | {"log1p": "log1p"}

_LIBRARY = """
declare i64 @llvm.cttz.i64(i64, i1)
declare i64 @llvm.abs.i64(i64, i1)
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.fptosi.sat.i64.f64(double)
declare double @llvm.fabs.f64(double)
define internal i64 @FloorDiv(i64 %a, i64 %b) alwaysinline {
  switch i64 %b, label %divide [i64 0, label %trivial i64 -1, label %trivial]
trivial:
  %product = mul i64 %a, %b
  ret i64 %product
divide:
  %quotient = sdiv i64 %a, %b
  %rest = srem i64 %a, %b
  %signs = xor i64 %rest, %b
  %lower = ashr i64 %signs, 63
  %exact = icmp eq i64 %rest, 0
  %change = select i1 %exact, i64 0, i64 %lower
  %floor = add i64 %quotient, %change
  ret i64 %floor
}
define internal i64 @Mod(i64 %a, i64 %b) alwaysinline {
  %quotient = call i64 @FloorDiv(i64 %a, i64 %b)
  %multiple = mul i64 %quotient, %b
  %rest = sub i64 %a, %multiple
  %undefined = icmp eq i64 %b, 0
  %result = select i1 %undefined, i64 0, i64 %rest
  ret i64 %result
}
"""
# Stein's algorithm, which needs no division.
_GCD = """
@generated("int <- int int")
def gcd(a, b):
    if a == 0 or b == 0:
        return abs(a | b)
    twos = trailing_zeros(a | b)
    a = abs(a) >> trailing_zeros(a)
    b = abs(b)
    while b:
        b >>= trailing_zeros(b)
        a, b = least(a, b), abs(a - b)
    return a << twos
"""


class Signature(NamedTuple):
    """The words of `@generated("int <- ints float")`."""

    result: str
    arguments: list[str]


class _Value(NamedTuple):
    text: str
    kind: str

    def __str__(self) -> str:
        return f"{'ptr' if self.kind in ELEMENTS else self.kind} {self.text}"


def signatures_in(source: str) -> dict[str, Signature]:
    found = re.findall(r'^@generated\("(\w+) <-([\w ]*)"\)\ndef (\w+)', source, re.MULTILINE)
    return {name: Signature(result, arguments.split()) for result, arguments, name in found}


def translate(source: str) -> str:
    """The module's text for LLVM, in which the function `f` is called `generated_f`."""
    source = _GCD + source if "gcd(" in source else source
    signatures = signatures_in(source)
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    declared = (f"declare double @{name}(double)" for name in _OF_A_FLOAT.values())
    return "\n".join([_LIBRARY, *declared, *(_Function(function, signatures).text for function in functions)])


class _Function:
    """A variable has the type of its first assignment, and lives on the stack until LLVM gives it a register."""

    def __init__(self, function: ast.FunctionDef, signatures: dict[str, Signature]) -> None:
        self._signatures, self._numbers = signatures, count()
        self._lines: list[str] = []
        self._variables: dict[str, str] = {}
        self._loops: list[tuple[str, str]] = []  # where `continue` and `break` go
        signature = signatures[function.name]
        self._result = _SCALARS[signature.result]
        arguments = []
        for argument, word in zip(function.args.args, signature.arguments, strict=True):
            arguments.append(_Value(f"%given.{argument.arg}", _SCALARS.get(word, word)))
            self._set(argument.arg, arguments[-1])
        self._block(function.body)
        stack = [f"%{name} = alloca {_Value('', kind)}" for name, kind in self._variables.items()]
        header = (
            f"define {self._result} @generated_{function.name}({', '.join(map(str, arguments))}) nounwind {{"
        )
        self.text = "\n".join([header, *stack, *self._lines, f"ret {self._result} zeroinitializer", "}"])

    def _new(self, kind: str, instruction: str) -> _Value:
        value = _Value(f"%t.{next(self._numbers)}", kind)
        self._lines.append(f"{value.text} = {instruction}")
        return value

    def _labels(self, how_many: int) -> list[str]:
        return [f"block.{next(self._numbers)}" for _ in range(how_many)]

    def _jump(self, target: str, following: str) -> None:
        self._lines += [f"br label %{target}", f"{following}:"]

    def _branch(self, test: _Value, if_true: str, if_false: str) -> None:
        self._lines += [f"br {test}, label %{if_true}, label %{if_false}", f"{if_true}:"]

    def _convert(self, value: _Value, kind: str) -> _Value:
        if value.kind == kind:
            return value
        if value.kind not in (INT, FLOAT):
            wider = {"i1": ("zext", INT), "float": ("fpext", FLOAT)}.get(value.kind, ("sext", INT))
            return self._convert(self._new(wider[1], f"{wider[0]} {value} to {wider[1]}"), kind)
        if kind == "i1":
            return self._compare(ast.NotEq, value, _Value("0", INT))
        if kind in (FLOAT, "float"):
            return self._new(kind, f"{'sitofp' if value.kind == INT else 'fptrunc'} {value} to {kind}")
        if value.kind == FLOAT:
            return self._convert(self._call(INT, "llvm.fptosi.sat.i64.f64", value), kind)
        return self._new(kind, f"trunc {value} to {kind}")

    def _alike(self, *values: _Value) -> list[_Value]:
        kind = FLOAT if any(value.kind == FLOAT for value in values) else INT
        return [self._convert(value, kind) for value in values]

    def _call(self, kind: str, name: str, *arguments: object) -> _Value:
        return self._new(kind, f"call {kind} @{name}({', '.join(map(str, arguments))})")

    def _compare(self, sign: Any, a: _Value, b: _Value) -> _Value:
        a, b = self._alike(a, b)
        test = f"icmp {_COMPARISONS[sign][0]}" if a.kind == INT else f"fcmp {_COMPARISONS[sign][1]}"
        return self._new("i1", f"{test} {a}, {b.text}")

    def _select(self, test: _Value, if_true: _Value, if_false: _Value) -> _Value:
        a, b = self._alike(if_true, if_false)
        return self._new(a.kind, f"select {self._convert(test, 'i1')}, {a}, {b}")

    def _arithmetic(self, sign: Any, a: _Value, b: _Value) -> _Value:
        a, b = self._alike(self._convert(a, FLOAT) if sign is ast.Div else a, b)
        if a.kind == INT and sign in (ast.FloorDiv, ast.Mod):
            return self._call(INT, sign.__name__, a, b)
        return self._new(a.kind, f"{(_ON_INTEGERS if a.kind == INT else _ON_FLOATS)[sign]} {a}, {b.text}")

    def _address(self, node: ast.Subscript) -> tuple[str, _Value]:
        pointer, index = self._value(node.value), self._convert(self._value(node.slice), INT)
        element = ELEMENTS[pointer.kind]
        return element, self._new(pointer.kind, f"getelementptr {element}, {pointer}, {index}")

    def _get(self, name: str) -> _Value:
        return self._new(self._variables[name], f"load {_Value('', self._variables[name])}, ptr %{name}")

    def _set(self, name: str, value: _Value) -> None:
        kind = self._variables.setdefault(name, INT if value.kind == "i1" else value.kind)
        if (kind, value.kind) == (INT, FLOAT):
            raise TypeError(f"the integer {name} is given a float; start it as one")
        self._lines.append(f"store {self._convert(value, kind)}, ptr %{name}")

    def _value(self, node: ast.expr) -> _Value:
        match node:
            case ast.Name(id=name):
                return self._get(name)
            case ast.Constant(value=int(number)):
                return _Value(str(int(number)), INT)
            case ast.Constant(value=float(number)):
                return _Value(f"0x{struct.pack('>d', number).hex()}", FLOAT)
            case ast.BinOp(left, sign, right):
                return self._arithmetic(type(sign), self._value(left), self._value(right))
            case ast.UnaryOp(ast.USub(), operand):
                return self._arithmetic(ast.Sub, _Value("0", INT), self._value(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return self._compare(ast.Eq, self._value(operand), _Value("0", INT))
            case ast.Subscript():
                element, address = self._address(node)
                loaded = self._new(element, f"load {element}, {address}")
                return self._convert(loaded, INT if element.startswith("i") else FLOAT)
            case ast.Compare(left, signs, rights):
                sides = [self._value(side) for side in (left, *rights)]
                tests = map(self._compare, map(type, signs), sides, sides[1:])
                return reduce(lambda a, b: self._new("i1", f"and {a}, {b.text}"), tests)
            case ast.BoolOp(connective, [first, *others]):
                rest = ast.BoolOp(connective, others) if len(others) > 1 else others[0]
                truth = ast.Compare(rest, [ast.NotEq()], [ast.Constant(0)])
                if isinstance(connective, ast.And):
                    return self._either(first, truth, ast.Constant(0))
                return self._either(first, ast.Constant(1), truth)
            case ast.IfExp(test, body, orelse):
                return self._either(test, body, orelse)
            case ast.Call(ast.Name(id=name), arguments):
                return self._function(name, [self._value(argument) for argument in arguments])
        raise TypeError(f"generated code cannot hold {ast.unparse(node)}")

    def _either(self, test: ast.expr, if_true: ast.expr, if_false: ast.expr) -> _Value:
        """Only the chosen side is evaluated, since the other may read outside an array."""
        first, second, end = self._labels(3)
        truth = self._convert(self._value(test), "i1")
        self._branch(truth, first, second)
        for name, node, following in ((first, if_true, second), (second, if_false, end)):
            self._set(f"of.{name}", self._value(node))
            self._jump(end, following)
        return self._select(truth, self._get(f"of.{first}"), self._get(f"of.{second}"))

    def _function(self, name: str, values: list[_Value]) -> _Value:
        if name in self._signatures:
            result, words = self._signatures[name]
            given = (
                self._convert(x, _SCALARS.get(word, word)) for x, word in zip(values, words, strict=True)
            )
            return self._call(_SCALARS[result], f"generated_{name}", *given)
        if name in _OF_A_FLOAT:
            return self._call(FLOAT, _OF_A_FLOAT[name], self._convert(values[0], FLOAT))
        if name in _SCALARS:
            return self._convert(values[0], _SCALARS[name])
        if name == "select":
            return self._select(values[0], values[2], values[1])
        values = self._alike(*values)
        if name == "abs" and values[0].kind == FLOAT:
            return self._call(FLOAT, "llvm.fabs.f64", values[0])
        if name in ("abs", "trailing_zeros"):
            return self._call(INT, f"llvm.{'abs' if name == 'abs' else 'cttz'}.i64", values[0], "i1 false")
        which, sign = _EXTREMES[name]
        if values[0].kind == INT:
            return reduce(lambda a, b: self._call(INT, f"llvm.s{which}.i64", a, b), values)
        return reduce(lambda a, b: self._select(self._compare(sign, b, a), b, a), values)

    def _assign(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Subscript):
            element, address = self._address(target)
            self._lines.append(f"store {self._convert(value, element)}, {address}")
        else:
            assert isinstance(target, ast.Name)
            self._set(target.id, value)

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for target, value in zip(targets, [self._value(x) for x in values], strict=True):
                    self._assign(target, value)
            case ast.Assign(targets, given):
                value = self._value(given)
                for target in targets:
                    self._assign(target, value)
            case ast.AugAssign(target, sign, given):
                self._assign(target, self._arithmetic(type(sign), self._value(target), self._value(given)))
            case ast.If(test, body, orelse):
                first, second, end = self._labels(3)
                self._branch(self._convert(self._value(test), "i1"), first, second)
                for statements, following in ((body, second), (orelse, end)):
                    self._block(statements)
                    self._jump(end, following)
            case ast.While(test, body):
                head, inside, end = self._labels(3)
                self._jump(head, head)
                self._branch(self._convert(self._value(test), "i1"), inside, end)
                self._loop(body, head, end)
            case ast.For(ast.Name(id=name), ast.Call(ast.Name(id="range"), arguments), body):
                self._count(name, [self._value(argument) for argument in arguments], body)
            case ast.Continue() | ast.Break():
                self._jump(self._loops[-1][isinstance(node, ast.Break)], *self._labels(1))
            case ast.Return(ast.expr() as given):
                self._lines += [
                    f"ret {self._convert(self._value(given), self._result)}",
                    f"{self._labels(1)[0]}:",
                ]
            case ast.Expr(ast.Constant(value=str(instructions))):
                self._lines.append(instructions)
            case ast.Expr(given):
                self._value(given)
            case ast.Pass():
                pass
            case _:
                raise TypeError(f"generated code cannot hold {ast.unparse(node)}")

    def _count(self, name: str, limits: list[_Value], body: list[ast.stmt]) -> None:
        first, stop, step = [*[_Value("0", INT)] * (len(limits) == 1), *limits, _Value("1", INT)][:3]
        head, inside, end = self._labels(3)
        self._set(f"of.{head}", first)
        self._jump(head, head)
        place, rising = self._get(f"of.{head}"), self._compare(ast.Gt, step, _Value("0", INT))
        goes_on = self._select(rising, self._compare(ast.Lt, place, stop), self._compare(ast.Gt, place, stop))
        self._branch(self._convert(goes_on, "i1"), inside, end)
        self._set(name, place)
        self._set(f"of.{head}", self._arithmetic(ast.Add, place, step))
        self._loop(body, head, end)

    def _loop(self, body: list[ast.stmt], head: str, end: str) -> None:
        self._loops.append((head, end))
        self._block(body)
        self._loops.pop()
        self._jump(head, end)
