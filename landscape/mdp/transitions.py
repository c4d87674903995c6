"""The transition table of a small decision process, with every outcome of every action."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.check import Kind
from branewalk.landscape.mdp.points import all_points
from branewalk.landscape.mdp.process import DecisionProcess

OUTCOME = np.dtype(
    [("chance", np.float64), ("following", np.int32), ("reward", np.float64), ("terminated", np.bool_)],
    align=True,
)


@dataclass(frozen=True, eq=False, repr=False)
class Transitions:
    """Action `a` in state `s` is the pair `s * len(actions) + a`. Its outcomes start at `first[pair]`.

    A state that an agent never goes on from has no outcomes.
    """

    name: str
    coordinates: list[str]
    points: list[GridPoint]
    kinds: list[Kind]
    actions: list[str]
    first: NDArray[np.int64]
    outcomes: NDArray[Any]
    starts: NDArray[np.float64]
    """For each state, the chance that an episode begins there."""
    discount: float
    step_limit: int

    @cached_property
    def index(self) -> dict[GridPoint, int]:
        return {point: state for state, point in enumerate(self.points)}

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        """Which states an agent goes on from."""
        return np.diff(self.first[:: len(self.actions)]) > 0

    @cached_property
    def pairs(self) -> NDArray[np.int64]:
        """The pair that each outcome belongs to."""
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    def kind(self, point: GridPoint) -> Kind:
        return self.kinds[self.index[point]]

    def likeliest(self, point: GridPoint, action: int) -> tuple[GridPoint, bool]:
        pair = self.index[point] * len(self.actions) + action
        outcomes = self.outcomes[self.first[pair] : self.first[pair + 1]]
        best = outcomes[outcomes["chance"].argmax()]
        return self.points[best["following"]], bool(best["terminated"])

    def from_anywhere(self) -> "Transitions":
        """The same, with episodes that begin in any state."""
        return replace(self, starts=self.live / self.live.sum())

    def under(self, policy: NDArray[np.int64]) -> "Transitions":
        """What is left when each state's action is fixed: a table with one action."""
        chosen = np.arange(len(self.points)) * len(self.actions) + policy
        first = np.concatenate([[0], np.cumsum(np.diff(self.first)[chosen])])
        kept = self.pairs == chosen[self.pairs // len(self.actions)]
        return replace(self, actions=["policy"], first=first, outcomes=self.outcomes[kept])


def transitions_of(process: DecisionProcess) -> Transitions:
    landscape, rules = process.landscape, process.rules
    kinds = landscape.derived(all_points)
    # Every point is judged by now, so the process need not ask again.
    process.kind = lambda point: kinds.get(point, "wall")
    index = {point: state for state, point in enumerate(kinds)}
    live = [process.can_stand_on(kind) or point == process.start for point, kind in kinds.items()]
    if not any(live):
        raise InputError(f"{landscape.name} has no point from which an episode could go on")
    first, outcomes = packed_outcomes(
        [(p, index[x.point], x.reward, x.terminated) for p, x in process.outcomes(point, action)]
        if goes_on
        else []
        for point, goes_on in zip(kinds, live, strict=True)
        for action in range(len(process.actions))
    )
    starts = np.array(live if process.start is None else [point == process.start for point in kinds])
    return Transitions(
        *(
            landscape.name,
            landscape.coordinate_names,
            list(kinds),
            list(kinds.values()),
            process.actions.names,
        ),
        *(first, outcomes, starts / starts.sum(), rules.discount, rules.step_limit),
    )


def packed_outcomes(by_pair: Iterable[Sequence[tuple[Any, ...]]]) -> tuple[NDArray[np.int64], NDArray[Any]]:
    first = [0]

    def rows() -> Iterable[tuple[Any, ...]]:
        for outcomes in by_pair:
            first.append(first[-1] + len(outcomes))
            yield from outcomes

    packed = np.fromiter(rows(), dtype=OUTCOME)
    return np.array(first, dtype=np.int64), packed
