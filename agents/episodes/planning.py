"""Exact answers from a transition table: value iteration, policy iteration and a policy's own values."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.errors import InputError
from branewalk.landscape.mdp.transitions import Transitions

_PRECISION = 1e-13
_MOST_SWEEPS = 100_000


class Model(NamedTuple):
    """For each pair: the mean reward, the chance of going on from each state, and the chance of ending."""

    rewards: Reals
    onward: Any
    ending: Reals

    def backup(self, values: Reals, discount: float) -> Reals:
        """`Q(s, a) = r + γ Σ P(s'|s, a) U(s')` (Bellman, 1957)."""
        return np.asarray(self.rewards + discount * (self.onward @ values))

    def rows(self, pairs: Integers) -> "Model":
        return Model(self.rewards[pairs], self.onward[pairs], self.ending[pairs])


def model_of(rows: Integers, outcomes: Any, pairs: int, states: int) -> Model:
    chance, goes_on = outcomes["chance"], ~outcomes["terminated"]
    entries = chance[goes_on], (rows[goes_on], outcomes["following"][goes_on])
    return Model(
        np.asarray(np.bincount(rows, chance * outcomes["reward"], pairs), dtype=np.float64),
        sparse.csr_array(entries, shape=(pairs, states)),
        np.asarray(np.bincount(rows, chance * ~goes_on, pairs), dtype=np.float64),
    )


def table_model(table: Transitions) -> Model:
    return model_of(table.pairs, table.outcomes, len(table.first) - 1, len(table.points))


def value_iteration(table: Transitions) -> Reals:
    """The best action values, a row for each state."""
    model, actions = table_model(table), len(table.actions)
    if table.discount == 1:
        # From the values of a policy that ends its episodes, the sweeps rise to the best such policy's.
        values = _values_of(table, model, _ending_policy(model, table.points.__getitem__))
    else:
        values = np.zeros(len(table.points))
    for _ in range(_MOST_SWEEPS + len(values)):
        worth = model.backup(values, table.discount).reshape(-1, actions)
        before, values = values, _row_maxima(worth)
        if np.abs(values - before).max() <= _PRECISION * np.abs(values).max():
            return worth
    raise InputError(
        f"the values of {table.name} do not settle with discount {table.discount}. "
        "Lower the discount, or use policy iteration."
    )


def policy_iteration(table: Transitions) -> Reals:
    """The same answer, by solving for a policy's values and improving the policy in turn (Howard, 1960)."""
    model, states = table_model(table), np.arange(len(table.points))
    policy = _ending_policy(model, table.points.__getitem__ if table.discount == 1 else None)
    while True:
        values = _values_of(table, model, policy)
        worth = model.backup(values, table.discount).reshape(len(states), -1)
        # Ties keep their action, or rounding could swap them for ever.
        better = _row_maxima(worth) > worth[states, policy] + 100 * _PRECISION * np.abs(worth).max()
        if not better.any():
            return worth
        policy = np.where(better, worth.argmax(axis=1), policy)


def best_policy(table: Transitions, worth: Reals) -> Integers:
    """Among equally good actions, one that leads towards an end, since circling may cost nothing."""
    is_best = worth >= _row_maxima(worth)[:, None] - 1000 * _PRECISION * np.abs(worth).max()
    return _ending_policy(table_model(table), None, is_best)


def policy_values(model: Model, discount: float, point: Callable[[int], Any]) -> Reals:
    """Solve `U = r + γ P U`, for a model with one action in each state."""
    if discount == 1:
        _ending_policy(model, point)
    system = sparse.eye_array(len(model.rewards)) - discount * model.onward
    return np.atleast_1d(spsolve(system.tocsc(), model.rewards))


def _values_of(table: Transitions, model: Model, policy: Integers) -> Reals:
    chosen = model.rows(np.arange(len(policy)) * len(table.actions) + policy)
    return policy_values(chosen, table.discount, table.points.__getitem__)


def _row_maxima(table: Reals) -> Reals:
    """numpy's own maximum is slow along short rows."""
    return np.asarray(np.maximum.reduce(np.ascontiguousarray(table.T)))


def _ending_policy(
    model: Model, point: Callable[[int], Any] | None, allowed: NDArray[np.bool_] | None = None
) -> Integers:
    """In each state an action that may bring an end nearer. Given `point`, a state with none is refused."""
    states = model.onward.shape[1]
    actions = len(model.rewards) // states
    usable = np.ones(states * actions, dtype=np.bool_) if allowed is None else allowed.ravel()
    pairs, following = model.onward.nonzero()
    pairs, following = pairs[usable[pairs]], following[usable[pairs]]
    ends = ((model.ending > 0) | (np.diff(model.onward.indptr) == 0)) & usable
    places = following.astype(np.int32), (pairs // actions).astype(np.int32)
    backwards = sparse.csr_array((np.ones(len(pairs)), places), shape=(states, states))
    sources = np.unique(np.flatnonzero(ends) // actions)
    distance = dijkstra(backwards, indices=sources, unweighted=True, min_only=True)
    if point and np.isinf(distance).any():
        raise InputError(
            f"an episode can go on for ever from the point {list(point(int(distance.argmax())))}, so it "
            "has no value with discount 1. Set a discount below 1."
        )
    progress = ends.astype(np.float64) * 2 + usable
    nearer = distance[following] < distance[pairs // actions]
    np.add.at(
        progress,
        pairs[nearer],
        np.asarray(model.onward[pairs[nearer], following[nearer]]) if nearer.any() else 0,
    )
    return np.asarray(progress.reshape(states, actions).argmax(axis=1))
