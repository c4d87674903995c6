"""Names for the types that points and arrays have throughout the package."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]
GridPoint: TypeAlias = tuple[int, ...]
"""A point's coordinates."""
