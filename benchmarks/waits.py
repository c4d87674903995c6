"""What a search costs besides its rate: memory, start-up, two workers against one, and the last classes.

python benchmarks/waits.py [memory] [start_up] [workers] [last_islands]
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from contenders import count_cpu_seconds, run_agent
from large_cases import LARGE_CASES, line_bundles

import branewalk

FIRST_RUNS = (
    "standard-model",
    "line-bundles --set cicy=5302 --seconds 2",
    f"{Path(__file__).with_name('large_cases.py')}:line_bundles --set number=232 --seconds 2",
)
LONG_RUNS = {
    "monads, frontier": (LARGE_CASES["monads"].load, {"moves": "frontier", "steps": 100_000_000}),
    "standard-model 10": (partial(branewalk.load, "standard-model", max_wrapping=10), {"steps": 10**12}),
    "line bundles, 10 rows": (partial(line_bundles, 548), {"steps": 40_000_000}),
}


def command_seconds(arguments, cache):
    began = time.perf_counter()
    command = [sys.executable, "-m", "branewalk", *arguments.split()]
    subprocess.run(
        command, env=os.environ | {"BRANEWALK_CACHE": cache}, cwd=cache, check=True, capture_output=True
    )
    return time.perf_counter() - began


def start_up():
    for landscape in FIRST_RUNS:
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (command_seconds(f"search {landscape} --out vacua.csv", cache) for _ in range(2))
            print(f"search {landscape}: {warm:.1f} s, and {cold - warm:.1f} s more to compile", flush=True)
            for quick in (
                ("search standard-model --steps 1000", "--help") if landscape == FIRST_RUNS[0] else ()
            ):
                print(f"{quick}: {statistics.median(command_seconds(quick, cache) for _ in range(5)):.2f} s")


def workers():
    for name, (load, settings) in LONG_RUNS.items():
        one, two = (branewalk.search(load(), workers=n, **settings).outcome for n in (1, 2))
        found = [len(outcome.finds) for outcome in (one, two)]
        print(
            f"{name}: {found[0]:,} classes in {one.seconds:.1f} s; two workers {found[1]:,} in {two.seconds:.1f} s, "
            f"{found[1] / two.seconds / (found[0] / one.seconds):.2f} times the rate",
            flush=True,
        )


def last_islands():
    """Stacking proves that there are 6,356 (docs/line-bundle-survey.md). That count only stops the clock."""
    count_cpu_seconds()
    for seed in range(5):
        landscape = branewalk.load("line-bundles", cicy=5302, order=2, max_charge=5)
        curve = run_agent(landscape, 6356, 60, seed, workers=1)
        print(f"5302 at order 2: {len(curve):,} classes, the last after {curve[-1][0]:.0f} s", flush=True)


def memory():
    result = branewalk.search(line_bundles(2301), seconds=600)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"8 rows: {len(result.outcome.finds):,} classes in {result.seconds:.0f} s, and {peak:.0f} MB")


if __name__ == "__main__":
    for part in (memory, start_up, workers, last_islands):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
