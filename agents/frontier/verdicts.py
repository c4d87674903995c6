"""Handing candidates to the exact check, and learning from its verdicts.

A verdict comes at the end of the round, and costs far more than an evaluation. So a logistic regression on a
candidate's features predicts it. The prediction is the reward, and unlikely candidates wait for the check.
Where compiled code decides every condition by itself, none of this is needed.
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

FAILED_CHECK = math.log(2)  # the energy of one more condition, with a violation of 1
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
    return float(entry.size + entry.doubt + objective_energy(checking, entry.score))


@inlined
def doubt_of(chance: float) -> float:
    """What a waiting candidate's size gains, so that it is taken about when checking it is worth the work."""
    return FAILED_CHECK * (1 - chance) - 0.5 * math.log(chance + 1e-9)


@inlined
def hand_over(source: Frontier, run_state: Any, row: int) -> tuple[bool, bool]:
    """Record a candidate. Say whether its class is new, and whether its row now awaits the verdict."""
    checking, entry = source.checking[0], source.open_points.entries[row]
    entry.unchecked, entry.doubt = False, 0.0
    is_new = record(source.candidates, run_state, source.open_points.points[row])
    checking.work += is_new * checking.work_a_check
    if is_new and checking.can_fail:
        source.awaiting[checking.awaited] = row
        checking.awaited += 1
    return is_new, is_new and checking.can_fail


@inlined
def take_verdicts(source: Frontier, learner: Learner, verdicts: NDArray[np.bool_]) -> None:
    """Learn from the verdicts on the waiting rows, and add those to the open points."""
    checking, open_points = source.checking[0], source.open_points
    for number in range(min(len(verdicts), checking.awaited)):
        row = source.awaiting[number]
        entry, features = open_points.entries[row], open_points.features[row]
        error = verdicts[number] - chance_to_pass(learner.weights, features)
        for i in range(len(features) if checking.rate else 0):
            # AdaGrad (Duchi, Hazan and Singer, 2011): a rare feature, such as one block's values, learns fastest.
            source.squared_errors[features[i]] += error * error
            step = checking.rate * error / math.sqrt(1 + source.squared_errors[features[i]])
            learner.weights[VALUE_WEIGHTS + features[i]] += step
        features[VERDICT] = own_weight(VERDICT, PASSED if verdicts[number] else FAILED)
        entry.size += 0.0 if verdicts[number] else FAILED_CHECK
        size = size_of(checking, entry)
        push(open_points, row, value_of(learner, features, size), learner.learning[0].slope * size)
    checking.awaited = 0
