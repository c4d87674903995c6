"""Generated code that gives the energy and the features of `LANES` points at once."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier.comparisons import named_comparisons
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import operations_in
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.compiler.rewriting import with_tables
from branewalk.landscape.compiler.scores import score_of
from branewalk.landscape.compiler.vector_code import LANES, SCORE, VectorWriter, constant
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import load_generated
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_int

ENERGY, IMPLIED_ENERGY, FIRST_FEATURE = range(3)  # the rows of `results`
_ENERGY_DIGITS = 8
ENERGY_UNIT = math.log(2) / 2**_ENERGY_DIGITS
WALL = 2**31 - 1
COMPARISON_WEIGHTS = 2**15
_FEATURE_DIGITS = 1  # so a comparison has a weight each for 0, 1, 2, 3, 4 to 5, 6 to 7, 8 to 11, ...


class Evaluator(NamedTuple):
    """`points` and `results` have a column for each point."""

    address: Integers
    points: Integers
    results: NDArray[np.int32]
    scratch: Integers
    tables: Integers


@inlined
def evaluate(evaluator: Evaluator) -> None:
    arrays = (evaluator.points, evaluator.results, evaluator.scratch, evaluator.tables)
    call_for_int(evaluator.address[0], arrays)


class EvaluationCode:
    """Get it as `landscape.derived(EvaluationCode)`.

    The energy is Σ log(1 + violation) over consistency and target, in units of `ENERGY_UNIT`, or `WALL` where a
    boundary fails. The implied facts have an energy of their own. A feature is the index of a weight.
    The objective's score, if there is one, is in a row of the scratch.
    """

    def __init__(self, landscape: Landscape) -> None:
        circuit, needed = landscape.derived(Lowering).circuit, landscape.derived(requirements)
        walls, pitfalls, implied = (
            with_tables(circuit, [each.violation for each in needed if each.role in roles])
            for roles in (["boundary"], ["consistency", "target"], ["implied"])
        )
        names = named_comparisons(landscape)
        comparisons = with_tables(circuit, list(names))
        writer = VectorWriter()
        energy, wall = writer.log2_sum(pitfalls, _ENERGY_DIGITS), constant(WALL, 32)
        writer.store(
            ENERGY, reduce(lambda rest, x: writer.chosen("eq", writer.value(x), 0, rest, wall), walls, energy)
        )
        writer.store(IMPLIED_ENERGY, writer.log2_sum(implied, _ENERGY_DIGITS))
        for row, (node, name) in enumerate(zip(comparisons, names.values(), strict=True), FIRST_FEATURE):
            index = writer.combined("add", writer.float_bits(writer.value(node), _FEATURE_DIGITS), name)
            writer.store(row, writer.combined("and", index, COMPARISON_WEIGHTS - 1))
        scores = [score.node] if (score := landscape.derived(score_of)) else []
        for node in scores:
            writer.store_wide(SCORE, writer.value(node))
        self.features = len(comparisons)
        self.operations = operations_in([*walls, *pitfalls, *implied, *comparisons, *scores])
        self._size, self._tables = len(landscape.coordinates), writer.memory.array()
        self._address = load_generated(writer.source("evaluate")).evaluate.address

    def new_evaluator(self) -> Evaluator:
        return Evaluator(
            np.array([self._address], dtype=np.int64),
            np.zeros((self._size, LANES), dtype=np.int64),
            np.zeros((FIRST_FEATURE + self.features, LANES), dtype=np.int32),
            np.zeros((SCORE + 1, LANES), dtype=np.int64),
            self._tables,
        )
