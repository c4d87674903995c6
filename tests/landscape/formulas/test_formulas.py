import pickle
import random
import re
from fractions import Fraction

import cloudpickle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from landscape_files import exits_on_grid, from_toml, grid
from random_formulas import HEADER, formula, in_python

from branewalk import InputError


def observing(text):
    return from_toml(f"{HEADER}[observables]\nvalue = '''{text}'''")


def value_at(landscape, point):
    return landscape.exact.observe(landscape.exact.values(point))[0]


def test_random_formulas_agree_with_python_on_fractions():
    generator, compared, undefined = random.Random(0), 0, 0
    for trial in range(400):
        text = formula(generator, "nc"[trial % 2], 2 + trial % 3)
        try:
            landscape = observing(text)
        except InputError as error:
            assert re.search("division by zero|outside a list|degree|gcd takes", str(error)), text  # noqa: PT017
            continue
        expected = in_python(text)
        for point in generator.sample(list(grid(landscape)), 30):
            assert value_at(landscape, point) == expected(point), (text, point)
            compared += 1
            undefined += expected(point) is None
    assert compared > 10_000
    assert 0.1 < undefined / compared < 0.7


@pytest.mark.parametrize(
    "text",
    [
        *("0 * (x / y)", "d - d", "d ** 0", "(x % y) * 0", "x / y - x / y == 0", "abs(d) >= 0", "[d, 1][1]"),
        *("y == 0 or d - d == 0", "y != 0 and 0 * d == 0", "(d * 0 if y else 7) + 1", "x ** y * x ** -y"),
        *("any(i == 0 or 1 / i > 0 for i in q)", "any([y == 0, d > 0])", "([d] if y else [0])[0]", "y / y"),
        *("sum(1 / i for i in q if i)", "max(i for i in q if i > x)", "2 * gcd(d, 2) != 1", "P[x - y]"),
        *("sum(q[i + 1] for i in range(3) if q[i] > 0 and i < 2)", "(2 * (x % 3)) % 3", "x // -2 + x % -2"),
    ],
)
def test_poles_and_short_circuits_are_pythons_also_on_a_worker(text):
    landscape, expected = observing(text), in_python(text)
    for copy in (landscape, pickle.loads(cloudpickle.dumps(landscape))):
        assert [value_at(copy, point) for point in grid(copy)] == list(map(expected, grid(copy)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(i > 0 for i in q)", 2),
        ("sum(a * b for a, b in zip(q, P))", 3),
        ("sum(i * a for i, a in enumerate(q))", 1),
        ("sum(a * b for a, b in combinations(q, 2))", -1),
        ("[[1, 2], [3, 4]][q[0], 0] + sum([[1, 2], [3, 4]][:, 1])", 9),
        ("gcd(*P, x) + q_1 + sign(-x) + len(q + [0] * 2)", 4),
        ("x·y − 1/3 ≤ 2 × x", 1),
        ("x  # a comment\n + 1/2", Fraction(5, 2)),
    ],
)
def test_conveniences(text, expected):
    assert value_at(observing(text), (2, 1, 1, -1, 1)) == expected


def test_a_very_long_sum():
    text = " + ".join(f"{i}*-x - {i} // 7 - (-y + 3)" for i in range(3500))
    expected = sum(-2 * i - i // 7 - 2 for i in range(3500))
    assert value_at(observing(f"-1 + {text} if x > 0 else 0"), (2, 1, 0, 0, 0)) == expected - 1


@pytest.mark.parametrize("name", ["N", "S", "E", "I", "Q", "gamma", "lambda", "sum", "v", "τ", "ϕ", "ℓ"])
def test_names_are_the_users_own(name):
    landscape = from_toml(f'[coordinates]\n"{name}" = [-3, 3]\n[target]\nt = "sum([{name}]) ** 2 == 4"')
    assert landscape.coordinate_names == [name]
    assert exits_on_grid(landscape) == {(-2,), (2,)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x^2 == 4", r"column 1: write \*\* for a power"),
        ("x + y = 4", "column 7: write == for an equation"),
        ("x =< 4", "write <= or >="),
        ("2x == 4", r"write \* for a product"),
        ("x > 0 && y > 0", "write `and`"),
        ("x < 1e99999", "column 5: .*limit of 4,000 digits"),
        ("x / (1 - 1) > 0", "division by zero"),
        ("positiv", "Did you mean 'positive'"),
        ("x if True else nowhere", "unknown name 'nowhere'"),
        ("Abs(x) > 0", "Did you mean 'abs'"),
        ("q[3] > 0", "outside a list of 3"),
        ("q > 0", "not a list"),
        ("sum(i for i in range(x)) > 0", "cannot depend on a coordinate"),
        ("(x + 1 > 0", "brackets"),
        ("x + y", "not a condition"),
        ("x > log(0)", "no real logarithm"),
        ("x > 0 and\n y ^ 2 > 0", "line 2, column 2"),
        ("", "empty"),
        ("9**9**9 > x", "digits"),
        ("x ** 65 > 0", "limit of 64"),
        ("(x ** 60) ** 60 > 0", "degree"),
        ("-" * 60 + "x > 0", "nested"),
        ("(" * 500 + "x" + ")" * 500, "nested"),
        ("sum(x for i in range(10**30)) > 0", "terms"),
        ("sum(x for i in range(1000) for j in range(1000)) > 0", "terms"),
        ("len(combinations(range(100), 50)) > 0", "terms"),
        ("len([0] * 10**12) > 0", "terms"),
    ],
    ids=lambda text: text[:20],
)
def test_an_error_names_the_file_the_key_and_the_fix(text, message):
    with pytest.raises(InputError, match=rf"mine\.toml: \[target\] wanted: .*{message}"):
        from_toml(f"{HEADER}[target]\nwanted = '''{text}'''")


@pytest.mark.parametrize(
    "text",
    [
        'open("{path}", "w")',
        '__import__("pathlib").Path("{path}").touch()',
        'abs("open(\\"{path}\\", \\"w\\")")',
        'x + "open(\\"{path}\\", \\"w\\")"',
        '(lambda: open("{path}", "w"))()',
        'f"{{open(chr(97))}}"',
        "x.__class__",
        "(y := 1)",
    ],
)
def test_a_formula_runs_no_code(text, tmp_path):
    with pytest.raises(InputError):
        observing(text.format(path=tmp_path / "made") + " ")
    assert not list(tmp_path.iterdir())


_TOKENS = [
    *"x y q P d 0 1 -1 ( ) ( ) [ ] [ ] , : * ** / % + - == < in not and if else for i".split(),  # noqa: SIM905
    *('"a"', "sum(", "max(", "range(", "zip(", "gcd(", "len(", "all(", "q)", "default=", "for i in q"),
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(_TOKENS), max_size=7))
def test_any_text_gives_a_value_or_an_input_error(tokens):
    try:
        landscape = observing(" ".join(tokens) + " ")
    except InputError:
        return
    assert all(
        value is None or isinstance(value, (int, Fraction))
        for value in landscape.exact.observe(landscape.exact.values((1, 2, 0, 1, -1)))
    )
