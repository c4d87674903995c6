import sys

import pytest
from landscape_files import exits_on_grid

import branewalk
from branewalk import InputError

SOURCE = """
import branewalk
from neighbouring_module import is_square

def build(top=9, *, low):
    landscape = branewalk.Landscape("mine")
    landscape.coordinate("x", low, top)
    landscape.target("square", lambda point: is_square(point["x"]))
    return landscape

ready = build(low=0)
number = 3

def broken():
    return 1 / 0
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "neighbouring_module.py").write_text("def is_square(x):\n    return round(x**0.5) ** 2 == x")
    (tmp_path / "mine.py").write_text(SOURCE)
    return tmp_path / "mine.py"


def test_a_python_file_gives_a_landscape_or_its_builder(file):
    path_before = list(sys.path)
    assert exits_on_grid(branewalk.load(f"{file}:ready")) == {(0,), (1,), (4,), (9,)}
    built = branewalk.load(f"{file}:build", low=2, top=16)
    assert exits_on_grid(built) == {(4,), (9,), (16,)}
    assert built.parameters == {"low": 2, "top": 16}
    assert branewalk.load(built) is built
    assert sys.path == path_before


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("", {}, "mine.py:NAME"),
        (":biuld", {}, "Did you mean 'build'"),
        (":build", {}, "low has no default"),
        (":build", {"low": 0, "tpo": 3}, "Did you mean 'top'"),
        (":build", {"low": 0.5}, "line 7: .*whole number"),
        (":ready", {"top": 3}, "already built"),
        (":number", {}, "must be a Landscape"),
        (":broken", {}, "mine.py, line 15: ZeroDivisionError"),
    ],
)
def test_a_fault_in_a_python_file_is_named(file, name, parameters, message):
    with pytest.raises(InputError, match=message):
        branewalk.load(f"{file}{name}", **parameters)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("pati-salem", "Did you mean 'pati-salam'"),
        ("absent.toml", "absent.toml: No such file"),
        ("absent.py:name", "absent.py: No such file"),
        (3, "expected a Landscape"),
    ],
)
def test_a_source_that_is_not_there(source, message):
    with pytest.raises(InputError, match=message):
        branewalk.load(source)
