"""With several workers, the check of one round runs beside the search of the next."""

import time
from itertools import product

import numpy as np
import pandas as pd
import pytest

import branewalk as bw
from branewalk.agents.search import threads


def plane(judge, size=6, reach=4):
    landscape = bw.Landscape("plane")
    landscape.coordinate("x", -reach, reach, size)
    landscape.target("plane", "sum(x) == 0")
    landscape.target("judge", judge, batched=True)
    return landscape


def is_wanted(points):
    return points["x"][:, 0] * points["x"][:, 1] % 3 != 1


@pytest.fixture
def overlaps(monkeypatch):
    """The names of the runners that ran beside a check, each round in as many slices as there may be."""
    names, run_beside = [], threads.Threads.run_beside
    monkeypatch.setattr(threads, "_SHORTEST_SLICE", 1)

    def noted(self, task, runner, *budget):
        names.append(runner.name)
        return run_beside(self, task, runner, *budget)

    monkeypatch.setattr(threads.Threads, "run_beside", noted)
    return names


@pytest.mark.parametrize("workers", [2, 3])
def test_a_complete_list_includes_the_last_rounds(overlaps, workers):
    result = bw.search(plane(is_wanted), moves="stacking", workers=workers)
    expected = [x for x in product(range(-4, 5), repeat=6) if sum(x) == 0 and x[0] * x[1] % 3 != 1]
    assert overlaps
    assert result.complete
    assert list(map(tuple, result.vacua.iloc[:, :6].to_numpy().tolist())) == expected


@pytest.mark.parametrize("moves", ["frontier", "auto"])
def test_the_table_does_not_depend_on_how_long_the_check_takes(overlaps, moves):
    def slow(points):
        time.sleep(0.002)
        return is_wanted(points)

    quick, late = (
        bw.search(plane(judge, 12, 9), moves=moves, workers=3, steps=500_000) for judge in (is_wanted, slow)
    )
    assert len(overlaps) > 2
    assert quick.steps == 500_000
    pd.testing.assert_frame_equal(quick.vacua, late.vacua)


def test_an_error_of_a_check_beside_a_round_keeps_the_finds(overlaps):
    def failing(points):
        if len(overlaps) > 2:
            raise ValueError("no more")
        return is_wanted(points)

    with pytest.raises(bw.InputError, match="no more") as raised:
        bw.search(plane(failing, 12, 9), moves="frontier", workers=2, steps=10**9)
    points = raised.value.result.vacua.iloc[:, :12].to_numpy()
    assert len(points) > 100
    assert np.all((points.sum(axis=1) == 0) & is_wanted({"x": points}))
