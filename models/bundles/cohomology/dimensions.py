"""The dimensions hⁱ of a line bundle's cohomology, and how each answer is known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from branewalk.landscape.errors import whole_number
from branewalk.models.bundles.cohomology.koszul import Koszul, Terms, TooLarge
from branewalk.models.bundles.cohomology.ranks import LONGEST_SIDE
from branewalk.models.bundles.geometry import Threefold

Status: TypeAlias = Literal["proved", "probable", "undecided"]
Charges: TypeAlias = tuple[int, ...]

MAX_MATRIX = 3000
"""The default limit on a matrix's side. It keeps one rank to about a second."""

_REMEMBERED = 500_000  # bundles, for about 100 MB
_REMEMBERED_COMPLEXES = 4096  # all the patterns of zero charges on 12 rows
_WORTH_SHARING = 100  # from this side on, a matrix takes longer than listing the bundle's symmetric copies
_MOST_COPIES = 5000


class Cohomology(NamedTuple):
    """`h` is (h⁰, h¹, h², h³) for generic equations, or None if the `status` is "undecided"."""

    h: tuple[int, ...] | None
    status: Status


def weakest(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=("proved", "probable", "undecided").index)


class Cohomologies:
    """Computes and remembers the cohomology of line bundles on one threefold. Threads may share it."""

    def __init__(self, threefold: Threefold, max_matrix: int = MAX_MATRIX) -> None:
        self._threefold, self._max_matrix = threefold, max_matrix
        self._forms = np.array(threefold.slope_forms)
        self._known: dict[Charges, Cohomology] = {}
        self._koszul = lru_cache(_REMEMBERED_COMPLEXES)(lambda rows: Koszul(threefold.configuration, rows))

    def of(self, k: Charges, side: int | None = None) -> Cohomology:
        """The cohomology of O(k). With a `side`, it is undecided unless it is known or matrices that small do."""
        if known := self._known.get(k):
            return known
        limit = min(side or self._max_matrix, self._max_matrix)
        try:
            answer, largest = self._compute(k, limit)
        except TooLarge:
            answer, largest = Cohomology(None, "undecided"), 0
            if limit < self._max_matrix:
                return answer
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        dual = Cohomology(answer.h and answer.h[::-1], answer.status)
        for copy in self._copies(k) if largest >= _WORTH_SHARING else [k]:
            self._known[copy], self._known[tuple([-x for x in copy])] = answer, dual
        return answer

    def _copies(self, k: Charges) -> list[Charges]:
        copies, seen = [k], {k}
        for copy in copies:
            fresh = {tuple(copy[r] for r in images) for images in self._threefold.row_symmetries()} - seen
            seen |= fresh
            copies += fresh if len(copies) < _MOST_COPIES else ()
        return copies

    def _compute(self, k: Charges, limit: int) -> tuple[Cohomology, int]:
        """The answer, and the longest side of a matrix that it took."""
        koszul = self._koszul(tuple(r for r, x in enumerate(k) if not x))
        places = self._places(k)
        h, in_doubt, largest = [0] * 4, False, 0
        for terms in koszul.summands(koszul.terms(k)):
            part, side = _upper_bounds(koszul, k, terms, places, 0, limit)
            # An unlucky draw lowers a rank, and so raises two neighbouring dimensions.
            if side and any(x and y for x, y in pairwise(part)):
                part = min(part, _upper_bounds(koszul, k, terms, places, 1, limit)[0], key=sum)
                in_doubt |= any(x and y for x, y in pairwise(part))
            h, largest = [x + y for x, y in zip(h, part, strict=True)], max(largest, side)
        return Cohomology(tuple(h), "probable" if in_doubt else "proved"), largest

    def _places(self, k: Charges) -> range:
        """The i for which hⁱ may be non-zero.

        An effective divisor meets each J_s J_t non-negatively, so one negative number rules out h⁰. If all
        charges are non-negative and k³ > 0, the Kawamata–Viehweg theorem leaves only h⁰. Serre duality gives
        the same for h³.
        """
        meetings = (self._forms @ k).tolist()
        if (min(k) >= 0 or max(k) <= 0) and (volume := self._threefold.cube(k)):
            return range(0, 1) if volume > 0 else range(3, 4)
        return range(int(min(meetings) < 0), 4 - (max(meetings) > 0))


def checked_limit(max_matrix: int) -> int:
    return whole_number(max_matrix, "max_matrix", 1, LONGEST_SIDE)


@lru_cache(8)
def cohomologies_on(threefold: Threefold, max_matrix: int) -> Cohomologies:
    """One memory for all the landscapes on a threefold."""
    return Cohomologies(threefold, max_matrix)


def _upper_bounds(
    koszul: Koszul, k: Sequence[int], terms: Terms, places: range, draw: int, limit: int
) -> tuple[list[int], int]:
    """One summand's hⁱ for one draw of the equations, and the longest side of a matrix that it took."""
    left: Counter[int] = Counter()
    for term in terms.values():
        left[term.place] += term.size
    sizes, longest = left.copy(), 0
    # Outside `places` the complex is exact, so the ranks there follow from the sizes.
    for place in range(min(sizes), places[0]):
        left[place + 1] -= left[place]
    for place in range(max(sizes), places[-1], -1):
        left[place - 1] -= left[place]
    for place in places[:-1]:
        if most := min(left[place], left[place + 1]):
            longest = max(longest, sizes[place], sizes[place + 1])
            if longest > limit:
                raise TooLarge
            found = koszul.rank(k, terms, place, draw, most)
            left[place] -= found
            left[place + 1] -= found
    return [left[place] if place in places else 0 for place in range(4)], longest
