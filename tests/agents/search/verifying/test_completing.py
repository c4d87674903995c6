"""A landscape that is searched through a core: right triangles from their two legs."""

import math

import pytest
from sympy import Eq

import branewalk as bw


def hypotenuses(point):
    """More than the exits: neighbours that the exact check must reject, a mirror image, and a wall."""
    a, b = point["leg"]
    c = math.isqrt(a * a + b * b)
    return [[a, b, c], [a, b, c + 1], {"leg": [b, a], "c": c}, [a, b, 10**30]]


def triangles(completions=hypotenuses, reason="the legs fix the hypotenuse", is_core_exit=None):
    landscape, core = bw.Landscape("triangles"), bw.Landscape("legs")
    for each in (core, landscape):
        leg = each.coordinate("leg", 1, 30, shape=2)
        each.interchangeable(leg)
        each.target("primitive", Eq(bw.gcd(*leg), 1))
    c = landscape.coordinate("c", 1, 50)
    landscape.consistency("right", Eq(sum(leg**2), c**2))
    landscape.observable("area", leg[0] * leg[1] / 2)
    if is_core_exit:
        core.target("asked", is_core_exit)
    if completions:
        landscape.search_through(core, completions, reason)
    return landscape


def rows(result):
    return result.vacua.drop(columns=["run", "step"]).to_numpy().tolist()


@pytest.mark.parametrize("find", [bw.search, bw.enumerate])
def test_the_table_is_that_of_the_whole_landscape(find):
    result = find(triangles())
    assert result.complete
    assert rows(result) == [
        [3, 4, 5, 6],
        [5, 12, 13, 30],
        [7, 24, 25, 84],
        [8, 15, 17, 60],
        [20, 21, 29, 210],
    ]


def test_the_limit_and_the_progress_count_rows_and_not_exits_of_the_core():
    seen = []
    result = bw.search(triangles(), max_vacua=3, on_progress=lambda progress: seen.extend(progress.finds))
    assert (len(result.vacua), len(seen), result.stop) == (3, 3, "max_vacua")


@pytest.mark.parametrize(
    ("changes", "doubt"),
    [
        ({"reason": None}, "no reason is given"),
        ({"is_core_exit": lambda point: sum(point["leg"]) != 7 or None}, "undecided points of 'legs'"),
    ],
)
def test_without_a_reason_or_with_undecided_points_the_list_is_not_complete(changes, doubt):
    result = bw.enumerate(triangles(**changes))
    assert (len(result.vacua), result.complete) == (5, False)
    assert doubt in result.unproven[0]


def test_a_faulty_function_is_named():
    with pytest.raises(bw.InputError, match=r"completions of the core's point .* has 3 coordinates, not 2"):
        bw.enumerate(triangles(lambda point: [point["leg"]]))


def test_a_core_has_no_core():
    with pytest.raises(bw.InputError, match="no core of its own"):
        triangles(None).search_through(triangles(), hypotenuses)


def test_a_core_has_no_objective():
    core = bw.Landscape("legs")
    core.minimize("length", core.coordinate("x", 1, 9))
    with pytest.raises(bw.InputError, match="not on the core"):
        triangles(None).search_through(core, hypotenuses)
