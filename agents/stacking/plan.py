"""The plan of a backtracking search: what each level places, in which order, and which conditions it must meet.

A level places either a block, chosen from its catalogue, or a single coordinate. Coordinates that equalities
determine get no level. Symmetries become further conditions, which leave out most of the copies of a point.
"""

import math
from dataclasses import dataclass

import numpy as np

from branewalk.agents.stacking import catalogue
from branewalk.agents.stacking.ordering import not_above_image, placing_order
from branewalk.agents.stacking.shortcuts import least_point_violations
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import Node, fits_machine, reachable, resting_value, support_of
from branewalk.landscape.compiler.elimination import eliminate, substitute
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.compiler.rewriting import with_tables
from branewalk.landscape.compiler.scores import score_of
from branewalk.landscape.definition import Landscape
from branewalk.landscape.symmetry.group import Cell, SymmetryGroup, embed
from branewalk.landscape.symmetry.invariance import symmetries_proven
from branewalk.landscape.symmetry.maps import Symmetry, neighbour_swaps

MAX_LEVELS = 128  # each level is a generated function, and deeper trees are never finished
MAX_CHOICES = catalogue.MAX_ROWS
# A catalogue that is this short, and listed this quickly, needs no smaller tier before it.
SHORT_CATALOGUE, _WORK_FOR_A_SHORT_CATALOGUE = 8192, 300_000_000
_SMALLEST_RADIUS = 1
# The share of a block's values that a catalogue may keep; with more, bounds on single coordinates prune better.
# Few values are ruled out close to the origin, so a small tier may keep more.
_WEAKEST_USEFUL_FILTER, _WEAKEST_IN_A_SMALL_TIER, _SMALL_RADIUS = 0.25, 0.6, 3
_MOST_LOCAL_MAPS = 16  # each is one more test in a catalogue's innermost loop
# A level that places one coordinate bounds every node that depends on it, in a line of code for each. The first
# lines compile in a few seconds, and further ones count as work.
_FREE_LINES, _MOST_LINES, _WORK_A_LINE = 8_000, 40_000, 1_000_000


@dataclass(frozen=True)
class Level:
    """A block with its catalogue `rows`, or a single coordinate, whose choices are its range."""

    cell: Cell
    rows: Integers | None
    choices: int


@dataclass(frozen=True)
class StackingPlan:
    levels: list[Level]
    violations: list[Node]
    """Those that the catalogues have not already decided."""
    solved: dict[int, Node]
    """The values of the coordinates that no level places."""
    stated: list[Node]
    """The violations before those values were put in."""
    is_whole: bool
    """False if a catalogue holds only the values near the origin."""
    score: Node | None
    """The objective's, with the solved values put in."""


