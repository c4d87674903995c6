"""Adaptive dynamic programming: estimate the transitions from counts, and plan on the estimate."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.episodes.planning import Model, model_of
from branewalk.agents.td.learner import OPTIMISTIC, Learner
from branewalk.landscape.arrays import Integers

_MOST_OUTCOMES = 2**21  # past this, the older half is forgotten, which bounds memory
_MOST_SWEEPS = 500  # the next plan goes on from these values, so one need not converge
_WORK_A_PLAN, _WORK_AN_OUTCOME, _WORK_A_SWEEP = 400_000, 250, 15_000  # roughly their nanoseconds


class Counts:
    """How often each (pair, next state, terminated) was seen, and what it earned in all."""

    def __init__(self, states: int) -> None:
        self._states = states
        self._keys: Integers = np.zeros(0, dtype=np.int64)
        self._seen: NDArray[Any] = np.zeros(0)
        self._earned: NDArray[Any] = np.zeros(0)
        self._latest: Integers = np.zeros(0, dtype=np.int64)

    def __len__(self) -> int:
        return len(self._keys)

    def add(self, log: Any, born: Integers, actions: int) -> None:
        """Count the logged steps. What was seen before a row went to another point is dropped."""
        new = (log["pair"].astype(np.int64) * self._states + log["following"]) * 2 + log["terminated"]
        keys, steps = np.concatenate([self._keys, new]), np.concatenate([self._latest, log["step"]])
        pairs, following = np.divmod(keys // 2, self._states)
        valid = (steps >= born[pairs // actions]) & ((steps >= born[following]) | (keys % 2 == 1))
        if len(self._keys) > _MOST_OUTCOMES:
            valid &= steps >= np.median(self._latest)
        self._keys, places = np.unique(keys[valid], return_inverse=True)
        self._seen = np.bincount(places, np.concatenate([self._seen, np.ones(len(log))])[valid])
        self._earned = np.bincount(places, np.concatenate([self._earned, log["reward"]])[valid])
        self._latest = np.zeros(len(self._keys), dtype=np.int64)
        np.maximum.at(self._latest, places, steps[valid])

    def estimate(self, actions: int) -> tuple[Integers, NDArray[Any], Integers, Model]:
        """The pairs tried, how often each, the states met, and a model with a row and a column for those."""
        pairs, following = np.divmod(self._keys // 2, self._states)
        tried, rows = np.unique(pairs, return_inverse=True)
        states = np.union1d(tried // actions, following)
        times = np.bincount(rows, self._seen)
        outcomes = {
            "chance": self._seen / times[rows],
            "following": np.searchsorted(states, following),
            "reward": self._earned / self._seen,
            "terminated": self._keys % 2 == 1,
        }
        return tried, times, states, model_of(rows, outcomes, len(tried), len(states))


def replan(counts: Counts, learner: Learner) -> int:
    """Write the planned values into the learner, and return the work that took.

    Under optimistic exploration this solves `U(s) = max_a f(r + γ Σ P U(s'), N(s, a))`, where `f(u, n)` is
    `optimism` for `n < tries` (Russell and Norvig). Otherwise an untried action counts as 0.
    """
    if not len(counts):
        return 0
    exploration, actions = learner.exploration[0], len(learner.features)
    hope, tries = (
        (exploration["optimism"], exploration["tries"]) if exploration["policy"] == OPTIMISTIC else (0.0, 1)
    )
    pairs, times, states, model = counts.estimate(actions)
    owners = np.searchsorted(states, pairs // actions)
    known = times >= tries
    floor = np.where(np.bincount(owners, known, len(states)) < actions, hope, -np.inf)
    values = learner.weights[pairs].astype(np.float64)
    sweeps, tolerance = 0, 1e-6 * np.abs(model.rewards).max()
    while sweeps < _MOST_SWEEPS:
        best = floor.copy()
        np.maximum.at(best, owners, np.where(known, values, hope))
        before, values, sweeps = values, model.backup(best, learner.learning[0]["discount"]), sweeps + 1
        if np.abs(values - before).max() <= tolerance:
            break
    learner.weights[pairs] = values
    if len(learner.visits):
        # A pair whose counts were dropped is to be tried again.
        learner.visits.reshape(-1, actions)[states] = 0
        learner.visits[pairs] = times
    return _WORK_A_PLAN + _WORK_AN_OUTCOME * len(counts) + sweeps * (_WORK_A_SWEEP + 10 * len(counts))
