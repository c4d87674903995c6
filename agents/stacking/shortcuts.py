"""What a plan can add to the stated conditions, and the order in which its loops should test them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement

from branewalk.landscape.arrays import Integers
from branewalk.landscape.compiler.circuit import Circuit, Node, as_multiple, fits_machine, linear_form
from branewalk.landscape.compiler.emitting import tabulate
from branewalk.landscape.compiler.rewriting import key
from branewalk.landscape.symmetry.group import Cell, SymmetryGroup

SAMPLE = 512  # random points that tell how often a test fails, to a few percent
_UNSEEN_FAILURES = 0.02  # the share assumed for a test that never fails among them
_EQUALITY_WORTH = 100  # an equality fails far more often than any sample shows
_MOST_MAPS, _MOST_CELLS = 720, 8  # beyond these, the conditions below take longer to compile than they save


def least_point_violations(
    circuit: Circuit,
    classes: SymmetryGroup,
    listed: Sequence[Cell],
    sequence: Sequence[int],
    violations: Sequence[Node],
) -> list[Node]:
    """More conditions that the least point of each class meets, if it begins with interchangeable blocks.

    `listed` are the blocks that have a catalogue, and `sequence` all coordinates in the order of placing.
    """
    if not listed or tuple(sequence[: len(listed[0])]) != listed[0]:
        return []
    family = sorted(classes.family_of(listed[0]), key=lambda cell: min(map(sequence.index, cell)))
    if len(family) > _MOST_CELLS:
        return []
    later = [cell for cell in family[1:] if cell in listed]
    found = [*_below_every_image(circuit, classes, family[0], later)]
    if all(min(cell, key=sequence.index) == cell[0] for cell in family):
        found += _room_for_the_rest(circuit, [circuit.coordinates[cell[0]] for cell in family], violations)
    return list(filter(fits_machine, found))


def _below_every_image(
    circuit: Circuit, classes: SymmetryGroup, first: Cell, later: list[Cell]
) -> Iterator[Node]:
    """A symmetry can bring any image of a later block to the front, so none is below the first block."""
    maps, own = classes.own_maps(first), [circuit.coordinates[i] for i in first]
    for cell in later if 1 < len(maps) <= _MOST_MAPS else ():
        parts = (zip(each.source, each.sign, each.offset, strict=True) for each in maps)
        images = (
            [circuit.scaled(circuit.coordinates[cell[j]], *change) for j, *change in part] for part in parts
        )
        least = circuit.min(*(key(circuit, own, image) for image in images))
        yield circuit.at_most_zero(circuit.difference(key(circuit, own), least))


def _room_for_the_rest(circuit: Circuit, rising: list[Node], violations: Sequence[Node]) -> Iterator[Node]:
    """If rising coordinates have a fixed sum, it is at least what they give with later ones set to earlier ones."""
    for violation in violations:
        coefficients, constant = (
            linear_form(violation.arguments[0]) if violation.operation == "abs" else ({}, 0)
        )
        if set(coefficients) == set(rising) and len(factors := set(coefficients.values())) == 1:
            total = -constant // factors.pop()
            for j, m in combinations_with_replacement(range(len(rising) - 1), 2):
                lowered = [*rising[:j], *[rising[j]] * (m - j), *[rising[m]] * (len(rising) - m)]
                yield circuit.at_most_zero(circuit.sum(((1, x) for x in lowered), -total))


def worths_of(circuit: Circuit, tests: Sequence[Node], sample: Mapping[int, Integers]) -> dict[Node, float]:
    """What each test is worth, by how often it fails on a sample of the coordinates.

    The two bounds on one value become one test, whose outcome the processor can predict far better.
    """
    groups: dict[Node, list[Node]] = defaultdict(list)
    for test in tests:
        bounded = [x for x in test.arguments if x.support] if test.operation == "max" else []
        groups[as_multiple(bounded[0])[1] if len(bounded) == 1 else test].append(test)
    joined = [circuit.max(*group) if len(group) > 1 else group[0] for group in groups.values()]
    shares = (tabulate(joined, sample, SAMPLE) != 0).mean(axis=0).tolist()
    return {
        test: _EQUALITY_WORTH if test.operation == "abs" else share + _UNSEEN_FAILURES
        for test, share in zip(joined, shares, strict=True)
    }
