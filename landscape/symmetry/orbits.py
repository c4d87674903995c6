"""How many points a symmetry class has."""

import numpy as np

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.symmetry.canonical import canonical_rows
from branewalk.landscape.symmetry.group import SymmetryGroup


def class_sizes(group: SymmetryGroup, points: Integers) -> Reals:
    """For each row, the order of the group over the number of symmetries that leave the row as it is.

    The group is listed cosets of a subgroup, which maps within cells and reorders them. A class is made of equally
    large orbits of that subgroup, and each orbit has one least point.
    """
    tables = group.private_tables()

    def least_in_orbit(coset: int) -> Integers:
        least, one = np.empty_like(points), tables._replace(cosets=tables.cosets[coset : coset + 1])
        compiled(canonical_rows, one, points, least)(one, points, least)
        return least

    if len(group.cosets) == 1 and not len(tables.cells):
        return np.ones(len(points))
    least = least_in_orbit(0)
    fixing = 1 + sum((least_in_orbit(n) == least).all(axis=1) for n in range(1, len(group.cosets)))
    sizes: Reals = np.full(len(points), float(len(group.cosets))) / fixing
    for family, maps in group.local.items():
        cells = least[:, np.array(family)]
        images = (cells[:, :, each.source] * each.sign + each.offset for each in maps)
        sizes *= np.prod(len(maps) / sum((image == cells).all(axis=2) for image in images), axis=1)
        # The cells are sorted, so equal ones are neighbours. A run of m has m! orders that change nothing.
        run = np.ones(len(points))
        for n in range(1, len(family)):
            run = np.where((cells[:, n] == cells[:, n - 1]).all(axis=1), run + 1, 1)
            sizes *= (n + 1) / run
    return sizes
