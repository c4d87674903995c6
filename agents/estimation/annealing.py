"""The sampler for any landscape: population annealing (Hukushima and Iba, 2003) on the walk's energy.

Walkers start from the reference distribution, and are cooled in stages until many sit on candidates. At each stage
they are reweighted, resampled and moved. The product of the stages' mean weights is an unbiased estimate of the
last distribution's total weight, in which every candidate weighs one.
"""

import math
from threading import Event

import numpy as np

from branewalk.agents.estimation.draws import Draws, from_logarithms, joined, resampled, thinned
from branewalk.agents.estimation.reference import Reference
from branewalk.agents.estimation.walkers import (
    KINDS,
    PITFALLS,
    SIZE,
    STATE,
    WALLS,
    Walkers,
    reversible_moves,
    sweep,
)
from branewalk.agents.native.padding import padded
from branewalk.agents.native.records import new_record
from branewalk.agents.shared.move_table import new_position
from branewalk.agents.shared.point_code import PointCode
from branewalk.landscape.arrays import Reals
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import compiled

# The schedule was tuned for the least variance a second on line bundles with 6 to 10 rows.
_WALL_STAGES, _COOLING_STAGES, _COLLECTING_STAGES = 40, 64, 12
_WALL_SHARE, _COOLING_SHARE, _COLLECTING_SHARE = 0.3, 0.6, 0.1
_WALL_COLDNESS = 6.0  # a wall that is broken by one unit then costs a factor of 2^6
_FIRST_COLDNESS, _COLDEST = 2.5, 12.0
_RELEASED_AT = 2.2  # the coldness at which the pull ends; much colder, walkers freeze before they have spread
_WALL_HARDENING = 4.0  # added near the end. Until then, soft walls let walkers pass between clusters of exits
_CANDIDATE_SHARES = (0.02, 0.1)  # of the cold walkers; outside these, the next run ends colder or warmer
_WALKERS = 0.25  # times the root of the steps, so that more steps buy both more walkers and a slower cooling
_BREADTH = 1.25  # the walkers start larger than the candidates, since too small a start is the worse fault
_LEAST_MOVE_SHARE = 0.03  # so that a kind of move that failed early can still prove itself
# The size of the candidates sets the pull. One run in this many looks for larger ones, with a weaker pull.
_SCOUT_EVERY = 6
_MOST_CELLS = 2**23  # of a population, which then takes 64 MB
# The first runs try mean sizes from half a unit for each coordinate (for 40 of them at most) up to no pull at all.
_SMALLEST_SIZE, _SCALE_RATIO, _MOST_SCALES = 20, 2.5, 6


