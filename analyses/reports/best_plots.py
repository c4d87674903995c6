"""A picture of the best value of an objective that each run had found by each step or second."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

_SPAN_FOR_LOGARITHMS = 100  # positive values that differ by this factor get a logarithmic axis


def best_so_far(finds: pd.DataFrame, by: str, sign: int) -> tuple[Sequence[float], Sequence[float]]:
    """The moments at which one run's best value improved, and those values. `sign` is 1 if less is better."""
    in_order = finds.assign(cost=sign * finds["value"]).sort_values([by, "cost"])
    records = in_order[in_order["cost"] < in_order["cost"].cummin().shift(fill_value=np.inf)]
    return records[by].tolist(), records["value"].tolist()


def best_figure(finds: pd.DataFrame, runs: pd.DataFrame, name: str, sign: int, by: str) -> Figure:
    """A line for each run, coloured by method. `finds` has the columns run, step, seconds and value."""
    figure = Figure(figsize=(5.4, 3.6), layout="constrained")
    axes, methods, shown = figure.subplots(), list(dict.fromkeys(runs["method"])), set[str]()
    for number, own in finds.groupby("run"):
        run = runs.loc[[number]].iloc[0]
        moments, values = best_so_far(own, by, sign)
        end = np.fmax(moments[-1], pd.to_numeric(run["steps" if by == "step" else by]))
        colour, label = colormaps["tab10"](methods.index(run["method"]) % 10), run["method"]
        axes.step(
            [*moments, end],
            [*values, values[-1]],
            where="post",
            color=colour,
            alpha=0.8,
            label=None if label in shown else label,
        )
        shown.add(label)
    axes.set(xscale="log" if finds[by].min() > 0 else "linear", xlabel="steps" if by == "step" else by)
    axes.set_ylabel(f"{'least' if sign > 0 else 'greatest'} {name} so far", parse_math=False)
    if 0 < finds["value"].min() * _SPAN_FOR_LOGARITHMS < finds["value"].max():
        axes.set_yscale("log")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    for text in axes.legend(frameon=False, fontsize=8).get_texts():
        text.set_parse_math(False)
    return figure
