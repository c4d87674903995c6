"""The objective in the circuit: an integer that puts points in the same order, up to a known error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.approximants import approximant, factors
from branewalk.landscape.compiler.circuit import LARGEST, Node, fits_machine
from branewalk.landscape.compiler.emitting import Memory, Writer
from branewalk.landscape.compiler.lowering import Lowering
from branewalk.landscape.definition import Landscape
from branewalk.landscape.formulas import reals
from branewalk.landscape.formulas import sympy_functions as functions
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.jit.cache import load_generated

_FEWEST_LEVELS = 2**20  # A score that tells fewer values apart is worse than floats.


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
    rounded = _rounded(landscape, inner)
    if rounded is None or rounded[1] * _FEWEST_LEVELS > rounded[0].high - rounded[0].low:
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
    sign, is_size = 1, False
    while True:
        parts = formula.args if formula.is_Add else factors(formula)
        varying = [part for part in parts if part.free_symbols]
        if formula in landscape.definitions:
            formula = landscape.definitions[formula]
        elif isinstance(formula, (functions.root, functions.exp)):
            formula, is_size = formula.args[0], False
        elif formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
            formula, is_size = formula.base, is_size or formula.exp.is_even
        elif isinstance(formula, sympy.Abs):
            formula, is_size = formula.args[0], True
        elif not is_size and isinstance(formula, functions.log):
            formula = formula.args[0]
        elif not is_size and formula.is_Add and len(varying) == 1:
            formula = varying[0]
        elif not formula.is_Add and len(varying) == 1 < len(parts) and (side := _side(landscape, parts)):
            sign, formula = sign * (1 if is_size else side), varying[0]
        else:
            return sign, formula, is_size


def _side(landscape: Landscape, parts: Sequence[Expression]) -> int:
    """The sign of the product of the constant parts; 0 also if one is undefined."""
    return math.prod(reals.sign(landscape.exact.evaluator(x)([]) or 0) for x in parts if not x.free_symbols)


def _rounded(landscape: Landscape, formula: Expression) -> tuple[Node, int] | None:
    """A node that fits the machine, and by how much it may differ from a multiple of the formula."""
    lowering, near = landscape.derived(Lowering), approximant(landscape, formula)
    if near is None:
        return None
    if rounded := lowering.rounded(near.formula):
        return rounded.node, rounded.error + math.ceil(near.error / rounded.unit)
    circuit, value = lowering.circuit, lowering.value(near.formula)
    factor = LARGEST // 4 // (value.top.magnitude + 1)
    node = circuit.floordiv(circuit.scaled(value.top, factor), value.bottom)
    return (node, 1 + math.ceil(near.error * factor)) if factor and fits_machine(node) else None
