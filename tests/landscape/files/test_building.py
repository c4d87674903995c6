from fractions import Fraction

import numpy as np
import pytest
from landscape_files import EXAMPLES, exits_on_grid, from_toml

import branewalk
from branewalk import Assign, InputError, Redraw, Shift, Step, Transfer

XY = "[coordinates]\nx = [-2, 2]\ny = { range = [-2, 2] }\n"
EVERYTHING = """
name = "everything"
description = "Each section once"
notes = "Only a test."

[parameters]
size = 3

[coordinates]
n = { range = ["-reach", "reach"], shape = ["size"] }
l = { range = [-2, 2], shape = "size" }

[definitions]
total = "sum(area)"
area = "[n[i] * l[i] for i in range(size)]"
reach = "size - 1"
stacks = "zip(n, l)"

[boundaries]
coprime = "all(gcd(stack) == 1 for stack in stacks)"

[consistency]
tadpole = { condition = "total == 2", guide = "total <= 2" }

[target]
mixed = ["min(area) < 0", "max(area) > 0"]

[implied]
even = "total % 2 == 0"

[observables]
area = "area"
twice = "2 * total"
large = "twice > 3"

[blocks]
stack = "stacks"

[interchangeable]
stacks = "stacks"

[symmetries]
flip = { for = "i in range(size)", "stacks[i]" = "-stacks[i]" }

[moves]
step = { step = "n" }
transfer = { transfer = "l" }
redraw = { for = "stack in stacks", redraw = "stack" }
up = { shift = { "n[0]" = 1, l_0 = "-size" } }
shear = { assign = { n_0 = "n[0] + l[0]" } }

[start]
n = [1, 1, 1]
l = "[0] * size"

[episodes]
exit_reward = 2.5
pitfall_ends = true
slips = { up = { up = 0.75, shear = 0.25 } }
"""


def test_every_section_reaches_the_landscape():
    landscape = from_toml(EVERYTHING)
    n, l = landscape.symbols["n"], landscape.symbols["l"]
    assert (landscape.name, landscape.notes, landscape.parameters) == (
        "everything",
        ["Only a test."],
        {"size": 3},
    )
    assert landscape.ranges == [(-2, 2)] * 6
    assert landscape.blocks == [(0, 3), (1, 4), (2, 5)]
    assert landscape.families == [tuple(landscape.blocks)]
    assert landscape.symmetries[1]((1, 2, 3, 4, 5, 6)) == (1, -2, 3, 4, -5, 6)
    assert [type(move) for move in landscape.moves] == [Step, Transfer, Redraw, Redraw, Redraw, Shift, Assign]
    assert landscape.moves[-2:] == [Shift({n[0]: 1, l[0]: -3}, "up"), Assign({n[0]: n[0] + l[0]}, "shear")]
    assert landscape.start == (1, 1, 1, 0, 0, 0)
    assert landscape.episodes == branewalk.Episodes(
        exit_reward=2.5, pitfall_ends=True, slips={"up": {"up": 0.75, "shear": 0.25}}
    )
    assert [condition.guide is not None for condition in landscape.conditions] == [False, True, False]
    assert list(landscape.implications) == ["even"]
    explanation = landscape.explain({"n": [2, 1, 1], "l": [1, 1, -1]})
    assert explanation.kind == "exit"
    assert explanation.observables == {"area_0": 2, "area_1": 1, "area_2": -1, "twice": 4, "large": 1}


def test_only_coordinates_are_required():
    landscape = from_toml(XY)
    assert (landscape.name, len(exits_on_grid(landscape))) == ("mine", 25)


def test_a_long_chain_of_definitions_in_reverse_order():
    chain = "".join(f'd{i} = "d{i - 1} + x"\n' for i in range(1500, 0, -1))
    landscape = from_toml(f'{XY}[definitions]\n{chain}d0 = "y"\n[target]\nt = "d1500 == 1501"')
    assert exits_on_grid(landscape) == {(1, 1)}


def test_a_condition_that_the_parameters_decide():
    text = f"[parameters]\nmode = 'free'\n{XY}[target]\nt = \"mode == 'free'\""
    assert len(exits_on_grid(from_toml(text))) == 25
    assert not exits_on_grid(from_toml(text, mode="other"))


