"""Searches for the best vacua, against a split written by hand and against the baselines.

python benchmarks/objectives.py [diagonal] [large] [wishart] [diophantine] [fit]
"""

import resource
import statistics
import sys
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import sympy

import branewalk

EXAMPLES = Path(__file__).parents[1] / "examples"
DIGITS, LARGEST, BEST = 18, 14, 100


def metric(count, kind, seed=0):
    """In units of 10**-DIGITS. One flux of about 10 cancels the bare constant."""
    random = np.random.default_rng(seed)
    if kind == "diagonal":
        g = np.diag(random.uniform(0.5, 1.5, count))
    else:
        a = random.normal(size=(count, 2 * count))
        g = a @ a.T / (2 * count)
    return np.rint((g + g.T) / 2 * 10 ** (DIGITS - 2)).astype(np.int64)


def load(g):
    entries = [[Fraction(x, 10**DIGITS) for x in row] for row in g.tolist()]
    return branewalk.load(EXAMPLES / "bousso-polchinski.toml", g=entries, nmax=LARGEST)


def split_by_hand(g):
    """The least values of |Lambda|: list both halves below the bare constant, sort them, and pair neighbours."""
    halves = []
    for charges in np.array_split(np.diagonal(g), 2):
        sums = np.zeros(1, dtype=np.int64)
        for charge in charges:
            sums = (sums[:, None] + charge * np.arange(LARGEST + 1) ** 2).ravel()
            sums = sums[sums < 1.001 * 10**DIGITS]
        halves.append(np.sort(sums))
    wanted, right = 10**DIGITS - halves[0], halves[1]
    places = np.searchsorted(right, wanted)
    sizes = np.concatenate([abs(right[(places + k) % len(right)] - wanted) for k in (-2, -1, 0, 1)])
    return np.sort(np.partition(sizes, BEST)[:BEST]).tolist()


def timed(function, *arguments, **keywords):
    began = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - began, result


def sizes_of(result):
    return [find.observables[0] * 10**DIGITS for find in result.outcome.finds]


def diagonal():
    for seed in range(3):
        g, ours, theirs = metric(14, "diagonal", seed), [], []
        for _ in range(6):
            seconds, result = timed(branewalk.search, load(g), workers=1)
            by_hand_seconds, by_hand = timed(split_by_hand, g)
            assert result.complete
            assert sizes_of(result) == by_hand
            ours.append(seconds)
            theirs.append(by_hand_seconds)
        print(
            f"14 fluxes, metric {seed}: {statistics.median(ours):.3f} s, by hand {statistics.median(theirs):.3f} s; "
            f"the first search took {ours[0]:.2f} s",
            flush=True,
        )


def large():
    for count in (17, 20):
        seconds, result = timed(branewalk.search, load(metric(count, "diagonal")), workers=1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{count} fluxes: {seconds:.1f} s, proven: {result.complete}, "
            f"100th best {float(sizes_of(result)[-1]) / 10**DIGITS:.1e}, {peak:.0f} MB so far",
            flush=True,
        )


def wishart():
    for agent in ("sarsa", "metropolis", "genetic"):
        result = branewalk.search(load(metric(25, "wishart")), agent, seconds=10, workers=1)
        print(
            f"Wishart, {agent}: 100th best {float(sizes_of(result)[-1]) / 10**DIGITS:.1e}",
            flush=True,
        )


def diophantine():
    for method in ("auto", "stacking"):
        landscape = branewalk.Landscape("fifth-powers")
        x, y = landscape.coordinate("x", 1, 1000, shape=4), landscape.coordinate("y", 1, 1000)
        landscape.target("sum", sympy.Eq(sum(x**5), y**5))
        landscape.interchangeable(x)
        result = branewalk.search(landscape, moves=method, seconds=15, workers=1)
        print(f"fifth powers, {method}: {result} in {result.seconds:.1f} s", flush=True)


def fit():
    for seed in range(5):
        landscape = branewalk.load(EXAMPLES / "froggatt_nielsen.py:quarks")
        result = branewalk.search(landscape, steps=30_000, seed=seed, workers=1)
        last = max(find.step for find in result.outcome.finds)
        print(
            f"quarks, seed {seed}: {len(result.vacua)} fits by step {last:,}; {result.seconds:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    cases = {case.__name__: case for case in (diagonal, large, wishart, diophantine, fit)}
    for name in sys.argv[1:] or cases:
        cases[name]()
