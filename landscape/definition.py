"""The `Landscape`: a physicist's one statement of coordinates, conditions, moves and symmetries."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any, Literal, TypeVar

import numpy as np
import sympy

from branewalk.landscape.arguments import read_columns, read_condition, read_images, read_text
from branewalk.landscape.conditions import Condition, Judge, Observables, Role
from branewalk.landscape.episodes import Episodes
from branewalk.landscape.errors import InputError, unknown, whole_number
from branewalk.landscape.exact.calls import OneColumn
from branewalk.landscape.exact.check import ExactCheck
from branewalk.landscape.exact.explanation import Explanation, explain
from branewalk.landscape.exact.points import Point
from branewalk.landscape.formulas.folded_parts import refuse_folded_parts
from branewalk.landscape.formulas.scope import Scope, has_text, placed, read_heading
from branewalk.landscape.formulas.sympy_functions import Expression, Symbol
from branewalk.landscape.formulas.vocabulary import checked_number
from branewalk.landscape.moves import Assign, Move, Shift, flatten
from branewalk.landscape.objective import Objective
from branewalk.landscape.presentation import Presentation
from branewalk.landscape.ranges import read_ranges
from branewalk.landscape.symmetry.maps import Symmetry, neighbour_swaps, read_changes
from branewalk.landscape.transport import Portable

RESERVED_COLUMNS = ("run", "step")
_NUMBERS: Any = (int, float, Fraction, np.integer, np.floating, sympy.Rational)

Derived = TypeVar("Derived")


@dataclass(frozen=True)
class Core:
    """A smaller `landscape` that is searched in another's place: see `Landscape.search_through`."""

    landscape: "Landscape"
    completions: Callable[[Point], Iterable[Any]]
    reason: str | None


