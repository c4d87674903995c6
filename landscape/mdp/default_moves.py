"""The moves of a landscape: the stated ones, or else ones derived from its conditions."""

from itertools import combinations, pairwise

from sympy import ZZ
from sympy.polys.matrices import DomainMatrix

from branewalk.landscape.compiler.circuit import linear_form
from branewalk.landscape.compiler.lowering import requirements
from branewalk.landscape.definition import Landscape
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.moves import Move, Redraw, Shift, Step, Transfer

_WIDEST_WITHOUT_STRIDES = 16  # single steps cross such a range quickly enough
_MOST_COORDINATES_SOLVED = 40  # sympy's lattice reduction is slow beyond this


def moves_of(landscape: Landscape) -> list[Move]:
    """Get it as `landscape.derived(moves_of)`.

    The derived moves are steps of 1, redrawing one coordinate, strides of 4, 16, ... in wide ranges, and
    short shifts that keep the linear equalities.
    """
    if landscape.moves:
        return landscape.moves
    free = {
        x: high - low
        for x, (low, high) in zip(landscape.coordinates, landscape.ranges, strict=True)
        if high > low
    }
    moves: list[Move] = [Step(list(free) or landscape.coordinates)]
    moves += [Redraw(x) for x, width in free.items() if width > 2]
    moves += [shift for x in free for shift in _both_ways(landscape, {x: 1})[2:]]
    return moves + _keeping_equalities(landscape)


def _both_ways(landscape: Landscape, direction: dict[Expression, int]) -> list[Shift]:
    """A shift and its opposite, then their multiples by 4, 16, ... that are small beside the ranges."""
    ranges = (landscape.ranges[landscape.position[x]] for x in direction)
    room = min(
        (high - low) // abs(amount) for (low, high), amount in zip(ranges, direction.values(), strict=True)
    )
    strides = range(0, room.bit_length() - 1, 2) if room > _WIDEST_WITHOUT_STRIDES else [0]
    shifts = (
        {x: sign * amount << power for x, amount in direction.items()}
        for power in strides
        for sign in (1, -1)
    )
    return [Shift(changes, ",".join(f"{x}{amount:+}" for x, amount in changes.items())) for changes in shifts]


def _keeping_equalities(landscape: Landscape) -> list[Move]:
    equations = []
    for requirement in landscape.derived(requirements):
        if requirement.violation.operation == "abs":
            coefficients, _ = linear_form(requirement.violation.arguments[0])
            if len(coefficients) > 1 and all(term.operation == "coordinate" for term in coefficients):
                equations.append({term.data: coefficient for term, coefficient in coefficients.items()})
    alike: dict[tuple[int, ...], list[int]] = {}
    for i in sorted({i for equation in equations for i in equation}):
        alike.setdefault(tuple(equation.get(i, 0) for equation in equations), []).append(i)
    symbols = landscape.coordinates
    moves: list[Move] = [Transfer([symbols[i] for i in group]) for group in alike.values() if len(group) > 1]
    for i, j in (pair for group in alike.values() for pair in pairwise(group)):
        moves += _both_ways(landscape, {symbols[i]: 1, symbols[j]: -1})[2:]
    if 1 < len(alike) <= _MOST_COORDINATES_SOLVED:
        leaders = [symbols[group[0]] for group in alike.values()]
        for vector in _short_solutions(list(alike)):
            moves += _both_ways(landscape, {x: n for x, n in zip(leaders, vector, strict=True) if n})
    return moves


def _short_solutions(columns: list[tuple[int, ...]]) -> list[list[int]]:
    """Short integer combinations of the columns that vanish: an LLL basis, and some sums and differences."""
    count = len(columns)
    penalty = 2**count * sum(abs(entry) for column in columns for entry in column) ** 2
    rows = [
        [int(i == j) for j in range(count)] + [penalty * x for x in column]
        for i, column in enumerate(columns)
    ]
    reduced = DomainMatrix.from_list(rows, ZZ).lll().to_list()
    basis = [[int(x) for x in row[:count]] for row in reduced if not any(row[count:])]
    pairs = [
        [a + sign * b for a, b in zip(u, v, strict=True)]
        for u, v in combinations(basis, 2)
        for sign in (1, -1)
    ]
    short = basis + sorted(pairs, key=lambda vector: sum(map(abs, vector)))[: 2 * len(basis)]
    return [vector for vector in short if max(map(abs, vector)) < 2**60]
