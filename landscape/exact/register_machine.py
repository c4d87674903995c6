"""Runs a list of integer operations on many points. It rewrites nothing and skips nothing."""

import math

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.cache import run_compiled
from branewalk.landscape.jit.decorators import inlined

CONSTANT, COORDINATE, ADD_MULTIPLE, PRODUCT, QUOTIENT, REMAINDER = range(6)
MINIMUM, MAXIMUM, GCD, IS_ZERO, IS_NEGATIVE = range(6, 11)
"""The first entry of a row of a program. The others are two registers, a and b, and a number."""
_LANES = 32  # points at a time, so that the registers stay in the processor's cache


def run_program(program: Integers, wanted: Integers, points: Integers) -> Integers | None:
    """Row i of `program` fills register i. The result has a column for each of the `wanted` registers.

    It is None if a divisor is zero at some point.
    """
    registers = np.zeros((len(program), _LANES), dtype=np.int64)
    results = np.empty((len(points), len(wanted)), dtype=np.int64)
    is_defined = run_compiled(_run, program, wanted, np.array(points, order="C"), registers, results)
    return results if is_defined else None


@inlined
def _run(
    program: Integers, wanted: Integers, points: Integers, registers: Integers, results: Integers
) -> bool:
    for first in range(0, len(points), _LANES):
        lanes = min(_LANES, len(points) - first)
        for place in range(len(program)):
            operation, number, out = program[place, 0], program[place, 3], registers[place]
            a, b = registers[program[place, 1]], registers[program[place, 2]]
            if operation == ADD_MULTIPLE:
                for i in range(lanes):
                    out[i] = a[i] + number * b[i]
            elif operation == PRODUCT:
                for i in range(lanes):
                    out[i] = a[i] * b[i]
            elif operation == MINIMUM:
                for i in range(lanes):
                    out[i] = min(a[i], b[i])
            elif operation == MAXIMUM:
                for i in range(lanes):
                    out[i] = max(a[i], b[i])
            elif operation == COORDINATE:
                for i in range(lanes):
                    out[i] = points[first + i, number]
            elif operation == REMAINDER:
                for i in range(lanes):
                    if b[i] == 0:
                        return False
                    out[i] = a[i] % b[i]
            else:
                for i in range(lanes):
                    out[i] = _rarer(operation, a[i], b[i], number)
        for i in range(lanes):
            for column in range(len(wanted)):
                results[first + i, column] = registers[wanted[column], i]
    return True


@inlined
def _rarer(operation: int, a: int, b: int, number: int) -> int:
    if operation == CONSTANT:
        return number
    if operation == IS_ZERO:
        return int(a == 0)
    if operation == IS_NEGATIVE:
        return int(a < 0)
    if operation == QUOTIENT:
        return a // number
    return math.gcd(a, b)
