"""Landscapes for tests: the examples, TOML text, and their exits by brute force."""

import tempfile
from itertools import product
from pathlib import Path

import branewalk

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def from_toml(text, **parameters):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mine.toml")
        path.write_text(text, encoding="utf-8")
        return branewalk.load(path, **parameters)


def grid(landscape):
    return product(*(range(low, high + 1) for low, high in landscape.ranges))


def exits_on_grid(landscape):
    return {point for point in grid(landscape) if landscape.exact.kind(point) == "exit"}


def points_of(table, landscape):
    return {tuple(map(int, row)) for row in table[landscape.coordinate_names].to_numpy()}
