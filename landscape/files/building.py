"""From a landscape file to the `Landscape`, section by section. docs/landscape-files.md has the format."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import numpy as np

from branewalk.landscape.definition import Landscape
from branewalk.landscape.episodes import Episodes
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.files.document import Document, table
from branewalk.landscape.formulas.algebra import Value
from branewalk.landscape.formulas.evaluator import CONSTANTS, Variables
from branewalk.landscape.formulas.parameters import as_value, plain, replacement
from branewalk.landscape.formulas.scope import checked_name, parsed, read_heading
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.formulas.syntax import Formula, identifier, spelling
from branewalk.landscape.moves import Assign, Move, Redraw, Shift, Step, Transfer, flatten
from branewalk.landscape.presentation import checked_latex

_GROUP_MOVES: dict[str, Callable[[Any], Move]] = {"step": Step, "transfer": Transfer, "redraw": Redraw}
_MOVES = (*_GROUP_MOVES, "shift", "assign")


def read_landscape(path: Path, parameters: Mapping[str, Any]) -> Landscape:
    """The landscape in a TOML file, with some of its parameters replaced."""
    return _Builder(Document(path)).build(parameters)


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        content = document.content
        self.landscape = Landscape(
            content.get("name", document.path.stem), {}, content.get("description", "")
        )
        self.landscape.notes += flatten(content.get("notes", []))
        self.scope = self.landscape.scope
        self.names, self.algebra = self.scope.names, self.scope.algebra
        self._value, self._condition = self.scope.value, self.scope.condition
        self.sections_by_name: dict[str, str] = {}
        self.start: dict[Expression, int] = {}

    def build(self, parameters: Mapping[str, Any]) -> Landscape:
        landscape, document = self.landscape, self.document
        with document.at():
            for name in parameters:
                if name not in document.section("parameters"):
                    raise unknown("parameter", name, document.section("parameters"))
        for section in ("parameters", "coordinates", "definitions"):
            self._each(section, partial(self._claim, section))
        self._each("parameters", partial(self._parameter, parameters))
        # Ranges and shapes may use the definitions that are constant.
        waiting = self._define(self._definitions_in_order(), only_ready=True)
        self._each("coordinates", self._coordinate)
        self._define(waiting, only_ready=False)
        self._each("boundaries", lambda name, given: landscape.boundary(name, self._condition(given)))
        self._each("consistency", partial(self._guided, landscape.consistency))
        self._each("target", partial(self._guided, landscape.target))
        self._each("implied", lambda name, given: landscape.implied(name, self._condition(given)))
        self._each("vouched", landscape.vouch)
        self._each("blocks", self._blocks)
        self._each("interchangeable", self._interchangeable)
        self._each("symmetries", self._symmetry)
        self._each("moves", self._move)
        self._each("observables", self._observable)
        self._each("minimize", partial(self._objective, landscape.minimize))
        self._each("maximize", partial(self._objective, landscape.maximize))
        self._each("latex", self._latex)
        self._each("start", lambda name, given: self.start.update(self._whole_numbers({name: given}, {})))
        if self.start:
            with document.at("start"):
                landscape.start_at(self.start)
        if "episodes" in document.content:
            with document.at("episodes"):
                landscape.episodes = self._episodes(document.section("episodes"))
        return landscape

    def _each(self, section: str, read: Callable[[str, Any], None]) -> None:
        for name, given in self.document.section(section).items():
            with self.document.at(section, name):
                read(name, given)

    def _claim(self, section: str, name: str, _: Any) -> None:
        key = read_heading(name)[0] if section == "definitions" else checked_name(name)
        if key in self.sections_by_name:
            raise InputError(f"the name is already used under [{self.sections_by_name[key]}]")
        self.sections_by_name[key] = section

    def _parameter(self, chosen: Mapping[str, Any], name: str, default: Any) -> None:
        value = replacement(plain(default), chosen[name]) if name in chosen else plain(default)
        self.landscape.parameters[name] = value
        self.names[identifier(name)] = as_value(value)

    def _coordinate(self, name: str, given: Any) -> None:
        example = "{ range = [-5, 5], shape = [3] }"
        keys = ("range", "low", "high", "shape")
        given = table({"range": given} if isinstance(given, list) else given, example, keys)
        ends = [given[key] for key in ("low", "high") if key in given]
        if "range" in given and not ends:
            ends = self._fixed(given["range"], "range")
            # [[0, 3], [1, 5]] could as well mean a range for each entry.
            has_named_ends = isinstance(given["range"], list) and all(
                isinstance(x, str) for x in given["range"]
            )
            if (
                isinstance(ends, list)
                and ends
                and all(isinstance(x, list) for x in ends)
                and not has_named_ends
            ):
                raise InputError("for ranges that differ by entry, write { low = [0, 1], high = [3, 5] }")
        else:
            ends = [] if "range" in given else self._fixed(ends, "range")
        if not isinstance(ends, list) or len(ends) != 2:
            raise InputError(f"a range is its lowest and its highest value, as in {example}")
        low, high = (self.scope.constants(end, "the range") for end in ends)
        shape = self.scope.constants(flatten(self._fixed(given.get("shape", []), "shape")), "the shape")
        symbols = self.landscape.coordinate(name, low, high, shape)
        for symbol in symbols.flat if isinstance(symbols, np.ndarray) else ():
            self._claim("coordinates", symbol.name, None)

    def _fixed(self, given: Any, what: str) -> Value:
        formulas = parsed(given)
        for name in _names_in(formulas):
            if self.sections_by_name.get(name) == "coordinates" or not self._is_ready(name):
                raise InputError(
                    f"the {what} cannot depend on {spelling(name)}, which varies; give fixed limits here, "
                    "and state the tighter ones under [boundaries]"
                )
        return self._value(formulas)

    def _is_ready(self, name: str) -> bool:
        return name in self.names or name not in self.sections_by_name

    def _definitions_in_order(self) -> dict[str, Any]:
        formulas: dict[str, Any] = {}
        self._each("definitions", lambda name, given: formulas.update({name: parsed(given)}))
        keys = {read_heading(name)[0]: name for name in formulas}
        needs = {
            name: [keys[x] for x in _needs(name, given) if x in keys] for name, given in formulas.items()
        }
        try:
            return {name: formulas[name] for name in TopologicalSorter(needs).static_order()}
        except CycleError as error:
            circle = error.args[1][::-1]
            with self.document.at("definitions", circle[0]):
                raise InputError(f"the definition is circular: {' uses '.join(circle)}") from None

    def _define(self, definitions: dict[str, Any], only_ready: bool) -> dict[str, Any]:
        waiting = {}
        for name, given in definitions.items():
            is_ready = (
                x in self.names or (x in CONSTANTS and self._is_ready(x)) for x in _needs(name, given)
            )
            if only_ready and not all(is_ready):
                waiting[name] = given
                continue
            with self.document.at("definitions", name):
                self.scope.define(name, given)
        return waiting

    def _guided(self, add: Callable[..., None], name: str, given: Any) -> None:
        if not isinstance(given, dict):
            add(name, self._condition(given))
        elif table(given, "{ condition = ..., guide = ... }", ("condition", "guide")).keys() == {"guide"}:
            raise InputError("a guide needs its `condition`")
        else:
            add(name, **{key: self._condition(formula) for key, formula in given.items()})

    def _observable(self, name: str, given: Any) -> None:
        value = self._value(given)
        self.names.setdefault(identifier(name), value)
        for column, formula in self.scope.columns(name, value):
            self.landscape.observable(column, formula)

    def _latex(self, column: str, given: Any) -> None:
        known = [
            *self.landscape.symbols,
            *self.landscape.observable_names,
            *self.document.section("observables"),
        ]
        if column not in known:
            raise unknown("column", column, known)
        self.landscape.presentation.latex_names[column] = checked_latex(column, given)

    def _objective(self, state: Callable[[str, Expression], None], name: str, given: Any) -> None:
        state(name, self.algebra.number(self._value(given)))

    def _blocks(self, _: str, given: Any) -> None:
        value = self._value(given)
        several = isinstance(value, list) and all(isinstance(entry, list) for entry in value)
        for block in value if several else [value]:
            self.landscape.block(block)

    def _interchangeable(self, _: str, given: Any) -> None:
        if members := self.algebra.fixed(self._value(given)):
            self.landscape.interchangeable(members)

    def _turns(self, name: str, given: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], Variables]]:
        """An entry with a key `for` stands for one entry on each turn of that loop."""
        rest = {key: value for key, value in given.items() if key != "for"}
        if "for" not in given:
            yield name, rest, {}
            return
        for variables in self.scope.bindings(str(given["for"])):
            yield f"{name} ({', '.join(map(str, variables.values()))})", rest, variables

    def _changes(self, given: Any, variables: Variables) -> dict[Expression, Expression]:
        """A table from coordinates, or lists of them, to formulas."""
        changes: list[tuple[Expression, Expression]] = []
        for key, formula in table(given, '{ x = "y", y = "-x" }').items():
            coordinates, images = (flatten(self._value(x, variables)) for x in (key, formula))
            if len(images) != len(coordinates):
                raise InputError(f"{key} takes {len(coordinates)} values, not {len(images)}")
            changes += zip(coordinates, map(self.algebra.number, images), strict=True)
        self.landscape.positions([coordinate for coordinate, _ in changes], "the keys")
        return dict(changes)

    def _whole_numbers(self, given: Any, variables: Variables) -> dict[Expression, int]:
        return {x: self.algebra.constant(y, str(x)) for x, y in self._changes(given, variables).items()}

    def _symmetry(self, name: str, given: Any) -> None:
        for label, images, variables in self._turns(name, table(given, '{ x = "y", y = "-x" }')):
            self.landscape.symmetry(label, self._changes(images, variables))

    def _move(self, name: str, given: Any) -> None:
        for label, move, variables in self._turns(name, table(given, '{ step = "q" }', (*_MOVES, "for"))):
            if len(move) != 1:
                raise InputError(f"a move has exactly one of the keys {', '.join(_MOVES)}")
            ((kind, what),) = move.items()
            if kind == "shift":
                self.landscape.move(Shift(self._whole_numbers(what, variables), label))
            elif kind == "assign":
                self.landscape.move(Assign(self._changes(what, variables), label))
            else:
                self.landscape.move(_GROUP_MOVES[kind](self._value(what, variables)))

    def _episodes(self, given: dict[str, Any]) -> Episodes:
        known = [field.name for field in fields(Episodes)]
        episodes = Episodes(**table(given, "", known)) if given else Episodes()
        moves = [
            each.name
            for move in self.landscape.moves
            for each in (move.shifts() if isinstance(move, (Step, Transfer)) else [move])
            if not isinstance(each, Redraw)
        ]
        for move, outcomes in episodes.slips.items():
            for name in (move, *outcomes):
                if name not in moves:
                    raise unknown("move", name, moves)
        return episodes


def _names_in(formulas: Any) -> list[str]:
    return [name for part in flatten(formulas) if isinstance(part, Formula) for name in part.names]


def _needs(heading: str, formulas: Any) -> list[str]:
    """The names that a definition uses, apart from a function's own arguments."""
    arguments = read_heading(heading)[1] or []
    return [name for name in _names_in(formulas) if name not in arguments]
