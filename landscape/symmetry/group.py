"""The group that a landscape's symmetries generate, and one representative for each class of points.

The group is often far too large to list: five interchangeable stacks with a few sign flips each give millions of
elements. Most of it needs no listing, though. Interchanges are undone by sorting the blocks, and a symmetry within
one block by taking that block's least image. Only the remaining symmetries, such as those that permute the tori of
all stacks at once, are listed. A class's representative is the least point that any of these leads to.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias

import numpy as np

from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.jit.cache import run_compiled
from branewalk.landscape.symmetry.canonical import GroupTables, canonical_rows
from branewalk.landscape.symmetry.maps import Symmetry, neighbour_swaps

MAX_LISTED_ELEMENTS = 50_000  # every candidate is mapped by each of them

Cell: TypeAlias = tuple[int, ...]
Family: TypeAlias = tuple[Cell, ...]


class SymmetryGroup:
    """Get it as `landscape.derived(SymmetryGroup)`.

    A *cell* is a block or a single coordinate, and a *family* is a set of interchangeable cells. The symmetries
    within one cell and the reorderings of a family form a subgroup. Where it is normal, only its cosets are listed.
    """

    def __init__(self, landscape: Landscape) -> None:
        self.size = len(landscape.coordinates)
        self.families: list[Family] = []
        self.local: dict[Family, list[Symmetry]] = {}
        """The maps within each cell of a family, the identity first."""
        interchangeable = sorted(landscape.families, key=len, reverse=True)
        blocks: list[Family] = [(block,) for block in landscape.blocks]
        singles: list[Family] = [(tuple(s.moved()),) for s in landscape.symmetries if len(s.moved()) == 1]
        for proposal in ([*interchangeable, *blocks, *singles], [*blocks, *singles], []):
            if self._arrange(proposal, landscape.generators):
                break
        self.cosets = _closure(self.size, self.outer, self._coset_key)
        self.group_tables = self._tables(self.cosets)
        self._own_maps: dict[Cell, list[Symmetry]] = {}

    def canonical(self, points: Integers) -> Integers:
        """For each row, the representative of its class."""
        rows = np.array(points, dtype=np.int64, order="C").reshape(-1, self.size)
        if len(self.cosets) == 1 and not len(self.group_tables.cells):
            return rows
        least = np.empty_like(rows)
        group_tables = self.private_tables()
        run_compiled(canonical_rows, group_tables, rows, least)
        return least

    def private_tables(self) -> GroupTables:
        """The group_tables with scratch space of its own, for one thread."""
        return self.group_tables._replace(scratch=np.zeros_like(self.group_tables.scratch))

    def trivial_tables(self) -> GroupTables:
        """A group_tables that leaves every point as it is."""
        return self.private_tables()._replace(
            cosets=self.group_tables.cosets[:1], cells=self.group_tables.cells[:0]
        )

    def family_of(self, cell: Cell) -> Family:
        return next((family for family in self.families if cell in family), (cell,))

    def own_maps(self, cell: Cell) -> list[Symmetry]:
        """What the symmetries that keep these coordinates among themselves do to them."""
        family = self.family_of(cell)
        if family[0] not in self._own_maps:
            induced = (_restrict(coset, family[0], other) for coset in self.cosets[1:] for other in family)
            generators = [*self.local.get(family, []), *filter(None, induced)]
            self._own_maps[family[0]] = _closure(len(cell), generators)
        return self._own_maps[family[0]]

    def _arrange(self, proposal: list[Family], generators: list[Symmetry]) -> bool:
        """Take the families that do not overlap; say whether the other generators normalise them."""
        self.families, taken = [], set[int]()
        for family in proposal:
            if taken.isdisjoint(positions := {i for cell in family for i in cell}):
                self.families.append(family)
                taken |= positions
        self.local = {family: _closure(len(family[0]), []) for family in self.families}
        swaps = [swap for family in self.families for swap in neighbour_swaps(self.size, family)]
        others = [generator for generator in generators if generator not in swaps]
        inner = [generator for generator in others if self._absorb(generator)]
        self.outer = [generator for generator in others if generator not in inner]
        while True:
            self._subgroup = self._tables(_closure(self.size, []))
            if not self.outer or not inner + swaps:
                return True
            identity = self._coset_key(Symmetry.from_changes(self.size, {}))
            conjugates = [g.after(h).after(g.inverse()) for g in self.outer for h in inner + swaps]
            strays = [h for h in conjugates if self._coset_key(h) != identity]
            if not strays or not all(map(self._absorb, strays)):
                return not strays
            inner += strays

    def _absorb(self, symmetry: Symmetry) -> bool:
        """If the symmetry acts within one cell, add it to the local maps of that cell's family."""
        moved = set(symmetry.moved())
        for family in self.families:
            for cell in family:
                if moved <= set(cell) and (local := _restrict(symmetry, cell, cell)):
                    self.local[family] = _closure(len(cell), [*self.local[family], local])
                    return True
        return False

    def _coset_key(self, symmetry: Symmetry) -> Hashable:
        if not len(self._subgroup.cells):
            return symmetry
        generic = [(i + 1) * 0x9E3779B97F4A7C15 % 2**59 for i in range(self.size)]
        image = np.array([symmetry(generic)], dtype=np.int64)
        least = np.empty_like(image)
        run_compiled(canonical_rows, self._subgroup, image, least)
        return least.tobytes()

    def _tables(self, cosets: list[Symmetry]) -> GroupTables:
        cells: list[tuple[int, ...]] = []
        members: list[int] = []
        local_maps: list[Symmetry] = []
        end = 0
        for family in self.families:
            if len(family) > 1 or len(self.local[family]) > 1:
                local_maps += self.local[family][1:]
                start, end, first = end, end + len(family[0]) * (len(self.local[family]) - 1), len(cells)
                for cell in family:
                    cells.append((len(members), len(members) + len(cell), start, end, first))
                    members += cell
        return GroupTables(
            as_rows(cosets).reshape(len(cosets), self.size, 3),
            np.array(cells, dtype=np.int64).reshape(-1, 5),
            np.array(members, dtype=np.int64),
            as_rows(local_maps),
            np.zeros((2, self.size), dtype=np.int64),
        )


