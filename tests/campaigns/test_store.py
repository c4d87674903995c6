import csv
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from fractions import Fraction
from html.parser import HTMLParser

import pytest
from campaign_files import TOTAL, write_campaign
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import branewalk
from branewalk import InputError
from branewalk.agents.search.finds import Find
from branewalk.analyses.statistics.unfound import estimate_unfound
from branewalk.campaigns.packing import Packing, cells_text, observable_columns
from branewalk.cli import app

NAMES = ["=1+1", "<script>a_b%"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("campaign")


@pytest.fixture(scope="module")
def store(folder):
    plan = write_campaign(folder, range(6), entry=f"sweep = {{ name = {NAMES} }}", steps=1000)
    return branewalk.campaign(plan, folder / "s.db", workers=1).store


def test_the_store_holds_what_single_searches_find(store, folder):
    landscape = branewalk.load(f"{folder}/mine.py:triples")
    first, sightings = {}, 0
    for number, run in store.runs(1).iterrows():
        found = branewalk.search(landscape, **run["settings"]).outcome.finds
        assert run["found"] == len(found)
        sightings += len(found)
        for find in found:
            first.setdefault(tuple(find.point), (number, find.step))
    table = store.vacua(1)
    assert list(table[["x", "y", "z", "run", "step"]].itertuples(index=False)) == [
        (*point, *first[point]) for point in sorted(first)
    ]
    assert table["share"].tolist() == [Fraction(x, 7) for x in table["x"]]
    assert table["huge"].tolist() == [10**30 + y for y in table["y"]]
    assert len(store.sightings(1)) == sightings
    assert store.sightings(1).groupby("row")["run"].min().tolist() == table["run"].tolist()


@pytest.mark.parametrize("extension", ["csv", "parquet", "jsonl"])
def test_exports_pass_the_check(store, folder, extension):
    path = folder / f"all.{extension}"
    assert store.export(path) == store.landscapes()["vacua"].sum()
    assert branewalk.check(f"{folder}/mine.py:triples", path).passed


def test_what_is_unfound_is_judged_from_the_seeds_that_found_each_vacuum(store):
    seeds_each = store.sightings(1).join(store.runs(1)["seed"], on="run").groupby("row")["seed"].nunique()
    estimate = store.unfound(1)
    assert estimate == estimate_unfound(Counter(seeds_each), 6, False)
    assert estimate.found < estimate.found + estimate.low <= TOTAL


def test_analyses_agree_with_the_runs(store):
    found = store.runs(1).groupby("method")["found"].median()
    assert store.comparison(1).set_index("method")["median"].to_dict() == found.to_dict()
    assert store.curves(1).groupby("method")["median"].last().to_dict() == found.to_dict()
    assert store.histogram("x", 1).to_dict() == store.vacua(1)["x"].value_counts().to_dict()
    assert store.pitfalls(1).groupby("sample")["condition"].first().tolist() == ["total", "total"]


def test_the_export_command_filters_and_says_whose_rows_they_are(store, folder):
    out = folder / "some.csv"
    options = ["--where", "share > 1/2", "--where", "y == 3", "--columns", "landscape,x", "--out", str(out)]
    assert CliRunner().invoke(app, ["export", str(store.path), *options]).exit_code == 0
    header, *rows = csv.reader(out.read_text().splitlines())
    table = store.vacua()
    assert header == ["landscape", "x"]
    assert [int(x) for _, x in rows] == table["x"][(table["x"] > 3) & (table["y"] == 3)].tolist()
    assert {label.split()[0] for label, _ in rows} == {"'=1+1", "<script>a_b%"}
    with pytest.raises(InputError, match="choose one landscape"):
        store.curves()


def test_the_report_is_one_page_in_which_names_stay_text(store, folder):
    assert (
        CliRunner().invoke(app, ["report", str(store.path), "--out", str(folder / "r.html")]).exit_code == 0
    )
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((folder / "r.html").read_text("utf-8"))
    assert not {"script", "link", "iframe"} & {tag for tag, _ in tags}
    assert all(re.match("#|data:", given.get("src", given.get("href", "#"))) for _, given in tags)
    assert sum(tag == "img" for tag, _ in tags) == 4
    assert {*NAMES, "<script>", "total", str(10**30 + 1)} <= set(texts)


def test_other_files_are_refused_and_left_alone(store, tmp_path):
    newer, foreign, text = tmp_path / "newer.db", tmp_path / "foreign.db", tmp_path / "notes.db"
    shutil.copy(store.path, newer)
    for path, change in ((newer, "PRAGMA user_version = 99"), (foreign, "CREATE TABLE mine (x)")):
        with closing(sqlite3.connect(path)) as database:
            database.execute(change)
    text.write_text("Notes that must survive. " * 20)
    for path, message in ((newer, "format 99"), (foreign, "not a branewalk"), (text, "not a branewalk")):
        before = path.read_bytes()
        with pytest.raises(InputError, match=message):
            branewalk.campaign(write_campaign(tmp_path), path)
        assert path.read_bytes() == before
    with pytest.raises(InputError, match="no such file"):
        branewalk.open_store(tmp_path / "absent.db")


@given(st.sampled_from([3, 200, 70_000, 2**60]), st.data())
def test_packed_points_come_back_and_sort_as_points_do(size, data):
    points = data.draw(st.lists(st.tuples(*[st.integers(-size, size)] * 3), min_size=1))
    cells = data.draw(st.lists(st.none() | st.integers() | st.fractions() | st.text() | st.booleans()))
    packing = Packing.for_ranges([(-size, size)] * 3)
    packed = packing.pack([Find(point, cells, 0, 0, 0.0) for point in points], True)
    assert list(map(tuple, packing.points(sorted(row.point for row in packed)).T)) == sorted(points)
    assert observable_columns([packed[0].observables], len(cells)) == [(cell,) for cell in cells]


def test_numbers_too_long_for_decimal_json_come_back():
    cells = [10**4300 - 1, -(10**4300), Fraction(1, 7**9000)]
    assert observable_columns([cells_text(cells)], 3) == [(cell,) for cell in cells]
