"""What training or planning gives back: values, the greedy policy, its route, and the learning curve."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.episodes.setup import EpisodicTask
from branewalk.agents.episodes.source import CURVE_COLUMNS
from branewalk.landscape.arrays import GridPoint, Integers

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """It covers the points that the agent has moved on from, or for a plan all from which it could."""

    task: EpisodicTask
    points: Integers
    worth: NDArray[Any]
    """A row for each point, with the value of each action."""
    choices: Integers
    steps: int = 0
    sums: NDArray[np.float64] | None = None

    @cached_property
    def values(self) -> dict[GridPoint, float]:
        """For each point, the value of its best action."""
        return dict(zip(self._rows, self.worth.max(axis=1).tolist(), strict=True))

    @cached_property
    def policy(self) -> dict[GridPoint, str]:
        """For each point, the name of its best action."""
        return dict(zip(self._rows, map(self.task.actions.__getitem__, self.choices.tolist()), strict=True))

    @cached_property
    def action_values(self) -> "pd.DataFrame":
        import pandas as pd

        index = pd.MultiIndex.from_arrays(list(self.points.T), names=self.task.coordinates)
        return pd.DataFrame(self.worth, index=index, columns=self.task.actions).sort_index()

    @cached_property
    def curve(self) -> "pd.DataFrame":
        """The mean reward, length and share terminated of consecutive episodes, by the last one's number."""
        import pandas as pd

        sums = np.zeros((0, len(CURVE_COLUMNS))) if self.sums is None else self.sums[self.sums[:, 0] > 0]
        index = pd.Index(np.cumsum(sums[:, 0]).astype(np.int64), name="episode")
        return pd.DataFrame(sums[:, 1:] / sums[:, :1], index=index, columns=CURVE_COLUMNS[1:])

    @property
    def route(self) -> list[GridPoint]:
        """The points along which the policy leads from the start, if no move slips."""
        return self._from_start[0]

    @property
    def route_end(self) -> str:
        """`exit`, `pitfall`, `terminal` (in a Gymnasium table), `loop`, or `unknown`."""
        return self._from_start[1]

    def follow(self, start: GridPoint) -> tuple[list[GridPoint], str]:
        """The route from any point, and how it ends."""
        world, route = self.task.world, [tuple(start)]
        seen = set(route)
        while (row := self._rows.get(route[-1])) is not None:
            if (step := world.likeliest(route[-1], int(self.choices[row]))) is None:
                break
            point, terminated = step
            if point in seen and not terminated:
                return route, "loop"
            route.append(point)
            seen.add(point)
            if terminated:
                return route, kind if (kind := world.kind(point)) in ("exit", "pitfall") else "terminal"
        return route, "unknown"

    @cached_property
    def _rows(self) -> dict[GridPoint, int]:
        return {tuple(point): row for row, point in enumerate(self.points.tolist())}

    @cached_property
    def _from_start(self) -> tuple[list[GridPoint], str]:
        return ([], "unknown") if self.task.start is None else self.follow(self.task.start)

    def __str__(self) -> str:
        steps = len(self.route) - 1
        counted = "1 step" if steps == 1 else f"{steps:,} steps"
        if self.route_end == "unknown":
            return f"Values are known at {len(self.points):,} points, which give no whole route from a start."
        if self.route_end == "loop":
            return f"The greedy route from the start goes in circles after {counted}."
        end = {"exit": "an exit", "pitfall": "a pitfall", "terminal": "a terminal state"}[self.route_end]
        return f"The greedy route from the start reaches {end} in {counted}."

    def __repr__(self) -> str:
        return f"<Solution {self.task.name!r}: {self}>"
