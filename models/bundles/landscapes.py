"""Heterotic SU(5) models from five line bundles (Anderson, Constantin, Gray, Lukas, Palti, arXiv:1307.4787).

Bundle a has the charges `k[a]`, and ind(k) = d_rst k^r k^s k^t / 6 + c2·k / 12.
"""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement
from typing import TYPE_CHECKING, Any

import sympy

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.exact.check import Point
from branewalk.landscape.formulas.sympy_functions import Expression, all_of, any_of
from branewalk.landscape.moves import Transfer
from branewalk.models.bundles.certificates import PositiveCombination
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.rows import as_json

if TYPE_CHECKING:
    from branewalk.models.bundles.stability import Stability

RANK = 5
MAX_CHARGE = 100
MAX_ORDER = 1000
DEFAULT_CICY = 7862
CICYS = {
    7862: [[1, 2]] * 4,
    7447: [[1, 1, 1]] * 5,
    5302: [[1, 0, 1, 1], [1, 0, 1, 1], [1, 1, 1, 0], [1, 1, 1, 0], [1, 1, 0, 1], [1, 1, 0, 1]],
}

_PAIRS = list(combinations(range(RANK), 2))
_REMEMBERED = 200_000

_zero = partial(sympy.Eq, rhs=0, evaluate=False)
_at_most = partial(sympy.Le, evaluate=False)
_at_least = partial(sympy.Ge, evaluate=False)


def line_bundles(
    *,
    cicy: int | None = None,
    configuration: Sequence[Sequence[int]] | None = None,
    order: int = 4,
    max_charge: int = 8,
) -> Landscape:
    """Sums of five line bundles that give three families after division by a group of this `order`.

    Name the threefold by its number `cicy` (7862 if neither is given) or by its `configuration`.
    """
    if configuration is None:
        cicy = _known_cicy(DEFAULT_CICY if cicy is None else cicy)
    elif cicy is not None:
        raise InputError("give either cicy or configuration, not both")
    threefold = Threefold(configuration if cicy is None else CICYS[cicy])
    chosen = {"cicy": cicy} if cicy else {"configuration": list(map(list, threefold.configuration))}
    order = whole_number(order, "order", 1, MAX_ORDER)
    max_charge = whole_number(max_charge, "max_charge", 1, MAX_CHARGE)
    landscape = Landscape(
        "line-bundles",
        {**chosen, "order": order, "max_charge": max_charge},
        f"Heterotic SU(5) models from five line bundles on the threefold {as_json(threefold.configuration)}",
    )
    k = landscape.coordinate("k", -max_charge, max_charge, (RANK, threefold.h))
    for bundle in k:
        landscape.block(bundle)
    landscape.interchangeable(k)
    for images in threefold.row_symmetries():
        moved = {bundle[r]: bundle[s] for bundle in k for r, s in enumerate(images) if r != s}
        landscape.symmetry(f"rows {list(images)}", moved)
    landscape.move(*map(Transfer, k.T))
    landscape.start_at([0] * k.size)

    judge = _Judge(threefold)
    _add_conditions(landscape, threefold, order, judge)
    landscape.observables(["bundles", "indices", "anomaly_class", "largest_charge"], _topology)
    landscape.observables(["kahler_point", "stability_certificate"], judge.cells)
    landscape.readers["bundles"] = partial(_read_bundles, threefold.h)
    landscape.notes += [
        "Not checked: cohomology (only indices are computed), and whether the bundles are equivariant.",
        f"Assumed: the threefold is smooth and favourable, its Kähler cone is all t > 0, and a group of "
        f"order {order} acts freely on it.",
    ]
    return landscape


def _known_cicy(cicy: int) -> int:
    number = whole_number(cicy, "cicy")
    if number not in CICYS:
        raise InputError(
            f"cicy {number} is not built in; those that are: {', '.join(map(str, CICYS))}. Give any other by "
            "its rows, as in configuration=[[1,0,2],[1,1,1],[1,1,1],[1,1,1],[1,1,1]]"
        )
    return number


