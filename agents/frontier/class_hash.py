"""A hash that is the same for all points of a symmetry class, and cheap for a point next to a known one.

A point is cut into cells: its blocks, and its other coordinates one by one. A cell's hash is a sum over the maps
within that cell, an image's hash a sum over the cells, and the class's hash a sum over the group's cosets. Sums
ignore order, so no symmetry changes the result, and a move needs new hashes only for the cells that it changes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.randomness import scramble
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.symmetry.group import Cell, Family, SymmetryGroup, as_rows
from branewalk.landscape.symmetry.maps import Symmetry

PARENT, CHILD, _SCRATCH = range(3)
# Past this many multiplications for a point, telling the copies apart costs more than visiting some twice.
_MOST_TERMS = 20_000


class ClassHash(NamedTuple):
    """A cell's hash under one map and one coset is a random linear form of its values, scrambled.

    The last axis of each array of hashes runs over the cosets.
    """

    cell_of: Integers
    maps: Integers  # how many there are within each cell
    factors: NDArray[np.uint64]  # by coordinate and map
    constants: NDArray[np.uint64]  # by cell and map
    forms: NDArray[np.uint64]  # the parent's, by cell and map
    parts: NDArray[np.uint64]  # the parent's hash of each cell
    images: NDArray[np.uint64]  # rows: the parent's hash, the child's, and scratch
    keys: NDArray[np.uint64]  # for the parent and for the child: each cell's hash, summed over the cosets


@inlined
def hash_parent(hashes: ClassHash, point: Integers) -> None:
    """Prepare for `hash_child`."""
    total, cosets = hashes.images[PARENT], hashes.images.shape[1]
    for cell in range(len(hashes.maps)):
        for each in range(hashes.maps[cell]):
            _copy(hashes.constants[cell, each], hashes.forms[cell, each])
    for i in range(len(point)):
        cell = hashes.cell_of[i]
        for each in range(hashes.maps[cell] if point[i] else 0):
            _add_multiple(hashes.factors[i, each], point[i], hashes.forms[cell, each])
    for coset in range(cosets):
        total[coset] = 0
    for cell in range(len(hashes.maps)):
        key = np.uint64(0)
        for coset in range(cosets):
            part = np.uint64(0)
            for each in range(hashes.maps[cell]):
                part += _mix(hashes.forms[cell, each, coset])
            hashes.parts[cell, coset] = part
            total[coset] += part
            key += part
        hashes.keys[PARENT, cell] = key


@inlined
def hash_child(hashes: ClassHash, parent: Integers, child: Integers, changed: Integers) -> np.uint64:
    """The hash of a point that differs from the parent only in the coordinates `changed`."""
    total, form = hashes.images[CHILD], hashes.images[_SCRATCH]
    _copy(hashes.images[PARENT], total)
    _copy(hashes.keys[PARENT], hashes.keys[CHILD])
    for change in range(len(changed)):
        cell, is_first = hashes.cell_of[changed[change]], True
        for earlier in range(change):
            is_first &= hashes.cell_of[changed[earlier]] != cell
        if not is_first:
            continue
        key = np.uint64(0)
        for coset in range(len(total)):
            total[coset] -= hashes.parts[cell, coset]
        for each in range(hashes.maps[cell]):
            _copy(hashes.forms[cell, each], form)
            for later in range(change, len(changed)):
                i = changed[later]
                if hashes.cell_of[i] == cell:
                    _add_multiple(hashes.factors[i, each], child[i] - parent[i], form)
            for coset in range(len(form)):
                part = _mix(form[coset])
                total[coset] += part
                key += part
        hashes.keys[CHILD, cell] = key
    key = np.uint64(0)
    for coset in range(len(total)):
        key += _mix(total[coset])
    return scramble(key)


@inlined
def _mix(x: Any) -> np.uint64:
    """Two rounds of multiplying a number's halves, which a processor can do for several cosets at once."""
    for _ in range(2):
        x = (x ^ (x >> np.uint64(29))) + (x >> np.uint64(32)) * (x & np.uint64(2**32 - 1))
    return np.uint64(x)


@inlined
def _copy(source: NDArray[np.uint64], target: NDArray[np.uint64]) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@inlined
def _add_multiple(source: NDArray[np.uint64], factor: int, target: NDArray[np.uint64]) -> None:
    for i in range(len(target)):
        target[i] += np.uint64(factor) * source[i]


def new_class_hash(landscape: Landscape) -> ClassHash:
    cell_of, maps, factors, constants = landscape.derived(_linear_forms)
    cells, _, cosets = constants.shape
    shapes = (constants.shape, (cells, cosets), (3, cosets), (2, cells))
    return ClassHash(cell_of, maps, factors, constants, *(np.zeros(shape, np.uint64) for shape in shapes))


def _linear_forms(landscape: Landscape) -> tuple[Integers, Integers, NDArray[np.uint64], NDArray[np.uint64]]:
    size = len(landscape.coordinates)
    family_of, maps, cosets = _usable_symmetries(landscape)
    cells = list(family_of)
    cell_of = np.empty(size, dtype=np.int64)
    for number, cell in enumerate(cells):
        cell_of[list(cell)] = number
    counts = np.array([len(maps[cell]) for cell in cells], dtype=np.int64)
    if size * counts.max() * len(cosets) > _MOST_TERMS or not all(
        len(set(cell_of[[coset.source[i] for i in cell]])) == 1 for coset in cosets for cell in cells
    ):
        cosets = cosets[:1]
    # A fixed seed, so that a cell's key names the same weight in every search.
    random = np.random.default_rng(0).integers(0, 2**64, (2, size), dtype=np.uint64).view(np.int64)
    factors = np.zeros((size, counts.max(), len(cosets)), dtype=np.int64)
    constants = np.zeros((len(cells), *factors.shape[1:]), dtype=np.int64)
    source, sign, offset = as_rows(cosets).reshape(len(cosets), size, 3).T
    every = np.arange(len(cosets))
    for cell in cells:
        weights, salts = random[:, list(family_of[cell][0])]
        for number, each in enumerate(maps[cell]):
            # The form weighs what this cell holds after the coset and then the map.
            places, signed = np.array(cell)[list(each.source)], weights * each.sign
            factors[source[places], number, every] = signed[:, None] * sign[places]
            constant = signed @ offset[places] + weights @ each.offset + salts[:1]
            constants[cell_of[source[cell[0]]], number, every] = constant
    return cell_of, counts, factors.view(np.uint64), constants.view(np.uint64)


def _usable_symmetries(
    landscape: Landscape,
) -> tuple[dict[Cell, Family], dict[Cell, list[Symmetry]], list[Symmetry]]:
    """Each cell's family and the maps within it, and the cosets."""
    group = landscape.derived(SymmetryGroup)
    family_of = {cell: family for family in group.families for cell in family}
    taken = {i for cell in family_of for i in cell}
    family_of |= {(i,): ((i,),) for i in range(group.size) if i not in taken}
    maps = {cell: group.local.get(family_of[cell], [Symmetry.from_changes(1, {})]) for cell in family_of}
    if sum(len(cell) * len(own) for cell, own in maps.items()) > _MOST_TERMS:
        return family_of, {cell: own[:1] for cell, own in maps.items()}, group.cosets[:1]
    return family_of, maps, group.cosets
