"""Planning on awkward tables is exact, or refused with the reason."""

import itertools
import math
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv

import branewalk as bw

pytestmark = pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])


class Table(gymnasium.Env):
    def __init__(self, P):
        self.P, self.initial_state_distrib = P, [1] + [0] * (len(P) - 1)


class OwnStep(FrozenLakeEnv):
    def step(self, action):
        return super().step(0)


def go(state, reward, ends=False):
    return [(1, state, reward, ends)]


def planned(P, method, discount):
    best = bw.plan(Table(P), method, discount=discount)
    assert bw.evaluate(Table(P), best, discount=discount) == pytest.approx(best.values)
    return list(best.values.values())


@pytest.mark.parametrize("penalty", [-1e6, -1e9, -1e12])
def test_a_huge_penalty_does_not_blur_the_small_differences(method, penalty):
    best = bw.plan("four-by-three", method, pitfall_reward=penalty)
    earned = bw.evaluate("four-by-three", best, pitfall_reward=penalty)
    assert round(best.values[1, 1], 3) == round(earned[1, 1], 3) == 0.693


def test_barred_and_missing_actions_are_never_taken(method):
    robot = [
        [go(0, -math.inf), go(0, 1), [(0.8, 0, 2, False), (0.2, 1, 2, False)]],
        [go(0, 0), go(1, 1), [(0.4, 1, 2, False), (0.6, 0, -3, False)]],
    ]
    assert planned(robot, method, 0.9) == pytest.approx([16.949, 15.254], abs=1e-3)
    more_later = {0: {0: go(1, 1)}, 1: {0: go(0, 1), 1: go(0, 50)}}
    assert planned(more_later, method, 0.9) == pytest.approx([46 / 0.19, 50.9 / 0.19])
    assert planned([[go(1, -1), go(1, -2)], [go(0, -1)]], method, 0.9) == pytest.approx([-10, -10])
    with pytest.raises(bw.InputError, match="only `plan`"):
        bw.train(Table(robot))


def test_without_a_discount_idling_for_nothing_is_worth_nothing(method):
    assert planned([[go(1, -1)], [go(2, -1)], [go(2, 0)]], method, 1) == [-2, -1, 0]
    assert planned([[go(1, -1)], [go(1, -5, True), go(2, 0)], [go(1, 0)]], method, 1) == [-1, 0, 0]
    assert planned([[go(0, 0), go(1, 3)], []], method, 1) == [3]


def test_random_tables_agree_with_the_best_of_all_policies(method):
    draw = random.Random(0)
    for trial in range(30):
        discount, rewards = (0.5, 0.999, 1)[trial % 3], [0, 0, -1, -1.001, -1e12, *[2] * (trial % 3 < 2)]
        P = [[[(p, draw.randrange(3), reward, draw.random() < 0.2) for p in draw.choice([[1], [0.5, 0.5]])]
              for reward in draw.choices(rewards, k=2)] + [go(0, -7, True)] for _ in range(3)]  # fmt: skip
        best = np.full(3, -np.inf)
        for policy in itertools.product(range(3), repeat=3):
            step = np.diag([0.0, 0, 0, 1])
            for state, action in enumerate(policy):
                for p, to, reward, ends in P[state][action]:
                    step[state, to] += 0 if ends else p * discount
                    step[state, 3] += p * reward
            best = np.maximum(best, np.linalg.matrix_power(step, 2**20)[:3, 3])
        solution = bw.plan(Table(P), method, discount=discount)
        earned = bw.evaluate(Table(P), solution, discount=discount)
        assert solution.values == pytest.approx({x: best[x] for x in solution.values}, abs=1e-9) == earned, P


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        (Table([[[(1.2, 0, 1, False), (-0.2, 0, 1, False)]]]), "between 0 and 1"),
        (Table([[go(0, math.nan)]]), "finite number"),
        (Table([[go(0, -math.inf)]]), "not barred"),
        (Table([[go(5, 0)]]), "known states"),
        (Table([[[(1, 0, 0)]]]), "list of"),
        (Table([[go(0, 1)]]), "Lower the discount"),
        (gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), abs), "TransformReward"),
        (OwnStep(), "more in `step`"),
    ],
)
def test_a_table_without_an_exact_answer_is_refused(method, environment, message):
    with pytest.raises(bw.InputError, match=message):
        bw.plan(environment, method, discount=1 - 1e-12)
