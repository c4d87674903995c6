import json
from fractions import Fraction

import numpy as np
import pytest

from branewalk import InputError
from branewalk.analyses.statistics.estimates import LISTING, Measurement, Part, pool, rounded


def measured(counts, seed=0, undecided=0.0, found=0, where=None):
    """A third of each count has the value 1/2 in the column `x`, and the rest is blank."""
    parts = [
        Part(
            0, 100, 10**6, (x, undecided), {"x": {Fraction(1, 2): (x / 3, 0.0), None: (2 * x / 3, undecided)}}
        )
        for x in counts
    ]
    return Measurement("soft-q", seed, where, parts, found)


def noisy(seed, spread=0.2, parts=20, mean=1e6):
    return (mean * np.random.default_rng(seed).lognormal(-(spread**2) / 2, spread, parts)).tolist()


@pytest.mark.parametrize("spread", [0.1, 0.3, 0.5])
def test_intervals_of_skewed_parts_hold_the_mean(spread):
    runs = [
        Measurement("annealing", 0, None, [Part(0, 1, 999, (x, 0), {}) for x in noisy(n, spread)], 0)
        for n in range(300)
    ]
    given = [count for count in (pool([run]) for run in runs) if not count.doubt]
    assert len(given) > 120
    assert 0.92 < np.mean([count.low <= 1e6 <= count.high for count in given]) < 0.99


@pytest.mark.parametrize(
    ("runs", "reason"),
    [
        ([measured([])], "no part"),
        ([measured(noisy(0))._replace(is_trial=True)], "still being tried out"),
        ([measured([0] * 20)], "no vacuum"),
        ([measured(noisy(0, parts=5))], "12 independent parts"),
        ([measured([*noisy(0), 3e7])], "a few weights dominate"),
        ([measured([0, 0, 0, 0, 1e6] * 6)], "parts disagree"),
        ([measured([0, 0, 0, 0, 1e6] * 100)], "parts are too short"),
        ([measured(noisy(0)), measured(noisy(1, mean=1.5e6), seed=1)], "runs disagree"),
        ([measured(noisy(0, parts=10) + noisy(1, parts=10, mean=2e6))], "early and the late"),
        ([measured(noisy(0), found=2 * 10**6)], "more vacua were verified"),
    ],
)
def test_doubt_leaves_no_interval(runs, reason):
    count = pool(runs)
    assert reason in count.doubt
    assert (count.low, count.high) == (None, None)
    assert str(count).startswith("No reliable interval yet")
    assert all(table[["low", "high", "share_low"]].isna().all(axis=None) for table in count.by.values())


def test_pooling_narrows_the_interval_and_counts_a_seed_once():
    runs = [measured(noisy(seed), seed) for seed in range(4)]
    one, pooled = pool(runs[:1]), pool(runs)
    assert pooled.low < 1e6 < pooled.high
    assert pooled.high - pooled.low < 0.7 * (one.high - one.low)
    assert pool([runs[0], runs[0], measured(noisy(0)[:13])]).high == one.high
    with pytest.raises(InputError, match="same `where`"):
        pool([runs[0], measured(noisy(1), 1, where="x > 0")])


def test_the_undecided_raise_only_the_upper_end():
    plain, open_ended = pool([measured(noisy(0))]), pool([measured(noisy(0), undecided=5e5)])
    assert (open_ended.count, open_ended.low) == (plain.count, plain.low)
    assert open_ended.high == pytest.approx(plain.high + 5e5, rel=0.01)
    half = open_ended.by["x"].loc[Fraction(1, 2)]
    assert half["share"] == pytest.approx(1 / 3)
    assert half["share_low"] < 2 / 9 < 1 / 3 <= half["share_high"]


def test_a_listing_outweighs_samples_and_all_survives_json():
    listing = Measurement(LISTING, 0, None, [Part(0, 1, 9, (9, 0), {"x": {"a": (9, 0)}})], 9)
    assert pool([measured(noisy(0)), listing]).exact
    for run in (listing, measured(noisy(0))):
        assert Measurement.from_data(json.loads(json.dumps(run.as_data()))) == run


def test_rounding():
    assert [rounded(x) for x in (7.4, 6356, 1428136151512, 999_999_999)] == [
        "7",
        "6,360",
        "1.43e12",
        "1.00e9",
    ]
