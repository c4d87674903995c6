"""Everything that goes into a function's machine code, as a key for the cache.

numba itself watches only the file of the function that it compiles. It misses a callee in another file, and a
constant, whose value it copies into the code.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# The versions of these are part of the key, or they never change.
_LIBRARIES = ("builtins", "llvmlite", "math", "numba", "numpy")


def dependencies(function: Callable[..., Any], arguments: tuple[Any, ...]) -> str:
    """The source of all functions that it reaches, by name or through its arguments, and their constants."""
    seen: set[FunctionType] = set()
    texts, pending = set(), [("", function), *(("", part) for part in _parts(arguments))]
    while pending:
        name, value = pending.pop()
        # A numba function or intrinsic wraps a Python one.
        value = getattr(value, "py_func", None) or getattr(value, "_defn", value)
        if not isinstance(value, FunctionType):
            texts.add(f"{name} = {_constant(value)}")
        elif value not in seen and value.__module__.partition(".")[0] not in _LIBRARIES:
            seen.add(value)
            texts |= {f"{value.__qualname__} {value.__defaults__}", _source(value.__code__.co_filename)}
            pending += _named_by(value)
    return "\n".join(sorted(texts))


def _parts(arguments: tuple[Any, ...]) -> Iterator[Any]:
    """Each named tuple's fields, and its `compiled_methods`: the functions that numba picks by its type."""
    for argument in arguments:
        if isinstance(argument, tuple):
            yield type(argument).__name__, getattr(argument, "_fields", ())
            yield from getattr(argument, "compiled_methods", ())
            yield from _parts(argument)


def _named_by(function: FunctionType) -> Iterator[tuple[str, Any]]:
    names = sorted(set(_names(function.__code__)))
    scope = dict(
        zip(function.__code__.co_freevars, (x.cell_contents for x in function.__closure__ or ()), strict=True)
    )
    scope |= {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, value in scope.items():
        if not isinstance(value, ModuleType):
            yield f"{function.__qualname__} {name}", value
        elif value.__name__.partition(".")[0] not in _LIBRARIES:
            yield from ((f"{name}.{key}", x) for key, x in vars(value).items() if key in names)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)


def _constant(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_constant, value))})"
    return f"{value!r} {getattr(value, '_fields', '')}"


@cache
def _source(file: str) -> str:
    """The whole file, since finding one function in it would take longer than loading its machine code."""
    return Path(file).read_text("utf-8")
