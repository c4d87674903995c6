"""The table `P` of a Gymnasium environment such as FrozenLake, checked and turned into `Transitions`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from branewalk.landscape.errors import InputError
from branewalk.landscape.mdp.transitions import Transitions, packed_outcomes

Outcome = tuple[float, int, float, bool]

_DISCOUNT, _STEP_LIMIT = 0.99, 1000
# These change no reward, action or transition, so the table inside still describes the environment.
_HARMLESS_WRAPPERS = (
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"),
    *("RecordVideo", "RenderCollection", "HumanRendering"),
)


def from_gymnasium(environment: Any) -> Transitions:
    """State `s` becomes the point `(s,)`. An action that a state lacks is barred: its reward is -inf."""
    inner = getattr(environment, "unwrapped", None)
    if getattr(inner, "P", None) is None or getattr(inner, "initial_state_distrib", None) is None:
        raise InputError(
            "expected a landscape, or a Gymnasium environment with a transition table `P` and an "
            f"`initial_state_distrib`, not {environment!r}"
        )
    step_limit = _unwrap(environment)
    table, starts = _read(environment.unwrapped)
    actions = list(dict.fromkeys(action for row in table for action in row))
    if all(isinstance(action, (int, np.integer)) for action in actions):
        actions.sort()
    going_on = {x[1] for row in table for outcomes in row.values() for x in outcomes if not x[3]}
    by_pair: list[list[Outcome]] = []
    for state, row in enumerate(table):
        is_live = bool(row) and (state in going_on or starts[state] > 0)
        allowed = {a: outcomes for a, outcomes in row.items() if all(x[2] > -math.inf for x in outcomes)}
        if (is_live or starts[state]) and not allowed:
            raise InputError(f"state {state} of P has no action that is not barred")
        for action in actions:
            outcomes = allowed.get(action, [(1.0, state, -math.inf, True)]) if is_live else []
            # A state with no actions ends the episode.
            by_pair.append([(p, to, reward, ends or not table[to]) for p, to, reward, ends in outcomes])
    first, packed = packed_outcomes(by_pair)
    return Transitions(
        name=environment.spec.id if environment.spec else type(inner).__name__,
        coordinates=["state"],
        points=[(state,) for state in range(len(table))],
        kinds=["consistent"] * len(table),
        actions=list(map(str, actions)),
        first=first,
        outcomes=packed,
        starts=starts,
        discount=_DISCOUNT,
        step_limit=step_limit,
    )


def _unwrap(environment: Any) -> int:
    """The step limit. Anything that makes the environment behave otherwise than its table is refused."""
    limits = []
    while environment is not environment.unwrapped:
        kind = type(environment)
        if kind.__name__ not in _HARMLESS_WRAPPERS or not _is_gymnasiums(kind):
            raise InputError(
                f"the wrapper {kind.__name__} may change what the table `P` says, and only that table is read. "
                "Put the change into P, and pass the environment without the wrapper."
            )
        limits += [environment._max_episode_steps] if kind.__name__ == "TimeLimit" else []
        environment = environment.env
    steppers = [kind for kind in type(environment).__mro__ if "step" in vars(kind) and kind.__name__ != "Env"]
    overrides = steppers and not _is_gymnasiums(steppers[0]) and any(map(_is_gymnasiums, steppers))
    if overrides or getattr(environment, "fickle_passenger", False):
        raise InputError(
            f"{type(environment).__name__} does more in `step` than its table `P` says, and only that table is read"
        )
    return int(min(limits, default=(environment.spec and environment.spec.max_episode_steps) or _STEP_LIMIT))


def _is_gymnasiums(kind: type) -> bool:
    return kind.__module__.startswith("gymnasium.")


def _read(environment: Any) -> tuple[list[dict[Any, list[Outcome]]], Any]:
    rows = _by_key(environment.P)
    if set(rows) != set(range(len(rows))):
        raise InputError("the states of P must be numbered 0, 1, 2 and so on, without gaps")
    starts = np.asarray(environment.initial_state_distrib, dtype=np.float64)
    if starts.shape != (len(rows),) or not (starts >= 0).all() or not math.isclose(starts.sum(), 1):
        raise InputError("initial_state_distrib must give each state a chance, and these must add up to 1")
    table = [
        {a: _outcomes(x, f"P[{state}][{a}]", len(rows)) for a, x in _by_key(rows[state]).items() if len(x)}
        for state in range(len(rows))
    ]
    return table, starts


def _by_key(entries: Any) -> Mapping[Any, Any]:
    return entries if isinstance(entries, Mapping) else dict(enumerate(entries))


def _outcomes(given: Any, place: str, states: int) -> list[Outcome]:
    try:
        outcomes = [(float(p), to, float(reward), bool(ends)) for p, to, reward, ends in given if p]
    except (TypeError, ValueError):
        raise InputError(f"{place} must be a list of (chance, next state, reward, terminated)") from None
    if not all(x[0] > 0 for x in outcomes) or not math.isclose(sum(x[0] for x in outcomes), 1):
        raise InputError(f"the chances of {place} must lie between 0 and 1, and add up to 1")
    if any(x[1] not in range(states) for x in outcomes):
        raise InputError(f"{place} must lead to known states")
    if not all(x[2] < math.inf for x in outcomes):
        raise InputError(f"a reward of {place} must be a finite number, or -inf for a barred action")
    return [(p, int(to), reward, ends) for p, to, reward, ends in outcomes]
