"""The move source of soft Q-learning: an action gives the next coordinate its value.

An option's value is the logarithm of the number of candidates below it, up to a factor that the prior knows.
Options are drawn in proportion to those numbers, and a finished point weighs one over the chance of its path.
So the weights are right on average whatever has been learned, and learning only makes them more equal.
A share ε of the steps is uniform. Without them, what the values underrate would go unseen, and so would its error.

Two more lotteries save work, and are made up for in the weight. An option that the prior finds unlikely is only
sometimes offered. A path that promises far more than the whole count is split into copies that share its weight,
and one that promises far less is either ended or made heavier (Grassberger's pruning and enrichment, 1997).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from branewalk.agents.estimation.sums import BUCKETS, Sums
from branewalk.agents.native.randomness import draw_fraction
from branewalk.agents.shared.position import Position, set_coordinate
from branewalk.agents.td.learner import BOLTZMANN, BUFFER_FULL, UNIFORM, Learner
from branewalk.agents.td.loop import move_source
from branewalk.agents.td.rules import log_sum_exp
from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_float

MOST_COPIES = 128
"""In one episode. It bounds the episode's length while the values are still far too high."""
# A path is left alone while it promises within this factor of the whole count.
_TOLERANCE = 3.0
_MOST_COPIES_AT_ONCE = 4
# This share of even the least promising paths is spared to its end, since the values may be wrong about them.
_LEAST_SURVIVAL = 0.1
# Passing over this many levels with nothing to choose takes about as long as weighing one option.
_LEVELS_A_STEP = 16

STATE = np.dtype(
    [
        ("exp_energy_address", np.int64),
        ("log_total", np.float64),
        ("log_count", np.float64),  # the estimate so far; NaN while paths are neither split nor ended
        ("episodes", np.int64),
        ("level", np.int64),
        ("options", np.int64),  # how many are listed in `offered`; 0 between paths
        ("log_weight", np.float64),
        ("is_spared", np.int64),
        ("copies_left", np.int64),
        ("waiting", np.int64),  # copies whose turn is still to come
        ("found", np.int64),
    ],
    align=True,
)


class Building(NamedTuple):
    state: Any
    sums: Sums
    tilt: Reals
    offer_chances: Reals  # for each row; they fall within a level
    log_priors: Reals  # for each row: its chance under the prior, over its chance of being offered
    idle_from: Reals  # for each level: a draw from here up offers only its first row, which changes no sum
    tiles: Integers  # for each level; the levels of one tile share the weights of their sums
    totals: Integers  # the sums so far
    chosen: Integers  # each level's row
    offered: Integers
    copies: Integers  # for each that waits: its totals, then its level
    copy_log_weights: Reals
    position: Position
    points: Integers
    log_weights: Reals


@inlined
def _offer(source: Building, learner: Learner) -> int:
    state, run_state, sums = source.state[0], learner.run_state[0], source.sums
    if state.options == 0:
        run_state.continues = False
        _begin_path(source)
        _advance(source, run_state)
        return 0
    plain = len(sums.units)
    tile = len(source.chosen) + source.tiles[state.level] * (plain + 1) * BUCKETS
    for option in range(state.options):
        row, features, residues = source.offered[option], learner.features[option], 0
        for j in range(plain):
            bucket = (source.totals[j] + sums.changes[row, j]) / sums.units[j] + BUCKETS // 2
            features[j] = tile + j * BUCKETS + int(min(max(bucket, 0.0), BUCKETS - 1.0))
        for j in range(len(sums.moduli)):
            residue = (source.totals[plain + j] + sums.changes[row, plain + j]) % sums.moduli[j]
            residues = residues * sums.moduli[j] + residue
        features[plain] = tile + plain * BUCKETS + np.int64(np.uint64(residues) % np.uint64(BUCKETS - 1))
        features[plain + 1] = state.level
        learner.sizes[option] = source.log_priors[row]
    run_state.steps += state.options
    exploration = learner.exploration[0]
    exploration.policy = UNIFORM if draw_fraction(run_state) < exploration.epsilon else BOLTZMANN
    return int(state.options)


@inlined
def _take(source: Building, learner: Learner, choice: int) -> tuple[float, bool]:
    state, run_state = source.state[0], learner.run_state[0]
    by_value = math.exp(learner.values[choice] - log_sum_exp(learner.values[: state.options]))
    epsilon = learner.exploration[0].epsilon
    log_chance = math.log((1 - epsilon) * by_value + epsilon / state.options)
    log_promise = state.log_weight + learner.values[choice] - log_chance
    state.log_weight -= log_chance
    reward = _place(source, source.offered[choice])
    goes_on = _split_or_end(source, run_state, math.exp(log_promise - state.log_count))
    run_state.continues = True
    if not goes_on:
        # The path was not judged, so its option keeps its value.
        state.options = 0
        return learner.values[choice], True
    reward += _advance(source, run_state)
    return reward, state.options == 0


