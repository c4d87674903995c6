import csv
import json
import math
import os
import re
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.json
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from branewalk import InputError, register_format, write_table
from branewalk.analyses.tables import exports
from branewalk.analyses.tables.cells import PagedTable
from branewalk.analyses.tables.exports import check_destination
from branewalk.analyses.tables.vacua import exact_column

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


def test_each_json_lines_column_has_one_type(tmp_path):
    first = pd.DataFrame({"ratio": [2], "real": [1], "far": [0.5], "long": [1], "flag": [True], "n": [1]})
    later = pd.DataFrame(
        {"ratio": [Fraction(1, 2)], "real": [0.5], "far": [-math.inf], "long": [2**53 + 1], "flag": [False]}
    )
    write_table(PagedTable(list(first), lambda: iter([first, later])), tmp_path / "t.jsonl")
    assert pyarrow.json.read_json(tmp_path / "t.jsonl").to_pydict() == {
        "ratio": ["2", "1/2"],
        "real": [1.0, 0.5],
        "far": ["0.5", "-inf"],
        "long": ["1", str(2**53 + 1)],
        "flag": [True, False],
        "n": [1, None],
    }


@pytest.mark.parametrize("extension", ["csv", "parquet", "jsonl", "tex", "m"])
def test_an_odd_cell_loses_no_table(tmp_path, extension):
    class Unprintable:
        def __str__(self):
            raise RuntimeError

    long = 7 * 10**6000
    cells = [long, Fraction(long, 3), [long], "half a pair \ud800", Unprintable(), {(1, 2): 3}]
    path = tmp_path / f"t.{extension}"
    assert write_table(pd.DataFrame({"n": range(6), "v": exact_column(cells)}), path, sort="-n") == 6
    text = pd.read_parquet(path).v.sum() if extension == "parquet" else path.read_text()
    assert (r"7\times10^{6000}" if extension == "tex" else "7" + "0" * 6000) in text


def test_runs_of_small_integers_are_written_as_pandas_writes_them(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).integers(-120, 120, (300, 5)), columns=list("abcde"))
    assert written(table, tmp_path / "t.csv") == table.to_csv(index=False, lineterminator="\n")


def test_lists_of_any_numbers_are_lists_in_mathematica(tmp_path):
    lists = [[Fraction(1, 2), np.int64(3)], np.array([[0.5, 2e-8]]), ("a]", None, True), "[Quit[]]", "[1--2]"]
    assert written(pd.DataFrame({"v": exact_column(lists)}), tmp_path / "t.m").splitlines()[1:] == [
        " {{1/2, 3}},",
        " {{{0.5, 2`*^-08}}},",
        ' {{"a]", Missing[], True}},',
        ' {"[Quit[]]"},',
        ' {"[1--2]"}}',
    ]


@pytest.mark.slow
@pytest.mark.skipif("BRANEWALK_MATHICS" not in os.environ, reason="needs the path of a Python with Mathics3")
def test_the_manuals_mathematica_recipe_gives_names_and_exact_numbers(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "tables.md").read_text("utf-8")
    recipe = re.search(r"```mathematica\n(.*?)```", manual, re.DOTALL)[1]
    cells = {
        "higgs": [2, 0, 3],
        "sin2_theta": [Fraction(3, 8), 10**30, None],
        "list": [[Fraction(1, 2), np.int64(3)], [2.5e-8], "[[1,-2],[1/6]]"],
        "text": ['"], Quit[]; (*', "τ", "\\"],
    }
    write_table(pd.DataFrame({name: exact_column(x) for name, x in cells.items()}), tmp_path / "vacua.m")
    claims = [
        'names === {"higgs", "sin2_theta", "list", "text"}',
        'column["sin2_theta"] === {3/8, 10^30, Missing[]}',
        "rows[[1, 3]] === {1/2, 3} && rows[[3, 3]] === {{1, -2}, {1/6}}",
        "MachineNumberQ[rows[[2, 3, 1]]] && Round[10^9 rows[[2, 3, 1]]] === 25",
        'ToCharacterCode[column["text"]] === {'
        + ",".join(str(list(map(ord, x))) for x in cells["text"]).translate(str.maketrans("[]", "{}"))
        + "}",
    ]
    code = f"{recipe.replace(chr(10), ' ')} {{{', '.join(claims)}}}"
    program = (
        "import sys; from mathics.core.load_builtin import import_and_load_builtins as load; load(); "
        "from mathics.session import MathicsSession; print(list(MathicsSession().evaluate(sys.argv[1]).to_python()))"
    )
    done = subprocess.run(
        [os.environ["BRANEWALK_MATHICS"], "-I", "-c", program, code],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip().endswith(str([True] * len(claims))), done.stderr


def test_a_user_adds_a_format(tmp_path, monkeypatch):
    def write_markdown(table, file):
        lines = [table.columns, ["---"] * len(table.columns), *(row.values() for row in table.rows())]
        for cells in lines:
            texts = ("" if cell is None else str(cell).replace("|", r"\|") for cell in cells)
            file.write(f"| {' | '.join(texts)} |\n".encode())

    monkeypatch.setattr(exports, "_WRITERS", dict(exports._WRITERS))
    register_format(".md", write_markdown)
    text = written(NUMBERS, tmp_path / "t.md", columns=["ratio", "gap"], sort="-ratio")
    assert text.splitlines() == ["| ratio | gap |", "| --- | --- |", f"| 4 | {2**60 + 1} |", "| -13/6 |  |"]
    with pytest.raises(InputError, match="extension such as"):
        register_format("md", write_markdown)
