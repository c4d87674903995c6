"""The walk move source: propose one of the landscape's moves, and choose between it and staying.

A pitfall is passable, at a cost. The energy is the sum of log(1 + violation) over the conditions, and an
option's prior is minus its energy over the temperature. The reward is paid for first visits to points near an
exit, so that circling one exit earns nothing.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.hash_sets import HashSet, first_sight
from branewalk.agents.native.randomness import chain, draw, draw_below
from branewalk.agents.shared.candidates import Candidates, record
from branewalk.agents.shared.position import (
    Position,
    apply_changes,
    propose,
    scatter,
    set_coordinate,
    undo_changes,
)
from branewalk.agents.td.learner import NO_START, Learner, has_budget
from branewalk.agents.td.loop import move_source
from branewalk.agents.walk.features import Tracker, point_hash, track_acceptance, track_from, track_proposal
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_float

RISE_QUANTILES = 4096
_WORK_AN_OFFER = 70
_START_ATTEMPTS = 40
_START_RADII = (0, 1, 2, 8, 256, 2**60)
_FADING = 1e-4
_GREATEST_SURPRISE = 300.0

STATE = np.dtype(
    [
        ("exp_energy_address", np.int64),
        ("work_a_step", np.int64),
        ("restart_at", np.int64),
        ("restart_every", np.int64),
        ("has_start", np.int64),
        ("fixed_start", np.int64),
        ("changed", np.int64),
        ("exp_energy", np.float64),  # exp(energy)
        ("energy", np.float64),
        ("proposed_exp_energy", np.float64),
        ("proposed_energy", np.float64),
        ("lowest_energy", np.float64),
        ("coldness", np.float64),
        ("headroom", np.float64),  # how far values may lift a proposal that its energy alone would drop
        ("reach", np.float64),  # how far above the lowest energy so far a first visit is paid
        ("steepness", np.float64),
        ("mean_reward", np.float64),
        ("mean_surprise", np.float64),
        ("mean_energy", np.float64),
        ("earned", np.float64),
        ("exit_reward", np.float64),
        ("pitfall_reward", np.float64),
        ("step_reward", np.float64),
    ],
    align=True,
)


class Walk(NamedTuple):
    state: Any
    position: Position
    start: Integers
    rise_limits: NDArray[
        np.float64
    ]  # quantiles of the factor by which an offered proposal may raise the exp_energy
    tracker: Tracker
    visited: HashSet
    candidates: Candidates


@inlined
def _offer(source: Walk, learner: Learner) -> int:
    state, run_state, position = source.state[0], learner.run_state[0], source.position
    if run_state.steps >= state.restart_at:
        _restart(source, learner)
        return 0
    run_state.origin = max(run_state.origin, 0) if state.changed >= 0 else -1
    while has_budget(run_state) and run_state.steps < state.restart_at:
        run_state.steps += 1
        run_state.work += state.work_a_step
        changed = propose(position, run_state)
        if changed == 0:
            continue
        apply_changes(position, changed)
        limit = state.exp_energy * source.rise_limits[draw(run_state) >> np.uint64(52)]
        exp_energy = call_for_float(state.exp_energy_address, (position.memory, limit))
        if exp_energy <= limit and call_for_float(position.addresses[0], (position.memory, 1.0)) == 1.0:
            state.changed, state.proposed_exp_energy, state.proposed_energy = (
                changed,
                exp_energy,
                math.log(exp_energy),
            )
            # The draw against `rise_limits` has already taken the rest of a large rise into account.
            learner.priors[1] = max((state.energy - state.proposed_energy) * state.coldness, -state.headroom)
            rarity = track_proposal(source.tracker, position, changed, learner)
            if rarity != 1:
                learner.priors[1] += math.log(rarity)
            run_state.work += _WORK_AN_OFFER
            return 2
        undo_changes(position, changed)
    return 0


@inlined
def _take(source: Walk, learner: Learner, choice: int) -> tuple[float, bool]:
    state, run_state = source.state[0], learner.run_state[0]
    novelty = 0.0
    if choice == 0:
        undo_changes(source.position, state.changed)
    else:
        state.exp_energy, state.energy = state.proposed_exp_energy, state.proposed_energy
        track_acceptance(source.tracker)
        novelty = _arrive(source, run_state)
    state.earned += novelty
    # Rewards count against their running means, so that values neither drift nor fade as finds grow rare.
    fading = max(_FADING, 10.0 / (10.0 + run_state.steps))
    state.mean_reward += (novelty - state.mean_reward) * fading
    surprise = min(novelty / state.mean_reward, _GREATEST_SURPRISE) if novelty else 0.0
    state.mean_surprise += (surprise - state.mean_surprise) * fading
    state.mean_energy += (state.energy - state.mean_energy) * fading
    reward = state.step_reward + state.exit_reward * (surprise - state.mean_surprise)
    return reward + state.pitfall_reward * (state.energy - state.mean_energy), False


@inlined
def _arrive(source: Walk, run_state: Any) -> float:
    """Record an exit, and return the worth of this visit."""
    state = source.state[0]
    if state.energy > state.lowest_energy + state.reach:
        return 0.0
    state.lowest_energy = min(state.lowest_energy, state.energy)
    if state.energy == 0:
        is_new = first_sight(source.visited, point_hash(source.tracker.hashes)) and record(
            source.candidates, run_state, source.position.memory
        )
        return 1.0 if is_new else 0.0
    is_new = first_sight(source.visited, chain(point_hash(source.tracker.orbits), int(state.energy * 1e6)))
    return math.exp(-state.steepness * state.energy) if is_new else 0.0


@inlined
def _restart(source: Walk, learner: Learner) -> None:
    state, run_state, position = source.state[0], learner.run_state[0], source.position
    size = len(source.start)
    for _ in range(0 if state.fixed_start else 1 if state.has_start else _START_ATTEMPTS):
        if scatter(position, run_state, _START_RADII[draw_below(run_state, len(_START_RADII))]):
            state.has_start = 1
            for i in range(size):
                source.start[i] = position.memory[i]
            break
    if not state.has_start:
        run_state.status = NO_START
        return
    for i in range(size):
        set_coordinate(position, i, source.start[i])
    track_from(source.tracker, position)
    state.exp_energy = call_for_float(state.exp_energy_address, (position.memory, math.inf))
    state.energy = math.log(state.exp_energy)
    state.restart_at, state.changed = run_state.steps + state.restart_every, -1
    if state.energy == 0:
        record(source.candidates, run_state, position.memory)


move_source(Walk, _offer, _take)
