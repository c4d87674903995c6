"""A set of 64-bit hashes in compiled code. It grows within one array, and at its limit forgets old entries."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.jit.decorators import inlined

HashSet: TypeAlias = NDArray[np.uint64]

_BUCKET = 8
_SLOTS, _COUNT = 0, 1  # of the first bucket, which is the header


def new_hash_set() -> HashSet:
    """Memory that is never touched costs nothing, so a short search pays for a small set."""
    hashes = np.zeros(_BUCKET + 2**23, dtype=np.uint64)
    hashes[_SLOTS] = 2**12
    return hashes


@inlined
def first_sight(hashes: HashSet, key: Any) -> bool:
    """Remember a hash, and say whether it is new."""
    slots = np.int64(hashes[_SLOTS])
    bucket = _BUCKET + int(np.int64(key >> np.uint64(24)) & (slots - _BUCKET))
    place = bucket + int(np.int64(key) & (_BUCKET - 1))
    for slot in range(bucket, bucket + _BUCKET):
        if hashes[slot] == 0:
            place = slot
            break
        if hashes[slot] == key:
            return False
    hashes[place] = key
    hashes[_COUNT] += np.uint64(1)
    if 4 * np.int64(hashes[_COUNT]) > slots and 2 * slots < len(hashes):
        _double(hashes, slots)
    return True


@inlined
def _double(hashes: HashSet, slots: Any) -> None:
    for bucket in range(_BUCKET, _BUCKET + slots, _BUCKET):
        low, high = bucket, bucket + slots
        for slot in range(bucket, bucket + _BUCKET):
            key, hashes[slot] = hashes[slot], 0
            if np.int64(key >> np.uint64(24)) & slots:
                hashes[high], high = key, high + 1
            else:
                hashes[low], low = key, low + 1
    hashes[_SLOTS] = 2 * slots
