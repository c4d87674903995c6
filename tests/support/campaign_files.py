"""A small landscape of a user's own for campaigns, and campaigns run as real processes."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from branewalk.campaigns import running
from branewalk.campaigns.plan import plan_runs, read_campaign
from branewalk.campaigns.storage.recording import recording
from branewalk.campaigns.workers.jobs import perform

# No parameter reaches a formula, so every variant shares one compiled kernel.
LANDSCAPE = """
import functools, os, pathlib, time
from fractions import Fraction
import sympy, branewalk

@functools.cache
def share(x):
    return Fraction(x, 7)

def triples(name="triples", pause=0.0, trouble=""):
    landscape = branewalk.Landscape(name)
    x, y, z = (landscape.coordinate(letter, 0, 40) for letter in "xyz")
    landscape.consistency("total", sympy.Eq(x + y + z, 40))
    landscape.target("large", x >= 2)

    def judge(point):
        time.sleep(pause)
        if trouble == "raise":
            raise RuntimeError("no luck")
        if trouble == "crash":
            os._exit(3)
        return None if trouble == "doubt" and point["x"] > 30 else True

    landscape.target("judged", judge)
    landscape.observable("share", lambda point: share(point["x"]))
    landscape.observables(["huge", "<script>"], lambda point: [10**30 + point["y"], "=1+1"])
    return landscape
"""
TOTAL = 39 * 40 // 2


def write_campaign(folder, seeds=(0, 1, 2), agents=("sarsa", "random"), entry="", steps=20_000):
    (folder / "mine.py").write_text(LANDSCAPE)
    path = folder / "campaign.toml"
    path.write_text(
        f"seeds = {list(seeds)}\nagents = {list(agents)}\nsteps = {steps}\nsettings = {{ moves = 'walk' }}\n"
        f"[[landscapes]]\nlandscape = 'mine.py:triples'\n{entry}\n"
    )
    return path


@contextmanager
def process(module, *arguments, **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, text=True, **options) as started:
        try:
            yield started
        finally:
            started.kill()


def query(store, text):
    """The first cell of the answer, or None while the store is not there yet."""
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"file:{store}?mode=rw", uri=True)) as base,
    ):
        return base.execute(text).fetchone()[0]


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def wait_for_half_done_run(store):
    unfinished = "SELECT count(*) FROM sightings JOIN runs ON run = id WHERE state = 'running'"
    wait_until(lambda: query(store, unfinished))


def register(campaign, store):
    """Enter a campaign's file or table into a store and run nothing. Gives its landscapes' numbers."""
    is_file = isinstance(campaign, Path)
    plan = (
        plan_runs(read_campaign(campaign), campaign.parent) if is_file else plan_runs(campaign, store.parent)
    )
    with recording(store, print) as recorder:
        return list(recorder.enter(plan, running._identities(plan, store)))


def run_here(monkeypatch):
    """Let campaigns do their runs in this process, which saves starting workers."""

    class Here:
        def __init__(self, workers, parcels):
            self.parcels = parcels

        def exchange(self, waiting):
            job, events = waiting.popleft(), []
            perform(job, self.parcels[job.landscape], events.extend)
            return events

        def close(self):
            pass

    monkeypatch.setattr(running, "LocalRunner", Here)
