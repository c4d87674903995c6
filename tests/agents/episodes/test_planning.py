"""Exact planning, passive learners and linear values."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import branewalk as bw
from branewalk.agents.episodes.linear import DeltaRule, RecursiveLeastSquares

UTILITIES = {
    **{(1, 3): 0.812, (2, 3): 0.868, (3, 3): 0.918, (1, 2): 0.762, (3, 2): 0.660},
    **{(1, 1): 0.705, (2, 1): 0.655, (3, 1): 0.611, (4, 1): 0.388},
}
PLANNERS = ["value-iteration", "policy-iteration"]


def indicators(point):
    return [point == other for other in UTILITIES]


@pytest.mark.parametrize("method", PLANNERS)
def test_planning_gives_the_published_utilities(method):
    values = bw.plan("four-by-three", method).values
    assert {point: round(value, 3) for point, value in values.items()} == UTILITIES


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(2, 7), st.integers(0, 1000), st.sampled_from([0, 0.3]), st.floats(0, 0.99))
def test_both_planners_agree_with_the_values_of_their_policy(size, seed, slip, discount):
    maze = bw.load("gridworld", size=size, seed=seed, slip=slip, discount=discount)
    by_values, by_policies = (bw.plan(maze, method) for method in PLANNERS)
    assert by_values.values == pytest.approx(by_policies.values, abs=1e-6)
    assert bw.evaluate(maze, by_values) == pytest.approx(by_policies.values, abs=1e-6)


@pytest.mark.parametrize("method", PLANNERS)
def test_a_plan_ends_its_episodes_where_circling_is_free(method):
    best = bw.plan(gymnasium.make("FrozenLake-v1", is_slippery=False), method, discount=1)
    assert (best.route[-1], best.values[0,]) == ((15,), 1)


@pytest.mark.parametrize("method", ["direct", "td", "adp", "delta-rule", "least-squares"])
def test_each_passive_learner_comes_near_the_utilities(method):
    extra = {"features": indicators} if method in ("delta-rule", "least-squares") else {}
    learned = bw.evaluate("four-by-three", bw.plan("four-by-three"), method, **extra)
    assert learned == pytest.approx(UTILITIES, abs=0.03)


def test_td_follows_the_worked_example():
    firm, policy = (
        bw.load("four-by-three", slip=0),
        lambda point: "up" if point in [(1, 1), (1, 2)] else "right",
    )
    runs = [
        bw.evaluate(firm, policy, "td", trials=n, learning_rate=0.5, random_starts=False) for n in (1, 2, 3)
    ]
    assert [run[3, 3] for run in runs] == pytest.approx([0.48, 0.72, 0.84])
    assert [run[2, 3] for run in runs] == pytest.approx([-0.02, 0.21, 0.445])
    assert (3, 1) not in runs[-1]


@pytest.mark.parametrize("method", ["direct", "td", "adp", "least-squares"])
def test_trials_that_are_cut_off_still_give_the_whole_value(method):
    maze = bw.load("gridworld", maze=["S...E"], discount=1, step_limit=2)
    learned = bw.evaluate(maze, lambda point: "right", method, trials=100_000)
    assert learned == pytest.approx({(1, 1): 97, (2, 1): 98, (3, 1): 99, (4, 1): 100}, abs=0.5)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 6), st.integers(0, 1000))
def test_recursive_least_squares_equals_the_batch_solution(size, seed):
    random = np.random.default_rng(seed)
    features, targets, rule = (
        random.normal(size=(60, size)),
        random.normal(size=60),
        RecursiveLeastSquares(size),
    )
    for rows in np.split(np.arange(60), 3):
        rule.learn(features, rows, targets[rows])
    assert rule.weights == pytest.approx(np.linalg.lstsq(features, targets)[0], abs=1e-7)


def test_the_delta_rule_by_hand():
    rule = DeltaRule(2, rate=0.5, decay=1)
    rule.learn(np.array([[1.0, 2.0]]), np.array([0, 0]), np.array([2.0, 1.0]))
    assert rule.weights.tolist() == [1 + 0.25 * (1 - 5), 2 + 0.25 * 2 * (1 - 5)]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (
            lambda: bw.plan(bw.load("gridworld", maze=["S.E#."], discount=1)),
            r"for ever from the point \[5, 1\]",
        ),
        (lambda: bw.plan("cliff", "policy-iteration", step_reward=1), "go on for ever"),
        (lambda: bw.evaluate("cliff", lambda point: "up"), "go on for ever"),
        (lambda: bw.evaluate("cliff", {}), r"no action for the point \(1, 1\)"),
        (lambda: bw.evaluate("cliff", lambda point: "rigth"), "Did you mean 'right'"),
        (
            lambda: bw.evaluate("cliff", bw.plan("cliff"), "delta-rule", learning_rate=1, trials=999),
            "diverged",
        ),
        (lambda: bw.plan("line-bundles"), "limit for listing"),
        (lambda: bw.plan(gymnasium.make("CartPole-v1")), "transition table"),
        (lambda: bw.plan(gymnasium.make("FrozenLake-v1"), exit_reward=3), "its own rewards"),
    ],
)
def test_questions_with_no_answer_are_refused(ask, message):
    with pytest.raises(bw.InputError, match=message):
        ask()
