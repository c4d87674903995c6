import threading
from itertools import combinations_with_replacement

import pytest
from landscape_files import EXAMPLES, exits_on_grid, from_toml, points_of

import branewalk
from branewalk import InputError
from branewalk.agents.search import enumerating

PLENTY = "[coordinates]\nx = [0, 9999]\ny = [0, 9999]"

GENERAL_METHODS = ("auto", "cp-sat", "stacking")  # Splitting suits only some landscapes.


@pytest.fixture
def no_head_start(monkeypatch):
    monkeypatch.setattr(enumerating, "_CP_SAT_HEAD_START", 0)


def test_every_method_gives_the_same_table(no_head_start):
    landscape = branewalk.load(EXAMPLES / "rigid-flux.toml")
    results = [branewalk.enumerate(landscape, method) for method in GENERAL_METHODS]
    assert points_of(results[0].vacua, landscape) == exits_on_grid(landscape)
    assert all(result.complete and result.vacua.equals(results[0].vacua) for result in results)


def test_cp_sat_proves_the_pati_salam_models():
    result = branewalk.enumerate("pati-salam", "cp-sat")
    assert (len(result.vacua), result.complete) == (33, True)


def test_functions_are_checked_afterwards_and_undecided_forbids_complete():
    landscape = from_toml("[coordinates]\nx = [0, 9]")
    landscape.target("even", lambda point: None if point["x"] == 7 else point["x"] % 2 == 0)
    result = branewalk.enumerate(landscape, "cp-sat")
    assert (list(result.vacua.x), list(result.undecided.x)) == ([0, 2, 4, 6, 8], [7])
    assert (result.stop, result.complete) == ("exhausted", False)


def test_no_exit_is_proven_too():
    result = branewalk.enumerate(from_toml("[coordinates]\nx = [0, 9]\n[target]\nt = 'x*x == 2'"))
    assert (len(result.vacua), result.complete) == (0, True)


def test_twelve_interchangeable_blocks():
    landscape = from_toml("""
        [coordinates]
        k = { range = [0, 2], shape = [12, 2] }
        [consistency]
        total = "sum(a * b + a + b for a, b in k) == 9"
        [blocks]
        rows = "k"
        [interchangeable]
        rows = "k"
    """)
    costs = [a * b + a + b for a in range(3) for b in range(3)]
    expected = sum(sum(chosen) == 9 for chosen in combinations_with_replacement(costs, 12))
    result = branewalk.enumerate(landscape, "cp-sat")
    assert (len(result.vacua), result.complete) == (expected, True)


@pytest.mark.parametrize("method", GENERAL_METHODS)
def test_among_a_hundred_million_exits_it_stops_and_says_why(method, no_head_start):
    landscape, threads = from_toml(PLENTY), threading.active_count()
    result = branewalk.enumerate(landscape, method, max_vacua=500)
    assert (len(points_of(result.vacua, landscape)), result.stop, result.complete) == (
        500,
        "max_vacua",
        False,
    )
    assert branewalk.enumerate(landscape, method, seconds=0.1).stop == "seconds"
    assert threading.active_count() <= threads


def test_a_limit_that_is_just_met_leaves_the_proof():
    assert branewalk.enumerate(EXAMPLES / "rigid-flux.toml", "cp-sat", max_vacua=87).complete


@pytest.mark.parametrize("method", ["auto", "cp-sat"])
def test_ctrl_c_keeps_what_was_found(method):
    landscape, asked = from_toml("[coordinates]\nx = [0, 9]"), []

    def interrupt_at_the_fourth(point):
        asked.append(point["x"])
        if len(asked) == 4:
            raise KeyboardInterrupt
        return True

    landscape.target("any", interrupt_at_the_fourth)
    result = branewalk.enumerate(landscape, method)
    assert (list(result.vacua.x), result.stop) == (sorted(asked[:3]), "interrupted")


@pytest.mark.parametrize("method", [x for x in GENERAL_METHODS if x != "splitting"])
def test_a_product_that_wraps_around_64_bits_is_judged_exactly(method):
    near = f"[{2**32 - 2}, {2**32 + 2}]"
    landscape = from_toml(f"[coordinates]\nx = {near}\ny = {near}\n[target]\nt = 'x * y % 7 == 2'")
    found = branewalk.enumerate(landscape, method).vacua
    assert set(zip(found.x, found.y, strict=True)) == exits_on_grid(landscape) != set()


def test_values_too_large_for_cp_sat_are_left_to_the_exact_check():
    near = f"[{2**29 - 5}, {2**29 + 5}]"
    landscape = from_toml(f"[coordinates]\nx = {near}\ny = {near}\n[target]\nt = 'x * y == 2**58 - 9'")
    result = branewalk.enumerate(landscape, "cp-sat")
    assert points_of(result.vacua, landscape) == {(2**29 - 3, 2**29 + 3), (2**29 + 3, 2**29 - 3)}
    assert result.complete


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "cpsat"}, "Did you mean 'cp-sat'"),
        ({"seconds": 0}, "above 0"),
        ({"max_vacua": 0}, "at least 1"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(InputError, match=message):
        branewalk.enumerate("pati-salam", **options)
