"""What a search costs besides its rate: memory, start-up, two workers against one, and the last classes.

python benchmarks/waits.py [memory] [start_up] [workers] [last_islands]
"""

import gc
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
LONG_RUNS = ("8 rows", "10 rows", "12 rows", "fermion charges", "Wishart")
SECONDS_OF_A_LONG_RUN = 20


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
    """Classes in equal time, and how much sooner two workers have as many as one ends with. Medians of 3 seeds."""
    for name in (name for name in LARGE_CASES if any(part in name for part in LONG_RUNS)):
        load, rows = LARGE_CASES[name].load, []
        branewalk.search(load(), seconds=SECONDS_OF_A_LONG_RUN / 2)  # compiles
        for seed in range(3):
            one, two = (found_in_time(load(), seed, count) for count in (1, 2))
            sooner = one[-1] / two[len(one) - 1] if len(two) >= len(one) else 1
            rows.append((len(one), len(two), len(two) / len(one), sooner))
        one, two, more, sooner = map(statistics.median, zip(*rows, strict=True))
        print(f"| {name} | {one:,} | {two:,} | {more:.2f} | {sooner:.2f} |", flush=True)
    load = partial(branewalk.load, "standard-model", max_wrapping=10)
    one, two = [branewalk.search(load(), workers=count, steps=10**12).seconds for count in (2, 1, 2)][1:]
    print(
        f"standard-model 10 is complete in {one:.1f} s, and with two workers in {two:.1f} s: {one / two:.2f}"
    )


def found_in_time(landscape, seed, workers):
    gc.collect()
    result = branewalk.search(landscape, seconds=SECONDS_OF_A_LONG_RUN, seed=seed, workers=workers)
    return [find.seconds for find in result.outcome.finds if find.seconds <= SECONDS_OF_A_LONG_RUN]


def last_islands():
    """Stacking proves that there are 6,356 (docs/line-bundle-survey.md). That count only stops the clock."""
    count_cpu_seconds()
    for seed in range(5):
        landscape = branewalk.load("line-bundles", cicy=5302, order=2, max_charge=5)
        curve = run_agent(landscape, 6356, 60, seed, workers=1)
        print(f"5302 at order 2: {len(curve):,} classes, the last after {curve[-1][0]:.0f} s", flush=True)


def memory():
    """With all cores, and with writing the table."""
    result = branewalk.search(line_bundles(232), seconds=600)
    with tempfile.TemporaryDirectory() as folder:
        branewalk.write_table(result, Path(folder, "vacua.csv"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"12 rows: {len(result.outcome.finds):,} classes in {result.seconds:.0f} s, and {peak:.0f} MB")


if __name__ == "__main__":
    for part in (memory, start_up, workers, last_islands):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
