"""From a landscape file to the `Landscape`, section by section. docs/landscape-files.md has the format."""

import keyword
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from branewalk.landscape.definition import Landscape
from branewalk.landscape.episodes import Episodes
from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.files.document import Document, table
from branewalk.landscape.files.parameters import as_value, plain, replacement
from branewalk.landscape.formulas.algebra import Filtered, Value, is_condition
from branewalk.landscape.formulas.evaluator import Evaluator, Variables
from branewalk.landscape.formulas.sympy_functions import Expression, all_of, any_of
from branewalk.landscape.formulas.syntax import Formula, identifier, spelling
from branewalk.landscape.moves import Assign, Move, Redraw, Shift, Step, Transfer, flatten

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
        self.evaluator = Evaluator()
        self.names, self.algebra = self.evaluator.names, self.evaluator.algebra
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

    def _value(self, given: Any, variables: Variables | None = None) -> Value:
        """A TOML value, or a parsed one, in which every text is a formula."""
        if isinstance(given, list):
            return self.algebra.evaluated(self._value(entry, variables) for entry in given)
        if isinstance(given, (str, Formula)):
            return self.evaluator.evaluate(_parsed(given), variables)
        if isinstance(given, dict):
            raise InputError("expected a formula in quotes, not a table")
        return as_value(plain(given))

    def _claim(self, section: str, name: str, _: Any) -> None:
        if not name.isidentifier() or keyword.iskeyword(identifier(name)) or "·" in name:
            raise InputError(
                "a name is letters, digits and _, starts with a letter, and is no Python keyword"
            )
        if identifier(name) in self.sections_by_name:
            raise InputError(f"the name is already used under [{self.sections_by_name[identifier(name)]}]")
        self.sections_by_name[identifier(name)] = section

    def _parameter(self, chosen: Mapping[str, Any], name: str, default: Any) -> None:
        value = replacement(plain(default), chosen[name]) if name in chosen else plain(default)
        self.landscape.parameters[name] = value
        self.names[identifier(name)] = as_value(value)

    def _coordinate(self, name: str, given: Any) -> None:
        example = "{ range = [-5, 5], shape = [3] }"
        given = table({"range": given} if isinstance(given, list) else given, example, ("range", "shape"))
        ends, shape = (self._constants(given.get(key, []), key) for key in ("range", "shape"))
        if len(ends) != 2:
            raise InputError(f"a range is its lowest and its highest value, as in {example}")
        if len(shape) > 8:
            raise InputError("a shape is past the limit of 8 indices")
        symbols = self.landscape.coordinate(name, ends[0], ends[1], shape)
        self.names[identifier(name)] = symbols.tolist() if shape else symbols
        for symbol in symbols.flat if shape else ():
            self._claim("coordinates", symbol.name, None)
            self.names[identifier(symbol.name)] = symbol

    def _constants(self, given: Any, what: str) -> list[int]:
        parsed = _parsed(given)
        for name in _names_in(parsed):
            if self.sections_by_name.get(name) == "coordinates" or (
                name in self.sections_by_name and name not in self.names
            ):
                raise InputError(
                    f"the {what} cannot depend on {spelling(name)}, which varies; give fixed limits here, "
                    "and state the tighter ones under [boundaries]"
                )
        return [self.algebra.constant(x, f"the {what}") for x in flatten(self._value(parsed))]

    def _definitions_in_order(self) -> dict[str, Any]:
        parsed: dict[str, Any] = {}
        self._each("definitions", lambda name, given: parsed.update({name: _parsed(given)}))
        keys = {identifier(name): name for name in parsed}
        needs = {name: [keys[x] for x in _names_in(given) if x in keys] for name, given in parsed.items()}
        try:
            return {name: parsed[name] for name in TopologicalSorter(needs).static_order()}
        except CycleError as error:
            circle = error.args[1][::-1]
            with self.document.at("definitions", circle[0]):
                raise InputError(f"the definition is circular: {' uses '.join(circle)}") from None

    def _define(self, definitions: dict[str, Any], only_ready: bool) -> dict[str, Any]:
        waiting = {}
        for name, given in definitions.items():
            if only_ready and not all(x in self.names for x in _names_in(given)):
                waiting[name] = given
                continue
            with self.document.at("definitions", name):
                self.names[identifier(name)] = self._named(name, self._value(given))
        return waiting

    def _named(self, name: str, value: Value) -> Value:
        """Numbers become the landscape's definitions. Conditions and ragged lists are put in where used."""
        if not _is_array(value):
            return value
        formulas = np.array(value, dtype=object)
        if all(formula.is_Atom for formula in formulas.flat):
            return value
        symbols = np.array(self.landscape.define(name, value), dtype=object)
        for index, formula in np.ndenumerate(formulas):
            if not formula.is_Atom:
                self.algebra.name(symbols[index], formula)
                formulas[index] = symbols[index]
        return formulas.tolist()

    def _condition(self, given: Any) -> Expression:
        condition = self._all_hold(self._value(given))
        return all_of() if condition is sympy.true else any_of() if condition is sympy.false else condition

    def _all_hold(self, value: Value) -> Expression:
        algebra = self.algebra
        if isinstance(value, Filtered):
            return algebra.connect(any_of, [algebra.negate(value.present), self._all_hold(value.value)])
        if isinstance(value, list):
            return algebra.connect(all_of, [self._all_hold(entry) for entry in value])
        if not is_condition(value):
            raise InputError("this is a value, not a condition; compare it with something, as in `... == 0`")
        return value

    def _guided(self, add: Callable[..., None], name: str, given: Any) -> None:
        if not isinstance(given, dict):
            add(name, self._condition(given))
        elif table(given, "{ condition = ..., guide = ... }", ("condition", "guide")).keys() == {"guide"}:
            raise InputError("a guide needs its `condition`")
        else:
            add(name, **{key: self._condition(formula) for key, formula in given.items()})

    def _observable(self, name: str, given: Any) -> None:
        value = self._value(given)
        self._columns(name, value)
        self.names.setdefault(identifier(name), value)

    def _objective(self, state: Callable[[str, Expression], None], name: str, given: Any) -> None:
        state(name, self.algebra.number(self._value(given)))

    def _columns(self, name: str, value: Value) -> None:
        if isinstance(value, list):
            for index, entry in enumerate(self.algebra.fixed(value)):
                self._columns(f"{name}_{index}", entry)
        else:
            self.landscape.observable(name, self.algebra.number(value))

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
        for variables in self.evaluator.bindings(str(given["for"])):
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


def _parsed(given: Any) -> Any:
    if isinstance(given, list):
        return [_parsed(entry) for entry in given]
    return Formula(given) if isinstance(given, str) else given


def _names_in(parsed: Any) -> list[str]:
    return [name for part in flatten(parsed) if isinstance(part, Formula) for name in part.names]


def _is_array(value: Value) -> bool:
    """Whether this is a number, or a rectangular array of numbers."""
    level = [value]
    while level and all(isinstance(x, list) and len(x) == len(level[0]) for x in level):
        level = [entry for row in level for entry in row]
    return all(isinstance(x, sympy.Expr) for x in level)
