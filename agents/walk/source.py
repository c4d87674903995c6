"""The walk move source: Metropolis's chain over the landscape's moves. It learns nothing.

A pitfall is passable, at a cost. The energy is the sum of log(1 + violation) over the conditions, and a move that
raises it by d is accepted with the chance exp(-d / temperature). The accepted move is the only option on offer.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.hash_sets import HashSet, first_sight
from branewalk.agents.native.randomness import draw, draw_fraction
from branewalk.agents.shared.candidates import Candidates, record
from branewalk.agents.shared.position import (
    UNKNOWN,
    Position,
    apply_changes,
    is_legal,
    propose,
    restart,
    undo_changes,
)
from branewalk.agents.td.learner import NO_START, Learner, has_budget
from branewalk.agents.td.loop import move_source
from branewalk.agents.walk.cell_hashes import (
    CellHashes,
    accept_proposal,
    hash_afresh,
    hash_proposal,
    point_hash,
)
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.jit.intrinsics import call_for_float

RISE_QUANTILES = 4096
_WORK_AN_ACCEPTANCE = 70
_STEPS_A_START = 100_000  # enough to cool down and explore a basin, after which another may hold more
# Exits alone are too rare to tune the temperature by. A first visit to a point of energy E earns exp(-6 E), and
# points more than 3 above the lowest energy so far would earn too little to be worth remembering.
_STEEPNESS, _REACH = 6, 3

STATE = np.dtype(
    [
        ("exp_energy_address", np.int64),
        ("work_a_step", np.int64),
        ("restart_at", np.int64),
        ("origin_of_start", np.int64),
        ("exp_energy", np.float64),
        ("lowest_energy", np.float64),
        ("coldness", np.float64),  # one over the temperature
        ("earned", np.float64),
    ],
    align=True,
)


class Walk(NamedTuple):
    """`rise_limits` are quantiles of the factor by which an accepted move may raise exp(energy).

    The limit is drawn first, so that the generated code can give up as soon as a proposal passes it.
    """

    state: Any
    position: Position
    start: Integers
    rise_limits: NDArray[np.float64]
    cells: CellHashes
    visited: HashSet
    candidates: Candidates


@inlined
def _offer(source: Walk, learner: Learner) -> int:
    state, run_state, position = source.state[0], learner.run_state[0], source.position
    if run_state.steps >= state.restart_at:
        return int(_restart(source, run_state))
    while has_budget(run_state) and run_state.steps < state.restart_at:
        run_state.steps += 1
        run_state.work += state.work_a_step
        changed = propose(position, run_state)
        if changed == 0:
            continue
        apply_changes(position, changed)
        limit = state.exp_energy * source.rise_limits[draw(run_state) >> np.uint64(52)]
        exp_energy = call_for_float(state.exp_energy_address, (position.memory, limit))
        if exp_energy <= limit and is_legal(position):
            run_state.work += _WORK_AN_ACCEPTANCE
            rarity = hash_proposal(source.cells, position, changed)
            fall = max(state.exp_energy / exp_energy, 1.0)
            if rarity >= 1 or state.coldness == 0 or draw_fraction(run_state) < rarity * fall**state.coldness:
                state.exp_energy = exp_energy
                accept_proposal(source.cells)
                return 1
        undo_changes(position, changed)
    return 0


@inlined
def _take(source: Walk, learner: Learner, choice: int) -> tuple[float, bool]:
    """Record an exit, and count what the visit has earned."""
    state = source.state[0]
    energy, reward = math.log(state.exp_energy), 0.0
    state.lowest_energy = min(state.lowest_energy, energy)
    if energy <= state.lowest_energy + _REACH and first_sight(source.visited, point_hash(source.cells)):
        is_new = energy > 0 or record(source.candidates, learner.run_state[0], source.position.memory)
        reward = is_new * math.exp(-_STEEPNESS * energy)
    state.earned += reward
    return reward, False


@inlined
def _restart(source: Walk, run_state: Any) -> bool:
    state, position = source.state[0], source.position
    state.origin_of_start = restart(position, run_state, source.start, state.origin_of_start)
    if state.origin_of_start == UNKNOWN:
        run_state.status = NO_START
        return False
    hash_afresh(source.cells, position)
    state.exp_energy = call_for_float(state.exp_energy_address, (position.memory, math.inf))
    state.restart_at = run_state.steps + _STEPS_A_START
    return True


move_source(Walk, _offer, _take)
