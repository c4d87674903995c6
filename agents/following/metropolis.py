"""The baseline `metropolis`, where its energy needs the exact check and so cannot be compiled."""

import numpy as np

from branewalk.agents.base import Feedback, Space
from branewalk.landscape.arrays import Integers

_WALKERS = 32  # so that a batched function gets batches
_TEMPERATURES = (0.02, 1.0)  # unless one is given, the walkers span these, so that some have the right one


class Metropolis:
    def __init__(self, space: Space, random: np.random.Generator, temperature: float | None = None) -> None:
        self.space, self.random = space, random
        self.temperature = temperature or np.geomspace(*_TEMPERATURES, _WALKERS)
        self.walkers = space.starts(_WALKERS)

    def ask(self) -> Integers:
        """The walkers come too, since their energies change as the list improves. The exact check knows them."""
        return np.concatenate([self.walkers, self.space.moved(self.walkers)])

    def tell(self, points: Integers, feedback: Feedback) -> None:
        old, new = feedback.energy.reshape(2, _WALKERS)
        accepted = new <= old + self.temperature * self.random.exponential(size=_WALKERS)
        self.walkers[accepted] = points[_WALKERS:][accepted]
