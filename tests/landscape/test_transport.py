"""A landscape's own code stays its own, in this process and in another."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import sympy
from landscape_files import exits_on_grid

import branewalk
from branewalk.landscape.transport import from_bytes, to_bytes

BUILD = """
import branewalk
def build():
    landscape = branewalk.Landscape("mine")
    landscape.coordinate("x", 1, 6)
    landscape.target("good", lambda point: good(point["x"]))
    return landscape
"""
LAYOUTS = {
    "at the top": {"l.py": "from helper import good", "helper.py": "RULE"},
    "lazy": {
        "l.py": "def good(x):\n    from pk.rule import good\n    return good(x)",
        "pk/__init__.py": "",
        "pk/rule.py": "from .deep import good",
        "pk/deep.py": "RULE",
    },
    "bare folder": {"l.py": "import pk.rule\ngood = lambda x: pk.rule.good(x)", "pk/rule.py": "RULE"},
    "circular": {
        "l.py": "import helper\ngood = lambda x: helper.other.good(x)",
        "helper.py": "import other",
        "other.py": "import helper\nRULE",
    },
    "set, then imported lazily": {
        "l.py": "import helper\nRULE\nhelper.rule = good\ndef good(x):\n  from helper import rule\n  return rule(x)",
        "helper.py": "rule = None",
    },
    "added to the path": {
        "l.py": "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\nfrom helper import good",
        "lib/helper.py": "RULE",
    },
    "computed name": {
        "l.py": "import importlib\ngood = importlib.import_module('helper').good",
        "helper.py": "import functools\n@functools.cache\nRULE",
    },
}
EVEN, ODD = {(2,), (4,), (6,)}, {(1,), (3,), (5,)}


def written(folder, layout, remainder):
    for name, text in LAYOUTS[layout].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        rule = f"def good(x):\n    return x % 2 == {remainder}"
        (folder / name).write_text(text.replace("RULE", rule) + BUILD * (name == "l.py"))
    return f"{folder}/l.py:build"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_landscapes_keep_their_own_neighbours_and_leave_no_trace(tmp_path, layout):
    before = sys.path[:], sys.meta_path[:]
    a, b = (branewalk.load(written(tmp_path / str(n), layout, n)) for n in (0, 1))
    assert [exits_on_grid(each) for each in (a, b, a)] == [EVEN, ODD, EVEN]
    assert (sys.path, sys.meta_path) == before
    assert not {"helper", "other", "pk", "pk.rule"} & sys.modules.keys()


def test_a_module_that_the_user_imported_is_shared_only_if_it_is_the_same_file(tmp_path, monkeypatch):
    a, b = (written(tmp_path / str(n), "at the top", n) for n in (0, 1))
    monkeypatch.syspath_prepend(tmp_path / "0")
    helper = __import__("helper")
    helper.good = lambda x: x == 1
    try:
        assert exits_on_grid(branewalk.load(b)) == ODD
        assert exits_on_grid(branewalk.load(a)) == {(1,)}
    finally:
        assert sys.modules.pop("helper") is helper


def test_a_worker_needs_no_files_and_its_own_pickles_need_no_branewalk(tmp_path, monkeypatch):
    sources = [written(tmp_path / f"{i}{n}", layout, n) for i, layout in enumerate(LAYOUTS) for n in (0, 1)]
    (tmp_path / "imported_plainly.py").write_text(f"def good(x):\n    return x > 5{BUILD}")
    monkeypatch.syspath_prepend(tmp_path)
    sent = pickle.dumps([*map(branewalk.load, sources), __import__("imported_plainly").build()])
    del sys.modules["imported_plainly"]
    for file in tmp_path.rglob("*.py"):
        file.unlink()
    script = """
import copyreg, gc, pickle, sys, warnings, cloudpickle, numba, pandas, sympy
def state():
    return (sys.path[:], dict(copyreg.dispatch_table), gc.get_threshold(), sys.getrecursionlimit(),
            cloudpickle.list_registry_pickle_by_value(), numba.config.CACHE_DIR, warnings.filters[:])
before = state()
import branewalk
for each in map(branewalk.load, pickle.load(sys.stdin.buffer)):
    print(*(x for x in range(1, 7) if each.exact.kind([x]) == "exit"), sep="")
assert state() == before
assert b"branewalk" not in pickle.dumps(sympy.Symbol("x") ** 2)
"""
    worker = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True)
    assert worker.stdout.split() == [b"246", b"135"] * len(LAYOUTS) + [b"6"], worker.stderr
    assert worker.returncode == 0, worker.stderr


def test_formulas_arrive_as_they_were_written():
    landscape = branewalk.load("line-bundles", cicy=7862, order=4)
    arrived = from_bytes(to_bytes(landscape))

    def trees(each):
        formulas = [*each.definitions.values(), *(c.formula for c in each.conditions if not c.function)]
        return [[(type(x), len(x.args)) for x in sympy.preorder_traversal(y)] for y in formulas], formulas

    assert trees(arrived) == trees(landscape)


def test_bytes_from_another_version_of_python_are_refused():
    with pytest.raises(branewalk.InputError, match=r"Python 3\.2,"):
        from_bytes(b"3.2\n")


@pytest.mark.slow
def test_a_campaigns_workers_keep_the_neighbours_apart(tmp_path):
    sources = [written(tmp_path / f"{x}{n}", x, n) for x in ("at the top", "lazy") for n in (0, 1)]
    for source in sources:
        file = Path(source.removesuffix(":build"))
        file.write_text(file.read_text().replace('"mine"', repr(file.parent.name)))
    landscapes = [{"landscape": source} for source in sources]
    done = branewalk.campaign(store=tmp_path / "s.db", landscapes=landscapes, steps=1000, workers=1)
    found = [{(x,) for x in done.store.vacua(landscape=number).x} for number in (1, 2, 3, 4)]
    assert found == [EVEN, ODD, EVEN, ODD]


@pytest.mark.slow
def test_a_campaign_finds_what_a_search_finds(tmp_path):
    parameters, budget = {"cicy": 7862, "order": 4}, {"steps": 500_000, "workers": 1}
    landscapes = [{"landscape": "line-bundles", "parameters": parameters}]
    done = branewalk.campaign(store=tmp_path / "s.db", landscapes=landscapes, agents=["metropolis"], **budget)
    direct = branewalk.search(branewalk.load("line-bundles", **parameters), "metropolis", **budget)
    assert set(done.store.vacua().bundles) == set(direct.vacua.bundles) != set()
