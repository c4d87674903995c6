"""The word "complete" is earned: every shortcut is proven, refuted, or vouched for."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from landscape_files import from_toml
from random_landscapes import classes_by_brute_force, classes_found, random_landscape

import branewalk as bw
from branewalk.agents.search import completeness
from branewalk.api.summaries import summary

RIGHT = "a**2 + b**2 == c**2 and a < b and gcd(a, b) == 1"
TRIANGLES = "[coordinates]\na = [1, 100]\nb = [1, 100]\nc = [1, 100]\n[consistency]\n"
METHODS = [bw.search, lambda x: bw.enumerate(x, "cp-sat"), lambda x: bw.enumerate(x, "stacking")]


def with_implied(fact):
    return from_toml(f'{TRIANGLES}right = "{RIGHT}"\n[implied]\nsmall = "{fact}"')


def with_guide(fact):
    return from_toml(f'{TRIANGLES}right = {{ condition = "{RIGHT}", guide = "{RIGHT} and {fact}" }}')


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("make", [with_implied, with_guide])
def test_a_fact_that_one_rare_exit_breaks_is_refuted_and_the_finds_are_kept(make, method):
    with pytest.raises(bw.InputError, match=r"fails at the exit \[65, 72, 97\]") as raised:
        method(make("c <= 96"))
    assert (len(raised.value.result.vacua), raised.value.result.complete) == (15, False)


@pytest.mark.parametrize("make", [with_implied, with_guide])
def test_a_true_fact_is_proven(make):
    result = bw.search(make("c % 4 == 1"))
    assert (len(result.vacua), result.complete) == (16, True)


def test_a_fact_that_is_undefined_at_an_exit_is_false():
    with pytest.raises(bw.InputError, match=r"\[65, 72, 97\]"):
        bw.search(with_implied("1 / (c - 97) != 5"))


def test_two_false_facts_do_not_cover_for_each_other():
    landscape = with_implied("c <= 96")
    landscape.implied("also", sympy.Ne(landscape.symbols["a"], 65))
    with pytest.raises(bw.InputError, match=r"\[65, 72, 97\]"):
        bw.search(landscape)


def test_a_fact_that_is_neither_is_named_unless_vouched_for(monkeypatch):
    monkeypatch.setattr(completeness, "_LEAST_SECONDS", 0.3)
    landscape = bw.Landscape("needle")
    x = landscape.coordinate("x", 0, 10**6, 3)
    landscape.target("origin", lambda point: sum(point["x"]) == 0, guide=sum(x) <= 1)
    monkeypatch.setattr(completeness, "_TIMES_THE_SEARCH", 0)
    result = bw.search(landscape)
    assert (len(result.vacua), result.stop, result.complete) == (1, "exhausted", False)
    assert "Neither proven nor refuted: the guide of 'origin'." in summary(landscape, result.outcome)
    landscape.vouch("origin", "a sum of 0 is at most 1")
    assert bw.search(landscape).complete


def test_an_assumption_forbids_the_word():
    landscape = with_implied("c >= 1")
    landscape.assumptions.append("the moon is cheese")
    assert bw.enumerate(landscape).unproven == ["the moon is cheese"]


def diagonal(extra):
    landscape = bw.Landscape("diagonal")
    x, y = (landscape.coordinate(name, 0, 60) for name in "xy")
    landscape.consistency("sum", x + y <= 70)
    landscape.target("f", lambda point: point["x"] == point["y"] or point.coordinates in extra)
    landscape.interchangeable([x, y])
    return landscape


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("odd_one", [(43, 17), (17, 43)])
def test_a_function_that_breaks_its_symmetry_at_one_point_is_refuted(method, odd_one):
    with pytest.raises(bw.InputError, match=r"is false: it takes \[17, 43\]"):
        method(diagonal([odd_one]))


def test_a_symmetric_function_is_proven_so_where_its_classes_are_small(monkeypatch):
    result = bw.search(diagonal([(43, 17), (17, 43)]))
    assert (len(result.vacua), result.complete) == (37, True)
    monkeypatch.setattr(completeness, "MOST_POINTS_KEPT", 100)
    assert bw.search(diagonal([])).unproven == ["the symmetry of the function 'f'"]


def check_a_random_fact(seed):
    """The fact excludes one value of one coordinate, so it is true of some landscapes and false of others."""
    landscape = random_landscape(seed)
    classes = classes_by_brute_force(landscape)
    low, high = landscape.ranges[0]
    excluded = low + seed % (high - low + 1)
    landscape.implied("excluded", sympy.Ne(landscape.coordinates[0], excluded, evaluate=False))
    if any(point[0] == excluded for each in classes for point in each):
        with pytest.raises(bw.InputError, match="implied 'excluded' fails"):
            bw.search(landscape, workers=1)
    else:
        result = bw.search(landscape, workers=1)
        assert result.complete
        assert classes_found(result) == classes


@settings(max_examples=12)
@given(st.integers(0, 10**9))
def test_a_random_fact_is_proven_or_refuted_as_brute_force_says(seed):
    check_a_random_fact(seed)
