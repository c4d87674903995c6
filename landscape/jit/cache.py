"""Compiling with numba, and the cache on disk.

Each folder of the cache is named by a digest of everything that is compiled into it. Damaged machine code
would crash the process that loads it, so each file has a checksum.
"""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numba
import platformdirs
from filelock import FileLock

from branewalk.landscape.jit import decorators
from branewalk.landscape.jit.decorators import OPTIONS, Arguments, Result
from branewalk.landscape.jit.dependencies import dependencies
from branewalk.landscape.jit.kernels import kernel_key, load_kernel
from branewalk.landscape.jit.waiting import compiling, interruptibly

# Longer than any compile takes. A process that still holds the lock then has been suspended.
_SECONDS_TO_WAIT = 120

_compiling = threading.Lock()
_entries: dict[tuple[Any, ...], Any] = {}


def compiled(function: Callable[Arguments, Result], *arguments: Any) -> Callable[Arguments, Result]:
    """Machine code for calls like `function(*arguments)`, from the cache if it is there. It frees the GIL."""
    plain = getattr(function, "py_func", function)
    signature = tuple(numba.typeof(argument) for argument in arguments)

    def build() -> Any:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return numba.njit([signature], cache=True, nogil=True, **OPTIONS)(plain)
        finally:
            numba.config.CACHE_DIR = usual

    if (plain, signature) not in _entries:
        # The options of compiling are written in `decorators`.
        shared = Path(decorators.__file__).read_text("utf-8")
        folder = _folder(plain.__name__, f"{signature}{dependencies(plain, arguments)}{shared}")
        _entries[plain, signature] = _through_cache(folder, build)
    return cast(Callable[Arguments, Result], _entries[plain, signature])


def run_compiled(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function that always gets the same types. Looking them up would take longer than a small call."""
    if (function,) not in _entries:
        _entries[function,] = compiled(function, *arguments)
    return _entries[function,](*arguments)


@cache
def load_generated(source: str) -> SimpleNamespace:
    """The functions of generated source as machine code, from the cache if it is there."""
    return load_kernel(source, _folder("kernel", kernel_key(source)))


def _through_cache(folder: Path, build: Callable[[], Result]) -> Result:
    def build_alone() -> Result:
        with _compiling, _locked(folder):
            for path in folder.rglob("*.nb[ic]"):
                if not _is_intact(path):
                    path.unlink(missing_ok=True)
            result = build()
            for path in folder.rglob("*.nb[ic]"):
                if not _is_intact(path):
                    with suppress(OSError):
                        _checksum_file(path).write_bytes(_checksum(path))
            return result

    folder.mkdir(parents=True, exist_ok=True)
    with compiling():
        return interruptibly(build_alone)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock only saves compiling twice, since numba replaces files whole. Many clusters have no locks."""
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            stack.enter_context(FileLock(folder / "lock", _SECONDS_TO_WAIT, fallback_to_soft=False))
        yield


def _is_intact(path: Path) -> bool:
    try:
        return _checksum_file(path).read_bytes() == _checksum(path)
    except OSError:
        return False


def _checksum(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _folder(kind: str, content: str) -> Path:
    digest = hashlib.sha256(f"{sys.version}{numba.__version__}{content}".encode()).hexdigest()[:24]
    chosen = os.environ.get("BRANEWALK_CACHE") or platformdirs.user_cache_dir("branewalk")
    folder = Path(chosen, f"{kind}-{digest}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return _scratch_cache() / folder.name
    return folder


@cache
def _scratch_cache() -> Path:
    folder = tempfile.mkdtemp(prefix="branewalk-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
