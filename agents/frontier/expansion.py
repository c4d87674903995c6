"""Expanding a point: evaluating the children that its moves lead to, and keeping the new ones of low energy."""

import math
from typing import Any

import numpy as np

from branewalk.agents.frontier.class_hash import hash_child, hash_parent
from branewalk.agents.frontier.evaluation import ENERGY, EVERY_PART, WALL, energy_of, evaluate
from branewalk.agents.frontier.features import describe, describe_siblings
from branewalk.agents.frontier.open_points import new_row
from branewalk.agents.frontier.state import FROM_RANDOM, Frontier
from branewalk.agents.frontier.verdicts import hand_over, objective_energy
from branewalk.agents.native.hash_sets import first_sight
from branewalk.agents.native.randomness import chain, draw_fraction
from branewalk.agents.shared.position import draw_variant, prepare_variant
from branewalk.agents.td.learner import BUFFER_FULL, Learner
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.vector_code import LANES, SCORE
from branewalk.landscape.jit.decorators import inlined

MOST_VARIANTS = 128  # Of a move with more, as many are drawn at random.
_CEILING_RATE = 0.002  # The ceiling then follows the last few hundred expansions.
EXPANSIONS_A_SAMPLE = 16  # Successive parents are too much alike.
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
    count, first_awaited = _list_children(source, run_state, with_itself), source.checking[0].awaited
    # A descent from a random point needs its best child, however high that is.
    is_descent = source.episodes[0].kind == FROM_RANDOM
    if not is_descent:
        _take_sample(source, count)
    if expansion.screen and not is_descent:
        count = _screen(source, run_state, count)
    for first in range(0, count, LANES):
        _evaluate_children(source, learner, source.children[first : min(first + LANES, count)], is_descent)
    for rows in (
        source.offered[: expansion.options],
        source.awaiting[first_awaited : source.checking[0].awaited],
    ):
        for i in range(len(rows)):
            features = source.open_points.features[rows[i]]
            describe_siblings(expansion.reward, expansion.met_again, expansion.kept, features)
    if source.candidates.waiting[0] + len(source.offered) > len(source.candidates.points):
        run_state.status = BUFFER_FULL  # The next expansion might not find room for its candidates.
    if not is_descent:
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
def _list_children(source: Frontier, run_state: Any, with_itself: bool) -> int:
    """List those that stay within the ranges, and return their number."""
    position, children, changes = source.position, source.children, source.changes
    children[0, 0] = children[0, 1] = children[0, 2] = 0
    count, end = np.uint64(with_itself), 0
    for number in range(len(source.moves)):
        row = source.moves[number].row
        for left in range(_variants_to_try(source, run_state, number) - 1, -1, -1):
            variant = (
                draw_variant(position, run_state, row) if position.moves[row, 4] > MOST_VARIANTS else left
            )
            width = prepare_variant(position, run_state, row, variant)
            children[count, 0], children[count, 1], children[count, 2] = number, end, end + width
            for change in range(width):
                changes[0, np.uint64(end + change)] = position.changes[0, np.uint64(change)]
                changes[1, np.uint64(end + change)] = position.changes[1, np.uint64(change)]
            count, end = count + np.uint64(width > 0), end + width
    return int(np.int64(count))


@inlined
def _fill_lanes(source: Frontier, children: Integers) -> None:
    for lane in range(len(children)):
        for change in range(np.uint64(children[lane, 1]), np.uint64(children[lane, 2])):
            source.evaluator.points[np.uint64(source.changes[0, change]), lane] = source.changes[1, change]


@inlined
def _restore_parent(source: Frontier, children: Integers, lane: int) -> None:
    for change in range(np.uint64(children[lane, 1]), np.uint64(children[lane, 2])):
        i = np.uint64(source.changes[0, change])
        source.evaluator.points[i, lane] = source.position.memory[i]


@inlined
def _take_sample(source: Frontier, count: int) -> None:
    expansion, lanes = source.expansion[0], source.evaluator.points
    expansion.expansions += 1
    expansion.batches += (count + LANES - 1) // LANES
    number, rest = divmod(expansion.expansions, EXPANSIONS_A_SAMPLE)
    if rest == 0 and count:
        batch = source.sample[number % len(source.sample)]
        for lane in range(LANES):
            for i in range(len(lanes)):
                batch[i, lane] = lanes[i, lane]
            child = source.children[(number + lane * count // LANES) % count]
            for change in range(child[1], child[2]):
                batch[source.changes[0, change], lane] = source.changes[1, change]


@inlined
def _screen(source: Frontier, run_state: Any, count: int) -> int:
    """Drop the children that the screen alone puts above the ceiling, and return how many are left."""
    expansion, results, passed = source.expansion[0], source.evaluator.results, np.uint64(0)
    for first in range(0, count, LANES):
        children = source.children[first : min(first + LANES, count)]
        _fill_lanes(source, children)
        evaluate(source.evaluator, expansion.screen)
        run_state.work += expansion.work_a_screening
        for lane in range(len(children)):
            _restore_parent(source, children, lane)
            if results[ENERGY, lane] != WALL and energy_of(results, lane) <= expansion.ceiling:
                for column in range(3):
                    source.children[passed, column] = children[lane, column]
                passed += np.uint64(1)
    return int(np.int64(passed))


@inlined
def _evaluate_children(source: Frontier, learner: Learner, children: Integers, is_descent: bool) -> None:
    """Keep those of one batch that are worth it."""
    expansion, results = source.expansion[0], source.evaluator.results
    _fill_lanes(source, children)
    evaluate(source.evaluator, EVERY_PART)
    learner.run_state[0].work += expansion.work_a_batch
    for lane in range(len(children)):
        if results[ENERGY, lane] != WALL and expansion.kept < len(source.offered):
            energy, score = energy_of(results, lane), source.evaluator.scratch[SCORE, lane]
            total = energy + max(objective_energy(source.checking[0], score), 0.0)
            if total <= expansion.ceiling or (is_descent and total < expansion.lowest_child):
                _keep_if_new(source, learner, children[lane], lane, energy, total)
        _restore_parent(source, children, lane)


@inlined
def _keep_if_new(
    source: Frontier, learner: Learner, child: Integers, lane: int, energy: float, total: float
) -> None:
    """`total` is the energy with the objective's part."""
    expansion, run_state, open_points = source.expansion[0], learner.run_state[0], source.open_points
    if not _claim(source, run_state, source.changes[0, child[1] : child[2]], lane):
        expansion.met_again += 1
        return
    expansion.kept += 1
    expansion.lowest_child = min(expansion.lowest_child, total)
    source.moves[child[0]].kept += 1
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
def _claim(source: Frontier, run_state: Any, changed: Integers, lane: int) -> bool:
    """Whether no worker is known to have met the class of the child in this lane."""
    expansion = source.expansion[0]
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
