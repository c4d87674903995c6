"""Writes circuit nodes as source code, one operation a line.

The source holds only generated names and integers. No text of a user's appears in it, so none can be run.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import Node

_TERMS_A_LINE = 40  # Python's parser nests once for each term
_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    "least": np.minimum,
    "most": np.maximum,
    "select": lambda test, if_zero, otherwise: np.where(test == 0, if_zero, otherwise),
    "gcd": np.gcd,
}


class Memory:
    """The layout of `m`, the array that generated functions work on. The coordinates come first."""

    def __init__(self, coordinates: int) -> None:
        self._contents = [0] * coordinates
        self._tables: dict[tuple[int, ...], int] = {}

    def reserve(self, slots: int = 1) -> int:
        self._contents += [0] * slots
        return len(self._contents) - slots

    def table(self, entries: tuple[int, ...]) -> int:
        if entries not in self._tables:
            self._tables[entries] = len(self._contents)
            self._contents += entries
        return self._tables[entries]

    def array(self) -> Integers:
        return np.array(self._contents, dtype=np.int64)


def from_memory(node: Node) -> str | None:
    return f"m[{node.data}]" if node.operation == "coordinate" else None


class Writer:
    """One function. Each node is computed where it is first needed, unless `load` says where to read it."""

    def __init__(self, memory: Memory, load: Callable[[Node], str | None] = from_memory) -> None:
        self.memory = memory
        self.load = load
        self.names: dict[Node, str] = {}
        self._lines: list[str] = []
        self._depth = 1

    def line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    @contextmanager
    def inside(self, header: str) -> Iterator[None]:
        """A loop or a branch; what is computed in it is forgotten after it."""
        self.line(header)
        outer = dict(self.names)
        self._depth += 1
        yield
        self._depth -= 1
        self.names = outer

    def source(self, name: str, arguments: str, signature: str = "") -> str:
        decorator = [f'@generated("{signature}")'] if signature else []
        return "\n".join([*decorator, f"def {name}({arguments}):", *self._lines, ""])

    def value(self, root: Node) -> str:
        pending = [root]
        while pending:
            node = pending[-1]
            if node.operation == "constant":
                self.names[node] = str(node.data) if node.data >= 0 else f"({node.data})"
            elif node not in self.names:
                text = self.load(node)
                if text is None and (missing := [x for x in node.arguments if x not in self.names]):
                    pending += reversed(missing)
                    continue
                text = text or self._expression(node)
                self.names[node] = text if text.isidentifier() else self._assign(text)
            pending.pop()
        return self.names[root]

    def best_first(self, worths: Mapping[Node, float]) -> Iterator[Node]:
        """The nodes, each time the one that is worth most for the new operations that it needs."""
        needs = {node: self._needs(node) for node in worths}
        while needs:
            best = max(needs, key=lambda node: worths[node] / (1 + len(needs[node])))
            computed = needs.pop(best)
            yield best
            for remaining in needs.values():
                remaining -= computed

    def _needs(self, root: Node) -> set[Node]:
        found, pending = set(), [root]
        while pending:
            node = pending.pop()
            if node not in found and node not in self.names and node.support:
                found.add(node)
                pending += [] if self.load(node) else node.arguments
        return found

    def _assign(self, text: str) -> str:
        name = f"v{len(self._lines)}"
        self.line(f"{name} = {text}")
        return name

    def _expression(self, node: Node) -> str:
        names = [self.names[argument] for argument in node.arguments]
        match node.operation:
            case "sum":
                return self._sum(names, *node.data)
            case "product" | "floordiv" | "mod":
                return {"product": " * ", "floordiv": " // ", "mod": " % "}[node.operation].join(names)
            case "min" | "max" | "gcd":
                call = {"min": "least", "max": "most", "gcd": "gcd"}[node.operation]
                first = "0" if node.operation == "gcd" else names.pop(0)
                return reduce(lambda a, b: self._assign(f"{call}({a}, {b})"), names, first)
            case "gap":
                rest = self._assign(f"{names[0]} % {node.data}")
                return f"least({rest}, {node.data} - {rest})"
            case "lookup":
                index = node.arguments[0]
                return (
                    f"m[{names[0]} + {self.memory.table(node.data[index.low : index.high + 1]) - index.low}]"
                )
            case _:
                return f"{node.operation}({', '.join(names)})"

    def _sum(self, names: list[str], coefficients: Sequence[int], constant: int) -> str:
        text = str(constant) if constant else ""
        for count, (coefficient, name) in enumerate(zip(coefficients, names, strict=True), 1):
            term = name if abs(coefficient) == 1 else f"{abs(coefficient)} * {name}"
            text += (" - " if coefficient < 0 else " + " if text else "") + term
            if count % _TERMS_A_LINE == 0:
                text = self._assign(text)
        return text.strip()


def tabulate(nodes: Sequence[Node], coordinates: Mapping[int, Any], rows: int) -> Integers:
    """A column for each node, at points given as an array of values for each coordinate that they use."""
    writer = Writer(Memory(0))
    writer.load = lambda node: f"x[{node.data}]" if node.operation == "coordinate" else None
    writer.line(f"return [{', '.join(map(writer.value, nodes))}]")
    namespace = dict(_ON_ARRAYS)
    exec(writer.source("function", "m, x"), namespace)
    table = np.empty((rows, len(nodes)), dtype=np.int64)
    # A zero divisor arises only at points that another violation rules out.
    with np.errstate(divide="ignore"):
        columns = namespace["function"](writer.memory.array(), coordinates)
    for column, values in enumerate(columns):
        table[:, column] = values
    return table


def box(ranges: Sequence[tuple[int, int]]) -> Integers:
    """Every point within the ranges, one a row, in lexicographic order."""
    grid = np.indices([high - low + 1 for low, high in ranges], dtype=np.int64).reshape(len(ranges), -1)
    return np.asarray(grid.T + [low for low, _ in ranges])
