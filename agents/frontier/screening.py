"""Choosing the screen: the conditions that are evaluated first, so that only the children that pass need the rest.

An energy is a sum over the conditions, so a child that a few of them put above the ceiling is above it. A screen
therefore loses no child, and only saves work.
"""

import numpy as np

from branewalk.agents.frontier.evaluation import EvaluationCode
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import reachable
from branewalk.landscape.compiler.vector_code import LANES

# Each call loads the coordinates and the lanes, and takes a logarithm of each violation.
_WORK_A_CALL, _OPERATIONS_A_WORK, _OPERATIONS_A_VIOLATION = 50, 3, 8
_WORK_TO_LOAD = 5 * LANES
_LEAST_SAVING = 0.1  # Less is within the error of these guesses.


def work_a_batch(operations: int) -> int:
    return _WORK_A_CALL + operations // _OPERATIONS_A_WORK


def best_screen(code: EvaluationCode, sample: Integers, ceiling: float, batches: float) -> tuple[int, int]:
    """The parts that save the most work on the sample, or 0 if none do, and their work for a batch.

    `batches` is how many an expansion has. Parts are added one by one, each time the best of those that are left.
    """
    energies = [code.energies(sample, 1 << number) for number in range(len(code.parts))]
    nodes = [set(reachable(part)) for part in code.parts]
    whole = work_a_batch(code.operations) + _WORK_TO_LOAD
    best, least = (0, 0), (1 - _LEAST_SAVING) * whole
    parts, operations, energy, left = 0, 0, np.zeros(len(sample) * LANES), list(range(len(code.parts)))

    def with_part(number: int) -> tuple[float, int, int]:
        more = sum(len(x.arguments) for x in nodes[number]) + _OPERATIONS_A_VIOLATION * len(
            code.parts[number]
        )
        # The children that pass leave their last batch half empty.
        passing = float(np.mean(energy + energies[number] <= ceiling)) + 0.5 / batches
        return work_a_batch(operations + more) + _WORK_TO_LOAD + passing * whole, operations + more, number

    while left:
        work, operations, chosen = min(map(with_part, left))
        parts, energy = parts | 1 << chosen, energy + energies[chosen]
        left.remove(chosen)
        for number in left:
            nodes[number] -= nodes[chosen]
        if work < least:
            best, least = (parts, work_a_batch(operations)), work
    return best
