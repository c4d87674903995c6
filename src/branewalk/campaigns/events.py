"""The work that a campaign hands out, and the events that come back. Workers never touch the store."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from branewalk import __version__
from branewalk.analyses.statistics.curves import Curve
from branewalk.campaigns.packing import Packed

VERSIONS = f"branewalk {__version__} on Python {sys.version_info.major}.{sys.version_info.minor}"
"""What a worker must share with its campaign. A function's bytecode crashes another version of Python."""
ESTIMATE = "estimate"
"""What stands for the agent in a run that estimates."""
ATTEMPTS = 3
"""How often a job may end with its worker's death. Once or twice can be the machine's fault."""


class Job(NamedTuple):
    """A run, or with `run` None the survey of a landscape's pitfalls around some of its `vacua`."""

    landscape: int
    run: int | None
    settings: dict[str, Any]
    vacua: list[list[int]]
    keeps_rejections: bool = False
    agent: bytes | None = None
    versions: str = VERSIONS


class Started(NamedTuple):
    landscape: int
    run: int | None


class Found(NamedTuple):
    landscape: int
    run: int
    finds: list[Packed]


class Rejected(NamedTuple):
    """Packed points at which a function answered False. Unless `whole`, the run met more than these."""

    landscape: int
    points: list[bytes]
    whole: bool


class Sampled(NamedTuple):
    """An estimate's `Measurement`, as JSON."""

    run: int
    sample: str


class Remark(NamedTuple):
    """Something that the user must hear, such as an observable that failed."""

    run: int
    text: str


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


Event: TypeAlias = Started | Found | Rejected | Sampled | Remark | Finished | Surveyed | Failed
Send: TypeAlias = Callable[[list[Event]], None]
LAST_EVENTS = (Finished, Surveyed, Failed)
