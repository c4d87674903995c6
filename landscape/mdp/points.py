"""Every point of a small landscape, with its kind."""

import math
from itertools import product

from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.check import Kind
from branewalk.landscape.mdp.actions import Actions

MAX_POINTS = 1_000_000  # each is judged in Python, in some microseconds
MAX_EDGES = 4_000_000  # networkx needs some hundred bytes for each
_WAY_OUT = "Narrow its ranges, or take the neighbourhood of some points."


def all_points(landscape: Landscape) -> dict[GridPoint, Kind]:
    """The points that are no walls, in order. Get it as `landscape.derived(all_points)`."""
    if landscape.size > MAX_POINTS:
        raise InputError(
            f"{landscape.name} spans about 10^{math.log10(landscape.size):.1f} points, and the limit for "
            f"listing them is {MAX_POINTS:,}. {_WAY_OUT}"
        )
    outcomes, judge = landscape.derived(Actions).outcomes, landscape.exact.kind
    kinds: dict[GridPoint, Kind] = {}
    for point in product(*(range(low, high + 1) for low, high in landscape.ranges)):
        if (kind := judge(point)) != "wall":
            kinds[point] = kind
            if len(kinds) * outcomes > MAX_EDGES:
                raise InputError(
                    f"{landscape.name} has {outcomes:,} moves from each point, which passes the limit of "
                    f"{MAX_EDGES:,} moves in all. {_WAY_OUT}"
                )
    return kinds


def checked_start(landscape: Landscape) -> GridPoint | None:
    start = landscape.start
    if start is not None and landscape.exact.is_wall(landscape.exact.values(start)):
        raise InputError(f"the start {list(start)} is a wall: {landscape.explain(start).failures[0]}")
    return start
