import numpy as np
import pytest
from random_landscapes import classes_by_brute_force, classes_found, random_landscape

import branewalk as bw
from branewalk.agents.frontier import runner
from branewalk.agents.frontier.evaluation import EvaluationCode
from branewalk.agents.frontier.screening import best_screen
from branewalk.landscape.compiler.vector_code import LANES


@pytest.fixture(scope="module")
def code():
    landscape = bw.Landscape("screened")
    landscape.coordinate("x", -9, 9, 16)
    landscape.consistency("costly", "all(u * v * u <= 500 for u in x for v in x)")
    landscape.target("selective", "sum(x) == 0")
    return landscape.derived(EvaluationCode)


def sample():
    return np.random.default_rng(0).integers(-5, 6, (32, 16, LANES))


def test_the_screen_is_the_condition_that_drops_most_for_least(code):
    assert best_screen(code, sample(), ceiling=1.0, batches=8)[0] == 0b10


def test_there_is_no_screen_where_all_would_pass(code):
    assert best_screen(code, sample(), ceiling=100.0, batches=8)[0] == 0


def check_screened(seed, monkeypatch):
    random, chosen = np.random.default_rng(seed), []

    def any_screen(code, *_):
        chosen.append(int(random.integers(2 ** len(code.parts))))
        return chosen[-1], 50

    monkeypatch.setattr(runner, "best_screen", any_screen)
    monkeypatch.setattr(runner, "EXPANSIONS_A_SAMPLE", -1)
    monkeypatch.setattr(runner, "_GROWTH", -1)
    landscape = random_landscape(seed)
    result = bw.search(landscape, moves="frontier", steps=300_000, workers=1)
    assert chosen
    assert classes_found(result) == classes_by_brute_force(landscape)


@pytest.mark.parametrize("seed", range(3))
def test_no_screen_hides_an_exit(seed, monkeypatch):
    check_screened(seed, monkeypatch)
