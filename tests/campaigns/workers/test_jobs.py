from branewalk.campaigns.events import Failed, Job
from branewalk.campaigns.workers.jobs import perform


def test_a_worker_with_another_version_refuses_before_it_unpickles():
    events = []
    perform(Job(1, 7, {}, [], versions="branewalk 0.1.0 on Python 3.4"), b"", events.extend)
    event = events[-1]
    assert isinstance(event, Failed)
    assert "it needs branewalk 0.1.0 on Python 3.4" in event.error
