"""Do the rows of a configuration give all line bundles, and is the Kähler cone just t > 0?

If not, a search in those rows misses models, and the anomaly condition by rows lets wrong ones pass.
"""

from collections import Counter
from functools import lru_cache

from branewalk.models.bundles.cohomology.dimensions import MAX_MATRIX, cohomologies_on
from branewalk.models.bundles.configurations import Rows
from branewalk.models.bundles.geometry import Threefold


@lru_cache(256)
def doubt_about(threefold: Threefold) -> str | None:
    """Why the threefold is not shown to be favourable with the Kähler cone t > 0; None if it is."""
    bounds = h11_bounds(threefold)
    if bounds and bounds[0] > threefold.h:
        known = "" if bounds[0] == bounds[1] else "at least "
        return f"it is not favourable: h¹¹ is {known}{bounds[0]}, but it has only {threefold.h} rows"
    if not bounds or bounds[1] > threefold.h:
        return f"it could not be shown to be favourable: h¹¹ may be more than its {threefold.h} rows"
    if rows := [str(r + 1) for r in range(threefold.h) if not count_lines(threefold.configuration, r)]:
        return (
            "its Kähler cone is larger than t > 0, as far as lines can tell: none lies along "
            f"row{'s' * (len(rows) > 1)} {', '.join(rows)} (counting from 1) alone"
        )
    return None


def h11_bounds(threefold: Threefold) -> tuple[int, int] | None:
    """The least and greatest h¹¹ that the conormal and Euler sequences allow; None if that is undecided.

    With N = ⊕ O(q_a) and A = ⊕ O(J_r)^(n_r + 1) they give h¹¹ = h + h¹(A*) − h¹(N*) + dim ker(H²(N*) → H²(A*)).
    """
    dimensions, *columns = zip(*threefold.configuration, strict=True)
    units = [
        tuple(int(s == r) for s in range(threefold.h)) for r, n in enumerate(dimensions) for _ in range(n + 1)
    ]
    totals = []
    for bundles in (units, columns):
        parts = [cohomologies_on(threefold, MAX_MATRIX).of(tuple(-x for x in k)).h for k in bundles]
        if None in parts:
            return None
        totals.append([sum(part[i] for part in parts if part) for i in (1, 2)])
    (ambient_1, ambient_2), (normal_1, normal_2) = totals
    most = threefold.h + ambient_1 - normal_1 + normal_2
    return most - min(normal_2, ambient_2), most


def count_lines(configuration: Rows, row: int) -> int:
    """The number of lines in this row's Pⁿ, over a point of the other rows, that lie on the threefold.

    Such a line has volume t^row, so if there is one, t^row = 0 bounds the Kähler cone. They are the zeros of a
    section of a globally generated bundle on the Grassmannian of lines times the other rows, and so its top
    Chern class counts them. With the Chern roots x and y, that is the coefficient of xⁿ yⁿ Π J_r^(n_r) in
    −½ (x − y)² Π_a Π_(i ≤ q_a) (i x + (q_a − i) y + Σ_r q_ra J_r), where q_a is the degree in this row.
    """
    dimensions, *columns = zip(*configuration, strict=True)
    factors = [(*q[:row], i, *q[row + 1 :], q[row] - i) for q in columns for i in range(q[row] + 1)]
    difference = (*(int(r == row) for r in range(len(dimensions))), -1)
    return -_coefficient([difference] * 2 + factors, (*dimensions, dimensions[row])) // 2


def _coefficient(factors: list[tuple[int, ...]], powers: tuple[int, ...]) -> int:
    """The coefficient of one monomial in a product of linear forms."""
    # Each term is known by the powers that it still lacks, and is dropped once the later factors cannot give them.
    terms = Counter({powers: 1})
    for position, factor in enumerate(factors):
        used = [r for r, x in enumerate(factor) if x]
        later = {r: sum(bool(other[r]) for other in factors[position + 1 :]) for r in used}
        earlier, terms = terms, Counter()
        for lacking, coefficient in earlier.items():
            urgent = [r for r in used if lacking[r] > later[r]]
            for r in (urgent or used) if len(urgent) < 2 else ():
                if lacking[r]:
                    terms[*lacking[:r], lacking[r] - 1, *lacking[r + 1 :]] += coefficient * factor[r]
    return terms[(0,) * len(powers)]
