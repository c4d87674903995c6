from fractions import Fraction

import pytest
import sympy
from random_landscapes import chiral_charges

import branewalk as bw


@pytest.fixture
def plane():
    landscape = bw.Landscape("plane")
    return landscape, landscape.coordinate("x", -5, 5), landscape.coordinate("y", -5, 5)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (lambda x, y: x != y, "plain True"),
        (lambda x, y: sympy.Eq(sympy.gcd(x, y), 1), "branewalk.gcd"),
        (lambda x, y: x > 0.5, "float"),
        (lambda x, y: sympy.Eq(x % 3, 1), "branewalk.mod"),
        (lambda x, y: x / y > 1, "branewalk.divide"),
        (lambda x, y: bw.all_of(x != y, x > 0), "all_of.* plain True"),
        (lambda x, y: bw.any_of(x == y, x > 0), "any_of.* plain False"),
        (lambda x, y: bw.all_of(a != 0 for a in (x, y)), "plain True"),
        (lambda x, y: bw.count(x == 1, y > 0) > 0, "count.* plain False"),
        (lambda x, y: bw.where(x == y, x, 2) > y, "where.* plain False"),
        (lambda x, y: bw.all_of(sympy.Eq(x + 1, x), x > 0), "plain False"),
        (lambda x, y: [x != y, "x > 0"], "plain True"),
        (lambda x, y: bw.all_of(sympy.lcm(x, y) <= 6, x > 0), "sympy's lcm"),
        (lambda x, y: sympy.gcd([x + 1, y, 6]) + x > y, "sympy's gcd"),
        (lambda x, y: bw.all_of("x > 0", x > y), "as one text"),
        (lambda x, y: sympy.sin(x) > y, "no exact arithmetic"),
        (lambda x, y: sympy.Symbol("z") > y, "z is not a coordinate"),
        (lambda x, y: x + y, "expected a condition"),
        (lambda x, y: "x > z", "consistency 'bad': column 5: unknown name"),
    ],
)
def test_a_condition_that_sympy_may_have_spoilt_is_refused(plane, condition, message):
    landscape, x, y = plane
    with pytest.raises(bw.InputError, match=message):
        landscape.consistency("bad", condition(x, y))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda land, x, y: land.coordinate("z", 3, 2), "empty"),
        (lambda land, x, y: land.coordinate("x", 0, 1), "already in use"),
        (lambda land, x, y: land.coordinate("step", 0, 1), "already in use"),
        (lambda land, x, y: land.coordinate("z", 0, 1, (1000, 1000)), "limit"),
        (lambda land, x, y: land.observable("x", y), "already has a column"),
        (lambda land, x, y: land.symmetry("s", {x: y}), "cannot be undone"),
        (lambda land, x, y: land.symmetry("s", {x: x + y}), "plus or minus one coordinate"),
        (lambda land, x, y: land.interchangeable([x, x]), "none twice"),
        (lambda land, x, y: land.explain({"x": 1}), "lacks y"),
        (lambda land, x, y: land.explain([1, 2.5]), "whole number"),
    ],
)
def test_a_mistake_in_the_statement_is_named(plane, mistake, message):
    with pytest.raises(bw.InputError, match=message):
        mistake(*plane)


@pytest.mark.parametrize(
    ("point", "kind", "failures"),
    [
        ([-8, -7, 1, 5, 9], "exit", {}),
        ([-8, -7, 1, 5, 13], "wall", {"range of q_4": 1, "linear": 4, "cubic": 1468}),
        ([-8, -7, 1, 6, 8], "pitfall", {"cubic": -126, "chiral": 0}),
        ([-2, -1, 0, 1, 2], "consistent", {"chiral": 0}),
    ],
)
def test_a_point_is_explained_with_each_value(point, kind, failures):
    explanation = chiral_charges().explain({"q": point})
    assert explanation.kind == kind
    assert {reading.name: reading.value for reading in explanation.failures} == failures


def test_a_zero_divisor_is_never_an_exit_unless_it_is_guarded(plane):
    landscape, x, y = plane
    ratio = landscape.define("ratio", bw.divide(x, y))
    landscape.observable("half", ratio / 2)
    landscape.target("guarded", sympy.Or(sympy.Ne(ratio, 1), sympy.Eq(y, 0)))
    assert landscape.explain([1, 0]).observables == {"half": None}
    assert landscape.explain([1, 3]).observables == {"half": Fraction(1, 6)}
    landscape.target("unguarded", sympy.Ne(ratio, 1))
    assert "undefined" in landscape.explain([1, 0]).failures[0].detail


def test_a_function_runs_only_where_the_rest_holds_and_may_be_undecided(plane):
    landscape, x, _ = plane
    landscape.consistency("positive", x > 0)
    landscape.target("judge", lambda point: {1: True, 2: False, 3: None}[point["x"]])
    kinds = [landscape.explain([value, 0]).kind for value in range(4)]
    assert kinds == ["pitfall", "exit", "consistent", "undecided"]


def test_long_sums_are_exact():
    landscape = bw.Landscape("long")
    n = landscape.coordinate("n", -9, 9, 300)
    landscape.observable("total", sympy.Add(*(i * x for i, x in enumerate(n))) + n[0] * n[1] + n[2] / 2 + 1)
    point = [(7 * i) % 5 - 2 for i in range(300)]
    expected = sum(i * x for i, x in enumerate(point)) + point[0] * point[1] + Fraction(point[2], 2) + 1
    assert landscape.explain(point).observables == {"total": expected}


def test_a_comparison_that_vanished_inside_sympys_logic_is_found_in_the_source(plane):
    landscape, x, y = plane
    differ = x != y
    parts = [x > 0]
    parts.append(x + y == 3)
    with pytest.raises(bw.InputError, match="`x != y`"):
        landscape.target("t", sympy.And(differ, x > 0))
    with pytest.raises(bw.InputError, match=r"`x \+ y == 3`"):
        landscape.target("t", bw.all_of(y > 0, sympy.Or(*parts)))
    with pytest.raises(bw.InputError, match="`x == 1`"):
        landscape.implied("t", (x == 1) | (y > 0))
    with pytest.raises(bw.InputError, match="`x != 0`"):
        landscape.boundary("t", x != 0 and y > 0)
    with pytest.raises(bw.InputError, match="`x == y`"):
        landscape.define("d", y + sympy.Piecewise((1, x == y), (0, True)))
    parts = [sympy.Ne(a, b) for a in (x, y) for b in (x, y) if a != b]
    landscape.target("fine", sympy.And(*parts, x * int(len(parts) == 2) > 0))
    landscape.target("function", lambda point: point["x"] != 2 and point["y"] == 0)
    assert [landscape.explain([x, 0]).kind == "exit" for x in range(3)] == [False, True, False]
