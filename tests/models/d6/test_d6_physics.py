import json
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import branewalk as bw
from branewalk.models.d6.charges import Orientifold, Stack, charges, dot
from branewalk.models.d6.cycles import is_cycle, supersymmetric_cycles
from branewalk.models.d6.model import as_stacks
from branewalk.models.d6.supersymmetry import can_be_supersymmetric, is_supersymmetric, null_rays

UNIFIED = [[4, 0, -1, 1, 1, 1, 1], [2, 3, 1, 1, 0, 1, -1], [2, 3, -1, 0, 1, 1, -1]]
NOT_SPLIT = [
    [3, 1, 1, 0, -1, 1, 1],
    [2, 1, 0, -3, -1, -1, 1],
    [1, -1, 2, -1, 1, -1, 1],
    [1, 0, -1, -3, -1, -1, -1],
    [1, -1, -1, -1, 0, 1, -1],
]
TENSORS = [
    [3, 1, -1, 1, -1, -1, 1],
    [2, 0, 1, 2, -1, 1, -1],
    [1, 1, 0, 4, -1, 1, 1],
    [1, 1, 0, 4, 1, 1, -1],
    [1, 1, 1, 1, 1, -1, -1],
]
UNFIXED = [[3, 1, 0, 3, 1, 3, -1], [1, 1, 0, 3, 1, 3, -1], [1, -2, 1, -3, 1, -4, 1], [1, -2, 1, -4, 1, -3, 1]]


def observed(landscape, rows):
    explanation = landscape.explain(landscape.readers["stacks"](json.dumps(rows)))
    assert explanation.kind == "exit"
    return explanation.observables


def test_the_pati_salam_model_with_unified_couplings():
    assert [(stack.X, stack.Y) for stack in as_stacks(UNIFIED)] == [
        ((0, 0, 1, 1), (-1, 1, 0, 0)),
        ((3, 0, 1, 0), (0, -1, 0, 3)),
        ((0, 3, 0, 1), (1, 0, -3, 0)),
    ]
    expected = {
        **{
            "fillers": "[1,1,1,1]",
            "moduli": "[1,1,3,3]",
            "chi_squared_1": 9,
            "chi_squared_2": 1,
            "chi_squared_3": 4,
        },
        **{"I_ab": 3, "I_ab_image": 0, "I_ac": -3, "I_ac_image": 0, "I_bc": 0, "I_bc_image": 0},
        **{"sym_a": 0, "anti_a": 0, "sym_b": 2, "anti_b": -2, "sym_c": -2, "anti_c": 2},
        **{"nonchiral_higgs": 6, "sin2_theta": Fraction(3, 8), "ga2_over_gb2": 1, "ga2_over_gc2": 1},
        **{"beta_functions": "[-3,-3,-3,-3]", "confining": 4, "yukawa_rank": 3, "all_higgs": 6},
        "hidden_group": "USp(2) x USp(2) x USp(2) x USp(2)",
        "exotics": "2 (4,1,1) + 2 (4*,1,1) + 2 (1,3,1) + 8 (1,2,1) + 2 (1,1,3) + 8 (1,1,2) + 4 (1,1,1)",
    }
    assert observed(bw.load("pati-salam"), UNIFIED).items() >= expected.items()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            NOT_SPLIT,
            {"fillers": "[1,1,1,1]", "moduli": "[1,3,1,3]", "higgs": 1, "sin2_theta": Fraction(3, 8)},
        ),
        (TENSORS, {"anti_a": 4, "sin2_theta": Fraction(1, 2)}),
    ],
)
def test_worked_standard_models(rows, expected):
    assert observed(bw.load("standard-model"), rows).items() >= expected.items()


def test_unfixed_moduli_are_supersymmetric_and_leave_their_observables_empty():
    cells = observed(bw.d6_landscape([3, 1, 1, 1], target="any", tilted=[0, 0, 0]), UNFIXED)
    assert (cells["fillers"], cells["unfixed_moduli"], cells["moduli"]) == ("[20,0,1,1]", 1, None)


@pytest.mark.parametrize("tilts", range(4))
def test_sympy_proves_that_the_tadpoles_cancel_the_cubic_anomaly(tilts):
    orientifold = Orientifold((1,) * tilts + (0,) * (3 - tilts))
    stacks = [Stack(sympy.Symbol(f"N{a}"), *charges(sympy.symbols(f"w{a}:6"))) for a in "abc"]
    fillers = sympy.symbols("F:4")
    anomaly = orientifold.cubic_anomaly(stacks[0], stacks[1:], fillers)
    with_tadpoles = anomaly.subs(dict(zip(fillers, orientifold.fillers(stacks), strict=True)))
    without, cancelled = (x.replace(bw.divide, lambda a, b: a / b).expand() for x in (anomaly, with_tadpoles))
    assert without != 0
    assert cancelled == 0


