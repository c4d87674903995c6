import os
import subprocess
import sys

import pytest
from landscape_files import EXAMPLES

import branewalk
from branewalk.landscape.identity.text import Identity, fingerprints

SOURCE = """
import dataclasses, functools, re, numpy, sympy, branewalk
LIMIT = 3
BANNED = {"a", "b", "c"}
WEIGHTS = numpy.array([1, 2])
PATTERN = re.compile("one")

@dataclasses.dataclass
class Rule:
    step: int
    def allows(self, x):
        return x % self.step == 0

@functools.cache
def depth(x):
    return 0 if x <= 0 else 1 + depth(x - 1)

def build(n=5):
    landscape = branewalk.Landscape("mine")
    x, y = landscape.coordinate("x", 0, 9), landscape.coordinate("y", 0, 9)
    landscape.consistency("sum", x + y <= 11)
    rule, captured = Rule(2), 17

    def judge(point, slack=4):
        names = [name for name in "abd" if name in BANNED and not PATTERN.match(name)]
        least = LIMIT + captured * WEIGHTS[0] * len(names)
        return rule.allows(point["x"]) and depth(point["y"]) + slack > least

    landscape.target("judged", judge)
    landscape.observable("twice", lambda point: 22 * point["x"])
    # more
    return landscape
"""


def digest(folder, source=SOURCE, **parameters):
    (folder / "mine.py").write_text(source)
    return Identity(branewalk.load(f"{folder}/mine.py:build", **parameters)).digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<= 11", "<= 12"),
        ('"y", 0, 9', '"y", 0, 8'),
        ("LIMIT = 3", "LIMIT = 4"),
        ('"b", "c"', '"b", "d"'),
        ("[1, 2]", "[2, 2]"),
        ('"one"', '"two"'),
        ("step == 0", "step == 1"),
        ("Rule(2)", "Rule(3)"),
        ("1 + depth", "2 + depth"),
        (", 17", ", 18"),
        ("slack=4", "slack=5"),
        ("22 *", "23 *"),
        ("# more", "landscape.move(branewalk.Step(x))"),
        ("# more", "landscape.start_at([1, 1])"),
    ],
)
def test_any_change_of_meaning_is_another_landscape(tmp_path, old, new):
    assert digest(tmp_path) != digest(tmp_path, SOURCE.replace(old, new))


def test_parameters_and_symmetries_count_but_comments_do_not(tmp_path):
    plain = digest(tmp_path)
    assert plain == digest(tmp_path, "# A note.\n\n" + SOURCE.replace("slack=4):", "slack=4):  # why\n"))
    assert plain != digest(tmp_path, n=6)
    landscape = branewalk.load(EXAMPLES / "chiral-u1.toml")
    before = Identity(landscape).text
    landscape.symmetry("flip", {x: -x for x in landscape.coordinates})
    assert Identity(landscape).text != before


def test_identity_is_the_same_in_another_process(tmp_path):
    script = (
        "import sys, branewalk; from branewalk.landscape.identity.text import Identity\n"
        "for name in sys.argv[1:]: print(Identity(branewalk.load(name)).digest)"
    )
    expected = [digest(tmp_path), Identity(branewalk.load("brane-numbers")).digest]
    command = [sys.executable, "-c", script, "mine.py:build", "brane-numbers"]
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    printed = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
    )
    assert printed.stdout.split() == expected


def test_a_built_in_changes_with_its_model_and_not_with_use(monkeypatch):
    landscape = branewalk.load("brane-numbers")
    before = Identity(landscape).digest
    landscape.explain([0] * len(landscape.coordinates))
    assert Identity(landscape).digest == before
    real = fingerprints._source_digest
    monkeypatch.setattr(
        fingerprints, "_source_digest", lambda path: real(path) + "!" * (path.name == "bundles")
    )
    assert Identity(landscape).digest == before
    monkeypatch.setattr(fingerprints, "_source_digest", lambda path: real(path) + "!" * (path.name == "d6"))
    assert Identity(landscape).digest != before
