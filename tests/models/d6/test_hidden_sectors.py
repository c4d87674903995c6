import json
from fractions import Fraction

import pytest
from d6_spectrum import along_and_across, assert_standard_model, fillers_of_vacuum, vacuum_class

import branewalk as bw
from branewalk.models.d6 import model

NEEDS_A_HIDDEN_STACK = [
    [3, 1, 0, 3, 1, 3, -1],
    [2, 1, -1, 1, 0, 1, 1],
    [1, 1, 0, 3, -1, 3, 1],
    [1, 1, 0, 1, 0, 2, 0],
    [1, 0, -1, 0, -1, -2, 0],
    [2, -2, -1, -3, -1, -3, -1],
]
# U(4) is split into colour and a U(1). The weak group and the other two U(1)s lie along O6-planes.
MARCHESANO_SHIU = [
    [3, 1, 0, 3, -1, 3, 1],
    [1, 0, -1, 0, 1, 1, 0],
    [1, 1, 0, 3, 1, 3, -1],
    [1, 0, -1, 1, 0, 0, 1],
    [1, 1, 0, 1, 0, 1, 0],
    [1, -2, -1, -3, -1, -4, -1],
    [1, -2, -1, -4, -1, -3, -1],
]


@pytest.fixture(scope="module")
def any_hidden():
    return bw.load("standard-model", hidden="any", max_wrapping=6)


def explained(landscape, rows):
    return landscape.explain(landscape.readers["stacks"](json.dumps(rows)))


def checked_models(result, visible=5):
    """Each row's stacks, after its spectrum has been worked out again."""
    assert result.complete
    tilted, models = result.landscape.parameters["tilted"], list(map(json.loads, result.vacua["stacks"]))
    for rows, cells in zip(models, result.vacua.itertuples(), strict=True):
        assert assert_standard_model(rows, tilted, visible) == cells.exotic_multiplets + 2 * cells.higgs
        assert fillers_of_vacuum(rows, tilted) == json.loads(cells.fillers)
    return models


def test_a_sector_that_needs_a_hidden_stack(any_hidden):
    cells = explained(any_hidden, NEEDS_A_HIDDEN_STACK).observables
    assert (
        assert_standard_model(NEEDS_A_HIDDEN_STACK, (0, 0, 1))
        == cells["exotic_multiplets"] + 2 * cells["higgs"]
    )
    assert cells["hidden_group"].startswith("U(2)")
    assert [x.name for x in explained(any_hidden, NEEDS_A_HIDDEN_STACK[:5]).failures] == ["tadpole_0"]


@pytest.mark.parametrize(
    ("hidden", "failure"),
    [
        ([[1, -2, -1, -3, -1, -3, -1], [1, -2, 1, -3, 1, -3, 1]], "different_cycles_fg"),
        ([NEEDS_A_HIDDEN_STACK[5], [1, 1, 0, 1, 0, 2, 0]], "no_filler_g"),
        ([NEEDS_A_HIDDEN_STACK[5], [0, 1, 0, 1, 1, 1, -1]], "coprime_g"),
    ],
)
def test_a_model_has_no_second_name(any_hidden, hidden, failure):
    explanation = explained(any_hidden, NEEDS_A_HIDDEN_STACK[:5] + hidden)
    assert (explanation.kind, explanation.failures[0].name) == ("wall", failure)


def test_the_model_of_marchesano_and_shiu():
    landscape = bw.load("standard-model", weak="USp(2)", tilted=[0, 0, 0], hidden=[1, 1])
    cells = explained(landscape, MARCHESANO_SHIU).observables
    assert (
        assert_standard_model(MARCHESANO_SHIU, (0, 0, 0)) == cells["exotic_multiplets"] + 2 * cells["higgs"]
    )
    assert cells["gauge_group"] == "U(3) x U(1) x U(1) x U(1) x USp(40) x USp(2) x USp(2)"
    assert (cells["I_ab"], cells["yukawa_rank"], cells["fillers"]) == (3, 1, "[19,0,0,0]")
    off_the_planes = [MARCHESANO_SHIU[0], [1, 1, 0, 1, 1, 1, -1], *MARCHESANO_SHIU[2:]]
    assert explained(landscape, off_the_planes).failures[0].name == "along_o6_plane_b"


