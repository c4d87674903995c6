import re

import pytest
from landscape_files import ROOT
from matplotlib.image import imread
from running_commands import run_command

import branewalk as bw
from branewalk.api import validation


def test_validation_passes_and_draws(tmp_path, capsys):
    status, printed = run_command(capsys, "validate", "--out", tmp_path / "mazes.png")
    assert (status, "MISS" in printed) == (0, False)
    assert "0.812  0.868  0.918" in printed
    assert imread(tmp_path / "mazes.png").std() > 0.1


def test_an_agent_that_learns_nothing_is_a_miss(monkeypatch, capsys):
    monkeypatch.setattr(validation, "train", lambda world, agent, **_: bw.train(world, "random", episodes=3))
    monkeypatch.setattr(validation, "evaluate", lambda *given, **_: bw.evaluate(*given, trials=50))
    status, printed = run_command(capsys, "validate")
    assert status == 1
    assert all(line.endswith("MISS") for line in printed.splitlines() if "seeds with" in line)


def test_a_picture_that_cannot_be_written_is_refused_first(tmp_path, capsys):
    status, printed = run_command(capsys, "validate", "--out", tmp_path / "mazes.doc")
    assert (status, "must end in .png" in printed) == (2, True)


def test_the_picture_shows_the_route_and_an_arrow_for_each_point():
    world = bw.load("four-by-three")
    best = bw.plan(world)
    panel = bw.draw_mazes({world: {"best $": best}}).axes[0]
    assert panel.lines[0].get_xydata().tolist() == list(map(list, best.route))
    assert len(panel.patches) == 9
    assert "0.918" in [text.get_text() for text in panel.texts]


@pytest.mark.parametrize("page", ["gridworlds", "graphs"])
def test_the_pages_code_holds(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text("utf-8"), re.DOTALL)
    assert blocks
    for code in blocks:
        exec(code, {})
