"""Count the verified classes that each contender finds in equal CPU time on one core, and print a Markdown table.

python benchmarks/large.py [--seeds N] [--cores N] [PART OF A CASE'S NAME ...]
"""

import argparse
import gc
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from contenders import count_cpu_seconds
from large_cases import LARGE_CASES

import branewalk

COLUMNS = (
    "case",
    "seconds",
    "default",
    "no learning",
    "metropolis",
    "genetic",
    "over the rival",
    "over no learning",
)
TUNING_SEED = 1000
MOST_FURTHER_TEMPERATURES = 5


def classes(case, seed, seconds, **settings):
    """From a freshly loaded landscape, so that planning counts. So do only the classes verified in time."""
    landscape = case.load()
    gc.collect()
    result = branewalk.search(landscape, seconds=seconds, seed=seed, workers=1, **settings)
    return sum(find.seconds <= seconds for find in result.outcome.finds)


def best_temperature(case):
    """On a seed of its own, in half the time. While the best lies at an end of those tried, one beyond is added."""
    trial = partial(classes, case, TUNING_SEED, case.seconds / 2, agent="metropolis")
    counts = {temperature: trial(temperature=temperature) for temperature in case.temperatures}
    for _ in range(MOST_FURTHER_TEMPERATURES):
        best = max(counts, key=counts.get)
        if counts[best] and best in (min(counts), max(counts)):
            further = round(best * (0.8 if best == min(counts) else 1.25), 2)
            counts[further] = trial(temperature=further)
    return max(counts, key=counts.get)


def run_case(name, seeds):
    """The table's row, and the default's lead over the better rival."""
    case = LARGE_CASES[name]
    classes(case, TUNING_SEED, 1)  # imports, and loads the machine code
    temperature = best_temperature(case)
    contenders = (
        {},
        {"learning_rate": 0},
        {"agent": "metropolis", "temperature": temperature},
        {"agent": "genetic"},
    )
    counts = [
        [classes(case, seed, case.seconds, **settings) for settings in contenders] for seed in range(seeds)
    ]
    default, fixed, metropolis, genetic = map(statistics.median, zip(*counts, strict=True))
    # A rival that finds nothing is credited with one class.
    lead = default / max(metropolis, genetic, 1)
    cells = [f"{default:,.0f}", f"{fixed:,.0f}", f"{metropolis:,.0f} (T {temperature})", f"{genetic:,.0f}"]
    return [name, str(case.seconds), *cells, f"{lead:.1f}", f"{default / max(fixed, 1):.2f}"], lead


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="part of a name, such as monads")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cores", type=int, default=1, help="how many cases run side by side")
    arguments = parser.parse_args()
    names = [name for name in LARGE_CASES if any(part in name for part in arguments.cases or [""])]
    print(f"| {' | '.join(COLUMNS)} |\n|{' --- |' * len(COLUMNS)}", flush=True)
    leads = []
    with ProcessPoolExecutor(arguments.cores, initializer=count_cpu_seconds) as pool:
        for row, lead in pool.map(partial(run_case, seeds=arguments.seeds), names):
            print(f"| {' | '.join(row)} |", flush=True)
            leads.append(lead)
    if all(leads):
        print(f"\nThe geometric mean of the leads over the rival is {statistics.geometric_mean(leads):.1f}.")


if __name__ == "__main__":
    main()
