"""A landscape as a Gymnasium environment."""

from collections.abc import Callable
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.mdp.process import DecisionProcess

Observation: TypeAlias = NDArray[np.int64]


class LandscapeEnvironment(gymnasium.Env[Observation, np.int64]):
    """An observation is the point, an action an index into `action_names`. Every step is judged exactly.

    `info["kind"]` is the kind of point that the move met. `reset(options={"start": point})` begins elsewhere.
    """

    def __init__(
        self, process: DecisionProcess, draw_start: Callable[[np.random.Generator], GridPoint]
    ) -> None:
        self.process, self._draw_start = process, draw_start
        self.action_names = process.actions.names
        low, high = np.array(process.landscape.ranges, dtype=np.int64).T
        self.observation_space = gymnasium.spaces.Box(low, high, dtype=np.int64)
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))
        self.point: GridPoint | None = None
        self._age = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        given = (options or {}).get("start")
        point = self._draw_start(self.np_random) if given is None else self.process.landscape.point(given)
        if (kind := self.process.kind(point)) == "wall":
            raise InputError(f"the start {list(point)} is a wall")
        self.point, self._age = point, 0
        return np.array(point, dtype=np.int64), {"kind": kind}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self.point is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        index = whole_number(action, "the action", 0, len(self.action_names) - 1)
        self.point, reward, terminated, met = self.process.play(self.point, index, self.np_random)
        self._age += 1
        truncated = not terminated and self._age >= self.process.rules.step_limit
        return np.array(self.point, dtype=np.int64), float(reward), terminated, truncated, {"kind": met}
