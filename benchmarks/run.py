"""Race the default search, Metropolis and CP-SAT to the last class, on one core, and print the table as Markdown.

python benchmarks/run.py [--seeds N] [--plot FILE] [CASE ...]
"""

import argparse
import gc
import math
import statistics
from dataclasses import replace
from functools import partial

from cases import CASES
from contenders import count_cpu_seconds, run_agent, run_cpsat

COLUMNS = ("default", "metropolis", "CP-SAT")
PEERS = COLUMNS[1:]


def race(case, contender, seed, seconds=None):
    """A freshly loaded landscape for every run, so that no plan or catalogue is carried over."""
    landscape = case.load()
    gc.collect()
    return contender(landscape, case.wanted, seconds or case.seconds, seed)[: case.wanted]


def course(case, contender):
    return replace(case, wanted=case.peer_wanted) if contender == "CP-SAT" and case.peer_wanted else case


def finishing_time(case, curve):
    return curve[-1][0] if len(curve) == case.wanted else math.inf


def best_metropolis(case):
    """The temperature that does best on a seed of its own."""

    def standing(contender):
        curve = race(case, contender, 1000, min(case.seconds, 3))
        return finishing_time(case, curve), -len(curve)

    walkers = [partial(run_agent, workers=1, agent="metropolis", temperature=t) for t in case.temperatures]
    return min(walkers, key=standing)


def run_case(case, seeds):
    agent = partial(run_agent, workers=1)
    race(case, agent, 1000)  # compiles, and imports
    contenders = {
        "default": agent,
        "metropolis": best_metropolis(case),
        "CP-SAT": partial(run_cpsat, build=case.peer),
    }
    curves = {name: [] for name in COLUMNS}
    for seed in range(seeds):
        for name in COLUMNS:
            curves[name].append(race(course(case, name), contenders[name], seed))
    return curves, contenders["metropolis"].keywords["temperature"]


def row(name, case, curves, temperature):
    times = {
        key: statistics.median(finishing_time(course(case, key), curve) for curve in runs)
        for key, runs in curves.items()
    }
    found = {key: statistics.median(map(len, runs)) for key, runs in curves.items()}
    cells = {
        key: f"{times[key]:.3g} s" if times[key] < math.inf else f"{found[key]:,.0f} in {case.seconds} s"
        for key in COLUMNS
    }
    cells["metropolis"] += f" (T {temperature})"
    if case.peer_wanted and times["CP-SAT"] < math.inf:
        cells["CP-SAT"] = f"{case.peer_wanted} in {cells['CP-SAT']}"
    best_peer = min(times[key] for key in PEERS)
    lead = f"{min(best_peer, case.seconds) / times['default']:.1f}"
    return [name, f"{case.wanted:,}", *cells.values(), lead if best_peer < math.inf else f"> {lead}"]


def plot(results, path):
    from matplotlib.figure import Figure

    rows = math.ceil(len(results) / 4)
    figure = Figure(figsize=(13, 2.7 * rows), layout="constrained")
    for number, (name, curves) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, 4, number, title=name, xscale="log", xlabel="seconds")
        for colour, (contender, runs) in enumerate(curves.items()):
            for seed, curve in enumerate(runs):
                moments = [seconds for seconds, _ in curve]
                label = contender if number == 1 and seed == 0 else None
                axes.step(
                    moments,
                    range(1, len(curve) + 1),
                    f"C{colour}",
                    where="post",
                    lw=1,
                    alpha=0.7,
                    label=label,
                )
    figure.supylabel("distinct verified classes")
    figure.legend(loc="outside upper center", ncols=len(COLUMNS))
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="the start of a name, such as pati-salam")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--plot", metavar="FILE", help="draw the discovery curves")
    arguments = parser.parse_args()
    count_cpu_seconds()
    header = ["case", "classes", *COLUMNS, "lead"]
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    results = {}
    for name, case in CASES.items():
        if name.startswith(tuple(arguments.cases or [""])):
            results[name], temperature = run_case(case, arguments.seeds)
            print(f"| {' | '.join(row(name, case, results[name], temperature))} |", flush=True)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
