"""Configuration matrices for the tests of `line-bundles`."""

from branewalk.models.bundles.landscapes import CICYS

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
