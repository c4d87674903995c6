"""One run as a campaign plans it: a search or an estimate, with its settings checked."""

import ast
import hashlib
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from branewalk.agents.asking.runner import keywords_for
from branewalk.agents.settings import Settings
from branewalk.api.searching import agent_class
from branewalk.campaigns.events import ESTIMATE
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.identity.text import parameters_text
from branewalk.landscape.transport import to_bytes

_DEFAULTS = {field.name: field.default for field in fields(Settings) if field.name != "options"}
_BUDGET_AND_SEED = ("steps", "seconds", "seed")
_QUESTION = ("by", "where", "method", "listing")


class Run(NamedTuple):
    """`settings` are the keywords of the search or estimate. `agent` is a user's own class, for the worker.

    `chosen` tells runs apart. It leaves out defaults, so that a setting added by an upgrade repeats no run.
    """

    settings: dict[str, Any]
    chosen: str
    agent: bytes | None = None


class RunMaker:
    """Loads each of a user's agents once. Paths count from the present folder."""

    def __init__(self) -> None:
        self._agents: dict[object, tuple[type, bytes, str]] = {}

    def search(self, options: Mapping[str, Any]) -> Run:
        given = options.get("agent", "sarsa")
        name = f"{given.__module__}:{given.__name__}" if isinstance(given, type) else given
        checked = Settings.from_options(workers=1, **{**options, "agent": name})
        settings = {key: getattr(checked, key) for key in _DEFAULTS} | dict(checked.options)
        if not checked.is_asking or checked.kind.source:
            agent_class(checked)
            return Run(settings, _chosen(settings))
        if given not in self._agents:
            found = given if isinstance(given, type) else agent_class(checked)
            assert found is not None
            texts = (
                _class_texts(found)
                if found is given
                else _file_texts(Path(name.rpartition(":")[0]).expanduser())
            )
            code = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]
            self._agents[given] = found, to_bytes(found), code
        found, sent, code = self._agents[given]
        keywords_for(found, checked)
        return Run(settings, _chosen({**settings, "agent": f"{name} code={code}"}), sent)

    def estimate(self, options: Mapping[str, Any], question: Mapping[str, Any]) -> Run:
        for key in question:
            if key not in _QUESTION:
                raise unknown("key of estimate", key, _QUESTION)
        checked = Settings(**{key: options[key] for key in _BUDGET_AND_SEED if key in options})
        settings = {"agent": ESTIMATE, **{key: getattr(checked, key) for key in _BUDGET_AND_SEED}, **question}
        return Run(settings, _chosen(settings))


def _chosen(settings: Mapping[str, Any]) -> str:
    chosen = {key: x for key, x in settings.items() if key not in _DEFAULTS or x != _DEFAULTS[key]}
    return parameters_text(
        {key: int(x) if isinstance(x, float) and x.is_integer() else x for key, x in chosen.items()}
    )


def _file_texts(file: Path) -> Iterator[str]:
    """The code of a file and of the neighbours that it imports, without comments or layout."""
    files = [file]
    for path in files:
        tree = ast.parse(path.read_bytes())
        yield ast.unparse(tree)
        for node in ast.walk(tree):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                names = (
                    [node.module or ""] if isinstance(node, ast.ImportFrom) else [x.name for x in node.names]
                )
                for top in (file.parent / name.partition(".")[0] for name in names if name):
                    neighbours = [top.with_suffix(".py"), *sorted(top.rglob("*.py"))]
                    files += [each for each in neighbours if each.is_file() and each not in files]


def _class_texts(agent: type) -> Iterator[str]:
    """The methods and plain constants of a class in a script or notebook, whose other lines change often."""
    for own in (each for each in agent.__mro__ if each.__module__.partition(".")[0] != "branewalk"):
        for name, member in vars(own).items():
            if inspect.isfunction(function := getattr(member, "__func__", member)):
                try:
                    yield inspect.getsource(function)
                except OSError:
                    raise InputError(
                        f"the source of {agent.__name__} is not at hand; give it as FILE.py:NAME"
                    ) from None
            elif not name.startswith("__") and isinstance(member, (int, float, str, tuple, list)):
                yield f"{name} = {member!r}"
