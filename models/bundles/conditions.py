"""The conditions on five line bundles that indices and slopes decide.

Bundle a has the charges `k[a]`, and ind(k) = d_rst k^r k^s k^t / 6 + c2·k / 12.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement
from typing import Any

import sympy

from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact.points import Points
from branewalk.landscape.formulas.sympy_functions import Expression, all_of, any_of
from branewalk.models.bundles.geometry import MOST_ROWS_LISTED, Threefold

RANK = 5
PAIRS = list(combinations(range(RANK), 2))
PROOFS = "proved in the manual: line-bundles.md, under 'Why a complete list is complete'"

_zero = partial(sympy.Eq, rhs=0, evaluate=False)
_at_most = partial(sympy.Le, evaluate=False)
_at_least = partial(sympy.Ge, evaluate=False)


def add_conditions(
    landscape: Landscape, threefold: Threefold, order: int, are_stable: Callable[[Points], Any]
) -> None:
    """The conditions that every `target` has."""
    k, c2 = landscape.symbols["k"], threefold.c2
    # square[a, r] is d_rst k_a^s k_a^t. Indices are kept times 12, and the anomaly class times 2.
    square = landscape.define(
        "square", [[_quadratic(d, bundle) for d in threefold.intersections.tolist()] for bundle in k]
    )
    index = landscape.define("twelve_index", [_twelve_index(bundle, threefold) for bundle in k])
    pair_index = landscape.define(
        "twelve_pair_index",
        [
            _sum([(1, index[a]), (1, index[b]), (6, _dot([*k[a], *k[b]], [*square[b], *square[a]]))])
            for a, b in PAIRS
        ],
    )
    anomaly = landscape.define(
        "twice_anomaly", [sympy.Add(2 * c, *column) for c, column in zip(c2, square.T, strict=True)]
    )
    # Since all five add up to zero, three or four do so only if the other two or one do.
    subsets = [*k, *(k[a] + k[b] for a, b in PAIRS)]
    sizes = [sympy.Add(*(sympy.Abs(x, evaluate=False) for x in v), evaluate=False) for v in subsets]
    signs_of_sums, signs_of_differences = _sign_tests(landscape, threefold)

    landscape.boundary("first_chern_class", all_of(*(_zero(sympy.Add(*column)) for column in k.T)))
    # The guide of stability already rules these out, so a search need not compute them.
    landscape.consistency("no_zero_subset", all_of(*(_at_least(size, 1) for size in sizes)), guide=all_of())
    landscape.consistency("anomaly", all_of(*(_at_least(x, 0) for x in anomaly)))
    landscape.consistency("stability", are_stable, guide=signs_of_sums, batched=True)
    landscape.target("three_families", sympy.Eq(sympy.Add(*index), -36 * order, evaluate=False))
    landscape.target("no_anti_families", all_of(*(_at_most(x, 0) for x in index)))
    landscape.target("no_anti_fives", all_of(*(_at_most(x, 0) for x in pair_index)))
    # This is no part of the guide, where it would wall in the models that hold one bundle twice.
    landscape.implied("signs_of_differences", signs_of_differences)
    # Both lists add up to ind(V), because ind(Λ²V) = ind(V) at rank 5.
    landscape.implied("index_bounds", all_of(*(_at_least(x, -36 * order) for x in [*index, *pair_index])))
    # Where stacking never ends, further facts would only lengthen its code.
    if threefold.h <= MOST_ROWS_LISTED:
        _add_partial_sums(landscape, threefold, order)
    for name in ("no_zero_subset", "stability", *landscape.implications):
        landscape.vouch(name, PROOFS)


def _add_partial_sums(landscape: Landscape, threefold: Threefold, order: int) -> None:
    """What one, two or three bundles must meet if the others are to complete them.

    It holds for any of them. It is stated for those that stacking has placed when it lists the next choices.
    """
    k, square, index = (landscape.symbols[name] for name in ("k", "square", "twelve_index"))
    pair_index = dict(zip(PAIRS, landscape.symbols["twelve_pair_index"], strict=True))
    pairs, triples = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3)], [(0, 1, 2), (0, 1, 3)]
    d = threefold.intersections.tolist()
    products = [
        [_dot(k[b], [_sum(zip(row, k[a], strict=True)) for row in matrix]) for matrix in d] for a, b in pairs
    ]
    # cross[a, b][r] is d_rst k_a^s k_b^t.
    cross = dict(zip(pairs, landscape.define("cross", products), strict=True))

    def bogomolov(part: tuple[int, ...]) -> Expression:
        rest = RANK - len(part)
        terms = [(rest + 1, square[a]) for a in part] + [(2, cross[pair]) for pair in combinations(part, 2)]
        rows = (_sum([(2 * rest, c), *((n, x[r]) for n, x in terms)]) for r, c in enumerate(threefold.c2))
        return _at_least(sympy.Max(*rows, evaluate=False), 0)

    landscape.implied("bogomolov", all_of(*map(bogomolov, [*combinations(range(4), 1), *pairs, *triples])))

    facts = [_at_least(_sum((1, index[a]) for a in part), -36 * order) for part in [*pairs, *triples]]
    first_two = k[0] + k[1], square[0] + square[1] + 2 * cross[0, 1]
    for *_, c in triples:
        mixed = _dot([*first_two[0], *k[c]], [*square[c], *first_two[1]])
        triple = _sum([(1, pair_index[0, 1]), (1, index[c]), (6, mixed)])
        within = [(1, pair_index[pair]) for pair in combinations((0, 1, c), 2)]
        facts += [_at_least(triple, 0), _at_least(_sum([*within, (-1, triple)]), -36 * order)]
    landscape.implied("partial_indices", all_of(*facts))


def _sum(terms: Iterable[tuple[int, Expression]]) -> Expression:
    return sympy.Add(
        *(x if c == 1 else sympy.Mul(c, x, evaluate=False) for c, x in terms if c), evaluate=False
    )


def _dot(u: Iterable[Expression], v: Iterable[Expression]) -> Expression:
    return _sum((1, sympy.Mul(x, y, evaluate=False)) for x, y in zip(u, v, strict=True))


def _quadratic(matrix: Sequence[Sequence[int]], bundle: Sequence[Expression]) -> Expression:
    pairs = combinations_with_replacement(range(len(bundle)), 2)
    return _sum(
        (matrix[s][t] + (s != t) * matrix[t][s], sympy.Mul(bundle[s], bundle[t], evaluate=False))
        for s, t in pairs
    )


def _twelve_index(bundle: Sequence[Expression], threefold: Threefold) -> Expression:
    """Each monomial stands once, so that common factors show and a search measures in natural units."""
    d, rows = threefold.intersections.tolist(), range(threefold.h)
    factors = []
    for r in rows:
        # The terms whose lowest row is r, divided by k^r.
        matrix = [[(min(s, t) >= r) * 6 // (r, s, t).count(r) * d[r][s][t] for t in rows] for s in rows]
        factors.append(_quadratic(matrix, bundle))
    return _sum([(1, _dot(bundle, factors)), *zip(threefold.c2, bundle, strict=True)])


def _sign_tests(landscape: Landscape, threefold: Threefold) -> tuple[Expression, Expression]:
    """Where slopes vanish, d_rst v^r has entries of both signs for each non-zero combination v of bundles.

    The first condition says so of the bundles and the sums of two, and the second of their differences.
    """
    forms = threefold.slope_forms
    entries = landscape.define(
        "slope_entry",
        [[_sum(zip(form, bundle, strict=True)) for form in forms] for bundle in landscape.symbols["k"]],
    )

    def of_pairs(sign: int) -> list[list[Expression]]:
        columns = (zip(entries[a], entries[b], strict=True) for a, b in PAIRS)
        return [[_sum([(1, x), (sign, y)]) for x, y in column] for column in columns]

    def test(values: Sequence[Expression], may_vanish: bool) -> Expression:
        least, most = sympy.Min(*values, evaluate=False), sympy.Max(*values, evaluate=False)
        both_signs = all_of(_at_most(least, -1), _at_least(most, 1))
        vanishes = all_of(_at_least(least, 0), _at_most(most, 0))
        return any_of(both_signs, vanishes) if may_vanish else both_signs

    return (
        all_of(*(test(values, may_vanish=False) for values in [*entries, *of_pairs(1)])),
        all_of(*(test(values, may_vanish=True) for values in of_pairs(-1))),
    )
