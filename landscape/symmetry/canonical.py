"""The least point of a symmetry class, compiled. `group.py` prepares the data."""

from typing import NamedTuple

from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined


class GroupTables(NamedTuple):
    """A group as listed `cosets` of a subgroup that is never listed: maps within cells, and sorting.

    A map is one row (source, sign, offset) for each coordinate.
    """

    cosets: Integers
    cells: Integers  # for each: its span in `members`, its span in `local_maps`, the first cell of its family
    members: Integers
    local_maps: Integers
    scratch: Integers


@inlined
def canonical(group_tables: GroupTables, point: Integers, least: Integers) -> None:
    image = group_tables.scratch[0]
    for coset in range(len(group_tables.cosets)):
        for i in range(len(least)):
            entry = group_tables.cosets[coset, i]
            image[i] = entry[1] * point[entry[0]] + entry[2]
        for cell in range(len(group_tables.cells)):
            _least_in_cell(group_tables, cell, image)
            _sort_into_family(group_tables, cell, image)
        i = 0
        while coset and i < len(least) - 1 and image[i] == least[i]:
            i += 1
        if coset == 0 or image[i] < least[i]:
            for j in range(i, len(least)):
                least[j] = image[j]


@inlined
def canonical_rows(group_tables: GroupTables, points: Integers, least: Integers) -> None:
    for row in range(len(points)):
        canonical(group_tables, points[row], least[row])


@inlined
def _least_in_cell(group_tables: GroupTables, cell: int, image: Integers) -> None:
    first, width = group_tables.cells[cell, 0], group_tables.cells[cell, 1] - group_tables.cells[cell, 0]
    if group_tables.cells[cell, 2] == group_tables.cells[cell, 3]:
        return
    original = group_tables.scratch[1]
    for i in range(width):
        original[i] = image[group_tables.members[first + i]]
    for start in range(group_tables.cells[cell, 2], group_tables.cells[cell, 3], width):
        smaller = False
        for i in range(width):
            entry = group_tables.local_maps[start + i]
            value, place = entry[1] * original[entry[0]] + entry[2], group_tables.members[first + i]
            if not smaller and value > image[place]:
                break
            smaller = smaller or value < image[place]
            image[place] = value


@inlined
def _sort_into_family(group_tables: GroupTables, cell: int, image: Integers) -> None:
    members = group_tables.members
    right, width = group_tables.cells[cell, 0], group_tables.cells[cell, 1] - group_tables.cells[cell, 0]
    for _ in range(cell - group_tables.cells[cell, 4]):
        left = right - width
        i = 0
        while i < width - 1 and image[members[left + i]] == image[members[right + i]]:
            i += 1
        if image[members[left + i]] <= image[members[right + i]]:
            return
        for j in range(i, width):
            a, b = members[left + j], members[right + j]
            image[a], image[b] = image[b], image[a]
        right = left
