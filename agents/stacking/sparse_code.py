"""Generated code for stacking among hundreds of coordinates, most of which stay at rest.

An action sets one later coordinate to a value away from rest, or finishes the point. The conditions that are
bounds on sums prune the actions; the others are tested on finishing.
"""

from itertools import compress

import numpy as np

from branewalk.agents.stacking.level_code import PLACE, Placing, cost_of
from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import LARGEST, Node
from branewalk.landscape.compiler.emitting import Memory, Writer, from_memory
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.compiler.rewriting import excesses
from branewalk.landscape.compiler.running_sums import WIDEST_RANGE, RunningSums, is_separable, long_sums
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import load_generated

_MOST_BOUNDS = 64  # each is tested for every choice
_MOST_LIST_SPACE = 2**28  # choices in all lists together, which bounds memory
_COORDINATE, _VALUE, _REST, _NEXT_ROW, _CHANGES = range(5)


def sparse_placing(landscape: Landscape) -> Placing | None:
    """None unless some condition bounds a sum to which most coordinates only add, as a tadpole does."""
    circuit = landscape.derived(Lowering).circuit
    widths = [high - low for low, high in landscape.ranges]
    if max(widths) >= WIDEST_RANGE or sum(widths) * len(widths) > _MOST_LIST_SPACE:
        return None
    violations = [requirement.violation for requirement in landscape.derived(requirements)]
    candidates = dict.fromkeys(excess for violation in violations for excess in excesses(circuit, violation))
    bounds = [
        node
        for node in candidates
        if node.support and node.peak < LARGEST // 4 and is_separable(circuit, node)
    ]
    bounds.sort(key=lambda node: -node.support.bit_count())
    if not bounds:
        return None
    code = _SparseCode(landscape, violations, bounds[:_MOST_BOUNDS])
    budgets = compress(bounds, code.never_lowered)
    return code.placing() if any(2 * node.support.bit_count() > len(widths) for node in budgets) else None


