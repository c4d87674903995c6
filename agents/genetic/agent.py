"""A genetic algorithm that looks for many different exits, and not for one."""

import numpy as np

from branewalk.agents.base import Feedback, Space
from branewalk.landscape.arrays import Integers
from branewalk.landscape.episodes import real_number
from branewalk.landscape.errors import whole_number

_MEMORY = 2**22  # points, by their hashes; a later point takes an earlier one's place
_REPEAT_PENALTY = 3.0  # energy, which keeps the population from settling on the exits that it knows


class Genetic:
    """Each generation breeds one child for each member, and the fittest of both live on.

    A parent is the fittest of `tournament` members drawn at random. With the chance `crossover` a child takes
    each block from either of two parents, and then it mutates by one of the landscape's moves, or a few.
    Members lose `ageing` of their fitness in each generation, so that the population moves on.
    """

    def __init__(
        self,
        space: Space,
        random: np.random.Generator,
        population: int = 1000,
        crossover: float = 0.3,
        tournament: int = 2,
        ageing: float = 0.05,
    ) -> None:
        self.space, self.random = space, random
        self.size = whole_number(population, "population", 2, 10**6)
        self.crossover = real_number(crossover, "crossover", 0, 1)
        self.tournament = whole_number(tournament, "tournament", 1, 1000)
        self.ageing = real_number(ageing, "ageing", 0, 1000)
        self.members, self.energy = space.starts(self.size), np.full(self.size, np.inf)
        self.multipliers = random.integers(2**62, size=len(space.low))
        self.seen = np.zeros(_MEMORY, dtype=np.int64)

    def ask(self) -> Integers:
        # The members are kept in order of fitness, so the least of some places wins the tournament.
        mothers, fathers = self.random.integers(self.size, size=(self.tournament, 2, self.size)).min(axis=0)
        children, crossed = (
            self.members[mothers],
            np.flatnonzero(self.random.random(self.size) < self.crossover),
        )
        from_father = self.random.random((len(crossed), self.space.blocks.max() + 1)) < 0.5
        mixed = np.where(from_father[:, self.space.blocks], self.members[fathers[crossed]], children[crossed])
        is_viable = ~self.space.is_wall(mixed)
        children[crossed[is_viable]] = mixed[is_viable]
        return self.space.moved(children, self.random.geometric(0.7, self.size))

    def tell(self, points: Integers, feedback: Feedback) -> None:
        hashes = points @ self.multipliers + 1
        places = (hashes >> 20) % _MEMORY
        is_repeat = (self.seen[places] == hashes) | (feedback.is_exit & ~feedback.is_new)
        self.seen[places] = hashes
        energy = np.concatenate([feedback.energy + _REPEAT_PENALTY * is_repeat, self.energy + self.ageing])
        fittest = np.argsort(energy, kind="stable")[: self.size]
        self.members, self.energy = np.concatenate([points, self.members])[fittest], energy[fittest]
