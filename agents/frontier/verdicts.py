"""Handing candidates to the exact check, and learning from its verdicts.

A verdict comes a round later, and costs far more than an evaluation. So a logistic regression on a candidate's
features predicts it. The prediction is the reward, and it keeps unlikely candidates from the check for a while.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier.open_points import push
from branewalk.agents.frontier.state import Frontier
from branewalk.agents.shared.candidates import record
from branewalk.agents.td.features import WEIGHTS
from branewalk.agents.td.learner import Learner
from branewalk.agents.td.values import value_of
from branewalk.landscape.jit.decorators import inlined

VALUE_WEIGHTS = WEIGHTS // 2  # The other half of the weights is the regression's.
NO_VERDICT, PASSED, FAILED = range(VALUE_WEIGHTS - 3, VALUE_WEIGHTS)  # a point's last feature
_FIRST_ODDS = 2.0  # Their logarithm. Before any verdict, a candidate is taken to pass nine times in ten.


@inlined
def chance_to_pass(source: Frontier, learner: Learner, row: int) -> float:
    features, odds = source.open_points.features[row], _FIRST_ODDS
    for i in range(len(features)):
        odds += learner.weights[VALUE_WEIGHTS + features[i]]
    return 1 / (1 + math.exp(-odds))


@inlined
def hand_over(source: Frontier, run_state: Any, row: int) -> bool:
    """Record a candidate if its class is new. Its row then waits for the verdict, outside the open points."""
    state = source.state[0]
    source.open_points.entries[row].unchecked = False
    if not record(source.candidates, run_state, source.open_points.points[row]):
        return False
    source.awaiting[state.handed_over % len(source.awaiting)] = row
    state.handed_over += 1
    return True


@inlined
def reopen(source: Frontier, learner: Learner, row: int, value: float) -> None:
    """Add a row to the open points. `value` is that of its size itself, and not of its distance from the centre."""
    push(source.open_points, row, value, learner.run_state[0].slope * source.open_points.entries[row].size)


@inlined
def take_verdicts(source: Frontier, learner: Learner, verdicts: NDArray[np.bool_]) -> None:
    state, open_points = source.state[0], source.open_points
    for number in range(len(verdicts)):
        row = source.awaiting[state.judged % len(source.awaiting)]
        state.judged += 1
        entry, features = open_points.entries[row], open_points.features[row]
        error = verdicts[number] - chance_to_pass(source, learner, row)
        for i in range(len(features) if state.check_rate else 0):
            # AdaGrad (Duchi, Hazan and Singer, 2011): a rare feature, such as one block's values, learns fastest.
            source.squares[features[i]] += error * error
            step = state.check_rate * error / math.sqrt(1 + source.squares[features[i]])
            learner.weights[VALUE_WEIGHTS + features[i]] += step
        features[-1] = PASSED if verdicts[number] else FAILED
        # A failed check is one more condition with a violation of 1.
        entry.size += 0.0 if verdicts[number] else math.log(2)
        reopen(source, learner, row, value_of(learner, features, entry.size))
