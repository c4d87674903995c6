"""A genetic algorithm that looks for many different exits, and not for one."""

import numpy as np

from branewalk.agents.base import Feedback, Space
from branewalk.landscape.arrays import Integers
from branewalk.landscape.episodes import real_number
from branewalk.landscape.errors import whole_number

_MEMORY = 2**22  # points, by their hashes; a later point takes an earlier one's place
_CHANCE_TO_STOP_MUTATING = 0.7  # after each move, so that a few children leap past a ridge
_REPEAT_PENALTY = 3.0  # energy, which keeps the population from settling on the exits that it knows


class Genetic:
    """Each generation breeds one child for each member, and the fittest of both live on.

    With the chance `crossover` a child takes each block either from its member or from another one, drawn at
    random. Then it mutates by one of the landscape's moves, or a few. The defaults come from runs on line bundles,
    monads, D6-branes and anomaly equations, in which choosing parents by tournament as well gained nothing.
    Members lose `ageing` of their fitness in each generation, so that the population moves on.
    """

    def __init__(
        self,
        space: Space,
        random: np.random.Generator,
        population: int = 2000,
        crossover: float = 0.2,
        ageing: float = 0.15,
    ) -> None:
        self.space, self.random = space, random
        self.size = whole_number(population, "population", 2, 10**6)
        self.crossover = real_number(crossover, "crossover", 0, 1)
        self.ageing = real_number(ageing, "ageing", 0, 1000)
        self.members, self.energy = space.starts(self.size), np.full(self.size, np.inf)
        self.multipliers = random.integers(2**62, size=len(space.low))
        self.seen = np.zeros(_MEMORY, dtype=np.int64)

    def ask(self) -> Integers:
        children = self.members.copy()
        crossed = np.flatnonzero(self.random.random(self.size) < self.crossover)
        fathers = self.members[self.random.integers(self.size, size=len(crossed))]
        from_father = self.random.random((len(crossed), self.space.blocks.max() + 1)) < 0.5
        mixed = np.where(from_father[:, self.space.blocks], fathers, children[crossed])
        is_viable = ~self.space.is_wall(mixed)
        children[crossed[is_viable]] = mixed[is_viable]
        return self.space.moved(children, self.random.geometric(_CHANCE_TO_STOP_MUTATING, self.size))

    def tell(self, points: Integers, feedback: Feedback) -> None:
        hashes = points @ self.multipliers + 1
        places = (hashes >> 20) % _MEMORY
        is_repeat = (self.seen[places] == hashes) | (feedback.is_exit & ~feedback.is_new)
        self.seen[places] = hashes
        energy = np.concatenate([feedback.energy + _REPEAT_PENALTY * is_repeat, self.energy + self.ageing])
        fittest = np.argsort(energy, kind="stable")[: self.size]
        self.members, self.energy = np.concatenate([points, self.members])[fittest], energy[fittest]
