"""Random draws and hashes in compiled code."""

from typing import Any

import numpy as np

from branewalk.landscape.jit.decorators import inlined

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scramble(value: Any) -> np.uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014): a bijection that mixes all bits."""
    x = np.uint64(value)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@inlined
def chain(state: Any, value: Any) -> np.uint64:
    """The hash of a sequence, given the hash of all but its last value."""
    return scramble((np.uint64(state) + _GOLDEN) * np.uint64(0xD6E8FEB86659FD93) + np.uint64(value))


@inlined
def draw(run_state: Any) -> np.uint64:
    run_state.random += _GOLDEN
    return scramble(run_state.random)


@inlined
def draw_below(run_state: Any, bound: int) -> int:
    if bound >> 24:
        return np.int64(draw(run_state) % np.uint64(bound))  # type: ignore[return-value]
    return np.int64((draw(run_state) >> np.uint64(24)) * np.uint64(bound) >> np.uint64(40))  # type: ignore[return-value]


@inlined
def draw_fraction(run_state: Any) -> float:
    return np.int64(draw(run_state) >> np.uint64(11)) * 2.0**-53
