"""What soft Q-learning knows of a landscape: its running sums, their bounds, and a first guess at a policy.

A point is built one coordinate at a time. Each coordinate is a *level*, and each of its values is a *row*.
"""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from branewalk.landscape.arrays import Integers, Reals
from branewalk.landscape.compiler.circuit import LARGEST, Circuit, Node, as_multiple, reachable
from branewalk.landscape.compiler.emitting import tabulate
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.compiler.rewriting import excesses
from branewalk.landscape.compiler.running_sums import WIDEST_RANGE, RunningSums, is_separable
from branewalk.landscape.definition import Landscape

BUCKETS = 128
"""How many values of one sum the features tell apart."""
# Every sum slows every step, and the longest ones say most. This many are kept of each kind.
_MOST_SUMS = 24
_MOST_ROWS = 2**20
# In units of a sum's spread. It keeps the tilt finite where a bound can only just be met, or not at all.
_STEEPEST_TILT = 1000.0


class Sums(NamedTuple):
    """The sums come in three runs: bounds, which must end at most zero; others; and those read by a modulus."""

    start: Integers  # each sum before any level is placed
    coordinates: Integers  # the one that each level places
    first_rows: Integers  # where each level's rows begin, and last where all end
    values: Integers  # the value that each row gives its coordinate
    changes: Integers  # what each row adds to each sum
    relief: Integers  # for each level and bound: the least that the levels after it can add
    moduli: Integers
    units: Reals  # for each sum that has no modulus: the width of a bucket


class Prior(NamedTuple):
    """Independent coordinates, where a row's chance is in proportion to exp(−tilt · its changes to the bounds).

    The chance of a whole point is then exp(−tilt · bounds − log_total). At an exit no bound is above zero, so
    exp(log_total) is at least the number of exits (Chernoff's bound). The tilt makes that as small as it can be.
    """

    tilt: Reals
    log_chances: Reals
    log_total: float


class SumPlan:
    """Get it as `landscape.derived(SumPlan)`, if `has_narrow_ranges`. Each level has its likeliest row first."""

    def __init__(self, landscape: Landscape) -> None:
        circuit = landscape.derived(Lowering).circuit
        violations = [requirement.violation for requirement in landscape.derived(requirements)]
        bounds, others, modular = _chosen_sums(circuit, violations)
        running = RunningSums(circuit, [*bounds, *others, *(node for node, _ in modular)])
        count = len(bounds)
        levels = list(_levels(circuit, violations, running))
        # Coordinates that can lower a bound come first, so that it soon prunes in full; then the costly ones.
        scale = np.abs(running.at_rest[:count]) + 1.0
        levels.sort(key=lambda level: _placing_key(level[2][:, :count] / scale))
        first_rows = np.array([0, *accumulate(len(values) for _, values, _ in levels)])
        values, changes = (np.concatenate([level[n] for level in levels]) for n in (1, 2))
        least = np.minimum.reduceat(changes[:, :count], first_rows[:-1])
        prior = _tilted_prior(running.at_rest[:count], changes[:, :count].astype(float), first_rows)
        order = np.lexsort((-prior.log_chances, np.repeat(np.arange(len(levels)), np.diff(first_rows))))
        reach = _reach(running.at_rest, changes.astype(float), np.exp(prior.log_chances), first_rows)
        self.prior = prior._replace(log_chances=prior.log_chances[order])
        self.sums = Sums(
            running.at_rest,
            np.array([coordinate for coordinate, _, _ in levels], dtype=np.int64),
            first_rows,
            values[order],
            changes[order],
            np.ascontiguousarray(np.cumsum(least[::-1], axis=0)[::-1] - least),
            np.array([modulus for _, modulus in modular], dtype=np.int64),
            np.maximum(2 * reach[: count + len(others)] / BUCKETS, 1.0),
        )


def has_narrow_ranges(landscape: Landscape) -> bool:
    """Whether every value of every coordinate can have a row."""
    widths = [high - low + 1 for low, high in landscape.ranges]
    return max(widths) <= WIDEST_RANGE and sum(widths) <= _MOST_ROWS


