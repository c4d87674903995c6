"""In compiled code: move a box to where the form is near its window, and find all its points in the window.

A quadratic form has no term in three coordinates. So over three groups of offsets a, b and c its value is
AB[a, b] + AC[a, c] + BC[b, c] + A[a] + B[b] + C[c], and only the last three tables depend on the box's corner.
The innermost loop adds just 16 bits of each number, those above the window's width, which the processor does
for 16 points in one instruction. The few points that pass are then computed in full.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.randomness import draw_below, draw_fraction
from branewalk.agents.scanning.form import GROUP_SIZE
from branewalk.agents.shared.row_test import RowTest, violation
from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.jit.decorators import inlined

STATE = np.dtype([("random", np.uint64), ("hits", np.int64), ("work", np.int64)], align=True)
# Each of the three shortened numbers is rounded down, so their sum is too low by at most this.
_ROUNDING = 2
_MOVES_A_BOX = 400
# Weights in the energy of a box's place: of its distance from the window, in units of its values' spread,
# and of the other conditions' violations.
_PULL, _COLDNESS = 4.0, 3.0


class Box(NamedTuple):
    state: Any
    corner: Integers
    corner_ranges: Integers
    offsets: Integers
    sizes: Integers  # how many rows of each group's offsets are distinct
    middle: Reals  # the mean offset of each coordinate
    variances: Reals  # of each coordinate's offsets
    square: Integers
    linear: Integers
    pairs: Integers  # AB, AC and BC
    singles: Integers  # A, B and C, and then their parts that do not depend on the corner
    short: NDArray[np.uint16]  # BC shortened, and a last row for AC + C
    slopes: Reals
    gradient: Integers
    others: RowTest  # the conditions that do not involve the form
    test: RowTest


@inlined
def move(box: Box, target: float) -> None:
    """Metropolis steps of the corner. `target` is the value that the form, less its constant, should have."""
    state, size, slopes, point = box.state[0], len(box.corner), box.slopes, box.others.memory
    distance, variance = -target, 1.0
    for i in range(size):
        slopes[i], point[i] = box.linear[i], box.corner[i] + int(box.middle[i])
        for j in range(size):
            slopes[i] += (float(box.square[i, j]) + box.square[j, i]) * (box.corner[j] + box.middle[j])
        distance += (slopes[i] + box.linear[i]) * (box.corner[i] + box.middle[i]) / 2
        distance += box.square[i, i] * box.variances[i]
        variance += (slopes[i] ** 2 + float(box.square[i, i]) ** 2) * box.variances[i]
    pull, broken = _PULL / math.sqrt(variance), math.log1p(violation(box.others, math.inf))
    for _ in range(_MOVES_A_BOX):
        i = draw_below(state, size)
        low, high = box.corner_ranges[i, 0], box.corner_ranges[i, 1]
        step = int((high - low + 1) ** draw_fraction(state) ** 2) * (2 * draw_below(state, 2) - 1)
        if not low <= box.corner[i] + step <= high:
            continue
        point[i] += step
        new_distance = distance + step * (slopes[i] + float(step) * box.square[i, i])
        new_broken = math.log1p(violation(box.others, math.inf))
        rise = pull * (abs(new_distance) - abs(distance)) + _COLDNESS * (new_broken - broken)
        if rise > -math.log(1 - draw_fraction(state)):
            point[i] -= step
            continue
        box.corner[i] += step
        distance, broken = new_distance, new_broken
        for j in range(size):
            slopes[j] += step * (float(box.square[i, j]) + box.square[j, i])
    state.work += 4 * size * size + _MOVES_A_BOX * (50 + size + box.others.cost)


@inlined
def scan(box: Box, low: int, width: int, shift: int, found: Integers) -> int:
    """Write the box's points that pass the test, with the form less its constant from `low` to `low + width`.

    Return their number. `width` is below `2**shift`, and `box.short` is shortened by that shift.
    """
    state, pairs, singles, last = box.state[0], box.pairs, box.singles, box.short[GROUP_SIZE]
    base, count, state.hits = _tabulate_singles(box) - low, 0, 0
    for a in range(box.sizes[0]):
        for c in range(GROUP_SIZE):
            last[c] = np.uint16((pairs[1, a, c] + singles[2, c]) >> shift)
        for b in range(box.sizes[1]):
            start = base + singles[0, a] + singles[1, b] + pairs[0, a, b]
            short_start, least, row = (
                np.uint16((start >> shift) + _ROUNDING),
                np.uint16(2**16 - 1),
                box.short[b],
            )
            for c in range(GROUP_SIZE):
                least = min(least, np.uint16(short_start + last[c] + row[c]))
            if least > _ROUNDING:
                continue
            state.work += GROUP_SIZE
            for c in range(box.sizes[2]):
                if 0 <= start + singles[2, c] + pairs[1, a, c] + pairs[2, b, c] <= width:
                    for i in range(len(box.corner)):
                        offset = box.offsets[0, a, i] + box.offsets[1, b, i] + box.offsets[2, c, i]
                        found[count, i] = box.test.memory[i] = box.corner[i] + offset
                    count += violation(box.test) == 0
                    state.hits += 1
                    state.work += 3 * box.test.cost
                    if state.hits == len(found):
                        return count
    return count


@inlined
def _tabulate_singles(box: Box) -> int:
    """Fill A, B and C, and return the form's value at the corner, less its constant."""
    size, value = len(box.corner), 0
    for i in range(size):
        box.gradient[i] = box.linear[i]
        value += box.linear[i] * box.corner[i]
        for j in range(size):
            box.gradient[i] += (box.square[i, j] + box.square[j, i]) * box.corner[j]
            value += box.square[i, j] * box.corner[i] * box.corner[j]
    for group in range(3):
        for row in range(GROUP_SIZE):
            total = box.singles[3 + group, row]
            for i in range(size):
                total += box.gradient[i] * box.offsets[group, row, i]
            box.singles[group, row] = total
    return int(value)
