"""`branewalk.graph` and what can be asked of a landscape's graph."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import networkx as nx

from branewalk.analyses.tables.destinations import whole_file
from branewalk.api.loading import load
from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.mdp import graphs
from branewalk.landscape.mdp.graphs import GivenPoint, Graph

Source: TypeAlias = Landscape | str | os.PathLike[str]


def graph(landscape: Source) -> Graph:
    """A small landscape as a directed graph. A node is a point with its `kind`, an edge has its `move`."""
    return graphs.whole_graph(load(landscape))


def neighbourhood(landscape: Source, points: Iterable[GivenPoint], radius: int = 1) -> Graph:
    """The part of any landscape's graph within `radius` moves of these points, or of a table's rows."""
    loaded = load(landscape)
    if hasattr(points, "columns"):
        if missing := [name for name in loaded.coordinate_names if name not in points.columns]:
            raise InputError(f"the table lacks the coordinates {', '.join(missing[:10])}")
        points = points[loaded.coordinate_names].itertuples(index=False)  # type: ignore[index]
    points = list(points)
    if not all(isinstance(point, Iterable) for point in points):
        raise InputError("give a list of points, as in [(1, 2)]")
    return graphs.neighbourhood_graph(loaded, points, radius)


def shortest_route(source: Graph | Source, start: Sequence[int] | None = None) -> list[GridPoint] | None:
    """The shortest way from the start to an exit through consistent points; None if there is none."""
    return graphs.consistent_route(_as_graph(source), start)


def islands(source: Graph | Source) -> list[list[GridPoint]]:
    """The sets of consistent points, exits among them, that moves connect. The largest comes first."""
    return graphs.consistent_islands(_as_graph(source))


def write_graphml(source: Graph | Source, path: str | os.PathLike[str]) -> None:
    """Write a landscape's graph as GraphML, for programs such as Gephi."""
    with whole_file(Path(path)) as file:
        graphs.write_graphml(_as_graph(source), file)


def _as_graph(source: Graph | Source) -> Graph:
    if not isinstance(source, nx.Graph):
        return graph(source)
    if "coordinates" not in source.graph:
        raise InputError("this is no landscape's graph; make a landscape of it with branewalk.from_graph")
    return source
