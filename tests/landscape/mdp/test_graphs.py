from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import branewalk as bw
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import new_candidates
from branewalk.agents.walk.runner import WalkRunner
from branewalk.landscape.mdp.actions import Actions
from branewalk.landscape.symmetry.group import SymmetryGroup


def recorded_walk(landscape, agent, steps):
    """The moves that a compiled walk makes, without its restarts."""
    ledger = new_candidates(landscape.derived(SymmetryGroup).trivial_tables())
    runner = WalkRunner(landscape, Settings(agent=agent, moves="walk"), [ledger])
    source, visits = runner.sources[0], []
    for _ in range(steps):
        ledger.waiting[0] = 0
        runner.run(0, 1, 10**12)
        point = tuple(source.position.memory[: len(landscape.coordinates)].tolist())
        visits.append((point, int(source.state[0]["restart_at"])))
    return [(a, b) for (a, before), (b, after) in pairwise(visits) if a != b and before == after]


def every_kind_of_move():
    landscape = bw.Landscape("moves")
    a, b, c = (landscape.coordinate(name, 0, 3) for name in "abc")
    landscape.boundary("bounded", a + b + c <= 6)
    landscape.consistency("even", sympy.Eq(bw.mod(a + b, 2), 0))
    landscape.target("top", sympy.Eq(c, 3))
    landscape.move(bw.Step(a), bw.Transfer(a, b, c), bw.Redraw(b, c), bw.Shift({a: 2, c: -1}))
    landscape.move(bw.Assign({a: bw.divide(b, c), b: a}))
    return landscape


def test_a_long_walk_uses_exactly_the_edges_of_the_graph():
    landscape = every_kind_of_move()
    assert set(recorded_walk(landscape, "random", 80_000)) == set(bw.graph(landscape).edges)


def test_a_recorded_pati_salam_walk_runs_along_edges():
    landscape = bw.load("pati-salam")
    moves = recorded_walk(landscape, "random", 200)[:40]
    assert len(moves) == 40
    around = bw.neighbourhood(landscape, {point for move in moves for point in move}, radius=0)
    assert all(around.has_edge(*move) for move in moves)
    assert around.number_of_edges() < len(around) * (len(around) - 1) / 2


def test_nodes_are_marked_and_walls_left_out():
    graph = bw.graph(bw.load("gridworld", maze=["S#", "PE"]))
    assert dict(graph.nodes(data="kind")) == {(1, 1): "pitfall", (1, 2): "consistent", (2, 1): "exit"}
    assert dict(graph[1, 1]) == {(1, 2): {"move": "up"}, (2, 1): {"move": "right"}}


def test_a_neighbourhood_is_the_part_of_the_graph_within_its_radius():
    landscape = every_kind_of_move()
    whole = bw.graph(landscape)
    for radius in (0, 1, 2):
        around = bw.neighbourhood(landscape, pd.DataFrame({"c": [0], "b": [0], "a": [3]}), radius)
        part = nx.ego_graph(whole, (3, 0, 0), radius)
        assert (dict(around.nodes), set(around.edges)) == (dict(part.nodes), set(part.edges))


def test_a_wide_move_is_one_action_that_keeps_all_its_edges():
    landscape = bw.Landscape("wide")
    landscape.move(
        bw.Redraw(landscape.coordinate("x", 1, 300)), bw.Transfer(landscape.coordinate("n", 0, 2, 20))
    )
    actions, point, random = landscape.derived(Actions), (1,) * 21, np.random.default_rng(0)
    assert [len(set(actions.results(point, n))) for n in range(len(actions))] == [300, 380]
    assert all(actions.draw(point, n, random) in actions.results(point, n) for n in (0, 1) * 10)


def test_routes_and_islands_avoid_pitfalls():
    maze = bw.load("gridworld", maze=["SPEP.", "...PE"])
    assert bw.shortest_route(maze) == [(1, 2), (1, 1), (2, 1), (3, 1), (3, 2)]
    assert bw.shortest_route(maze, (5, 2)) == [(5, 2), (5, 1)]
    assert bw.islands(maze) == [[(1, 1), (1, 2), (2, 1), (3, 1), (3, 2)], [(5, 1), (5, 2)]]
    assert bw.shortest_route(bw.load("gridworld", maze=["SPE"])) is None


def test_graphml_holds_kinds_coordinates_and_moves(tmp_path):
    bw.write_graphml("four-by-three", tmp_path / "world.graphml")
    read = nx.read_graphml(tmp_path / "world.graphml")
    assert read.nodes["4,2"] == {"x": 4, "y": 2, "kind": "pitfall"}
    assert read.edges["1,1", "1,2"] == {"move": "up"}
    assert read.number_of_edges() == bw.graph("four-by-three").number_of_edges()


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 12), st.integers(0, 1000), st.booleans())
def test_a_users_graph_comes_back_with_the_same_edges(size, seed, directed):
    given = nx.relabel_nodes(nx.gnp_random_graph(size, 0.3, seed, directed), lambda n: f"node {n}")
    labels = list(given)
    graph = bw.graph(bw.from_graph(given, exits=labels[-1:]))
    assert {(labels[a], labels[b]) for (a,), (b,) in graph.edges} == set(given.to_directed().edges)
    assert [point for point, kind in graph.nodes(data="kind") if kind == "exit"] == [(size - 1,)]


def test_agents_learn_on_a_users_graph():
    ring = nx.cycle_graph("abcdefg")
    ring.nodes["b"]["kind"] = "pitfall"
    landscape = bw.from_graph(ring, start="a", exits=["c"])
    assert "".join(list(ring)[n] for (n,) in bw.train(landscape).route) == "agfedc"
    assert bw.search(landscape, moves="episodes", workers=1).vacua["label"].tolist() == ["c"]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: bw.graph("line-bundles"), "the limit for listing them is 1,000,000"),
        (lambda: bw.neighbourhood("four-by-three", [(2, 2)]), "is a wall: no_wall"),
        (lambda: bw.neighbourhood("four-by-three", (1, 1)), "a list of points"),
        (lambda: bw.shortest_route(every_kind_of_move()), "no start"),
        (lambda: bw.islands(nx.path_graph(3)), "from_graph"),
        (lambda: bw.from_graph(nx.path_graph(3), exits=[7]), "the exit 7 is no node"),
        (lambda: bw.from_graph(nx.path_graph(3), exits=[1], pitfalls=[1]), "as an exit and as a pitfall"),
    ],
)
def test_bad_requests_are_refused(ask, message):
    with pytest.raises(bw.InputError, match=message):
        ask()


def test_too_many_edges_are_refused_before_any_is_made():
    landscape = bw.Landscape("line")
    landscape.move(bw.Redraw(landscape.coordinate("x", 1, 10**6)))
    for ask in (bw.graph, lambda given: bw.neighbourhood(given, [[n] for n in range(1, 6)])):
        with pytest.raises(bw.InputError, match="4,000,000 moves"):
            ask(landscape)


def test_graphml_keeps_a_coordinate_named_kind(tmp_path):
    landscape = bw.Landscape("named")
    landscape.coordinate("kind", 0, 1)
    landscape.target("one", "kind == 1")
    bw.write_graphml(landscape, tmp_path / "g.graphml")
    assert nx.read_graphml(tmp_path / "g.graphml").nodes["1"] == {"coordinate_kind": 1, "kind": "exit"}
