"""Each worker scans box after box, with a window as wide as it can afford."""

from itertools import combinations

import numpy as np

from branewalk.agents.native.records import new_record
from branewalk.agents.scanning import boxes
from branewalk.agents.scanning.form import GROUP_SIZE, QuadraticForm
from branewalk.agents.shared.piece_runner import Piece, PieceRunner
from branewalk.agents.shared.row_test import new_row_test
from branewalk.agents.shared.standings import Standings
from branewalk.landscape.compiler.circuit import reachable
from branewalk.landscape.compiler.lowering import requirements
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import compiled

_WORK_A_ROW = 12
# Past this many points of one box in the window, testing them would take longer than the scan.
_MOST_HITS = 2048
# The first window is this share of the sum's range. It then widens or narrows by the factor after it.
_FIRST_SHARE, _ADJUSTMENT = 2**-32, 4


class ScanningRunner(PieceRunner):
    name = "scanning"

    def __init__(self, landscape: Landscape, form: QuadraticForm, workers: int, seed: int) -> None:
        super().__init__(len(landscape.coordinates), workers)
        seeds = np.random.SeedSequence(seed).generate_state(workers, np.uint64).tolist()
        self._scanners = [_Scanner(landscape, form, each) for each in seeds]
        self._limit: int | None = None

    def follow(self, standings: Standings) -> None:
        self._limit = standings.limit

    def next_piece(self, worker: int) -> Piece:
        return self._scanners[worker].next_box(self._limit)


class _Scanner:
    def __init__(self, landscape: Landscape, form: QuadraticForm, seed: int) -> None:
        self._form, self._box = form, _new_box(landscape, form, seed)
        self._found = np.empty((_MOST_HITS, len(landscape.coordinates)), dtype=np.int64)
        self._move = compiled(boxes.move, self._box, 0.0)
        self._scan = compiled(boxes.scan, self._box, 0, 0, 0, self._found)
        self._reach = 1 + int(_FIRST_SHARE * (form.window.sum.high - form.window.sum.low))
        self._shift = -1

    def next_box(self, limit: int | None) -> Piece:
        """Scan one more box for points whose score is at most `limit`. A step is a row of `GROUP_SIZE` points."""
        window, box, state = self._form.window, self._box, self._box.state[0]
        self._reach = min(self._reach, window.reach(limit))
        low, high = window.within(self._reach)
        shift = min(max(high - low, 0).bit_length(), 62)
        if shift != self._shift:
            box.short[:GROUP_SIZE], self._shift = box.pairs[2] >> shift, shift
        self._move(box, (low + high) / 2 - self._form.constant)
        count = self._scan(box, low - self._form.constant, high - low, shift, self._found)
        if state["hits"] == _MOST_HITS:
            self._reach //= _ADJUSTMENT
        elif state["hits"] * _ADJUSTMENT**2 < _MOST_HITS:
            self._reach = (self._reach + 1) * _ADJUSTMENT
        rows = int(box.sizes[0] * box.sizes[1])
        work, state["work"] = int(state["work"]) + _WORK_A_ROW * rows, 0
        return Piece(self._found[:count], rows, work)


def _new_box(landscape: Landscape, form: QuadraticForm, seed: int) -> boxes.Box:
    size, offsets, square = len(landscape.coordinates), form.offsets, form.square
    ranges = np.array(landscape.ranges, dtype=np.int64)
    ranges[:, 1] -= offsets.max(axis=1).sum(axis=0)
    middle = offsets.mean(axis=1).sum(axis=0)
    within_group = ((offsets @ square) * offsets).sum(axis=2)
    violations = [each.violation for each in landscape.derived(requirements)]
    return boxes.Box(
        new_record(boxes.STATE, {"random": seed}),
        np.clip(-middle.astype(np.int64), *ranges.T),
        ranges,
        offsets,
        np.array([len(np.unique(rows, axis=0)) for rows in offsets]),
        middle,
        offsets.var(axis=1).sum(axis=0),
        square,
        form.linear,
        np.array([first @ (square + square.T) @ second.T for first, second in combinations(offsets, 2)]),
        np.concatenate([within_group, within_group]),
        np.zeros((GROUP_SIZE + 1, GROUP_SIZE), dtype=np.uint16),
        np.zeros(size),
        np.zeros(size, dtype=np.int64),
        new_row_test(size, [node for node in violations if form.window.sum not in reachable([node])]),
        new_row_test(size, violations),
    )
