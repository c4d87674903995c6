"""The folder format-1 holds a campaign, with the store and the export that release 0.1.0 made of it."""

import csv
import gzip
import shutil
from pathlib import Path

import pytest
from campaign_files import query, register

import branewalk


@pytest.fixture
def folder(tmp_path):
    copy = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "copy")
    (copy / "results.db").write_bytes(gzip.decompress((copy / "results.db.gz").read_bytes()))
    return copy


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def exported(folder):
    branewalk.open_store(folder / "results.db").export(folder / "today.csv")
    return rows(folder / "today.csv")


def test_it_opens_whole_and_reading_leaves_it_as_it_is(folder):
    before = (folder / "results.db").read_bytes()
    assert exported(folder) == rows(folder / "exported.csv")
    assert (folder / "results.db").read_bytes() == before


def test_its_campaign_goes_on_with_the_same_landscapes_and_rows(folder):
    store = folder / "results.db"
    assert register(folder / "campaign.toml", store) == [1, 2, 3, 4, 5, 6, 7]
    assert (query(store, "PRAGMA user_version"), query(store, "SELECT count(*) FROM runs")) == (2, 9)
    # Format 1 cannot show that the user's function rejects what it did, so one proof is repeated.
    assert query(store, "SELECT group_concat(id) FROM runs WHERE state != 'finished'") == "8"
    for old, new in zip(rows(folder / "exported.csv"), exported(folder), strict=True):
        assert {name: cell for name, cell in old.items() if cell}.items() <= new.items()
    for number, entry in enumerate(branewalk.open_store(store).entries()[:4], 1):
        landscape = branewalk.load(entry.name, **entry.parameters)
        row = branewalk.open_store(store).vacua(number).iloc[:1]
        today = landscape.explain(row[entry.coordinates].iloc[0].tolist()).observables
        assert all(row[name].notna().all() for name, value in today.items() if value is not None)


def test_what_has_changed_since_is_another_landscape(folder):
    for name, old, new in (("primes.py", "range(2,", "range(1,"), ("triangles.toml", "b > c", "b >= c")):
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    (folder / "campaign.toml").write_text("steps = 9\nlandscapes = ['triangles.toml', 'primes.py:primes']")
    assert register(folder / "campaign.toml", folder / "results.db") == [8, 9]
