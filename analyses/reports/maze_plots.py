"""Pictures of a landscape with two coordinates: values, policy and route, and the learning curves."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, Normalize
from matplotlib.figure import Figure

from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.mdp.actions import Actions
from branewalk.landscape.mdp.points import all_points

_MARKED = {"wall": "#3b3b3b", "pitfall": "#e8927c", "exit": "#7cc47f"}
_VALUES = LinearSegmentedColormap.from_list("values", ["#ffffff", "#8fbbe0"])
_ROUTE = "#f2b705"
_MOST_LABELLED = 15
_POINTS_A_DECADE = 6
_KEY = (
    "S start, E exit, P pitfall, black wall. Arrows show the policy, numbers and shades the values, "
    "and the line the greedy route."
)


class Solved(Protocol):
    @property
    def values(self) -> dict[GridPoint, float]: ...
    @property
    def policy(self) -> dict[GridPoint, str]: ...
    @property
    def route(self) -> list[GridPoint]: ...
    @property
    def curve(self) -> pd.DataFrame: ...


def draw_mazes(cases: Mapping[Landscape, Mapping[str, Solved]]) -> Figure:
    """For each landscape, a picture of each of its named solutions, and one of their learning curves."""
    heights = [6 if _is_wide(landscape) else 4 for landscape in cases]
    figure = Figure(figsize=(15, sum(heights)), layout="constrained")
    figure.supxlabel(_KEY, fontsize=10)
    rows = figure.subfigures(len(cases), 1, squeeze=False, height_ratios=heights)[:, 0]
    for row, (landscape, solutions) in zip(rows, cases.items(), strict=True):
        row.suptitle(
            landscape.description or landscape.name, fontsize=14, fontweight="bold", parse_math=False
        )
        names = [*range(len(solutions)), "curves"]
        # Wide mazes stand two by two, where their cells stay large enough to read.
        layout: Any = [names[:2], names[2:]] if _is_wide(landscape) and len(names) == 4 else [names]
        panels = row.subplot_mosaic(layout)
        for n, (title, solution) in enumerate(solutions.items()):
            draw_maze(panels[n], landscape, solution)
            panels[n].set_title(title, parse_math=False)
        draw_curves(panels["curves"], solutions)
    return figure


def draw_maze(axes: Axes, landscape: Landscape, solution: Solved) -> None:
    kinds = landscape.derived(all_points)
    (left, right), (bottom, top) = landscape.ranges
    shades = np.full((top - bottom + 1, right - left + 1), np.nan)
    marks = np.zeros_like(shades)
    for (x, y), kind in kinds.items():
        marks[y - bottom, x - left] = list(_MARKED).index(kind) if kind in _MARKED else np.nan
        shades[y - bottom, x - left] = solution.values.get((x, y), np.nan)
    extent = (left - 0.5, right + 0.5, bottom - 0.5, top + 0.5)
    place: dict[str, Any] = {"origin": "lower", "extent": extent, "interpolation": "none"}
    axes.imshow(shades, cmap=_VALUES, **place)
    axes.imshow(marks, cmap=ListedColormap(list(_MARKED.values())), norm=Normalize(0, 2), **place)
    small = max(shades.shape) <= _MOST_LABELLED
    if solution.route:
        colour, width = (_ROUTE, 5) if small else ("#b8002e", 1.5)
        axes.plot(*zip(*solution.route, strict=True), color=colour, linewidth=width, solid_capstyle="round")
    if small:
        axes.set(xticks=range(left, right + 1), yticks=range(bottom, top + 1))
        axes.hlines(np.arange(bottom, top) + 0.5, *extent[:2], color="0.6", linewidth=0.5)
        axes.vlines(np.arange(left, right) + 0.5, *extent[2:], color="0.6", linewidth=0.5)
        axes.tick_params(length=0, labelsize=8)
        _label_cells(axes, landscape, solution)


def _label_cells(axes: Axes, landscape: Landscape, solution: Solved) -> None:
    actions, largest = landscape.derived(Actions), max(map(abs, solution.values.values()), default=0)
    digits = 3 if largest < 10 else 1
    size = 9 if _is_wide(landscape) or max(high - low for low, high in landscape.ranges) < 8 else 5
    for point, kind in landscape.derived(all_points).items():
        x, y = point
        letter = "S" if point == landscape.start else {"exit": "E", "pitfall": "P"}.get(kind, "")
        axes.text(x - 0.43, y + 0.43, letter, fontsize=size, fontweight="bold", va="top")
        if point not in solution.policy:
            continue
        axes.text(
            x, y - 0.46, f"{solution.values[point]:.{digits}f}", fontsize=size, ha="center", va="bottom"
        )
        aim = actions.draw(point, actions.names.index(solution.policy[point]), np.random.default_rng(0))
        if aim is not None and aim != point:
            step = np.subtract(aim, point)
            u, v = 0.36 * step / np.hypot(*step)
            axes.arrow(
                x - u / 2,
                y - v / 2 + 0.04,
                u,
                v,
                width=0.02,
                head_width=0.13,
                head_length=0.13,
                length_includes_head=True,
                color="black",
                linewidth=0,
                zorder=3,
            )


def draw_curves(axes: Axes, solutions: Mapping[str, Solved]) -> None:
    """The reward of an episode, averaged over stretches that grow, since most is learned early on."""
    for title, solution in solutions.items():
        if len(curve := solution.curve.reset_index()):
            decades_back = np.log10(curve["episode"].max() / curve["episode"])
            means = curve.groupby(np.floor(_POINTS_A_DECADE * decades_back)).mean()
            axes.plot(means["episode"], means["reward"], label=title)
    axes.set(title="learning curves", xlabel="episode", ylabel="reward", xscale="log")
    if axes.lines:
        # The first, blind episodes may cost a hundred times more than the differences that matter.
        low = min(np.quantile(np.asarray(line.get_ydata()), 0.2) for line in axes.lines)
        high = axes.dataLim.y1
        room = (high - low) or 1
        axes.set_ylim(max(low - room, axes.dataLim.y0 - room / 10), high + room / 10)
        axes.legend(loc="lower right")


def _is_wide(landscape: Landscape) -> bool:
    if len(landscape.ranges) != 2:
        raise InputError(
            f"only two coordinates can be drawn, and {landscape.name} has {len(landscape.ranges)}"
        )
    width, height = (high - low + 1 for low, high in landscape.ranges)
    return width > 2 * height