def test_a_usp2_model_with_a_long_cycle():
    rows = [
        [3, -3, -1, 0, -1, -1, -3],
        [1, 1, 0, 1, 0, 1, 0],
        [1, 5, 1, 1, -1, 1, -2],
        [1, 2, -1, 1, 4, 1, 4],
        [1, -1, 1, -2, 17, 0, 1],
    ]
    landscape = bw.load("standard-model", weak="usp2", tilted=[0, 0, 0], max_wrapping=17)
    cells = explained(landscape, rows).observables
    assert assert_standard_model(rows, (0, 0, 0)) == cells["exotic_multiplets"] + 2 * cells["higgs"]
    U = json.loads(cells["moduli"])
    assert cells["ga2_over_gb2"] == Fraction(
        U[0], 2 * (sum(x * u for x, u in zip(along_and_across(rows[0])[0], U, strict=True)))
    )


def test_every_hidden_sector_of_the_pati_salam_models(tmp_path):
    result = bw.enumerate(bw.load("pati-salam", hidden="any"), "stacking")
    models = list(map(json.loads, result.vacua["stacks"]))
    assert result.complete
    assert sorted(map(len, models)) == [3] * 33 + [4] * 11 + [5] * 3
    result.vacua[["stacks", "hidden_group"]].to_csv(tmp_path / "models.csv", index=False)
    assert bw.check(result.landscape, tmp_path / "models.csv").passed


@pytest.mark.slow
def test_completion_agrees_with_a_search_over_the_hidden_wrapping_numbers():
    completed, searched = (
        sorted(
            map(json.loads, bw.enumerate(bw.load("pati-salam", hidden=hidden), "stacking").vacua["stacks"])
        )
        for hidden in ("any", [1, 1])
    )
    assert searched == [rows for rows in completed if [row[0] for row in rows[3:]] == [1, 1]] != []


@pytest.mark.slow
def test_a_hidden_sector_that_does_not_fit_the_table_forbids_the_word_complete(monkeypatch):
    monkeypatch.setattr(model, "HIDDEN_SLOTS", 1)
    result = bw.enumerate(bw.load("pati-salam", hidden="any"), "stacking")
    assert (len(result.vacua), result.complete) == (44, False)


@pytest.mark.slow
def test_the_124_standard_models(any_hidden):
    models = checked_models(bw.enumerate(any_hidden))
    vacua = {vacuum_class(rows, (0, 0, 1)): rows for rows in models}
    assert (len(models), len({str(rows[:5]) for rows in models}), len(vacua)) == (124, 80, 84)
    assert sum(len(rows) == 5 for rows in models) == 74

    def confining(rows):
        along, across = zip(*map(along_and_across, rows), strict=True)
        planes = [
            i
            for i in range(4)
            if sum(r[0] * x[i] for r, x, y in zip(rows, along, across, strict=True) if any(y)) < 8
        ]
        return sum(sum(row[0] * abs(y[i]) for row, y in zip(rows, across, strict=True)) < 12 for i in planes)

    assert sum(confining(rows) >= 2 for rows in vacua.values()) == 28


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parameters", "count"), [({"hidden": [1]}, 5), ({"hidden": "any", "tilted": [0, 1, 1]}, 1)]
)
def test_standard_models_with_other_hidden_sectors(parameters, count):
    assert len(checked_models(bw.enumerate(bw.load("standard-model", **parameters), "stacking"))) == count


@pytest.mark.slow
@pytest.mark.parametrize(
    ("weak", "singles", "tilted", "counts"),
    [
        ("U(2)", 2, [0, 0, 1], (19, 19)),
        ("USp(2)", 2, [0, 0, 1], (6, 3)),
        ("USp(2)", 3, [0, 0, 1], (28, 26)),
        ("USp(2)", 2, [0, 0, 0], (68, 42)),
    ],
)
def test_other_visible_sectors(weak, singles, tilted, counts):
    sizes, weights = [3, 2 if weak == "U(2)" else 1, *[1] * singles], ["1/6", 0, *["1/2"] * singles]
    landscape = bw.d6_landscape(sizes, weights, hidden="any", weak=weak, tilted=tilted, max_wrapping=4)
    models = checked_models(bw.enumerate(landscape, "stacking"), len(sizes))
    assert (len(models), len({vacuum_class(rows, tilted) for rows in models})) == counts
