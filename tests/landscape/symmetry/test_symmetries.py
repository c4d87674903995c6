import random

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from random_landscapes import chiral_charges, classes_by_brute_force, classes_found, orbit, random_group

import branewalk as bw
from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.landscape.symmetry.invariance import symmetries_proven


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.integers(0, 10**9))
def test_all_points_of_an_orbit_share_one_representative_from_it(seed):
    rng = random.Random(seed)
    landscape = random_group(rng)
    members = orbit(landscape, [rng.randint(-1, 2) for _ in range(6)])
    least = {
        tuple(row) for row in landscape.derived(SymmetryGroup).canonical(np.array(list(members))).tolist()
    }
    assert len(least) == 1
    assert least <= members


def test_twelve_interchangeable_blocks_with_signs_are_reduced_without_listing():
    landscape = bw.Landscape("twelve")
    x = landscape.coordinate("x", -9, 9, (12, 2))
    landscape.interchangeable(x)
    landscape.symmetry("sign", {a: -a for a in x[0]})
    rng = np.random.default_rng(0)
    point = rng.integers(-9, 10, (12, 2))
    copies = [rng.permutation(point) * rng.choice([1, -1], (12, 1)) for _ in range(20)]
    classes = landscape.derived(SymmetryGroup)
    assert len(classes.cosets) == 1
    assert len(np.unique(classes.canonical(np.array(copies)), axis=0)) == 1


def test_a_true_symmetry_is_proven():
    landscape = chiral_charges()
    landscape.symmetry("conjugation", {q: -q for q in landscape.coordinates})
    assert landscape.derived(symmetries_proven)


def test_a_false_symmetry_is_refused_with_a_counterexample():
    landscape = chiral_charges()
    q = landscape.coordinates[0]
    landscape.symmetry("one sign", {q: -q})
    with pytest.raises(bw.InputError, match=r"'one sign' is false: it takes \[.*\] \(\w+\) to \["):
        bw.search(landscape)


def test_a_symmetry_that_leaves_the_ranges_is_refused():
    landscape = bw.Landscape("lopsided")
    x = landscape.coordinate("x", -1, 2)
    landscape.symmetry("sign", {x: -x})
    with pytest.raises(bw.InputError, match="x = -2, outside its range"):
        bw.search(landscape)


def needle(second):
    landscape = bw.Landscape("needle")
    x, y = landscape.coordinate("x", 0, 400), landscape.coordinate("y", 0, 400)
    landscape.target("sum", sympy.Eq(x + y, 500))
    landscape.target("second", second(x, y))
    landscape.interchangeable([x, y])
    return landscape


def test_a_symmetry_that_fails_only_at_a_rare_exit_is_still_refused():
    with pytest.raises(bw.InputError, match=r"is false: it takes \[377, 123\]"):
        bw.search(needle(lambda x, y: sympy.Eq(x, 377)))


def test_a_symmetry_that_a_function_breaks_is_refused():
    with pytest.raises(bw.InputError, match="is false"):
        bw.search(needle(lambda x, y: lambda point: point["x"] > point["y"]))


def test_a_true_symmetry_that_cannot_be_proven_still_gives_each_class_once():
    landscape = needle(lambda x, y: sympy.Le(x * (500 - x), 41_000))
    assert not landscape.derived(symmetries_proven)
    result = bw.search(landscape)
    assert result.complete
    assert classes_found(result) == classes_by_brute_force(landscape) != set()
