"""What the loop's pieces work on: the options on offer, the weights, and a small record for each piece."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.native.padding import padded
from branewalk.agents.native.records import new_record
from branewalk.landscape.jit.decorators import inlined

SARSA, Q_LEARNING, SOFT_Q = range(3)
BOLTZMANN, EPSILON_GREEDY, GREEDY, OPTIMISTIC, UNIFORM = range(5)
RUNNING, BUFFER_FULL, EXHAUSTED, NO_START = range(4)

# What a move source and the loop tell each other.
RUN_STATE = np.dtype(
    [
        ("random", np.uint64),
        ("steps", np.int64),  # proposed moves so far
        ("work", np.int64),  # the same, weighted by their cost: a clock that is the same on every machine
        ("last_step", np.int64),
        ("last_work", np.int64),
        ("status", np.int64),
        ("continues", np.bool_),  # whether the options on offer follow from the last one taken
        ("taken_size", np.float64),  # of that option, which awaits its update
        ("reward", np.float64),
    ],
    align=True,
)
EXPLORATION = np.dtype(
    [
        ("policy", np.int64),
        ("sharpness", np.float64),  # Boltzmann's weight on the values: one over the temperature
        ("epsilon", np.float64),
        ("optimism", np.float64),  # the value of an option taken fewer than `tries` times
        ("tries", np.float64),
    ],
    align=True,
)
LEARNING = np.dtype(
    [
        ("rule", np.int64),
        ("discount", np.float64),
        ("rate", np.float64),
        ("rate_decay", np.float64),  # visit n has rate * decay / (decay + n - 1); 0 keeps the rate constant
        ("slope", np.float64),  # the weight of an option's size
        ("clip", np.float64),  # the largest size of a weight
        ("logarithmic", np.int64),  # whether a value is the logarithm of the expected sum of rewards
        ("least_scale", np.float64),  # errors of such values are relative, down to the exponential of this
    ],
    align=True,
)
_DEFAULTS = {"sharpness": 1.0, "clip": np.inf, "least_scale": -np.inf}


class Learner(NamedTuple):
    """An option is a row of `features`, each an index into `weights`, with a `size`."""

    run_state: Any
    exploration: Any
    learning: Any
    weights: NDArray[np.float32]
    visits: NDArray[np.float32]  # as long as `weights` where a schedule or optimism needs counts, else empty
    features: NDArray[np.int32]
    sizes: NDArray[np.float64]
    values: NDArray[np.float64]
    taken_features: NDArray[np.int32]


def new_learner(
    seed: np.random.SeedSequence, weights: int, options: int, features: int, **fields: float
) -> Learner:
    """A learner with zero weights. Each of `fields` sets the field of that name, in whichever record has it."""
    counts = fields.get("rate_decay") or fields.get("policy") == OPTIMISTIC
    given = {"random": seed.generate_state(1, np.uint64)[0], **_DEFAULTS, **fields}
    run_state, exploration, learning = (
        new_record(record, {name: given.pop(name) for name in record.names or () if name in given})
        for record in (RUN_STATE, EXPLORATION, LEARNING)
    )
    assert not given, f"a learner has no {given}"
    learner = Learner(
        run_state,
        exploration,
        learning,
        np.zeros(weights, dtype=np.float32),
        np.zeros(weights if counts else 0, dtype=np.float32),
        np.zeros((options, features), dtype=np.int32),
        np.zeros(options),
        np.zeros(options),
        np.zeros(features, dtype=np.int32),
    )
    return padded(learner)


@inlined
def has_budget(run_state: Any) -> bool:
    return bool(
        run_state.steps < run_state.last_step
        and run_state.work < run_state.last_work
        and run_state.status == RUNNING
    )
