"""A landscape's moves as the table that compiled code draws from."""

import math
from collections.abc import Sequence

import numpy as np

from branewalk.agents.shared import position
from branewalk.agents.shared.point_code import PointCode
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import support_of
from branewalk.landscape.compiler.emitting import box, tabulate
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.mdp.default_moves import moves_of
from branewalk.landscape.mdp.points import checked_start
from branewalk.landscape.moves import Assign, Move, Redraw, Shift, Step, Transfer
from branewalk.landscape.symmetry.group import Cell

_LONGEST_REDRAW_LIST = 200_000


def new_position(landscape: Landscape) -> position.Position:
    """A walker at the point nearest to the origin."""
    template = landscape.derived(_position)
    return template._replace(memory=template.memory.copy(), changes=template.changes.copy())


def start_of(landscape: Landscape) -> tuple[Integers, int]:
    """The last two arguments of the first `restart`."""
    stated = checked_start(landscape)
    point = stated or landscape.derived(PointCode).running.rest
    return np.array(point, dtype=np.int64), position.STATED if stated else position.UNKNOWN


def _position(landscape: Landscape) -> position.Position:
    code, size = landscape.derived(PointCode), len(landscape.coordinates)
    grid = np.column_stack([np.array(landscape.ranges, dtype=np.int64), code.running.first_rows])
    memory = code.memory.array()
    memory[: size + len(code.running.at_rest)] = [*code.running.rest, *code.running.at_rest]
    rows: list[tuple[int, ...]] = []
    details: list[int] = []
    for stated in landscape.derived(moves_of):
        for move in stated.shifts() if isinstance(stated, Step) else [stated]:
            rows += _encode(landscape, code, move, details)
    return position.Position(
        memory,
        grid,
        code.running.changes,
        np.array(rows, dtype=np.int64),
        np.array(details, dtype=np.int64),
        np.zeros((3, max(size, 2)), dtype=np.int64),
        np.array([code.module.walls.address, code.module.assign.address], dtype=np.int64),
    )


def _encode(
    landscape: Landscape, code: PointCode, move: Move, details: list[int]
) -> Sequence[tuple[int, ...]]:
    """The move's rows. A move on several coordinates at a time is repeated, to be drawn as often as steps are."""
    cell = landscape.positions(move.coordinates, "a move")
    span = (len(details), len(cell))
    details += cell
    numbers = len(details)
    if isinstance(move, Shift):
        details += map(int, move.changes.values())
        return [(position.SHIFT, *span, numbers, 1)]
    if isinstance(move, Assign):
        return [(position.ASSIGN, *span, code.assignments.index(move), 1)]
    if isinstance(move, Transfer):
        return [(position.TRANSFER, *span, 0, len(cell) * (len(cell) - 1))] * 2 * len(cell)
    assert isinstance(move, Redraw)
    legal = _legal_values(landscape, code, cell)
    details += legal.ravel().tolist()
    kind = position.REDRAW_LISTED if len(legal) else position.REDRAW
    return [(kind, *span, numbers, max(len(legal), 1))] * len(cell)


def _legal_values(landscape: Landscape, code: PointCode, cell: Cell) -> Integers:
    """The values that pass the boundaries on these coordinates alone; none if they are not worth listing."""
    ranges, mask = [landscape.ranges[i] for i in cell], support_of(cell)
    own = [wall for wall in code.walls if not wall.support & ~mask]
    if not own or math.prod(high - low + 1 for low, high in ranges) > _LONGEST_REDRAW_LIST:
        return np.zeros((0, len(cell)), dtype=np.int64)
    values = box(ranges)
    values = values[np.argsort(np.square(values, dtype=float).sum(axis=1), kind="stable")]
    return np.asarray(values[~tabulate(own, dict(zip(cell, values.T, strict=True)), len(values)).any(axis=1)])


def no_start(name: str) -> InputError:
    return InputError(
        f"no legal start: every point of {name} that was tried breaks a boundary. "
        "Check that the boundaries can hold together, or give a start."
    )
