"""Pruning can lose an exit silently, so many plans are run against brute force."""

from unittest.mock import patch

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from random_landscapes import (
    classes_by_brute_force,
    classes_found,
    random_balanced_landscape,
    random_landscape,
    random_symmetric_landscape,
)

import branewalk as bw
from branewalk.agents.stacking import level_code
from branewalk.agents.stacking import plan as stacking_plan
from branewalk.agents.stacking import setup as stacking_setup
from branewalk.landscape.compiler import running_sums


def check(landscape, workers):
    # With several workers, even these narrow ranges are searched by bisection, and catalogues in tiers.
    with (
        patch.object(level_code, "WIDEST_SCANNED", 1 if workers > 1 else 100),
        patch.multiple(
            stacking_plan, SHORT_CATALOGUE=workers - 1, _SMALLEST_RADIUS=1, _WEAKEST_USEFUL_FILTER=0.8
        ),
    ):
        result = bw.search(landscape, moves="stacking", workers=workers)
    assert result.complete
    assert classes_found(result) == classes_by_brute_force(landscape)


@settings(max_examples=120, deadline=None, derandomize=True)
@given(st.integers(0, 10**9), st.integers(1, 3))
def test_pruning_and_solving_lose_no_exit(seed, workers):
    check(random_landscape(seed), workers)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**9), st.integers(1, 3))
def test_skipping_symmetric_copies_loses_no_class(seed, workers):
    check(random_symmetric_landscape(seed), workers)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**9), st.integers(1, 3))
def test_ordering_blocks_with_a_fixed_sum_loses_no_class(seed, workers):
    check(random_balanced_landscape(seed), workers)


def check_sparse(seed, workers):
    landscape = random_landscape(seed)
    landscape.blocks.clear()
    landscape.consistency("budget", sympy.Le(sum(map(abs, landscape.coordinates)), 6 + seed % 7))
    with (
        patch.object(stacking_setup, "MANY_COORDINATES", 0),
        patch.multiple(running_sums, MANY_COORDINATES=0, _SHORTEST_SUM=2),
    ):
        check(landscape, workers)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(0, 10**9), st.integers(1, 3))
def test_sparse_stacking_loses_no_exit(seed, workers):
    check_sparse(seed, workers)
