import tomllib

import pytest
from landscape_files import EXAMPLES

import branewalk
from branewalk import InputError
from branewalk.campaigns.plan import plan_runs

ENTRY = '\n[[landscapes]]\nlandscape = "chiral-u1.toml"\n'


def plan(text):
    return plan_runs(tomllib.loads(text), EXAMPLES)


def test_every_combination_is_a_run():
    top = "seeds = [3, 4]\nagents = ['sarsa', 'random']\nsteps = 2e3\n[settings]\ntemperature = [0.5, 1]"
    small, large, own = plan(top + ENTRY + "sweep = { qmax = [4, 5] }" + ENTRY + "seconds = 2\nseeds = [7]")
    assert [each.landscape.parameters["qmax"] for each in (small, large, own)] == [4, 5, 12]
    assert len({run.chosen for run in small.runs}) == 8
    assert {(x["steps"], x["workers"]) for x, *_ in large.runs} == {(2000, 1)}
    assert {(x["steps"], x["seconds"], x["seed"]) for x, *_ in own.runs} == {(None, 2, 7)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps = 5", "nothing to search"),
        (ENTRY, "needs a budget"),
        ("steps = 5\nagents = ['absent.py:Mine']" + ENTRY, "No such file"),
        ("steps = 5\nagents = ['genetic']\nsettings = { populace = 9 }" + ENTRY, "populace"),
        ("steps = 5\nestimate = { bye = 'q' }" + ENTRY, "Did you mean 'by'"),
        ("steps = 5\nestimate = { by = ['absent'] }" + ENTRY, "absent"),
        ("steps = 5\nestimate = true\nagents = ['random']" + ENTRY, "takes no agents"),
        ("steps = 5\nseeds = 3" + ENTRY, "seeds must be a list"),
        ("steps = 5\nseeds = []" + ENTRY, "seed is empty"),
        ("steps = 5\nseed = [1]" + ENTRY, "Did you mean 'seeds'"),
        ("steps = 5\nagents = ['sarza']" + ENTRY, "Did you mean 'sarsa'"),
        ("steps = 5\ntemperature = 1" + ENTRY, r"belongs under \[settings\]"),
        ("steps = 5\nsettings = { workers = 2 }" + ENTRY, "each run has one worker"),
        ("settings = { steps = 2 }" + ENTRY, "steps is no setting"),
        ("steps = 5" + ENTRY + "sweep = { qmax = 4 }", "must be a list"),
        ("steps = 5" + ENTRY + "sweep = { qmax = [4] }\nparameters = { qmax = 3 }", "keep one"),
        ("steps = 5" + ENTRY + ENTRY + "parameters = { qmin = 3 }", "landscape 2 .*qmin"),
        ("steps = 5\n[[landscapes]]\nsweep = {}", "say which"),
        (f"steps = {list(range(1, 999))}\nseeds = {list(range(999))}" + ENTRY, "at most 200,000 runs"),
    ],
    ids=lambda value: value[-24:],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        plan(text)


def test_a_bad_campaign_makes_no_store(tmp_path):
    (tmp_path / "c.toml").write_text("steps = ")
    with pytest.raises(InputError, match="no valid TOML"):
        branewalk.campaign(tmp_path / "c.toml", tmp_path / "s.db")
    assert not (tmp_path / "s.db").exists()
