"""Which conditions block most: the exact check's verdicts on a seeded sample of legal points."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.mdp.actions import Actions

NEAR, ANYWHERE = "next to vacua", "random legal points"
_MOST_POINTS, _FEWEST_POINTS, _NUMBERS_A_SAMPLE = 1000, 50, 100_000
_TRIES_A_POINT = 10
_MOST_QUESTIONS = 100


class Blockage(NamedTuple):
    """At how many of a sample's points a condition was `tested`, `failed`, and failed `alone`."""

    sample: str
    condition: str
    role: str
    tested: int
    failed: int
    alone: int


def survey(landscape: Landscape, vacua: Sequence[Sequence[int]]) -> list[Blockage]:
    """Judge the legal points one move from these vacua, and legal points drawn at random."""
    sampler = _Sampler(landscape)
    centres = [tuple(point) for point in vacua]
    samples = {NEAR: sampler.near(centres), ANYWHERE: sampler.anywhere(centres)}
    return [row for name, points in samples.items() for row in _judge(landscape, name, points)]


def ranked(blockages: Sequence[Sequence[object]]) -> pd.DataFrame:
    """Within each sample, the condition that fails at the largest `share` of its points comes first."""
    table = pd.DataFrame(list(blockages), columns=list(Blockage._fields))
    table["share"] = (table["failed"] / table["tested"]).astype(float)
    return table.sort_values(["sample", "share", "alone"], ascending=[True, False, False], ignore_index=True)


class _Sampler:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape, self._actions = landscape, landscape.derived(Actions)
        self._random = np.random.default_rng(0)
        numbers = len(landscape.coordinates) + len(landscape.definitions)
        self._size = min(max(_NUMBERS_A_SAMPLE // numbers, _FEWEST_POINTS), _MOST_POINTS)
        self._tries = _TRIES_A_POINT * self._size

    def near(self, centres: list[GridPoint]) -> list[GridPoint]:
        moved = map(self._move, islice(cycle(centres), self._tries))
        return list(islice(filter(None, moved), self._size))

    def anywhere(self, centres: list[GridPoint]) -> list[GridPoint]:
        """Uniform draws. Where nearly all are walls, a random walk among legal points adds the rest."""
        lows, highs = np.array(self._landscape.ranges).T
        draws = map(
            tuple, self._random.integers(lows, highs, (self._tries, len(lows)), endpoint=True).tolist()
        )
        points = list(islice(filter(self._is_legal, draws), self._size))
        starts = [
            point for point in (*points, *centres, self._landscape.start) if point and self._is_legal(point)
        ]
        return points + list(islice(self._wander(starts[0]) if starts else (), self._size - len(points)))

    def _wander(self, point: GridPoint) -> Iterator[GridPoint]:
        for step in range(-self._size, self._tries):
            point = self._move(point) or point
            if step >= 0 and step % _TRIES_A_POINT == 0:
                yield point

    def _move(self, point: GridPoint) -> GridPoint | None:
        aim = self._actions.draw(point, int(self._random.integers(len(self._actions))), self._random)
        return aim if aim is not None and aim != point and self._is_legal(aim) else None

    def _is_legal(self, point: GridPoint) -> bool:
        exact = self._landscape.exact
        return exact.in_range(point) and not exact.is_wall(exact.values(point))


def _judge(landscape: Landscape, sample: str, points: list[GridPoint]) -> list[Blockage]:
    """As in a search, a function is asked only where all before it holds; and seldom, as it may be slow."""
    exact = landscape.exact
    conditions = [c for role in ("consistency", "target") for c in landscape.conditions if c.role == role]
    formulas = {c.name: exact.evaluator(c.formula) for c in conditions if c.function is None}
    pitfalls = {c.name for c in conditions if c.role == "consistency"}
    tested, failed, alone = Counter(dict.fromkeys(formulas, len(points))), Counter[str](), Counter[str]()
    for values in map(exact.values, points):
        broken = [name for name, holds in formulas.items() if not holds(values)]
        for condition in (c for c in conditions if c.function):
            is_moot = bool(broken) if condition.role == "target" else not pitfalls.isdisjoint(broken)
            if is_moot or tested[condition.name] == _MOST_QUESTIONS:
                break
            tested[condition.name] += 1
            broken += [condition.name] * (exact.ask(condition, values) is False)
        failed.update(broken)
        alone.update(broken if len(broken) == 1 else ())
    return [
        Blockage(sample, c.name, c.role, tested[c.name], failed[c.name], alone[c.name])
        for c in conditions
        if tested[c.name]
    ]
