import random
from contextlib import closing
from itertools import combinations_with_replacement

import pytest
from landscape_files import exits_on_grid, from_toml
from random_formulas import HEADER, formula

from branewalk import InputError
from branewalk.landscape.cpsat.solving import Solutions


def solutions_of(landscape):
    points = []
    with closing(Solutions(landscape)) as solutions:
        while not solutions.ended:
            points += map(tuple, solutions.take(patient=True))
        assert solutions.were_all
    assert not solutions.were_all, "a solver that was told to stop proves nothing"
    return sorted(points)


def test_the_solutions_of_random_conditions_are_their_exits_once_each():
    generator, telling = random.Random(1), 0
    for trial in range(100):
        text = formula(generator, "c", 1 + trial % 3)
        try:
            landscape = from_toml(f'{HEADER}[target]\nt = "{text}"')
        except InputError:
            continue
        exits = exits_on_grid(landscape)
        assert solutions_of(landscape) == sorted(exits), text
        telling += 0 < len(exits) < landscape.size
    assert telling > 60


@pytest.mark.parametrize(
    "text",
    ["gcd(x, y) == 1", "gcd(x, y) == 6", "gcd(x, y) + x <= 3", "(x**3 + y) % 7 == 0", "x**3 // y == -40"],
)
def test_divisibility_over_wider_ranges(text):
    landscape = from_toml(f'[coordinates]\nx = [-30, 25]\ny = [-12, 18]\n[target]\nt = "{text}"')
    assert solutions_of(landscape) == sorted(exits_on_grid(landscape)) != []


def test_what_cannot_be_translated_is_left_out():
    text = '[coordinates]\nx = [5000, 5005]\ny = [5000, 5005]\n[target]\na = "x < y"\nb = "gcd(x, y) == 2"'
    assert solutions_of(from_toml(text)) == [(x, y) for x in range(5000, 5006) for y in range(x + 1, 5006)]


def test_twelve_interchangeable_blocks_come_in_one_order():
    landscape = from_toml("""
        [coordinates]
        k = { range = [0, 1], shape = [12, 2] }
        [interchangeable]
        rows = "k"
    """)
    rows = combinations_with_replacement([(0, 0), (0, 1), (1, 0), (1, 1)], 12)
    assert solutions_of(landscape) == sorted(sum(each, ()) for each in rows)


def test_a_small_group_leaves_the_first_point_of_each_class():
    landscape = from_toml("""
        [coordinates]
        q = { range = [0, 3], shape = [3] }
        [symmetries]
        cycle = { q = "[q[1], q[2], q[0]]" }
        mirror = { q_0 = "3 - q[1]", q_1 = "3 - q[0]", q_2 = "3 - q[2]" }
    """)
    first = set()
    for point in exits_on_grid(landscape):
        orbit = [point]
        for member in orbit:
            orbit += {symmetry(member) for symmetry in landscape.generators} - set(orbit)
        first.add(min(orbit))
    assert solutions_of(landscape) == sorted(first)
