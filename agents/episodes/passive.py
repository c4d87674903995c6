"""Passive learners: each estimates the values of a fixed policy from trials.

They take a table with one action in each state, as `Transitions.under` gives, and return a value for each
state, which is NaN where no trial came.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from branewalk.agents.episodes.adp import Counts
from branewalk.agents.episodes.linear import DeltaRule, RecursiveLeastSquares
from branewalk.agents.episodes.planning import policy_values
from branewalk.agents.episodes.runners import LOG_ROWS, TabularRunner, given_or
from branewalk.agents.episodes.setup import EpisodicTask
from branewalk.agents.episodes.source import LOG
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import UNLIMITED
from branewalk.agents.td.learner import Learner, new_learner
from branewalk.agents.td.rules import temporal_difference_target
from branewalk.agents.td.values import move_towards
from branewalk.landscape.arrays import Reals
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.mdp.transitions import Transitions


class _Recorder(TabularRunner):
    _log_rows = LOG_ROWS


def temporal_difference(table: Transitions, settings: Settings, trials: int) -> Reals:
    """TD(0), `U(s) += α (r + γ U(s') − U(s))`. With one action to choose from, that is what SARSA does."""
    task = EpisodicTask(table, Settings())
    if settings.learning_rate is None and settings.rate_decay is None:
        settings = replace(settings, rate_decay=task.horizon)
    runner = TabularRunner(task, settings, [None], trials)
    for _ in _rounds(runner):
        pass
    return np.where(runner.sources[0].states.departures > 0, runner.learners[0].weights.astype(float), np.nan)


def direct_estimation(table: Transitions, settings: Settings, trials: int) -> Reals:
    """`U(s) += α (return from s − U(s))`. The default rate 1/n makes it the mean return."""
    rate, decay = given_or(settings.learning_rate, 1.0), 1.0 if settings.learning_rate is None else 0.0
    schedule = {"rate": rate, "rate_decay": given_or(settings.rate_decay, decay)}
    learner = new_learner(np.random.SeedSequence(0), len(table.points), 1, 1, **schedule)
    visited = np.zeros(len(table.points), dtype=np.bool_)
    for log in whole_trials(table, settings, trials):
        compiled(_estimate_directly, learner, log, 1.0)(learner, log, float(table.discount))
        visited[log["pair"]] = True
    return np.where(visited, learner.weights.astype(float), np.nan)


def adaptive_dynamic_programming(table: Transitions, settings: Settings, trials: int) -> Reals:
    """Estimate the chances and rewards from counts, then solve for the values."""
    counts, born = Counts(len(table.points)), np.zeros(len(table.points), dtype=np.int64)
    for log in whole_trials(table, settings, trials):
        counts.add(log, born, 1)
    left, _, states, model = counts.estimate(1)
    model = model._replace(onward=model.onward[:, np.searchsorted(states, left)])
    values = np.full(len(table.points), np.nan)
    values[left] = policy_values(model, table.discount, lambda row: table.points[left[row]])
    return values


def linear_fit(
    table: Transitions,
    settings: Settings,
    trials: int,
    features: Reals,
    rule: DeltaRule | RecursiveLeastSquares,
) -> Reals:
    """Fit `θ·x(s)` to the returns. `features` has a row for each state."""
    for log in whole_trials(table, settings, trials):
        returns, values = np.empty(len(log)), features @ rule.weights
        compiled(_returns, log, 1.0, values, returns)(log, float(table.discount), values, returns)
        rule.learn(features, log["pair"].astype(np.int64), returns)
    return features @ rule.weights


def whole_trials(table: Transitions, settings: Settings, trials: int) -> Iterator[Any]:
    """The steps of the trials, in pieces that each end where a trial does."""
    runner = _Recorder(EpisodicTask(table, Settings()), replace(settings, agent="random"), [None], trials)
    source, unfinished = runner.sources[0], np.zeros(0, dtype=LOG)
    for _ in _rounds(runner):
        log = np.concatenate([unfinished, source.log[: source.state[0]["logged"]]], dtype=LOG)
        source.state["logged"] = 0
        end = 1 + np.flatnonzero(log["terminated"] | log["truncated"]).max(initial=-1)
        unfinished = log[end:]
        yield log[:end]


def _rounds(runner: TabularRunner) -> Iterator[None]:
    """Short at first, so that the estimates on which truncated trials lean are soon renewed."""
    steps = 64
    while not runner.is_done(0):
        runner.run(0, steps, UNLIMITED)
        runner.take_candidates(0)
        steps = min(steps + steps // 8, LOG_ROWS)
        yield


@inlined
def _return_from(entry: Any, later_return: float, discount: float, values: Any) -> float:
    """A terminal state has no next value. A trial that was only cut off goes on with the present estimate."""
    following = 0.0 if entry.terminated else values[entry.following] if entry.truncated else later_return
    return temporal_difference_target(entry.reward, discount, following)


@inlined
def _returns(log: Any, discount: float, values: Reals, returns: Reals) -> None:
    later = 0.0
    for n in range(len(log) - 1, -1, -1):
        returns[n] = later = _return_from(log[n], later, discount, values)


@inlined
def _estimate_directly(learner: Learner, log: Any, discount: float) -> None:
    first = 0
    for last in range(len(log)):
        if log[last].terminated or log[last].truncated:
            later = 0.0
            for n in range(last, first - 1, -1):
                later = _return_from(log[n], later, discount, learner.weights)
                learner.features[0, 0] = log[n].pair
                move_towards(learner, learner.features[0], 0.0, later)
            first = last + 1
