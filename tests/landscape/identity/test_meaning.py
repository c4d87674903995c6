import pytest

import branewalk
from branewalk.landscape.identity.meaning import Meaning
from branewalk.landscape.identity.text import statement_lines

FILE = """
[coordinates]
x = [0, 9]
y = [0, 9]

[definitions]
area = "x * (y + 1)"

[consistency]
small = "area <= 11"
coprime = "gcd(x, y) == 1"

[target]
ordered = "0 < x < y"
"""


def meaning(folder, text=FILE):
    (folder / "mine.toml").write_text(text)
    return vars(Meaning(statement_lines(branewalk.load(folder / "mine.toml")))) | {
        "condition_names": None,
        "_definitions": None,
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("area", "surface"),
        ("small =", "# A comment.\nlittle ="),
        ("area <= 11", "11 - x >= x * y"),
        ("gcd(x, y) == 1", "1 == gcd(y, x)"),
        ('"0 < x < y"', '"y > x"\npositive = "x > 0"'),
        ("[target]", '[observables]\nratio = "x / y"\n[target]'),
    ],
)
def test_a_rewording_means_the_same(tmp_path, old, new):
    assert meaning(tmp_path) == meaning(tmp_path, FILE.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<= 11", "<= 12"),
        ("<= 11", "< 11"),
        ("<= 11", ">= 11"),
        ("y + 1", "y - 1"),
        ("== 1", "!= 1"),
        ("gcd", "min"),
        ("y = [0, 9]", "y = [0, 8]"),
        ("0 < x < y", "0 < x or x < y"),
        ("[target]\n", ""),
        ("[target]", '[implied]\nthin = "x < 4"\n[target]'),
    ],
)
def test_any_other_change_does_not(tmp_path, old, new):
    assert meaning(tmp_path) != meaning(tmp_path, FILE.replace(old, new))


def test_names_that_python_cannot_parse_count_as_text():
    def rules(limit):
        landscape = branewalk.Landscape("odd")
        x = landscape.coordinate("x'", 0, 9)
        landscape.target("small", landscape.define("x''", x + limit) <= 3)
        return Meaning(statement_lines(landscape)).rules

    assert rules(1) == rules(1) != rules(2)
