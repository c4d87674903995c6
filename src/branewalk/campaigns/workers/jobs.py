"""Carrying out one job, in a worker process or on a cluster."""

import hashlib
import json
import threading
import time
import traceback

from branewalk.agents.search.finds import Find, Outcome, Progress
from branewalk.analyses.statistics.curves import discovery_curve
from branewalk.analyses.statistics.pitfalls import survey
from branewalk.api.estimating.estimate import estimate
from branewalk.api.results import Result
from branewalk.api.searching import search
from branewalk.campaigns.events import (
    ESTIMATE,
    VERSIONS,
    Event,
    Failed,
    Finished,
    Found,
    Job,
    Rejected,
    Remark,
    Sampled,
    Send,
    Started,
    Surveyed,
)
from branewalk.campaigns.packing import Packing
from branewalk.campaigns.workers.rejections import Rejections
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.transport import from_bytes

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
            _last_used.landscape, _last_used.key = from_bytes(parcel), key
            _last_used.rejections = Rejections()
            if job.keeps_rejections:
                _last_used.rejections.watch(_last_used.landscape)
        landscape = _last_used.landscape
        if job.run is None:
            send([Surveyed(job.landscape, survey(landscape, job.vacua))])
        else:
            run = _Run(job, job.run, landscape, _last_used.rejections, send)
            (run.estimate if job.settings["agent"] == ESTIMATE else run.search)()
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
        self._last_sent = time.monotonic()

    def search(self) -> None:
        own_agent = {"agent": from_bytes(self._job.agent)} if self._job.agent else {}
        try:
            outcome = search(
                self._landscape, on_progress=self._progress, **self._job.settings | own_agent
            ).outcome
        except Exception as error:
            # A condition that raises ends the search, but what was found until then is kept.
            if isinstance(result := getattr(error, "result", None), Result):
                self._catch_up(result.outcome)
            self._flush()
            raise
        self._catch_up(outcome)
        self._refuse_interrupted(outcome.stop == "interrupted")
        curve = discovery_curve(sorted((find.step, find.seconds) for find in outcome.finds))
        totals = (int(outcome.steps), outcome.seconds, len(outcome.finds))
        remarks = [*outcome.messages, *(f"not proven complete: {reason}" for reason in outcome.unproven)]
        self._finish(remarks, Finished(self._number, outcome.stop, outcome.complete, *totals, curve))

    def estimate(self) -> None:
        question = {key: value for key, value in self._job.settings.items() if key != "agent"}
        result = estimate(self._landscape, workers=1, on_progress=self._progress, **question)
        self._refuse_interrupted(result.interrupted)
        sample = Sampled(self._number, json.dumps(result.measurement.as_data()))
        finished = Finished(
            self._number, "estimated", False, int(result.steps), result.seconds, 0, discovery_curve([])
        )
        self._finish(result.notes, sample, finished)

    def _catch_up(self, outcome: Outcome) -> None:
        if self._reported != len(outcome.finds) + len(outcome.undecided):
            self._unsent = {True: self._unsent[True] + outcome.finds, False: outcome.undecided}

    def _refuse_interrupted(self, interrupted: bool) -> None:
        if interrupted:
            self._flush()
            raise InputError("the run was interrupted on its worker")

    def _finish(self, remarks: list[str], *last: Event) -> None:
        rejected = Rejected(self._job.landscape, *self._rejections.take(self._packing))
        self._flush(rejected, *(Remark(self._number, text) for text in remarks), *last)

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