class AnnealingSampler:
    steps_a_check = 2000

    def __init__(self, landscape: Landscape, seed: np.random.SeedSequence) -> None:
        code, moves = landscape.derived(PointCode), landscape.derived(reversible_moves)
        self._reference = landscape.derived(Reference)
        self._generator = np.random.default_rng(seed)
        state = {
            "random": seed.generate_state(1, np.uint64)[0],
            "exp_energy_address": code.exp_energy.address,
        }
        tallies = np.zeros((len(KINDS), 2))
        self._walkers = padded(
            Walkers(new_record(STATE, state), new_position(landscape), moves, self._reference.rest, tallies)
        )
        self._sweep = compiled(sweep, self._walkers, moves.spans, tallies, tallies[0], tallies[0], 0)
        self._wall_stages = _WALL_STAGES if code.walls else 0
        self._has_kind = np.diff(moves.first) > 0
        self._tallies = np.ones((self._wall_stages + _COOLING_STAGES + _COLLECTING_STAGES, len(KINDS), 2))
        self._coldness = _FIRST_COLDNESS
        widest = self._reference.widest_size + 1e-9
        smallest = min(len(landscape.coordinates) / 2, _SMALLEST_SIZE, widest)
        scales = min(1 + int(math.log(widest / smallest, _SCALE_RATIO)), _MOST_SCALES)
        self._scales = np.geomspace(widest, smallest, scales)[::-1]
        self._runs = self._scouts = 0
        self._weight = self._weighted_size = 0.0

    def draw(self, steps: int, most: int, stop: Event) -> Draws:
        self._runs += 1
        if not self._weight or self._runs <= 2 * len(self._scales):
            return self._run(self._scales[self._runs % len(self._scales)], steps, most, stop)
        size = self._weighted_size / self._weight
        larger = self._scales[self._scales > 1.5 * size]
        if len(larger) and self._runs % _SCOUT_EVERY == 0:
            self._scouts += 1
            self._run(larger[self._scouts % len(larger)], steps // 3, most, stop)
            steps -= steps // 3
        return self._run(size, steps, most, stop)

    def _run(self, size: float, steps: int, most: int, stop: Event) -> Draws:
        """One population from start to end, which begins with this mean size."""
        generator, walkers, pull = self._generator, self._walkers, self._reference.pull_for(_BREADTH * size)
        count = max(min(int(_WALKERS * math.sqrt(steps)), _MOST_CELLS // len(walkers.rest)), 4)
        points, costs = self._reference.draw(pull, count, generator), np.full((count, 3), math.nan)
        stages, shares = self._schedule(pull)
        moves = np.diff(np.round(np.cumsum(shares) * steps / count), prepend=0).astype(int)
        log_total, before, pieces = self._reference.log_total(pull), np.array([pull, 0, 0]), []
        for stage, coefficients in enumerate(stages):
            if stage in (0, self._wall_stages):
                self._sweep(walkers, points, costs, coefficients, self._move_shares(stage), 0)
            log_weights = np.nan_to_num(costs) @ (before - coefficients)
            weights, before = np.exp(log_weights - log_weights.max()), coefficients
            log_total += log_weights.max() + math.log(weights.mean())
            survivors = resampled(weights, count, generator)
            points, costs, walkers.tallies[:] = points[survivors], costs[survivors], 0
            steps_each = 0 if stop.is_set() else int(moves[stage])
            self._sweep(walkers, points, costs, coefficients, self._move_shares(stage), steps_each)
            self._tallies[stage] += walkers.tallies
            if stage >= len(stages) - _COLLECTING_STAGES:
                found = (costs[:, WALLS] == 0) & (costs[:, PITFALLS] == 0)
                pieces.append(Draws(points[found], np.ones(found.sum())))
        draws = joined(pieces, 1 / (count * _COLLECTING_STAGES))
        if share := draws.weights.sum():
            factor = 1.05 if share < _CANDIDATE_SHARES[0] else 0.9 if share > _CANDIDATE_SHARES[1] else 1
            self._coldness = min(max(factor * self._coldness, _FIRST_COLDNESS), _COLDEST)
        draws = draws._replace(weights=from_logarithms(np.log(draws.weights) + log_total))
        self._weight += steps * draws.weights.sum()
        self._weighted_size += (
            steps * draws.weights @ np.abs(draws.points - walkers.rest).sum(axis=1, dtype=float)
        )
        return thinned(draws, most, generator)

    def _schedule(self, pull: float) -> tuple[Reals, Reals]:
        """Each stage's coefficients, and its share of the steps.

        First the walls rise, which is cheap. Then the pitfalls are cooled while the pull is released: with no pull,
        warm walkers would lose themselves among the large points. Stages lie close together where the energy
        varies most, at the start, and steps are spread evenly over the way.
        """
        rising = np.linspace(0, 1, self._wall_stages + 1) ** 2
        cooling = np.linspace(0, 1, _COOLING_STAGES + 1) ** 2
        cooled = np.concatenate([0 * rising[1:], cooling[1:], np.ones(_COLLECTING_STAGES)])
        stages = np.empty((len(cooled), 3))
        stages[:, PITFALLS] = self._coldness * cooled
        stages[:, SIZE] = pull * np.maximum(1 - stages[:, PITFALLS] / _RELEASED_AT, 0)
        stages[:, WALLS] = _WALL_COLDNESS + stages[:, PITFALLS] + _WALL_HARDENING * cooled**4
        stages[: self._wall_stages, WALLS] *= rising[1:]
        collecting = np.full(_COLLECTING_STAGES, _COLLECTING_SHARE / _COLLECTING_STAGES)
        shares = np.concatenate(
            [_WALL_SHARE * np.diff(rising), _COOLING_SHARE * np.diff(cooling), collecting]
        )
        return stages, shares / shares.sum()

    def _move_shares(self, stage: int) -> Reals:
        """Each kind of move is proposed as often as it succeeded at this stage of earlier runs."""
        proposed, made = self._tallies[stage].T
        success = self._has_kind * made / proposed
        shares = self._has_kind * (success / success.sum() + _LEAST_MOVE_SHARE)
        return np.asarray(shares / shares.sum())