def as_rows(maps: Sequence[Symmetry]) -> Integers:
    """Maps one after another, as a row (source, sign, offset) for each coordinate."""
    rows = [row for each in maps for row in zip(each.source, each.sign, each.offset, strict=True)]
    return np.array(rows, dtype=np.int64).reshape(-1, 3)


def embed(local: Symmetry, cell: Cell, size: int) -> Symmetry:
    entries = zip(cell, local.source, local.sign, local.offset, strict=True)
    return Symmetry.from_changes(size, {i: (cell[j], sign, offset) for i, j, sign, offset in entries})


def _restrict(symmetry: Symmetry, target: Cell, source: Cell) -> Symmetry | None:
    """The map from one cell's values to another's, if the symmetry fills `target` from `source`."""
    if any(symmetry.source[i] not in source for i in target):
        return None
    return Symmetry(
        tuple(source.index(symmetry.source[i]) for i in target),
        tuple(symmetry.sign[i] for i in target),
        tuple(symmetry.offset[i] for i in target),
    )


def _closure(
    size: int, generators: list[Symmetry], key: Callable[[Symmetry], Hashable] = lambda element: element
) -> list[Symmetry]:
    """One element of the generated group for each `key`, the identity first."""
    elements = [Symmetry.from_changes(size, {})]
    if not generators:
        return elements
    keys, needed = {key(elements[0])}, []
    for generator in generators:
        if key(generator) in keys:
            continue
        needed.append(generator)
        for element in elements:
            for product in (factor.after(element) for factor in needed):
                if (name := key(product)) not in keys:
                    keys.add(name)
                    elements.append(product)
            if len(elements) > MAX_LISTED_ELEMENTS:
                raise InputError(
                    f"the symmetries generate more than {MAX_LISTED_ELEMENTS:,} maps that would have to be "
                    "listed. State reorderings as `interchangeable`, and put the coordinates that a small "
                    "symmetry moves in one block."
                )
    return elements
