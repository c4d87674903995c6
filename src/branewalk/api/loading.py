"""From a landscape's name to the landscape."""

import inspect
import os
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.exact.calls import OneColumn
from branewalk.landscape.files.building import read_landscape
from branewalk.landscape.files.neighbours import FILE_MODULE, Neighbours, WithNeighbours
from branewalk.landscape.formulas.decimals import with_fractions
from branewalk.landscape.moves import flatten
from branewalk.landscape.symmetry.invariance import symmetries_proven
from branewalk.models import BUILT_IN


def load(source: str | os.PathLike[str] | Landscape, /, **parameters: Any) -> Landscape:
    """The landscape that a built-in name, a `.toml` file or `file.py:name` gives, with its parameters set.

    A `Landscape` is passed through. Its declared symmetries are checked in every case.
    """
    landscape = _find(source, parameters)
    if not landscape.coordinates:
        raise InputError(f"landscape {landscape.name!r} has no coordinates")
    landscape.derived(symmetries_proven)
    return landscape


def _find(source: object, parameters: Mapping[str, Any]) -> Landscape:
    if isinstance(source, Landscape):
        if parameters:
            raise InputError(
                f"{source.name} is already built, so {', '.join(parameters)} cannot be set; "
                "give a function of the parameters that returns the landscape"
            )
        return source
    if not isinstance(source, (str, os.PathLike)):
        raise InputError(f"expected a Landscape, a built-in name or a file's path, not {source!r}")
    name = os.fspath(source)
    if name in BUILT_IN:
        module, function = BUILT_IN[name][0].split(":")
        return _build(getattr(import_module(f"branewalk.models.{module}"), function), parameters)
    file, _, attribute = name.rpartition(":")
    if file.lower().endswith(".py"):
        return _from_python(Path(file).expanduser(), attribute, parameters)
    if name.lower().endswith(".py"):
        raise InputError(f"write {name}:NAME, where NAME is the landscape or the function that builds it")
    if name.lower().endswith(".toml"):
        return read_landscape(Path(name).expanduser(), parameters)
    raise InputError(f"{unknown('landscape', name, BUILT_IN)} Or give FILE.toml or FILE.py:NAME.")


def _build(builder: Callable[..., Landscape], parameters: Mapping[str, Any]) -> Landscape:
    signature = inspect.signature(builder).parameters
    known = {name: x for name, x in signature.items() if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD)}
    if not any(x.kind is x.VAR_KEYWORD for x in signature.values()):
        for name in parameters:
            if name not in known:
                raise unknown("parameter", name, known)
    defaults = {name: x.default for name, x in known.items() if x.default is not x.empty}
    for name in known:
        if name not in defaults and name not in parameters:
            raise InputError(f"the parameter {name} has no default; set it, as in --set {name}=3")
    # A decimal from --set or a campaign file is exact, unless the builder's own default is a float.
    floats = {name for name, x in defaults.items() if any(isinstance(each, float) for each in flatten([x]))}
    return builder(**{name: x if name in floats else with_fractions(x) for name, x in parameters.items()})


def load_name(path: Path, name: str) -> object:
    """What a user's Python file calls `name`."""
    with _running(path) as (module, _):
        if not hasattr(module, name):
            raise unknown("name", name, [key for key, x in vars(module).items() if isinstance(x, type)])
        return getattr(module, name)


def _from_python(path: Path, name: str, parameters: Mapping[str, Any]) -> Landscape:
    with _running(path) as (module, neighbours):
        offered = {
            key: value
            for key, value in vars(module).items()
            if isinstance(value, Landscape) or getattr(value, "__module__", None) == FILE_MODULE
        }
        if not hasattr(module, name):
            raise unknown("name", name, offered)
        found = getattr(module, name)
        landscape = _build(found, parameters) if callable(found) else found
        if not isinstance(landscape, Landscape):
            raise InputError(f"{name} must be a Landscape or return one, not {type(landscape).__name__}")
        if landscape is found:
            _find(landscape, parameters)
    if neighbours.sources:
        _lend(neighbours, landscape)
    # Two settings of one file must not pass for the same landscape.
    landscape.parameters = {**parameters, **landscape.parameters}
    return landscape


@contextmanager
def _running(path: Path) -> Iterator[tuple[ModuleType, Neighbours]]:
    """Run a user's file, which may import its neighbours. Its errors name the line."""
    if not path.is_file():
        raise InputError(f"{path}: No such file or directory")
    neighbours = Neighbours(path)
    try:
        with neighbours:
            yield neighbours.run(path), neighbours
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}, line {frames[-1].lineno}" if frames else path
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{place}: {cause}") from error


def _lend(neighbours: Neighbours, landscape: Landscape) -> None:
    """Let each of the user's functions in the landscape import the neighbours of its file."""
    wrappers: dict[int, WithNeighbours] = {}

    def wrapped(function: Any) -> Any:
        if isinstance(function, OneColumn):
            return OneColumn(wrapped(function.function))
        if function is None or _is_ours(function):
            return function
        return wrappers.setdefault(id(function), WithNeighbours(neighbours, function))

    landscape.conditions = [replace(x, function=wrapped(x.function)) for x in landscape.conditions]
    landscape.columns = [replace(x, function=wrapped(x.function)) for x in landscape.columns]
    landscape.readers = {name: wrapped(reader) for name, reader in landscape.readers.items()}
    landscape.display = wrapped(landscape.display)
    if landscape.objective:
        landscape.objective = replace(landscape.objective, function=wrapped(landscape.objective.function))
    if landscape.core:
        _lend(neighbours, landscape.core.landscape)
        landscape.core = replace(landscape.core, completions=wrapped(landscape.core.completions))
    landscape.forget_derived()


def _is_ours(function: Any) -> bool:
    inner = function.func if isinstance(function, partial) else function
    return str(getattr(inner, "__module__", "")).startswith("branewalk.")
