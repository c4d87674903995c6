"""A symmetry of the grid: each coordinate goes to plus or minus a coordinate, plus a constant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.sympy_functions import Expression


@dataclass(frozen=True)
class Symmetry:
    """Coordinate `i` of the image of `x` is `sign[i] * x[source[i]] + offset[i]`."""

    source: tuple[int, ...]
    sign: tuple[int, ...]
    offset: tuple[int, ...]
    name: str = field(default="", compare=False)

    @classmethod
    def from_changes(
        cls, size: int, changes: Mapping[int, tuple[int, int, int]], name: str = ""
    ) -> "Symmetry":
        source, sign, offset = zip(*(changes.get(i, (i, 1, 0)) for i in range(size)), strict=True)
        return cls(source, sign, offset, name)

    def __call__(self, point: Sequence[int]) -> tuple[int, ...]:
        return tuple(s * point[i] + c for i, s, c in zip(self.source, self.sign, self.offset, strict=True))

    def after(self, first: "Symmetry") -> "Symmetry":
        """The symmetry that applies `first` and then this one."""
        source = tuple(first.source[i] for i in self.source)
        sign = tuple(s * first.sign[i] for i, s in zip(self.source, self.sign, strict=True))
        return Symmetry(source, sign, self(first.offset))

    def inverse(self) -> "Symmetry":
        entries = enumerate(zip(self.source, self.sign, self.offset, strict=True))
        return Symmetry.from_changes(len(self.source), {j: (i, s, -s * c) for i, (j, s, c) in entries})

    def moved(self) -> list[int]:
        entries = enumerate(zip(self.source, self.sign, self.offset, strict=True))
        return [i for i, entry in entries if entry != (i, 1, 0)]


def swap(size: int, a: Sequence[int], b: Sequence[int], name: str = "") -> Symmetry:
    pairs = [*zip(a, b, strict=True), *zip(b, a, strict=True)]
    return Symmetry.from_changes(size, {i: (j, 1, 0) for i, j in pairs}, name)


def neighbour_swaps(size: int, family: Sequence[Sequence[int]], name: str = "") -> list[Symmetry]:
    """Generators of all reorderings of a family of interchangeable blocks."""
    return [swap(size, a, b, name) for a, b in pairwise(family)]


def read_changes(
    name: str, images: Mapping[int, Expression], position: Mapping[Expression, int]
) -> dict[int, tuple[int, int, int]]:
    """Each image as (source, sign, offset)."""
    changes = {}
    for i, image in images.items():
        offset, rest = image.as_coeff_Add()
        sign, symbol = rest.as_coeff_Mul()
        if symbol not in position or sign not in (1, -1) or not offset.is_Integer:
            raise InputError(
                f"symmetry {name!r}: the image {image} must be plus or minus one coordinate, plus an integer"
            )
        changes[i] = (position[symbol], int(sign), int(offset))
    if sorted(source for source, _, _ in changes.values()) != sorted(changes):
        raise InputError(f"symmetry {name!r} cannot be undone: give the image of every coordinate it uses")
    return changes
