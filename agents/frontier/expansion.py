"""Expanding a point: evaluating the children that its moves lead to, and keeping the new ones of low energy."""

import math
from typing import Any

import numpy as np

from branewalk.agents.frontier.class_hash import CHILD, hash_child, hash_parent
from branewalk.agents.frontier.evaluation import (
    COMPARISON_WEIGHTS,
    ENERGY,
    ENERGY_UNIT,
    FIRST_FEATURE,
    IMPLIED_ENERGY,
    WALL,
    evaluate,
)
from branewalk.agents.frontier.open_points import new_row
from branewalk.agents.frontier.state import FROM_RANDOM, Frontier
from branewalk.agents.frontier.verdicts import NO_VERDICT, chance_to_pass, hand_over
from branewalk.agents.native.hash_sets import first_sight
from branewalk.agents.native.randomness import draw_fraction
from branewalk.agents.shared.position import draw_variant, prepare_variant
from branewalk.agents.td.learner import RUNNING, Learner
from branewalk.landscape.compiler.vector_code import LANES
from branewalk.landscape.jit.decorators import inlined

OWN_FEATURES = 4  # beside the comparisons and the cells: the distance from the origin, and the verdict
_DISTANCE_WEIGHTS = 512
_CELL_WEIGHTS = NO_VERDICT - COMPARISON_WEIGHTS - _DISTANCE_WEIGHTS
MOST_VARIANTS = 128  # Of a move with more, as many are drawn at random.
_SMALL = 4  # The pull to the origin ends at coordinates of this size, or it would hide a lone far exit.
_CEILING_RATE = 0.002  # The ceiling then follows the last few hundred expansions.
_WORK_A_MOVE, _WORK_A_FEATURE = 12, 5


@inlined
def expand(source: Frontier, learner: Learner, with_itself: bool) -> None:
    """Put the new children of the position on offer, and leave their reward in `state.reward`.

    A start has not been evaluated yet, so it counts as one of its own children.
    """
    state, run_state, position = source.state[0], learner.run_state[0], source.position
    lanes = source.evaluator.points
    for i in range(len(lanes)):
        source.child[i] = value = position.memory[i]
        for lane in range(LANES):
            lanes[i, lane] = value
    hash_parent(source.hashes, source.child)
    run_state.work += 8 * len(lanes) + state.work_a_hash * len(source.hashes.maps)
    state.options, state.kept, state.reward, state.lowest_child = 0, 0, 0.0, math.inf
    source.changed[0, 0] = source.changed[0, 1] = 0
    filled, number, left = int(with_itself), -1, 0
    run_state.steps += 1
    first_awaited, state.met_again = state.handed_over, 0
    while number < len(source.moves):
        if left:
            left -= 1
            filled += _fill(source, run_state, number, left, filled)
        else:
            number += 1
            left = _variants_to_try(source, run_state, number)
        if filled == LANES or (filled and number == len(source.moves)):
            _sift(source, learner, filled)
            filled = 0
    rich = COMPARISON_WEIGHTS + 400 + (state.context & 1) * min(int(2 * state.reward + 0.5), 12)
    stale = (
        COMPARISON_WEIGHTS
        + 420
        + (state.context >> 1) * int(8 * state.met_again / (state.met_again + state.kept + 1))
    )
    for n in range(-state.options, state.handed_over - first_awaited):
        row = source.offered[-1 - n] if n < 0 else source.awaiting[(first_awaited + n) % len(source.awaiting)]
        source.open_points.features[row, -3], source.open_points.features[row, -4] = rich, stale
    if state.kind != FROM_RANDOM:
        state.ceiling = max(state.ceiling + _CEILING_RATE * (state.wanted_children - state.kept), 0.0)


@inlined
def _variants_to_try(source: Frontier, run_state: Any, number: int) -> int:
    if number == len(source.moves):
        return 0
    move = source.moves[number]
    if move.chance < 1 and draw_fraction(run_state) > move.chance:
        return 0
    variants: int = min(source.position.moves[move.row, 4], MOST_VARIANTS)
    move.tried += variants
    run_state.steps += variants
    run_state.work += _WORK_A_MOVE * variants
    return variants