class _SparseCode:
    """Each depth has a frame in `m`: its row, its two lists, and the sums so far.

    A bound is a sum that must end at most zero. One that no action lowers filters the list that is handed down;
    the others only filter the choices, allowing for the most that later coordinates can take off.
    """

    def __init__(self, landscape: Landscape, violations: list[Node], bounds: list[Node]) -> None:
        self.circuit = landscape.derived(Lowering).circuit
        self.violations, self.bounds = violations, bounds
        self.sums = list(dict.fromkeys([*bounds, *long_sums(self.circuit, violations)]))
        self.running = RunningSums(self.circuit, self.sums)
        self.table = self._table()
        self.never_lowered = self.table[:, _CHANGES : _CHANGES + len(bounds)].min(axis=0) >= 0
        self.depths = len(landscape.coordinates) + 1
        self.memory = Memory(len(landscape.coordinates))
        self.placed, self.frame_size = self.memory.reserve(), 5 + len(self.sums)
        self.frames = self.memory.reserve((self.depths + 2) * self.frame_size)

    def placing(self) -> Placing:
        source = self._source()
        memory, rows = self.memory.array(), len(self.table)
        memory[: len(self.running.rest)] = self.running.rest
        memory[self.frames + 5 : self.frames + self.frame_size] = self.running.at_rest
        sizes = np.abs(self.table[:, _VALUE] - self.table[:, _REST])
        return Placing(
            source=source,
            addresses=[load_generated(source).place.address] * (self.depths + 1),
            slots=[self.frames + (depth + 1) * self.frame_size + 3 for depth in range(self.depths)],
            memory=memory,
            table=self.table.ravel(),
            list_space=2 * rows * self.depths,
            costs=[cost_of(source)] * (self.depths + 1),
            action_sizes=sizes,
        )

    def _table(self) -> Integers:
        """A row for each action; row 0 finishes. After the changes to the sums comes each bound's least change."""
        count, running = len(self.bounds), self.running
        actions = []
        for x, first, rest in zip(self.circuit.coordinates, running.first_rows, running.rest, strict=True):
            values = np.arange(x.low, x.high + 1)
            changes = (
                running.changes[first : first + len(values)]
                if first >= 0
                else np.zeros((len(values), len(self.sums)), int)
            )
            if len(values) > 1:
                actions.append((x.data, rest, values[values != rest], changes[values != rest]))
        # Coordinates that can lower a bound come first, so that the bound soon prunes in full; then the costly.
        scale = np.abs(running.at_rest[:count]) + 1.0
        actions.sort(key=lambda a: (a[3][:, :count].min() >= 0, -(a[3][:, :count] / scale).sum(axis=1).min()))
        end = 1 + sum(len(values) for _, _, values, _ in actions)
        table = np.zeros((end, _CHANGES + len(self.sums) + count), dtype=np.int64)
        relief = np.zeros(count, dtype=np.int64)
        for i, rest, values, changes in reversed(actions):
            rows = table[end - len(values) : end]
            rows[:, _COORDINATE], rows[:, _VALUE], rows[:, _REST], rows[:, _NEXT_ROW] = i, values, rest, end
            rows[:, _CHANGES:] = np.hstack([changes, changes[:, :count] + relief])
            relief += np.minimum(changes[:, :count].min(axis=0), 0)
            end -= len(values)
        return table

    def _source(self) -> str:
        width, size = self.table.shape[1], self.frame_size
        writer = Writer(self.memory, from_memory)
        with writer.inside(f"while m[{self.placed}] >= most(depth, 1):"):
            writer.line(f"at = m[{self.frames + size} + m[{self.placed}] * {size}] * {width}")
            writer.line(f"m[table[at + {_COORDINATE}]] = table[at + {_REST}]")
            writer.line(f"m[{self.placed}] -= 1")
        writer.line(f"above = {self.frames} + depth * {size}")
        writer.line(f"frame = above + {size}")
        writer.line(f"at = row * {width}")
        with writer.inside("if depth == 0:"):
            with writer.inside(f"for choice in range(1, {len(self.table)}):"):
                writer.line("lists[choice] = choice")
            writer.line(f"m[above + 1], m[above + 2], m[above + 3] = 1, {len(self.table)}, {len(self.table)}")
        with writer.inside("elif row == 0:"):
            writer.line("return 0")
        with writer.inside("else:"):
            writer.line(f"m[table[at + {_COORDINATE}]] = table[at + {_VALUE}]")
            writer.line(f"m[frame], m[{self.placed}] = row, depth")
        for n, node in enumerate(self.sums):
            writer.line(f"m[frame + {5 + n}] = s{n} = m[above + {5 + n}] + table[at + {_CHANGES + n}]")
            writer.names[node] = f"s{n}"
        writer.line("first, stop = m[above + 1], m[above + 2]")
        with writer.inside(f"while first < stop and lists[first] < table[at + {_NEXT_ROW}]:"):
            writer.line("first += 1")
        writer.line("tried = stop - first + 1")
        writer.line("m[frame + 1] = end = m[above + 3] + m[above + 4]")
        self._filter(writer, "first", "stop", np.flatnonzero(self.never_lowered))
        writer.line("m[frame + 2] = m[frame + 3] = start = end")
        self._filter(writer, "m[frame + 1]", "start", np.flatnonzero(~self.never_lowered))
        writer.line("lists[end] = 0")
        writer.line("broken = 0")
        for violation in self.violations:
            writer.line(f"broken |= {writer.value(violation)}")
        writer.line("m[frame + 4] = count = end - start + select(broken, 1, 0)")
        writer.line("return select(count, -1 - tried, tried)")
        return writer.source("place", *PLACE)

    def _filter(self, writer: Writer, first: str, stop: str, bounds: Integers) -> None:
        with writer.inside(f"for place in range({first}, {stop}):"):
            writer.line("lists[end] = choice = lists[place]")
            writer.line(f"at = choice * {self.table.shape[1]} + {_CHANGES + len(self.sums)}")
            writer.line("excess = 0")
            for n in bounds:
                writer.line(f"excess = most(excess, s{n} + table[at + {n}])")
            writer.line("end += select(excess, 1, 0)")
