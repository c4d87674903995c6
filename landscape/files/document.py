"""A landscape file as TOML: its sections, and errors that say where in it they arose."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.formulas.decimals import SpelledFloat

MAX_BYTES = 2_000_000
SECTIONS = (
    *("parameters", "coordinates", "definitions", "boundaries", "consistency", "target", "implied"),
    *("observables", "blocks", "interchangeable", "symmetries", "moves", "start", "episodes", "vouched"),
    *("minimize", "maximize", "latex"),
)
_TEXTS = ("name", "description", "notes")


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self.at():
            self.content = read_toml_file(path)
            for key, value in self.content.items():
                if key not in (*SECTIONS, *_TEXTS):
                    raise unknown("section", key, (*SECTIONS, *_TEXTS))
                if key in SECTIONS and not isinstance(value, dict):
                    raise InputError(f"write a line [{key}], and under it one `name = ...` for each entry")
                texts = value if key == "notes" and isinstance(value, list) else [value]
                if key in _TEXTS and not all(isinstance(text, str) for text in texts):
                    raise InputError(f"{key} must be a text in quotes")
            if not self.section("coordinates"):
                raise InputError("there are no coordinates; add [coordinates] and x = { range = [0, 9] }")

    def section(self, name: str) -> dict[str, Any]:
        entries: dict[str, Any] = self.content.get(name, {})
        return entries

    @contextmanager
    def at(self, section: str = "", key: str = "") -> Iterator[None]:
        """Put the file, the section and the key before the message of any `InputError`."""
        try:
            yield
        except (InputError, RecursionError) as error:
            message = "it is nested too deeply" if isinstance(error, RecursionError) else error
            place = f"{self.path}: [{section}] {key}".rstrip() if section else self.path
            raise InputError(f"{place}: {message}") from None


def table(value: Any, example: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    """`value`, which must be a TOML table with no keys but these."""
    if not isinstance(value, dict) or not value:
        raise InputError(f"expected a table such as {example}")
    for key in value:
        if keys is not None and key not in keys:
            raise unknown("key", key, keys)
    return value


def read_toml_file(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"the file is past the limit of {MAX_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(error.strerror) from None
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text; save it as UTF-8") from None
    try:
        return tomllib.loads(text, parse_float=SpelledFloat)
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        raise InputError(f"no valid TOML: {error}.{_toml_fix(line)}") from None


def _toml_fix(line: str) -> str:
    key, equals, value = line.partition("=")
    if re.search("[“”‘’]", line):
        return ' Use straight quotes: "like these".'
    if line.startswith("```"):
        return " Delete the lines of backticks around the text."
    if "\xa0" in line:
        return " The line holds a no-break space; retype its spaces."
    if not key.isascii() and '"' not in key:
        return ' A name with a Greek letter goes in quotes: "τ" = ...'
    if "(" in key and '"' not in key:
        return ' The name of a function goes in quotes: "f(x, y)" = ...'
    if equals and value.strip() and not re.search("[\"']", value):
        return ' A formula goes in quotes: name = "x + y == 0".'
    return ""
