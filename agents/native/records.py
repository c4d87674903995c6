"""Records: the named numbers that compiled code changes in place."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def new_record(fields: np.dtype[Any], values: Mapping[str, Any]) -> Any:
    """One record for compiled code to change in place. Fields with no value are zero."""
    record = np.zeros(1, dtype=fields)
    for name, value in values.items():
        record[name] = value
    return record
