import math
from collections import Counter

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from branewalk import Landscape, Transfer
from branewalk.analyses.statistics.curves import History, comparison, discovery_curve, spread
from branewalk.analyses.statistics.histograms import MOST_BARS, bars
from branewalk.analyses.statistics.pitfalls import ANYWHERE, NEAR, ranked, survey
from branewalk.analyses.statistics.unfound import estimate_unfound


def history(agent, steps, end=100, exhausted=False, pace=0.01):
    curve = discovery_curve([(step, step * pace) for step in steps])
    return History(agent, agent, "100 steps", end, end * pace, exhausted, curve)


def test_a_thinned_curve_is_close_and_ends_exactly():
    run = history("sarsa", range(1, 50_001), 50_000)
    steps = np.arange(1, 50_001)
    assert len(run.curve) < 2000
    assert run.curve[-1][2] == 50_000
    assert (steps - run.found_by(steps, "step") >= 0).all()
    assert (steps - run.found_by(steps, "step") <= steps / 300).all()


def test_spread_and_comparison_by_hand():
    runs = [history("sarsa", steps) for steps in ([5, 10, 20, 90], [5, 6, 7, 8, 9, 60], [30, 40])]
    runs += [history("q-learning", [1, 2, 3], end=3, exhausted=True), history("random", [10, 70], pace=0.005)]
    last = spread(runs, "step").groupby("method").last()
    assert last.loc["sarsa", ["step", "median", "least", "most"]].tolist() == [100, 4, 2, 6]
    assert last.loc["q-learning", ["step", "median"]].tolist() == [100, 3]
    table = comparison(runs).set_index("method")
    assert table["gain_by_step"].tolist() == [2, 1.5, 1]
    assert table.loc["sarsa", ["common_seconds", "found_by_seconds", "gain_by_seconds"]].tolist() == [
        0.5,
        3,
        1.5,
    ]


def test_the_unfound_have_a_lower_bound_and_no_upper_one():
    random, covered = np.random.default_rng(0), 0
    for _ in range(200):
        times = random.binomial(5, 0.2, 500)
        estimate = estimate_unfound(Counter(times[times > 0].tolist()), 5)
        covered += estimate.low <= 500 - estimate.found < 2 * estimate.low
    assert covered >= 180
    assert estimate.high == math.inf
    assert str(estimate).startswith(f"At least {math.floor(estimate.low)}, ")


def test_no_estimate_without_overlap():
    assert estimate_unfound(Counter({1: 40}), 1).unfound is None
    assert estimate_unfound(Counter(), 3).unfound is None
    assert estimate_unfound(Counter({1: 40}), 1, proven=True).high == 0


@given(
    st.lists(st.integers() | st.fractions() | st.none() | st.floats(allow_nan=False) | st.text(max_size=1))
)
def test_bars_account_for_every_vacuum(values):
    drawn = bars(Counter(values))
    assert sum(count for _, count in drawn) == len(values)
    assert len(drawn) <= MOST_BARS + 1


def test_pitfalls_block_as_often_as_they_should():
    landscape = Landscape("shares")
    x, y = landscape.coordinate("x", 0, 99), landscape.coordinate("y", 0, 99)
    landscape.consistency("mild", x >= 10)
    landscape.consistency("harsh", y >= 70)
    landscape.target("even", lambda point: point["x"] % 2 == 0)
    table = ranked(survey(landscape, [[50, 80]])).set_index(["sample", "condition"])
    anywhere = table.loc[ANYWHERE]
    assert anywhere.index.tolist() == ["harsh", "even", "mild"]
    assert anywhere["share"].tolist() == pytest.approx([0.7, 0.5, 0.1], abs=0.1)
    assert anywhere.loc["harsh", "alone"] == pytest.approx(630, abs=50)
    assert table.loc[(NEAR, "harsh"), "share"] < 0.4


def test_legal_points_are_found_where_random_ones_are_walls():
    landscape = Landscape("thin")
    q = landscape.coordinate("q", -(10**6), 10**6, 3)
    landscape.boundary("traceless", sympy.Eq(sum(q), 0))
    landscape.consistency("implied", sympy.Eq(q[0] + q[1], -q[2]))
    landscape.move(Transfer(q))
    landscape.start_at([0, 0, 0])
    assert [(row.sample, row.tested, row.failed) for row in survey(landscape, [])] == [(ANYWHERE, 1000, 0)]
