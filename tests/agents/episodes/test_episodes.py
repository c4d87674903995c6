"""Active learners, on tables and on the grid."""

import ctypes
import sys

import gymnasium
import numpy as np
import pandas as pd
import pytest
import sympy
from random_landscapes import all_points, random_landscape
from running_commands import run_command

import branewalk as bw
from branewalk.agents.episodes import setup as episode_setup
from branewalk.agents.episodes.kind_code import KIND_CODES, KindCode


@pytest.fixture
def unlisted(monkeypatch):
    """Call it to treat every landscape as too large to list."""
    return lambda: monkeypatch.setattr(episode_setup, "MOST_LISTED_MOVES", 0)


def corridor(length, **rules):
    """One move, which leads to the exit."""
    landscape = bw.Landscape("corridor")
    x = landscape.coordinate("x", 0, length)
    landscape.target("end", sympy.Eq(x, length))
    landscape.move(bw.Shift({x: 1}, "on"))
    landscape.start_at([0])
    landscape.episodes = bw.Episodes(**rules)
    return landscape


def plane(consistency=None):
    """10^12 points, with a guide that hides where its pitfalls are."""
    landscape = bw.Landscape("plane")
    x, y = (landscape.coordinate(name, 0, 10**6) for name in "xy")
    rule = bw.any_of(sympy.Ne(x, 1), y > 1)
    landscape.consistency("gap", consistency or rule, guide=x >= 0)
    landscape.target("goal", bw.all_of(sympy.Eq(x, 2), sympy.Eq(y, 0)))
    landscape.move(bw.Step(x, y))
    landscape.start_at([0, 0])
    landscape.episodes = bw.Episodes(step_limit=12)
    return landscape


@pytest.mark.parametrize("pitfall_ends", [False, True])
@pytest.mark.parametrize("agent", ["sarsa", "q-learning"])
def test_the_eight_step_route_is_learned(agent, pitfall_ends):
    maze = bw.load("gridworld", pitfall_ends=pitfall_ends)
    runs = [bw.train(maze, agent, seed=seed, episodes=1000) for seed in range(20)]
    assert sum(run.route_end == "exit" and len(run.route) == 9 for run in runs) >= 19


@pytest.mark.parametrize("exploration", ["greedy", "epsilon-greedy", "boltzmann", "optimistic"])
@pytest.mark.parametrize("agent", ["sarsa", "q-learning", "adp"])
def test_every_way_of_exploring_solves_the_maze(agent, exploration):
    assert len(bw.train("gridworld", agent, exploration=exploration, steps=5000).route) == 9


def test_sarsa_solves_a_large_random_maze():
    maze = bw.load("gridworld", size=40)
    route = bw.train(maze).route
    assert route[-1] == (40, 1)
    assert len(route) < 1.2 * len(bw.shortest_route(maze))


def test_a_truncated_episode_has_a_next_value_and_a_terminated_one_has_none():
    loop = corridor(1, step_limit=1, discount=0.5)
    assert bw.train(loop, episodes=3, learning_rate=1).values == {(0,): 100}
    loop.moves[0] = bw.Shift({loop.coordinates[0]: -1})
    loop.start_at([0])
    cut = bw.train(loop, episodes=3, learning_rate=1)
    assert cut.values == {(0,): -2 + 0.5 * (-2 + 0.5 * -2)}
    assert (cut.steps, cut.curve["terminated"].tolist()) == (3, [0, 0, 0])


def test_the_rate_follows_its_schedule():
    values = [
        bw.train(corridor(1), episodes=n, learning_rate=0.5, rate_decay=1).values[0,] for n in (1, 2, 3)
    ]
    assert values == pytest.approx([50, 50 + 50 / 4, 62.5 + 37.5 / 6])


def test_decaying_epsilon_brings_sarsa_to_the_reward_of_its_greedy_route():
    solution = bw.train("cliff", episodes=3000, epsilon_decay=10)
    assert solution.curve["reward"][-300:].mean() == pytest.approx(1 - len(solution.route), abs=0.5)


@pytest.mark.parametrize(
    "setting",
    [{"temperature": 30}, {"tries": 50}, {"epsilon": 0.5}, {"wall_reward": -9}, {"random_starts": True}],
)
def test_a_setting_changes_what_is_learned(setting):
    usual, changed = (bw.train("gridworld", steps=2000, **given).action_values for given in ({}, setting))
    assert not usual.equals(changed)


def test_a_long_curve_is_merged_and_loses_no_episode():
    curve = bw.train(corridor(2), episodes=10_001).curve
    assert curve.index[[0, 1, -1]].tolist() == [4, 8, 10_001]
    assert curve.drop_duplicates().to_numpy().tolist() == [[99, 2, 1]]


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking-v1"])
def test_q_learning_reaches_the_best_policy_on_gymnasiums_tables(name):
    environment = gymnasium.make(name)
    best, learned = bw.plan(environment), bw.train(environment, "q-learning")
    start = best.route[0]
    assert bw.evaluate(environment, learned)[start] == pytest.approx(best.values[start], abs=1e-6)
    assert best.values[start] == pytest.approx({"F": 0.542, "C": -(1 - 0.99**13) / 0.01}[name[0]], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "rules"), [("cliff", {}), ("gridworld", {"pitfall_ends": True}), ("four-by-three", {})]
)
def test_the_grid_plays_step_for_step_as_the_table_does(name, rules, unlisted):
    on_table = bw.train(name, steps=20_000, rate_decay=50, **rules)
    unlisted()
    on_grid = bw.train(name, steps=20_000, rate_decay=50, **rules)
    assert (on_table.task.is_listed, on_grid.task.is_listed) == (True, False)
    pd.testing.assert_frame_equal(on_grid.action_values, on_table.action_values)


