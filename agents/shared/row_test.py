"""Generated code that says how far one point is from meeting some conditions."""

from collections.abc import Sequence
from typing import NamedTuple

from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import Node, reachable
from branewalk.landscape.compiler.emitting import Memory, Writer
from branewalk.landscape.jit.cache import load_generated
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_float


class RowTest(NamedTuple):
    """The point goes at the start of `memory`, so each worker needs its own copy."""

    address: int
    memory: Integers
    cost: int  # of one test, in comparisons

    def copy(self) -> "RowTest":
        return self._replace(memory=self.memory.copy())


def new_row_test(coordinates: int, violations: Sequence[Node]) -> RowTest:
    memory = Memory(coordinates)
    writer = Writer(memory)
    writer.line("total = 0.0")
    for node in violations:
        writer.line(f"total += {writer.value(node)}")
        with writer.inside("if total > limit:"):
            writer.line("return total")
    writer.line("return total")
    module = load_generated(writer.source("violation", "m, limit", "float <- ints float"))
    return RowTest(module.violation.address, memory.array(), coordinates + len(reachable(violations)) // 16)


@inlined
def violation(test: RowTest, limit: float = 0.0) -> float:
    """The sum of the violations, or a part of it that is already above `limit`."""
    return call_for_float(test.address, (test.memory, limit))
