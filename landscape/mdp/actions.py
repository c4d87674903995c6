"""A landscape's moves spelled out as actions. The graph, the episodes and the environment all use these."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, permutations, product
from typing import Literal, NamedTuple

import numpy as np

from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.mdp.default_moves import moves_of
from branewalk.landscape.moves import Assign, Move, Redraw, Shift, Step

MOST_ACTIONS_A_MOVE = 256  # every action takes a column in a table of values


class Action(NamedTuple):
    """`numbers` holds a shift's amounts, the values to set, or an `Assign` move's place among its kind.

    A transfer or a redraw with too many outcomes to give each an action is one action, which draws by lot.
    """

    name: str
    kind: Literal["shift", "set", "assign", "transfer", "redraw"]
    cell: tuple[int, ...]
    numbers: tuple[int, ...] = ()
    outcomes: int = 1


class Actions(Sequence[Action]):
    """Get it as `landscape.derived(Actions)`. An outcome may be a wall; None stands for an undefined one."""

    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        self._actions = [
            action for move in landscape.derived(moves_of) for action in spelled_out(landscape, move)
        ]
        self._formulas = [
            list(map(landscape.exact.evaluator, x.changes.values())) for x in assignments_of(landscape)
        ]
        self.names = _distinct([action.name for action in self._actions])
        self.outcomes = sum(action.outcomes for action in self._actions)
        """The most neighbours that a point can have."""

    def __len__(self) -> int:
        return len(self._actions)

    def __getitem__(self, index: int) -> Action:  # type: ignore[override]
        return self._actions[index]

    def results(self, point: GridPoint, index: int) -> list[GridPoint | None]:
        """Where an action can lead. The outcomes are equally likely."""
        action = self._actions[index]
        if action.kind == "transfer":
            return [_transferred(point, *pair) for pair in permutations(action.cell, 2)]
        if action.kind == "redraw":
            return [_changed(point, action.cell, values) for values in _box(self._landscape, action.cell)]
        if action.kind == "set":
            return [_changed(point, action.cell, action.numbers)]
        if action.kind == "shift":
            moved = [point[i] + amount for i, amount in zip(action.cell, action.numbers, strict=True)]
            return [_changed(point, action.cell, moved)]
        known = self._landscape.exact.values(point)
        values = [formula(known) for formula in self._formulas[action.numbers[0]]]
        whole = all(value is not None and value.denominator == 1 for value in values)
        return [_changed(point, action.cell, list(map(int, values))) if whole else None]

    def draw(self, point: GridPoint, index: int, random: np.random.Generator) -> GridPoint | None:
        """One of `results`, without listing them."""
        action = self._actions[index]
        if action.kind == "transfer":
            return _transferred(point, *random.choice(action.cell, 2, replace=False).tolist())
        if action.kind == "redraw":
            values = [int(random.integers(*self._landscape.ranges[i], endpoint=True)) for i in action.cell]
            return _changed(point, action.cell, values)
        return self.results(point, index)[0]


def assignments_of(landscape: Landscape) -> list[Assign]:
    return [move for move in landscape.moves if isinstance(move, Assign)]


def _box(landscape: Landscape, cell: tuple[int, ...]) -> Iterator[GridPoint]:
    return product(*(range(low, high + 1) for low, high in map(landscape.ranges.__getitem__, cell)))


def spelled_out(landscape: Landscape, move: Move) -> list[Action]:
    """An action for each outcome of a move, unless those are too many."""
    cell = landscape.positions(move.coordinates, "a move")
    if isinstance(move, Shift):
        name = move.name or ",".join(f"{x}{int(amount):+}" for x, amount in move.changes.items())
        return [Action(name, "shift", cell, tuple(map(int, move.changes.values())))]
    if isinstance(move, Assign):
        name = move.name or ",".join(f"{x}={formula}" for x, formula in move.changes.items())
        return [Action(name, "assign", cell, (landscape.derived(assignments_of).index(move),))]
    label = ",".join(map(str, move.coordinates)) if len(cell) < 9 else f"{move.coordinates[0]},..."
    if isinstance(move, Redraw):
        outcomes = math.prod(high - low + 1 for low, high in map(landscape.ranges.__getitem__, cell))
        if outcomes > MOST_ACTIONS_A_MOVE:
            return [Action(f"redraw {label}", "redraw", cell, outcomes=outcomes)]
        return [Action(f"{label}={','.join(map(str, to))}", "set", cell, to) for to in _box(landscape, cell)]
    if not isinstance(move, Step) and (outcomes := math.perm(len(cell), 2)) > MOST_ACTIONS_A_MOVE:
        return [Action(f"transfer {label}", "transfer", cell, outcomes=outcomes)]
    return [action for shift in move.shifts() for action in spelled_out(landscape, shift)]


def _changed(point: GridPoint, cell: Sequence[int], values: Sequence[int]) -> GridPoint:
    result = list(point)
    for i, value in zip(cell, values, strict=True):
        result[i] = value
    return tuple(result)


def _transferred(point: GridPoint, giver: int, taker: int) -> GridPoint:
    return _changed(point, (giver, taker), (point[giver] - 1, point[taker] + 1))


def _distinct(names: list[str]) -> list[str]:
    """A name that comes again gets a number."""
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            name = next(new for n in count(seen[name]) if (new := f"{name} ({n})") not in taken)
            taken.add(name)
        result.append(name)
    return result
