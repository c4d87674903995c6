"""From a campaign as the user states it to its list of runs. All of it is checked before any run starts."""

import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from branewalk.agents.settings import Settings
from branewalk.api.estimating.tallying import Question
from branewalk.api.loading import load
from branewalk.campaigns.events import ESTIMATE
from branewalk.campaigns.runs import Run, RunMaker
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.files.document import read_toml_file
from branewalk.models import BUILT_IN

MAX_RUNS = 200_000
MAX_LANDSCAPES = 5_000

_AXES = {"agents": "agent", "seeds": "seed", "steps": "steps", "seconds": "seconds"}
_SHARED = (*_AXES, "settings", "estimate")
_OWN = ("landscape", "parameters", "sweep")
_NOT_SETTINGS = {"workers": "each run has one worker; --workers says how many run at once"} | {
    field: f"write {key} = ... above [settings]" for key, field in _AXES.items()
}


class Planned(NamedTuple):
    """`origin` is a built-in's name or a file, or None for a landscape that was given as a Python object."""

    landscape: Landscape
    origin: str | Path | None
    runs: list[Run]


def read_campaign(path: Path) -> dict[str, Any]:
    try:
        return read_toml_file(path)
    except (InputError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def plan_runs(campaign: Mapping[str, Any], folder: Path) -> list[Planned]:
    """Each landscape with its runs. Paths, those among the parameters too, count from `folder`."""
    _check_keys(campaign, (*_SHARED, "landscapes"))
    entries = _listed(campaign.get("landscapes", []))
    if not entries:
        raise InputError('there is nothing to search; add [[landscapes]] and landscape = "pati-salam"')
    drafts, runs, landscapes, maker = [], 0, 0, RunMaker()
    for number, given in enumerate(entries, 1):
        with _in_entry(number), chdir(folder):
            entry = given if isinstance(given, Mapping) else {"landscape": given}
            _check_keys(entry, (*_OWN, *_SHARED))
            sweep, settings = _sweep(entry), _settings(campaign, entry)
            landscapes += _size(sweep)
            runs += _size(sweep) * _size(settings)
            if runs > MAX_RUNS or landscapes > MAX_LANDSCAPES:
                raise InputError(
                    f"a campaign has at most {MAX_RUNS:,} runs and {MAX_LANDSCAPES:,} landscapes"
                )
            if (question := _question(campaign, entry)) is None:
                grid = [maker.search(options) for options in _grid(settings)]
            else:
                grid = [maker.estimate(options, question) for options in _grid(settings)]
            drafts.append((entry["landscape"], sweep, grid))
    planned, built = [], {}
    for number, (source, sweep, grid) in enumerate(drafts, 1):
        with _in_entry(number), chdir(folder):
            origin = _origin(source)
            for parameters in _grid(sweep):
                # A landscape that is listed twice, with other runs, is still one landscape.
                key = (
                    origin or id(source),
                    repr(parameters),
                    json.dumps(parameters, default=id, skipkeys=True),
                )
                if key not in built:
                    built[key] = _build(source, parameters)
                if grid[0].settings["agent"] == ESTIMATE:
                    asked = grid[0].settings
                    Question(
                        built[key], asked.get("where"), _listed(asked.get("by", ()))
                    )  # Refuses a bad one.
                planned.append(Planned(built[key], origin, grid))
    return planned


@contextmanager
def _in_entry(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"landscape {number} of the campaign: {error}") from error


def _check_keys(table: Mapping[str, Any], keys: Sequence[str]) -> None:
    for key in table:
        if key in Settings.names() and key not in _NOT_SETTINGS:
            raise InputError(f"{key} belongs under [settings]")
        if key not in keys:
            raise unknown("key", key, keys)


def _listed(value: Any) -> Sequence[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, (list, tuple, range)) else [value]


def _table(entry: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    value = entry.get(key, {})
    if not isinstance(value, Mapping):
        raise InputError(f"{key} must be a table, as in {key} = {{ name = ... }}")
    return value


def _sweep(entry: Mapping[str, Any]) -> dict[str, Sequence[Any]]:
    if "landscape" not in entry:
        raise InputError('say which it is, as in landscape = "pati-salam"')
    fixed, swept = _table(entry, "parameters"), _table(entry, "sweep")
    for name, values in swept.items():
        if name in fixed:
            raise InputError(f"{name} is both under parameters and under sweep; keep one")
        if not isinstance(values, (list, tuple, range)) and not getattr(values, "ndim", 0):
            raise InputError(f"the sweep of {name} must be a list of values, as in {name} = [4, 5]")
    return {name: [value] for name, value in fixed.items()} | {k: _listed(v) for k, v in swept.items()}


def _settings(campaign: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Sequence[Any]]:
    """The values of each setting. What a landscape states itself overrides the campaign's."""
    chosen: dict[str, Any] = {}
    for level in (campaign, entry):
        for name in _table(level, "settings"):
            if name in _NOT_SETTINGS or name in _AXES:
                raise InputError(f"{name} is no setting: {_NOT_SETTINGS[_AXES.get(name, name)]}")
        if "steps" in level or "seconds" in level:
            chosen = {name: value for name, value in chosen.items() if name not in ("steps", "seconds")}
        chosen |= {**_table(level, "settings"), **{_AXES[key]: level[key] for key in _AXES if key in level}}
    if chosen.get("steps") is None and chosen.get("seconds") is None:
        raise InputError("each run needs a budget; write steps = 20_000_000 or seconds = 60 at the top")
    if "seed" in chosen and _listed(chosen["seed"]) == [chosen["seed"]] and type(chosen["seed"]) is int:
        raise InputError("seeds must be a list, as in seeds = [0, 1, 2]")
    axes = {name: _listed(value) for name, value in chosen.items()}
    if "steps" in axes:
        # TOML reads 2e7 as a float.
        axes["steps"] = [int(x) if isinstance(x, float) and x.is_integer() else x for x in axes["steps"]]
    # Seeds vary slowest, so that a campaign cut short has tried every agent.
    return {name: axes[name] for name in sorted(axes, key=lambda name: (name != "seed", name))}


def _question(campaign: Mapping[str, Any], entry: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """What the entry's runs estimate, or None if they search."""
    level = entry if "estimate" in entry else campaign
    if level.get("estimate", False) is False:
        return None
    if "agents" in level or "settings" in level or "agents" in entry or "settings" in entry:
        raise InputError("an estimate takes no agents or settings; list the landscape twice to search it too")
    return {} if level["estimate"] is True else _table(level, "estimate")


def _size(axes: Mapping[str, Sequence[Any]]) -> int:
    for name, values in axes.items():
        if not values:
            raise InputError(f"the list of values for {name} is empty")
    return math.prod(map(len, axes.values()))


def _grid(axes: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _origin(source: Any) -> str | Path | None:
    if not isinstance(source, (str, os.PathLike)):
        return None
    return source if isinstance(source, str) and source in BUILT_IN else Path(source).expanduser().resolve()


def _build(source: Any, parameters: dict[str, Any]) -> Landscape:
    if callable(source):
        landscape = load(source(**parameters))
        landscape.parameters = {**parameters, **landscape.parameters}
        return landscape
    if isinstance(source, (str, os.PathLike)) and ".py:" in (name := os.fspath(source)):
        # The file's `__file__` must still be right once the folder has changed back.
        source = str(Path(name).expanduser().absolute())
    return load(source, **parameters)
