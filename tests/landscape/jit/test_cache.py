import errno
import os
import subprocess
import sys
from importlib import import_module

import pytest
from file_systems import refuse_locks

from branewalk.landscape.jit.cache import compiled

PROGRAM = """
import numpy as np
from branewalk.agents.td.rules import largest
from branewalk.landscape.jit.cache import compiled, load_generated

module = load_generated('@generated("int <- ints ints")\\ndef f(a, b):\\n    return most(a[0], b[0])')
arguments = np.array([3]), np.array([7])
values = np.array([1.0, module.f.ctypes(*(array.ctypes for array in arguments))])
function = compiled(largest, values)
print(int(function(values)), sum(function.stats.cache_hits.values()))
"""


# The function that is compiled takes a callee, and the callee a constant, from files outside the package.
OUTSIDE = {
    "constants.py": "STEP = 1",
    "callee.py": "import constants\nfrom branewalk.landscape.jit.decorators import inlined\n"
    "@inlined\ndef next_of(x):\n    return x + constants.STEP",
    "caller.py": "from callee import next_of\ndef f(x):\n    return 2 * next_of(x)",
}


def start(cache, program=PROGRAM, **variables):
    environment = os.environ | {"BRANEWALK_CACHE": str(cache)} | variables
    return subprocess.Popen(
        [sys.executable, "-c", program], env=environment, stdout=subprocess.PIPE, text=True
    )


def output(process):
    return process.communicate()[0].strip()


def test_two_processes_fill_one_cache_and_a_damaged_one_is_mended(tmp_path):
    assert sorted(map(output, [start(tmp_path), start(tmp_path)])) == ["7 0", "7 1"]
    for path in [path for path in tmp_path.rglob("*") if path.is_file()]:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert output(start(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "numba"))) == "7 0"
    [path] = tmp_path.rglob("*.nbc")
    code = path.read_bytes()
    path.write_bytes(code[:512] + bytes(512) + code[1024:])
    assert output(start(tmp_path)) == "7 0"


@pytest.mark.parametrize("number", [errno.ENOSYS, 524])
def test_a_file_system_without_locks_will_do(tmp_path, monkeypatch, number):
    refuse_locks(monkeypatch, number)
    monkeypatch.setenv("BRANEWALK_CACHE", str(tmp_path))
    assert compiled(lambda x: x + 1, 1)(1) == 2
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize(
    ("file", "old", "new"), [("constants.py", "1", "10"), ("callee.py", "x +", "9 + x +")]
)
def test_the_key_covers_callees_and_constants_anywhere(tmp_path, monkeypatch, file, old, new):
    def result(folder, files):
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
            monkeypatch.delitem(sys.modules, name.removesuffix(".py"), raising=False)
        monkeypatch.syspath_prepend(folder)
        return compiled(import_module("caller").f, 0)(0)

    monkeypatch.setenv("BRANEWALK_CACHE", str(tmp_path / "cache"))
    assert result(tmp_path / "a", OUTSIDE) == result(tmp_path / "b", OUTSIDE) == 2
    assert len(list((tmp_path / "cache").iterdir())) == 1
    assert result(tmp_path / "c", OUTSIDE | {file: OUTSIDE[file].replace(old, new)}) == 20
    assert len(list((tmp_path / "cache").iterdir())) == 2


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert output(start(tmp_path / "file" / "cache")) == "7 0"
