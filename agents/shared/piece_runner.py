"""A runner whose work comes in short pieces, each of which hands over its candidates as an array."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from branewalk.agents.shared.runner import Runner
from branewalk.landscape.arrays import Integers

_MOST_CANDIDATES = 4096  # a round then ends, so that the exact check can narrow the search


class Piece(NamedTuple):
    points: Integers
    steps: int
    work: int


class PieceRunner(Runner):
    def __init__(self, coordinates: int, workers: int) -> None:
        super().__init__()
        self._nothing = np.zeros((0, coordinates), dtype=np.int64), np.zeros(0, dtype=np.int64)
        self._found = [self._nothing] * workers

    @abstractmethod
    def next_piece(self, worker: int) -> Piece | None:
        """None if this worker has nothing to do for now. The points may be overwritten by the next piece."""

    def run(self, worker: int, steps: int, work: int) -> tuple[int, int]:
        found, spent_steps, spent_work, count = [self._nothing], 0, 0, 0
        while spent_steps < steps and spent_work < work and count < _MOST_CANDIDATES:
            if (piece := self.next_piece(worker)) is None:
                break
            if size := len(piece.points):
                found.append(
                    (piece.points.copy(), spent_steps + np.arange(1, size + 1) * piece.steps // size)
                )
            spent_steps, spent_work, count = spent_steps + piece.steps, spent_work + piece.work, count + size
        points, met = map(np.concatenate, zip(*found, strict=True))
        self._found[worker] = points, spent_steps - met
        return spent_steps, spent_work

    def take_candidates(self, worker: int) -> tuple[Integers, Integers]:
        return self._found[worker]
