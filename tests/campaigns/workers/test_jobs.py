import subprocess
import sys

from campaign_files import LANDSCAPE

from branewalk.campaigns.events import Failed, Job
from branewalk.campaigns.parcels import parcel
from branewalk.campaigns.workers.jobs import perform


def test_a_users_own_module_travels_with_the_landscape(tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text(LANDSCAPE)
    monkeypatch.syspath_prepend(tmp_path)
    landscape = __import__("only_here").triples()
    script = (
        "import pickle, sys; print(pickle.load(sys.stdin.buffer).explain([20, 20, 0]).observables['share'])"
    )
    sent = parcel(landscape)
    del sys.modules["only_here"]
    worker = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True, check=True)
    assert worker.stdout.strip() == b"20/7"


def test_a_worker_with_another_version_refuses_before_it_unpickles():
    events = []
    perform(Job(1, 7, {}, [], versions="branewalk 0.1.0 on Python 3.4"), b"", events.extend)
    [event] = events
    assert isinstance(event, Failed)
    assert "it needs branewalk 0.1.0 on Python 3.4" in event.error
