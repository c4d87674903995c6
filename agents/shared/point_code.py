"""Generated code for a walk: a point's distance from an exit, its walls, and moves given by formulas."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from branewalk.landscape.compiler.circuit import Node, fits_machine, operations_in
from branewalk.landscape.compiler.emitting import Memory, Writer, from_memory, tabulate
from branewalk.landscape.compiler.lowering import Lowering, Requirement, overflow_error
from branewalk.landscape.compiler.pipeline import compile_kernel
from branewalk.landscape.compiler.rewriting import with_tables
from branewalk.landscape.compiler.running_sums import RunningSums, long_sums
from branewalk.landscape.compiler.scores import score_of
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import load_generated
from branewalk.landscape.mdp.actions import assignments_of

_MOST_FACTORS = 96
_SQUARINGS = 5  # (1 + x / 32)**32 is close to exp(x) for small x, and seldom too large for a float
_SAMPLE = 256


class PointCode:
    """Get it as `landscape.derived(PointCode)`. The generated functions are:

    `exp_energy(m, limit)`: the product of 1 + violation over consistency and target, so the exponential of the
    energy. It returns early once that passes `limit`, as it does for most proposals. Once `m[cutoff]` holds the
    score that a point must reach and `m[cutoff + 1]` a unit, the score's excess in that unit is added to the energy,
    nearly as it is. Its logarithm would not hold a walk in many dimensions near the best points.
    `walls(m)`: the same product over the boundaries.
    `assign(m, move, values)`: writes the new values of an `Assign` move, and returns 0 if there are none.

    Long sums of one term for each coordinate are not computed there. They are running sums, kept in `m` after
    the coordinates, so that a step's cost does not grow with the number of coordinates.
    """

    def __init__(self, landscape: Landscape) -> None:
        self._lowering = landscape.derived(Lowering)
        self.assignments = assignments_of(landscape)
        self.source, self.module = compile_kernel(landscape, self._emit)

    def _emit(self, needed: Sequence[Requirement]) -> str:
        landscape, circuit = self._lowering.landscape, self._lowering.circuit
        self.walls = [each.violation for each in needed if each.role == "boundary"]
        pitfalls = [each.violation for each in needed if each.role in ("consistency", "target")]
        self.memory = Memory(len(landscape.coordinates))
        scores = with_tables(circuit, [score.node] if (score := landscape.derived(score_of)) else [])
        sums = long_sums(circuit, self.walls + pitfalls + scores)
        self._running = {node: self.memory.reserve() for node in sums}
        self.cutoff = self.memory.reserve(2 * len(scores))
        self.running = RunningSums(circuit, list(self._running))
        self.operations = operations_in(pitfalls + scores, self._running)
        self._energy_source = self._product("exp_energy", pitfalls, scores)
        return "\n\n".join([self._product("walls", self.walls), self._assign()])

    @cached_property
    def exp_energy(self) -> Any:
        """Apart from `module`, since it is by far the slowest to compile and the frontier does not call it."""
        return load_generated(self._energy_source).exp_energy

    def _writer(self) -> Writer:
        return Writer(
            self.memory, lambda x: f"m[{self._running[x]}]" if x in self._running else from_memory(x)
        )

    def _product(self, name: str, violations: list[Node], scores: Sequence[Node] = ()) -> str:
        writer = self._writer()
        writer.line("product = 1.0")
        ordered = (
            list(writer.best_first(self._worths(violations)))
            if len(violations) <= 4 * _MOST_FACTORS
            else violations
        )
        # A product of thousands of factors would pass the largest float, so those are added in groups.
        group = len(ordered) // _MOST_FACTORS + 1
        checked = 0
        for start in range(0, len(ordered), group):
            values = " + ".join(writer.value(violation) for violation in ordered[start : start + group])
            writer.line(f"product *= 1.0 + {values}")
            if len(writer.names) > checked + 12 and start + group < len(ordered):
                checked = len(writer.names)
                with writer.inside("if product > limit:"):
                    writer.line("return product")
        for node in scores:
            with writer.inside(f"if m[{self.cutoff + 1}]:"):
                excess = f"most({writer.value(node)} - m[{self.cutoff}], 0)"
                writer.line(f"factor = 1.0 + float({excess}) / m[{self.cutoff + 1}] / {2**_SQUARINGS}")
                for _ in range(_SQUARINGS):
                    writer.line("factor *= factor")
                writer.line("product *= factor")
        writer.line("return min(product, 1e300)")
        return writer.source(name, "m, limit", "float <- ints float")

    def _worths(self, violations: list[Node]) -> dict[Node, float]:
        """How much energy each violation holds on a sample of small points, so how likely it ends a test."""
        generator, points = np.random.default_rng(0), {}
        for x, rest in zip(self._lowering.circuit.coordinates, self.running.rest, strict=True):
            points[x.data] = np.clip(rest + generator.integers(-2, 3, _SAMPLE), x.low, x.high)
        energies = np.log1p(tabulate(violations, points, _SAMPLE)).mean(axis=0)
        return {node: round(float(energy) ** 2, 6) for node, energy in zip(violations, energies, strict=True)}

    def _assign(self) -> str:
        writer = self._writer()
        for number, move in enumerate(self.assignments):
            values, problems = zip(*map(self._lowering.integer, move.changes.values()), strict=True)
            problem = self._lowering.circuit.total(problems)
            if not all(map(fits_machine, [problem, *values])):
                raise overflow_error(f"the move {move!r}")
            with writer.inside(f"if move == {number}:"):
                for place, value in enumerate(values):
                    writer.line(f"values[{place}] = {writer.value(value)}")
                writer.line(f"return select({writer.value(problem)}, 1, 0)")
        writer.line("return 0")
        return writer.source("assign", "m, move, values", "int <- ints int ints")
