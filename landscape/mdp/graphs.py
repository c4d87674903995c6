"""A landscape as a networkx graph, and a networkx graph as a landscape."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import networkx as nx
import sympy

from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, unknown, whole_number
from branewalk.landscape.formulas.sympy_functions import lookup
from branewalk.landscape.mdp.actions import Actions
from branewalk.landscape.mdp.points import MAX_EDGES, MAX_POINTS, all_points
from branewalk.landscape.moves import Assign

if TYPE_CHECKING:
    Graph: TypeAlias = nx.DiGraph[GridPoint]
else:
    Graph = nx.DiGraph
GivenPoint: TypeAlias = Mapping[Any, Any] | Sequence[int]

MAX_DEGREE = 1_000
_CONSISTENT = ("consistent", "exit")
_MARKS = ("consistent", "pitfall", "exit")


def whole_graph(landscape: Landscape) -> Graph:
    return _graph(landscape, landscape.derived(all_points))


def neighbourhood_graph(landscape: Landscape, points: Iterable[GivenPoint], radius: int) -> Graph:
    """The points within `radius` moves of the given ones, and all edges among them."""
    actions, judge = landscape.derived(Actions), landscape.exact.kind
    kinds = {point: judge(point) for point in map(landscape.point, points)}
    for point, kind in kinds.items():
        if kind == "wall":
            raise InputError(f"{list(point)} is a wall: {landscape.explain(point).failures[0]}")

    def check_size() -> None:
        if len(kinds) * actions.outcomes > MAX_EDGES or len(kinds) > MAX_POINTS:
            raise InputError(
                f"with {actions.outcomes:,} moves from each point, this neighbourhood passes the limit of "
                f"{MAX_POINTS:,} points or {MAX_EDGES:,} moves in all. Give a smaller radius or fewer points."
            )

    check_size()
    rim = list(kinds)
    for _ in range(whole_number(radius, "radius", 0, MAX_POINTS)):
        inner, rim = rim, []
        for point in inner:
            for aim, _name in _aims(actions, point):
                if aim not in kinds and (kind := judge(aim)) != "wall":
                    kinds[aim] = kind
                    rim.append(aim)
            check_size()
    return _graph(landscape, kinds)


def _aims(actions: Actions, point: GridPoint) -> Iterable[tuple[GridPoint, str]]:
    for index, name in enumerate(actions.names):
        for aim in actions.results(point, index):
            if aim is not None and aim != point:
                yield aim, name


def _graph(landscape: Landscape, kinds: Mapping[GridPoint, str]) -> Graph:
    graph: Graph = nx.DiGraph(name=landscape.name, coordinates=landscape.coordinate_names)
    if landscape.start in kinds:
        graph.graph["start"] = landscape.start
    graph.add_nodes_from((point, {"kind": kind}) for point, kind in kinds.items())
    actions, nodes = landscape.derived(Actions), {point: point for point in kinds}
    for point in kinds:
        moves: dict[GridPoint, str] = {}
        for aim, name in _aims(actions, point):
            if aim in nodes:
                moves.setdefault(nodes[aim], name)
        graph.add_edges_from((point, aim, {"move": name}) for aim, name in moves.items())
    return graph


def consistent_route(graph: Graph, start: Sequence[int] | None) -> list[GridPoint] | None:
    origin = graph.graph.get("start") if start is None else tuple(start)
    if origin is None:
        raise InputError("the graph has no start, so give one")
    if origin not in graph:
        raise InputError(f"the start {list(origin)} is not in the graph")
    kinds = nx.get_node_attributes(graph, "kind")
    safe = nx.subgraph_view(graph, filter_node=lambda point: point == origin or kinds[point] in _CONSISTENT)
    reached = (point for layer in nx.bfs_layers(safe, [origin]) for point in layer)
    goal = next((point for point in reached if kinds[point] == "exit"), None)
    return None if goal is None else list(nx.shortest_path(safe, origin, goal))


def consistent_islands(graph: Graph) -> list[list[GridPoint]]:
    vacua = graph.subgraph(point for point, data in graph.nodes(data=True) if data["kind"] in _CONSISTENT)
    return sorted(map(sorted, nx.weakly_connected_components(vacua)), key=lambda x: (-len(x), x[0]))


def write_graphml(graph: Graph, file: BinaryIO) -> None:
    """A node is named by its coordinates, and has each as an attribute. One named `kind` is `coordinate_kind`."""
    plain: nx.DiGraph[str] = nx.DiGraph()
    plain.graph.update({key: _text(value) for key, value in graph.graph.items()})
    taken, names = {key for _, data in graph.nodes(data=True) for key in data}, []
    for name in graph.graph["coordinates"]:
        while name in taken:
            name = f"coordinate_{name}"
        taken.add(name)
        names.append(name)
    plain.add_nodes_from(
        (_text(point), dict(zip(names, point, strict=True)) | data) for point, data in graph.nodes(data=True)
    )
    plain.add_edges_from((_text(a), _text(b), data) for a, b, data in graph.edges(data=True))
    nx.write_graphml(plain, file)


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, (tuple, list)) else str(value)


def from_graph(
    graph: "nx.Graph[Any]",
    start: Hashable | None = None,
    exits: Iterable[Hashable] = (),
    pitfalls: Iterable[Hashable] = (),
) -> Landscape:
    """A landscape whose moves are the graph's edges. Its point `(i,)` is the node `list(graph)[i]`.

    A node is an exit or a pitfall if it is listed so, or if its attribute `kind` says so.
    """
    if not isinstance(graph, nx.Graph) or not len(graph):
        raise InputError(f"expected a networkx graph with at least one node, not {graph!r}")
    labels = list(graph)
    index = {label: n for n, label in enumerate(labels)}

    def place(label: Hashable, what: str) -> int:
        if label not in graph:
            raise InputError(f"the {what} {label!r} is no node of the graph")
        return index[label]

    kinds = [str(kind).lower() for _, kind in graph.nodes(data="kind", default="consistent")]
    listed = {place(label, "exit"): "exit" for label in exits}
    for label in pitfalls:
        if listed.setdefault(place(label, "pitfall"), "pitfall") == "exit":
            raise InputError(f"the node {label!r} is listed as an exit and as a pitfall")
    kinds = [listed.get(n, kind) for n, kind in enumerate(kinds)]
    for kind in set(kinds) - set(_MARKS):
        raise unknown("kind of node", kind, _MARKS)
    degrees = [len(graph[label]) for label in labels]
    if max(degrees) > MAX_DEGREE:
        raise InputError(f"a node has {max(degrees):,} neighbours, and the limit is {MAX_DEGREE:,}")

    landscape = Landscape(graph.name or "graph", description="A graph, whose edges are the moves")
    node = landscape.coordinate("node", 0, len(labels) - 1)
    mark = landscape.define("mark", lookup(map(_MARKS.index, kinds), node))
    landscape.consistency("no_pitfall", sympy.Ne(mark, _MARKS.index("pitfall")))
    landscape.target("at_exit", sympy.Eq(mark, _MARKS.index("exit")))
    landscape.observable("label", lambda point: str(labels[point["node"]]))
    # With the nodes ranked by degree, those that have a k-th edge come first. Past them the move is a wall.
    ranked = sorted(range(len(labels)), key=lambda n: -degrees[n])
    rank = landscape.define("rank", lookup(sorted(range(len(labels)), key=ranked.__getitem__), node))
    ends: list[list[int]] = [[] for _ in range(max(degrees))]
    for n in ranked:
        for k, other in enumerate(graph[labels[n]]):
            ends[k].append(index[other])
    for k, targets in enumerate(ends or [[-1]]):
        landscape.move(Assign({node: lookup(targets, rank)}, f"edge {k}"))
    if (start := graph.graph.get("start") if start is None else start) is not None:
        landscape.start_at([place(start, "start")])
    return landscape
