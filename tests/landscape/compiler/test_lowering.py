import ctypes
import random
from contextlib import suppress

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from random_landscapes import all_points, random_landscape

import branewalk as bw
from branewalk.agents.shared.point_code import PointCode
from branewalk.landscape.compiler.circuit import reachable
from branewalk.landscape.compiler.emitting import tabulate
from branewalk.landscape.compiler.lowering import Lowering, requirements
from branewalk.landscape.compiler.rewriting import Bounds, Stages, solve_for, with_tables

seeds = given(st.integers(0, 10**9))
quick = settings(max_examples=120, deadline=None, derandomize=True)


def on_whole_grid(landscape, nodes):
    points = np.array(list(all_points(landscape)))
    return points, tabulate(nodes, dict(enumerate(points.T)), len(points))


def violations(landscape):
    return [requirement.violation for requirement in landscape.derived(requirements)]


@quick
@seeds
def test_the_circuit_and_the_exact_check_agree_on_every_point(seed):
    landscape = random_landscape(seed)
    points, table = on_whole_grid(landscape, violations(landscape))
    assert (table >= 0).all()
    assert (~table.any(axis=1)).tolist() == [
        landscape.exact.kind(point) == "exit" for point in points.tolist()
    ]


@settings(quick, max_examples=60)
@seeds
def test_the_exact_check_agrees_with_sympy_substitution(seed):
    landscape, rng = random_landscape(seed), random.Random(seed)
    for _ in range(3):
        point = [rng.randint(*ends) for ends in landscape.ranges]
        numbers = dict(zip(landscape.coordinates, map(sympy.Integer, point), strict=True))
        # sympy's Max refuses an undefined term, even in a branch that is not taken.
        with suppress(ValueError):
            numbers |= {name: formula.xreplace(numbers) for name, formula in landscape.definitions.items()}
            for condition in landscape.conditions:
                holds = landscape.exact.evaluator(condition.formula)(landscape.exact.values(point))
                assert holds is None or holds == bool(condition.formula.xreplace(numbers).doit())


@quick
@seeds
def test_every_node_stays_within_its_bounds(seed):
    landscape = random_landscape(seed)
    nodes = reachable(violations(landscape))
    _, table = on_whole_grid(landscape, nodes)
    assert all(
        node.low <= column.min() and column.max() <= node.high
        for node, column in zip(nodes, table.T, strict=True)
    )


@quick
@seeds
def test_rewritings_keep_values_and_prune_no_solution(seed):
    landscape = random_landscape(seed)
    circuit, nodes = landscape.derived(Lowering).circuit, violations(landscape)
    points, original = on_whole_grid(landscape, nodes)
    stages = Stages(circuit, [(i,) for i in reversed(range(points.shape[1]))])
    assert (on_whole_grid(landscape, stages.regroup(with_tables(circuit, nodes)))[1] == original).all()
    solves = ~original.any(axis=1)
    assert not on_whole_grid(landscape, Bounds(circuit, 0b11, True).unavoidable(nodes))[1][solves].any()
    low, high, rest = solve_for(circuit, circuit.coordinates[0], nodes)
    _, table = on_whole_grid(landscape, [low, high, *rest])
    assert (
        ((table[:, 0] <= points[:, 0]) & (points[:, 0] <= table[:, 1]) & ~table[:, 2:].any(axis=1)) == solves
    ).all()


@pytest.mark.parametrize("seed", range(6))
def test_the_compiled_kernel_and_the_exact_check_agree(seed):
    landscape = random_landscape(seed)
    code = landscape.derived(PointCode)
    memory = code.memory.array()
    pointer = memory.ctypes.data_as(ctypes.POINTER(ctypes.c_int64))
    for point in all_points(landscape):
        memory[: len(point)] = point
        kind = landscape.exact.kind(point)
        assert (code.module.walls.ctypes(pointer, np.inf) > 1) == (kind == "wall")
        assert kind == "wall" or (code.exp_energy.ctypes(pointer, np.inf) == 1) == (kind == "exit")


def test_a_power_with_a_varying_exponent_is_exact():
    landscape = bw.Landscape("powers")
    x, n = landscape.coordinate("x", -3, 3), landscape.coordinate("n", -2, 3)
    landscape.target("power", sympy.Le(x**n + (-1) ** n, sympy.Rational(1, 2)))
    points, table = on_whole_grid(landscape, violations(landscape))
    expected = [
        bool((x or n >= 0) and sympy.Integer(x) ** n + (-1) ** abs(n) <= 0.5) for x, n in points.tolist()
    ]
    assert (
        (~table.any(axis=1)).tolist()
        == expected
        == [landscape.exact.kind(p) == "exit" for p in points.tolist()]
    )