@inlined
def _fill(source: Frontier, run_state: Any, number: int, variant: int, lane: int) -> bool:
    """Write a child into a lane, if the move stays within the ranges."""
    position, row = source.position, source.moves[number].row
    if position.moves[row, 4] > MOST_VARIANTS:
        variant = draw_variant(position, run_state, row)
    count = prepare_variant(position, run_state, row, variant)
    source.changed[lane, 0], source.changed[lane, 1] = number, count
    for change in range(count):
        i = source.changed[lane, 2 + change] = position.changes[0, change]
        source.evaluator.points[np.uint64(i), np.uint64(lane)] = position.changes[1, change]
    return count > 0


@inlined
def _sift(source: Frontier, learner: Learner, filled: int) -> None:
    """Evaluate the lanes, keep what is worth keeping, and put the parent back into each."""
    state, lanes, results = source.state[0], source.evaluator.points, source.evaluator.results
    evaluate(source.evaluator)
    learner.run_state[0].work += state.work_a_batch
    for lane in range(filled):
        changed = source.changed[lane, 2 : 2 + source.changed[lane, 1]]
        energy = ENERGY_UNIT * (results[ENERGY, lane] + state.implied_weight * results[IMPLIED_ENERGY, lane])
        # A descent from a random point needs its best child, however high that is.
        wanted = energy <= state.ceiling or (state.kind == FROM_RANDOM and energy < state.lowest_child)
        if wanted and results[ENERGY, lane] != WALL and state.options < len(source.offered):
            for change in range(len(changed)):
                source.child[changed[change]] = lanes[changed[change], lane]
            learner.run_state[0].work += 100 + state.work_a_hash * len(changed)
            if _claim(source, hash_child(source.hashes, source.position.memory, source.child, changed)):
                _keep(source, learner, lane, energy)
            for change in range(len(changed)):
                source.child[changed[change]] = source.position.memory[changed[change]]
        for change in range(len(changed)):
            i = np.uint64(changed[change])
            lanes[i, np.uint64(lane)] = source.position.memory[i]


@inlined
def _claim(source: Frontier, key: Any) -> bool:
    """Whether no worker is known to have met this class."""
    state = source.state[0]
    if not first_sight(source.seen, key):
        state.met_again += 1
        return False
    if state.claimed < len(source.claims):
        source.claims[state.claimed] = key
        state.claimed += 1
    return True


@inlined
def _keep(source: Frontier, learner: Learner, lane: int, energy: float) -> None:
    state, run_state, open_points = source.state[0], learner.run_state[0], source.open_points
    row = new_row(open_points)
    entry = open_points.entries[row]
    distance = _describe(source, lane, row)
    entry.size, entry.unchecked = energy + state.pull * distance, energy == 0
    run_state.work += 150 + _WORK_A_FEATURE * open_points.features.shape[1] + len(source.child)
    state.kept += 1
    state.lowest_child = min(state.lowest_child, energy)
    source.moves[source.changed[lane, 0]].kept += 1
    if entry.unchecked:
        chance = chance_to_pass(source, learner, row)
        if chance >= state.least_chance and run_state.status == RUNNING and hand_over(source, run_state, row):
            state.reward += chance
            return
        entry.size += math.log(2) * (1 - chance) * entry.unchecked
    source.offered[state.options] = row
    state.options += 1


@inlined
def _describe(source: Frontier, lane: int, row: int) -> float:
    """Write the child and its features into a row. Return its distance from the origin, log(1 + Σx²)."""
    point, features = source.open_points.points[row], source.open_points.features[row]
    results, squares = source.evaluator.results, 1.0
    for i in range(len(point)):
        point[i] = source.child[i]
        squares += float(source.child[i]) ** 2
    comparisons, distance = len(results) - FIRST_FEATURE, math.log(squares)
    for i in range(comparisons):
        features[i] = results[FIRST_FEATURE + i, np.uint64(lane)]
    for cell in range(len(source.hashes.maps)):
        key = source.hashes.keys[CHILD, cell] % np.uint64(_CELL_WEIGHTS)
        features[comparisons + cell] = np.uint64(COMPARISON_WEIGHTS + _DISTANCE_WEIGHTS) + key
    features[-2], features[-1] = COMPARISON_WEIGHTS + int(4 * distance), NO_VERDICT
    features[-3] = features[-4] = NO_VERDICT
    return min(distance, math.log(1 + len(point) * _SMALL**2))
