"""Which sum is split, and which coordinates go into each of the four lists."""

import math
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from operator import or_

from branewalk.landscape.compiler.circuit import Node, linear_form, positions_of
from branewalk.landscape.compiler.lowering import Lowering
from branewalk.landscape.compiler.windows import Window, windows_of
from branewalk.landscape.definition import Landscape
from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.landscape.symmetry.invariance import symmetries_proven

MAX_ROWS = 2**21
"""Of one list. With its coordinates, such a list takes about 150 MB."""
_LONGEST_UNPRUNED = 8 * MAX_ROWS  # Conditions and bounds may yet shorten such a list enough.
# Building the lists costs a pass over them for each coordinate.
_MOST_COORDINATES = 256
# If one half holds more than this share of the coordinates, by the logarithm of its size, little is gained.
_LARGEST_HALF = 0.8


@dataclass(frozen=True)
class SplittingPlan:
    """The sum is A + B + C + D, where each part depends on the coordinates of one of the four `masks`.

    A + B is the left half and C + D the right one. A and C have the fewer values.
    """

    window: Window
    masks: tuple[int, ...]
    equalities: list[Window]
    """Other equalities that split in the same way. The halves are matched on those too."""
    orders: list[tuple[int, int]]
    """Pairs of coordinates (i, j). Interchanges take every exit to one that has x[i] <= x[j] for all of them."""
    is_promising: bool
    """False for equalities that leave more points than the halves have values, or whose lists are too long."""


def plan_splitting(landscape: Landscape) -> SplittingPlan | str:
    """The plan, or the reason why there is none. Get it as `landscape.derived(plan_splitting)`."""
    if len(landscape.coordinates) > _MOST_COORDINATES:
        return f"it has more than {_MOST_COORDINATES} coordinates"
    if any(high - low >= MAX_ROWS for low, high in landscape.ranges):
        return f"a range holds more than {MAX_ROWS:,} values"
    windows = landscape.derived(windows_of)
    for window in windows:
        if masks := _four_masks(landscape, window.sum):
            equalities = [
                other
                for other in windows
                if other is not window and other.is_equality and _splits(other.sum, masks)
            ]
            is_promising = not window.is_equality or _are_selective(landscape, masks, [window, *equalities])
            return SplittingPlan(window, masks, equalities, _orders(landscape), is_promising)
    return "no equality, narrow window or objective is a sum over separate groups of coordinates"


def _are_selective(landscape: Landscape, masks: tuple[int, ...], equalities: list[Window]) -> bool:
    sizes = [_log_size(landscape, mask) for mask in masks]
    matches = sum(sizes) - sum(math.log(each.sum.high - each.sum.low) for each in equalities)
    return max(sizes) < math.log(_LONGEST_UNPRUNED) and matches < max(sum(sizes[:2]), sum(sizes[2:]))


def _log_size(landscape: Landscape, mask: int) -> float:
    """The logarithm of the number of values that these coordinates have."""
    return sum(math.log(landscape.ranges[i][1] - landscape.ranges[i][0] + 1) for i in positions_of(mask))


def _four_masks(landscape: Landscape, total: Node) -> tuple[int, ...] | None:
    """Groups stay in the order of their coordinates, so that neighbours' conditions fall within one list."""
    groups = [x.support for x in landscape.derived(Lowering).circuit.coordinates]
    for support in dict.fromkeys(term.support for term in linear_form(total)[0]):
        joined = reduce(or_, (group for group in groups if group & support))
        groups = [joined, *(group for group in groups if not group & support)]
    groups.sort(key=lambda group: group & -group)
    halves = _halved(landscape, groups)
    sizes = [_log_size(landscape, sum(half)) for half in halves]
    if max(sizes) >= _LARGEST_HALF * sum(sizes) or not all(sum(half) & total.support for half in halves):
        return None
    return tuple(
        mask
        for half in halves
        for mask in sorted(map(sum, _halved(landscape, half)), key=lambda mask: _log_size(landscape, mask))
    )


def _halved(landscape: Landscape, groups: list[int]) -> tuple[list[int], list[int]]:
    sizes = [0, *accumulate(_log_size(landscape, group) for group in groups)]
    cut = min(range(len(sizes)), key=lambda n: round(abs(2 * sizes[n] - sizes[-1]), 6))
    return groups[:cut], groups[cut:]


def _splits(total: Node, masks: tuple[int, ...]) -> bool:
    return all(any(not term.support & ~mask for mask in masks) for term in linear_form(total)[0])


def _orders(landscape: Landscape) -> list[tuple[int, int]]:
    if not landscape.families or not landscape.derived(symmetries_proven):
        return []
    families = landscape.derived(SymmetryGroup).families
    return [pair for family in families for pair in pairwise(sorted(cell[0] for cell in family))]
