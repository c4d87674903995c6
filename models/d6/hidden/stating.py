"""What a landscape states about its hidden stacks."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

from sympy import Abs

from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact.points import Point
from branewalk.landscape.formulas.sympy_functions import Expression, any_of
from branewalk.models.d6.charges import Stack
from branewalk.models.d6.guides import PROOFS, absolute_sum, at_least, equal, leaves_room
from branewalk.models.d6.hidden.completion import hidden_sectors
from branewalk.models.d6.model import MAX_WRAPPING, Model

HIDDEN_PROOF = 'proved in the manual, in "Hidden sectors" (docs/d6-hidden-sectors.md)'


def state_hidden_stacks(landscape: Landscape, model: Model, stacks: Sequence[Stack]) -> None:
    """A brane along an O6-plane is a filler, and hidden branes on one cycle are one stack."""
    hidden_roles = set(map(model.role, range(model.visible, len(stacks))))
    hidden = [(model.letters[i], stack) for i, stack in enumerate(stacks) if model.role(i) in hidden_roles]
    for letter, stack in hidden:
        landscape.boundary(f"no_filler_{letter}", _unless_absent([stack], at_least(absolute_sum(stack.Y), 1)))
    for (a, first), (b, second) in combinations(hidden, 2):
        # X and |Y| name a supersymmetric cycle together with its image.
        differences = [x - y for x, y in zip(_unoriented(first), _unoriented(second), strict=True)]
        differ = at_least(absolute_sum(differences), 1)
        landscape.boundary(f"different_cycles_{a}{b}", _unless_absent([first, second], differ))


def state_completable(landscape: Landscape, model: Model, stacks: Sequence[Stack]) -> None:
    """In place of the tadpoles and K-theory, for the visible stacks alone: some hidden sector cancels them."""

    def is_completable(point: Point) -> bool | None:
        points, are_all = _completions(model, point.coordinates)
        return bool(points) if are_all else None

    landscape.consistency("completable", is_completable, leaves_room(model.orientifold.unfilled(stacks)))
    landscape.vouch("completable", PROOFS)


def completions(model: Model, point: Point) -> list[list[int]]:
    """The visible stacks of `point` with each of their hidden sectors."""
    return _completions(model, point.coordinates)[0]


@lru_cache(maxsize=4096)
def _completions(model: Model, visible: tuple[int, ...]) -> tuple[list[list[int]], bool]:
    """The points, and whether they are all: a hidden sector may be too large for the coordinates."""
    rows = model.rows(visible)
    sectors = hidden_sectors(model.orientifold, model.stacks(visible))
    fitting = [
        sector
        for sector in sectors or ()
        if len(sector) <= model.slots and all(abs(x) <= MAX_WRAPPING for row in sector for x in row)
    ]
    return [model.point(rows + sector) for sector in fitting], fitting == sectors


def _unless_absent(stacks: Sequence[Stack], condition: Expression) -> Expression:
    absent = [equal(stack.size) for stack in stacks if not isinstance(stack.size, int)]
    return any_of(*absent, condition) if absent else condition


def _unoriented(stack: Stack) -> list[Any]:
    return [*stack.X, *(Abs(y, evaluate=False) for y in stack.Y)]
