"""Sending a landscape to another process."""

import functools
import io
import pickle
import site
import sys
import sysconfig
from collections.abc import Callable
from typing import Any

import cloudpickle

from branewalk.landscape.errors import InputError

_INSTALLED = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, item: Any) -> Any:
        # `functools.cache` pickles by name, which a worker cannot look up in a user's file.
        if isinstance(item, functools._lru_cache_wrapper):
            return _cached, (item.__wrapped__, item.cache_parameters())
        return super().reducer_override(item)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**parameters)(function)  # type: ignore[no-any-return]


def parcel(value: Any) -> bytes:
    """The value for a worker, with the user's own modules inside, which the worker may not have."""
    known = {"__main__", "__mp_main__", *cloudpickle.list_registry_pickle_by_value()}
    own = [
        module
        for name, module in list(sys.modules.items())
        if name not in known and name.partition(".")[0] != "branewalk"
        if (file := vars(module).get("__file__") or "").endswith(".py") and not file.startswith(_INSTALLED)
        if module.__name__ == name
    ]
    buffer = io.BytesIO()
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(buffer).dump(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"a landscape cannot be sent to a worker ({error}); create that object in the function"
        ) from error
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    return buffer.getvalue()
