"""Exact answers from a transition table: value iteration, policy iteration and a policy's own values."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import splu

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.errors import InputError
from branewalk.landscape.mdp.transitions import Transitions

_PRECISION = 1e-14  # some tens of times a float's own, for the rounding in a linear solve
_MOST_STEPS = 10**8  # a value's relative error grows with this, to about one part in a million
_SWEEPS = 1000  # past which a few linear solves are quicker


class Plan(NamedTuple):
    """For each state, the best value of each action, and the action to take."""

    worth: Reals
    policy: Integers


class Model(NamedTuple):
    """For each pair: the mean reward, the chance of going on from each state, and the chance of ending.

    A barred action has the reward -inf.
    """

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


def value_iteration(table: Transitions) -> Plan:
    """Sweep the Bellman equation until the values settle, then make them exact as `policy_iteration` does."""
    model = _choices_of(table)
    policy = _first_policy(table, model)
    values = np.zeros(len(policy))
    if table.discount == 1:
        # From the values of a policy that ends its episodes, the sweeps rise to the best such policy's.
        values = _solve(_under(model, policy), 1, table.points.__getitem__).values
    for _ in range(_SWEEPS):
        worth = model.backup(values, table.discount).reshape(len(values), -1)
        before, values = values, _row_maxima(worth)
        if np.abs(values - before).max() <= _PRECISION * np.abs(values).max():
            break
    greedy = _ending_policy(model, None, worth >= values[:, None] - _PRECISION * np.abs(values)[:, None])
    if table.discount < 1 or np.isfinite(_distances(_under(model, greedy))[0]).all():
        policy = greedy
    return _improve(table, model, policy)


def policy_iteration(table: Transitions) -> Plan:
    """Solve for a policy's values and improve the policy, in turn, until it stays (Howard, 1960)."""
    model = _choices_of(table)
    return _improve(table, model, _first_policy(table, model))


def policy_values(model: Model, discount: float, point: Callable[[int], Any]) -> Reals:
    """Solve `U = r + γ P U`, for a model with one action in each state."""
    if discount == 1:
        goes_on = sparse.diags_array((~_idle_actions(model)).astype(np.float64))
        model = model._replace(onward=sparse.csr_array(goes_on @ model.onward))
    return _solve(model, discount, point).precise(point).values


class _Solved(NamedTuple):
    """For each state: a policy's value, the same sum over the rewards' sizes, and the discounted steps."""

    values: Reals
    sizes: Reals
    steps: Reals

    def precise(self, point: Callable[[int], Any]) -> "_Solved":
        if (is_lost := ~((self.steps > 0) & (self.steps < _MOST_STEPS))).any():
            raise InputError(
                f"from the point {list(point(int(is_lost.argmax())))}, rewards count for more than "
                f"{_MOST_STEPS:,} steps, so rounding would spoil the values. Lower the discount."
            )
        return self


def _solve(model: Model, discount: float, point: Callable[[int], Any]) -> _Solved:
    if discount == 1:
        _ending_policy(model, point)
    system = sparse.eye_array(len(model.rewards)) - discount * model.onward
    try:
        # Without swapping rows, a huge reward in one state cannot spoil the states that never meet it.
        factors = splu(system.tocsc(), diag_pivot_thresh=0)
    except RuntimeError:
        raise InputError(
            "an episode ends too rarely for its value to be computed. Lower the discount."
        ) from None
    sides = np.column_stack([model.rewards, np.abs(model.rewards), np.ones(len(model.rewards))])
    return _Solved(*factors.solve(sides).T)


def _improve(table: Transitions, model: Model, policy: Integers) -> Plan:
    states, point, tried = np.arange(len(policy)), table.points.__getitem__, set()
    while hash(policy.tobytes()) not in tried:
        tried.add(hash(policy.tobytes()))
        solved = _solve(_under(model, policy), table.discount, point)
        worth = model.backup(solved.values, table.discount).reshape(len(states), -1)
        # Each action value is uncertain by the rounding of its own terms, whatever other states hold.
        sizes = np.nan_to_num(np.abs(model.rewards), posinf=0) + table.discount * (
            model.onward @ solved.sizes
        )
        doubt = _PRECISION * sizes.reshape(worth.shape)
        at_least, at_most = worth - doubt, worth + doubt
        policy = np.where(_row_maxima(at_least) > at_most[states, policy], at_least.argmax(axis=1), policy)
    solved.precise(point)
    # Among equally good actions take one that leads towards an end, since circling may cost nothing.
    is_best = at_most >= _row_maxima(at_least)[:, None]
    actions = len(table.actions)
    if table.discount < 1:
        return Plan(worth, _ending_policy(model, None, is_best))
    own = table_model(table)
    distances, _ = _distances(own, is_best[:, :actions])
    is_best[np.isfinite(distances), actions] = False
    policy = _ending_policy(model, None, is_best)
    idle = _idle_actions(own).reshape(len(states), actions).argmax(axis=1)
    return Plan(worth[:, :actions], np.where(policy == actions, idle, policy))


