"""Measures `branewalk.estimate` on one core, against counts that are known. docs/estimating.md has the results.

    python benchmarks/estimates.py accuracy ranks learning coverage
    python benchmarks/estimates.py ten-rows rows --cicy-list cicylist.txt

Budgets are in steps, so a run can be repeated exactly. Times are CPU seconds, without loading and compiling.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import branewalk

EXAMPLES = Path(__file__).parent.parent / "examples"
MILLION = 10**6

# By dynamic programming over the tadpoles.
UNTILTED = {16: 577_496_226, 24: 1_428_136_151_512, 32: 1_354_951_742_160_102}
RANKS_ABOVE_ONE_PERCENT = dict(enumerate([
    8133888, 7955232, 17866393, 16346988, 30118140, 25973380, 40835955, 33425364, 46888574, 36667740, 46922214,
    34964540, 41526552, 29715168, 33002111, 22705644, 23840136, 15787132, 15815850, 10063872, 9676932, 5917584,
], 14))  # fmt: skip

# Name, parameters, the count from a complete list, millions of steps, and the number of seeds.
KNOWN = [
    ("brane-numbers", {"tadpole": 12, "target": "any"}, 66_326, 1.5, 25),
    (f"{EXAMPLES}/rigid-flux.toml", {"L": 150}, 18_604, 2, 30),
    (f"{EXAMPLES}/two_dimensions.py:anomaly_free", {"fermions": 4, "qmax": 20}, 25_770, 5, 22),
    (f"{EXAMPLES}/chiral-fermions.toml", {"n": 8, "zmax": 12}, 55, 4, 18),
    (f"{EXAMPLES}/fermat-threefolds.toml", {}, 147, 4, 18),
    ("line-bundles", {"cicy": 7447, "order": 4}, 432, 5, 8),
    # Most of these vacua are large and isolated, so an honest answer at this budget is "no interval".
    (f"{EXAMPLES}/anomaly-free-atlas.toml", {"qmax": 7}, 3901, 1.5, 8),
]

# For each number of rows: threefolds, then millions of steps. The first is one of the other benchmarks, as is 548
# in `ten_rows`. The others are spread evenly over the favourable ones whose Euler number allows the order 2.
THREEFOLDS = {
    4: (7862, 7089, 7476, 10),
    5: (7447, 6235, 6891, 15),
    6: (5302, 5111, 6081, 10),
    7: (2544, 3575, 4615, 12),
    8: (2301, 2284, 3114, 15),
    9: (1200, 1472, 1994, 20),
    10: (629, 856, 25),
}


def untilted(tadpole):
    return branewalk.load(
        "brane-numbers", moduli=[1, 1, 1, 1], tilted=[0, 0, 0], tadpole=tadpole, target="any"
    )


def timed(landscape, millions, **options):
    began = time.process_time()
    result = branewalk.estimate(landscape, steps=int(millions * MILLION), workers=1, listing=False, **options)
    return result, time.process_time() - began


def compile_samplers():
    timed(untilted(4), 0.1)


def accuracy(_):
    bundles = branewalk.load("line-bundles", cicy=5302, order=2, max_charge=5)
    for landscape, truth, millions in [
        (untilted(24), UNTILTED[24], 30),
        (untilted(32), UNTILTED[32], 30),
        (bundles, 6356, 30),
    ]:
        for seed in range(2):
            result, seconds = timed(landscape, millions, seed=seed)
            print(f"{truth:,}: off by {result.count / truth - 1:+.2%} in {seconds:.1f} s. {result}")


def ranks(_):
    for seed in range(2):
        result, seconds = timed(untilted(16), 60, by="rank", seed=seed)
        rows = [(result.by["rank"].loc[rank], truth) for rank, truth in RANKS_ABOVE_ONE_PERCENT.items()]
        worst = max(abs(row["count"] / truth - 1) for row, truth in rows)
        held = sum(row["low"] <= truth <= row["high"] for row, truth in rows)
        print(f"{len(rows)} ranks in {seconds:.1f} s: the worst is off by {worst:.1%}; {held} intervals hold")


def learning(_):
    """The squared error falls as one over the work, so their product is the work that a given error takes."""
    landscape = untilted(16)
    for method, millions in (("soft-q", 10), ("uniform", 30)):
        result, seconds = timed(landscape, millions, method=method)
        parts = result.measurement.parts
        cost = np.mean([(part.classes[0] / UNTILTED[16] - 1) ** 2 * part.steps for part in parts])
        cost *= result.steps / sum(part.steps for part in parts)
        print(
            f"{method}: 1% takes {cost * 1e4:.2g} steps, or {cost * 1e4 * seconds / result.steps:.2g} s. {result}"
        )


def coverage(_):
    for name, parameters, truth, millions, seeds in KNOWN:
        landscape = branewalk.load(name, **parameters)
        results, seconds = zip(*(timed(landscape, millions, seed=100 + n) for n in range(seeds)), strict=True)
        given = [result for result in results if not result.doubt]
        held = sum(result.low <= truth <= result.high for result in given)
        width = np.median([result.high / result.low for result in given] or np.nan)
        print(
            f"{landscape.name}: {len(given)} intervals in {seeds} runs of {np.median(seconds):.1f} s; {held} hold "
            f"{truth:,}; median high/low {width:.2f}; by {', '.join(sorted({x.method for x in results}))}"
        )


def ten_rows(cicy_list):
    landscape = branewalk.load("line-bundles", cicy=548, cicy_list=cicy_list, order=2)
    for seed in range(5):
        result, seconds = timed(landscape, 400, seed=seed)
        print(f"seed {seed}, {seconds:.0f} s: {result}")


def rows(cicy_list):
    for count, (*numbers, millions) in THREEFOLDS.items():
        for number in numbers:
            landscape = branewalk.load("line-bundles", cicy=number, cicy_list=cicy_list, order=2)
            result, seconds = timed(landscape, millions)
            print(f"{count} rows, CICY {number}, {seconds:.0f} s: {result}")


if __name__ == "__main__":
    tasks = {
        task.__name__.replace("_", "-"): task
        for task in (accuracy, ranks, learning, coverage, ten_rows, rows)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tasks", nargs="+", choices=tasks)
    parser.add_argument("--cicy-list", help="the list of all CICYs, for ten-rows and rows")
    arguments = parser.parse_args()
    compile_samplers()
    for task in arguments.tasks:
        tasks[task](arguments.cicy_list)
