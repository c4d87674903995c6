"""Work that would take minutes or never end is stopped. No test here asserts a time."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from landscape_files import from_toml

import branewalk as bw
from branewalk.agents.shared.budget import SECOND, Budget
from branewalk.agents.stacking.setup import placing_within
from branewalk.landscape.jit import kernels
from branewalk.landscape.jit.waiting import compiling, interruptibly

WIDE_BLOCKS = """
[coordinates]
a = { range = [-3000, 3000], shape = [3] }
b = { range = [-3000, 3000], shape = [3] }
[consistency]
first = "gcd(a[0]*a[1] + 3, a[2]**2 + a[1]) == 7919"
second = "gcd(b[0]*b[1] + 5, b[2]**2 + b[1]) == 7919"
[blocks]
a = "a"
b = "b"
"""


class Still:
    def __init__(self, space, random):
        self.corner = space.low[None]

    def ask(self):
        return self.corner

    def tell(self, points, feedback):
        pass


def spin():
    while True:
        pass


def stuck_at_seven(how):
    landscape = bw.Landscape("stuck")
    landscape.coordinate("x", 0, 9)
    landscape.target("judge", lambda point: point["x"] < 7 or how())
    return landscape


@pytest.mark.parametrize("how", [spin, lambda: time.sleep(60)])
def test_a_function_that_never_answers_is_cut_off_and_the_earlier_finds_stay(how):
    # A job in the background ignores Ctrl-C.
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        result = bw.enumerate(stuck_at_seven(how), "cp-sat", seconds=1)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert signal.getsignal(signal.SIGURG) == signal.SIG_DFL
    assert (result.stop, result.complete) == ("seconds", False)
    assert 0 < len(result.vacua) <= 7


def test_the_budget_holds_in_any_thread():
    def work():
        budget = Budget(seconds=0.01)
        with budget.enforced():
            spin()
        return budget.stop

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result() == "seconds"


def test_compiling_is_no_part_of_the_time():
    budget = Budget(seconds=0.2)
    with budget.enforced(), compiling():
        interruptibly(lambda: time.sleep(0.9))
    assert budget.stop is None


@pytest.mark.parametrize(("steps", "seconds", "stop"), [(1000, 3600, "steps"), (10**15, 0.1, "seconds")])
def test_whichever_of_steps_and_seconds_runs_out_first_ends_a_search(steps, seconds, stop):
    assert bw.search("pati-salam", moves="walk", steps=steps, seconds=seconds).stop == stop


def test_a_catalogue_of_billions_is_cut_short_or_put_off():
    landscape = from_toml(WIDE_BLOCKS)
    assert bw.search(landscape, moves="stacking", seconds=0.5).stop == "seconds"
    assert placing_within(landscape, 2, SECOND // 100) is None


def test_compiling_shows_as_progress(monkeypatch, tmp_path):
    machine_code, activities = kernels._machine_code, set()
    monkeypatch.setattr(kernels, "_machine_code", lambda *given: time.sleep(0.4) or machine_code(*given))
    monkeypatch.setenv("BRANEWALK_CACHE", str(tmp_path))
    landscape = bw.Landscape("not yet compiled")
    landscape.target("sum", landscape.coordinate("x", 0, 999, 2).sum() <= 987)
    bw.search(landscape, Still, steps=10, on_progress=lambda progress: activities.add(progress.activity))
    assert activities >= {"compiling", "searching"}
