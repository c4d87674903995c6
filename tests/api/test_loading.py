import subprocess
import sys

import cloudpickle
import pytest
from landscape_files import EXAMPLES, exits_on_grid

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
    yield tmp_path / "mine.py"
    sys.modules.pop("neighbouring_module", None)


def test_a_python_file_gives_a_landscape_or_its_builder(file):
    path_before = list(sys.path)
    assert exits_on_grid(branewalk.load(f"{file}:ready")) == {(0,), (1,), (4,), (9,)}
    built = branewalk.load(f"{file}:build", low=2, top=16)
    assert exits_on_grid(built) == {(4,), (9,), (16,)}
    assert built.parameters == {"low": 2, "top": 16}
    assert branewalk.load(built) is built
    assert sys.path == path_before


def test_a_worker_needs_no_files(file):
    pickled = cloudpickle.dumps(
        [branewalk.load(f"{file}:ready"), branewalk.load(EXAMPLES / "rigid-flux.toml")]
    )
    for source in file.parent.glob("*.py"):
        source.unlink()
    script = (
        "import pickle, sys; a, b = pickle.load(sys.stdin.buffer);"
        "print(a.exact.kind([4]), a.exact.kind([5]), b.exact.kind([4, 1, 3]))"
    )
    worker = subprocess.run([sys.executable, "-c", script], input=pickled, capture_output=True, check=True)
    assert worker.stdout.split() == [b"exit", b"consistent", b"pitfall"]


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
