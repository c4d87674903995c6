"""The open points: those that were met and not yet expanded, in two orders and in a fixed amount of memory.

Each order is a bucket queue. A value is rounded to a bucket, and a bucket is a circular doubly linked list with
the newest point first. So adding a point, and taking the best or the worst, cost the same however many there are.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.records import new_record
from branewalk.landscape.arrays import Integers
from branewalk.landscape.jit.decorators import inlined

BY_VALUE, BY_ENERGY = range(2)
_NEXT, _PREVIOUS = range(2)
_BUCKETS_A_UNIT = 8  # Values are logarithms, so the chances within one bucket differ by 13%.
_BUCKETS, _ZERO_BUCKET = 2048, 1792  # for values from -224 to 32

_STATE = np.dtype(
    [
        ("used", np.int64),  # rows that have ever held a point
        ("free", np.int64),  # the first of a chain of rows that were given back, or -1
        ("top", np.int64, 2),  # in each order, no bucket above this holds a point
        ("bottom", np.int64),  # and by value, none below this
    ],
    align=True,
)
ENTRY = np.dtype(
    [
        ("score", np.int64),  # the objective's
        ("size", np.float32),  # the energy, and what else is known to count against the point
    ],
    align=True,
)


class OpenPoints(NamedTuple):
    """A point has the same row in each array. `links` has further rows at its end, which head the buckets."""

    state: Any
    entries: Any
    points: Integers
    features: NDArray[np.uint16]
    links: NDArray[np.int32]


def new_open_points(coordinates: int, features: int, rows: int) -> OpenPoints:
    links = np.empty((rows + _BUCKETS, 2, 2), dtype=np.int32)
    links[rows:] = np.arange(rows, len(links))[:, None, None]
    return OpenPoints(
        new_record(_STATE, {"free": -1, "bottom": _BUCKETS - 1}),
        np.zeros(rows, dtype=ENTRY),
        np.empty((rows, coordinates), dtype=np.int64),
        np.empty((rows, features), dtype=np.uint16),
        links,
    )


def bytes_a_row(coordinates: int, features: int) -> int:
    return 8 * coordinates + 2 * features + ENTRY.itemsize + 16


@inlined
def new_row(open_points: OpenPoints) -> int:
    """A row to fill and then `push`. When all are in use, the point of least value is forgotten."""
    state, links = open_points.state[0], open_points.links
    row: int = state.free
    if row >= 0:
        state.free = links[row, BY_VALUE, _NEXT]
    elif state.used < len(open_points.points):
        row, state.used = state.used, state.used + 1
    else:
        while _is_empty(open_points, BY_VALUE, state.bottom):
            state.bottom += 1
        row = links[len(open_points.points) + state.bottom, BY_VALUE, _PREVIOUS]
        _unlink(links, row)
    return row


@inlined
def give_back(open_points: OpenPoints, row: int) -> None:
    state = open_points.state[0]
    open_points.links[row, BY_VALUE, _NEXT], state.free = state.free, row


@inlined
def push(open_points: OpenPoints, row: int, value: float, value_by_energy: float) -> None:
    state, links = open_points.state[0], open_points.links
    state.bottom = min(state.bottom, bucket_of(value))
    for order in range(2):
        bucket = bucket_of(value if order == BY_VALUE else value_by_energy)
        head = len(open_points.points) + bucket
        first = links[head, order, _NEXT]
        links[row, order, _NEXT], links[row, order, _PREVIOUS] = first, head
        links[head, order, _NEXT] = links[first, order, _PREVIOUS] = row
        state.top[order] = max(state.top[order], bucket)


@inlined
def pop(open_points: OpenPoints, order: int) -> int:
    """The row of the best point in this order, which leaves both orders; -1 if no point is open."""
    bucket = top_bucket(open_points, order)
    if _is_empty(open_points, order, bucket):
        return -1
    row: int = open_points.links[len(open_points.points) + bucket, order, _NEXT]
    _unlink(open_points.links, row)
    return row


@inlined
def top_bucket(open_points: OpenPoints, order: int) -> int:
    top = open_points.state[0].top
    while top[order] > 0 and _is_empty(open_points, order, top[order]):
        top[order] -= 1
    return int(top[order])


@inlined
def bucket_of(value: float) -> int:
    place = value * _BUCKETS_A_UNIT + _ZERO_BUCKET
    return int(min(place, _BUCKETS - 1.0)) if place > 0 else 0


@inlined
def _is_empty(open_points: OpenPoints, order: int, bucket: int) -> bool:
    head = len(open_points.points) + bucket
    return bool(open_points.links[head, order, _NEXT] == head)


@inlined
def _unlink(links: NDArray[np.int32], row: int) -> None:
    for order in range(2):
        following, previous = links[row, order, _NEXT], links[row, order, _PREVIOUS]
        links[previous, order, _NEXT], links[following, order, _PREVIOUS] = following, previous
