"""Names for the types that points and arrays have throughout the package, and when a point is long."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]
MANY_COORDINATES = 40
"""Beyond this most coordinates of a vacuum are zero, as with numbers of branes, and sparse methods pay."""

GridPoint: TypeAlias = tuple[int, ...]
"""A point's coordinates."""
