"""How a sum of line bundles fails a condition, in indices and Chern classes, with the proof of an instability."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, combinations_with_replacement, product
from typing import Any

from branewalk.models.bundles.certificates import PositiveCombination
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.bundles.stability import stability_on

Point = Mapping[str, Any]
Polynomial = Mapping[tuple[int, ...], int]
"""For each monomial, given as the rows of its factors t in order: its coefficient."""


def failure_texts(threefold: Threefold, order: int) -> dict[str, Callable[[Point], str]]:
    return {
        "first_chern_class": lambda p: (
            f"the bundles add up to {_listed(map(sum, zip(*p['k'], strict=True)))} and must add up to zero"
        ),
        "no_zero_subset": _zero_subset,
        "anomaly": lambda p: (
            f"c2(TX) - c2(V) is {_listed(Fraction(x, 2) for x in p['twice_anomaly'])} and must have no negative entry"
        ),
        "stability": partial(_instability, threefold),
        "three_families": lambda p: (
            f"the index is {Fraction(sum(p['twelve_index']), 12)} and must be {-3 * order}"
        ),
        "no_anti_families": lambda p: _positive([f"k_{a}" for a in range(len(p["k"]))], p["twelve_index"]),
        "no_anti_fives": lambda p: _positive(
            [f"k_{a} + k_{b}" for a, b in combinations(range(len(p["k"])), 2)], p["twelve_pair_index"]
        ),
    }


def _listed(numbers: Iterable[Any]) -> str:
    return f"({', '.join(map(str, numbers))})"


def _zero_subset(point: Point) -> str:
    bundles = point["k"]
    subsets = (subset for size in (1, 2) for subset in combinations(range(len(bundles)), size))
    zero = next(x for x in subsets if not any(map(sum, zip(*(bundles[a] for a in x), strict=True))))
    return f"{' + '.join(f'k_{a}' for a in zero)} is zero, so the structure group is too small"


def _positive(names: Sequence[str], twelve_indices: Sequence[int]) -> str:
    wrong = (
        f"ind({name}) is {Fraction(x, 12)}" for name, x in zip(names, twelve_indices, strict=True) if x > 0
    )
    return f"{' and '.join(wrong)}, and no index may be positive"


def _instability(threefold: Threefold, point: Point) -> str:
    """The certificate, multiplied out, so that a reader can verify it by hand."""
    bundles, rows, d = point["k"], range(threefold.h), threefold.intersections.tolist()
    certificate = stability_on(threefold).decide(bundles)
    assert isinstance(certificate, PositiveCombination)
    monomials = list(combinations_with_replacement(rows, certificate.degree))
    divisor, size = math.gcd(*certificate.weights), len(monomials)
    total: Counter[tuple[int, ...]] = Counter()
    terms = []
    for a, bundle in enumerate(bundles):
        factor = {
            x: w // divisor for x, w in zip(monomials, certificate.weights[a * size :], strict=False) if w
        }
        for (monomial, weight), r, s, t in product(factor.items(), rows, rows, rows):
            total[tuple(sorted((*monomial, s, t)))] += weight * d[r][s][t] * bundle[r]
        if certificate.degree and factor:
            terms.append((1, f"({_polynomial(factor)}) μ(k_{a})"))
        elif factor:
            terms.append((factor[()], f"μ(k_{a})"))
    return (
        f"unstable. The slopes μ(k) = d_rst k^r t_s t_t give {_sum(terms)} = {_polynomial(total)}, "
        "which is positive for all t > 0, so they never vanish together"
    )


def _polynomial(coefficients: Polynomial) -> str:
    def monomial(rows: tuple[int, ...]) -> str:
        return " ".join(f"t_{r}" + f"^{power}" * (power > 1) for r, power in Counter(rows).items())

    return _sum((x, monomial(rows)) for rows, x in sorted(coefficients.items()) if x)


def _sum(terms: Iterable[tuple[int, str]]) -> str:
    text = " ".join(f"{'-' if x < 0 else '+'} {f'{abs(x)} ' * (abs(x) != 1)}{name}" for x, name in terms)
    return text[2:] if text[0] == "+" else "-" + text[2:]
