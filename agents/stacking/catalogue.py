"""Catalogues: for a block of coordinates, the list of its values that pass every condition on that block alone.

A stack of D6-branes has six wrapping numbers, for instance, and few of their combinations are coprime and
supersymmetric. Listing those once spares the search from testing them again in every branch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import Circuit, Node, resting_value
from branewalk.landscape.compiler.emitting import Memory, Writer
from branewalk.landscape.compiler.rewriting import Bounds, Stages, solve_for
from branewalk.landscape.jit.cache import load_generated
from branewalk.landscape.jit.waiting import interruptibly
from branewalk.landscape.symmetry.group import Cell

MAX_ROWS = 2**21  # with its table of partial results, a longer catalogue would take gigabytes
MAX_WIDTH = 16  # a wider block has too many values to list
MAX_WORK = 3 * 10**10  # a billion trials at least
# A trial mostly fails its first test. A row passes all of them, and is later tabulated.
_WORK_A_TRIAL, _WORK_A_GCD, _WORK_A_ROW = 10, 30, 2000
_RADIUS, _MOST_ROWS, _MOST_TRIALS, _TRIALS = range(4)  # places in the generated function's memory


class TooCostly(Exception):
    """Planning needs more work than it has been allowed so far."""


class _Listing(NamedTuple):
    """`rows` is None if the listing was given up, after this many trials and rows."""

    rows: Integers | None
    trials: int
    length: int


class Catalogues:
    """Lists catalogues. Blocks with the same conditions share one."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self._code: dict[tuple[Cell, tuple[Node, ...]], tuple[str, Integers]] = {}
        self._listed: dict[tuple[str, bytes, int], _Listing] = {}

    def rows(
        self, block: Cell, violations: tuple[Node, ...], radius: int, most_rows: int, most_work: int
    ) -> Integers | None:
        """The values within `radius` of the origin, in lexicographic order; None if they pass either limit.

        The answer does not depend on what was listed before, so that a search stays reproducible.
        """
        if (block, violations) not in self._code:
            memory = Memory(_TRIALS + 1)
            self._code[block, violations] = self._source(block, violations, memory), memory.array()
        source, contents = self._code[block, violations]
        name = source, contents.tobytes(), radius
        limits = (
            min(most_rows, most_work // _WORK_A_ROW),
            most_work // (_WORK_A_GCD if "gcd(" in source else _WORK_A_TRIAL),
        )
        known = self._listed.get(name)
        if known is None or (known.rows is None and known.length <= limits[0] and known.trials <= limits[1]):
            known = self._listed[name] = _list(source, contents, len(block), radius, *limits)
        return known.rows if known.length <= limits[0] and known.trials <= limits[1] else None

    def _source(self, block: Cell, violations: Sequence[Node], memory: Memory) -> str:
        """Nested loops, one for each coordinate, with each test in the outermost loop that can decide it."""
        stages = Stages(self.circuit, [(i,) for i in block])
        writer = Writer(memory, lambda node: None)
        writer.line("count = 0")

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
            writer.line(f"first{stage} = most({low_text}, {resting_value(x)} - m[{_RADIUS}])")
            writer.line(f"stop{stage} = least({high_text}, {resting_value(x)} + m[{_RADIUS}]) + 1")
            writer.line(f"m[{_TRIALS}] += most(stop{stage} - first{stage}, 1)")
            with writer.inside(f"if m[{_TRIALS}] > m[{_MOST_TRIALS}]:"):
                writer.line("return count")
            with writer.inside(f"for x{stage} in range(first{stage}, stop{stage}):"):
                writer.names[x] = f"x{stage}"
                skip_violated(writer, tests)
                if stage + 1 < len(block):
                    loop(stage + 1)
                    return
                with writer.inside(f"if count == m[{_MOST_ROWS}]:"):
                    writer.line("return count + 1")
                for column in range(len(block)):
                    writer.line(f"rows[count * {len(block)} + {column}] = x{column}")
                writer.line("count += 1")

        loop(0)
        writer.line("return count")
        return writer.source("catalogue", "m, rows", "int <- ints ints")


def _list(
    source: str, tables: Integers, width: int, radius: int, most_rows: int, most_trials: int
) -> _Listing:
    function, memory = load_generated(source).catalogue.ctypes, tables.copy()
    memory[[_RADIUS, _MOST_ROWS, _MOST_TRIALS]] = radius, most_rows, most_trials
    rows = np.empty((most_rows, width), dtype=np.int64)
    try:
        count = interruptibly(lambda: function(memory.ctypes, rows.ctypes))
    finally:
        memory[_MOST_TRIALS] = 0  # After an interruption this ends the other thread's loops.
    is_whole = count <= most_rows and memory[_TRIALS] <= most_trials
    return _Listing(rows[:count].copy() if is_whole else None, int(memory[_TRIALS]), count)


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
