"""Handing candidates to the exact check, and learning from its verdicts.

A verdict comes only at the end of the round, or of the next. So a logistic regression on a candidate's features
predicts it, and the predicted chance to pass is paid at once. Where compiled code decides every condition by itself,
that chance is 1.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.frontier.features import FAILED, PASSED, VALUE_WEIGHTS, VERDICT, own_weight
from branewalk.agents.frontier.open_points import push
from branewalk.agents.frontier.state import Frontier
from branewalk.agents.shared.candidates import record
from branewalk.agents.td.learner import Learner
from branewalk.agents.td.values import value_of
from branewalk.landscape.jit.decorators import inlined

_FAILED_CHECK = math.log(2)  # the energy of one more condition, with a violation of 1
_FIRST_LOG_ODDS = 2.0  # Before any verdict, a candidate is taken to pass nine times in ten.


@inlined
def chance_to_pass(weights: NDArray[np.float32], features: NDArray[np.uint16]) -> float:
    log_odds = _FIRST_LOG_ODDS
    for i in range(len(features)):
        log_odds += weights[VALUE_WEIGHTS + features[i]]
    return 1 / (1 + math.exp(-log_odds))


@inlined
def objective_energy(checking: Any, score: int) -> float:
    """Positive where the objective is too poor for the list, and negative where it is better than the last there."""
    if checking.spread == 0:
        return 0.0
    excess = (float(score) - float(checking.limit)) / checking.spread
    return math.copysign(math.log1p(abs(excess)), excess)


@inlined
def size_of(checking: Any, entry: Any) -> float:
    """The objective's part is worked out afresh, because the list's limit falls as the search goes on."""
    return float(entry.size + objective_energy(checking, entry.score))


@inlined
def hand_over(source: Frontier, learner: Learner, row: int) -> bool:
    """Record a candidate, and pay for it if its class is new. Say whether its row now awaits the verdict."""
    checking, open_points = source.checking[0], source.open_points
    if not record(source.candidates, learner.run_state[0], open_points.points[row]):
        return False
    if not checking.can_fail:
        source.expansion[0].reward += 1
        return False
    source.expansion[0].reward += chance_to_pass(learner.weights, open_points.features[row])
    source.awaiting[checking.awaited] = row
    checking.awaited += 1
    return True


@inlined
def take_verdicts(source: Frontier, learner: Learner, verdicts: NDArray[np.bool_]) -> None:
    """Learn from the verdicts on the rows that have waited longest, and add those to the open points."""
    checking, open_points = source.checking[0], source.open_points
    judged = min(len(verdicts), checking.awaited)
    for number in range(judged):
        row = source.awaiting[number]
        entry, features = open_points.entries[row], open_points.features[row]
        error = verdicts[number] - chance_to_pass(learner.weights, features)
        for i in range(len(features) if checking.rate else 0):
            # AdaGrad (Duchi, Hazan and Singer, 2011): a rare feature, such as one block's values, learns fastest.
            source.squared_errors[features[i]] += error * error
            step = checking.rate * error / math.sqrt(1 + source.squared_errors[features[i]])
            learner.weights[VALUE_WEIGHTS + features[i]] += step
        features[VERDICT] = own_weight(VERDICT, PASSED if verdicts[number] else FAILED)
        entry.size += 0.0 if verdicts[number] else _FAILED_CHECK
        size = size_of(checking, entry)
        push(open_points, row, value_of(learner, features, size), learner.learning[0].slope * size)
    checking.awaited -= judged
    for number in range(checking.awaited):
        source.awaiting[number] = source.awaiting[judged + number]
