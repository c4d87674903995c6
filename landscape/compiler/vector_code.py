"""Writing circuit nodes as vector instructions, which evaluate `LANES` points at once.

Each node is held in the narrowest integers that its proven bounds allow. A processor's register holds four times
as many 16-bit numbers as 64-bit ones, and most nodes are that small.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import count
from typing import NamedTuple

from branewalk.landscape.compiler.circuit import Node, reachable
from branewalk.landscape.compiler.emitting import Memory

LANES = 16
SCORE = 2  # the row of `s` for a result that needs 64 bits
_FLOATS = f"<{LANES} x float>"
_ONE_AS_BITS, _MANTISSA_BITS = 0x3F800000, 23

# Processors have no vector instruction for these, so they go lane by lane through the scratch rows `s`.
_LANE_BY_LANE = f"""
@generated("int <- ints ints")
def each_gcd(s, m):
    for lane in range({LANES}):
        s[lane] = gcd(s[lane], s[{LANES} + lane])

@generated("int <- ints ints")
def each_lookup(s, m):
    for lane in range({LANES}):
        s[lane] = m[s[lane] + s[{LANES} + lane]]
"""


class Vector(NamedTuple):
    text: str
    bits: int

    def __str__(self) -> str:
        return f"<{LANES} x i{self.bits}> {self.text}"


def constant(value: int, bits: int) -> Vector:
    wrapped = (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)
    return Vector(f"splat (i{bits} {wrapped})", bits)


def _bits_for(*nodes: Node) -> int:
    return _bits_to_hold(max(node.magnitude for node in nodes))


def _bits_to_hold(magnitude: int) -> int:
    return 16 if magnitude < 2**15 else 32 if magnitude < 2**31 else 64


class VectorWriter:
    """One function `(x, out, s, m, parts)`. Its arrays have a column for each point.

    `x` has a row of int64 for each coordinate, and `out` a row of int32 for each result. `s` has `scratch_rows`
    rows of int64, and `m` is `memory.array()`. The bits of `parts` say which parts
    of the function are to run.
    """

    def __init__(self) -> None:
        self.memory = Memory(0)
        self._lines: list[str] = []
        self._numbers = count()
        self._values: dict[tuple[Node, int], Vector] = {}
        self._written: set[Node] = set()
        self._shared: dict[Node, int] = {}
        """The row of `s` that takes each of these nodes from the part that computes it to those that use it."""

    @property
    def scratch_rows(self) -> int:
        return SCORE + 1 + len(self._shared)

    def source(self, name: str) -> str:
        body = "\n".join(self._lines)
        header = f'@generated("int <- ints rows ints ints int")\ndef {name}(x, out, s, m, parts):'
        return f'{_LANE_BY_LANE}\n{header}\n    """\n{body}\n"""\n'

    @contextmanager
    def only_for(self, parts: int) -> Iterator[None]:
        """What is written within this block runs only if one of these bits is asked for."""
        asked = self._new(0, f"and i64 %given.parts, {parts}").text
        is_asked, label = self._new(0, f"icmp ne i64 {asked}, 0").text, f"part{next(self._numbers)}"
        self._lines += [f"br i1 {is_asked}, label %{label}, label %{label}.end", f"{label}:"]
        yield
        self._lines += [f"br label %{label}.end", f"{label}.end:"]
        self._values, self._written = {}, set(self._shared)

    def share(self, parts: Sequence[Sequence[Node]]) -> None:
        """Given each part's roots, compute the nodes that several need, each only if one of those is asked for."""
        users: dict[Node, int] = {}
        for number, roots in enumerate(parts):
            for node in reachable(roots):
                users[node] = users.get(node, 0) | 1 << number
        leaving = {x for node in users for x in node.arguments if users[x] != users[node]}.union(*parts)
        by_users: dict[int, list[Node]] = {}
        for node in users:
            if node in leaving and node.support and users[node].bit_count() > 1:
                by_users.setdefault(users[node], []).append(node)
        # An argument has all the users of its node, so this order computes it first.
        for bits in sorted(by_users, key=int.bit_count, reverse=True):
            with self.only_for(bits):
                for node in by_users[bits]:
                    value, self._shared[node] = self.value(node), self.scratch_rows
                    self._lines.append(f"store {value}, {self._row('s', 64, self._shared[node])}, align 8")

    def value(self, root: Node, bits: int = 0) -> Vector:
        """The node's values, in integers of this many bits if given. Too few keep the low bits alone."""
        if root not in self._written:
            for node in reachable([root], self._written):
                self._values[node, _bits_for(node)] = self._compute(node, _bits_for(node))
                self._written.add(node)
        key = root, _bits_for(root)
        if key not in self._values:
            self._values[key] = self._load("s", self._shared[root], key[1])
        own = self._values[key]
        if bits and (root, bits) not in self._values:
            self._values[root, bits] = self.resized(own, bits) if root.support else constant(root.data, bits)
        return self._values[root, bits] if bits else own

    def stored(self, row: int) -> Vector:
        return self._new(32, f"load <{LANES} x i32>, {self._row('out', 32, row)}, align 4")

    def store(self, row: int, value: Vector) -> None:
        self._lines.append(f"store {self.resized(value, 32)}, {self._row('out', 32, row)}, align 4")

    def store_wide(self, row: int, value: Vector) -> None:
        self._lines.append(f"store {self.resized(value, 64)}, {self._row('s', 64, row)}, align 8")

    def combined(self, operation: str, a: Vector, b: Vector | int) -> Vector:
        other = constant(b, a.bits) if isinstance(b, int) else b
        return self._new(a.bits, f"{operation} {a}, {other.text}")

    def chosen(self, test: str, a: Vector, b: Vector | int, if_true: Vector, otherwise: Vector) -> Vector:
        """`if_true` where `a` and `b` pass LLVM's comparison `test`."""
        holds = self.combined(f"icmp {test}", a, b)._replace(bits=1)
        return self._new(if_true.bits, f"select {holds}, {if_true}, {otherwise}")

    def resized(self, value: Vector, bits: int) -> Vector:
        if value.bits == bits:
            return value
        return self._new(bits, f"{'sext' if bits > value.bits else 'trunc'} {value} to <{LANES} x i{bits}>")

    def float_bits(self, value: Vector, kept: int) -> Vector:
        """The sign, the exponent and the first `kept` binary digits of each value as a float: a rough logarithm."""
        floats = self._new(32, f"sitofp {value} to {_FLOATS}").text
        whole = self._new(32, f"bitcast {_FLOATS} {floats} to <{LANES} x i32>")
        return self.combined("lshr", whole, _MANTISSA_BITS - kept)

    def log2_sum(self, nodes: Sequence[Node], digits: int) -> Vector:
        """Σ log2(1 + node) in units of 2**-digits, with straight lines between the powers of 2."""
        total = constant(-len(nodes) * (_ONE_AS_BITS >> _MANTISSA_BITS - digits), 32)
        for node in nodes:
            raised = self.combined("add", self.value(node, 32 if node.high < 2**31 - 1 else 64), 1)
            total = self.combined("add", total, self.float_bits(raised, digits))
        return total

    def _new(self, bits: int, instruction: str) -> Vector:
        value = Vector(f"%v{next(self._numbers)}", bits)
        self._lines.append(f"{value.text} = {instruction}")
        return value

    def _row(self, array: str, bits: int, row: int) -> str:
        return f"ptr {self._new(0, f'getelementptr i{bits}, ptr %given.{array}, i64 {row * LANES}').text}"

    def _load(self, array: str, row: int, bits: int = 64) -> Vector:
        return self._new(bits, f"load <{LANES} x i{bits}>, {self._row(array, 64, row)}, align 8")

    def _compute(self, node: Node, bits: int) -> Vector:
        match node.operation:
            case "constant":
                return constant(node.data, bits)
            case "coordinate":
                return self.resized(self._load("x", node.data), bits)
            case "sum":
                return self._sum(node, bits)
            case "product":
                return self.combined("mul", *(self.value(x, bits) for x in node.arguments))
            case "select":
                test, *branches = node.arguments
                return self.chosen("eq", self.value(test), 0, *(self.value(x, bits) for x in branches))
        # Sums and products may wrap on the way to a result that fits. The others need their whole arguments.
        wide = _bits_for(node, *node.arguments)
        return self.resized(self._on_whole(node, [self.value(x, wide) for x in node.arguments]), bits)

    def _sum(self, node: Node, bits: int) -> Vector:
        """Terms with the same coefficient share one multiplication."""
        by_size: dict[int, list[tuple[int, Node]]] = {}
        for coefficient, term in node.terms:
            by_size.setdefault(abs(coefficient), []).append((coefficient, term))
        total = constant(node.data[1], bits)
        for size, terms in by_size.items():
            part = constant(0, min(bits, _bits_to_hold(sum(term.magnitude for _, term in terms))))
            for coefficient, term in terms:
                part = self.combined("add" if coefficient > 0 else "sub", part, self.value(term, part.bits))
            part = self.resized(part, bits)
            total = self.combined("add", total, part if size == 1 else self.combined("mul", part, size))
        return total

    def _on_whole(self, node: Node, values: list[Vector]) -> Vector:
        first = values[0]
        match node.operation:
            case "abs":
                return self._abs(first)
            case "min" | "max":
                test = "slt" if node.operation == "min" else "sgt"
                return reduce(lambda a, b: self.chosen(test, a, b, a, b), values)
            case "gcd":
                return reduce(lambda a, b: self._lane_by_lane("gcd", a, b), values[1:], self._abs(first))
            case "lookup":
                index = node.arguments[0]
                start = self.memory.table(node.data[index.low : index.high + 1]) - index.low
                return self._lane_by_lane("lookup", first, constant(start, 64))
            case "gap":
                rest = self._abs(self.combined("srem", first, node.data))
                other = self.combined("sub", values[1], rest)
                return self.chosen("slt", rest, other, rest, other)
        return self._divided(first, values[1], bool(node.arguments[1].support))[node.operation == "mod"]

    def _abs(self, value: Vector) -> Vector:
        return self.chosen("slt", value, 0, self.combined("sub", constant(0, value.bits), value), value)

    def _divided(self, a: Vector, b: Vector, varies: bool) -> tuple[Vector, Vector]:
        """Python's `divmod`. A zero divisor arises only at points that another violation rules out."""
        b = self.chosen("eq", b, 0, constant(1, b.bits), b)
        towards_zero = self._float_quotient(a, b) if varies and a.bits < 64 else self.combined("sdiv", a, b)
        rest = self.combined("sub", a, self.combined("mul", towards_zero, b))
        signs_differ = self.combined("ashr", self.combined("xor", rest, b), b.bits - 1)
        quotient = self.chosen("eq", rest, 0, towards_zero, self.combined("add", towards_zero, signs_differ))
        return quotient, self.combined("sub", a, self.combined("mul", quotient, b))

    def _float_quotient(self, a: Vector, b: Vector) -> Vector:
        """Only floats are divided by vector instructions. With digits to spare, none is rounded to a whole number."""
        kind = _FLOATS if a.bits == 16 else f"<{LANES} x double>"
        top, bottom = (self._new(0, f"sitofp {x} to {kind}").text for x in (a, b))
        quotient = self._new(0, f"fdiv {kind} {top}, {bottom}").text
        return self._new(a.bits, f"fptosi {kind} {quotient} to <{LANES} x i{a.bits}>")

    def _lane_by_lane(self, name: str, a: Vector, b: Vector) -> Vector:
        self.store_wide(0, a)
        self.store_wide(1, b)
        self._new(0, f"call i64 @generated_each_{name}(ptr %given.s, ptr %given.m) noinline")
        return self._load("s", 0)
