"""The compiled part of population annealing: Metropolis moves for every walker.

A point's chance is in proportion to exp(−coefficients · costs). Its three costs are its size Σ|x − rest|, the
energy of its walls and the energy of its pitfalls. Each move is proposed as often as its reverse, or the walkers
would drift away from that distribution.
"""

import math
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from branewalk.agents.native.randomness import draw_below, draw_fraction
from branewalk.agents.shared.position import Position, apply_changes, set_coordinate, undo_changes
from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_float
from branewalk.landscape.mdp.default_moves import moves_of
from branewalk.landscape.moves import Shift, Transfer

SIZE, WALLS, PITFALLS = range(3)
STRIDE, SHIFT, TRANSFER, EXCHANGE = KINDS = range(4)
_MOST_EXCHANGES = 5000

STATE = np.dtype([("random", np.uint64), ("exp_energy_address", np.int64)], align=True)


class Moves(NamedTuple):
    """A stride changes one coordinate. An exchange is a transfer, with the opposite transfer in another group."""

    first: Integers  # where the moves of each kind begin, and last where all end
    spans: Integers  # for each move: where its coordinates begin in `details`, and how many a group has
    details: Integers  # after the coordinates come a shift's amounts, or an exchange's second group


class Walkers(NamedTuple):
    state: Any
    position: Position
    moves: Moves
    rest: Integers
    tallies: Reals  # for each kind of move: how many were proposed, and how many changed a cost that counts


def reversible_moves(landscape: Landscape) -> Moves:
    """Strides, and the landscape's shifts and transfers. Get it as `landscape.derived(reversible_moves)`."""

    def cell(move: Shift | Transfer) -> tuple[int, ...]:
        return landscape.positions(move.coordinates, "a move")

    stated = landscape.derived(moves_of)
    groups = [cell(move) for move in stated if isinstance(move, Transfer)]
    shifts = [move for move in stated if isinstance(move, Shift) and len(move.changes) > 1]
    pairs = (pair for pair in combinations(groups[:_MOST_EXCHANGES], 2) if len(pair[0]) == len(pair[1]))
    by_kind: list[list[tuple[tuple[int, ...], tuple[int, ...]]]] = [
        [((i,), ()) for i in range(len(landscape.coordinates))],
        [(cell(move), tuple(map(int, move.changes.values()))) for move in shifts],
        [(group, ()) for group in groups],
        [pair for pair in pairs if set(pair[0]).isdisjoint(pair[1])][:_MOST_EXCHANGES],
    ]
    spans, details = [], list[int]()
    for coordinates, more in (move for moves in by_kind for move in moves):
        spans.append((len(details), len(coordinates)))
        details += [*coordinates, *more]
    return Moves(np.cumsum([0, *map(len, by_kind)]), np.array(spans), np.array(details, dtype=np.int64))


@inlined
def sweep(
    walkers: Walkers, points: Integers, costs: Reals, coefficients: Reals, shares: Reals, steps: int
) -> None:
    """Give each walker `steps` proposals, and write its point and costs. `shares` add up to 1 over the kinds."""
    position, state = walkers.position, walkers.state[0]
    for walker in range(len(points)):
        size = 0.0
        for i in range(points.shape[1]):
            size += abs(points[walker, i] - walkers.rest[i])
            if position.memory[i] != points[walker, i]:
                set_coordinate(position, i, points[walker, i])
        walls = _energy(position.addresses[0], position, math.inf)
        # While the pitfalls count for nothing, their costly energy is not computed.
        is_cold = coefficients[PITFALLS] > 0
        pitfalls = costs[walker, PITFALLS]
        if is_cold and math.isnan(pitfalls):
            pitfalls = _energy(state.exp_energy_address, position, math.inf)
        for _ in range(steps):
            kind, lot = 0, draw_fraction(state) - shares[0]
            while lot >= 0 and kind < EXCHANGE:
                kind += 1
                lot -= shares[kind]
            walkers.tallies[kind, 0] += 1
            count = _propose(walkers, kind)
            growth = _growth(walkers, count)
            # Metropolis's rule, with the lot drawn first, so that most energies need not be finished.
            room = (
                coefficients[WALLS] * walls - math.log(1 - draw_fraction(state)) - coefficients[SIZE] * growth
            )
            room += coefficients[PITFALLS] * pitfalls if is_cold else 0.0
            if not room >= 0:
                continue
            apply_changes(position, count)
            new_walls, new_pitfalls = _energy(position.addresses[0], position, math.inf), pitfalls
            room -= coefficients[WALLS] * new_walls
            if is_cold and room >= 0:
                new_pitfalls = _energy(state.exp_energy_address, position, room / coefficients[PITFALLS])
            if room < 0 or new_pitfalls == math.inf:
                undo_changes(position, count)
                continue
            walkers.tallies[kind, 1] += new_walls != walls or (
                is_cold and (new_pitfalls != pitfalls or growth != 0)
            )
            size, walls, pitfalls = size + growth, new_walls, new_pitfalls
        for i in range(points.shape[1]):
            points[walker, i] = position.memory[i]
        costs[walker, SIZE], costs[walker, WALLS], costs[walker, PITFALLS] = size, walls, pitfalls


@inlined
def _energy(address: int, position: Position, most: float) -> float:
    """Infinite if it is above `most`."""
    limit = math.exp(most) if most < 700 else math.inf
    product = call_for_float(address, (position.memory, limit))
    return math.inf if product > limit else 0.0 if product == 1.0 else math.log(product)


@inlined
def _propose(walkers: Walkers, kind: int) -> int:
    """Write which coordinates change and by how much, and return how many they are."""
    moves, changes, state = walkers.moves, walkers.position.changes, walkers.state[0]
    if moves.first[kind] == moves.first[kind + 1]:
        kind = STRIDE
    move = moves.first[kind] + draw_below(state, moves.first[kind + 1] - moves.first[kind])
    start, width, sign = moves.spans[move, 0], moves.spans[move, 1], 2 * draw_below(state, 2) - 1
    if kind == STRIDE:
        i = moves.details[start]
        span = walkers.position.grid[i, 1] - walkers.position.grid[i, 0] + 1
        # Every scale gets its share, and the short strides more.
        changes[0, 0], changes[1, 0] = i, sign * int(span ** (draw_fraction(state) ** 2))
        return 1
    if kind == SHIFT:
        for n in range(width):
            changes[0, n], changes[1, n] = moves.details[start + n], sign * moves.details[start + width + n]
        return int(width)
    giver, taker = draw_below(state, width), draw_below(state, width - 1)
    taker += taker >= giver
    count = 2 if kind == TRANSFER else 4
    for n in range(0, count, 2):
        changes[0, n], changes[1, n] = moves.details[start + giver], -sign
        changes[0, n + 1], changes[1, n + 1] = moves.details[start + taker], sign
        start, sign = start + width, -sign
    return count


@inlined
def _growth(walkers: Walkers, count: int) -> float:
    """Turn the amounts into new values, and return the change in size; NaN if a value leaves its range."""
    position, growth = walkers.position, 0.0
    for n in range(count):
        i = position.changes[0, n]
        new = position.memory[i] + position.changes[1, n]
        if not position.grid[i, 0] <= new <= position.grid[i, 1]:
            return math.nan
        position.changes[1, n] = new
        growth += abs(new - walkers.rest[i]) - abs(position.memory[i] - walkers.rest[i])
    return growth
