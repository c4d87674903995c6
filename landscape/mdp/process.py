"""A landscape as a Markov decision process: what each action brings, judged by the exact check."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.episodes import Episodes
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.exact.check import Kind
from branewalk.landscape.mdp.actions import Actions
from branewalk.landscape.mdp.points import checked_start

_COORDINATES_REMEMBERED = 2**20  # of points whose kind is cached, which bounds memory


class Arrival(NamedTuple):
    """`met` is the kind of point that the move aimed at; `point` is where the agent then stands."""

    point: GridPoint
    reward: float
    terminated: bool
    met: Kind


class DecisionProcess:
    def __init__(self, landscape: Landscape, rules: Episodes | None = None) -> None:
        self.landscape = landscape
        self.rules = rules or landscape.episodes or Episodes()
        self.actions = landscape.derived(Actions)
        self.start = checked_start(landscape)
        if self.rules.pitfall_restarts and self.start is None:
            raise InputError("pitfall_restarts sends the agent back to the start, so give a start")
        self.kind: Callable[[GridPoint], Kind] = lru_cache(
            _COORDINATES_REMEMBERED // len(landscape.coordinates)
        )(landscape.exact.kind)
        index = {name: n for n, name in enumerate(self.actions.names)}
        self.slips = [{n: 1.0} for n in range(len(index))]
        """For each action, the chances of the actions that really happen."""
        for meant, chances in self.rules.slips.items():
            for name in (meant, *chances):
                if name not in index:
                    raise unknown("move in slips", name, index)
            self.slips[index[meant]] = {index[name]: p for name, p in chances.items() if p}

    def can_stand_on(self, kind: Kind) -> bool:
        """Whether an agent that meets such a point goes on from there."""
        if kind == "pitfall":
            return not (self.rules.pitfall_ends or self.rules.pitfall_restarts)
        return kind not in ("wall", "exit")

    def arrive(self, point: GridPoint, aim: GridPoint | None) -> Arrival:
        rules, kind = self.rules, "wall" if aim is None else self.kind(aim)
        if aim is None or kind == "wall":
            return Arrival(point, rules.wall_reward, False, "wall")
        if kind == "pitfall":
            where = self.start if rules.pitfall_restarts and self.start else aim
            return Arrival(where, rules.pitfall_reward, rules.pitfall_ends, "pitfall")
        if kind == "exit":
            return Arrival(aim, rules.exit_reward, True, "exit")
        return Arrival(aim, rules.step_reward, False, "undecided" if kind == "undecided" else "consistent")

    def outcomes(self, point: GridPoint, action: int) -> Iterator[tuple[float, Arrival]]:
        """All that an action can bring, with the chances."""
        for real, chance in self.slips[action].items():
            aims = self.actions.results(point, real)
            for aim in aims:
                yield chance / len(aims), self.arrive(point, aim)

    def play(self, point: GridPoint, action: int, random: np.random.Generator) -> Arrival:
        chances = self.slips[action]
        real = next(iter(chances)) if len(chances) == 1 else random.choice([*chances], p=[*chances.values()])
        return self.arrive(point, self.actions.draw(point, int(real), random))

    def likeliest(self, point: GridPoint, action: int) -> tuple[GridPoint, bool] | None:
        """The likeliest next point and whether it ends the episode; None if the action draws by lot."""
        real = max(self.slips[action], key=self.slips[action].__getitem__)
        if self.actions[real].outcomes > 1:
            return None
        arrival = self.arrive(point, self.actions.results(point, real)[0])
        return arrival.point, arrival.terminated
