"""The one loop. A move source offers options, values score them, a policy chooses, an update rule learns.

A move source is a named tuple of arrays with two compiled functions, registered by `move_source`:

- `offer(source, learner)` writes the options' features and sizes, and returns how many there are. It may
  return 0, and is then asked again. It sets `run_state.continues`, which is false at the start of an episode.
- `take(source, learner, choice)` makes the move, and returns its reward and whether it is terminal.

Either adds what it spends to `run_state.steps` and `run_state.work`, and may end the call by setting
`run_state.status`.
"""

import math
from collections.abc import Callable
from typing import Any

from numba.extending import overload

from branewalk.agents.td.learner import Q_LEARNING, SOFT_Q, Learner, has_budget
from branewalk.agents.td.policies import choose
from branewalk.agents.td.rules import q_learning, sarsa, soft_q, temporal_difference_target
from branewalk.agents.td.values import move_towards, value_of
from branewalk.landscape.jit.decorators import INLINED_OPTIONS, inlined

_LARGEST_EXPONENT = 700.0  # that a float can bear


def offer(source: Any, learner: Learner) -> int:
    raise TypeError("only compiled code can ask a move source")


def take(source: Any, learner: Learner, choice: int) -> tuple[float, bool]:
    raise TypeError("only compiled code can ask a move source")


def move_source(kind: type, its_offer: Any, its_take: Any) -> None:
    """Let `run` be compiled for sources of this kind."""

    def register(stub: Callable[..., Any], function: Any) -> None:
        def pick(*arguments: Any) -> Any:
            return function.py_func if arguments[0].instance_class is kind else None

        overload(stub, jit_options=INLINED_OPTIONS, strict=False)(pick)

    kind.compiled_methods = its_offer, its_take  # type: ignore[attr-defined]  # for the key of the cache
    register(offer, its_offer)
    register(take, its_take)


@inlined
def run(source: Any, learner: Learner) -> None:
    """Run until `run_state.last_step` or `run_state.last_work`. Call it as `compiled(run, source, learner)`."""
    run_state = learner.run_state[0]
    learns = learner.learning[0].rate > 0 or len(learner.visits) > 0
    while has_budget(run_state):
        count = offer(source, learner)
        if count == 0:
            continue
        for option in range(count):
            learner.values[option] = value_of(learner, learner.features[option], learner.sizes[option])
        choice = choose(learner, count)
        if learns:
            if run_state.continues:
                _learn(learner, count, choice)
            run_state.taken_size = learner.sizes[choice]
            for i in range(len(learner.taken_features)):
                learner.taken_features[i] = learner.features[choice, i]
        run_state.reward, terminal = take(source, learner, choice)
        if learns and terminal:
            _learn(learner, 0, choice)


@inlined
def _learn(learner: Learner, count: int, choice: int) -> None:
    """Update the option that was taken last, after which `count` options are on offer."""
    learning, next_values, reward = learner.learning[0], learner.values[:count], learner.run_state[0].reward
    if learning.logarithmic:
        following = _target(learning.rule, 0.0, 1.0, next_values, choice) if count else -math.inf
        following = math.exp(min(following, _LARGEST_EXPONENT))
        target = math.log(max(temporal_difference_target(reward, learning.discount, following), 0.0))
    else:
        target = _target(learning.rule, reward, learning.discount, next_values, choice) if count else reward
    move_towards(learner, learner.taken_features, learner.run_state[0].taken_size, target)


@inlined
def _target(rule: int, reward: float, discount: float, next_values: Any, choice: int) -> float:
    if rule == Q_LEARNING:
        return q_learning(reward, discount, next_values)
    if rule == SOFT_Q:
        return soft_q(reward, discount, next_values)
    return sarsa(reward, discount, next_values, choice)
