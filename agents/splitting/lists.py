"""The four lists: the values of each part of the sum, sorted, with the coordinates that give them."""

import random
from typing import NamedTuple

import numpy as np

from branewalk.agents.splitting.plan import MAX_ROWS, SplittingPlan
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import Circuit, Node, linear_form, positions_of
from branewalk.landscape.compiler.emitting import tabulate
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.compiler.rewriting import Bounds
from branewalk.landscape.definition import Landscape

# Four lists of this length make 4e15 points, more than a search gets through, and are built in milliseconds.
_SAMPLE_ROWS = 2**13
# Rows that are tested at once, and the most that one coordinate may be tried on.
_CHUNK, _MOST_TRIALS = 2**18, 2**25


class PartList(NamedTuple):
    """One row for each value of some coordinates, sorted by `values`, which is their part of the sum."""

    values: Integers
    tags: Integers  # their part of a random combination of the other equalities, modulo 2^64
    orders: Integers  # a row of each list of one half go together only if these add up to at most zero
    rows: Integers
    positions: Integers  # of the coordinates in a point


class Lists(NamedTuple):
    """Unless `is_whole`, some are samples. `constant` is the part of the sum that is in none of them."""

    parts: list[PartList]
    constant: int
    is_whole: bool


def violations_of(landscape: Landscape, plan: SplittingPlan) -> list[Node]:
    """The conditions, and the order that leaves out most symmetric copies."""
    circuit = landscape.derived(Lowering).circuit
    x = circuit.coordinates
    in_order = [circuit.at_most_zero(circuit.difference(x[i], x[j])) for i, j in plan.orders]
    return [*in_order, *(each.violation for each in landscape.derived(requirements))]


def build_lists(landscape: Landscape, plan: SplittingPlan, low: int, high: int) -> Lists:
    """Lists that hold the parts of every exit at which the sum is from `low` to `high`, if they are whole."""
    builder = _Builder(landscape, plan, low, high)
    parts = [builder.part(number) for number in range(len(plan.masks))]
    return Lists(parts, linear_form(plan.window.sum)[1], builder.is_whole)


class _Builder:
    def __init__(self, landscape: Landscape, plan: SplittingPlan, low: int, high: int) -> None:
        self.circuit = landscape.derived(Lowering).circuit
        self.plan, self.low, self.high = plan, low, high
        self.violations = violations_of(landscape, plan)
        self.is_whole = True
        generator = random.Random(0)
        self._multipliers = [generator.getrandbits(63) | 1 for _ in plan.equalities]

    def part(self, number: int) -> PartList:
        plan, mask = self.plan, self.plan.masks[number]
        positions = positions_of(mask)
        rows = self._rows(positions)
        sums = [_part(self.circuit, each.sum, mask) for each in (plan.window, *plan.equalities)]
        table = _tabulate(sums, positions, rows)
        tags, orders = np.zeros((2, len(rows)), dtype=np.int64)
        for column, (equality, multiplier) in enumerate(
            zip(plan.equalities, self._multipliers, strict=True), 1
        ):
            rest = linear_form(equality.sum)[1] - equality.low if number == 0 else 0
            tags += (table[:, column] + rest) * multiplier
        half = mask | plan.masks[number ^ 1]
        for i, j in plan.orders:
            if not (1 << i | 1 << j) & ~half and (i in positions) != (j in positions):
                orders = rows[:, positions.index(i)] if i in positions else -rows[:, positions.index(j)]
                break
        order = np.argsort(table[:, 0], kind="stable")
        return PartList(
            table[order, 0], tags[order], orders[order], rows[order], np.array(positions, np.int64)
        )

    def _rows(self, positions: list[int]) -> Integers:
        """Add one coordinate at a time, and drop the rows that can no longer be part of an exit."""
        rows, is_sample = np.zeros((1, 0), dtype=np.int64), False
        for count in range(1, len(positions) + 1):
            x = self.circuit.coordinates[positions[count - 1]]
            longer = None if is_sample else self._extended(rows, positions[:count])
            if longer is None:
                self.is_whole, is_sample = False, True
                most = min(_SAMPLE_ROWS, MAX_ROWS // (x.high - x.low + 1))
                longer = self._extended(self._sample(rows, positions[: count - 1], most), positions[:count])
            assert longer is not None
            rows = longer
        return self._sample(rows, positions, _SAMPLE_ROWS) if is_sample else rows

    def _extended(self, rows: Integers, positions: list[int]) -> Integers | None:
        """None if the list would be too long."""
        circuit, total = self.circuit, self.plan.window.sum
        x, known = circuit.coordinates[positions[-1]], sum(1 << i for i in positions)
        width = x.high - x.low + 1
        if len(rows) * width > _MOST_TRIALS:
            return None
        bounds = Bounds(circuit, known, through_products=False)
        tests = bounds.unavoidable(node for node in self.violations if node.support & x.support)
        nodes = [bounds.low(total), bounds.high(total), *tests]
        kept, count = [np.zeros((0, len(positions)), dtype=np.int64)], 0
        for first in range(0, len(rows) * width, _CHUNK):
            row, value = np.divmod(np.arange(first, min(first + _CHUNK, len(rows) * width)), width)
            trials = np.column_stack([rows[row], value + x.low])
            table = _tabulate(nodes, positions, trials)
            kept.append(
                trials[(table[:, 0] <= self.high) & (table[:, 1] >= self.low) & ~table[:, 2:].any(axis=1)]
            )
            if (count := count + len(kept[-1])) > MAX_ROWS:
                return None
        return np.concatenate(kept)

    def _sample(self, rows: Integers, positions: list[int], most: int) -> Integers:
        """The rows whose part is nearest to its fair share of the window, since those have most partners."""
        if len(rows) <= most:
            return rows
        total = self.plan.window.sum
        part = _part(self.circuit, total, sum(1 << i for i in positions))
        share = ((self.low + self.high) / 2 - total.low) / (total.high - total.low)
        distance = abs(_tabulate([part], positions, rows)[:, 0] - (part.low + share * (part.high - part.low)))
        return rows[np.argsort(distance, kind="stable")[:most]]


def _part(circuit: Circuit, total: Node, mask: int) -> Node:
    """The terms of a sum that depend on these coordinates alone."""
    return circuit.sum((c, term) for term, c in linear_form(total)[0].items() if not term.support & ~mask)


def _tabulate(nodes: list[Node], positions: list[int], rows: Integers) -> Integers:
    return tabulate(nodes, dict(zip(positions, rows.T, strict=True)), len(rows))
