"""The chiral spectrum: sector by sector, and as representations of the visible gauge group."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple

from branewalk.models.d6.charges import Orientifold, Stack, over


class Sector(NamedTuple):
    """`copies` of a representation; a negative number means its conjugate.

    `indices` holds (stack, 1) for each fundamental index and (stack, -1) for each conjugate one.
    """

    kind: str  # "bifundamental", "symmetric", "antisymmetric" or "filler"
    indices: tuple[tuple[int, int], ...]
    copies: Any
    plane: int | None = None


class Representation(NamedTuple):
    """For each visible factor a dimension and a sign: 1 as it is, -1 conjugate, 0 self-conjugate."""

    factors: tuple[tuple[int, int], ...]
    hypercharge: Fraction

    def conjugate(self) -> "Representation":
        return Representation(tuple((size, -sign) for size, sign in self.factors), -self.hypercharge)

    def __str__(self) -> str:
        dimensions = ",".join(f"{size}{'*' if sign < 0 else ''}" for size, sign in self.factors)
        return f"({dimensions})_{self.hypercharge}" if len(self.factors) == 2 else f"({dimensions})"


def _standard(colour: int, weak: int, sixths: int) -> Representation:
    return Representation(((3, colour) if colour else (1, 0), (weak, 0)), Fraction(sixths, 6))


FAMILY = (
    _standard(1, 2, 1),
    _standard(-1, 1, -4),
    _standard(-1, 1, 2),
    _standard(0, 2, -3),
    _standard(0, 1, 6),
)
HIGGS = _standard(0, 2, 3)


def sectors(orientifold: Orientifold, stacks: Sequence[Stack]) -> Iterator[Sector]:
    for (i, a), (j, b) in combinations(enumerate(stacks), 2):
        direct, image = orientifold.intersections(a, b)
        yield Sector("bifundamental", ((i, 1), (j, -1)), direct)
        # A symplectic stack is its own image, so the first sector already holds both halves of its fundamental.
        if not (a.symplectic or b.symplectic):
            yield Sector("bifundamental", ((i, 1), (j, 1)), image)
    for i, a in enumerate(stacks):
        symmetric, antisymmetric = orientifold.tensors(a)
        yield Sector("symmetric", ((i, 1), (i, 1)), symmetric)
        if a.size != 1:
            yield Sector("antisymmetric", ((i, 1), (i, 1)), antisymmetric)
        for plane in range(4):
            yield Sector("filler", ((i, 1),), -a.Y[plane], plane)


def visible_spectrum(
    orientifold: Orientifold,
    stacks: Sequence[Stack],
    weights: Sequence[Fraction],
    visible: int,
    wanted: Iterable[Sector],
) -> Iterator[tuple[Representation, Any]]:
    """Each wanted sector under the SU(N) of the first `visible` stacks and hypercharge, with its signed count."""
    fillers = orientifold.fillers(stacks)
    for sector in wanted:
        factors = [(1, 0)] * visible
        copies = sector.copies if sector.plane is None else sector.copies * 2 * fillers[sector.plane]
        for i, sign in dict(sector.indices).items():
            size = stacks[i].dimension
            if i < visible:
                factors[i] = (_dimension(sector.kind, size), sign * _orientation(sector.kind, size))
            else:
                copies *= _dimension(sector.kind, size)
        yield (
            Representation(
                tuple(factors), sum((sign * weights[i] for i, sign in sector.indices), Fraction())
            ),
            copies,
        )


def net_surplus(
    orientifold: Orientifold, stacks: Sequence[Stack], weights: Sequence[Fraction], families: int
) -> dict[Representation, Any]:
    """For each complex representation of SU(3) x SU(2) x U(1), its net count less the Standard Model's."""
    surplus: dict[Representation, Any] = dict.fromkeys(FAMILY, -families)
    for representation, copies in visible_spectrum(
        orientifold, stacks, weights, 2, sectors(orientifold, stacks)
    ):
        conjugate = representation.conjugate()
        if conjugate == representation:
            continue
        if conjugate in surplus:
            representation, copies = conjugate, -copies
        surplus[representation] = surplus.get(representation, 0) + copies
    return surplus


def hypercharge_mass(stacks: Sequence[Stack], weights: Sequence[Fraction]) -> list[Any]:
    """`Σ y N Y`, which vanishes for a massless U(1)."""
    return [
        sum(y * stack.size * stack.Y[i] for y, stack in zip(weights, stacks, strict=True)) for i in range(4)
    ]


def _dimension(kind: str, size: Any) -> Any:
    """Of a stack's fundamental or tensor."""
    shift = {"symmetric": 1, "antisymmetric": -1}.get(kind)
    return size if shift is None else over(size * (size + shift), 2)


def _orientation(kind: str, size: int) -> int:
    """Its sign as a representation of SU(size): see `Representation`."""
    return {3: -1, 4: 0}.get(size, int(size > 2)) if kind == "antisymmetric" else int(size > 2)
