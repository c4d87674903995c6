"""Which edits leave a stored landscape the same one, and which start it afresh."""

import warnings
from fractions import Fraction

import pytest
from campaign_files import register, run_here

import branewalk
from branewalk import InputError
from branewalk.models import PHYSICS_VERSIONS

SOURCE = """
import pathlib, random, branewalk
STEP = 4

def build():
    landscape = branewalk.Landscape("mine")
    landscape.coordinate("x", 1, 20)
    landscape.target("judged", lambda point: point["x"] % STEP == 0)
    landscape.observable("twice", lambda point: 2 * point["x"])
    landscape.observable("noise", lambda point: random.random())
    # more
    return landscape
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_here(monkeypatch)


def resume(tmp_path, source=SOURCE, file="mine.py", **stated):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(source)
    return branewalk.campaign(store="s.db", landscapes=[f"{file}:build"], steps=2000, **stated)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("STEP = 4", "# A comment.\nSTEP = 4"),
        ('point["x"] % STEP == 0', 'not point["x"] & 3'),
        ('"judged"', '"multiple"'),
    ],
)
def test_a_function_that_answers_as_before_is_the_same(tmp_path, old, new):
    before = resume(tmp_path).store.vacua()
    again = resume(tmp_path, SOURCE.replace(old, new))
    assert (again.landscapes, again.skipped) == ([1], 1)
    assert again.store.vacua().equals(before)
    assert again.store.landscapes()["complete"].all()


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ("STEP = 4", "STEP = 8", 2),
        ("STEP == 0", 'STEP == 0 or point["x"] == 7', 6),
        ("2 *", "3 *", 5),
        ("1, 20", "1, 24", 6),
    ],
)
def test_one_other_answer_makes_another_landscape_and_the_first_stays(tmp_path, old, new, rows):
    before = resume(tmp_path).store.vacua()
    changed = resume(tmp_path, SOURCE.replace(old, new))
    assert (changed.landscapes, changed.finished) == ([2], 1)
    for call in (changed.store.vacua, lambda: changed.store.vacua("mine"), changed.store.sightings):
        with pytest.warns(UserWarning, match="Left out an earlier definition of mine, with 5 rows"):
            assert len(call()) == rows
    assert changed.store.vacua(1).equals(before)
    assert resume(tmp_path).landscapes == [1]


def test_a_new_column_is_filled_in_without_a_run(tmp_path):
    resume(tmp_path)
    again = resume(tmp_path, SOURCE.replace("# more", 'landscape.observable("next", lambda p: p["x"] + 1)'))
    assert again.skipped == 1
    assert again.store.vacua()["next"].tolist() == [5, 9, 13, 17, 21]


def test_unrelated_files_of_one_name_both_show(tmp_path):
    resume(tmp_path, file="a/model.py")
    done = resume(tmp_path, SOURCE.replace("STEP = 4", "STEP = 5"), "b/model.py")
    with warnings.catch_warnings(action="error"):
        assert done.store.vacua()["landscape"].value_counts().to_dict() == {"mine #1": 5, "mine #2": 4}


def test_functions_that_differ_only_in_what_they_captured_stay_apart():
    def multiples(step):
        landscape = branewalk.Landscape("multiples")
        landscape.coordinate("x", 1, 20)
        landscape.target("judged", lambda point: point["x"] % step == 0)
        return landscape

    done = branewalk.campaign(store="s.db", landscapes=[multiples(4), multiples(2)], steps=2000)
    assert done.store.landscapes()["vacua"].tolist() == [5, 10]
    swapped = branewalk.campaign(store="s.db", landscapes=[multiples(2), multiples(4)], steps=2000)
    assert (swapped.landscapes, swapped.skipped) == ([2, 1], 2)


FROM_FILE = SOURCE.replace(
    'point["x"] % STEP == 0', 'str(point["x"]) in pathlib.Path("allowed").read_text().split()'
)


def test_a_changed_data_file_makes_another_landscape(tmp_path):
    (tmp_path / "allowed").write_text("2 4 6")
    resume(tmp_path, FROM_FILE)
    (tmp_path / "allowed").write_text("1 3")
    done = resume(tmp_path, FROM_FILE, seeds=[0, 1])
    assert done.store.vacua(done.landscapes[0])["x"].tolist() == [1, 3]


def test_complete_runs_that_disagree_are_an_error(tmp_path):
    (tmp_path / "allowed").write_text("2 4 6")
    with pytest.raises(InputError, match="disagree: run 2 proved that it has 2 vacua, but the store holds 5"):
        resume(
            tmp_path, FROM_FILE, seeds=[0, 1], on_progress=lambda _: (tmp_path / "allowed").write_text("1 3")
        )
    store = branewalk.open_store("s.db")
    assert not store.landscapes()["complete"].any()
    with pytest.raises(InputError, match="disagree"):
        store.export("vacua.csv")
    with pytest.warns(UserWarning, match="may be wrong"):
        assert len(store.vacua(1)) == 5
    assert resume(tmp_path, FROM_FILE).store.vacua(2)["x"].tolist() == [1, 3]


def test_a_built_in_is_known_by_its_version_and_by_what_a_user_adds(tmp_path, monkeypatch):
    def number(landscape):
        return register({"landscapes": [landscape], "steps": 9}, tmp_path / "s.db")

    extended = branewalk.load("cliff")
    extended.target("far", extended.symbols["x"] > 3)
    assert number("cliff") == number(branewalk.load("cliff")) == [1]
    assert number(extended) == [2]
    monkeypatch.setitem(PHYSICS_VERSIONS, "cliff", 2)
    assert number("cliff") == [3]


def test_a_decimal_parameter_is_the_same_as_a_float_and_as_a_fraction(tmp_path):
    def number(value):
        landscape = branewalk.Landscape("mine", {"share": value})
        landscape.coordinate("x", 1, 3)
        return register({"landscapes": [landscape], "steps": 9}, tmp_path / "s.db")

    assert [number(x) for x in ("1/10", Fraction(1, 10), 0.1, Fraction(1, 3))] == [[1], [1], [1], [2]]
