import json
import logging
import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest
from campaign_files import process, wait_for_half_done_run, wait_until, write_campaign

import branewalk

dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
ON_LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def test_a_cluster_that_loses_a_worker_gives_the_same_export(tmp_path):
    plan = write_campaign(tmp_path, [0], entry="parameters = { pause = 0.002 }")
    elsewhere, contact = tmp_path / "elsewhere", tmp_path / "scheduler.json"
    elsewhere.mkdir()
    with ExitStack() as stack:

        def start(*arguments):
            quiet = {"cwd": elsewhere, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            return stack.enter_context(process("dask", *arguments, *LOOPBACK, **quiet))

        def worker():
            return start("worker", address, "--no-nanny", "--nthreads", 1, "--local-directory", elsewhere)

        start("scheduler", "--port", 0, "--scheduler-file", contact)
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


@pytest.mark.slow
def test_runs_queued_behind_a_crashing_one_do_not_fail(tmp_path):
    other = "[[landscapes]]\nlandscape = 'mine.py:triples'\nseeds = [0, 1, 2, 3, 4]"
    plan = write_campaign(
        tmp_path, [0], ["sarsa"], f"parameters = {{ trouble = 'crash' }}\n{other}", steps=1000
    )
    options = {"local_directory": tmp_path, "silence_logs": logging.CRITICAL}
    with (
        dask.config.set(
            {"distributed.scheduler.allowed-failures": 2, "distributed.deploy.lost-worker-timeout": "1s"}
        ),
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **ON_LOOPBACK, **options) as cluster,
    ):
        done = branewalk.campaign(plan, tmp_path / "s.db", scheduler=cluster)
    assert (done.finished, list(done.failed)) == (5, [1])


# Each job runs on this machine, in a process group of its own that stands for its allocation.
SBATCH = """#!/bin/sh
cp "$1" "{folder}/job.$$"
setsid bash "{folder}/job.$$" >/dev/null 2>&1 &
echo $! >> "{folder}/jobs"
echo "Submitted batch job $!"
"""
SCANCEL = '#!/bin/bash\nkill -9 -- "-$1" 2>/dev/null\nexit 0\n'


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("setsid"), reason="the mock of SLURM needs setsid")
def test_a_slurm_campaign_goes_on_past_the_first_walltime(tmp_path, monkeypatch):
    jobqueue = pytest.importorskip("dask_jobqueue")
    for name, text in (("sbatch", SBATCH.format(folder=tmp_path)), ("scancel", SCANCEL)):
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    plan, sightings = write_campaign(tmp_path, [0], steps=1000), []

    def end_first_job(state):
        # Its workers have arrived, and are still importing.
        sightings.extend(cluster.observed and [state.finished])
        if len(sightings) == 3:
            subprocess.run(["scancel", (tmp_path / "jobs").read_text().split()[0]], check=True)

    with (
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1s"}),
        jobqueue.SLURMCluster(
            cores=2,
            processes=2,
            memory="4GB",
            local_directory=str(tmp_path),
            scheduler_options=ON_LOOPBACK,
            worker_extra_args=list(LOOPBACK),
        ) as cluster,
    ):
        cluster.scale(jobs=1)
        done = branewalk.campaign(plan, tmp_path / "s.db", scheduler=cluster, on_progress=end_first_job)
    assert (done.finished, done.failed) == (2, {})
    assert len((tmp_path / "jobs").read_text().split()) == 2
