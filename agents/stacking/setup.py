"""Sets up stacking: plans each tier when it is first needed, and makes the arrays that a worker runs on."""

from itertools import accumulate

import numpy as np

from branewalk.agents.native.records import new_record
from branewalk.agents.shared.budget import UNLIMITED
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.stacking import source as stacking
from branewalk.agents.stacking.catalogue import TooCostly
from branewalk.agents.stacking.level_code import Placing, level_placing
from branewalk.agents.stacking.plan import tier_radii
from branewalk.agents.stacking.sparse_code import sparse_placing
from branewalk.landscape.arrays import MANY_COORDINATES
from branewalk.landscape.compiler.circuit import LARGEST
from branewalk.landscape.definition import Landscape

_TREE_SPACE = 2**24  # 64 MB of open branches for each worker


class _Tiers:
    def __init__(self, landscape: Landscape) -> None:
        many = len(landscape.coordinates) > MANY_COORDINATES and not landscape.blocks
        self.sparse = sparse_placing(landscape) if many else None
        self.radii = tier_radii(landscape)
        self.made: dict[int, tuple[Placing | str, int]] = {}
        """For each tier, also the least allowance that is known to suffice."""


def is_placed_singly(landscape: Landscape) -> bool:
    """Whether each coordinate will have a level of its own, as far as that is known before planning."""
    return not landscape.blocks and not landscape.derived(_Tiers).sparse


def placing_of(landscape: Landscape, tier: int = 0) -> Placing | str:
    """How the landscape is stacked, or the reason why it cannot be. One that is not whole has a next tier."""
    placing = placing_within(landscape, tier, UNLIMITED)
    assert placing is not None
    return placing


def placing_within(landscape: Landscape, tier: int, allowance: int) -> Placing | str | None:
    """As `placing_of`, but None if planning needs more work than the allowance, which it may then have spent."""
    tiers = landscape.derived(_Tiers)
    if tiers.sparse:
        return tiers.sparse
    if tier not in tiers.made or allowance < tiers.made[tier][1]:
        try:
            tiers.made[tier] = level_placing(landscape, tiers.radii[tier], allowance), allowance
        except TooCostly:
            return None
    return tiers.made[tier][0]


def new_stacking(
    landscape: Landscape, placing: Placing, candidates: Candidates, options: int, **state: float
) -> stacking.Stacking:
    """`state` sets fields of `stacking.STATE`."""
    # One record more than there are levels, for the function that places the last one.
    levels = np.zeros(len(placing.addresses), dtype=stacking.LEVEL)
    levels["address"], levels["slot"][:-1] = placing.addresses, placing.slots
    levels["work_a_call"], levels["work_a_choice"] = np.transpose(placing.costs)
    # A table that outgrows the processor's caches is slower to scan.
    levels["work_a_choice"] += 5 * (placing.table.size > 2**22)
    levels["cost"] = 2**40
    if placing.action_sizes is None:
        assert placing.layout is not None
        levels["first_size"] = [0, *accumulate(level.choices for level in placing.levels)]
        levels["table"][:-1], levels["width"][:-1] = np.transpose(placing.layout)
        levels["low"][:-1] = [landscape.ranges[level.cell[0]][0] for level in placing.levels]
        sizes = np.zeros(levels["first_size"][-1], dtype=np.float32)
    else:
        sizes = np.log2(1 + placing.action_sizes**2).astype(np.float32)
    derived = {"depth": -1, "top": 2, "crowded": _TREE_SPACE, "finishing_row": -1 if placing.levels else 0}
    derived |= {"limit": LARGEST, "limit_slot": placing.limit_slot}
    return stacking.Stacking(
        new_record(stacking.STATE, derived | state),
        levels,
        placing.memory.copy(),
        placing.table,
        np.empty(placing.list_space + 1, dtype=np.int32),
        np.empty(_TREE_SPACE + 4 * (placing.list_space + len(levels)), dtype=np.int32),
        np.zeros(options, dtype=np.int64),
        sizes,
        candidates,
    )
