"""Calling this package's compiled functions."""

from collections.abc import Callable
from typing import Any

from branewalk.landscape.jit.cache import compiled

_entries: dict[Callable[..., Any], Callable[..., Any]] = {}


def run_compiled(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function that always gets the same types. Looking them up would take longer than a small call."""
    if function not in _entries:
        _entries[function] = compiled(function, *arguments)
    return _entries[function](*arguments)
