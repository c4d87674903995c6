"""What a search hands back, as plain data."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.shared.budget import Stop


class CompactPoint(array):  # type: ignore[type-arg]
    """A point in as few bytes as its ranges allow, since a million finds of 200 coordinates are common."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self.tobytes())


class Find(NamedTuple):
    """The canonical point of one class that passed the exact check, or was left undecided by it."""

    point: Sequence[int]
    observables: list[Any]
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
