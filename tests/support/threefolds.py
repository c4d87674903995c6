"""Configuration matrices for the tests of `line-bundles`."""

from branewalk.landscape.errors import InputError
from branewalk.models.bundles.configurations import CICYS
from branewalk.models.bundles.geometry import Threefold

CONFIGURATIONS = {
    **{str(number): rows for number, rows in CICYS.items()},
    "five P1": [[1, 0, 2], [1, 1, 1], [1, 1, 1], [1, 1, 1], [1, 1, 1]],
    "three P1, P3": [[1, 0, 0, 2], [1, 0, 0, 2], [1, 1, 1, 0], [3, 1, 1, 2]],
    "four P1, P3": [[1, 1, 1, 0, 0], [1, 1, 1, 0, 0], [1, 0, 0, 1, 1], [1, 0, 0, 1, 1], [3, 1, 1, 1, 1]],
    "four P1, P4": [
        [1, 1, 1, 0, 0, 0],
        [1, 0, 0, 1, 1, 0],
        [1, 0, 0, 0, 0, 2],
        [1, 0, 0, 0, 0, 2],
        [4, 1, 1, 1, 1, 1],
    ],
    "three P1, two P2": [[1, 1, 1, 0, 0], [1, 0, 0, 1, 1], [1, 1, 0, 1, 0], [2, 1, 1, 0, 1], [2, 0, 1, 1, 1]],
}

SEVEN_ROWS = [
    [1, 1, 1, 0, 0, 0, 0],
    [1, 0, 0, 1, 0, 1, 0],
    [1, 0, 0, 1, 0, 1, 0],
    [1, 0, 0, 0, 1, 0, 1],
    [1, 0, 0, 0, 1, 0, 1],
    [2, 1, 0, 1, 0, 0, 1],
    [2, 0, 1, 0, 1, 1, 0],
]
"""CICY 2544."""

SPLIT = [
    [1, 1, 1, 0, 0, 0, 0, 0, 0],
    [2, 0, 1, 1, 0, 0, 0, 1, 0],
    [1, 0, 0, 1, 0, 0, 1, 0, 0],
    [1, 0, 0, 0, 0, 2, 0, 0, 0],
    [1, 0, 0, 0, 1, 1, 0, 0, 0],
    [2, 1, 0, 0, 0, 0, 1, 0, 1],
    [3, 0, 0, 0, 1, 1, 0, 1, 1],
]
"""CICY 4071, split into a favourable form as in arXiv:2306.03147."""


def random_threefold(generator):
    """A configuration of up to six rows, with each row's degrees dealt out at random."""
    while True:
        dimensions = [generator.choice([1, 1, 1, 2, 2, 3, 4]) for _ in range(generator.randint(2, 6))]
        equations = range(sum(dimensions) - 3)
        if equations:
            dealt = [generator.choices(equations, k=n + 1) for n in dimensions]
            try:
                return Threefold([[len(row) - 1, *map(row.count, equations)] for row in dealt])
            except InputError:
                pass
