"""A picture of an estimate's distributions."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from branewalk.analyses.statistics.estimates import Count
from branewalk.analyses.statistics.histograms import label_text
from branewalk.analyses.tables.destinations import check_writable, whole_file
from branewalk.landscape.errors import InputError

PICTURES = (".png", ".svg", ".pdf")
_MOST_TICKS, _LONGEST_LABEL = 24, 28


def write_plot(count: Count, title: str, path: Path) -> None:
    check_writable(path, PICTURES)
    if not count.by:
        raise InputError(f"there is no distribution to draw in {path}; name a column with `by`")
    figure = distributions(count)
    # Wrapping would measure the text between two dollar signs as mathematics, unless they are escaped.
    figure.suptitle(f"{title}: {count}".replace("$", r"\$"), fontsize=9, wrap=True)
    with whole_file(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=150)


def distributions(count: Count) -> Figure:
    figure = Figure(figsize=(7, 0.7 + 3 * len(count.by)), layout="constrained")
    for axes, table in zip(
        figure.subplots(len(count.by), squeeze=False)[:, 0], count.by.values(), strict=True
    ):
        _draw(axes, table)
    return figure


def _draw(axes: Axes, table: pd.DataFrame) -> None:
    """A bar for each value, with its interval. A bar that has no reliable interval is pale."""
    count, low, high = (table[name].to_numpy(float) for name in ("count", "low", "high"))
    is_numeric = len(table) > 0 and all(type(x) is int for x in table.index) and np.ptp(table.index) < 500
    places = table.index.to_numpy(float) if is_numeric else np.arange(len(table))
    sure = ~np.isnan(low)
    axes.bar(places[sure], count[sure], color="#3b73b9")
    axes.vlines(places[sure], low[sure], high[sure], color="#1c2430")
    if not sure.all():
        axes.bar(places[~sure], count[~sure], color="#c5d5ea", label="no reliable interval")
        axes.legend(frameon=False, fontsize=8)
    if is_numeric:
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    else:
        stride = len(table) // _MOST_TICKS + 1
        texts = [label_text(x)[:_LONGEST_LABEL] for x in table.index[::stride]]
        axes.set_xticks(places[::stride], texts, rotation=45, ha="right", fontsize=7, parse_math=False)
    axes.set_xlabel(str(table.index.name), parse_math=False)
    axes.set_ylabel("vacua")
    axes.spines[["top", "right"]].set_visible(False)
