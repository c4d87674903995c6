"""Expanding a point: evaluating the children that its moves lead to, and keeping the new ones of low energy."""

import math
from typing import Any

import numpy as np

from branewalk.agents.frontier.class_hash import hash_child, hash_parent
from branewalk.agents.frontier.evaluation import ENERGY, ENERGY_UNIT, IMPLIED_ENERGY, WALL, evaluate
from branewalk.agents.frontier.features import describe, describe_siblings
from branewalk.agents.frontier.open_points import new_row
from branewalk.agents.frontier.state import FROM_RANDOM, Frontier
from branewalk.agents.frontier.verdicts import hand_over, objective_energy
from branewalk.agents.native.hash_sets import first_sight
from branewalk.agents.native.randomness import chain, draw_fraction
from branewalk.agents.shared.position import draw_variant, prepare_variant
from branewalk.agents.td.learner import BUFFER_FULL, Learner
from branewalk.landscape.compiler.vector_code import LANES, SCORE
from branewalk.landscape.jit.decorators import inlined

MOST_VARIANTS = 128  # Of a move with more, as many are drawn at random.
_CEILING_RATE = 0.002  # The ceiling then follows the last few hundred expansions.
_IMPLIED_WEIGHT = (
    0.5  # At full weight implied facts wall exits in, and at none they let hopeless regions fill up.
)
# The fixed rule, small numbers first, adds this times log(1 + Σx²) to a point's size. It stops growing at
# coordinates of about 4, or it would hide a lone far exit.
_PULL, _PULL_ENDS_AT = 0.5, 4
_WORK_A_MOVE, _WORK_A_LOOK_UP, _WORK_A_ROW, _WORK_A_FEATURE = 15, 100, 150, 5


@inlined
def expand(source: Frontier, learner: Learner, with_itself: bool) -> None:
    """Put the new children of the position on offer, and leave what they earn in `expansion.reward`.

    A start has not been evaluated yet, so it counts as one of its own children.
    """
    expansion, run_state, lanes = source.expansion[0], learner.run_state[0], source.evaluator.points
    for i in range(len(lanes)):
        source.child[i] = value = source.position.memory[i]
        for lane in range(LANES):
            lanes[i, lane] = value
    hash_parent(source.hashes, source.child)
    run_state.steps += 1
    run_state.work += 8 * len(lanes) + expansion.work_a_cell * len(source.hashes.maps)
    expansion.options = expansion.kept = expansion.met_again = 0
    expansion.reward, expansion.lowest_child = 0.0, math.inf
    source.changed[0, 0] = source.changed[0, 1] = 0
    filled, number, variants, first_awaited = int(with_itself), -1, 0, source.checking[0].awaited
    while number < len(source.moves):
        if variants:
            variants -= 1
            filled += _fill_lane(source, run_state, number, variants, filled)
        else:
            number += 1
            variants = _variants_to_try(source, run_state, number) if number < len(source.moves) else 0
        if filled == LANES or (filled and number == len(source.moves)):
            _evaluate_lanes(source, learner, filled)
            filled = 0
    for rows in (
        source.offered[: expansion.options],
        source.awaiting[first_awaited : source.checking[0].awaited],
    ):
        for i in range(len(rows)):
            features = source.open_points.features[rows[i]]
            describe_siblings(expansion.reward, expansion.met_again, expansion.kept, features)
    if source.candidates.waiting[0] + len(source.offered) > len(source.candidates.points):
        run_state.status = BUFFER_FULL  # The next expansion might not find room for its candidates.
    if source.episodes[0].kind != FROM_RANDOM:
        expansion.ceiling = max(expansion.ceiling + _CEILING_RATE * (expansion.wanted - expansion.kept), 0.0)


@inlined
def _variants_to_try(source: Frontier, run_state: Any, number: int) -> int:
    move = source.moves[number]
    if move.chance < 1 and draw_fraction(run_state) > move.chance:
        return 0
    variants: int = min(source.position.moves[move.row, 4], MOST_VARIANTS)
    move.tried += variants
    run_state.steps += variants
    run_state.work += _WORK_A_MOVE * variants
    return variants


@inlined
def _fill_lane(source: Frontier, run_state: Any, number: int, variant: int, lane: int) -> bool:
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
def _evaluate_lanes(source: Frontier, learner: Learner, filled: int) -> None:
    """Keep the children that are worth it, and put the parent back into each lane."""
    expansion, lanes, results = source.expansion[0], source.evaluator.points, source.evaluator.results
    evaluate(source.evaluator)
    learner.run_state[0].work += expansion.work_a_batch
    # A descent from a random point needs its best child, however high that is.
    is_descent = source.episodes[0].kind == FROM_RANDOM
    for lane in range(filled):
        if results[ENERGY, lane] != WALL and expansion.kept < len(source.offered):
            energy = ENERGY_UNIT * (results[ENERGY, lane] + _IMPLIED_WEIGHT * results[IMPLIED_ENERGY, lane])
            score = source.evaluator.scratch[SCORE, lane]
            total = energy + max(objective_energy(source.checking[0], score), 0.0)
            if total <= expansion.ceiling or (is_descent and total < expansion.lowest_child):
                _keep_if_new(source, learner, lane, energy, total)
        for change in range(source.changed[lane, 1]):
            i = np.uint64(source.changed[lane, 2 + change])
            lanes[i, np.uint64(lane)] = source.position.memory[i]


@inlined
def _keep_if_new(source: Frontier, learner: Learner, lane: int, energy: float, total: float) -> None:
    """`total` is the energy with the objective's part."""
    expansion, run_state, open_points = source.expansion[0], learner.run_state[0], source.open_points
    if not _claim(source, run_state, lane):
        expansion.met_again += 1
        return
    expansion.kept += 1
    expansion.lowest_child = min(expansion.lowest_child, total)
    source.moves[source.changed[lane, 0]].kept += 1
    row, squares = new_row(open_points), 0.0
    entry, point, features = open_points.entries[row], open_points.points[row], open_points.features[row]
    run_state.work += _WORK_A_ROW + _WORK_A_FEATURE * len(features) + len(point)
    for i in range(len(point)):
        point[i] = source.evaluator.points[i, np.uint64(lane)]
        squares += float(point[i]) ** 2
    describe(source.evaluator.results, lane, source.hashes, squares, features)
    entry.size = energy + _PULL * math.log(1 + min(squares, len(point) * _PULL_ENDS_AT**2))
    entry.score = source.evaluator.scratch[SCORE, lane]
    if total > 0 or not hand_over(source, learner, row):
        source.offered[expansion.options] = row
        expansion.options += 1


@inlined
def _claim(source: Frontier, run_state: Any, lane: int) -> bool:
    """Whether no worker is known to have met the class of the child in this lane."""
    expansion, changed = source.expansion[0], source.changed[lane, 2 : 2 + source.changed[lane, 1]]
    for change in range(len(changed)):
        source.child[changed[change]] = source.evaluator.points[changed[change], lane]
    key = hash_child(source.hashes, source.position.memory, source.child, changed)
    # A symmetry may be unproven and false. Even then, a point that is no exit cannot hide one that is.
    key = chain(key, source.evaluator.results[ENERGY, lane] == 0)
    run_state.work += _WORK_A_LOOK_UP + expansion.work_a_cell * len(changed)
    if not first_sight(source.seen, key):
        return False
    if expansion.claimed < len(source.claims):
        source.claims[expansion.claimed] = key
        expansion.claimed += 1
    return True
