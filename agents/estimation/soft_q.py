"""The sampler that builds points by soft Q-learning, and its baseline that chooses uniformly."""

import math
from threading import Event

import numpy as np

from branewalk.agents.estimation import building
from branewalk.agents.estimation.draws import Draws, from_logarithms, joined, thinned
from branewalk.agents.estimation.sums import BUCKETS, Prior, SumPlan
from branewalk.agents.native.padding import padded
from branewalk.agents.native.records import new_record
from branewalk.agents.shared.move_table import new_position
from branewalk.agents.shared.point_code import PointCode
from branewalk.agents.td import learner as codes
from branewalk.agents.td.loop import run
from branewalk.landscape.arrays import Integers
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import compiled

# The constants were tuned for the least variance a second on brane-numbers, with the tadpoles 16 and 24.
_RATE = 0.5  # shared among an option's features
# A weight's rate has halved after this many visits for each level. Values need time to travel up many levels,
# while with few levels a high rate only forgets the rare successes.
_RATE_DECAY = 1 / 3
_UNIFORM_STEPS, _MOST_EPSILON = 2, 0.2  # in an episode that has a choice at every level
_MOST_VISITS = 10_000.0  # the rate falls no further, since the values of later levels still change
_TILES = 40
_OFFERED_FROM = 1 / 15  # a row less likely than this, beside its level's first, is only sometimes offered
_CLIP = 30.0
_STEPS_BEFORE_SPLITTING = 300_000
_STEPS_A_CALL = 500_000
_BUFFER_CELLS = 2**19


class SoftQSampler:
    steps_a_check = 500

    def __init__(self, landscape: Landscape, seed: np.random.SeedSequence, learns: bool = True) -> None:
        plan = landscape.derived(SumPlan)
        sums, self._learns = plan.sums, learns
        widths, levels = np.diff(sums.first_rows), len(sums.coordinates)
        prior = plan.prior if learns else Prior(0 * plan.prior.tilt, 0 * plan.prior.log_chances, 0.0)
        self._source = _new_source(landscape, prior)
        features = len(sums.units) + 2
        self._learner = codes.new_learner(
            seed,
            levels + _TILES * features * BUCKETS,
            int(widths.max()),
            features,
            rule=codes.SOFT_Q,
            policy=codes.BOLTZMANN,
            rate=learns * _RATE / features,
            rate_decay=learns * max(_RATE_DECAY * levels, 1),
            epsilon=min(_UNIFORM_STEPS / levels, _MOST_EPSILON),
            discount=1,
            slope=1,
            clip=_CLIP,
            last_work=1,
        )
        self._generator = np.random.default_rng(seed)
        self._run = compiled(run, self._source, self._learner)

    def draw(self, steps: int, most: int, stop: Event) -> Draws:
        source, state, run_state = self._source, self._source.state[0], self._learner.run_state[0]
        end, pieces = run_state["steps"] + steps, list[Draws]()
        state["episodes"] = 0
        while not pieces or (run_state["steps"] < end and not stop.is_set()):
            before, state["found"], run_state["status"] = int(run_state["steps"]), 0, codes.RUNNING
            run_state["last_step"] = min(end, before + _STEPS_A_CALL)
            self._run(source, self._learner)
            np.minimum(self._learner.visits, _MOST_VISITS, out=self._learner.visits)
            found = state["found"]
            piece = Draws(source.points[:found], from_logarithms(source.log_weights[:found]))
            piece = thinned(piece, math.ceil(most * (run_state["steps"] - before) / steps), self._generator)
            pieces.append(piece._replace(points=piece.points.copy()))
        draws = joined(pieces, 1 / max(state["episodes"], 1))
        if self._learns and run_state["steps"] >= _STEPS_BEFORE_SPLITTING and draws.weights.any():
            state["log_count"] = math.log(draws.weights.sum())
        return thinned(draws, most, self._generator)


def _tiles(prior: Prior, first_rows: Integers) -> Integers:
    """Each tile holds as much of the prior's entropy, so that levels which seldom change a sum learn together."""
    entropies = np.add.reduceat(-np.exp(prior.log_chances) * prior.log_chances, first_rows) + 1e-9
    tiles = (np.cumsum(entropies) - entropies) / entropies.sum() * _TILES
    return np.unique(tiles.astype(np.int64), return_inverse=True)[1]


def _new_source(landscape: Landscape, prior: Prior) -> building.Building:
    sums = landscape.derived(SumPlan).sums
    firsts, widths, levels = sums.first_rows[:-1], np.diff(sums.first_rows), len(sums.coordinates)
    beside_first = prior.log_chances - np.repeat(prior.log_chances[firsts], widths)
    log_offer_chances = np.minimum(beside_first - math.log(_OFFERED_FROM), 0)
    offer_chances = np.exp(log_offer_chances)
    second_chances = np.where(widths > 1, np.append(offer_chances, 0)[firsts + 1], 0)
    state = {
        "exp_energy_address": landscape.derived(PointCode).exp_energy.address,
        "log_total": prior.log_total,
        "log_count": math.nan,
    }
    rows = max(_BUFFER_CELLS // levels, 64)
    source = building.Building(
        new_record(building.STATE, state),
        sums,
        prior.tilt,
        offer_chances,
        prior.log_chances - log_offer_chances,
        np.where(sums.changes[firsts].any(axis=1), 1.0, second_chances),
        _tiles(prior, firsts),
        sums.start.copy(),
        np.zeros(levels, dtype=np.int64),
        np.zeros(widths.max() + 1, dtype=np.int64),
        np.zeros((building.MOST_COPIES, len(sums.start) + 1), dtype=np.int64),
        np.zeros(building.MOST_COPIES),
        new_position(landscape),
        np.empty((rows, levels), dtype=np.int64),
        np.empty(rows),
    )
    return padded(source)
