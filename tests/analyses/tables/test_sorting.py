import random
from fractions import Fraction

import pandas as pd
import pytest

from branewalk import InputError
from branewalk.analyses.tables import cells
from branewalk.analyses.tables.cells import PagedTable
from branewalk.analyses.tables.exports import paged, select
from branewalk.analyses.tables.vacua import exact_column


def column(table, name, **options):
    chosen = select(table, options.get("where"), [name], options.get("limit"), options["sort"])
    return [row[name] for row in chosen.rows()]


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("x", [3, 1, 4, 0, 5, 2]),
        ("-x", [0, 1, 4, 3, 5, 2]),
        ("x desc, -n", [0, 4, 1, 3, 5, 2]),
        (["q[0]", "-n"], [5, 4, 3, 2, 1, 0]),
        ("-q", [5, 4, 3, 2, 1, 0]),
    ],
)
def test_numbers_come_before_text_and_blanks_last_and_ties_keep_their_order(sort, expected):
    x = exact_column([2**70 + 1, 2**70, None, Fraction(-1, 3), 2**70, "text"])
    table = paged(pd.DataFrame({"n": range(6), "x": x, "q_0": 0, "q_1": range(6)}))
    assert column(table, "n", sort=sort) == expected


def test_many_pages_sort_as_one_list_does(monkeypatch):
    monkeypatch.setattr(cells, "_MOST_ROWS_PER_PAGE", 16)
    draw = random.Random(1)
    rows = [(n, draw.randint(-9, 9), Fraction(draw.randint(-99, 99), 7)) for n in range(100)]
    table = paged(pd.DataFrame(rows, columns=["n", "a", "b"]))
    expected = [n for n, a, b in sorted(rows, key=lambda row: (abs(row[1]), -row[2])) if a != 0]
    assert column(table, "n", sort="abs(a),-b", where="a != 0") == expected
    assert column(table, "n", sort=["|a|", "-b"], where="a != 0", limit=20) == expected[:20]
    assert column(table, "n", sort="a", where="a > 9") == []


def test_rows_of_different_landscapes_stay_exact():
    pages = [pd.DataFrame({"x": [3, 1], "y": [2**60 + 1, 5]}), pd.DataFrame({"x": [2]})]
    assert column(PagedTable(["x", "y"], lambda: iter(pages)), "y", sort="x") == [5, None, 2**60 + 1]


def test_an_unknown_key_is_refused_before_any_row_is_read():
    with pytest.raises(InputError, match="Did you mean 'higgs'"):
        select(PagedTable(["higgs"], None), None, None, None, ["-higs"])
