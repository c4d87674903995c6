"""The report: one HTML page with no script, which loads nothing from anywhere."""

import base64
import io
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, BinaryIO

import jinja2
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from branewalk.analyses.reports.best_plots import best_figure
from branewalk.analyses.reports.distribution_plots import distributions
from branewalk.analyses.statistics import curves, histograms
from branewalk.analyses.statistics.estimates import Count
from branewalk.analyses.statistics.unfound import Unfound
from branewalk.analyses.tables.cells import PagedTable, cells_of
from branewalk.analyses.tables.exports import select

_MOST_ROWS, _MOST_CELLS = 1000, 30_000
_MOST_TEXTS = 5000
_MOST_CONDITIONS = 12
_LINE_STYLES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class Section:
    """All that the report says about one landscape. `facts` is its row of the store's landscapes."""

    facts: dict[Any, Any]
    about: dict[str, Any]
    definition: str
    runs: pd.DataFrame
    histories: list[curves.History]
    pitfalls: pd.DataFrame
    unfound: Unfound
    vacua: PagedTable
    observables: list[str]
    estimates: Sequence[Count] = ()
    improvements: pd.DataFrame | None = None

    def comparison(self) -> list[dict[Any, Any]]:
        return curves.comparison(self.histories).to_dict("records")

    def plots(self) -> Iterator[tuple[str, str]]:
        return ((by, _plot(curves.spread(self.histories, by), by)) for by in curves.AXES if self.histories)

    def best_plots(self) -> Iterator[tuple[str, str]]:
        name, sign = self.about["objective"]["name"], self.about["objective"]["sign"]
        if self.improvements is not None and len(self.improvements):
            yield from (
                (by, _address(best_figure(self.improvements, self.runs, name, sign, by)))
                for by in curves.AXES
            )

    def estimated(self) -> Iterator[tuple[Count, str | None]]:
        """Each estimate, with a picture if it has distributions."""
        return ((count, _address(distributions(count)) if count.by else None) for count in self.estimates)

    def blockers(self) -> Iterator[tuple[Any, list[dict[Any, Any]]]]:
        for sample, rows in self.pitfalls.groupby("sample"):
            yield sample, rows.head(_MOST_CONDITIONS).to_dict("records")

    def histograms(self) -> Iterator[tuple[str, list[tuple[str, int]]]]:
        """The headline columns first. A text that differs in every row has no histogram."""
        tallies = histograms.tally(self.vacua, self._headline_first(self.observables), _MOST_TEXTS)
        return ((name, histograms.bars(counts)) for name, counts in tallies.items() if _sorts_rows(counts))

    def first_rows(self) -> tuple[list[str], list[tuple[Any, ...]]]:
        names = self._headline_first(self.vacua.columns)
        most = min(max(_MOST_CELLS // len(names), 10), _MOST_ROWS)
        pages = select(self.vacua, None, None, most).pages()
        return names, [row for page in pages for row in zip(*(cells_of(page, x) for x in names), strict=True)]

    def _headline_first(self, names: list[str]) -> list[str]:
        """With many coordinates, what the observables say would otherwise be far off to the right."""
        front = [name for name in self.about["headline"] if name in names]
        return list(dict.fromkeys([*front, *(self.observables if len(names) > 20 else ()), *names]))


def write_page(title: str, overview: pd.DataFrame, sections: Iterable[Section], file: BinaryIO) -> None:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["number"] = _number
    template = environment.from_string(
        files("branewalk.analyses.reports").joinpath("report.html").read_text("utf-8")
    )
    landscapes = overview.reset_index().to_dict("records")
    file.writelines(
        x.encode() for x in template.generate(title=title, landscapes=landscapes, sections=sections)
    )


def _sorts_rows(counts: Counter[Any]) -> bool:
    return bool(counts) and (max(counts.values()) > 1 or not any(isinstance(x, str) for x in counts))


def _number(value: Any) -> str:
    return "–" if pd.isna(value) else f"{value:,.0f}" if value % 1 == 0 or value >= 100 else f"{value:.3g}"


def _plot(spread: pd.DataFrame, by: str) -> str:
    """The median as a line and the range over seeds as a band."""
    figure = Figure(figsize=(5.4, 3.6), layout="constrained")
    axes, colours = figure.subplots(), colormaps["tab10"]
    for n, (_, rows) in enumerate(spread.groupby(["budget", "method"], sort=False)):
        first = rows.iloc[0]
        label = first["method"] + (f", {first['budget']}" if spread["budget"].nunique() > 1 else "")
        colour, style = colours(n % 10), _LINE_STYLES[n // 10 % len(_LINE_STYLES)]
        axes.plot(rows[by], rows["median"], style, color=colour, label=label)
        axes.fill_between(rows[by], rows["least"], rows["most"], color=colour, alpha=0.18, linewidth=0)
    axes.set(xscale="log", xlabel="steps" if by == "step" else by, ylabel="vacua found")
    if spread["most"].max() > 200:
        axes.set_yscale("symlog", linthresh=1)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(0, max(axes.get_ylim()[1], 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    for text in axes.legend(frameon=False, fontsize=8, loc="upper left").get_texts():
        text.set_parse_math(False)
    return _address(figure)


def _address(figure: Figure) -> str:
    """The picture itself, written as an image's address."""
    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # A long legend upsets the layout.
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