def _chosen_sums(
    circuit: Circuit, violations: list[Node]
) -> tuple[list[Node], list[Node], list[tuple[Node, int]]]:
    def is_running_sum(node: Node) -> bool:
        return node.support.bit_count() > 1 and node.peak < LARGEST // 4 and is_separable(circuit, node)

    def longest(nodes: list[Node]) -> list[Node]:
        return sorted(dict.fromkeys(nodes), key=lambda node: -node.support.bit_count())[:_MOST_SUMS]

    sides = [side for v in violations for excess in excesses(circuit, v) for side in _sides(circuit, excess)]
    bounds = longest([side for side in sides if is_running_sum(side)])
    others, moduli = [], dict[Node, int]()
    for node in reachable(side for side in sides if not is_running_sum(side)):
        if node.operation == "gap" and is_running_sum(node.arguments[0]):
            moduli[node.arguments[0]] = node.data
        elif node.operation != "sum":
            # Sums of two are mostly tests that two coordinates differ, which say little about a count.
            others += [x for x in node.arguments if x.support.bit_count() > 2 and is_running_sum(x)]
    return bounds, longest(others), [(node, moduli[node]) for node in longest(list(moduli))]


def _sides(circuit: Circuit, excess: Node) -> list[Node]:
    """`|x| − c <= 0` as the two bounds `x − c` and `−x − c`."""
    scale, core, offset = as_multiple(excess)
    if core.operation == "abs" and scale > 0:
        return [circuit.scaled(core.arguments[0], sign * scale, offset) for sign in (1, -1)]
    return [excess]


def _levels(
    circuit: Circuit, violations: list[Node], running: RunningSums
) -> Iterator[tuple[int, Integers, Integers]]:
    """Each coordinate, the values that pass the conditions on it alone, and their changes to the sums."""
    own: dict[int, list[Node]] = {}
    for violation in violations:
        own.setdefault(violation.support, []).append(violation)
    for x, first in zip(circuit.coordinates, running.first_rows, strict=True):
        values = np.arange(x.low, x.high + 1)
        changes = np.zeros((len(values), len(running.at_rest)), dtype=np.int64)
        if first >= 0:
            changes = running.changes[first : first + len(values)]
        if x.support in own:
            passes = tabulate(own[x.support], {x.data: values}, len(values)).max(axis=1) == 0
            # A level needs one row even if none passes. The test of the finished point then rejects it.
            passes[0] |= not passes.any()
            values, changes = values[passes], changes[passes]
        yield x.data, values, changes


def _placing_key(changes: Reals) -> tuple[bool, float]:
    costs = np.abs(changes.sum(axis=1))
    return changes.min(initial=0) >= 0, -costs[costs > 0].min(initial=math.inf)


def _tilted_prior(start: Integers, changes: Reals, first_rows: Integers) -> Prior:
    level_of = np.repeat(np.arange(len(first_rows) - 1), np.diff(first_rows))

    def prior(tilt: Reals) -> Prior:
        scores = -changes @ tilt
        tops = np.maximum.reduceat(scores, first_rows[:-1])
        totals = tops + np.log(np.add.reduceat(np.exp(scores - tops[level_of]), first_rows[:-1]))
        return Prior(tilt, scores - totals[level_of], float(totals.sum() - tilt @ start))

    def log_total_and_slope(scaled_tilt: Reals) -> tuple[float, Reals]:
        tilted = prior(scaled_tilt / spread)
        return tilted.log_total, -(np.exp(tilted.log_chances) @ changes + start) / spread

    if not len(start):
        return prior(np.zeros(0))
    spread = np.sqrt(np.square(changes).mean(axis=0)) + 1
    limits = [(0, _STEEPEST_TILT)] * len(start)
    return prior(minimize(log_total_and_slope, np.zeros(len(start)), jac=True, bounds=limits).x / spread)


def _reach(start: Integers, changes: Reals, chances: Reals, first_rows: Integers) -> Reals:
    """How far from zero each sum strays under the prior: its farthest mean, plus two standard deviations."""
    means = np.add.reduceat(chances[:, None] * changes, first_rows[:-1])
    variance = np.maximum(chances @ np.square(changes) - np.square(means).sum(axis=0), 0)
    farthest = np.abs(np.cumsum(np.vstack([start, means]), axis=0)).max(axis=0)
    return np.asarray(farthest + 2 * np.sqrt(variance))