def test_every_kind_of_move_gives_the_exact_values_on_the_grid(unlisted):
    landscape = bw.Landscape("moves")
    a, b = landscape.coordinate("a", 0, 3), landscape.coordinate("b", 0, 3)
    landscape.consistency("apart", sympy.Ne(a, b))
    landscape.target("corner", a - b > 2)
    landscape.move(bw.Transfer(a, b), bw.Redraw(b), bw.Assign({a: bw.divide(b, 2), b: a}))
    unlisted()
    learned = bw.train(landscape, "q-learning", epsilon=1, step_limit=20, steps=100_000).action_values
    pd.testing.assert_frame_equal(learned, bw.plan(landscape).action_values, check_dtype=False, atol=0.01)


@pytest.mark.parametrize("agent", ["q-learning", "adp"])
@pytest.mark.parametrize("function", [None, lambda point: point["x"] != 1 or point["y"] > 1])
def test_a_huge_landscapes_pitfalls_are_those_of_the_exact_check(agent, function):
    route = bw.train(plane(function), agent, steps=20_000).route
    assert route == [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0)]


@pytest.mark.parametrize("seed", range(6))
def test_the_generated_judge_agrees_with_the_exact_check(seed):
    landscape = random_landscape(seed)
    code = landscape.derived(KindCode)
    memory = code.memory.array()
    for point in all_points(landscape):
        if (kind := landscape.exact.kind(point)) != "wall":
            memory[: len(point)] = point
            assert (
                code.module.kind.ctypes(memory.ctypes.data_as(ctypes.POINTER(ctypes.c_int64)))
                == KIND_CODES[kind]
            )


@pytest.mark.parametrize("agent", ["sarsa", "adp"])
def test_a_full_table_forgets_states_and_goes_on(agent, monkeypatch):
    monkeypatch.setattr(episode_setup, "MOST_STATES", 64)
    solution = bw.train(plane(), agent, step_limit=1000, epsilon=1, steps=20_000)
    assert 32 < len(solution.values) <= 64
    assert solution.action_values.loc[(0, 0), "x+1"] < solution.action_values.loc[(0, 0), "y+1"]


def test_a_functions_doubts_and_errors_reach_the_user():
    doubtful = bw.search(plane(lambda point: None), steps=2000, workers=2)
    assert (len(doubtful.vacua), doubtful.undecided[["x", "y"]].to_numpy().tolist()) == (0, [[2, 0]])
    with pytest.raises(bw.InputError, match="raised ZeroDivisionError"):
        bw.search(plane(lambda point: 1 / (point["y"] - 1) > 0), steps=2000, workers=2)


@pytest.mark.parametrize("agent", ["sarsa", "q-learning", "adp", "random"])
def test_a_search_lists_the_exits_that_its_episodes_reach(agent):
    maze = bw.load("gridworld", maze=["E.S.E", "#####", "..E.."])
    first, again = (bw.search(maze, agent, steps=5000, workers=2, epsilon=0.5) for _ in range(2))
    assert first.vacua[["x", "y"]].to_numpy().tolist() == [[1, 3], [5, 3]]
    assert (first.steps, first.complete) == (5000, False)
    assert first.vacua.equals(again.vacua)


def test_more_exits_than_the_ledger_holds_all_arrive():
    landscape = bw.Landscape("many")
    landscape.coordinate("x", 1, 5000)
    y = landscape.coordinate("y", 0, 1)
    landscape.target("top", y > 0)
    landscape.move(bw.Step(y))
    assert bw.search(landscape, "random", moves="episodes", steps=300_000, workers=1).vacua["x"].tolist() == [
        *range(1, 5001)
    ]


@pytest.mark.parametrize("on_grid", [False, True])
def test_a_search_starts_from_earlier_values(on_grid, unlisted):
    if on_grid:
        unlisted()
    learned = bw.search("gridworld", steps=20_000, workers=1).values
    assert bw.search("gridworld", values=learned, exploration="greedy", steps=8, workers=1).vacua[
        "step"
    ].tolist() == [8]
    with pytest.raises(bw.InputError, match="rows of 6 finite numbers"):
        bw.search("gridworld", values={"episodes": np.zeros(3)})


def test_the_command_trains_with_no_budget_and_tells_the_route(capsys):
    status, printed = run_command(capsys, "search", "cliff", "--agent", "q-learning", "--step-limit", 200)
    assert status == 0
    assert "cliff: 1 vacuum" in printed
    assert "reaches an exit in 13 steps" in printed


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"agent": "adp", "moves": "walk"}, "cannot move by walk; set moves to episodes"),
        ({"agent": "adp", "learning_rate": 0.1}, "adp has no learning_rate"),
        ({"agent": "metropolis", "moves": "episodes"}, "metropolis cannot move by episodes"),
        ({"moves": "walk", "step_limit": 5}, "step_limit is a setting of episodes"),
        ({"step_limit": 0}, "at least 1"),
        ({"rate_decay": -1}, "from 0 up"),
    ],
)
def test_settings_that_cannot_be_honoured_are_refused(settings, message):
    with pytest.raises(bw.InputError, match=message):
        bw.search("gridworld", **settings)


def test_dqn_names_its_missing_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    status, printed = run_command(capsys, "search", "gridworld", "--agent", "dqn")
    assert status == 2
    assert ".[deep]" in printed


def test_dqn_learns_a_maze_and_lists_its_exit():
    pytest.importorskip("stable_baselines3")
    maze = bw.load("gridworld", maze=["SPE", "..."])
    assert bw.train(maze, "dqn", steps=2000).route == bw.plan(maze).route
    result = bw.search(maze, "dqn", steps=101)
    assert (result.vacua[["x", "y"]].to_numpy().tolist(), result.steps) == ([[3, 2]], 101)