@inlined
def _begin_path(source: Building) -> None:
    """Take up the last copy that waits, or begin a new episode."""
    state, width = source.state[0], len(source.totals)
    state.is_spared = 0
    if state.waiting:
        state.waiting -= 1
        state.level = source.copies[state.waiting, width]
        state.log_weight = source.copy_log_weights[state.waiting]
        for j in range(width):
            source.totals[j] = source.copies[state.waiting, j]
        return
    state.episodes += 1
    state.level, state.log_weight, state.copies_left = 0, state.log_total, MOST_COPIES
    for j in range(width):
        source.totals[j] = source.sums.start[j]


@inlined
def _place(source: Building, row: int) -> float:
    state = source.state[0]
    for j in range(len(source.totals)):
        source.totals[j] += source.sums.changes[row, j]
    source.chosen[state.level] = row
    state.level += 1
    state.log_weight += source.log_priors[row]
    return float(source.log_priors[row])


@inlined
def _split_or_end(source: Building, run_state: Any, promise: float) -> bool:
    """`promise` is what this path is expected to add, over the whole count. Say whether it goes on."""
    state, width = source.state[0], len(source.totals)
    if promise < 1 / _TOLERANCE and not state.is_spared:
        survival = max(promise * _TOLERANCE / 2, _LEAST_SURVIVAL)
        state.is_spared = survival == _LEAST_SURVIVAL
        if draw_fraction(run_state) >= survival:
            return False
        state.log_weight -= math.log(survival)
    elif promise > _TOLERANCE:
        more = min(int(min(promise, _MOST_COPIES_AT_ONCE)) - 1, state.copies_left)
        state.copies_left -= more
        state.log_weight -= math.log(1 + more)
        for _ in range(more):
            for j in range(width):
                source.copies[state.waiting, j] = source.totals[j]
            source.copies[state.waiting, width] = state.level
            source.copy_log_weights[state.waiting] = state.log_weight
            state.waiting += 1
    return True


@inlined
def _advance(source: Building, run_state: Any) -> float:
    """Go on to the next level that has a choice, or to the path's end. Return the reward on the way."""
    state, sums = source.state[0], source.sums
    first, reward = state.level, 0.0
    state.options = 1
    while state.options == 1 and state.level < len(source.chosen):
        lot, row = draw_fraction(run_state), sums.first_rows[state.level]
        if lot >= source.idle_from[state.level]:
            source.chosen[state.level] = row
            state.level += 1
            state.log_weight += source.log_priors[row]
            reward += source.log_priors[row]
            continue
        state.options = _list_options(source, lot)
        if state.options == 1:
            reward += _place(source, source.offered[0])
    run_state.steps += 1 + (state.level - first) // _LEVELS_A_STEP
    if state.options == 1:
        state.options = 0
        return reward + _finish(source, run_state)
    return reward if state.options else -math.inf


@inlined
def _list_options(source: Building, lot: float) -> int:
    """The rows that the lot offers, and after which every bound can still be met."""
    sums, level, count = source.sums, source.state[0].level, 0
    for row in range(sums.first_rows[level], sums.first_rows[level + 1]):
        if lot >= source.offer_chances[row]:
            break
        excess = 0
        for j in range(len(source.tilt)):
            excess = max(excess, source.totals[j] + sums.changes[row, j] + sums.relief[level, j])
        source.offered[count] = row
        count += excess == 0
    return count


@inlined
def _finish(source: Building, run_state: Any) -> float:
    """Record the point if it is a candidate. The reward takes out the last of the prior's factor."""
    state, sums, position = source.state[0], source.sums, source.position
    for level in range(len(source.chosen)):
        coordinate, value = sums.coordinates[level], sums.values[source.chosen[level]]
        if position.memory[coordinate] != value:
            set_coordinate(position, coordinate, value)
    for address in (state.exp_energy_address, position.addresses[0]):
        if call_for_float(address, (position.memory, 1.0)) > 1.0:
            return -math.inf
    reward = 0.0
    for j in range(len(source.tilt)):
        reward += source.tilt[j] * source.totals[j]
    for i in range(len(source.chosen)):
        source.points[state.found, i] = position.memory[i]
    source.log_weights[state.found] = state.log_weight + reward
    state.found += 1
    if state.found == len(source.points):
        run_state.status = BUFFER_FULL
    return reward


move_source(Building, _offer, _take)
