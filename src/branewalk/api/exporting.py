"""`branewalk.write_table`."""

import os
from collections.abc import Sequence

import pandas as pd

from branewalk.analyses.tables import exports
from branewalk.analyses.tables.cells import PagedTable
from branewalk.analyses.tables.vacua import paged_vacua
from branewalk.api.results import Result
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.presentation import Presentation
from branewalk.models.papers import typesetters_for


def write_table(
    table: Result | pd.DataFrame | PagedTable,
    path: str | os.PathLike[str],
    *,
    where: str | None = None,
    columns: Sequence[str] | None = None,
    sort: Sequence[str] | None = None,
    limit: int | None = None,
    title: str = "",
    landscape: Landscape | None = None,
) -> int:
    """Write CSV, Parquet, JSON Lines, LaTeX or a Mathematica list, and return the number of rows.

    `where` keeps the rows that meet a condition such as "higgs >= 2 and sin2_theta < 1/3", `sort` orders them
    by keys such as `["-higgs", "rank"]`, and `limit` keeps the first. In `columns`, an array's name stands for
    all its entries. `title` heads a LaTeX table, which is typeset as `landscape` says. A result is written in
    pages, with no need for the memory that its `vacua` would take.
    """
    if isinstance(table, Result):
        pages = paged_vacua(table.landscape, table.outcome.finds, title)
    elif isinstance(table, pd.DataFrame):
        named = Presentation(latex_names=table.attrs.get("latex_names", {}))
        pages = exports.paged(table, title)._replace(presentations=[named])
    elif isinstance(table, PagedTable):
        pages = table
    else:
        raise InputError(
            f"expected a result or a DataFrame, such as result.vacua, not {type(table).__name__}"
        )
    if landscape is not None:
        pages = pages._replace(presentations=[landscape.presentation])
    elif not isinstance(table, Result):
        # A store or a DataFrame holds no code, so the built-in models are known by their columns.
        built_in = [Presentation(typesetter=each) for each in typesetters_for(pages.columns)]
        pages = pages._replace(presentations=[*pages.presentations, *built_in])
    return exports.write_table(pages, path, where, columns, limit, sort)
