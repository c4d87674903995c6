"""A landscape as bytes, from which another process builds the same landscape.

Plain pickling would not do. sympy simplifies what it unpickles, which turns `abs(1/x) >= 0` into True, and a
worker may not have the files in which the user's functions stand.
"""

import functools
import io
import pickle
import sys
import sysconfig
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import sympy
from sympy.core.function import Application
from sympy.core.relational import Relational

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.sympy_functions import as_written

_PYTHON = "{}.{}".format(*sys.version_info)
_SIMPLIFYING = (sympy.Add, sympy.Mul, sympy.Pow, Relational, Application)
_registry_lock = threading.RLock()


class Portable:
    """An object that goes through `to_bytes` whoever pickles it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (to_bytes(self),)


def to_bytes(landscape: Any) -> bytes:
    """The landscape for another process, with all of the user's own code that it needs."""
    buffer = io.BytesIO()
    buffer.write(f"{_PYTHON}\n".encode())
    pickler = _Pickler(buffer)
    with _registry_lock:
        try:
            pickler.dump(landscape)
        except (pickle.PicklingError, TypeError) as error:
            name = getattr(landscape, "name", "the landscape")
            raise InputError(
                f"{name} cannot be sent to a worker ({error}); create that object in the function"
            ) from error
        finally:
            for module in pickler.registered:
                cloudpickle.unregister_pickle_by_value(module)
    return buffer.getvalue()


def from_bytes(data: bytes) -> Any:
    """The landscape that `to_bytes` was given."""
    python, _, pickled = data.partition(b"\n")
    if python.decode() != _PYTHON:
        # Functions travel as bytecode, which crashes any other version.
        raise InputError(
            f"the landscape comes from Python {python.decode()}, and this process runs Python {_PYTHON}; "
            "use the same version for both"
        )
    return pickle.loads(pickled)


def is_installed(path: Path) -> bool:
    """Whether a file or folder belongs to Python or to an installed library, which every worker has."""
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_library or path.is_relative_to(sysconfig.get_path("stdlib"))


def _is_users_own(module: ModuleType | None) -> bool:
    if module is None or module.__name__.partition(".")[0] == "branewalk":
        return False
    if file := vars(module).get("__file__"):
        return _is_users_source(file)
    # A folder without an __init__.py is a package too. Its `__path__` needs its parent in sys.modules.
    parts = [x for x in vars(module).values() if isinstance(x, ModuleType)]
    return any(x.__name__.startswith(f"{module.__name__}.") and _is_users_own(x) for x in parts)


@functools.cache
def _is_users_source(file: str) -> bool:
    return file.endswith(".py") and not is_installed(Path(file))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.registered: list[ModuleType] = []

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, _SIMPLIFYING):
            return as_written, (type(item), *item.args)
        if isinstance(item, Portable):
            return object.__new__, (type(item),), item.__getstate__()
        if isinstance(item, ModuleType) and _is_users_own(item):
            # The contents come second, so that modules may import each other.
            return ModuleType, (item.__name__,), _contents(item)
        if isinstance(item, functools._lru_cache_wrapper):
            # It would be pickled by its name, which a worker cannot look up in a user's file.
            return _cached, (item.__wrapped__, item.cache_parameters())
        if isinstance(item, (FunctionType, type)):
            self._send_by_value(sys.modules.get(item.__module__))
        return super().reducer_override(item)

    def _send_by_value(self, module: Any) -> None:
        if _is_users_own(module) and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.registered.append(module)


def _contents(module: ModuleType) -> dict[str, Any]:
    of_this_process = ("__builtins__", "__loader__", "__spec__")
    contents = {name: value for name, value in vars(module).items() if name not in of_this_process}
    if not isinstance(contents.get("__path__", []), list):
        contents["__path__"] = []
    return contents


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**parameters)(function)  # type: ignore[no-any-return]
