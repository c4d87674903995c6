"""Carrying out one job, in a worker process or on a cluster."""

import hashlib
import pickle
import threading
import time
import traceback

from branewalk.agents.search.finds import Find, Progress
from branewalk.analyses.statistics.curves import discovery_curve
from branewalk.analyses.statistics.pitfalls import survey
from branewalk.api.searching import search
from branewalk.campaigns.events import (
    VERSIONS,
    Event,
    Failed,
    Finished,
    Found,
    Job,
    Rejected,
    Send,
    Started,
    Surveyed,
)
from branewalk.campaigns.packing import Packing
from branewalk.campaigns.workers.rejections import Rejections
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

_SECONDS_BETWEEN_SAVES = 0.5
_FINDS_AT_ONCE = 5000

_last_used = threading.local()


def perform(job: Job, parcel: bytes, send: Send) -> None:
    """Do a job on the landscape in `parcel`. Whatever goes wrong in it becomes its last event."""
    try:
        send([Started(job.landscape, job.run)])
        if job.versions != VERSIONS:
            raise InputError(f"the worker has {VERSIONS}; it needs {job.versions}")
        # Runs come landscape by landscape, and the object keeps its compiled plans.
        if getattr(_last_used, "key", None) != (key := (job.landscape, hashlib.sha256(parcel).digest())):
            _last_used.landscape, _last_used.key = pickle.loads(parcel), key
            _last_used.rejections = Rejections()
            if job.keeps_rejections:
                _last_used.rejections.watch(_last_used.landscape)
        landscape = _last_used.landscape
        if job.run is None:
            send([Surveyed(job.landscape, survey(landscape, job.vacua))])
        else:
            _Run(job, job.run, landscape, _last_used.rejections, send).search()
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, InputError) else traceback.format_exc(limit=-3).strip()
        send([Failed(job.landscape, job.run, cause)])


class _Run:
    def __init__(
        self, job: Job, number: int, landscape: Landscape, rejections: Rejections, send: Send
    ) -> None:
        self._job, self._number, self._landscape, self._send = job, number, landscape, send
        self._rejections = rejections
        self._packing = Packing.for_ranges(landscape.ranges)
        self._unsent: dict[bool, list[Find]] = {True: [], False: []}
        self._reported = 0
        self._last_sent = 0.0

    def search(self) -> None:
        self._last_sent = time.monotonic()
        try:
            outcome = search(self._landscape, on_progress=self._progress, **self._job.settings).outcome
        except Exception:
            self._flush()
            raise
        if outcome.stop == "interrupted":
            self._flush()
            raise InputError("the run was interrupted on its worker")
        if self._reported != len(outcome.finds) + len(outcome.undecided):
            self._unsent = {True: outcome.finds, False: outcome.undecided}
        curve = discovery_curve([(find.step, find.seconds) for find in outcome.finds])
        totals = (int(outcome.steps), outcome.seconds, len(outcome.finds))
        rejected = Rejected(self._job.landscape, *self._rejections.take(self._packing))
        self._flush(rejected, Finished(self._number, outcome.stop, outcome.complete, *totals, curve))

    def _progress(self, progress: Progress) -> None:
        self._unsent[True] += progress.finds
        self._unsent[False] += progress.undecided
        self._reported += len(progress.finds) + len(progress.undecided)
        if time.monotonic() > self._last_sent + _SECONDS_BETWEEN_SAVES:
            self._flush()

    def _flush(self, *last: Event) -> None:
        """Sends even when there is nothing new, which is how a worker learns that its campaign is gone."""
        unsent, self._unsent = self._unsent, {True: [], False: []}
        events: list[Event] = []
        for verified, finds in unsent.items():
            for start in range(0, len(finds), _FINDS_AT_ONCE):
                if events:
                    self._send(events)
                packed = self._packing.pack(finds[start : start + _FINDS_AT_ONCE], verified)
                events = [Found(self._job.landscape, self._number, packed)]
        self._send([*events, *last])
        self._last_sent = time.monotonic()
