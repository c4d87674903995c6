"""`branewalk.describe`."""

import json
import math
import textwrap
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from branewalk.api.loading import load
from branewalk.landscape.conditions import Condition
from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact.explanation import brief
from branewalk.landscape.formulas.syntax import spelling
from branewalk.landscape.mdp.default_moves import moves_of
from branewalk.landscape.moves import flatten

_MOST_LISTED = 12


def describe(landscape: Landscape | str) -> str:
    """A landscape's parameters, coordinates, size, conditions, symmetries and columns, as text."""
    landscape = landscape if isinstance(landscape, Landscape) else load(landscape)
    size = f"{landscape.size:,}" if landscape.size < 10**12 else f"about 10^{math.log10(landscape.size):.1f}"
    moves = [type(move).__name__ for move in landscape.derived(moves_of)]
    sections = {
        "parameters": [
            f"{name} = {json.dumps(value, default=str)}" for name, value in landscape.parameters.items()
        ],
        "coordinates": [
            ranges_text(landscape),
            f"{len(landscape.coordinates):,} in all, spanning {size} points",
        ],
        "definitions": _listed(_defined(landscape)),
        "boundaries": [_condition(c) for c in landscape.conditions if c.role == "boundary"],
        "consistency": [_condition(c) for c in landscape.conditions if c.role == "consistency"],
        "target": [_condition(c) for c in landscape.conditions if c.role == "target"],
        "implied": _listed(landscape.implications),
        "symmetries": _listed(dict.fromkeys(symmetry.name for symmetry in landscape.generators)),
        "moves" if landscape.moves else "moves (derived)": _listed(
            f"{moves.count(x)} {x}" for x in dict.fromkeys(moves)
        ),
        "observables": _listed(landscape.observable_names),
        "notes": [line for note in landscape.notes for line in textwrap.wrap(note, 100)],
    }
    lines = [": ".join(filter(None, [landscape.name, landscape.description]))]
    for title, entries in sections.items():
        lines += ["", title, *(f"  {entry}" for entry in entries)] if entries else []
    return "\n".join(lines)


def ranges_text(landscape: Landscape) -> str:
    """The coordinates' ranges, with neighbours that share one taken together."""
    parts = []
    for (low, high), group in groupby(
        zip(landscape.coordinate_names, landscape.ranges, strict=True), lambda x: x[1]
    ):
        names = [name for name, _ in group]
        parts.append(
            f"{', '.join(names) if len(names) < 4 else f'{names[0]} to {names[-1]}'} in {low}..{high}"
        )
    return "; ".join(parts[:_MOST_LISTED]) + ("; ..." if len(parts) > _MOST_LISTED else "")


def _defined(landscape: Landscape) -> list[str]:
    """The names that a formula in text can use, beside the coordinates and parameters. An array counts once."""
    arrays = [x for x in landscape.symbols.values() if isinstance(x, np.ndarray)]
    others = {symbol.name for array in arrays for symbol in array.flat} | set(landscape.observable_names)
    others |= {name for name, x in landscape.symbols.items() if flatten(x)[0] in landscape.position}
    names = (spelling(key) + "()" * key.endswith("()") for key in landscape.scope.names)
    return [x for x in names if x not in others and x not in landscape.parameters and not x.startswith("_")]


def _condition(condition: Condition) -> str:
    return f"{condition.name}: {'decided by a function' if condition.function else brief(condition.formula)}"


def _listed(names: Iterable[str]) -> list[str]:
    return textwrap.wrap(", ".join(names), 100)
