import errno
import os
import shutil
import subprocess
import sys
import threading

import pytest
from campaign_files import process, query, write_campaign
from file_systems import WITHOUT_LOCKS, refuse_locks

from branewalk.campaigns.storage import locking


@pytest.mark.parametrize("number", [errno.ENOSYS, 524])
def test_without_flock_campaigns_still_take_turns_and_a_killed_one_blocks_nothing(
    tmp_path, monkeypatch, number
):
    refuse_locks(monkeypatch, number)
    monkeypatch.setattr(locking, "_SECONDS_OF_LEASE", 0.5)
    store, order, waiting = tmp_path / "s.db", [], threading.Event()

    def second():
        with locking.writing_alone(store, lambda _: waiting.set()):
            order.append("second")

    with locking.writing_alone(store, print):
        left_behind = (tmp_path / "s.db.lease").read_bytes()
        (thread := threading.Thread(target=second)).start()
        assert waiting.wait(60)
        order.append("first")
    thread.join()
    (tmp_path / "s.db.lease").write_bytes(left_behind)
    second()
    assert order == ["first", "second", "second"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler")
def test_a_campaign_runs_where_even_sqlite_cannot_lock(tmp_path):
    library, store = tmp_path / "without_locks.so", tmp_path / "s.db"
    command = ["cc", "-shared", "-fPIC", "-DERROR=524", "-o", library, "-x", "c", "-", "-ldl"]
    subprocess.run(command, input=WITHOUT_LOCKS, text=True, check=True)
    environment = os.environ | {"LD_PRELOAD": str(library)}
    for arguments in (
        ("campaign", write_campaign(tmp_path, [0], ["sarsa"]), "--store", store),
        ("export", store, "--out", tmp_path / "vacua.csv"),
    ):
        with process("branewalk", *arguments, env=environment) as run:
            assert run.wait(300) == 0
    assert (
        len((tmp_path / "vacua.csv").read_text().splitlines()) - 1
        == query(store, "SELECT found FROM runs")
        > 0
    )
