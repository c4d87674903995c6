import pickle
import tempfile
from fractions import Fraction

import pandas as pd
import pytest

import branewalk as bw
from branewalk.agents.search.verifying import verifier
from branewalk.agents.search.verifying.stored_cells import CellFile, StoredCells

ROWS = [[n, "ä" * 70, Fraction(1, n + 1), 10**400, None, True, 0.1] for n in range(5)]


def test_rows_come_back_whole_also_between_writes():
    file = CellFile()
    first = file.stored(ROWS[:2])
    assert first[1][2] == Fraction(1, 2)
    stored = [*first, *file.stored(ROWS[2:])]
    assert {type(row) for row in stored} == {StoredCells}
    assert repr(list(map(list, stored))) == repr(pickle.loads(pickle.dumps(stored))) == repr(ROWS)


def test_rows_stay_in_memory_without_a_place_to_write(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert CellFile().stored(ROWS) is ROWS


def test_a_users_own_objects_stay_in_memory():
    rows = [[*row, lambda: None] for row in ROWS]
    assert CellFile().stored(rows) is rows


@pytest.mark.parametrize("workers", [1, 2])
def test_the_table_is_the_same_from_the_file(monkeypatch, tmp_path, workers):
    def searched(name):
        result = bw.search("line-bundles", workers=workers)
        bw.write_table(result, tmp_path / name)
        return result

    in_memory = searched("memory.csv")
    monkeypatch.setattr(verifier, "_FINDS_IN_MEMORY", 1)
    in_file = searched("file.csv")
    assert isinstance(in_file.outcome.finds[-1].observables, StoredCells)
    pd.testing.assert_frame_equal(in_memory.vacua, in_file.vacua)
    assert (tmp_path / "memory.csv").read_bytes() == (tmp_path / "file.csv").read_bytes()
