"""Compiling with numba, and the cache on disk.

numba does not notice that a callee in another file changed, so each cache folder is named by a digest of
everything that is compiled into it.
"""

import atexit
import hashlib
import importlib.util
import os
import pickle
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numba
import platformdirs
from filelock import FileLock

from branewalk.landscape.jit.decorators import OPTIONS, Arguments, Result
from branewalk.landscape.jit.kernels import kernel_key, load_kernel
from branewalk.landscape.jit.waiting import compiling, interruptibly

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
        folder = _folder(plain.__name__, f"{plain.__module__}{signature}{_package_digest(plain.__module__)}")
        _entries[plain, signature] = _through_cache(folder, build)
    return cast(Callable[Arguments, Result], _entries[plain, signature])


@cache
def load_generated(source: str) -> SimpleNamespace:
    """The functions of generated source as machine code, from the cache if it is there."""
    return load_kernel(source, _folder("kernel", kernel_key(source)))


def _through_cache(folder: Path, build: Callable[[], Result]) -> Result:
    def build_alone() -> Result:
        with _compiling, FileLock(folder / "lock"):
            try:
                return build()
            except (EOFError, pickle.UnpicklingError):
                # A crash or a full disk cut a cache file short.
                for path in folder.rglob("*.nb[ic]"):
                    path.unlink()
                return build()

    folder.mkdir(parents=True, exist_ok=True)
    with compiling():
        return interruptibly(build_alone)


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


@cache
def _package_digest(module: str) -> str:
    """A digest of the files whose compiled code this module of ours may call."""
    parts = sorted(
        {"landscape", *module.split(".")[1:2]} if module.startswith("branewalk.") else {"landscape"}
    )
    folders = (Path(importlib.import_module(f"branewalk.{part}").__path__[0]) for part in parts)
    texts = (path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(text for text in texts if b"@inlined" in text)).hexdigest()
