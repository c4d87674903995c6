import csv
import json
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from branewalk import InputError, write_table
from branewalk.analyses.tables.cells import PagedTable
from branewalk.analyses.tables.exports import check_destination

AWKWARD = ["=1+1", "<script>", "a_b%", r"\input{x}$&#^~", '"], Quit[]; (*', "[1]", "*τ é 字 😀", "a,\nb"]
NUMBERS = pd.DataFrame(
    {
        "x": [-3, 2**62 + 1],
        "big": pd.Series([10**30, 1], dtype=object),
        "ratio": pd.Series([Fraction(-13, 6), 4], dtype=object),
        "gap": pd.Series([None, 2**60 + 1], dtype=object),
        "list": ["[[1,-2],[1/6]]", "[1"],
    }
)


def written(table, path, **options):
    write_table(table, path, **options)
    return path.read_text("utf-8")


def test_numbers_stay_exact(tmp_path):
    assert written(NUMBERS, tmp_path / "t.csv").splitlines()[1:] == [
        f'-3,{10**30},-13/6,,"[[1,-2],[1/6]]"',
        f"{2**62 + 1},1,4,{2**60 + 1},[1",
    ]
    first, second = map(json.loads, written(NUMBERS, tmp_path / "t.jsonl").splitlines())
    assert list(first.values())[:4] == ["-3", str(10**30), "-13/6", None]
    assert second["x"] == str(2**62 + 1)
    assert written(NUMBERS, tmp_path / "t.m").splitlines()[1:] == [
        " {-3, " + str(10**30) + ", -13/6, Missing[], {{1,-2},{1/6}}},",
        f' {{{2**62 + 1}, 1, 4, {2**60 + 1}, "[1"}}}}',
    ]
    write_table(NUMBERS, tmp_path / "t.parquet")
    back = pd.read_parquet(tmp_path / "t.parquet")
    assert (back["x"][1], back["gap"][1]) == (2**62 + 1, 2**60 + 1)
    assert (back["big"][0], back["ratio"][0]) == (str(10**30), "-13/6")


def test_parquet_widens_a_column_for_a_late_page(tmp_path):
    pages = [pd.DataFrame({"x": [1], "y": [2]}), pd.DataFrame({"x": [Fraction(1, 2)]})]
    assert write_table(PagedTable(["x", "y"], lambda: iter(pages)), tmp_path / "t.parquet") == 2
    back = pd.read_parquet(tmp_path / "t.parquet")
    assert (back["x"].tolist(), back["y"].tolist()) == (["1", "1/2"], [2, pd.NA])


@settings(max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(AWKWARD) | st.text("=+-@ \t\r\n,;\"'a1/é", min_size=1, max_size=6))
def test_text_stays_text(tmp_path, text):
    table = pd.DataFrame({text: [text]})
    assert json.loads(written(table, tmp_path / "t.jsonl")) == {text: text}
    write_table(table, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        [header], [cell] = csv.reader(file)
    assert header == cell in (text, "'" + text)
    if cell.lstrip().startswith(tuple("=+-@")):
        Fraction(cell)


def test_mathematica_strings_are_escaped(tmp_path):
    table = pd.DataFrame({'a"\\': ['"], Quit[]τ\n😀'], "f": [1e-7]})
    expected = '{{"a\\"\\\\", "f"},\n {"\\"], Quit[]\\:03c4\\:000a\\|01f600", 1`*^-07}}\n'
    assert written(table, tmp_path / "t.m") == expected


@pytest.mark.parametrize("extension", ["csv", "parquet", "jsonl", "tex", "m"])
def test_a_failed_export_leaves_the_old_file(tmp_path, extension):
    def pages():
        yield NUMBERS
        raise OSError(28, "No space left on device")

    path = tmp_path / f"t.{extension}"
    assert write_table(NUMBERS.head(0), path) == 0
    before = path.read_bytes()
    with pytest.raises(InputError, match="No space left"):
        write_table(PagedTable(list(NUMBERS), pages), path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_bad_destinations_are_refused(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    for name, message in (("t.xlsx", "must end in"), ("no/t.csv", "no folder"), ("folder.csv", "no file")):
        with pytest.raises(InputError, match=message):
            check_destination(tmp_path / name)


def test_columns_and_limit(tmp_path):
    table = pd.DataFrame({"q_0": [1, 2, 3], "q_1": [4, 5, 6], "q_max": [7, 8, 9]})
    options = {"columns": ["q_max, q"], "where": "q[0] > 1", "limit": 1}
    assert written(table, tmp_path / "t.csv", **options) == "q_max,q_0,q_1\n8,2,5\n"
    with pytest.raises(InputError, match="Did you mean 'q_max'"):
        write_table(table, tmp_path / "t.csv", columns=["qmax"])
