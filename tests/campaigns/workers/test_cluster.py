import json
import subprocess
from contextlib import ExitStack

import pytest
from campaign_files import process, wait_for_half_done_run, wait_until, write_campaign

import branewalk

pytest.importorskip("distributed")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def test_a_cluster_that_loses_a_worker_gives_the_same_export(tmp_path):
    plan = write_campaign(tmp_path, [0], entry="parameters = { pause = 0.002 }")
    elsewhere, contact = tmp_path / "elsewhere", tmp_path / "scheduler.json"
    elsewhere.mkdir()
    with ExitStack() as stack:

        def dask(*arguments):
            quiet = {"cwd": elsewhere, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            return stack.enter_context(process("dask", *arguments, *LOOPBACK, **quiet))

        def worker():
            return dask("worker", address, "--no-nanny", "--nthreads", 1, "--local-directory", elsewhere)

        dask("scheduler", "--port", 0, "--scheduler-file", contact)
        local = branewalk.campaign(plan, tmp_path / "local.db", workers=2)
        wait_until(lambda: contact.exists() and contact.read_text().strip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        doomed, store = worker(), tmp_path / "cluster.db"
        run = stack.enter_context(
            process("branewalk", "campaign", plan, "--store", store, "--scheduler", address)
        )
        wait_for_half_done_run(store)
        doomed.kill()
        # The new worker can have the landscape only from the scheduler.
        (tmp_path / "mine.py").unlink()
        worker()
        assert run.wait(180) == 0
    remote = branewalk.open_store(store)
    assert sorted(remote.runs()["attempts"]) == [1, 2]
    assert remote.vacua().equals(local.store.vacua())
    assert remote.pitfalls().equals(local.store.pitfalls())