def test_parameters_are_replaced_by_exact_values():
    text = f'[parameters]\nw = [1, 1]\nc = "1/2"\n{XY}[target]\nt = "(w[0]*x + w[1]*y) / 6 == c"'
    assert exits_on_grid(from_toml(text)) == {(1, 2), (2, 1)}
    landscape = from_toml(text, w=np.array([1, 3]), c=Fraction(4, 3))
    assert exits_on_grid(landscape) == {(2, 2)}
    assert landscape.parameters == {"w": [1, 3], "c": "4/3"}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"qmx": 3}, "Did you mean 'qmax'"),
        ({"qmax": "many"}, "must be a number"),
        ({"qmax": [3]}, "must be a number"),
        ({"qmax": True}, "must be a number"),
        ({"qmax": 2.5}, "whole number"),
        ({"qmax": -1}, r"\[coordinates\] q: .*empty"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(InputError, match=message):
        branewalk.load(EXAMPLES / "chiral-u1.toml", **parameters)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no coordinates"),
        (XY + "[targets]\nt = 'x > 0'", "Did you mean 'target'"),
        ("target = 'x > 0'\n" + XY, r"write a line \[target\]"),
        (XY + "[target]\nt = x > 0", "line 5.*goes in quotes"),
        (XY + "τ = [0, 1]", "Greek letter goes in quotes"),
        (XY + "z = { rang = [0, 1] }", r"\[coordinates\] z: .*Did you mean 'range'"),
        (XY + "z = [3, 1]", "empty"),
        (XY + "z = [0, 1.5]", "whole number"),
        (XY + "z = [0, 1, 2]", "lowest and its highest"),
        (XY + "z = [0, 'x']", r"cannot depend on x.*\[boundaries\]"),
        (XY + "z = { range = [0, 1], shape = [1000, 1000] }", "limit"),
        (XY + "'a b' = [0, 1]", "a name is"),
        ("[parameters]\nx = 1\n" + XY, r"already used under \[parameters\]"),
        (XY + "[definitions]\na = 'b + 1'\nb = 'c'\nc = 'a * x'", "circular: a uses b uses c uses a"),
        (XY + "[definitions]\na = 'z'", r"\[definitions\] a: .*unknown name 'z'"),
        (XY + "[definitions]\nd0 = 'x'\n" + "".join(f"d{i + 1} = 'd{i}**2'\n" for i in range(40)), "degree"),
        (XY + "[target]\nt = { guide = 'x > 0' }", "needs its `condition`"),
        (XY + "[observables]\nx = 'y'", "already has a column"),
        (XY + "[blocks]\nb = '[x, y + 1]'", "not a coordinate"),
        (XY + "[symmetries]\ns = { x = '2 * x' }", "plus or minus one coordinate"),
        (XY + "[moves]\nm = { jump = 'x' }", "unknown key 'jump'"),
        (XY + "[moves]\nm = { shift = { x = 'y' } }", "not depend on a coordinate"),
        (XY + "[start]\nx = 0", r"\[start\]: the point lacks y"),
        (XY + "[episodes]\ndiscount = 2", "from 0 to 1"),
        (XY + "[episodes]\nexit_rewards = 2", "Did you mean 'exit_reward'"),
        (XY + "[moves]\nm = { step = 'x' }\n[episodes.slips]\n'x+1' = { 'x-1' = 0.5 }", "add up to 1"),
        (XY + "[episodes.slips]\nup = { up = 1 }", "unknown move 'up'"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_fault_in_the_file_is_named(text, message):
    with pytest.raises(InputError, match=rf"mine\.toml: .*{message}"):
        from_toml(text)


def test_a_false_symmetry_is_refused():
    with pytest.raises(InputError, match="'swap' is false"):
        from_toml(XY + "[target]\nt = 'x < y'\n[symmetries]\nswap = { x = 'y', y = 'x' }")


def test_a_file_saved_on_windows(tmp_path):
    path = tmp_path / "MINE.TOML"
    path.write_bytes((XY + '[target]\nt = """x ==\n 2 * y"""').replace("\n", "\r\n").encode("utf-8-sig"))
    assert exits_on_grid(branewalk.load(path)) == {(-2, -1), (0, 0), (2, 1)}
    path.write_text(XY, encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        branewalk.load(path)
