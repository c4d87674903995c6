"""Runs the walk on all workers, and tunes its temperature."""

import math
from collections.abc import Sequence

import numpy as np

from branewalk.agents.native.hash_sets import new_hash_set
from branewalk.agents.native.padding import padded
from branewalk.agents.native.records import new_record
from branewalk.agents.settings import Settings
from branewalk.agents.shared.candidates import Candidates
from branewalk.agents.shared.loop_runner import LoopRunner, worker_seeds
from branewalk.agents.shared.move_table import new_position, start_of
from branewalk.agents.shared.point_code import PointCode
from branewalk.agents.shared.standings import Standings
from branewalk.agents.td.learner import new_learner
from branewalk.agents.walk.cell_hashes import new_cell_hashes
from branewalk.agents.walk.source import RISE_QUANTILES, STATE, Walk
from branewalk.agents.walk.temperature import TemperatureTuner
from branewalk.landscape.definition import Landscape


class WalkRunner(LoopRunner):
    name = "walk"
    rounds_ahead = math.inf

    def __init__(self, landscape: Landscape, settings: Settings, buffers: Sequence[Candidates]) -> None:
        super().__init__(
            [padded(_new_walk(landscape, candidates)) for candidates in buffers],
            [new_learner(seed, 1, 1, 1) for seed in worker_seeds(settings, self.name, len(buffers))],
        )
        self._code = landscape.derived(PointCode)
        fixed = math.inf if settings.agent == "random" else settings.temperature
        self._tuner = None if fixed else TemperatureTuner()
        self._set_temperature(fixed or TemperatureTuner().temperature)

    def follow(self, standings: Standings) -> None:
        for source in self.sources if standings.limit is not None else ():
            memory, cutoff = source.position.memory, self._code.cutoff
            memory[cutoff : cutoff + 2] = standings.limit, min(standings.spread, 2**62)
            source.state["exp_energy"] = self._code.exp_energy.ctypes(memory.ctypes, math.inf)

    def between_rounds(self) -> None:
        if self._tuner:
            earned = sum(float(source.state[0]["earned"]) for source in self.sources)
            if self._tuner.observe(earned, self.work):
                self._set_temperature(self._tuner.temperature)

    def _set_temperature(self, temperature: float) -> None:
        rises = -temperature * np.log((np.arange(RISE_QUANTILES) + 0.5) / RISE_QUANTILES)
        for source in self.sources:
            source.state["coldness"] = 1 / temperature
            source.rise_limits[:] = np.exp(np.minimum(rises, 700))


def _new_walk(landscape: Landscape, candidates: Candidates) -> Walk:
    code, (start, origin_of_start) = landscape.derived(PointCode), start_of(landscape)
    state = {
        "exp_energy_address": code.exp_energy.address,
        "work_a_step": 25 + code.operations // 20,  # Most proposals are given up early.
        "origin_of_start": origin_of_start,
        "lowest_energy": math.inf,
    }
    return Walk(
        new_record(STATE, state),
        new_position(landscape),
        start,
        np.ones(RISE_QUANTILES),
        new_cell_hashes(landscape),
        new_hash_set(),
        candidates,
    )