def _add_conditions(landscape: Landscape, threefold: Threefold, order: int, judge: "_Judge") -> None:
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
            for a, b in _PAIRS
        ],
    )
    anomaly = landscape.define(
        "twice_anomaly", [sympy.Add(2 * c, *column) for c, column in zip(c2, square.T, strict=True)]
    )
    # Since all five add up to zero, three or four do so only if the other two or one do.
    subsets = [*k, *(k[a] + k[b] for a, b in _PAIRS)]
    sizes = [sympy.Add(*(sympy.Abs(x, evaluate=False) for x in v), evaluate=False) for v in subsets]
    signs_of_sums, signs_of_differences = _sign_tests(landscape, threefold)

    landscape.boundary("first_chern_class", all_of(*(_zero(sympy.Add(*column)) for column in k.T)))
    # The guide of stability already rules these out, so a search need not compute them.
    landscape.consistency("no_zero_subset", all_of(*(_at_least(size, 1) for size in sizes)), guide=all_of())
    landscape.consistency("anomaly", all_of(*(_at_least(x, 0) for x in anomaly)))
    landscape.consistency("stability", judge.is_stable, guide=signs_of_sums)
    landscape.target("three_families", sympy.Eq(sympy.Add(*index), -36 * order, evaluate=False))
    landscape.target("no_anti_families", all_of(*(_at_most(x, 0) for x in index)))
    landscape.target("no_anti_fives", all_of(*(_at_most(x, 0) for x in pair_index)))
    # This is no part of the guide, where it would wall in the models that hold one bundle twice.
    landscape.implied("signs_of_differences", signs_of_differences)
    # Both lists add up to ind(V), because ind(Λ²V) = ind(V) at rank 5.
    landscape.implied("index_bounds", all_of(*(_at_least(x, -36 * order) for x in [*index, *pair_index])))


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
        columns = (zip(entries[a], entries[b], strict=True) for a, b in _PAIRS)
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


def _topology(point: Point) -> tuple[str, str, str, int]:
    return (
        as_json(point["k"]),
        as_json([x // 12 for x in point["twelve_index"]]),
        as_json([x // 2 for x in point["twice_anomaly"]]),
        max(map(abs, point.coordinates)),
    )


class _Judge:
    """Stability as a condition and as columns, which share one solution. It compiles when first asked."""

    def __init__(self, threefold: Threefold) -> None:
        self._threefold = threefold
        self._stability: Stability | None = None
        self._cells: dict[tuple[int, ...], tuple[str | None, str | None]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _Judge, (self._threefold,)

    def is_stable(self, point: Point) -> bool | None:
        return self._decide(point)[0]

    def cells(self, point: Point) -> tuple[str | None, str | None]:
        return self._cells.get(point.coordinates) or self._decide(point)[1]

    def _decide(self, point: Point) -> tuple[bool | None, tuple[str | None, str | None]]:
        if self._stability is None:
            from branewalk.models.bundles.stability import Stability

            self._stability = Stability(self._threefold)
        certificate = self._stability.decide(point["k"])
        if isinstance(certificate, PositiveCombination):
            return False, (None, None)
        if len(self._cells) >= _REMEMBERED:
            self._cells.clear()
        cells = self._cells[point.coordinates] = certificate.cells() if certificate else (None, None)
        return True if certificate else None, cells


def _read_bundles(h: int, text: str) -> list[int]:
    try:
        bundles = json.loads(text)
    except ValueError:
        bundles = None
    if not (
        isinstance(bundles, list)
        and len(bundles) == RANK
        and all(isinstance(bundle, list) and len(bundle) == h for bundle in bundles)
    ):
        raise InputError(f"bundles must be a JSON list of {RANK} lists of {h} charges, not {text!r}")
    return [whole_number(x, "a charge in bundles") for bundle in bundles for x in bundle]
