"""Naming a threefold, and refusing one on which the conditions would mislead."""

import pytest
from threefolds import SPLIT

import branewalk
from branewalk.landscape.errors import InputError
from branewalk.models.bundles.configurations import checked_configuration
from branewalk.models.bundles.favourable import count_lines, h11_bounds
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.landscapes import line_bundles

SCHOEN = [[1, 1, 1], [2, 3, 0], [2, 0, 3]]
# CICY 4071.
UNSPLIT = [
    [1, 1, 1, 0, 0, 0, 0],
    [1, 2, 0, 0, 0, 0, 0],
    [2, 0, 0, 1, 1, 1, 0],
    [2, 0, 0, 1, 1, 0, 1],
    [3, 1, 1, 0, 0, 1, 1],
]
LIST = """Num    : 11
NumPs  : 2
NumPol : 1
Eta    : -162
C2     : {36, 36}
Redun  : {0, 0, 0, 0, 0}
{3}
{3}

Num    : 12
NumPs  : 2
NumPol : 2
Eta    : -108
C2     : {36, 54}
Redun  : {0, 0, 0, 0, 0}
{2, 1}
{1, 3}
"""


@pytest.mark.parametrize(
    "given",
    [
        [[1, 0, 2], [4, 4, 1]],
        [[0, 2], [4, 1]],
        "{{0,2},{4,1}}",
        " { {1, 0, 2},\n{4, 4, 1} }",
        "[[1|0,2],[4|4,1]]",
    ],
)
def test_a_configuration_may_come_in_braces_and_without_dimensions(given):
    assert checked_configuration(given) == ((1, 0, 2), (4, 4, 1))


@pytest.mark.parametrize("text", [LIST, "\ufeffThe list\r\n" + LIST.upper().replace("\n", " \r\n\r\n")])
def test_a_number_is_read_from_the_users_list(tmp_path, text):
    (tmp_path / "list.txt").write_bytes(text.encode())
    landscape = branewalk.load("line-bundles", cicy=12, cicy_list=tmp_path / "list.txt", order=1)
    assert landscape.parameters == {
        "cicy": 12,
        "configuration": [[2, 2, 1], [3, 1, 3]],
        "order": 1,
        "max_charge": 8,
    }
    assert "CICY 12" in landscape.description
    assert branewalk.load("line-bundles", **landscape.parameters).parameters == landscape.parameters


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LIST.replace(": 12", ": 13"), "no CICY 12; its numbers go from 11 to 13"),
        (LIST.removesuffix("{1, 3}\n"), "damaged"),
        (LIST.replace(": 11", ": 12"), "different entries"),
        (LIST.replace("{1, 3}", "{1, 4}"), "CICY 12: .*dimension is 4"),
        ("2,1\n1,3\n", "not laid out like the Oxford list"),
        (None, "there is no file"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, text, message):
    if text:
        (tmp_path / "list.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        line_bundles(cicy=12, cicy_list=tmp_path / "list.txt")


def test_a_name_labels_the_threefold():
    landscape = line_bundles(configuration=[[3], [3]], name="the bicubic", order=3)
    assert landscape.parameters["name"] == "the bicubic"
    assert "the bicubic" in landscape.description


@pytest.mark.parametrize(
    ("configuration", "lines"),
    [
        ([[4, 5]], 2875),
        ([[5, 3, 3]], 1053),
        ([[7, 2, 2, 2, 2]], 512),
        ([[2, 3], [2, 3]], 189),
        ([[1, 2], [3, 4]], 64),
    ],
)
def test_the_classical_numbers_of_lines(configuration, lines):
    assert count_lines(checked_configuration(configuration), 0) == lines


@pytest.mark.parametrize(
    ("configuration", "h11", "euler"),
    [([[4, 5]], 1, -200), (SCHOEN, 19, 0), (UNSPLIT, 7, -40), (SPLIT, 7, -40)],
)
def test_h11_and_the_euler_number(configuration, h11, euler):
    threefold = Threefold(configuration)
    assert (h11_bounds(threefold)[0], threefold.euler) == (h11, euler)


@pytest.mark.parametrize(
    ("configuration", "reason"),
    [
        (SCHOEN, "not favourable: h¹¹ is (at least )?19"),
        (UNSPLIT, "not favourable"),
        (SPLIT, "Kähler cone is larger"),
    ],
)
def test_a_threefold_that_would_mislead_is_refused_unless_assumed(configuration, reason):
    with pytest.raises(InputError, match=f"{reason}.*assume_favourable=true"):
        line_bundles(configuration=configuration, order=2)
    assert (
        "wrong or missing"
        in line_bundles(configuration=configuration, order=2, assume_favourable=True).assumptions[0]
    )


def test_an_assumed_threefold_is_never_complete():
    result = branewalk.enumerate(line_bundles(max_charge=2, assume_favourable=True), workers=1)
    assert (len(result.vacua), result.complete) == (9, False)


def test_the_euler_number_rules_out_orders():
    with pytest.raises(InputError, match=r"order 3 .* -128.* 1, 2, 4, 8, 16, 32, 64\."):
        line_bundles(order=3)
    with pytest.raises(InputError, match="half its Euler number"):
        line_bundles(cicy=7447, order=16)
