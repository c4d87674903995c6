import os
import subprocess
import sys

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


def start(cache):
    environment = os.environ | {"BRANEWALK_CACHE": str(cache)}
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM], env=environment, stdout=subprocess.PIPE, text=True
    )


def output(process):
    return process.communicate()[0].strip()


def test_two_processes_fill_one_cache_and_a_truncated_one_is_mended(tmp_path):
    assert sorted(map(output, [start(tmp_path), start(tmp_path)])) == ["7 0", "7 1"]
    for path in [path for path in tmp_path.rglob("*") if path.is_file()]:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert output(start(tmp_path)) == "7 0"


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert output(start(tmp_path / "file" / "cache")) == "7 0"
