"""`branewalk.train`, `plan`, `evaluate` and `environment`: learning in episodes."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from branewalk.agents.episodes import passive, planning
from branewalk.agents.episodes.choosing import new_episode_runner
from branewalk.agents.episodes.linear import DeltaRule, RecursiveLeastSquares
from branewalk.agents.episodes.runners import given_or, split_values
from branewalk.agents.episodes.setup import EpisodicTask
from branewalk.agents.episodes.solutions import Solution
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import UNLIMITED, Budget
from branewalk.api.loading import load
from branewalk.api.results import Result
from branewalk.landscape.arrays import GridPoint, Integers, Reals
from branewalk.landscape.definition import Landscape
from branewalk.landscape.episodes import REWARDS
from branewalk.landscape.errors import InputError, unknown, whole_number
from branewalk.landscape.mdp.toy_tables import from_gymnasium
from branewalk.landscape.mdp.transitions import Transitions

if TYPE_CHECKING:
    import gymnasium

    from branewalk.landscape.mdp.environment import LandscapeEnvironment

Problem: TypeAlias = "Landscape | str | os.PathLike[str] | gymnasium.Env[Any, Any]"
Policy: TypeAlias = Solution | Mapping[GridPoint, str] | Callable[[GridPoint], str]

_RULES = (*REWARDS, "pitfall_ends", "discount", "step_limit", "random_starts")
_SCHEDULE = ("seed", "learning_rate", "rate_decay")
_EXPLORING = ("exploration", "epsilon", "epsilon_decay", "temperature", "optimism", "tries")
_PLANNERS = {"value-iteration": planning.value_iteration, "policy-iteration": planning.policy_iteration}
_TABULAR = {
    "direct": passive.direct_estimation,
    "td": passive.temporal_difference,
    "adp": passive.adaptive_dynamic_programming,
}
_LINEAR = ("delta-rule", "least-squares")
_WORK_A_ROUND = 50_000_000  # Ctrl-C and the clock are heard between rounds
_MOST_FEATURES = 2_000
_DELTA_RULE_DECAY = 1_000


def train(
    problem: Problem, agent: str = "sarsa", *, episodes: int | None = None, **settings: Any
) -> Solution:
    """Train an agent on a landscape, or on a Gymnasium environment that has a transition table.

    The budget is `episodes`, `steps` or `seconds`; with none it grows with the number of states.
    """
    checked = _settings(settings, ("steps", "seconds", *_RULES, *_SCHEDULE, *_EXPLORING), agent)
    count = 0 if episodes is None else whole_number(episodes, "episodes", 1, UNLIMITED)
    checked = replace(checked, moves="episodes").resolved(has_episodes=True)
    task = EpisodicTask(_problem(problem), checked)
    if np.isinf(task.rewards[0]):
        raise InputError(f"in {task.name} some states lack an action or bar it, which only `plan` allows")
    runner = new_episode_runner(task, checked, [None], count)
    budget = Budget(checked.steps, checked.seconds)
    effort = UNLIMITED if count or budget.is_given else runner.effort
    while runner.work < effort and not runner.is_done(0):
        steps, work = runner.run(0, budget.steps_left, min(_WORK_A_ROUND, effort - runner.work))
        runner.take_candidates(0)
        budget.steps, runner.work = budget.steps + steps, runner.work + work
        if budget.spent():
            break
    points, worth = runner.learned()
    return Solution(runner.task, points, worth, worth.argmax(axis=1), budget.steps, runner.curve)


def plan(problem: Problem, method: str = "value-iteration", **rules: Any) -> Solution:
    """The exact values and best policy of a small landscape, by `value-iteration` or `policy-iteration`."""
    if method not in _PLANNERS:
        raise unknown("method", method, _PLANNERS)
    task = EpisodicTask(_problem(problem), _settings(rules, _RULES))
    table = task.table
    worth, policy = _PLANNERS[method](table)
    points = np.array(table.points, dtype=np.int64)
    return Solution(task, points[table.live], worth[table.live], policy[table.live])


def evaluate(
    problem: Problem,
    policy: Policy,
    method: str = "exact",
    *,
    trials: int = 300_000,
    features: Callable[[GridPoint], Sequence[float]] | None = None,
    **settings: Any,
) -> dict[GridPoint, float]:
    """The values of a given policy on a small landscape: `exact`, or learned from `trials`.

    The learners `direct`, `td` and `adp` keep a table. `delta-rule` and `least-squares` fit a linear function
    of `features(point)`, by default 1 and the coordinates. Trials begin at random, unless told not to.
    """
    if method not in (methods := ["exact", *_TABULAR, *_LINEAR]):
        raise unknown("method", method, methods)
    if features is not None and method not in _LINEAR:
        raise InputError(f"features are for the methods {' and '.join(_LINEAR)}, not for {method}")
    allowed = (*_RULES, *(_SCHEDULE if method in ("direct", "td", "delta-rule") else ["seed"]))
    checked = _settings({"random_starts": True} | settings, allowed)
    trials = whole_number(trials, "trials", 1, UNLIMITED)
    whole = EpisodicTask(_problem(problem), checked).table
    table = whole.under(_choices(whole, policy))
    if method == "exact":
        values = planning.policy_values(planning.table_model(table), table.discount, table.points.__getitem__)
    elif method in _TABULAR:
        values = _TABULAR[method](table, checked, trials)
    else:
        values = _fit(table, checked, trials, features, method)
    known = np.flatnonzero(table.live & ~np.isnan(values))
    return {table.points[state]: float(values[state]) for state in known}


def environment(landscape: Landscape | str | os.PathLike[str], **rules: Any) -> "LandscapeEnvironment":
    """A landscape as a Gymnasium environment. `rules` change its rewards, step limit and so on."""
    from gymnasium.envs.registration import EnvSpec

    from branewalk.landscape.mdp.environment import LandscapeEnvironment
    from branewalk.landscape.mdp.process import DecisionProcess

    loaded = load(landscape)
    task = EpisodicTask(loaded, _settings(rules, _RULES))
    assert isinstance(task.world, DecisionProcess)
    made = LandscapeEnvironment(task.world, task.start_drawer())
    made.spec = EnvSpec("branewalk/Landscape-v0", lambda: environment(loaded, **rules))  # type: ignore[arg-type]
    return made


def solution_of(result: Result, settings: Settings) -> Solution:
    """What a search in episodes has learned."""
    task = EpisodicTask(result.landscape, settings)
    points, worth = split_values(task, result.values["episodes"])
    return Solution(task, points, worth, worth.argmax(axis=1), result.steps)


def _settings(given: Mapping[str, Any], allowed: Sequence[str], agent: str = "sarsa") -> Settings:
    for name in given:
        if name not in allowed:
            raise unknown("setting", name, allowed)
    return Settings(agent=agent, **given)


def _problem(problem: Problem) -> Landscape | Transitions:
    return load(problem) if isinstance(problem, (Landscape, str, os.PathLike)) else from_gymnasium(problem)


def _choices(table: Transitions, policy: Policy) -> Integers:
    named = policy.policy if isinstance(policy, Solution) else policy
    if not isinstance(named, Mapping) and not callable(named):
        raise InputError(f"a policy is a mapping or a function from points to actions' names, not {policy!r}")
    index, choices = {name: n for n, name in enumerate(table.actions)}, np.zeros(len(table.points), np.int64)
    for state in np.flatnonzero(table.live):
        point = table.points[state]
        action = named.get(point) if isinstance(named, Mapping) else named(point)
        if action is None:
            raise InputError(f"the policy has no action for the point {point}")
        if str(action) not in index:
            raise unknown("action", action, index)
        choices[state] = index[str(action)]
        if np.isinf(table.outcomes["reward"][table.first[state * len(index) + choices[state]]]):
            raise InputError(f"the policy takes the barred action {action} at the point {point}")
    return choices


def _fit(
    table: Transitions,
    settings: Settings,
    trials: int,
    features: Callable[[GridPoint], Sequence[float]] | None,
    method: str,
) -> Reals:
    live = [table.points[state] for state in np.flatnonzero(table.live)]
    rows = [np.asarray(features(point) if features else (1, *point), dtype=np.float64) for point in live]
    if any(row.shape != (rows[0].size,) or not np.isfinite(row).all() for row in rows):
        raise InputError("features must give the same number of finite numbers at every point")
    size = whole_number(rows[0].size, "the number of features", 1, _MOST_FEATURES)
    matrix = np.zeros((len(table.points), size))
    matrix[table.live] = rows
    rule: DeltaRule | RecursiveLeastSquares = RecursiveLeastSquares(size)
    if method == "delta-rule":
        # Up to this rate no sample is overshot.
        safe_rate = 1 / ((matrix**2).sum(axis=1).max() or 1)
        decay = _DELTA_RULE_DECAY if settings.learning_rate is None else 0
        rule = DeltaRule(
            size, given_or(settings.learning_rate, safe_rate / 2), given_or(settings.rate_decay, decay)
        )
    else:
        # The fit does not depend on the features' units, but the rounding would.
        matrix /= np.where(matrix.any(axis=0), np.abs(matrix).max(axis=0), 1)
    with np.errstate(invalid="ignore", over="ignore"):
        values = passive.linear_fit(table, settings, trials, matrix, rule)
    if not np.isfinite(values).all():
        raise InputError("the weights diverged; lower the learning_rate, or scale the features down")
    return values
