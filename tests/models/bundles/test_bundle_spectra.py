"""The counts are those of arXiv:1307.4787, and with the block test those of arXiv:2306.03147."""

import tomllib
from itertools import product

import cloudpickle
import pytest
from landscape_files import ROOT
from sympy.combinatorics import Permutation, PermutationGroup

import branewalk
from branewalk.landscape.errors import InputError
from branewalk.models.bundles.landscapes import line_bundles
from branewalk.models.bundles.spectrum import TARGETS

PUBLISHED = [[-1, 0, 0, 1], [-1, -3, 2, 2], [0, 1, -1, 0], [1, 1, -1, -1], [1, 1, 0, -2]]
NO_HIGGS = [[-2, 0, 1, 1], [0, -2, 1, 1], [0, 1, -1, 0], [1, 0, -1, 0], [1, 1, 0, -2]]
ANTI_FAMILIES = [[-2, -1, 0, 1], [-1, 1, 1, -1], [-1, 1, 1, -1], [2, -2, 0, 0], [2, 1, -2, 1]]
NEEDS_A_MATRIX = [[-3, 0, 0, 1], [-2, 2, 2, -2], [1, -1, 0, 0], [1, -1, 0, 0], [3, 0, -2, 1]]


def listed(**parameters):
    result = branewalk.enumerate(line_bundles(**parameters), workers=1)
    assert result.complete
    return result.vacua


def test_the_published_model_and_its_spectrum():
    landscape = line_bundles(target="higgs")
    cells = landscape.explain(PUBLISHED).observables
    assert [cells[name] for name in ("n10", "n10bar", "n5bar", "n5", "spectrum_status")] == [
        12,
        0,
        15,
        3,
        "proved",
    ]
    assert cloudpickle.loads(cloudpickle.dumps(landscape)).explain(PUBLISHED).observables == cells


def test_show_prints_the_spectrum_whatever_the_target(tmp_path):
    (tmp_path / "model.csv").write_text(f'bundles\n"{PUBLISHED}"\n')
    for order in (2, 4):
        shown = branewalk.check(line_bundles(order=order), tmp_path / "model.csv").show(1)
        assert "n10 = 12, n10bar = 0, n5bar = 15, n5 = 3 (proved)" in shown
        assert "k_1 [-1,-3,2,2] 0 8 0 0 proved" in " ".join(shown.split())


def test_each_target_keeps_what_the_columns_say():
    everything = listed(max_charge=2)
    table = listed(max_charge=2, target="no-anti-families")
    assert set(table["bundles"]) <= set(everything["bundles"])
    assert set(table["n10"]) == set(table["n5bar"] - table["n5"]) == {12}
    assert set(listed(max_charge=2, target="higgs")["bundles"]) == set(table["bundles"][table["n5"] > 0])


@pytest.mark.slow
def test_the_tetraquadric_at_order_4():
    assert len(listed(max_charge=5)) == 58
    table = listed(max_charge=5, target="no-anti-families")
    assert (len(table), sum(table["n5"] > 0)) == (53, 46)
    table = listed(max_charge=5, target="higgs", equivariant=True)
    assert sum(table["n5"] <= 8) == 31


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cicy", "max_charge", "counts"), [(7447, 4, (93, 89, 45)), (5302, 5, (6356, 4360, 3454))]
)
def test_larger_counts_at_order_2(cicy, max_charge, counts):
    # On 5302 the paper has fewer; line-bundle-survey.md says why.
    table = listed(cicy=cicy, order=2, max_charge=max_charge, spectrum=True)
    families = table[table["n10bar"] == 0]
    assert (len(table), len(families), sum(families["n5"] > 0)) == counts


def test_the_survey_names_each_of_the_papers_rows_once():
    entries = tomllib.loads((ROOT / "examples" / "line-bundle-survey.toml").read_text("utf-8"))["landscapes"]
    choices = ({key: [x] for key, x in e["parameters"].items()} | e.get("sweep", {}) for e in entries)
    rows = [row for choice in choices for row in product(choice["cicy"], choice["order"])]
    assert (len(rows), len(set(rows)), len({cicy for cicy, _ in rows})) == (110, 110, 68)


@pytest.mark.parametrize(
    ("bundles", "kinds"),
    [
        (PUBLISHED, ["exit", "exit", "exit"]),
        (NO_HIGGS, ["exit", "exit", "consistent"]),
        (ANTI_FAMILIES, ["exit", "consistent", "consistent"]),
    ],
)
def test_the_three_targets(bundles, kinds):
    assert [line_bundles(target=target).explain(bundles).kind for target in TARGETS] == kinds


def test_a_matrix_past_the_limit_leaves_a_model_undecided():
    assert line_bundles(target="higgs").explain(NEEDS_A_MATRIX).kind == "exit"
    assert line_bundles(target="higgs", max_matrix=1).explain(NEEDS_A_MATRIX).kind == "undecided"


def passes_block_test(bundles, **parameters):
    landscape = line_bundles(equivariant=True, **parameters)
    return landscape.exact.ask(landscape.conditions[-1], landscape.exact.values(landscape.point(bundles)))


def test_the_block_test_adds_the_indices_of_an_orbit():
    # On the tetraquadric these have the indices -2, -2, 0, 0 and 0.
    a, b, c, d, e = [-1, 0, 0, 0], [0, -1, 0, 0], [1, -1, 0, 0], [-1, 1, 0, 0], [0, 0, 1, -1]
    swap = [[1, 0, 2, 3]]
    assert passes_block_test([a, b, c, d, e], order=2)
    assert not passes_block_test([a, b, c, d, e], order=4)
    assert passes_block_test([a, a, c, d, e], order=4)
    assert passes_block_test([a, b, c, d, e], order=4, row_permutations=swap)
    assert not passes_block_test([a, b, c, d, e], order=8, row_permutations=swap)
    assert not passes_block_test([a, a, c, d, e], order=4, row_permutations=swap)
    assert not passes_block_test([a, b, c, c, d], order=4, row_permutations=swap)


def test_only_symmetries_that_keep_the_action_identify_models():
    landscape = line_bundles(equivariant=True, row_permutations=[[1, 0, 3, 2]])
    group = PermutationGroup([Permutation(list(symmetry.source[:4])) for symmetry in landscape.symmetries])
    assert group.order() == 8
    assert all(
        element * Permutation([1, 0, 3, 2]) == Permutation([1, 0, 3, 2]) * element
        for element in group.generators
    )


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"target": "higs"}, "higgs"),
        ({"equivariant": "yes"}, "true or false"),
        ({"row_permutations": [[1, 0, 2, 3]]}, "add equivariant=true"),
        ({"row_permutations": [1, 0, 2, 3], "equivariant": True}, "list of lists"),
        ({"row_permutations": [[1, 2, 3, 4]], "equivariant": True}, "rows 0 to 3"),
        ({"row_permutations": [[1, 2, 0, 3]], "equivariant": True}, "3 permutations"),
        ({"cicy": 5302, "row_permutations": [[2, 1, 0, 3, 4, 5]], "equivariant": True}, "to itself"),
        ({"name": "two\nlines"}, "one line"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(InputError, match=message):
        line_bundles(**parameters)
