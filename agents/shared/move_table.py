"""A landscape's moves as the table that compiled code draws from."""

import math
from collections.abc import Iterable

import numpy as np

from branewalk.agents.shared import position
from branewalk.agents.shared.point_code import PointCode
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import support_of
from branewalk.landscape.compiler.emitting import box, tabulate
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.mdp.actions import Action, spelled_out
from branewalk.landscape.mdp.default_moves import moves_of
from branewalk.landscape.mdp.points import checked_start
from branewalk.landscape.moves import Move, Redraw, Transfer
from branewalk.landscape.symmetry.group import Cell

_LONGEST_REDRAW_LIST = 200_000  # values of a block; listing more would delay the search
_CODES = {
    "shift": position.SHIFT,
    "set": position.REDRAW_LISTED,
    "assign": position.ASSIGN,
    "transfer": position.TRANSFER,
    "redraw": position.REDRAW,
}


def new_position(landscape: Landscape, actions: Iterable[Action] | None = None) -> position.Position:
    """A walker at the point nearest to the origin, with a move for each action; by default, those of a walk."""
    code = landscape.derived(PointCode)
    moves, details = landscape.derived(_walk_table) if actions is None else _table(actions)
    memory, size = code.memory.array(), len(landscape.coordinates)
    memory[: size + len(code.running.at_rest)] = [*code.running.rest, *code.running.at_rest]
    return position.Position(
        memory,
        np.column_stack([np.array(landscape.ranges, dtype=np.int64), code.running.first_rows]),
        code.running.changes,
        moves,
        details,
        np.zeros((3, max(size, 2)), dtype=np.int64),
        np.array([code.module.walls.address, code.module.assign.address], dtype=np.int64),
    )


def start_of(landscape: Landscape) -> tuple[Integers, int]:
    """The last two arguments of the first `restart`."""
    stated = checked_start(landscape)
    point = stated or landscape.derived(PointCode).running.rest
    return np.array(point, dtype=np.int64), position.STATED if stated else position.UNKNOWN


def _table(actions: Iterable[Action]) -> tuple[Integers, Integers]:
    """`Position.moves` and `Position.details`. An action that is repeated shares its details."""
    moves: list[tuple[int, ...]] = []
    details: list[int] = []
    earlier = None
    for action in actions:
        if action is not earlier:
            numbers = action.numbers[0] if action.kind == "assign" else len(details) + len(action.cell)
            variants = 1 if action.kind == "redraw" else action.outcomes
            row = _CODES[action.kind], len(details), len(action.cell), numbers, variants
            details += [*action.cell, *action.numbers]
        moves.append(row)
        earlier = action
    return np.array(moves, dtype=np.int64), np.array(details, dtype=np.int64)


def _walk_table(landscape: Landscape) -> tuple[Integers, Integers]:
    return _table(action for move in landscape.derived(moves_of) for action in _drawn(landscape, move))


def _drawn(landscape: Landscape, move: Move) -> list[Action]:
    """A walk draws among a move's outcomes. One on several coordinates is repeated, to come as often as steps do."""
    code, cell = landscape.derived(PointCode), landscape.positions(move.coordinates, "a move")
    if isinstance(move, Transfer):
        return [Action("", "transfer", cell, outcomes=math.perm(len(cell), 2))] * 2 * len(cell)
    if not isinstance(move, Redraw):
        return spelled_out(landscape, move)
    if len(legal := _legal_values(landscape, code, cell)):
        return [Action("", "set", cell, tuple(legal.ravel().tolist()), len(legal))] * len(cell)
    return [Action("", "redraw", cell)] * len(cell)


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
