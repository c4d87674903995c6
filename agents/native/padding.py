"""Keeps workers' small arrays off each other's cache lines, where every write would stall the other core."""

from typing import Any, TypeVar

import numpy as np

Bundle = TypeVar("Bundle", bound=tuple[Any, ...])

_MARGIN = 256
_LARGEST_MOVED = 2**16


def padded(bundle: Bundle) -> Bundle:
    """A named tuple with each small array, also of those within it, moved to the middle of its own block."""
    parts = [padded(part) if isinstance(part, tuple) else _padded_array(part) for part in bundle]
    return bundle if all(new is old for new, old in zip(parts, bundle, strict=True)) else type(bundle)(*parts)


def _padded_array(array: Any) -> Any:
    if not 0 < array.nbytes <= _LARGEST_MOVED or isinstance(array.base, _Block):
        return array
    moved = np.ndarray(array.shape, array.dtype, _Block(array.nbytes + 2 * _MARGIN), _MARGIN)
    moved[...] = array
    return moved


class _Block(bytearray):
    """Marks an array as padded, so that one which two sources share is moved only once."""
