"""What runs in a local worker process. It imports little, so that the process soon ignores Ctrl-C."""

import os
import signal
import threading
from contextlib import suppress
from typing import Any

_campaign: Any = None
"""This worker's end of the pipe to its campaign."""


def start(connection: Any) -> None:
    """Ctrl-C is the campaign's to handle. The worker ends the moment the campaign does, even by `kill -9`."""
    global _campaign
    _campaign = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a user's function prints must not mix with the command's results.
    os.dup2(2, 1)
    threading.Thread(target=_end_with_campaign, daemon=True).start()


def work(job: Any, parcel: bytes) -> None:
    from branewalk.campaigns.workers.jobs import perform

    perform(job, parcel, _campaign.send)


def _end_with_campaign() -> None:
    with suppress(EOFError, OSError):
        _campaign.recv()
    os._exit(0)
