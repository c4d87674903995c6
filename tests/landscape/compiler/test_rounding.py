"""Conditions that overflow are loosened: every exit passes, and hardly anything else."""

import random

import numpy as np
import pytest
from landscape_files import exits_on_grid, grid

import branewalk
from branewalk.landscape.compiler.circuit import fits_machine
from branewalk.landscape.compiler.emitting import tabulate
from branewalk.landscape.compiler.lowering import Lowering, requirements


def cube(*conditions):
    landscape = branewalk.Landscape("cube")
    for name in "xyz":
        landscape.coordinate(name, -3, 3)
    for number, condition in enumerate(conditions):
        landscape.target(f"t{number}", condition)
    return landscape


def passing(landscape):
    points, nodes = np.array(list(grid(landscape))), [x.violation for x in requirements(landscape)]
    assert all(map(fits_machine, nodes))
    table = tabulate(
        nodes or [landscape.derived(Lowering).circuit.zero], dict(enumerate(points.T)), len(points)
    )
    return set(map(tuple, points[~table.any(axis=1)].tolist()))


def number(draw, depth):
    if not depth:
        return draw.choice(
            [f"{draw.randint(-(10**20), 10**20)}e{draw.randint(-22, -18)} * x", "y", "z", "(x + 10**19)"]
        )
    forms = "({} + {});({} - {});{} * {};abs({} - {});max({}, {});min({}, {})"
    forms += ";({} / ({} + 1));floor({} + {});({} % ({} + 1))"
    forms += ";({} if y > z else {});({} if {} > 1 else z);sqrt({} + {})"
    return draw.choice(forms.split(";")).format(number(draw, depth - 1), number(draw, draw.randrange(depth)))


@pytest.mark.parametrize("trials", [60, pytest.param(800, marks=pytest.mark.slow)])
def test_no_exit_is_lost_even_on_the_edge_of_a_condition(trials):
    draw, pruning = random.Random(trials), 0
    for _ in range(trials):
        text, probe = number(draw, draw.randint(1, 3)), cube()
        probe.observable("value", text)
        edge = probe.explain([draw.randint(-3, 3) for _ in "xyz"]).observables["value"] or 0
        condition = f"{text} {draw.choice(['==', '<=', '>=', '<', '!='])} {edge}"
        landscape = cube(draw.choice(["{}", "{}", "not ({})", "{} or x == 3"]).format(condition))
        let_through = passing(landscape)
        assert exits_on_grid(landscape) <= let_through, condition
        pruning += len(let_through) < landscape.size
    assert pruning > trials / 3


@pytest.mark.parametrize(
    "text",
    [
        "abs(0.123456789012345678 * x * x + 0.314159265358979323 * y * z - 1) <= 0.2000000001",
        "0.333333333333333333333 * x + 0.333333333333333333333 * y == 0.999999999999999999999",
        "(0.123456789012345678 * x + y) * (0.987654321098765432 * z - 1) > 0.51",
        "0.123456789012345678123 * x / (y + 4) < 0.05",
    ],
)
def test_long_decimals_prune_as_sharply_as_integers(text):
    assert passing(cube(text)) == exits_on_grid(cube(text)) != set()


def test_an_enumeration_tells_apart_what_its_kernel_cannot():
    landscape = cube("x + 1e-30 * y + 1e-60 * z > 3", "sqrt(x + y) < pi - 1")
    result = branewalk.enumerate(landscape)
    found = set(map(tuple, result.vacua[["x", "y", "z"]].to_numpy().tolist()))
    assert found == {(3, 0, z) for z in (1, 2, 3)} | {(3, 1, z) for z in range(-3, 4)}
    assert result.complete
