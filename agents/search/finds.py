"""What a search hands back, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.shared.budget import Stop


class Find(NamedTuple):
    """The canonical point of one class that passed the exact check, or was left undecided by it."""

    point: Sequence[int]
    observables: Sequence[Any]
    run: int
    step: int
    seconds: float


@dataclass(frozen=True)
class Progress:
    """Reported between rounds of a search. `finds` holds only those since the last report."""

    steps: int
    seconds: float
    found: int
    finds: list[Find]
    undecided: list[Find]
    activity: str = "searching"
    """Or `preparing`, `compiling` or `proving the list complete`."""


@dataclass(frozen=True)
class Outcome:
    """`weights` is the learned value function: a table of floats for each kind of move that ran."""

    finds: list[Find]
    undecided: list[Find]
    steps: int
    seconds: float
    stop: Stop
    weights: dict[str, NDArray[np.float32]]
    messages: list[str] = field(default_factory=list)
    """What went wrong without ending the search: the observables that failed."""
    unproven: list[str] = field(default_factory=list)
    """What forbids the word "complete" although every branch was searched."""
    error: Exception | None = None

    @property
    def complete(self) -> bool:
        """Whether `finds` is proven to hold every exit within the ranges."""
        return self.stop == "exhausted" and not self.undecided and not self.unproven