CANDIDATES = [
    stack
    for wrapping in product(range(-2, 3), repeat=6)
    if all(map(is_cycle, wrapping[::2], wrapping[1::2], (0, 0, 0)))
    and max((stack := Stack(1, *charges(wrapping))).X) > 0
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(CANDIDATES), min_size=1, max_size=4))
def test_supersymmetry_agrees_with_a_linear_program(stacks):
    program = linprog(np.ones(4), A_eq=[s.Y for s in stacks], b_eq=np.zeros(len(stacks)), bounds=(1, None))
    expected = program.success and all(dot(stack.X, 1 / program.x) > 0 for stack in stacks)
    assert is_supersymmetric(stacks) == expected
    assert all(dot(ray, stack.Y) == 0 for ray in null_rays(stacks) for stack in stacks)


@pytest.mark.parametrize(
    ("tilted", "moduli"), [((0, 0, 0), (1, 1, 1, 1)), ((0, 1, 1), (3, 1, 2, 2)), ((1, 0, 0), (1, 2, 1, 4))]
)
def test_the_list_of_cycles_equals_a_scan_of_a_much_larger_box(tilted, moduli):
    pairs = [
        np.array([(n, l) for n in range(-9, 10) for l in range(-9, 10) if is_cycle(n, l, tilt)])
        for tilt in tilted
    ]
    pairs[0] = pairs[0][pairs[0][:, 0] >= 0]
    places = np.indices([len(each) for each in pairs]).reshape(3, -1)
    X, Y = map(
        np.array, charges([each[place, i] for each, place in zip(pairs, places, strict=True) for i in (0, 1)])
    )
    volume = moduli @ X
    fits = ((12 // np.array(moduli)) @ Y == 0) & (volume > 0) & (volume <= 2 * sum(moduli)) & Y.any(axis=0)
    scanned = {(tuple(x), max(tuple(y), tuple(-y))) for x, y in zip(X.T[fits], Y.T[fits], strict=True)}
    listed = [charges(wrapping) for wrapping in supersymmetric_cycles(Orientifold(tilted, 2), moduli)]
    assert sorted(listed) == sorted(scanned)
    assert all(can_be_supersymmetric(Stack(1, *cycle)) for cycle in listed)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("standard-model", {"tilted": [0, 0, 0]}, "3 families are impossible with no tilted torus"),
        ("pati-salam", {"tilted": [0, 2, 0]}, "0 or 1 for each"),
        ("pati-salam", {"hidden": "all"}, 'hidden must be "any" or a list'),
        ("standard-model", {"weak": "SU(2)"}, "weak must be"),
        ("pati-salam", {"max_wraping": 3}, "Did you mean 'max_wrapping'"),
        ("brane-numbers", {"moduli": [1, 1, 0, 1]}, "at least 1"),
        ("brane-numbers", {"moduli": [1, 10**6, 1, 1]}, "too many cycles"),
    ],
)
def test_impossible_parameters_are_refused(name, parameters, message):
    with pytest.raises(bw.InputError, match=message):
        bw.load(name, **parameters)


def test_a_rounded_hypercharge_weight_is_refused():
    with pytest.raises(bw.InputError, match="no exact fraction"):
        bw.d6_landscape([3, 2, 1], [0.1667, 0, 0.5])


@pytest.mark.parametrize("name", ["standard-model", "pati-salam", "brane-numbers"])
def test_every_shortcut_is_vouched_for(name):
    landscape = bw.load(name)
    claims = [c.name for c in landscape.conditions if c.function or c.guide is not None]
    assert set(landscape.vouched) == {*claims, *landscape.implications}


def test_each_symmetry_relabels_the_planes_of_all_stacks_alike():
    landscape = bw.d6_landscape([1, 1], target="any", tilted=[0, 0, 0])
    point = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)

    def cycles(point, order):
        pairs = (np.array(charges(point[i : i + 6]))[:, order] for i in (0, 6))
        return {(*X, *max(tuple(Y), tuple(-Y))) for X, Y in pairs}

    for symmetry in landscape.generators:
        assert any(cycles(symmetry(point), range(4)) == cycles(point, p) for p in permutations(range(4)))


def test_a_hidden_stack_is_no_filler_and_no_half_of_another_stack():
    def failures(hidden, rows):
        landscape = bw.d6_landscape([3], target="any", tilted=[0, 0, 0], hidden=hidden)
        point = landscape.readers["stacks"](json.dumps(rows))
        return [reading.name for reading in landscape.explain(point).failures]

    colour, cycle, image = [3, 1, 0, 1, 0, 1, 0], [1, 0, 1, 1, 1, -1], [1, 0, 1, -1, 1, 1]
    assert failures([2], [colour, [2, *cycle]]) == []
    assert failures([1], [colour, [1, 1, 0, 1, 0, 1, 0]]) == ["no_filler_b"]
    assert failures([1, 1], [colour, [1, *cycle], [1, *image]]) == ["different_cycles_bc"]
