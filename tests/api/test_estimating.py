from collections import Counter

import pytest
from random_landscapes import classes_by_brute_force, random_symmetric_landscape
from running_commands import run_command

import branewalk as bw

QUICK = {"steps": 1_200_000, "workers": 1}


def triples(undecided=False):
    """Up to order and a common sign. A function refuses a largest entry of 5, and may leave 6 undecided."""
    landscape = bw.Landscape("triples")
    x = landscape.coordinate("x", -7, 7, shape=3)
    landscape.consistency("small_sum", abs(sum(x)) <= 4)
    verdicts = {5: False, 6: None if undecided else True}
    landscape.target("allowed", lambda point: verdicts.get(max(map(abs, point["x"])), True))
    landscape.interchangeable(x)
    landscape.symmetry("sign", {each: -each for each in x})
    landscape.observable("largest", lambda point: max(map(abs, point["x"])))
    return landscape


@pytest.fixture(scope="module")
def by_largest():
    return Counter(max(map(abs, min(members))) for members in classes_by_brute_force(triples()))


@pytest.mark.parametrize("method", ["soft-q", "annealing"])
def test_it_counts_classes_by_a_column(method, by_largest):
    result = bw.estimate(triples(), by="largest", where="largest > 2", method=method, listing=False, **QUICK)
    wanted = {value: count for value, count in by_largest.items() if value > 2}
    assert result.low <= sum(wanted.values()) <= result.high < 1.25 * result.low
    assert not result.exact
    table = result.by["largest"]
    assert table["count"].to_dict() == pytest.approx(wanted, rel=0.2)
    assert table["share"].sum() == pytest.approx(1)
    sample, listed = result.sample, bw.search(triples(), workers=1).vacua.query("largest > 2")
    assert sample["weight"].sum() == pytest.approx(table["count"].sum())
    assert (
        sample.drop(columns="weight").to_numpy().tolist() == listed[sample.columns[:-1]].to_numpy().tolist()
    )


def test_the_undecided_widen_the_interval(by_largest):
    decided = by_largest.total() - by_largest[6]
    listed = bw.estimate(triples(undecided=True), **QUICK)
    assert (listed.count, listed.low, listed.high, listed.exact) == (
        decided,
        decided,
        by_largest.total(),
        False,
    )
    sampled = bw.estimate(triples(undecided=True), listing=False, **QUICK)
    assert sampled.low <= decided
    assert sampled.count == pytest.approx(decided, rel=0.1)
    assert sampled.high >= by_largest.total()
    assert 6 not in sampled.sample["largest"].tolist()


@pytest.mark.parametrize("seed", range(2))
def test_it_lists_what_is_small(seed):
    landscape = random_symmetric_landscape(seed)
    result = bw.estimate(landscape, **QUICK)
    assert result.exact
    assert result.low == result.high == len(result.sample) == len(classes_by_brute_force(landscape))


def test_an_objective_does_not_narrow_the_count():
    landscape = bw.Landscape("line")
    landscape.minimize("cost", landscape.coordinate("x", 0, 499) ** 2)
    assert bw.estimate(landscape, **QUICK).count == 500


def test_workers_pool_their_parts_reproducibly_on_the_widest_ranges():
    landscape = bw.Landscape("wide")
    x, y = landscape.coordinate("x", 0, 10**15), landscape.coordinate("y", 0, 10**15)
    landscape.consistency("triangle", x + y <= 10**14)
    first, again = (bw.estimate(landscape, steps=2_000_000, workers=2, seed=1) for _ in range(2))
    assert first.measurement == again.measurement
    assert {part.stream for part in first.measurement.parts} == {0, 1}
    assert first.low < 0.5e28 < first.high


def test_a_short_run_or_ctrl_c_gives_no_interval():
    def interrupt(progress):
        if progress.steps > 100_000:
            raise KeyboardInterrupt

    stopped = bw.estimate(triples(), on_progress=interrupt, workers=1)
    assert stopped.interrupted
    for result in (stopped, bw.estimate(triples(), steps=100_000, listing=False, workers=1)):
        assert (result.low, result.high) == (None, None)
        assert 0 < result.found <= result.count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "largets"}, "Did you mean 'largest'"),
        ({"by": 3}, "`by` takes"),
        ({"where": "size > 1"}, "size"),
        ({"method": "anealing"}, "Did you mean 'annealing'"),
        ({"seconds": 0}, "seconds"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(bw.InputError, match=message):
        bw.estimate(triples(), **options)


def test_the_command_prints_draws_and_writes(capsys, tmp_path):
    path = tmp_path / "pairs.toml"
    path.write_text(
        'name = "$pairs_$"\n[coordinates]\nx = { range = [0, 9], shape = [2] }\n[observables]\nweight = "x[0] // 5"\n'
    )
    picture, table = tmp_path / "by.SVG", tmp_path / "sample.csv"
    command = ["estimate", path, "--steps", 10**6, "--workers", 1, "--out", table, "--out", picture]
    status, printed = run_command(capsys, *command)
    assert (status, table.exists()) == (2, False)
    assert "add --by COLUMN" in printed
    status, printed = run_command(capsys, *command, "--by", "weight,x_1", "--where", "x_1 < 8")
    assert status == 0
    assert "Exactly 80 inequivalent vacua with x_1 < 8" in printed
    assert ["1", "40", "50.0%"] in [line.split() for line in printed.splitlines()]
    assert picture.read_text("utf-8").count("<svg") == 1
    assert table.read_text("utf-8").splitlines()[:2] == ["x_0,x_1,weight,sample_weight", "0,0,0,1.0"]


@pytest.mark.slow
def test_a_trillion_vacua():
    """The count is from dynamic programming over the tadpoles."""
    landscape = bw.load("brane-numbers", moduli=[1, 1, 1, 1], tilted=[0, 0, 0], tadpole=24, target="any")
    result = bw.estimate(landscape, steps=40_000_000, workers=1)
    assert result.method == "soft-q"
    assert result.count == pytest.approx(1_428_136_151_512, rel=0.02)
    assert result.high < 1.04 * result.low
