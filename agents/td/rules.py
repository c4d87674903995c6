"""Update rules: the value that the last option's estimate should move towards."""

from branewalk.agents.td.learner import Q_LEARNING, Learner
from branewalk.agents.td.policies import best_option
from branewalk.landscape.jit.decorators import inlined


@inlined
def temporal_difference_target(reward: float, discount: float, next_value: float) -> float:
    """`r + γ v'` (Sutton, 1988). The rules differ only in which next value they take."""
    return reward + discount * next_value


@inlined
def update_target(learner: Learner, reward: float, count: int, choice: int) -> float:
    """SARSA (Rummery and Niranjan, 1994) takes the option really chosen, Q-learning (Watkins, 1989) the best."""
    run_state = learner.run_state[0]
    following = best_option(learner, count) if run_state.rule == Q_LEARNING else choice
    return temporal_difference_target(reward, run_state.discount, learner.values[following])
