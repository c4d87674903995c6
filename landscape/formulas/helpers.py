"""The functions with which users build sympy formulas. Each refuses a condition that is already a constant."""

from collections.abc import Iterable, Iterator
from typing import Any

import sympy

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas import sympy_functions as functions
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.formulas.vocabulary import refuse_constant


def all_of(*conditions: Any) -> Expression:
    """Python's `and`: left to right, stopping at the first false part. `all_of()` always holds."""
    return functions.all_of(*_parts("all_of", conditions))


def any_of(*conditions: Any) -> Expression:
    """Python's `or`: left to right, stopping at the first true part. `any_of()` never holds."""
    return functions.any_of(*_parts("any_of", conditions))


def count(*conditions: Any) -> Expression:
    """How many of the conditions hold."""
    return functions.count(*_parts("count", conditions))


def where(condition: Expression, a: Expression, b: Expression) -> Expression:
    """Python's `a if condition else b`."""
    return functions.where(*_parts("where", [condition, a, b]))


def _parts(helper: str, given: Iterable[Any]) -> Iterator[Expression]:
    for part in given:
        if isinstance(part, str):
            raise InputError(f"{helper} takes sympy formulas; write the whole condition as one text instead")
        if isinstance(part, Iterable) and not isinstance(part, sympy.Basic):
            yield from _parts(helper, part)
        else:
            refuse_constant(part, f"a part of {helper}(...)")
            yield part