def tier_radii(landscape: Landscape) -> list[int]:
    """Where catalogues are long, their values near the origin are searched first, in a radius that doubles.

    So wide ranges do not delay the small vacua. The last radius covers the ranges.
    """
    radii = [max((_reach(landscape, block) for block in landscape.blocks), default=0)]
    while radii[0] // 2 >= _SMALLEST_RADIUS:
        radii.insert(0, radii[0] // 2)
    while len(radii) > 1 and _are_short(landscape, radii[1]):
        del radii[0]
    return radii


def plan_stacking(landscape: Landscape, radius: int, allowance: int) -> StackingPlan | str:
    """The plan, or the reason why there is none. Raises `TooCostly` if it needs more work than `allowance`."""
    too_many = f"it would have to place more than {MAX_LEVELS} blocks or coordinates"
    if len(landscape.coordinates) - sum(len(block) - 1 for block in landscape.blocks) > MAX_LEVELS:
        return too_many
    circuit = landscape.derived(Lowering).circuit
    violations = [r.violation for r in landscape.derived(requirements)]
    classes = _usable_classes(landscape)
    levels = {
        block: Level(block, rows, len(rows))
        for block, rows in _catalogues(landscape, radius, allowance).items()
    }
    listed = {i for cell in levels for i in cell}
    levels |= {
        (i,): Level((i,), None, _width(landscape, i)) for i in range(len(landscape.ranges)) if i not in listed
    }
    lines = lines_of_bounds(violations, ~support_of(listed))
    if lines > _MOST_LINES:
        return f"its bounds would take more than {_MOST_LINES:,} lines of code"
    if (lines - _FREE_LINES) * _WORK_A_LINE > allowance:
        raise catalogue.TooCostly
    order = placing_order({cell: levels[cell].choices for cell in sorted(levels)}, violations)
    ordered = [levels[cell] for cell in order]
    sequence = [i for cell in order for i in cell]
    if len(order) > 1 and len(eliminate(circuit, violations, sequence, order[-1])[0]) == len(order[-1]):
        ordered[-1:] = [Level((i,), None, 1) for i in order[-1]]
    if classes is not None:
        violations += [
            not_above_image(circuit, each, sequence) for each in _skipped(classes, ordered, sequence)
        ]
        blocks = [level.cell for level in ordered if level.rows is not None]
        violations += least_point_violations(circuit, classes, blocks, sequence, violations)
        ordered[0] = _one_for_each_orbit(ordered[0], classes)
    masks = [support_of(level.cell) for level in ordered if level.rows is not None]
    stated = [
        node for node in violations if not (node.support and any(not node.support & ~mask for mask in masks))
    ]
    solvable = [level.cell[0] for level in ordered[1:] if level.rows is None]
    solved, remaining = eliminate(circuit, stated, sequence, solvable)
    ordered = [
        level if level.rows is not None else Level(level.cell, None, _width(landscape, level.cell[0]))
        for level in ordered
        if level.cell[0] not in solved
    ]
    for level in ordered:
        if level.choices > MAX_CHOICES:
            return (
                f"the range of {landscape.coordinates[level.cell[0]]} holds more than {MAX_CHOICES:,} values"
            )
    if len(ordered) > MAX_LEVELS:
        return too_many
    undecided = [node for node in dict.fromkeys(with_tables(circuit, remaining)) if node is not circuit.zero]
    is_whole = all(level.rows is None or _reach(landscape, level.cell) <= radius for level in ordered)
    return StackingPlan(ordered, undecided, solved, stated, is_whole, _score(landscape, solved))


def _score(landscape: Landscape, solved: dict[int, Node]) -> Node | None:
    if (score := landscape.derived(score_of)) is None:
        return None
    circuit = landscape.derived(Lowering).circuit
    [node] = substitute(circuit, [score.node], {circuit.coordinates[i]: x for i, x in solved.items()})
    return node if fits_machine(node) else None


def lines_of_bounds(violations: list[Node], unlisted: int) -> int:
    return sum((node.support & unlisted).bit_count() for node in reachable(violations))


def _width(landscape: Landscape, i: int) -> int:
    return landscape.ranges[i][1] - landscape.ranges[i][0] + 1


def _reach(landscape: Landscape, block: Cell) -> int:
    coordinates = (landscape.derived(Lowering).circuit.coordinates[i] for i in block)
    return max(max(x.high - resting_value(x), resting_value(x) - x.low) for x in coordinates)


def _usable_classes(landscape: Landscape) -> SymmetryGroup | None:
    return landscape.derived(SymmetryGroup) if landscape.derived(symmetries_proven) else None


def _are_short(landscape: Landscape, radius: int) -> bool:
    lister, filters = landscape.derived(_block_filters)
    listed = (
        lister.rows(block, own, radius, SHORT_CATALOGUE, _WORK_FOR_A_SHORT_CATALOGUE)
        for block, (own, _) in filters.items()
    )
    return all(rows is not None for rows in listed)


def _catalogues(landscape: Landscape, radius: int, allowance: int) -> dict[Cell, Integers]:
    """For the blocks whose own conditions filter them well. Others are placed a coordinate at a time."""
    lister, filters = landscape.derived(_block_filters)
    useful = {}
    for block, (own, copies) in filters.items():
        rows = lister.rows(block, own, radius, catalogue.MAX_ROWS, min(allowance, catalogue.MAX_WORK))
        if rows is None and allowance < catalogue.MAX_WORK:
            raise catalogue.TooCostly
        values = math.prod(min(_width(landscape, i), 2 * radius + 1) for i in block)
        is_small = radius <= _SMALL_RADIUS and radius < _reach(landscape, block)
        share = _WEAKEST_IN_A_SMALL_TIER if is_small else _WEAKEST_USEFUL_FILTER
        if rows is not None and len(rows) * copies <= share * values:
            useful[block] = rows
    return useful


def _block_filters(
    landscape: Landscape,
) -> tuple[catalogue.Catalogues, dict[Cell, tuple[tuple[Node, ...], int]]]:
    """For each block that has conditions of its own: those, and the number of copies that its symmetries merge."""
    circuit, classes, filters = landscape.derived(Lowering).circuit, _usable_classes(landscape), {}
    violations = [requirement.violation for requirement in landscape.derived(requirements)]
    for block in landscape.blocks:
        mask = support_of(block)
        own = [node for node in violations if node.support and not node.support & ~mask]
        if own and 1 < len(block) <= catalogue.MAX_WIDTH:
            maps = _local_maps(classes, block) if classes else []
            lowest = [not_above_image(circuit, each, block) for each in maps]
            filters[block] = (*with_tables(circuit, own), *lowest), len(maps) + 1
    return catalogue.Catalogues(circuit), filters


def _local_maps(classes: SymmetryGroup, cell: Cell) -> list[Symmetry]:
    maps = classes.local.get(classes.family_of(cell), [])[1 : 1 + _MOST_LOCAL_MAPS]
    return [embed(each, cell, classes.size) for each in maps]


def _skipped(classes: SymmetryGroup, levels: list[Level], sequence: list[int]) -> list[Symmetry]:
    """The symmetries that become conditions "this point is not above its image", beyond those used in catalogues."""
    listed = {level.cell for level in levels if level.rows is not None}
    symmetries = [] if levels[0].cell in listed else list(classes.outer)
    for family in classes.families:
        in_placing_order = sorted(family, key=lambda cell: min(map(sequence.index, cell)))
        symmetries += neighbour_swaps(classes.size, in_placing_order)
        symmetries += [each for cell in family if cell not in listed for each in _local_maps(classes, cell)]
    return symmetries


def _one_for_each_orbit(first: Level, classes: SymmetryGroup) -> Level:
    """The first block keeps only the rows that no symmetry makes lexicographically smaller."""
    if first.rows is None:
        return first
    rows = first.rows
    for each in classes.own_maps(first.cell)[1:]:
        change = rows[:, each.source] * each.sign + each.offset - rows
        rows = rows[change[np.arange(len(rows)), np.argmax(change != 0, axis=1)] >= 0]
    return Level(first.cell, rows, len(rows))
