from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import branewalk as bw
from branewalk.models import BUILT_IN


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "standard-model"])
def test_the_environment_passes_gymnasiums_check(name):
    check_env(bw.environment(name))


def test_a_small_landscape_with_no_start_begins_anywhere_but_at_an_exit():
    landscape = bw.Landscape("line")
    landscape.target("end", landscape.coordinate("x", 0, 3) > 2)
    environment = bw.environment(landscape)
    check_env(environment)
    assert {environment.reset(seed=seed)[0][0] for seed in range(40)} == {0, 1, 2}


def play(environment, *moves):
    environment.reset(seed=0)
    steps = [environment.step(environment.action_names.index(move)) for move in moves]
    return [(*point.tolist(), *rest, info["kind"]) for point, *rest, info in steps]


def test_each_move_earns_one_reward():
    maze = bw.load("gridworld", maze=["SP.E"])
    assert play(bw.environment(maze), "up", "right", "right", "right") == [
        (1, 1, -2, False, False, "wall"),
        (2, 1, -50, False, False, "pitfall"),
        (3, 1, -1, False, False, "consistent"),
        (4, 1, 100, True, False, "exit"),
    ]
    assert play(bw.environment(maze, pitfall_ends=True), "right") == [(2, 1, -50, True, False, "pitfall")]
    assert play(bw.environment(maze, step_limit=1), "right") == [(2, 1, -50, False, True, "pitfall")]


def test_our_cliff_behaves_as_gymnasiums():
    ours, theirs = bw.environment("cliff", step_limit=10**6), gymnasium.make("CliffWalking-v1")
    terminated = True
    for action in np.random.default_rng(0).choice(4, 3000, p=[0.25, 0.4, 0.25, 0.1]):
        if terminated:
            ours.reset(), theirs.reset()
        (x, y), reward, terminated, *_ = ours.step(
            ours.action_names.index(["up", "right", "down", "left"][action])
        )
        assert (12 * (4 - y) + x - 1, reward, terminated) == theirs.step(action)[:3]


def test_moves_slip_as_often_as_stated():
    environment, ends = bw.environment("four-by-three"), Counter()
    environment.reset(seed=0)
    for _ in range(2000):
        environment.reset(options={"start": (3, 1)})
        ends[tuple(environment.step(environment.action_names.index("up"))[0].tolist())] += 1 / 2000
    assert ends == pytest.approx({(3, 2): 0.8, (2, 1): 0.1, (4, 1): 0.1}, abs=0.03)


def test_bad_actions_and_rules_are_refused():
    environment = bw.environment("cliff")
    environment.reset()
    with pytest.raises(bw.InputError, match="the action must be at least 0"):
        environment.step(-1)
    maze = bw.load("gridworld")
    maze.episodes = bw.Episodes(slips={"up": {"upp": 1}})
    with pytest.raises(bw.InputError, match="Did you mean 'up'"):
        bw.environment(maze)
    with pytest.raises(bw.InputError, match="add up to 1"):
        bw.Episodes(slips={"up": {"up": 0.5}})
