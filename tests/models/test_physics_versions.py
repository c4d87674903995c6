"""Stores trust a built-in's declared version, so its verdicts must not change while the version stays.

Each built-in judges a fixed sample: random points, and points a few changes away from known exits.
"""

import hashlib
import random

import pytest

import branewalk
from branewalk.models import BUILT_IN, PHYSICS_VERSIONS

# For each: its version, a digest of the points' kinds, and one of each formula's verdict at each point.
PINNED = {
    "standard-model": (1, "e8387d72b3", "6f9be329ea"),
    "pati-salam": (1, "479220896b", "658f209caa"),
    "brane-numbers": (1, "46933356b2", "021b52a48e"),
    "line-bundles": (1, "9ebf5fbb49", "608b19d21d"),
    "gridworld": (1, "a1213db75f", "3d392e90d2"),
    "four-by-three": (1, "0c8eff0543", "10ff8970bc"),
    "cliff": (1, "4c053c4999", "a0bb4a5dbc"),
}
EXITS = {
    "standard-model": [
        "-1 -1 -1 0 1 -1  -2 -1 -1 -1 1 -1  -1 -1 0 -1 -1 -1  -1 2 -1 -1 1 1  0 -1 -1 3 1 -1",
    ],
    "pati-salam": [
        "-2 -1 -1 -1 -1 -1  -1 0 -4 -1 1 -1  -1 -1 -2 1 1 -1",
        "-1 -1 -1 0 1 -1  -1 0 -1 -1 1 -3  -1 -4 0 -1 -1 -1",
    ],
    "line-bundles": [
        "-4 0 1 1  1 -1 0 1  1 0 -1 0  1 0 2 -1  1 1 -2 -1",
        "-3 0 1 2  0 0 -1 1  1 -1 1 -1  1 -1 1 -1  1 2 -2 -1",
    ],
}


def sample(landscape, exits):
    draw, ranges = random.Random(0).random, landscape.ranges
    yield from exits
    for _ in range(100):
        yield [low + int(draw() * (high - low + 1)) for low, high in ranges]
    for n in range(1500):
        point = list(exits[n % len(exits)]) if exits else [max(low, min(high, 0)) for low, high in ranges]
        for _ in range(1 + n % 2):
            i, amount = int(draw() * len(point)), (-2, -1, 1, 2)[int(draw() * 4)]
            point[i] += amount
            # Half the changes are balanced in the next block, which keeps a sum over the blocks.
            if landscape.blocks and draw() < 0.5:
                point[(i + len(landscape.blocks[0])) % len(point)] -= amount
        yield [max(low, min(high, x)) for x, (low, high) in zip(point, ranges, strict=True)]


def digests(name):
    landscape = branewalk.load(name)
    points = list(sample(landscape, [list(map(int, text.split())) for text in EXITS.get(name, [])]))
    exact = landscape.exact
    formulas = [exact.evaluator(each.formula) for each in landscape.conditions if each.formula is not None]
    rows = list(map(exact.values, points))
    verdicts = {bytes(bool(holds(values)) for values in rows) for holds in formulas}
    # A formula that holds throughout changes nothing here, and neither does the order of the formulas.
    texts = (repr(list(map(exact.kind, points))), repr(sorted(each for each in verdicts if not all(each))))
    return tuple(hashlib.sha256(text.encode()).hexdigest()[:10] for text in texts)


@pytest.mark.parametrize("name", BUILT_IN)
def test_verdicts_change_only_with_the_version(name):
    today = (PHYSICS_VERSIONS.get(name), *digests(name))
    assert today == PINNED.get(name), (
        f"Pin {name!r}: {today}. If the first digest has changed, raise its number in PHYSICS_VERSIONS first. "
        "If only the second has, raise it unless you can show that the exits are the same."
    )