def _choices_of(table: Transitions) -> Model:
    """With discount 1 there is one more action: to stop, wherever the agent could idle for ever for nothing."""
    model, states = table_model(table), len(table.points)
    if table.discount < 1:
        return model
    can_idle = _idle_actions(model).reshape(states, -1).any(axis=1)
    stopping = Model(np.where(can_idle, 0, -np.inf), sparse.csr_array((states, states)), np.ones(states))
    both = Model(
        np.concatenate([model.rewards, stopping.rewards]),
        sparse.vstack([model.onward, stopping.onward], format="csr"),
        np.concatenate([model.ending, stopping.ending]),
    )
    pairs = np.arange(len(model.rewards)).reshape(states, -1)
    return both.rows(np.column_stack([pairs, pairs.size + np.arange(states)]).ravel())


def _idle_actions(model: Model) -> NDArray[np.bool_]:
    """The pairs that earn nothing, and lead only to states that have such an action again."""
    is_idle, states = model.rewards == 0, model.onward.shape[1]
    while True:
        cannot_idle = ~is_idle.reshape(states, -1).any(axis=1)
        before, is_idle = is_idle, is_idle & (model.onward @ cannot_idle.astype(np.float64) == 0)
        if (before == is_idle).all():
            return np.asarray(is_idle)


def _first_policy(table: Transitions, model: Model) -> Integers:
    point = table.points.__getitem__ if table.discount == 1 else None
    return _ending_policy(model, point, np.isfinite(model.rewards))


def _under(model: Model, policy: Integers) -> Model:
    return model.rows(np.arange(len(policy)) * (len(model.rewards) // len(policy)) + policy)


def _row_maxima(table: Reals) -> Reals:
    """numpy's own maximum is slow along short rows."""
    return np.asarray(np.maximum.reduce(np.ascontiguousarray(table.T)))


def _distances(model: Model, allowed: NDArray[np.bool_] | None = None) -> tuple[Reals, NDArray[np.bool_]]:
    """For each state the fewest allowed actions before one that may end the episode, and which pairs may."""
    states = model.onward.shape[1]
    actions = len(model.rewards) // states
    usable = np.ones(states * actions, dtype=np.bool_) if allowed is None else allowed.ravel()
    pairs, following = model.onward.nonzero()
    pairs, following = pairs[usable[pairs]], following[usable[pairs]]
    ends = ((model.ending > 0) | (model.onward.sum(axis=1) == 0)) & usable
    places = following.astype(np.int32), (pairs // actions).astype(np.int32)
    backwards = sparse.csr_array((np.ones(len(pairs)), places), shape=(states, states))
    sources = np.unique(np.flatnonzero(ends) // actions)
    return dijkstra(backwards, indices=sources, unweighted=True, min_only=True), ends


def _ending_policy(
    model: Model, point: Callable[[int], Any] | None, allowed: NDArray[np.bool_] | None = None
) -> Integers:
    """In each state an action that may bring an end nearer. Given `point`, a state with none is refused."""
    distance, ends = _distances(model, allowed)
    if point and np.isinf(distance).any():
        raise InputError(
            f"an episode can go on for ever from the point {list(point(int(distance.argmax())))}, so it "
            "has no value with discount 1. Set a discount below 1."
        )
    steps, actions = model.onward.tocoo(), len(model.rewards) // len(distance)
    is_nearer = distance[steps.col] < distance[steps.row // actions]
    progress = 2 * ends + np.bincount(steps.row, steps.data * is_nearer, len(ends))
    progress = progress if allowed is None else np.where(allowed.ravel(), progress, -1)
    return np.asarray(progress.reshape(len(distance), actions).argmax(axis=1))
