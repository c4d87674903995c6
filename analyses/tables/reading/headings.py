"""Which of a landscape's columns a heading means, and the point that a row's cells give."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from branewalk.analyses.tables.formats.latex_text import Style
from branewalk.analyses.tables.reading.latex import as_plain
from branewalk.analyses.tables.reading.values import clean, coordinate, entries
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.moves import flatten
from branewalk.landscape.presentation import GREEK_LETTERS, Cells

Key = tuple[str | int, ...]

_SPELT_OUT = {ord(letter): name for letter, name in GREEK_LETTERS.items()}


class Header(NamedTuple):
    """`columns` gives the position of each known column. `suffices` says whether they give a point."""

    titles: Sequence[str]
    columns: dict[str, int]
    ignored: list[str]
    counted_from_one: list[str]
    suffices: bool
    fault: str | None


class Headings:
    """Letter case and punctuation count only where they tell two names apart. A column's symbol names it too."""

    def __init__(self, landscape: Landscape) -> None:
        self.landscape = landscape
        self.recomputed = list(dict.fromkeys([*landscape.observable_names, *landscape.readers]))
        self.arrays = {
            name: [landscape.position[symbol] for symbol in flatten(symbols)]
            for name, symbols in landscape.symbols.items()
            if name not in self.recomputed
            and all(symbol in landscape.position for symbol in flatten(symbols))
        }
        """The positions of each coordinate, and of each array of them."""
        names, style = [*self.arrays, *self.recomputed], Style([landscape.presentation])
        symbols = {name: as_plain(style.heading(name)) for name in names}
        self._exact = {
            **_unique([(x, name) for name, x in symbols.items()]),
            **{name: name for name in names},
        }
        # A symbol of one letter, such as F for the fillers, is too easily somebody's name for another thing.
        loose_symbols = [(_key(x), name) for name, x in symbols.items() if len(x) > 1]
        self._loose = _unique([*loose_symbols, *((_key(name), name) for name in names)])
        self._loose |= _unique([(_key(name), name) for name in names])
        self._stems = {_stem(_key(name)) for name in landscape.coordinate_names if name[-2:] == "_0"}

    def name(self, title: str) -> str | None:
        text = clean(title)
        return (
            self._exact.get(text) or self._exact.get(plain := as_plain(text)) or self._loose.get(_key(plain))
        )

    def header(self, titles: Sequence[str]) -> Header:
        names = [self.name(title) for title in titles]
        keys = [_key(as_plain(clean(title))) for title in titles]
        shifted, fault = [], None
        for stem in {_stem(key) for key, name in zip(keys, names, strict=True) if not name} & self._stems:
            # A heading lies past the end of this array, so its indices may count from 1.
            own = [i for i, key in enumerate(keys) if _stem(key) == stem]
            lower = [self._loose.get((stem[0], *(int(x) - 1 for x in keys[i][1:]))) for i in own]
            if None in lower:
                past = next(titles[i] for i in own if not names[i])
                fault = (
                    f"the column {past} is past the end of its array, whether that counts from 0 or from 1"
                )
                continue
            shifted.append(str(lower[0]).rsplit("_", stem[1])[0])
            for i, name in zip(own, lower, strict=True):
                names[i] = name
        columns: dict[str, int] = {}
        for i, name in enumerate(names):
            if name is not None and columns.setdefault(name, i) != i:
                fault = f"two columns are both named {name}: {titles[columns[name]]} and {titles[i]}"
        ignored = [
            title.strip() for title, name in zip(titles, names, strict=True) if not name and title.strip()
        ]
        suffices = not self.missing(columns) or any(name in columns for name in self.landscape.readers)
        return Header(titles, columns, ignored, sorted(shifted), suffices, fault)

    def missing(self, columns: Iterable[str]) -> list[str]:
        """The coordinates that these columns do not give."""
        given = set(chain.from_iterable(self.arrays.get(name, ()) for name in columns))
        return [name for i, name in enumerate(self.landscape.coordinate_names) if i not in given]

    def point(self, cells: Cells) -> tuple[int, ...]:
        landscape, values = self.landscape, dict[int, int]()
        for name, text in cells.items():
            if positions := self.arrays.get(name):
                parts = [text.strip("[]{}")] if len(positions) == 1 else entries(text)
                if len(parts) != len(positions):
                    raise InputError(f"{name} takes {len(positions)} numbers, not {text[:200]!r}")
                for position, part in zip(positions, parts, strict=True):
                    self._set(values, position, coordinate(part, name))
        if len(values) < len(landscape.coordinates):
            reader = next((name for name in landscape.readers if cells.get(name)), None)
            if reader is None:
                blank = next((name for name in landscape.readers if name in cells), self.missing(cells)[0])
                raise InputError(f"{blank} is blank")
            for position, number in enumerate(self.read(reader, cells[reader])):
                self._set(values, position, number)
        return tuple(values[i] for i in range(len(values)))

    def read(self, column: str, text: str) -> tuple[int, ...]:
        """The point that a column such as `stacks` spells out."""
        try:
            return self.landscape.point(self.landscape.readers[column](text))
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{column} cannot be read from {text[:200]!r} ({error!r})") from error

    def _set(self, values: dict[int, int], position: int, number: int) -> None:
        if values.setdefault(position, number) != number:
            raise InputError(f"two columns give {self.landscape.coordinates[position]} different values")


def _key(title: str) -> Key:
    """The letters and numbers of a heading, and then its primes: `I'_ab`, `Iab'` and `I_{ab}^*` are one."""
    text = unicodedata.normalize("NFKC", title).translate(_SPELT_OUT).casefold().replace("*", "'")
    text = re.sub(r"(?<=[^\W\d_])[\W_]+(?=[^\W\d_])", "", text.replace("'", "")) + " " + "'" * text.count("'")
    return tuple(int(x) if x.isdecimal() else x for x in re.findall(r"[^\W\d_]+|\d{1,9}|'+", text))


def _stem(key: Key) -> tuple[str | int, int]:
    """The name of the array and the number of its indices, if the heading is that of an entry."""
    is_entry = len(key) > 1 and all(isinstance(x, int) for x in key[1:])
    return (key[0], len(key) - 1) if is_entry else ("", 0)


def _unique(pairs: Sequence[tuple[Any, str]]) -> dict[Any, str]:
    names = defaultdict(set)
    for key, name in pairs:
        names[key].add(name)
    return {key: min(found) for key, found in names.items() if len(found) == 1}
