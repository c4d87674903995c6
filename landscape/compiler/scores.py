"""The objective in the circuit: an integer that puts points in the same order, up to a known error."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import LARGEST, Node, fits_machine
from branewalk.landscape.compiler.emitting import Memory, Writer
from branewalk.landscape.compiler.lowering import Lowering
from branewalk.landscape.definition import Landscape
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.jit.cache import load_generated


@dataclass(frozen=True)
class Score:
    """If a point is at least as good as another, its `node` is at most the other's plus `margin`.

    That holds where the objective is defined at both. Elsewhere the node's value means nothing.
    """

    node: Node
    margin: int
    unrounded: tuple[Node, ...]
    """Nodes of any size, whose values decide the objective's."""

    def at(self, points: Integers) -> Integers:
        """The node's value at each row. The rows must lie within the ranges."""
        points, scores = np.ascontiguousarray(points, dtype=np.int64), np.empty(len(points), dtype=np.int64)
        function, memory = self._code
        function(memory.ctypes, points.ctypes, *points.shape, scores.ctypes)
        return scores

    @cached_property
    def _code(self) -> tuple[Any, Integers]:
        memory = Memory(0)
        writer = Writer(memory, lambda x: f"points[at + {x.data}]" if x.operation == "coordinate" else None)
        with writer.inside("for row in range(count):"):
            writer.line("at = row * width")
            writer.line(f"out[row] = {writer.value(self.node)}")
        writer.line("return 0")
        source = writer.source("scores", "m, points, count, width, out", "int <- ints ints int int ints")
        return load_generated(source).scores.ctypes, memory.array()


def needs_exact_check(landscape: Landscape) -> bool:
    """Whether a search has numbers to follow that compiled code cannot compute."""
    has_numeric_condition = any(condition.at_most is not None for condition in landscape.conditions)
    return has_numeric_condition or bool(landscape.objective and not landscape.derived(score_of))


def score_of(landscape: Landscape) -> Score | None:
    """None unless the objective is a formula that 64-bit integers can follow.

    Get it as `landscape.derived(score_of)`.
    """
    objective = landscape.objective
    if objective is None or objective.formula is None:
        return None
    lowering = landscape.derived(Lowering)
    sign, inner, is_size = _innermost(landscape, objective.formula)
    rounded = _rounded(lowering, inner)
    if rounded is None:
        return None
    node, error = rounded
    circuit, value = lowering.circuit, lowering.value(inner)
    node, top = (circuit.abs(x) if is_size else x for x in (node, value.top))
    unrounded = top, value.bottom, lowering.value(objective.formula).undefined
    return Score(circuit.scaled(node, sign * objective.sign), 2 * error, unrounded)


def _innermost(landscape: Landscape, formula: Expression) -> tuple[int, Expression, bool]:
    """Strip the outer operations that keep or reverse the order, as in `log(3 * x**2)`.

    Return 1 if the order is kept and -1 if not, what is left, and whether it is its absolute value that counts.
    """
    sign = 1
    while True:
        varying = [part for part in formula.args if part.free_symbols]
        if formula in landscape.definitions:
            formula = landscape.definitions[formula]
        elif formula.is_Add and len(varying) == 1:
            formula = varying[0]
        elif formula.is_Mul and len(varying) == 1 and formula.args[0].is_Rational and len(formula.args) == 2:
            sign, formula = sign if formula.args[0] > 0 else -sign, varying[0]
        elif formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
            if formula.exp.is_even:
                return sign, formula.base, True
            formula = formula.base
        elif isinstance(formula, sympy.Abs):
            return sign, formula.args[0], True
        else:
            return sign, formula, False


def _rounded(lowering: Lowering, formula: Expression) -> tuple[Node, int] | None:
    circuit, value = lowering.circuit, lowering.value(formula)
    if not value.bottom.support:
        return (value.top, 0) if fits_machine(value.top) else None
    factor = LARGEST // 2 // (value.top.magnitude + 1)
    node = circuit.floordiv(circuit.scaled(value.top, factor), value.bottom)
    return (node, 1) if factor and fits_machine(node) else None
