"""A walker's place on the grid, in compiled code: proposing a move, making it and taking it back."""

import math
from typing import Any, NamedTuple

import numpy as np

from branewalk.agents.native.randomness import draw_below, draw_fraction
from branewalk.landscape.arrays import MANY_COORDINATES, Integers
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_float, call_for_int

SHIFT, TRANSFER, REDRAW, REDRAW_LISTED, ASSIGN = range(5)
UNKNOWN, DRAWN, STATED = range(3)  # where a start came from
# Boundaries that one try has not mended in some milliseconds, or all tries in a second, are taken to leave no point.
_REPAIRS_A_COORDINATE, _MOST_REPAIRS, START_ATTEMPTS = 2000, 200_000, 40
_LONG_LIST = 256  # In a shorter one, even draws come to the small values often enough.
_START_RADII = (0, 1, 2, 8, 256, 2**60)  # Vacua are mostly small, but the origin may be walled in.


class Position(NamedTuple):
    memory: Integers  # the coordinates, then the running sums
    grid: Integers  # for each coordinate: its lowest and highest value, and its first row of `contributions`
    contributions: Integers
    moves: (
        Integers  # for each: its kind, its coordinates' span in `details`, its numbers' start, its variants
    )
    details: Integers
    changes: Integers  # rows: which coordinates a proposal changes, their new values, their old values
    addresses: Integers  # of the generated `walls` and `assign`


@inlined
def propose(position: Position, run_state: Any) -> int:
    """Draw a move, as `prepare` does for a given one."""
    return prepare(position, run_state, draw_below(run_state, len(position.moves)))


@inlined
def prepare(position: Position, run_state: Any, move: int) -> int:
    """Draw one of a move's variants, and prepare it."""
    return prepare_variant(position, run_state, move, draw_variant(position, run_state, move))


@inlined
def draw_variant(position: Position, run_state: Any, move: int) -> int:
    variants = position.moves[move, 4]
    if position.moves[move, 0] == REDRAW_LISTED and variants > _LONG_LIST and draw_below(run_state, 2):
        # The list rises in size, and this gives each scale its share, so that wide ranges hide no small value.
        variants = min(int(variants ** draw_fraction(run_state)) + 1, variants)
    return draw_below(run_state, variants) if variants > 1 else 0


@inlined
def prepare_variant(position: Position, run_state: Any, move: int, variant: int) -> int:
    """Write what a move changes, and return how many coordinates that is; 0 if it leaves the ranges.

    A variant of a transfer is a giver and a taker, and of a listed redraw a row of the list. Other moves have one.
    """
    memory, details, changes = position.memory, position.details, position.changes
    kind, first, width = position.moves[move, 0], position.moves[move, 1], position.moves[move, 2]
    numbers = position.moves[move, 3]
    if kind == TRANSFER:
        giver: Any = np.int64(np.uint32(variant) // np.uint32(width - 1))
        taker = variant - giver * (width - 1)
        giver, taker = details[first + giver], details[first + taker + (taker >= giver)]
        changes[0, 0], changes[1, 0] = giver, memory[giver] - 1
        changes[0, 1], changes[1, 1] = taker, memory[taker] + 1
        return 2 if memory[giver] > position.grid[giver, 0] and memory[taker] < position.grid[taker, 1] else 0
    if kind == REDRAW_LISTED:
        numbers += width * variant
    elif kind == ASSIGN and not call_for_int(position.addresses[1], (memory, numbers, changes[1])):
        return 0
    for change in range(width):
        i = details[first + change]
        low, high = position.grid[i, 0], position.grid[i, 1]
        changes[0, change] = i
        if kind == REDRAW:
            changes[1, change] = low + draw_below(run_state, high - low + 1)
        elif kind != ASSIGN:
            changes[1, change] = details[numbers + change] + (memory[i] if kind == SHIFT else 0)
        if not low <= changes[1, change] <= high:
            return 0
    return int(width)


@inlined
def set_coordinate(position: Position, i: int, value: int) -> None:
    memory, table = position.memory, position.contributions
    if table.shape[1] and position.grid[i, 2] >= 0:
        row = position.grid[i, 2] - position.grid[i, 0]
        sums, new, old = memory[len(position.grid) :], table[row + value], table[row + memory[i]]
        for column in range(table.shape[1]):
            sums[column] += new[column] - old[column]
    memory[np.uint64(i)] = value


@inlined
def apply_changes(position: Position, count: int) -> None:
    for change in range(count):
        position.changes[2, change] = position.memory[np.uint64(position.changes[0, change])]
        set_coordinate(position, position.changes[0, change], position.changes[1, change])


@inlined
def undo_changes(position: Position, count: int) -> None:
    for change in range(count):
        set_coordinate(position, position.changes[0, change], position.changes[2, change])


@inlined
def scatter(position: Position, run_state: Any, radius: int) -> bool:
    """Go to a random point near the origin, and on to one that is no wall; say whether that worked."""
    size, grid, memory = len(position.grid), position.grid, position.memory
    for i in range(size):
        centre = min(max(0, grid[i, 0]), grid[i, 1])
        # Among hundreds of coordinates, a few away from the origin are as far as a walk should start.
        reach = radius if draw_below(run_state, size) < MANY_COORDINATES else 0
        low, high = max(grid[i, 0], centre - reach), min(grid[i, 1], centre + reach)
        set_coordinate(position, i, low + draw_below(run_state, high - low + 1))
    exp_energy = call_for_float(position.addresses[0], (memory, math.inf))
    for _ in range(min(_REPAIRS_A_COORDINATE * size, _MOST_REPAIRS)):
        if exp_energy == 1.0:
            return True
        i = draw_below(run_state, size)
        old, span = memory[i], grid[i, 1] - grid[i, 0] + 1
        stride = 1 + draw_below(run_state, int(span ** draw_fraction(run_state)))
        set_coordinate(
            position,
            i,
            min(max(old + (stride if draw_below(run_state, 2) else -stride), grid[i, 0]), grid[i, 1]),
        )
        proposed = call_for_float(position.addresses[0], (memory, math.inf))
        run_state.work += 100
        if proposed <= exp_energy or draw_fraction(run_state) * size < (exp_energy / proposed) ** 8:
            exp_energy = proposed
        else:
            set_coordinate(position, i, old)
    return exp_energy == 1.0


@inlined
def go_to(position: Position, point: Integers) -> None:
    for i in range(len(point)):
        set_coordinate(position, i, point[i])


@inlined
def restart(position: Position, run_state: Any, start: Integers, origin_of_start: int) -> int:
    """Go to the stated start, or else to a random legal point, which is kept in `start` in case the next draw fails.

    Takes and returns where `start` came from. `UNKNOWN` is returned if no legal point was found.
    """
    for _ in range(0 if origin_of_start == STATED else 1 if origin_of_start == DRAWN else START_ATTEMPTS):
        if scatter(position, run_state, _START_RADII[draw_below(run_state, len(_START_RADII))]):
            for i in range(len(start)):
                start[i] = position.memory[i]
            return DRAWN
    go_to(position, start)
    return origin_of_start


@inlined
def is_legal(position: Position) -> bool:
    return call_for_float(position.addresses[0], (position.memory, 1.0)) == 1.0
