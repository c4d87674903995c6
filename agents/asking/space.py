"""The `Space` that an agent is given: the landscape's starts, moves and violations, on batches of points."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from branewalk.agents.native.records import new_record
from branewalk.agents.shared.move_table import new_position, no_start, start_of
from branewalk.agents.shared.position import (
    UNKNOWN,
    Position,
    apply_changes,
    go_to,
    is_legal,
    propose,
    restart,
    undo_changes,
)
from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.compiler.circuit import Node
from branewalk.landscape.compiler.emitting import Memory, Writer
from branewalk.landscape.compiler.lowering import Requirement
from branewalk.landscape.compiler.pipeline import compile_kernel
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.cache import run_compiled
from branewalk.landscape.jit.decorators import inlined

_STATE = np.dtype([("random", np.uint64), ("work", np.int64)])
_ATTEMPTS_A_MOVE = 64  # after which a point is taken to be walled in
_FACTORS_A_LOGARITHM = 16  # violations are below 2**62, so a product of this many fits a float


class _ViolationCode:
    """`violations` fills a row of `out` and an energy for each point, and `walls` only tells the walls apart."""

    def __init__(self, landscape: Landscape) -> None:
        self._ranges = landscape.ranges
        source, self.module = compile_kernel(landscape, self._emit)
        self.lines = source.count("\n")

    def _emit(self, needed: Sequence[Requirement]) -> str:
        parts, layout = [each for each in needed if each.role != "implied"], Memory(0)
        walls = [each.violation for each in parts if each.role == "boundary"]
        source = self._function("violations", [each.violation for each in parts], walls, layout)
        source += self._function("walls", [], walls, layout)
        self.names, self.memory = [each.name for each in parts], layout.array()
        return source

    def _function(self, name: str, nodes: list[Node], walls: list[Node], layout: Memory) -> str:
        writer = Writer(layout, lambda x: f"points[at + {x.data}]" if x.operation == "coordinate" else None)
        with writer.inside("for row in range(count):"):
            writer.line(f"at, energy, wall = row * {len(self._ranges)}, 0.0, 0")
            for first in range(0, len(nodes), _FACTORS_A_LOGARITHM):
                values = [writer.value(node) for node in nodes[first : first + _FACTORS_A_LOGARITHM]]
                for column, value in enumerate(values, first):
                    writer.line(f"out[row * {len(nodes)} + {column}] = {value}")
                writer.line(f"energy += log({' * '.join(f'(1.0 + {value})' for value in values)})")
            for node in walls:
                writer.line(f"wall |= {writer.value(node)}")
            writer.line("energies[row] = select(wall, energy, 1e999)")
        return writer.source(name, "m, points, count, out, energies", "int <- ints ints int ints floats")


class CompiledSpace:
    """One worker's `Space`. See there for what the attributes and methods mean."""

    def __init__(self, landscape: Landscape, random: np.random.Generator) -> None:
        self.landscape, self._code = landscape, landscape.derived(_ViolationCode)
        self.low, self.high = np.array(landscape.ranges, dtype=np.int64).T
        self.conditions = list(self._code.names)
        leaders = np.arange(len(self.low))
        for block in landscape.blocks:
            leaders[list(block)] = block[0]
        self.blocks: Integers = np.unique(leaders, return_inverse=True)[1]
        self.work_a_point = self._code.lines // 2
        self._state = new_record(_STATE, {"random": random.integers(2**63)})

    def starts(self, count: int) -> Integers:
        points = np.empty((count, len(self.low)), dtype=np.int64)
        if not run_compiled(_start_all, self._position, self._state, *start_of(self.landscape), points):
            raise no_start(self.landscape.name)
        return points

    def moved(self, points: ArrayLike, moves: ArrayLike = 1) -> Integers:
        rows = np.clip(self.checked(points, "moved takes"), self.low, self.high)
        counts = np.array(np.broadcast_to(moves, len(rows)), dtype=np.int64)
        run_compiled(_move_all, self._position, self._state, rows, counts)
        return rows

    def is_wall(self, points: ArrayLike) -> NDArray[np.bool_]:
        return np.isinf(self._evaluate(self._code.module.walls, self.checked(points, "is_wall takes"), 0)[1])

    def evaluate(self, points: Integers) -> tuple[Integers, Reals]:
        """The violations and the energies."""
        return self._evaluate(self._code.module.violations, points, len(self.conditions))

    def checked(self, points: ArrayLike, what: str) -> Integers:
        array = np.asarray(points)
        if array.ndim != 2 or array.shape[1] != len(self.low) or not np.can_cast(array.dtype, np.int64):
            raise InputError(
                f"{what} an array of integers with a row for each point and {len(self.low)} columns, "
                f"not one of {array.dtype} with the shape {array.shape}"
            )
        return np.array(array, dtype=np.int64, order="C")

    def _evaluate(self, function: Any, points: Integers, columns: int) -> tuple[Integers, Reals]:
        # Generated code trusts the ranges, and beyond them could read outside its tables.
        inside = np.minimum(np.maximum(points, self.low), self.high)
        out, energies = np.empty((len(points), columns), dtype=np.int64), np.empty(len(points))
        function.ctypes(self._code.memory.ctypes, inside.ctypes, len(points), out.ctypes, energies.ctypes)
        if not np.array_equal(inside, points):
            energies[(inside != points).any(axis=1)] = np.inf
        return out, energies

    @cached_property
    def _position(self) -> Position:
        return new_position(self.landscape)


@inlined
def _start_all(position: Position, states: Any, start: Integers, origin: int, points: Integers) -> bool:
    for row in range(len(points)):
        origin = restart(position, states[0], start, origin)
        if origin == UNKNOWN:
            return False
        for i in range(len(start)):
            points[row, i] = start[i]
    return True


@inlined
def _move_all(position: Position, states: Any, points: Integers, counts: Integers) -> None:
    for row in range(len(points)):
        go_to(position, points[row])
        left = counts[row]
        for _ in range(_ATTEMPTS_A_MOVE * left):
            changed = propose(position, states[0])
            apply_changes(position, changed)
            if changed and is_legal(position):
                left -= 1
                if left == 0:
                    break
            else:
                undo_changes(position, changed)
        for i in range(points.shape[1]):
            points[row, i] = position.memory[i]
