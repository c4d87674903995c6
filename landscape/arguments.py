"""The formulas that a `Landscape`'s methods are given, as text or as sympy, turned into checked sympy."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.algebra import is_condition
from branewalk.landscape.formulas.folded_parts import refuse_folded_parts
from branewalk.landscape.formulas.scope import has_text, placed
from branewalk.landscape.formulas.sympy_functions import Expression, all_of, where
from branewalk.landscape.formulas.syntax import identifier
from branewalk.landscape.formulas.vocabulary import checked_condition, checked_number
from branewalk.landscape.moves import flatten

if TYPE_CHECKING:
    from branewalk.landscape.definition import Landscape


def read_text(landscape: "Landscape", given: Any, place: str) -> Any:
    """The value of a formula in text. Anything else is passed through."""
    if isinstance(given, (list, tuple)) and has_text(given):
        return [read_text(landscape, entry, place) for entry in given]
    with placed(place):
        return landscape.scope.value(given) if isinstance(given, str) else given


def read_number(landscape: "Landscape", given: Any, place: str) -> Expression:
    refuse_folded_parts(place)
    if is_condition(given):
        return where(checked_condition(given, landscape.known, place), 1, 0)
    return checked_number(given, landscape.known, place)


def read_condition(landscape: "Landscape", given: Any, place: str) -> Expression:
    if isinstance(given, (list, tuple, np.ndarray)):
        return all_of(*(read_condition(landscape, part, place) for part in given))
    if isinstance(given, str):
        with placed(place):
            return landscape.scope.condition(given)
    refuse_folded_parts(place)
    return checked_condition(given, landscape.known, place)


def read_images(landscape: "Landscape", given: Mapping[Any, Any], place: str) -> dict[Expression, Expression]:
    """A mapping from coordinates, or lists of them, to formulas."""
    landscape.positions(list(given), place)
    changes: dict[Expression, Expression] = {}
    for key, value in given.items():
        coordinates, images = (flatten(read_text(landscape, part, place)) for part in (key, value))
        if len(images) != len(coordinates):
            raise InputError(f"{place}: {key} takes {len(coordinates)} values, not {len(images)}")
        changes.update(zip(coordinates, (read_number(landscape, x, place) for x in images), strict=True))
    return changes


def read_columns(landscape: "Landscape", name: str, given: Any) -> list[tuple[str, Expression]]:
    """One column for a number, and one for each entry of a list. Later formulas in text may use them."""
    place = f"observable {name!r}"
    if isinstance(given, str):
        value = read_text(landscape, given, place)
        with placed(place):
            columns = list(landscape.scope.columns(name, value))
    elif isinstance(given, (list, tuple, np.ndarray)):
        parts = [read_columns(landscape, f"{name}_{i}", entry) for i, entry in enumerate(given)]
        columns = [column for part in parts for column in part]
        value = [landscape.scope.names[identifier(f"{name}_{i}")] for i in range(len(given))]
    else:
        value = read_number(landscape, given, place)
        columns = [(name, value)]
    landscape.scope.names.setdefault(identifier(name), value)
    return columns
