"""Runs other than plain searches: with a user's agent, with an objective, estimates, and those that go wrong."""

import math

import pytest
from campaign_files import run_here

import branewalk
from branewalk.analyses.statistics.estimates import pool

AGENT = """
from limits import BATCH

class Dice:
    def __init__(self, space, random, top=9):
        self.random, self.top = random, top

    def ask(self):
        return self.random.integers(1, self.top + 1, (BATCH, 1))

    def tell(self, points, feedback):
        pass
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_here(monkeypatch)


def line():
    landscape = branewalk.Landscape("line")
    landscape.coordinate("x", 1, 20)
    return landscape


def test_a_users_agent_runs_and_its_code_tells_its_runs_apart(tmp_path):
    def resume(source=AGENT, limits="BATCH = 8"):
        for name, text in (("dice.py", source), ("limits.py", limits)):
            (tmp_path / "elsewhere" / name).write_text(text)
        return branewalk.campaign("elsewhere/c.toml", "s.db", landscapes=[line()])

    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/c.toml").write_text(
        "steps = 400\nagents = ['dice.py:Dice']\nsettings = { top = 5 }"
    )
    assert resume().store.vacua()["x"].tolist() == [1, 2, 3, 4, 5]
    assert resume("# A comment.\n" + AGENT).skipped == 1
    assert resume(AGENT.replace("top + 1", "top + 2")).store.vacua()["x"].max() == 6
    assert resume(limits="BATCH = 16").store.runs()["method"].nunique() == 3


def test_an_agent_may_be_a_class():
    def resume(step):
        class Multiples:
            STEP = step

            def __init__(self, space, random):
                pass

            def ask(self):
                return [[self.STEP], [2 * self.STEP]]

            def tell(self, points, feedback):
                pass

        return branewalk.campaign(store="s.db", landscapes=[line()], agents=[Multiples], steps=4)

    assert [resume(7).skipped, resume(7).skipped] == [0, 1]
    assert resume(8).store.vacua()["x"].tolist() == [7, 8, 14, 16]


def test_the_best_rows_of_all_runs_are_merged_in_order():
    landscape = line()
    landscape.minimize("distance", abs(3 * landscape.symbols["x"] - 20) / 3)
    stated = {"store": "s.db", "landscapes": [landscape], "seeds": [0, 1]}
    store = branewalk.campaign(**stated, steps=5000, settings={"best": 3}).store
    assert store.vacua()["x"].tolist() == [7, 6, 8]
    assert store.landscapes().loc[1, ["vacua", "complete"]].tolist() == [3, True]
    assert store.sightings()["row"].tolist() == [0, 0, 1, 1, 2, 2]
    # Runs that prove nothing ask for more rows than were proven.
    branewalk.campaign(**stated, steps=5000, agents=["random"], settings={"best": 5, "moves": "walk"})
    assert store.vacua()["x"].tolist() == [7, 6, 8, 5, 9]
    assert not store.landscapes()["complete"].any()


@pytest.mark.slow
def test_estimates_are_pooled_and_made_again_after_an_edit():
    def stated(step):
        landscape = line()
        landscape.target("multiple", lambda point: point["x"] % step == 0)
        return {"store": "s.db", "landscapes": [landscape], "seeds": [0, 1], "steps": 50_000}

    done = branewalk.campaign(**stated(2), estimate={"where": "x > 10"})
    alone = [
        branewalk.estimate(*stated(2)["landscapes"], steps=50_000, seed=seed, workers=1, where="x > 10")
        for seed in (0, 1)
    ]
    assert done.store.estimates()[0].count == pool(each.measurement for each in alone).count
    done = branewalk.campaign(**stated(2), estimate=True)
    assert {each.where: each.found for each in done.store.estimates()} == {"x > 10": 5, None: 10}
    done.store.report("report.html")
    [again] = branewalk.campaign(**stated(4), estimate=True).store.estimates()
    assert again.found == 5


def test_a_failing_observable_leaves_a_blank_and_a_huge_one_stays_exact():
    landscape, told = line(), []
    landscape.observable("share", lambda point: 60 // (point["x"] - 7))
    landscape.observable("huge", lambda point: math.factorial(200 * point["x"]))
    done = branewalk.campaign(store="s.db", landscapes=[landscape], steps=2000, notify=told.append)
    table = done.store.vacua()
    assert table["x"][table["share"].isna()].tolist() == [7]
    assert table["huge"].tolist() == [math.factorial(200 * x) for x in range(1, 21)]
    assert any("ZeroDivisionError" in text for text in told)
    assert done.store.export("vacua.csv") == 20


def test_a_condition_that_raises_fails_its_run_and_loses_no_find():
    landscape = line()
    landscape.target("judged", lambda point: 1 / (point["x"] - 15) != 0)
    with pytest.raises(branewalk.InputError) as raised:
        branewalk.search(landscape, steps=2000, workers=1)
    done = branewalk.campaign(store="s.db", landscapes=[landscape], steps=2000)
    assert "ZeroDivisionError" in done.failed[1]
    assert done.store.vacua()["x"].tolist() == raised.value.result.vacua["x"].tolist() != []


@pytest.mark.parametrize("form", ["batched", "at_most"])
def test_the_rejections_of_any_form_of_function_show_that_it_has_changed(form):
    def numbers(least):
        landscape = line()
        if form == "batched":
            landscape.target("large", lambda points: points["x"] >= least, batched=True)
        else:
            landscape.target("large", lambda point: least - point["x"], at_most=0)
        return branewalk.campaign(store="s.db", landscapes=[landscape], steps=2000).landscapes

    assert [numbers(10), numbers(9.5), numbers(9)] == [[1], [1], [2]]
