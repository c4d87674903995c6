"""The table of vacua: one row for each class, sorted, with every number exact."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from branewalk.landscape.definition import Landscape


def vacua_table(landscape: Landscape, finds: Iterable[Sequence[Any]]) -> pd.DataFrame:
    """From finds that each begin with a point, its observables, a run and a step."""
    rows = sorted(finds, key=lambda find: find[0])
    points = np.array([row[0] for row in rows], dtype=np.int64).reshape(len(rows), len(landscape.coordinates))
    columns = {
        name: exact_column([row[1][n] for row in rows]) for n, name in enumerate(landscape.observable_names)
    }
    for n, name in enumerate(("run", "step"), 2):
        columns[name] = pd.Series([row[n] for row in rows], dtype=np.int64)
    return pd.concat(
        [pd.DataFrame(points, columns=landscape.coordinate_names, copy=False), pd.DataFrame(columns)], axis=1
    )


def exact_column(values: Sequence[Any]) -> "pd.Series[Any]":
    """Integers as int64 where all fit. Otherwise Python objects, since pandas would round them to floats."""
    plain = [int(x) if isinstance(x, Fraction) and x.denominator == 1 else x for x in values]
    if all(type(x) is int and -(2**63) <= x < 2**63 for x in plain):
        return pd.Series(plain, dtype=np.int64)
    return pd.Series(plain, dtype=object)
