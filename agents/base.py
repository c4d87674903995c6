"""The interface of an agent written in plain Python, and the list of the built-in agents."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from branewalk.landscape.arrays import Integers, Reals

if TYPE_CHECKING:
    from branewalk.landscape.definition import Landscape


class Space(Protocol):
    """A landscape as an agent sees it. Points are the rows of an array of integers."""

    landscape: "Landscape"
    low: Integers
    high: Integers
    """The range of each coordinate, both ends included."""
    blocks: Integers
    """For each coordinate, the number of its block. A coordinate outside all blocks is a block of its own."""
    conditions: list[str]
    """For each column of `Feedback.violations`, the name of the condition that it is a part of."""

    def starts(self, count: int) -> Integers:
        """Points that are no walls: the landscape's own start, or else random ones."""

    def moved(self, points: ArrayLike, moves: ArrayLike = 1) -> Integers:
        """Each point after this many of the landscape's moves, drawn at random among those that meet no wall."""

    def is_wall(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Which points break a range or a boundary. Asking costs no steps."""


class Feedback(NamedTuple):
    """What an agent is told about a batch of points. Each array has one row for each point."""

    violations: Integers
    """How far the point is from meeting each part of each condition, or its guide; 0 where it holds."""
    energy: Reals
    """The sum of log(1 + violation), and infinity at a wall. Points with no violation go to the exact check.

    Added to that are log(1 + excess), and a like term for how far the objective is behind the list of the best.
    """
    is_exit: NDArray[np.bool_]
    """Whether the exact check has accepted the point."""
    is_new: NDArray[np.bool_]
    """Whether it has also added a row to the table."""
    excess: Reals
    """How far the first function that refused the point is above its `at_most`; otherwise 0."""
    cost: Reals
    """A number in the order of the objective, less being better. It is NaN where that is not known."""


class Agent(Protocol):
    """A method of search. Further keywords of `__init__` are the agent's own settings."""

    def __init__(self, space: Space, random: np.random.Generator) -> None:
        """Draw from `random` alone, and the search is reproducible."""

    def ask(self) -> ArrayLike:
        """The points to try next. Each counts as one step."""

    def tell(self, points: Integers, feedback: Feedback) -> None:
        """Hear what those points are."""


@dataclass(frozen=True)
class AgentKind:
    """What the package needs to know of an agent, so that nothing else has to know its name."""

    description: str
    moves: tuple[str, ...]
    """The move sources that it can use. `auto` means the first, unless it is listed itself."""
    learns: bool = False
    refuses: tuple[str, ...] = ()
    """The settings of other learners that would mislead if it ignored them."""
    one_worker: bool = False
    """Whether it runs in Python, where threads only wait for each other, and so has one worker by default."""
    source: str | None = None
    """For an `Agent`, where its class is."""


_ON_THE_LOOP = ("auto", "walk", "stacking", "frontier", "episodes", "splitting", "scanning", "following")
ASKS = AgentKind("asks for points and is told what they are", ("auto",), one_worker=True)
AGENTS = {
    "sarsa": AgentKind("learns the value of the moves it really takes (the default)", _ON_THE_LOOP, True),
    "q-learning": AgentKind("learns the value of the best move on offer", _ON_THE_LOOP, True),
    "adp": AgentKind(
        "counts what each move brings in episodes, and plans on those counts",
        ("episodes",),
        learns=True,
        refuses=("learning_rate", "rate_decay"),
    ),
    "dqn": AgentKind(
        "deep Q-learning in episodes, by Stable-Baselines3 (needs the extra `deep`)",
        ("episodes",),
        learns=True,
        refuses=("rate_decay", "epsilon_decay", "temperature", "optimism", "tries"),
        one_worker=True,
    ),
    "genetic": AgentKind(
        "a genetic algorithm: crossover by blocks, mutation by the landscape's moves",
        ("auto",),
        one_worker=True,
        source="branewalk.agents.genetic.agent:Genetic",
    ),
    "metropolis": AgentKind(
        "baseline: walks on the energy by Metropolis's rule, and learns no values",
        ("walk", "stacking", "frontier"),
    ),
    "random": AgentKind("baseline: takes any legal move", ("walk", "stacking", "frontier", "episodes")),
}
