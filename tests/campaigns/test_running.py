import os
import signal
import subprocess

import pytest
from campaign_files import LANDSCAPE, process, query, wait_for_half_done_run, wait_until, write_campaign

import branewalk


def test_a_campaign_resumes_grows_and_keeps_definitions_apart(tmp_path):
    store = tmp_path / "s.db"
    first = branewalk.campaign(write_campaign(tmp_path, seeds=[0]), store, workers=1)
    assert (first.planned, first.skipped, first.finished) == (2, 0, 2)
    assert branewalk.campaign(tmp_path / "campaign.toml", store).skipped == 2

    plan = write_campaign(tmp_path, seeds=[1, 0, 0])
    (tmp_path / "mine.py").write_text("# A comment changes nothing.\n" + LANDSCAPE)
    grown = branewalk.campaign(plan, store, workers=1)
    assert (grown.planned, grown.skipped, grown.finished) == (4, 2, 2)
    before = grown.store.vacua()

    (tmp_path / "mine.py").write_text(LANDSCAPE.replace("Fraction(x, 7)", "Fraction(x, 9)"))
    changed = branewalk.campaign(plan, store, workers=1)
    assert (changed.landscapes, changed.finished) == ([2], 4)
    assert changed.store.landscapes()["replaced"].tolist() == [True, False]
    assert (changed.store.vacua(2)["share"] * 9 == changed.store.vacua(2)["x"]).all()
    assert changed.store.vacua(1).equals(before)


def test_failed_runs_are_recorded_and_the_others_go_on(tmp_path):
    plan = write_campaign(tmp_path, [0], ["sarsa"], 'sweep = { trouble = ["raise", "crash", "doubt"] }')
    told = []
    done = branewalk.campaign(plan, tmp_path / "s.db", workers=2, notify=told.append)
    runs = done.store.runs()
    assert runs["state"].tolist() == ["failed", "failed", "finished"]
    assert "no luck" in runs["error"][1]
    assert "EXIT(3)" in done.failed[2]
    assert any("Run 1 failed" in message for message in told)
    assert done.store.vacua(3)["x"].max() <= 30 < done.store.vacua(3, undecided=True)["x"].min()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_a_killed_campaign_keeps_its_finds_and_ends_as_an_undisturbed_one(tmp_path):
    plan = write_campaign(tmp_path, [0], entry="parameters = { pause = 0.002 }")
    calm, killed = tmp_path / "calm.db", tmp_path / "killed.db"
    command = ("branewalk", "campaign", plan, "--workers", 1, "--store")
    with process(*command, calm) as undisturbed, process(*command, killed) as victim:
        wait_for_half_done_run(killed)
        victim.kill()
        victim.wait()
        assert query(killed, "PRAGMA integrity_check") == "ok"
        assert len(branewalk.open_store(killed).vacua()) > 0
        with process(*command, killed) as resumed:
            second = branewalk.campaign(plan, killed, workers=1)
            assert (resumed.wait(), undisturbed.wait(), second.failed) == (0, 0, {})
    # Of the two campaigns that resumed at once, only one ran each run.
    assert sorted(second.store.runs()["attempts"]) == [1, 2]
    for store in (calm, killed):
        branewalk.open_store(store).export(store.with_suffix(".csv"))
    assert calm.with_suffix(".csv").read_bytes() == killed.with_suffix(".csv").read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "killpg"), reason="needs process groups")
def test_ctrl_c_reaches_the_workers_too_and_ends_the_campaign_cleanly(tmp_path):
    plan, store = write_campaign(tmp_path, entry="parameters = { pause = 0.002 }"), tmp_path / "s.db"
    options = {"stderr": subprocess.PIPE, "start_new_session": True}
    with process("branewalk", "campaign", plan, "--store", store, "--workers", 1, **options) as run:
        wait_for_half_done_run(store)
        os.killpg(run.pid, signal.SIGINT)
        # This returns only once the workers, which share the pipe, have ended as well.
        message = run.communicate(timeout=60)[1]
    assert (run.returncode, message) == (
        130,
        "Interrupted. The finds are saved; the same command goes on from here.\n",
    )


def test_a_full_disk_corrupts_nothing(tmp_path):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs a limit on another process's files")
    plan, store = write_campaign(tmp_path, range(500)), tmp_path / "s.db"
    with process(
        "branewalk", "campaign", plan, "--store", store, "--workers", 1, stderr=subprocess.PIPE
    ) as run:
        wait_until(lambda: query(store, "SELECT count(*) FROM vacua"))
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (4096, 4096))
        message = run.communicate()[1]
    assert run.returncode == 2
    assert "What was saved is intact" in message
    assert "Traceback" not in message
    assert query(store, "PRAGMA integrity_check") == "ok"
    assert len(branewalk.open_store(store).vacua()) > 0
