"""Generated code for stacking, with one function for each level of the search tree.

A function is called when a choice has been placed. It filters the choices that remain at the later levels, which
is known as forward checking, and reports a dead end as soon as one of those lists is empty.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from branewalk.agents.stacking.catalogue import known_inputs, skip_violated
from branewalk.agents.stacking.plan import Level, StackingPlan, plan_stacking
from branewalk.agents.stacking.shortcuts import SAMPLE, worths_of
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import LARGEST, Node, fits_machine, reachable
from branewalk.landscape.compiler.emitting import Memory, Writer, tabulate
from branewalk.landscape.compiler.lowering import Lowering
from branewalk.landscape.compiler.rewriting import Bounds, Stages, order_limits, separate, solve_for
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import load_generated

WIDEST_SCANNED = 48  # values; in a wider range, bisection is quicker than trying each
_TABLE_CHUNK = 16_384  # rows at a time, so that numpy's intermediate arrays stay small
_MOST_NODES_IN_BOUNDS = 1500  # of the score; more would take longer to compile than their pruning saves
PLACE = ("m, table, lists, row, depth", "int <- ints ints rows int int")


@dataclass(frozen=True)
class Placing:
    """What the stacking move source runs on.

    Function `d` places choice `row` of the level above, if any, and lists the choices left at level `d`: their
    start in `lists` is `m[slots[d]]`, and their number follows it. It returns how many choices it tried, or -1
    minus that number at a dead end.
    """

    source: str
    addresses: list[int]
    slots: list[int]
    memory: Integers
    table: Integers
    list_space: int
    costs: list[tuple[int, int]]
    """For each function, roughly the nanoseconds that a call takes, and each choice that it tries."""
    is_whole: bool = True
    levels: list[Level] = field(default_factory=list)
    layout: Integers | None = None
    """For each of `levels`, where its rows start in `table`, and their width. The coordinates come first."""
    action_sizes: Integers | None = None
    """Given where all levels share one list of actions, of which the first finishes a point."""
    limit_slot: int = -1
    """If not -1, choices are dropped whose score must be above `m[limit_slot]`."""


def cost_of(function: str) -> tuple[int, int]:
    """The work of a call, and of each choice that it tries, estimated from the lines outside and inside its loops.

    Most choices fail an early test, so a turn of a loop runs only a few of its lines.
    """
    inside = function.count("\n" + " " * 8)
    return 10 + (function.count("\n") - inside) // 3, 2 + inside // (60 * max(function.count(" for "), 1))


def level_placing(landscape: Landscape, radius: int, allowance: int) -> Placing | str:
    """Or the reason why there is none."""
    plan = plan_stacking(landscape, radius, allowance)
    return plan if isinstance(plan, str) else _LevelCode(landscape, plan).placing()


@dataclass(frozen=True)
class _Shortlist:
    """Choices at `level` that survive the placings up to `depth`. `m[slot]` is its start, `m[slot + 1]` its length."""

    depth: int
    level: int
    tests: list[Node]
    slot: int
    earlier: "_Shortlist | None"


class _LevelCode:
    """Writes the functions. A choice is a row of a catalogue, or an offset into a coordinate's range.

    Whatever depends on one block alone is computed beforehand for each row of its catalogue, and kept in `table`.
    Whatever depends only on earlier levels is computed there, and carried forward in the array `m`.
    """

    def __init__(self, landscape: Landscape, plan: StackingPlan) -> None:
        self.levels, self._solved, self._is_whole = plan.levels, plan.solved, plan.is_whole
        self._circuit = landscape.derived(Lowering).circuit
        self._stages = Stages(self._circuit, [level.cell for level in self.levels])
        self._memory = Memory(len(landscape.coordinates))
        self._columns = [{self._circuit.coordinates[i]: n for n, i in enumerate(x.cell)} for x in self.levels]
        self._layout = self._memory.reserve(2 * len(self.levels))
        self._limit = -1 if plan.score is None else self._memory.reserve()
        self._least_scores = {} if plan.score is None else self._bound_score(plan.score)
        self._carried: dict[Node, int] = {}
        self._impossible = any(not node.support for node in plan.violations)
        self._shortlists = [
            each for level in range(len(self.levels)) for each in self._narrowings(level, plan)
        ]

    @cached_property
    def _sample(self) -> dict[int, Integers]:
        """Random choices at every level, as the values of each coordinate."""
        generator, sample = np.random.default_rng(0), dict[int, Integers]()
        for level in self.levels:
            if level.rows is not None and level.choices:
                rows = generator.choice(level.rows, SAMPLE)
            else:
                nodes = [self._circuit.coordinates[i] for i in level.cell]
                rows = np.column_stack([generator.integers(x.low, x.high + 1, SAMPLE) for x in nodes])
            sample.update(zip(level.cell, rows.T, strict=True))
        return sample

    def placing(self) -> Placing:
        # Later functions say what the earlier ones must carry forward.
        functions = [self._function(depth) for depth in reversed(range(-1, len(self.levels)))]
        source = "\n\n".join(reversed(functions))
        module = load_generated(source)
        addresses = [getattr(module, f"place_{n}").address for n in range(len(functions))]
        slots = list({each.level: each.slot for each in self._shortlists}.values())
        memory, list_space = self._memory.array(), 0
        if self._limit >= 0:
            memory[self._limit] = LARGEST
        for each in self._shortlists:
            memory[each.slot : each.slot + 2] = list_space, self.levels[each.level].choices
            list_space += self.levels[each.level].choices
        layout = memory[self._layout : self._layout + 2 * len(self.levels)].reshape(-1, 2)
        return Placing(
            source,
            addresses,
            slots,
            memory,
            self._table(layout),
            list_space,
            list(map(cost_of, reversed(functions))),
            self._is_whole,
            self.levels,
            layout,
            limit_slot=self._limit,
        )

    def _bound_score(self, score: Node) -> dict[int, Node]:
        """For the last levels, the least that the score can become once they have been placed."""
        bounds: dict[int, Node] = {}
        for level in reversed(range(len(self.levels))):
            bound = Bounds(self._circuit, sum(self._stages.masks[: level + 1]), True).low(score)
            if bounds and len(reachable([bound, *bounds.values()])) > _MOST_NODES_IN_BOUNDS:
                break
            if bound.support & self._stages.masks[level] and fits_machine(bound):
                bounds[level] = bound
        return bounds

    def _narrowings(self, level: int, plan: StackingPlan) -> list[_Shortlist]:
        """The lists of a level's choices. Each test comes as early as it can, since all branches below share it."""
        stages, is_range = self._stages, self.levels[level].rows is None
        known = sum(stages.masks[: level + 1])
        limits = order_limits(self._circuit, plan.stated, known) if is_range else {}
        bounds = Bounds(self._circuit, known, is_range, limits)
        touched = [node for node in plan.violations if node.support & stages.masks[level]]
        decided = [node for node in touched if not node.support & ~known]
        bounded = [
            node for node in touched if node.support & ~known and (is_range or node.operation == "abs")
        ]
        by_depth: dict[int, list[Node]] = {level - 1 if is_range else -1: []}
        for node in dict.fromkeys(decided + bounds.unavoidable(bounded)):
            others = stages.of(node.support & ~stages.masks[level])
            by_depth.setdefault(level - 1 if is_range else max(others, default=-1), []).append(node)
        if level in self._least_scores:
            by_depth.setdefault(level - 1, [])
        shortlists: list[_Shortlist] = []
        for depth in sorted(by_depth):
            earlier = shortlists[-1] if shortlists else None
            shortlists.append(_Shortlist(depth, level, by_depth[depth], self._memory.reserve(2), earlier))
        return shortlists

    def _function(self, depth: int) -> str:
        writer = Writer(self._memory, lambda node: self._load(node, depth))
        if depth >= 0:
            self._bind(writer, depth, "row")
        writer.line("tried = 0")
        for shortlist in self._shortlists:
            if shortlist.depth == depth:
                self._narrow(writer, shortlist)
        for i in self.levels[depth].cell if depth >= 0 else ():
            writer.line(f"m[{i}] = {writer.value(self._circuit.coordinates[i])}")
        for i, value in self._solved.items() if depth == len(self.levels) - 1 else ():
            writer.line(f"m[{i}] = {writer.value(value)}")
        for node, slot in list(self._carried.items()):
            if self._stages.last(node) == depth:
                writer.line(f"m[{slot}] = {writer.value(node)}")
        writer.line("return -1" if self._impossible else "return tried")
        return writer.source(f"place_{depth + 1}", *PLACE)

    def _bind(self, writer: Writer, level: int, row: str) -> None:
        if self.levels[level].rows is None:
            x = self._circuit.coordinates[self.levels[level].cell[0]]
            writer.line(f"x{level} = {row} + {x.low}")
            writer.names[x] = f"x{level}"
        else:
            writer.line(
                f"at{level} = m[{self._layout + 2 * level}] + {row} * m[{self._layout + 2 * level + 1}]"
            )

    def _load(self, node: Node, depth: int) -> str | None:
        levels = self._stages.of(node.support)
        if levels[-1] < depth:
            if node.operation == "coordinate":
                return f"m[{node.data}]"
            if node not in self._carried:
                self._carried[node] = self._memory.reserve()
            return f"m[{self._carried[node]}]"
        if len(levels) > 1 or self.levels[levels[0]].rows is None:
            return None
        columns = self._columns[levels[0]]
        if node.operation == "sum" and len(node.arguments) == 1:
            return None
        return f"table[at{levels[0]} + {columns.setdefault(node, len(columns))}]"

    def _narrow(self, writer: Writer, shortlist: _Shortlist) -> None:
        level, tests, separated = self.levels[shortlist.level], shortlist.tests, None
        if level.rows is None:
            x = self._circuit.coordinates[level.cell[0]]
            low, high, unsolved = solve_for(self._circuit, x, tests)
            is_wide = level.choices > WIDEST_SCANNED and all(
                t in unsolved for t in tests if t.operation == "abs"
            )
            separated, tests = separate(self._circuit, x, unsolved) if is_wide else None, unsolved
            limits = self._stages.regroup(
                [self._circuit.scaled(low, 1, -x.low), self._circuit.scaled(high, 1, 1 - x.low)]
            )
            writer.line(f"first, stop = {', '.join(map(writer.value, limits))}")
        elif shortlist.earlier is None:
            writer.line(f"first, stop = 0, m[{shortlist.slot + 1}]")
        else:
            writer.line(f"first = m[{shortlist.earlier.slot}]")
            writer.line(f"stop = first + m[{shortlist.earlier.slot + 1}]")
        tests = self._stages.regroup(tests)
        is_bounded = shortlist.depth == shortlist.level - 1 and shortlist.level in self._least_scores
        scores = self._stages.regroup([self._least_scores[shortlist.level]] if is_bounded else [])
        for node in known_inputs(tests + scores, sum(self._stages.masks[: shortlist.depth + 1])):
            writer.value(node)
        writer.line(f"start = end = m[{shortlist.slot}]")
        with self._look_up(writer, x, *separated) if separated else self._scan(writer, shortlist):
            self._bind(writer, shortlist.level, "choice")
            if level.rows is None:
                skip_violated(writer, tests)
            else:
                for test in writer.best_first(worths_of(self._circuit, tests, self._sample)):
                    skip_violated(writer, [test])
            for node in scores:
                with writer.inside(f"if {writer.value(node)} > m[{self._limit}]:"):
                    writer.line("continue")
            writer.line("lists[end] = choice")
            writer.line("end += 1")
        with writer.inside("if end == start:"):
            writer.line("return -1 - tried")
        writer.line(f"m[{shortlist.slot + 1}] = end - start")

    @contextmanager
    def _scan(self, writer: Writer, shortlist: _Shortlist) -> Iterator[None]:
        writer.line("tried += most(stop - first, 0)")
        with writer.inside("for place in range(first, stop):"):
            writer.line(f"choice = {'lists[place]' if shortlist.earlier else 'place'}")
            yield

    @contextmanager
    def _look_up(self, writer: Writer, x: Node, own: Node, wanted: Node) -> Iterator[None]:
        """Loop over the choices at which `own`, a function of x alone, equals `wanted`, by bisection."""
        count = x.high - x.low + 1
        values = tabulate([own], {x.data: np.arange(x.low, x.high + 1)}, count)[:, 0]
        order = np.argsort(values, kind="stable")
        keys = self._memory.table((*values[order].tolist(), *order.tolist()))
        writer.line(f"wanted = {writer.value(self._stages.regroup([wanted])[0])}")
        writer.line(f"place, span = {keys}, {count}")
        with writer.inside("while span > 1:"):
            writer.line("place += select(most(wanted - m[place + (span >> 1) - 1], 0), 0, span >> 1)")
            writer.line("span -= span >> 1")
        with writer.inside(f"while place < {keys + count} and m[place] <= wanted:"):
            writer.line(f"choice, place, tried = m[place + {count}], place + 1, tried + 1")
            with writer.inside("if not first <= choice < stop:"):
                writer.line("continue")
            yield

    def _table(self, layout: Integers) -> Integers:
        widths = [0 if x.rows is None else len(c) for x, c in zip(self.levels, self._columns, strict=True)]
        sizes = [level.choices * width for level, width in zip(self.levels, widths, strict=True)]
        layout[:] = [(sum(sizes[:n]), width) for n, width in enumerate(widths)]
        table = np.empty(sum(sizes), dtype=np.int64)
        for level, columns, (start, width) in zip(self.levels, self._columns, layout, strict=True):
            for first in range(0, level.choices if width else 0, _TABLE_CHUNK):
                assert level.rows is not None
                rows = level.rows[first : first + _TABLE_CHUNK]
                values = tabulate(list(columns), dict(zip(level.cell, rows.T.copy(), strict=True)), len(rows))
                table[start + first * width :][: values.size] = values.ravel()
        return table
