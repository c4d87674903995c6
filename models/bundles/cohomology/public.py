"""The cohomology of one line bundle, for users."""

from collections.abc import Sequence
from functools import lru_cache

from branewalk.landscape.errors import InputError, whole_number
from branewalk.models.bundles.cohomology.dimensions import (
    MAX_MATRIX,
    Cohomology,
    checked_limit,
    cohomologies_on,
)
from branewalk.models.bundles.configurations import Configuration, FilePath, choose_threefold
from branewalk.models.bundles.geometry import Threefold

_LARGEST_CHARGE = 10**6

_threefold = lru_cache(8)(Threefold)


def line_bundle_cohomology(
    k: Sequence[int],
    *,
    cicy: int | None = None,
    cicy_list: FilePath | None = None,
    configuration: Configuration | None = None,
    max_matrix: int = MAX_MATRIX,
) -> Cohomology:
    """The dimensions `h` = (h⁰, h¹, h², h³) of O(k) for generic equations, with their `status`.

    The status is "proved", "probable", or "undecided" if a matrix would have a side above `max_matrix`. Name
    the threefold as for the landscape `line-bundles`. It need not be favourable.
    """
    if cicy is None and configuration is None:
        raise InputError("name the threefold, by cicy or by configuration")
    threefold = _threefold(choose_threefold(cicy, configuration, cicy_list)[1])
    if not hasattr(k, "__len__") or isinstance(k, str) or len(k) != threefold.h:
        raise InputError(f"k must be a list of {threefold.h} charges, one for each row, not {k!r}")
    charges = tuple(whole_number(x, "a charge", -_LARGEST_CHARGE, _LARGEST_CHARGE) for x in k)
    return cohomologies_on(threefold, checked_limit(max_matrix)).of(charges)
