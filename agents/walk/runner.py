"""Runs the walk on all workers, and tunes its temperature."""

import math
from collections.abc import Sequence
from typing import ClassVar

from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.learning_runner import LearningRunner
from branewalk.agents.walk.setup import new_walk, set_temperature
from branewalk.agents.walk.temperature import TemperatureTuner
from branewalk.landscape.definition import Landscape


class WalkRunner(LearningRunner):
    name = "walk"
    state: ClassVar = {"restart_every": 1e5, "headroom": 0.5, "reach": 3, "steepness": 6, "exit_reward": 1}
    run_state: ClassVar = {"rate": 0.001, "slope_rate": 0.0001, "discount": 0.99, "clip": 2, "may_stay": 1}

    def __init__(self, landscape: Landscape, settings: Settings, buffers: Sequence[Candidates]) -> None:
        state = self._state(settings) | ({} if settings.kind.learns else {"headroom": 0})
        sources = [new_walk(landscape, candidates, **state) for candidates in buffers]
        super().__init__(sources, settings, (2, sources[0].tracker.hashes.shape[1], 1))
        fixed = math.inf if settings.agent == "random" else settings.temperature
        self._tuner = None if fixed else TemperatureTuner()
        self._heat(fixed or TemperatureTuner().temperature)

    def between_rounds(self) -> None:
        if self._tuner:
            earned = sum(float(source.state[0]["earned"]) for source in self.sources)
            if self._tuner.observe(earned, self.work):
                self._heat(self._tuner.temperature)

    def _heat(self, temperature: float) -> None:
        for source in self.sources:
            set_temperature(source, temperature)
