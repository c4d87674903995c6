"""What the driver asks of a method of search."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.shared.standings import Standings
from branewalk.landscape.arrays import Integers

REJECTED, NEW_EXIT, KNOWN_EXIT, UNDECIDED = range(4)
"""The exact check's verdicts on candidates. An exit is known if its class is in the table already."""


class Runner(ABC):
    """Runs one method on all workers. A round is `run`, then `take_candidates`, then `judged`.

    Only `run` is called from several threads at once, each with its own worker. If the runner allows
    `rounds_ahead`, a round may come in several calls of `run`.
    """

    name: ClassVar[str]
    learns = False
    gives_representatives = False
    """Whether the candidates come through `candidates.record`, which picks each class's representative."""
    rounds_ahead: float = 0
    """How many of its rounds may be waiting to be `judged` when it begins another."""

    def __init__(self) -> None:
        self.work = 0
        """The work of the busiest worker, summed over rounds."""

    @abstractmethod
    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        """Let one worker spend up to these; return the steps and the work that it did spend."""

    @abstractmethod
    def take_candidates(self, worker: int) -> tuple[Integers, Integers]:
        """The round's points that may be exits, one a row, and how many steps before its end each was met."""

    def follow(self, standings: Standings) -> None:  # noqa: B027
        """Hear how good a point must now be. This comes before each round, if there are numbers to follow."""

    def judged(self, worker: int, verdicts: NDArray[np.int8]) -> None:  # noqa: B027
        """Hear the verdict on each of those rows, in their order."""

    def between_rounds(self) -> None:  # noqa: B027
        """The only moment at which workers share anything."""

    def is_done(self, worker: int) -> bool:
        """Whether this worker has nothing left to search."""
        return False

    def close(self) -> None:  # noqa: B027
        """End whatever still runs in the background."""

    @property
    def work_to_proof(self) -> float:
        """A guess at the work after which it will have handed over every exit."""
        return math.inf

    @property
    def weights(self) -> NDArray[Any]:
        """What a runner that `learns` has learned."""
        raise NotImplementedError
