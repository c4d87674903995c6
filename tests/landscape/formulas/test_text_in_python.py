"""Python's methods take the files' language, with its own functions, matrices and ranges."""

import copy
import random
from fractions import Fraction

import pytest
import sympy
from landscape_files import EXAMPLES, exits_on_grid, from_toml

import branewalk
from branewalk import InputError
from branewalk.landscape.identity.text import statement_lines

FILE = """
name = "same"
[parameters]
top = [2, 2, 3]
[coordinates]
q = { range = ["-top", "top"] }
[definitions]
"odd(x)" = "x % 2 == 1"
size = "q @ q"
[boundaries]
wall = "size > 0"
[consistency]
one = { condition = "sum(odd(x) for x in q) == 1", guide = "odd(size)" }
[implied]
small = "size <= 17"
[observables]
squares = "[x * x for x in q]"
[minimize]
least = "size + sum(squares)"
[blocks]
pair = "q[:2]"
[interchangeable]
pair = "q[:2]"
[symmetries]
sign = { q = "-q" }
[moves]
transfer = { transfer = "q" }
s = { shift = { "q[0]" = "top[0]" } }
a = { assign = { "q[:2]" = "[q[1], q[2]]" } }
"""


def test_every_method_takes_the_text_of_a_file():
    landscape = branewalk.Landscape("same", {"top": [2, 2, 3]})
    landscape.coordinate("q", "-top", "top")
    landscape.define("odd(x)", "x % 2 == 1")
    landscape.define("size", "q @ q")
    landscape.boundary("wall", "size > 0")
    landscape.consistency("one", "sum(odd(x) for x in q) == 1", guide="odd(size)")
    landscape.implied("small", "size <= 17")
    landscape.observable("squares", "[x * x for x in q]")
    landscape.minimize("least", "size + sum(squares)")
    landscape.block("q[:2]")
    landscape.interchangeable("q[:2]")
    landscape.symmetry("sign", {"q": "-q"})
    landscape.move(branewalk.Transfer("q"), branewalk.Shift({"q[0]": "top[0]"}, "s"))
    landscape.move(branewalk.Assign({"q[:2]": "[q[1], q[2]]"}, "a"))
    assert landscape.ranges == [(-2, 2), (-2, 2), (-3, 3)]
    assert statement_lines(landscape) == statement_lines(from_toml(FILE))


def test_a_cut_sees_all_that_a_file_defined_and_leaves_a_copy_alone():
    landscape = from_toml(FILE)
    before = copy.copy(landscape)
    landscape.target("cut", ["odd(q[2])", "squares[2] > top[2]"])
    assert exits_on_grid(landscape) == {q for q in exits_on_grid(before) if abs(q[2]) == 3} != set()
    assert exits_on_grid(before) == exits_on_grid(from_toml(FILE))


def test_text_knows_that_a_sympy_definition_can_be_undefined():
    landscape = branewalk.Landscape("pole")
    landscape.define("r", branewalk.divide(1, landscape.coordinate("x", 0, 1)))
    landscape.target("t", "r - r == 0")
    assert exits_on_grid(landscape) == {(1,)}


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_matrices_agree_with_sympys(size):
    landscape = branewalk.Landscape("matrices", {"C": (sympy.eye(size) + sympy.ones(size) / 3).tolist()})
    landscape.coordinate("A", -1, 1, (size, size))
    landscape.coordinate("b", -3, 3, size)
    for name, text in {
        "d": "det(A) + det(C)",
        "x": "solve(A, b)",
        "y": "b @ inverse(C) @ b",
        "z": "trace(A @ transpose(A) @ C)",
    }.items():
        landscape.observable(name, text)
    draw, C = random.Random(size), sympy.Matrix(landscape.parameters["C"])
    for trial in range(12):
        A = sympy.Matrix(size, size, lambda i, j: draw.randint(-1, 1)) * min(trial, 1)
        b = sympy.Matrix(size, 1, lambda i, j: draw.randint(-3, 3))
        x = list(A.solve(b)) if A.det() else [None] * size
        expected = [A.det() + C.det(), *x, (b.T * C.inv() * b)[0], (A * A.T * C).trace()]
        found = landscape.explain([*A, *b]).observables.values()
        assert list(found) == [None if y is None else Fraction(y.p, y.q) for y in expected]


def test_lcm_is_pythons():
    text = "[coordinates]\nx = [-6, 6]\ny = [0, 6]\n[target]\nt = 'lcm(x, y, 2) in [0, 12]'"
    assert exits_on_grid(from_toml(text)) == {
        (x, y) for x in range(-6, 7) for y in range(7) if sympy.ilcm(abs(x), y, 2) in (0, 12)
    }


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("z = { range = [[0, 3], [1, 5]] }", "low = "),
        ("z = { low = [0, 1], high = 5, shape = [3] }", r"shape \[3\]"),
        ("z = { low = [0, 9], high = 5 }", "empty"),
        ("[definitions]\n'f(a)' = 'f(a - 1)'", "circular"),
        ("[definitions]\nf(a) = 'a'", "goes in quotes"),
        ("[definitions]\n'sum(a)' = 'a'", "of the language"),
        ("[definitions]\n'f(a)' = 'a + b'", "unknown name 'b'"),
        ("[definitions]\n'f(a)' = 'a'\nd = 'f(1, 2)'", r"f\(a\) is given 2"),
        ("[definitions]\n'f(a)' = 'a[5]'\nd = 'f(q)'", "in f, column 1: index 5"),
        ("[definitions]\nd = 'q @ [1, 2, 3]'", "2 entries meet 3"),
        ("[definitions]\nd = 'det([q])'", "square"),
        ("[definitions]\nd = 'solve([[1, 2], [2, 4]], q)'", "singular"),
        ("[definitions]\nd = '[q, q] @ q'\ne = 'd + q'", "joins lists"),
        ("[latex]\nq = '\\input{x}'", "plain LaTeX"),
    ],
)
def test_a_mistake_is_named(lines, message):
    with pytest.raises(InputError, match=message):
        from_toml(f"[coordinates]\nq = {{ low = 0, high = [1, 2] }}\n{lines}")


def test_a_column_from_a_function_is_for_functions_and_not_for_formulas():
    landscape = branewalk.load(EXAMPLES / "rigid-flux.toml")
    landscape.observable("size", lambda point: 1)
    with pytest.raises(InputError, match="--where"):
        landscape.target("cut", "size > 1")
    landscape.target("cut", lambda point: point["size"] < point["a1"])
    assert {point[0] for point in exits_on_grid(landscape)} == set(range(2, landscape.ranges[0][1] + 1))
