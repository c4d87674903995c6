"""A block's catalogue: its values that pass every condition on that block alone."""

from collections.abc import Sequence

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import Circuit, Node, resting_value
from branewalk.landscape.compiler.emitting import Memory, Writer
from branewalk.landscape.compiler.rewriting import Bounds, Stages, solve_for
from branewalk.landscape.jit.cache import compiled, load_generated
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import PREAMBLE, call_for_int
from branewalk.landscape.jit.waiting import interruptibly
from branewalk.landscape.symmetry.group import Cell

MAX_ROWS = 2**21
MAX_WIDTH = 16
_MAX_TRIALS = 1_000_000_000


class Catalogues:
    """Lists catalogues. Blocks with the same conditions share one."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self._code: dict[tuple[Cell, tuple[Node, ...]], tuple[str, Integers]] = {}
        self._listed: dict[tuple[str, bytes], Integers | None] = {}

    def rows(self, block: Cell, violations: tuple[Node, ...], radius: int) -> Integers | None:
        """The values within `radius` of the origin, in lexicographic order; None if they are too many."""
        if (block, violations) not in self._code:
            memory = Memory(1)
            self._code[block, violations] = self._source(block, violations, memory), memory.array()
        source, tables = self._code[block, violations]
        contents = np.concatenate([[radius], tables[1:]])
        name = (source, contents.tobytes())
        if name not in self._listed:
            address = load_generated(f"{PREAMBLE}\n\n{source}").catalogue.address
            rows = np.empty((MAX_ROWS, len(block)), dtype=np.int64)
            fill = compiled(_fill, address, contents, rows)
            count = interruptibly(lambda: fill(address, contents, rows))
            self._listed[name] = rows[:count].copy() if count >= 0 else None
        return self._listed[name]

    def _source(self, block: Cell, violations: Sequence[Node], memory: Memory) -> str:
        """Nested loops, one for each coordinate, with each test in the outermost loop that can decide it."""
        stages = Stages(self.circuit, [(i,) for i in block])
        writer = Writer(memory, lambda node: None)
        writer.line("count = trials = 0")

        def loop(stage: int) -> None:
            x = self.circuit.coordinates[block[stage]]
            known = sum(stages.masks[: stage + 1])
            # Bounds on other operations than sums cost more compile time than they save.
            touched = [
                v for v in violations if v.support & x.support and (not v.support & ~known or _is_flat(v))
            ]
            low, high, tests = solve_for(
                self.circuit, x, Bounds(self.circuit, known, False).unavoidable(touched)
            )
            low_text, high_text = map(writer.value, stages.regroup([low, high]))
            tests = stages.regroup(tests)
            for node in known_inputs(tests, known & ~x.support):
                writer.value(node)
            writer.line(f"first{stage} = most({low_text}, {resting_value(x)} - m[0])")
            writer.line(f"stop{stage} = least({high_text}, {resting_value(x)} + m[0]) + 1")
            writer.line(f"trials += most(stop{stage} - first{stage}, 1)")
            with writer.inside(f"if trials > {_MAX_TRIALS}:"):
                writer.line("return -1")
            with writer.inside(f"for x{stage} in range(first{stage}, stop{stage}):"):
                writer.names[x] = f"x{stage}"
                skip_violated(writer, tests)
                if stage + 1 < len(block):
                    loop(stage + 1)
                    return
                with writer.inside(f"if count == {MAX_ROWS}:"):
                    writer.line("return -1")
                for column in range(len(block)):
                    writer.line(f"rows[count * {len(block)} + {column}] = x{column}")
                writer.line("count += 1")

        loop(0)
        writer.line("return count")
        return writer.source("catalogue", "m, rows", "int <- ints ints")


def known_inputs(roots: Sequence[Node], known: int) -> list[Node]:
    """The largest parts of the roots that need only the coordinates `known`, to compute before a loop."""
    seen: set[Node] = set()
    inputs, pending = [], list(reversed(roots))
    while pending:
        node = pending.pop()
        if node not in seen and node.support:
            seen.add(node)
            if node.support & ~known:
                pending += reversed(node.arguments)
            else:
                inputs.append(node)
    return inputs


def skip_violated(writer: Writer, violations: Sequence[Node]) -> None:
    """Within a loop, go on to the next turn if a violation is not zero. Equalities fail most, so come first."""
    for violation in writer.best_first({node: 100 if node.operation == "abs" else 1 for node in violations}):
        with writer.inside(f"if {writer.value(violation)}:"):
            writer.line("continue")


def _is_flat(node: Node, depth: int = 2) -> bool:
    return node.operation in ("sum", "coordinate", "constant") or (
        depth > 0 and node.operation in ("abs", "max") and all(_is_flat(x, depth - 1) for x in node.arguments)
    )


@inlined
def _fill(address: int, memory: Integers, rows: Integers) -> int:
    return call_for_int(address, (memory, rows))
