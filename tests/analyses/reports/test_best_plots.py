"""The report of a landscape with an objective shows the best value so far."""

import pandas as pd
import pytest

import branewalk
from branewalk.analyses.reports.best_plots import best_so_far


def test_only_records_are_drawn():
    finds = pd.DataFrame({"step": [9, 1, 4, 4, 7], "value": [1.0, 5.0, 3.0, 2.0, 8.0]})
    assert best_so_far(finds, "step", 1) == ([1, 4, 9], [5.0, 2.0, 1.0])
    assert best_so_far(finds, "step", -1) == ([1, 7], [5.0, 8.0])


@pytest.mark.slow
def test_a_campaign_keeps_each_runs_improvements_and_the_report_draws_them(tmp_path):
    landscape = branewalk.Landscape("line")
    landscape.minimize("$gap<b>", abs(3 * landscape.coordinate("x", 0, 2000) - 4000) / 7)
    done = branewalk.campaign(store=tmp_path / "s.db", landscapes=[landscape], seeds=[0, 1], steps=10**5)
    assert done.store.improvements().groupby("run")["value"].min().tolist() == [1 / 7, 1 / 7]
    done.store.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count('alt="The best $gap&lt;b&gt; so far') == 2
    assert "still unfound" not in page
