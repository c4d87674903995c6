"""The public `Agent` interface, and `genetic` upon it."""

import textwrap

import numpy as np
import pandas as pd
import pytest
from landscape_files import ROOT
from random_landscapes import chiral_charges, classes_by_brute_force, classes_found, random_landscape
from running_commands import run_command

import branewalk as bw


class Sweep:
    """Asks for every point of the box around the ranges, and keeps what it is told."""

    def __init__(self, space, random, told=None):
        grid = np.indices(space.high - space.low + 3).reshape(len(space.low), -1).T
        self.points, self.told, self.space = grid + space.low - 1, [] if told is None else told, space

    def ask(self):
        return self.points

    def tell(self, points, feedback):
        self.told.append((self.space, points, feedback))


@pytest.mark.parametrize("seed", range(8))
def test_the_feedback_is_what_the_exact_check_says(seed):
    landscape, told = random_landscape(seed), []
    size = np.prod([high - low + 3 for low, high in landscape.ranges])
    result = bw.search(landscape, Sweep, steps=2 * int(size), told=told)
    assert (classes_found(result), result.complete) == (classes_by_brute_force(landscape), False)
    (space, points, first), (_, _, second) = told
    kinds = np.array([landscape.exact.kind(point) for point in points.tolist()])
    assert (np.isinf(first.energy) == (kinds == "wall")).all()
    assert (space.is_wall(points) == (kinds == "wall")).all()
    assert (first.is_exit == (kinds == "exit")).all()
    assert (second.is_exit == first.is_exit).all()
    assert (first.is_new.sum(), second.is_new.sum()) == (len(result.vacua), 0)
    legal = kinds != "wall"
    assert first.violations.shape[1] == len(space.conditions)
    assert first.energy[legal] == pytest.approx(np.log1p(first.violations[legal]).sum(axis=1))


def test_starts_and_moves_meet_no_wall():
    landscape, told = bw.Landscape("disc"), []
    x = landscape.coordinate("x", -9, 9, 2)
    landscape.boundary("ring", bw.all_of(sum(x**2) >= 20, sum(x**2) <= 60))
    bw.search(landscape, Sweep, steps=1, told=told)
    space = told[0][0]
    starts = space.starts(50)
    moved = space.moved(starts, np.arange(50) % 2 * 3)
    assert not space.is_wall(np.vstack([starts, moved])).any()
    assert (moved[::2] == starts[::2]).all()
    assert (moved[1::2] != starts[1::2]).any(axis=1).mean() > 0.8


@pytest.mark.parametrize("workers", [1, 2])
def test_genetic_finds_all_exits_and_repeats_itself(workers):
    first, again = (bw.search(chiral_charges(), "genetic", steps=900_001, workers=workers) for _ in range(2))
    assert (len(first.vacua), first.steps) == (4, 900_001)
    pd.testing.assert_frame_equal(first.vacua, again.vacua)


def asking(answer):
    return type("Mine", (Sweep,), {"ask": lambda self: answer()})


@pytest.mark.parametrize(
    ("agent", "settings", "message"),
    [
        (asking(lambda: np.zeros((3, 5))), {}, "array of integers.* not one of float64"),
        (asking(lambda: [1, 2, 3, 4, 5]), {}, r"5 columns.*shape \(5,\)"),
        (asking(lambda: np.zeros((0, 5), int)), {}, "at least one point"),
        (asking(lambda: 1 / 0), {}, r"Mine raised ZeroDivisionError.*test_agents.py, line"),
        (dict, {}, "needs the methods"),
        ("genetic", {"populaton": 5}, "Did you mean 'population'"),
        ("genetic", {"population": 1}, "population must be at least 2"),
        ("genetic", {"moves": "stacking"}, "cannot move by stacking"),
        ("sarsa", {"population": 5}, "unknown setting 'population'"),
        ("nowhere.py:Mine", {}, "No such file"),
    ],
)
def test_mistakes_are_named(agent, settings, message):
    landscape = bw.Landscape("small")
    landscape.coordinate("x", 0, 1, 5)
    with pytest.raises(bw.InputError, match=message):
        bw.search(landscape, agent, steps=100, **settings)


def test_an_agent_in_a_file_takes_its_own_settings(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n"
        "    def __init__(self, space, random, at=0, temperature=1):\n"
        "        self.at = [[at, int(temperature)]]\n"
        "    def ask(self): return self.at\n"
        "    def tell(self, points, feedback): pass\n"
    )
    (tmp_path / "box.toml").write_text("[coordinates]\nx = [0, 9]\ny = [0, 9]")
    settings = ["--option", "at=7", "--temperature", 3, "--steps", 5, "--out", tmp_path / "rows.csv"]
    status, _ = run_command(
        capsys, "search", tmp_path / "box.toml", "--agent", f"{tmp_path}/mine.py:Mine", *settings
    )
    assert (status, (tmp_path / "rows.csv").read_text().split()) == (0, ["x,y,run,step", "7,3,0,1"])


def test_the_manual_shows_the_genetic_algorithm_as_it_is():
    source = (ROOT / "agents" / "genetic" / "agent.py").read_text("utf-8")
    assert textwrap.dedent(source[source.index("    def ask") :]) in (
        ROOT / "docs" / "extending.md"
    ).read_text("utf-8")


def test_the_manual_s_agent_finds_line_bundle_models(tmp_path):
    page = (ROOT / "docs" / "extending.md").read_text("utf-8")
    (tmp_path / "walkers.py").write_text(page[page.index("# walkers.py") :].partition("```")[0])
    landscape = bw.load("line-bundles", cicy=7447)
    result = bw.search(landscape, f"{tmp_path}/walkers.py:Walkers", count=100, steps=200_000)
    assert len(result.vacua) > 10
    assert bw.check(landscape, result.vacua).passed
