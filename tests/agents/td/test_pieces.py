import numpy as np
import pytest

from branewalk.agents.native.hash_sets import new_hash_set
from branewalk.agents.shared.candidates import remember
from branewalk.agents.td import learner as codes
from branewalk.agents.td.policies import choose
from branewalk.agents.td.rules import q_learning, sarsa, soft_q
from branewalk.agents.td.values import move_towards
from branewalk.agents.walk.temperature import TemperatureTuner
from branewalk.landscape.jit.cache import compiled


def learner(values, **run_state):
    made = codes.new_learner(np.random.SeedSequence(0), 4, len(values), 2, **run_state)
    made.values[:] = values
    return made


def call(function, *arguments):
    return compiled(function, *arguments)(*arguments)


def test_sarsa_looks_at_the_option_taken_and_q_learning_at_the_best():
    next_values = np.array([2.0, 10.0, 5.0])
    assert call(sarsa, -1.0, 0.5, next_values, 2) == 1.5
    assert call(q_learning, -1.0, 0.5, next_values) == 4


@pytest.mark.parametrize(
    ("reward", "discount", "next_values", "target"),
    [
        (0.0, 1.0, np.log([1, 2, 5]), np.log(8)),
        (-1.0, 0.5, np.log([4, 5]), np.log(3) - 1),
        (0.0, 1.0, [1000, 1000, -np.inf], 1000 + np.log(2)),
        (0.0, 1.0, [-np.inf], -np.inf),
    ],
)
def test_soft_q_adds_the_counts_whose_logarithms_it_is_given(reward, discount, next_values, target):
    assert call(soft_q, reward, discount, np.array(next_values, dtype=float)) == pytest.approx(target)


def test_the_delta_rule_moves_each_weight_by_the_rate_times_the_error():
    agent = learner([0], rate=0.25, slope=2)
    agent.weights[:] = [1, 2, 3, 4]
    call(move_towards, agent, np.array([0, 2], dtype=np.int32), 1.0, 12.0)
    assert agent.weights.tolist() == [2.5, 2, 4.5, 4]


@pytest.mark.parametrize(("least_scale", "change"), [(-np.inf, 2), (np.log(8), 0.5)])
def test_a_logarithmic_value_moves_by_its_relative_error_down_to_a_least_scale(least_scale, change):
    agent = learner([0], rate=1, slope=1, logarithmic=True, least_scale=least_scale)
    call(move_towards, agent, np.array([1], dtype=np.int32), np.log(2), np.log(6))
    assert agent.weights.tolist() == pytest.approx([0, change, 0, 0])


@pytest.mark.parametrize(
    ("run_state", "values", "shares"),
    [
        ({"policy": codes.BOLTZMANN}, np.log([1, 2, 5]), [1 / 8, 2 / 8, 5 / 8]),
        ({"policy": codes.EPSILON_GREEDY, "epsilon": 0.3}, [0, 1, 0], [0.1, 0.8, 0.1]),
        ({"policy": codes.GREEDY}, [1, 0, 1], [0.5, 0, 0.5]),
        ({"policy": codes.UNIFORM}, [9, 0, 0], [1 / 3] * 3),
    ],
)
def test_a_policy_chooses_with_the_right_probabilities(run_state, values, shares):
    agent = learner(values, **run_state)
    pick = compiled(choose, agent, len(values))
    counts = np.bincount([pick(agent, len(values)) for _ in range(4000)], minlength=len(values))
    assert counts / 4000 == pytest.approx(shares, abs=0.03)


def test_a_hash_set_keeps_its_entries_as_it_grows():
    hashes, points = new_hash_set(), np.arange(100_000).reshape(-1, 2)
    call(remember, hashes, points)
    count = int(hashes[1])
    call(remember, hashes, points)
    assert count == len(points)
    assert hashes[1] - count < 0.001 * count


@pytest.mark.parametrize("best", [0.15, 1.2])
def test_the_tuner_finds_the_temperature_that_earns_most(best):
    tuner, earned = TemperatureTuner(), 0.0
    for trial in range(1, 400):
        earned += np.exp(-8 * np.log(tuner.temperature / best) ** 2) / trial
        tuner.observe(earned, trial * 10**8)
    assert tuner.temperature == pytest.approx(best, rel=0.25)
