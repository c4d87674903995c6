"""The work that a campaign hands out, and the events that come back. Workers never touch the store."""

import functools
import io
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

import cloudpickle

from branewalk import __version__
from branewalk.agents.search.finds import Find, Progress
from branewalk.analyses.statistics.curves import Curve, discovery_curve
from branewalk.campaigns.packing import Packed, Packing
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError

VERSION = __version__
_SECONDS_BETWEEN_SAVES = 0.5
_FINDS_AT_ONCE = 5000


class Job(NamedTuple):
    """A run, or with `run` None the survey of a landscape's pitfalls around some of its `vacua`."""

    landscape: int
    digest: str
    run: int | None
    settings: dict[str, Any]
    vacua: list[list[int]]
    version: str = VERSION


class Started(NamedTuple):
    run: int


class Found(NamedTuple):
    landscape: int
    run: int
    finds: list[Packed]


class Finished(NamedTuple):
    run: int
    stop: str
    complete: bool
    steps: int
    seconds: float
    found: int
    curve: Curve


class Surveyed(NamedTuple):
    landscape: int
    pitfalls: list[Any]


class Failed(NamedTuple):
    landscape: int
    run: int | None
    error: str


Event: TypeAlias = Started | Found | Finished | Surveyed | Failed
Send: TypeAlias = Callable[[list[Event]], None]
LAST_EVENTS = (Finished, Surveyed, Failed)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, item: Any) -> Any:
        # `functools.cache` pickles by name, which a worker cannot look up in a user's file.
        if isinstance(item, functools._lru_cache_wrapper):
            return _cached, (item.__wrapped__, item.cache_parameters())
        return super().reducer_override(item)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**parameters)(function)  # type: ignore[no-any-return]


def parcel(landscape: Landscape, modules: Iterable[str]) -> bytes:
    """The landscape for a worker, with the user's own `modules` inside, which the worker may not have."""
    names = set(modules) - {"__main__"} - cloudpickle.list_registry_pickle_by_value()
    own = [sys.modules[name] for name in names if name in sys.modules]
    buffer = io.BytesIO()
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(buffer).dump(landscape)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{landscape.name} cannot be sent to a worker ({error}); create that object in the function"
        ) from error
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    return buffer.getvalue()


_last_used = threading.local()


def perform(job: Job, landscape: bytes, send: Send) -> None:
    """Do a job. Whatever goes wrong in it becomes its last event."""
    try:
        if job.version != VERSION:
            raise InputError(f"the worker has branewalk {VERSION}; install {job.version} there too")
        # Runs come landscape by landscape, and the object keeps its compiled plans.
        if getattr(_last_used, "digest", None) != job.digest:
            _last_used.landscape, _last_used.digest = pickle.loads(landscape), job.digest
        if job.run is None:
            from branewalk.analyses.statistics.pitfalls import survey

            send([Surveyed(job.landscape, survey(_last_used.landscape, job.vacua))])
        else:
            _Run(job, job.run, _last_used.landscape, send).search()
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, InputError) else traceback.format_exc(limit=-3).strip()
        send([Failed(job.landscape, job.run, cause)])


class _Run:
    def __init__(self, job: Job, number: int, landscape: Landscape, send: Send) -> None:
        self._job, self._number, self._landscape, self._send = job, number, landscape, send
        self._packing = Packing.for_ranges(landscape.ranges)
        self._unsent: dict[bool, list[Find]] = {True: [], False: []}
        self._reported = 0
        self._last_sent = 0.0

    def search(self) -> None:
        from branewalk.api.searching import search

        self._send([Started(self._number)])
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
        self._flush(Finished(self._number, outcome.stop, outcome.complete, *totals, curve))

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
