"""Generated code that gives the energy and the features of `LANES` points at once."""

import math
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier.comparisons import named_comparisons
from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.compiler.circuit import Node, operations_in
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
# At full weight implied facts wall exits in, and at none they let hopeless regions fill up.
_IMPLIED_WEIGHT = 0.5
EVERY_PART = -1
_MOST_PARTS_A_ROLE = 6  # More would spend their time on handing values to each other.


class Evaluator(NamedTuple):
    """`points` and `results` have a column for each point."""

    address: Integers
    points: Integers
    results: NDArray[np.int32]
    scratch: Integers
    tables: Integers


@inlined
def evaluate(evaluator: Evaluator, parts: int) -> None:
    """The energies count only the conditions whose bits are set in `parts`. The rest needs `EVERY_PART`."""
    arguments = (evaluator.points, evaluator.results, evaluator.scratch, evaluator.tables, parts)
    call_for_int(evaluator.address[0], arguments)


@inlined
def energy_of(results: NDArray[np.int32], lane: Any) -> Any:
    """With the implied facts' share. Meaningless for a wall."""
    return ENERGY_UNIT * (results[ENERGY, lane] + _IMPLIED_WEIGHT * results[IMPLIED_ENERGY, lane])


class EvaluationCode:
    """Get it as `landscape.derived(EvaluationCode)`.

    The energy is Σ log(1 + violation) over consistency and target, in units of `ENERGY_UNIT`, or `WALL` where a
    boundary fails. The implied facts have an energy of their own. A feature is the index of a weight.
    The objective's score, if there is one, is in a row of the scratch.
    """

    def __init__(self, landscape: Landscape) -> None:
        circuit, names = landscape.derived(Lowering).circuit, named_comparisons(landscape)
        pitfalls, implied, walls = (
            _parts(landscape, roles) for roles in (["consistency", "target"], ["implied"], ["boundary"])
        )
        self.parts = [*pitfalls, *implied, *walls]
        """The violations that each bit of `evaluate`'s argument asks for."""
        comparisons = with_tables(circuit, list(names))
        scores = [score.node] if (score := landscape.derived(score_of)) else []
        writer, wall = VectorWriter(), constant(WALL, 32)
        for row in (ENERGY, IMPLIED_ENERGY):
            writer.store(row, constant(0, 32))
        writer.share([*self.parts, comparisons + scores])
        for number, part in enumerate(self.parts):
            with writer.only_for(1 << number):
                row = IMPLIED_ENERGY if 0 <= number - len(pitfalls) < len(implied) else ENERGY
                energy = writer.stored(row)
                if number < len(pitfalls) + len(implied):
                    energy = writer.combined("add", energy, writer.log2_sum(part, _ENERGY_DIGITS))
                else:
                    energy = reduce(
                        lambda e, x: writer.chosen("eq", writer.value(x), 0, e, wall), part, energy
                    )
                writer.store(row, energy)
        with writer.only_for(1 << len(self.parts)):
            for row, (node, name) in enumerate(zip(comparisons, names.values(), strict=True), FIRST_FEATURE):
                index = writer.combined("add", writer.float_bits(writer.value(node), _FEATURE_DIGITS), name)
                writer.store(row, writer.combined("and", index, COMPARISON_WEIGHTS - 1))
            for node in scores:
                writer.store_wide(SCORE, writer.value(node))
        self.features = len(comparisons)
        self.operations = operations_in(chain(*self.parts, comparisons, scores))
        self._size, self._tables = len(landscape.coordinates), writer.memory.array()
        self._scratch_rows = writer.scratch_rows
        self._function = load_generated(writer.source("evaluate")).evaluate

    def energies(self, batches: Integers, parts: int) -> Reals:
        """Of these parts alone, for arrays that are laid out like `Evaluator.points`. Infinite at a wall."""
        evaluator = self.new_evaluator()
        results = np.empty((len(batches), FIRST_FEATURE, LANES), dtype=np.int32)
        addresses = [array.ctypes.data for array in evaluator[1:]]
        for batch, result in zip(batches, results, strict=True):
            evaluator.points[:] = batch
            self._function.ctypes(*addresses, parts)
            result[:] = evaluator.results[:FIRST_FEATURE]
        rows = np.hstack(list(results))
        return np.where(rows[ENERGY] == WALL, np.inf, energy_of.py_func(rows, slice(None)))  # type: ignore[attr-defined]

    def new_evaluator(self) -> Evaluator:
        return Evaluator(
            np.array([self._function.address], dtype=np.int64),
            np.zeros((self._size, LANES), dtype=np.int64),
            np.zeros((FIRST_FEATURE + self.features, LANES), dtype=np.int32),
            np.zeros((self._scratch_rows, LANES), dtype=np.int64),
            self._tables,
        )


def _parts(landscape: Landscape, roles: list[str]) -> list[list[Node]]:
    """The violations of these roles, condition by condition. Of many conditions, neighbours share a part."""
    needed = [each for each in landscape.derived(requirements) if each.role in roles]
    place = {name: n for n, name in enumerate(dict.fromkeys(each.name for each in needed))}
    parts: list[list[Node]] = [[] for _ in range(min(len(place), _MOST_PARTS_A_ROLE))]
    violations = with_tables(landscape.derived(Lowering).circuit, [each.violation for each in needed])
    for each, violation in zip(needed, violations, strict=True):
        parts[place[each.name] * len(parts) // len(place)].append(violation)
    return parts
