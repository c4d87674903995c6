"""Discovery curves: how many vacua a run has found by each step and second, summed up over runs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from branewalk.landscape.errors import unknown

Curve: TypeAlias = list[tuple[int, float, int]]
"""A step, its time in seconds, and the vacua found by then."""

AXES = ("step", "seconds")
BASELINES = ("metropolis", "random")
_KEPT = 300
_GRID = 120


class History(NamedTuple):
    """One finished run. If it has `exhausted` the landscape, its count holds for all later times."""

    method: str
    agent: str
    budget: str
    steps: int
    seconds: float
    exhausted: bool
    curve: Curve

    def end(self, by: str) -> float:
        return self.steps if by == "step" else self.seconds

    def found_by(self, moments: Any, by: str) -> NDArray[np.int64]:
        counts = np.array([0, *(point[2] for point in self.curve)])
        times = [point[AXES.index(by)] for point in self.curve]
        return np.asarray(counts[np.searchsorted(times, moments, side="right")])


def discovery_curve(moments: Sequence[tuple[int, float]]) -> Curve:
    """From each find's step and time. A long curve is thinned, and is then low by at most 1 part in 300."""
    if not moments:
        return []
    steps, seconds = (sorted(axis) for axis in zip(*moments, strict=True))
    curve, found = [], 0
    while found < len(moments):
        found = min(found + 1 + found // _KEPT, len(moments))
        curve.append((int(steps[found - 1]), round(seconds[found - 1], 6), found))
    return curve


def spread(histories: Sequence[History], by: str) -> pd.DataFrame:
    """The median, least and most over each method's seeds, for as long as all of them ran."""
    if by not in AXES:
        raise unknown("axis", by, AXES)
    longest = max((history.end(by) for history in histories), default=0)
    firsts = [history.curve[0][AXES.index(by)] for history in histories if history.curve]
    rows = []
    for (budget, method), runs in _grouped(histories).items():
        horizon = _horizon(runs, by, longest)
        start = max(min([*firsts, horizon / 10]) / 2, 1 if by == "step" else 1e-4)
        grid = np.geomspace(start, max(horizon, start), _GRID)
        grid = np.unique(grid.round().astype(np.int64) if by == "step" else grid)
        found = np.array([run.found_by(grid, by) for run in runs])
        summary = zip(grid, np.median(found, axis=0), found.min(axis=0), found.max(axis=0), strict=True)
        rows += [(budget, method, len(runs), *point) for point in summary]
    return pd.DataFrame(rows, columns=["budget", "method", "seeds", by, "median", "least", "most"])


def comparison(histories: Sequence[History]) -> pd.DataFrame:
    """Methods with one budget are compared at the last step and second that all their runs reached.

    A gain is a method's median count there over the best baseline's. It is blank if they found nothing.
    """
    groups, rows = _grouped(histories), []
    for (budget, method), runs in groups.items():
        found = [run.curve[-1][2] if run.curve else 0 for run in runs]
        row: list[Any] = [budget, method, runs[0].agent in BASELINES, len(runs)]
        row += [np.median(found), min(found), max(found), sum(run.exhausted for run in runs)]
        rivals = [each for (other, _), each in groups.items() if other == budget]
        everyone = [run for each in rivals for run in each]
        for by in AXES:
            moment = _horizon(everyone, by, max(run.end(by) for run in everyone))
            own = _median_by(runs, moment, by)
            baselines = [_median_by(each, moment, by) for each in rivals if each[0].agent in BASELINES]
            row += [moment, own, own / max(baselines) if any(baselines) else np.nan]
        rows.append(row)
    columns = ["budget", "method", "baseline", "seeds", "median", "least", "most", "exhausted"]
    columns += [name for by in AXES for name in (f"common_{by}", f"found_by_{by}", f"gain_by_{by}")]
    return pd.DataFrame(rows, columns=columns)


def _median_by(runs: Sequence[History], moment: float, by: str) -> float:
    return float(np.median([run.found_by(moment, by) for run in runs]))


def _horizon(runs: Sequence[History], by: str, otherwise: float) -> float:
    return min((run.end(by) for run in runs if not run.exhausted), default=otherwise)


def _grouped(histories: Sequence[History]) -> dict[tuple[str, str], list[History]]:
    groups = defaultdict(list)
    for history in histories:
        groups[history.budget, history.method].append(history)
    return groups
