"""From a landscape to the arrays that a walk runs on."""

import math

import numpy as np

from branewalk.agents.native.hash_sets import new_hash_set
from branewalk.agents.native.records import new_record
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.move_table import new_position
from branewalk.agents.shared.point_code import PointCode
from branewalk.agents.td.features import FeatureCells, new_feature_cells
from branewalk.agents.walk import source as walk
from branewalk.agents.walk.features import Tracker
from branewalk.landscape.definition import Landscape
from branewalk.landscape.mdp.points import checked_start
from branewalk.landscape.symmetry.group import Cell, SymmetryGroup
from branewalk.landscape.symmetry.invariance import symmetries_proven

MOST_CELLS = 12


def new_walk(landscape: Landscape, candidates: Candidates, **state: float) -> walk.Walk:
    """`state` sets fields of `walk.STATE`."""
    code = landscape.derived(PointCode)
    size, start = len(landscape.coordinates), checked_start(landscape)
    derived = {
        "exp_energy_address": code.module.exp_energy.address,
        "work_a_step": 12 + code.operations // 12,
        "has_start": start is not None,
        "fixed_start": start is not None,
        "lowest_energy": math.inf,
    }
    return walk.Walk(
        new_record(walk.STATE, derived | state),
        new_position(landscape),
        np.array(start or [0] * size, dtype=np.int64),
        np.ones(walk.RISE_QUANTILES),
        _new_tracker(landscape),
        new_hash_set(),
        candidates,
    )


def set_temperature(source: walk.Walk, temperature: float) -> None:
    rise_limits = (
        -np.log((np.arange(walk.RISE_QUANTILES) + 0.5) / walk.RISE_QUANTILES) + source.state["headroom"]
    )
    source.state["coldness"] = 1 / temperature
    source.rise_limits[:] = np.exp(np.minimum(temperature * rise_limits, 700))


def _new_tracker(landscape: Landscape) -> Tracker:
    feature_cells, size = landscape.derived(_feature_cells), len(landscape.coordinates)
    cell_of, salts = np.empty(size, dtype=np.int64), np.arange(size)
    for cell_number, (start, stop, _, _, family) in enumerate(feature_cells.spans):
        cell = tuple(feature_cells.members[start:stop].tolist())
        cell_of[list(cell)] = cell_number
        if family >= 0 and landscape.derived(symmetries_proven):
            salts[list(cell)] = landscape.derived(SymmetryGroup).family_of(cell)[0]
    hashes, orbits = np.zeros((2, 2, len(feature_cells.spans)), dtype=np.uint64)
    return Tracker(
        feature_cells,
        cell_of,
        salts,
        hashes,
        orbits,
        np.zeros(3),
        np.zeros((2**15, 2), np.uint64),
        np.zeros(size, np.int64),
    )


def _feature_cells(landscape: Landscape) -> FeatureCells:
    """Blocks and single coordinates; where those are many, runs of them, which share no weights."""
    in_blocks = {i for block in landscape.blocks for i in block}
    cells: list[Cell] = [
        *landscape.blocks,
        *((i,) for i in range(len(landscape.coordinates)) if i not in in_blocks),
    ]
    if len(cells) <= MOST_CELLS:
        return new_feature_cells(cells, landscape.derived(SymmetryGroup))
    parts = np.array_split(np.array([i for cell in cells for i in cell]), MOST_CELLS)
    ends = np.cumsum([0, *map(len, parts)])
    spans = np.array([(ends[n], ends[n + 1], 0, 0, -1) for n in range(MOST_CELLS)], dtype=np.int64)
    return FeatureCells(spans, np.concatenate(parts), np.zeros((0, 3), dtype=np.int64))
