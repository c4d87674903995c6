"""What a runner is told of the objective and of the functions that return numbers."""

from typing import Protocol

from branewalk.landscape.arrays import Integers, Reals


class Standings(Protocol):
    """A *cost* is the objective's value, negated if that is maximized. A *score* is its stand-in in integers."""

    count: int
    """How many exits the list keeps."""
    limit: int | None
    """A point whose score is above this cannot enter the list. None until the list is full."""
    spread: int
    """A unit for scores: how far the best is below the limit, or what one step changes if that is more."""

    def measures(self, points: Integers) -> tuple[Reals, Reals, Reals]:
        """Each point's excess, its cost, and the energy that stands for both. Points must lie within the ranges.

        The excess is the amount by which a function is above its `at_most`. Functions are not called here:
        where the exact check has not asked them, the excess is 0 and the cost is NaN.
        """
