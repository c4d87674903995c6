import subprocess
import sys

from campaign_files import LANDSCAPE

from branewalk.campaigns.jobs import Failed, Job, parcel, perform
from branewalk.landscape.identity.text import Identity


def test_a_users_own_module_travels_with_the_landscape(tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text(LANDSCAPE)
    monkeypatch.syspath_prepend(tmp_path)
    landscape = __import__("only_here").triples()
    script = (
        "import pickle, sys; print(pickle.load(sys.stdin.buffer).explain([20, 20, 0]).observables['share'])"
    )
    sent = parcel(landscape, Identity(landscape).modules)
    del sys.modules["only_here"]
    worker = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True, check=True)
    assert worker.stdout.strip() == b"20/7"


def test_a_worker_with_another_version_refuses():
    events = []
    perform(Job(1, "digest", 7, {}, [], version="0.0.0"), b"", events.extend)
    [event] = events
    assert isinstance(event, Failed)
    assert "install 0.0.0" in event.error