class Landscape(Portable):
    """An integer grid with walls, pitfalls and exits.

    A point that breaks a range or a boundary is a wall. One that breaks consistency is a pitfall. A
    consistent point that meets every target is an exit. Wherever a method takes a formula, it takes text in the
    language of landscape files, such as "x != y and gcd(x, y) == 1", or a sympy expression.
    """

    def __init__(self, name: str, parameters: Mapping[str, Any] | None = None, description: str = "") -> None:
        self.name = name
        self.parameters = dict(parameters or {})
        self.description = description
        self.coordinates: list[Expression] = []
        self.ranges: list[tuple[int, int]] = []
        self.position: dict[Expression, int] = {}
        self.symbols: dict[str, Any] = {}
        """Every coordinate and definition by name: a symbol, or an array of symbols."""
        self.definitions: dict[Expression, Expression] = {}
        self.known: set[Expression] = set()
        """The symbols of all coordinates and definitions."""
        self.conditions: list[Condition] = []
        self.implications: dict[str, Expression] = {}
        self.vouched: dict[str, str] = {}
        """For the name of a condition or an implied fact: why its author is sure of what it claims."""
        self.assumptions: list[str] = []
        """What the statement takes for granted and nobody has shown. Each forbids the word "complete"."""
        self.columns: list[Observables] = []
        self.objective: Objective | None = None
        self.core: Core | None = None
        self.blocks: list[tuple[int, ...]] = []
        self.families: list[tuple[tuple[int, ...], ...]] = []
        self.moves: list[Move] = []
        self.episodes: Episodes | None = None
        self.notes: list[str] = []
        """What a reader of the table must know, shown with every summary."""
        self.readers: dict[str, Callable[[str], Sequence[int]]] = {}
        """For a column that spells out a whole point, such as `stacks`: its text to the coordinates."""
        self.display: Callable[[Point], str] | None = None
        """Shows one point as papers do."""
        self.headline: list[str] = []
        """The columns that a summary shows, if not simply the first."""
        self.presentation = Presentation()
        self.scope = Scope(self)
        """What the names mean in formulas that come as text."""
        self._start: dict[int, int] = {}
        self._symmetries: dict[str, dict[int, tuple[int, int, int]]] = {}
        self._derived: dict[object, Any] = {}

    def __repr__(self) -> str:
        return f"<Landscape {self.name!r}: {len(self.coordinates)} coordinates>"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_derived": {}}

    def __copy__(self) -> "Landscape":
        """A landscape that can be added to without changing this one."""
        other = object.__new__(type(self))
        vars(other).update({name: copy.copy(value) for name, value in self.__getstate__().items()})
        other.scope = Scope(other, self.scope.names)
        return other

    def forget_derived(self) -> None:
        """Call this after setting an attribute from which something may have been derived."""
        self._derived.clear()

    def derived(self, make: Callable[["Landscape"], Derived]) -> Derived:
        """`make(self)`, kept until the landscape next changes."""
        if make not in self._derived:
            self._derived[make] = make(self)
        result: Derived = self._derived[make]
        return result

    def coordinate(self, name: str, low: Any, high: Any, shape: Any = ()) -> Any:
        """Add an integer coordinate, or an array of them, from `low` to `high` inclusive.

        An end may be a list, with a value for each entry of the array.
        """
        shape, ranges = read_ranges(self.scope, name, low, high, shape, len(self.coordinates))
        symbols = self._new_symbols(name, shape, integer=True)
        self.position.update(zip(flatten(symbols), count(len(self.coordinates))))
        self.coordinates += flatten(symbols)
        self.ranges += ranges
        return symbols

    def define(self, name: str, value: Any) -> Any:
        """Name a formula, or an array of them. It is computed once a point, and never expanded.

        A name such as "chi(x, y)" defines a function for other formulas in text.
        """
        place = f"definition {name!r}"
        if has_text(value):
            with placed(place):
                if read_heading(name)[0] in self.scope.names:
                    raise InputError("the name is already in use")
                named = self.scope.define(name, value)
            return np.array(named, dtype=object) if isinstance(named, list) else named
        refuse_folded_parts(place)
        values = [checked_number(x, self.known, place) for x in flatten(value)]
        symbols = self._new_symbols(name, np.shape(np.array(value, dtype=object)), real=True)
        self.definitions.update(zip(flatten(symbols), values, strict=True))
        return symbols

    def block(self, *coordinates: Any) -> None:
        """Say that these coordinates describe one object, such as a stack or a bundle."""
        block = self.positions(coordinates, "a block")
        if any(set(block) & set(other) for other in self.blocks):
            raise InputError(f"the block {flatten(coordinates)} shares a coordinate with another block")
        self.blocks.append(block)
        self._derived.clear()

    def boundary(self, name: str, condition: Expression) -> None:
        """Add a condition whose failure is a wall."""
        if _is_function(condition):
            raise InputError(f"boundary {name!r} must be a formula; state a function as consistency")
        self._add_condition(name, "boundary", condition, None)

    def consistency(
        self,
        name: str,
        condition: Expression | Judge,
        guide: Expression | None = None,
        *,
        batched: bool = False,
        at_most: float | Fraction | None = None,
    ) -> None:
        """Add a condition whose failure is a pitfall.

        The search follows `guide` in the condition's place, so every exit must meet it. A `batched` function
        is given many points at once, as numpy arrays, and returns an array. With `at_most` the function
        returns a number, such as a misfit, which must be at most that; searches follow the number downhill.
        """
        self._add_condition(name, "consistency", condition, guide, batched, at_most)

    def target(
        self,
        name: str,
        condition: Expression | Judge,
        guide: Expression | None = None,
        *,
        batched: bool = False,
        at_most: float | Fraction | None = None,
    ) -> None:
        """Add a condition that a consistent point must meet to be an exit. See `consistency` for `guide`."""
        self._add_condition(name, "target", condition, guide, batched, at_most)

    def implied(self, name: str, condition: Expression) -> None:
        """State a fact that holds at every exit. It changes no verdict; searches use it to prune."""
        self._claim_condition_name(name)
        self.implications[name] = read_condition(self, condition, f"implied {name!r}")

    def vouch(self, name: str, reason: str) -> None:
        """Answer for an implied fact, or for a condition's guide and its function's symmetry.

        A complete list then rests on your word instead of a proof by the package. `reason` says where yours is.
        """
        names = [*(condition.name for condition in self.conditions), *self.implications]
        names += [self.objective.name] if self.objective else []
        if name not in names:
            raise unknown("condition or implied fact", name, names)
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"to vouch for {name!r}, give the reason why it is true, as a text")
        self.vouched[name] = reason
        self._derived.clear()

    def search_through(
        self, core: "Landscape", completions: Callable[[Point], Iterable[Any]], reason: str | None = None
    ) -> None:
        """Search the smaller landscape `core`, and judge here the points that `completions` lists for each exit.

        The list can be complete only if you give the `reason` why every class of exits is reached in this way.
        """
        if not isinstance(core, Landscape) or core is self or core.core or not core.coordinates:
            raise InputError("the core must be another Landscape, with coordinates and no core of its own")
        if core.objective:
            raise InputError(
                "every exit of the core is needed, so state the objective here and not on the core"
            )
        if not _is_function(completions):
            raise InputError(f"completions must be a function of the core's point, not {completions!r}")
        if reason is not None and not (isinstance(reason, str) and reason.strip()):
            raise InputError(f"the reason why the completions are all must be a text, not {reason!r}")
        self.core = Core(core, completions, reason)
        self._derived.clear()

    def observable(
        self, name: str, value: Expression | Callable[[Any], Any], *, batched: bool = False
    ) -> None:
        """Add a column to the table: a formula, or a function of the point."""
        if _is_function(value):
            self.observables([name], OneColumn(value), batched=batched)  # type: ignore[arg-type]
        else:
            for column, formula in read_columns(self, name, value):
                self._add_columns(Observables((column,), formula, None))

    def observables(
        self, names: Sequence[str], function: Callable[[Any], Sequence[Any]], *, batched: bool = False
    ) -> None:
        """Add several columns that one function computes together, in the order of `names`."""
        self._add_columns(Observables(tuple(names), None, function, batched))

    def minimize(self, name: str, value: Expression | Callable[[Any], Any], *, batched: bool = False) -> None:
        """Ask for the exits with the least value of a formula or a function, which becomes a column."""
        self._set_objective(name, 1, value, batched)

    def maximize(self, name: str, value: Expression | Callable[[Any], Any], *, batched: bool = False) -> None:
        """As `minimize`, for the greatest value."""
        self._set_objective(name, -1, value, batched)

    def interchangeable(self, members: Any) -> None:
        """Say that these coordinates, or equally long groups of them, may come in any order."""
        members = list(read_text(self, members, "interchangeable"))
        family = tuple(self.positions(member, "interchangeable") for member in members)
        self.positions(list(members), "interchangeable")
        if len({len(member) for member in family}) > 1:
            raise InputError("interchangeable groups must all have the same number of coordinates")
        if len(family) > 1:
            self.families.append(family)
        self._derived.clear()

    def symmetry(self, name: str, images: Mapping[Expression, Expression]) -> None:
        """Say that replacing coordinates by their images gives the same vacuum: `{x: y, y: -x}`."""
        place = f"symmetry {name!r}"
        if name in self._symmetries:
            raise InputError(f"{place} is stated twice")
        changes = read_images(self, images, place)
        by_position = {self.position[symbol]: image for symbol, image in changes.items()}
        self._symmetries[name] = read_changes(name, by_position, self.position)
        self._derived.clear()

    def forget_symmetries(self) -> None:
        """From now on every point is a class of its own."""
        self.families, self._symmetries, self._derived = [], {}, {}

    def move(self, *moves: Move) -> None:
        """Add moves. A landscape with none gets moves derived from its conditions."""
        for move in moves:
            if not isinstance(move, Move):
                raise InputError(f"{move!r} is no move: use Step, Transfer, Redraw, Shift or Assign")
            place = f"the move {move!r}"
            if isinstance(move, Assign):
                move = Assign(read_images(self, move.changes, place), move.name)
            elif isinstance(move, Shift):
                amounts = read_images(self, move.changes, place).items()
                move = Shift({x: int(y) if y.is_Integer else y for x, y in amounts}, move.name)
            else:
                move = type(move)([self.coordinates[i] for i in self.positions(move.coordinates, place)])
            self.moves.append(move)
        self._derived.clear()

    def start_at(self, point: Mapping[Any, Any] | Sequence[int]) -> None:
        """Set the point at which walks and episodes begin."""
        self._start = dict(enumerate(self.point(point)))
        self._derived.clear()

    @property
    def start(self) -> tuple[int, ...] | None:
        if self._start and len(self._start) != len(self.coordinates):
            raise InputError("the start was set before the last coordinate was added")
        return tuple(self._start.values()) or None

    @property
    def symmetries(self) -> list[Symmetry]:
        """The declared symmetries, apart from interchanges."""
        size = len(self.coordinates)
        return [Symmetry.from_changes(size, changes, name) for name, changes in self._symmetries.items()]

    @property
    def generators(self) -> list[Symmetry]:
        """Generators of the whole symmetry group."""
        generators = self.symmetries
        for family in self.families:
            name = "interchange of " + ", ".join(str(self.coordinates[member[0]]) for member in family)
            generators += neighbour_swaps(len(self.coordinates), family, name)
        return generators

    @property
    def coordinate_names(self) -> list[str]:
        return [symbol.name for symbol in self.coordinates]

    @property
    def observable_names(self) -> list[str]:
        return [name for columns in self.columns for name in columns.names]

    @property
    def size(self) -> int:
        """The number of grid points within the ranges."""
        return math.prod(high - low + 1 for low, high in self.ranges)

    @property
    def exact(self) -> ExactCheck:
        return self.derived(ExactCheck)

    def explain(self, point: Mapping[Any, Any] | Sequence[int]) -> Explanation:
        """Say what a point is, with each condition's value."""
        return explain(self, self.point(point))

    def point(self, given: Mapping[Any, Any] | Sequence[int]) -> tuple[int, ...]:
        """All coordinates in order, from a list of them or a mapping such as `{"q": [1, 2], "x": 0}`."""
        if isinstance(given, Mapping):
            by_symbol: dict[Expression, Any] = {}
            for name, value in given.items():
                symbols = flatten(self.symbols.get(str(name)))
                if symbols[0] not in self.position:
                    raise unknown("coordinate", str(name), self.coordinate_names)
                if len(flatten(value)) != len(symbols):
                    raise InputError(f"{name} takes {len(symbols)} values, not {len(flatten(value))}")
                by_symbol.update(zip(symbols, flatten(value), strict=True))
            if missing := [symbol.name for symbol in self.coordinates if symbol not in by_symbol]:
                raise InputError(f"the point lacks {', '.join(missing[:10])}")
            given = [by_symbol[symbol] for symbol in self.coordinates]
        values = flatten(list(given))
        if len(values) != len(self.coordinates):
            raise InputError(f"{self.name} has {len(self.coordinates)} coordinates, not {len(values)}")
        return tuple(whole_number(x, symbol.name) for x, symbol in zip(values, self.coordinates, strict=True))

    def positions(self, coordinates: Any, place: str) -> tuple[int, ...]:
        """Where these coordinates stand in a point."""
        symbols = flatten([read_text(self, part, place) for part in flatten(coordinates)])
        for symbol in symbols:
            if symbol not in self.position:
                raise InputError(f"{place}: {symbol!r} is not a coordinate of this landscape")
        if not symbols or len(set(symbols)) < len(symbols):
            raise InputError(f"{place} must name at least one coordinate, and none twice")
        return tuple(self.position[symbol] for symbol in symbols)

    def _new_symbols(self, name: str, shape: Sequence[int], **assumptions: bool) -> Any:
        if not isinstance(name, str) or not name:
            raise InputError(f"{name!r} is no name")
        array = np.empty(shape, dtype=object)
        for index in np.ndindex(*shape):
            array[index] = Symbol("_".join([name, *map(str, index)]), **assumptions)
        named = {name: array if shape else array[()]} | {symbol.name: symbol for symbol in array.flat}
        taken = {*RESERVED_COLUMNS, *self.observable_names} if "integer" in assumptions else set()
        for each in named:
            if each in self.symbols or each in taken:
                raise InputError(f"the name {each!r} is already in use")
        self.symbols.update(named)
        self.scope.add_symbols(name, array)
        self.known.update(array.flat)
        self._derived.clear()
        return named[name]

    def _claim_condition_name(self, name: str) -> None:
        if name in self.implications or any(condition.name == name for condition in self.conditions):
            raise InputError(f"two conditions are named {name!r}")
        self._derived.clear()

    def _add_condition(
        self,
        name: str,
        role: Role,
        condition: Any,
        guide: Expression | None,
        batched: bool = False,
        at_most: Any = None,
    ) -> None:
        self._claim_condition_name(name)
        if at_most is not None and not (
            _is_function(condition) and isinstance(at_most, _NUMBERS) and math.isfinite(at_most)
        ):
            raise InputError(f"{role} {name!r}: at_most takes a finite number, and goes with a function")
        if guide is not None:
            guide = read_condition(self, guide, f"the guide of {name!r}")
        if _is_function(condition):
            self.conditions.append(Condition(name, role, None, condition, guide, batched, at_most))
        else:
            formula = read_condition(self, condition, f"{role} {name!r}")
            self.conditions.append(Condition(name, role, formula, None, guide))

    def _set_objective(self, name: str, sign: Literal[1, -1], value: Any, batched: bool) -> None:
        if self.objective:
            raise InputError(f"there can be only one objective, and {self.objective.name!r} is one already")
        if not _is_function(value) and isinstance(
            read_text(self, value, f"objective {name!r}"), (list, tuple, np.ndarray)
        ):
            raise InputError(f"objective {name!r} must be one number, not a list")
        self.observable(name, value, batched=batched)
        self.columns.insert(0, self.columns.pop())
        formula = self.columns[0].formula
        self.objective = Objective(name, sign, formula, value if formula is None else None)

    def _add_columns(self, columns: Observables) -> None:
        taken = {*RESERVED_COLUMNS, *self.coordinate_names, *self.observable_names}
        for name in columns.names:
            if name in taken:
                raise InputError(f"the table already has a column {name!r}; rename the observable")
            taken.add(name)
        self.columns.append(columns)
        self._derived.clear()


def _is_function(value: object) -> bool:
    return callable(value) and not isinstance(value, sympy.Basic)
