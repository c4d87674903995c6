"""The CP-SAT model of a landscape. Its solutions include a point of every class of exits."""

from collections.abc import Sequence
from contextlib import suppress

from branewalk.landscape.compiler.lowering import requirements
from branewalk.landscape.cpsat.translation import Domain, Literal, Translation, Untranslatable
from branewalk.landscape.definition import Landscape
from branewalk.landscape.symmetry.invariance import symmetries_proven
from branewalk.landscape.symmetry.maps import Symmetry

_MAX_BROKEN_SYMMETRIES = 100  # each adds constraints, and the first ones remove most copies
_MAX_COMPARED = 40  # coordinates; each takes a variable, and later ties are rare


def translate(landscape: Landscape) -> Translation:
    """What CP-SAT cannot hold is left out, so each solution still needs the exact check."""
    translation = Translation(landscape.ranges)
    for requirement in landscape.derived(requirements):
        with suppress(Untranslatable, RecursionError):
            translation.require(translation.claims.equals(requirement.violation, 0))
    if landscape.derived(symmetries_proven):
        for symmetry in _symmetries_to_break(landscape.generators):
            _prefer_smaller(translation, symmetry)
    return translation


def _symmetries_to_break(generators: Sequence[Symmetry]) -> list[Symmetry]:
    """The generators and their shortest products: all of a small group, and a sample of a large one."""
    found = list(dict.fromkeys(generators))
    for symmetry in found:
        for generator in generators:
            if len(found) >= _MAX_BROKEN_SYMMETRIES:
                return found
            if (product := generator.after(symmetry)) not in found:
                found.append(product)
    return found


def _prefer_smaller(translation: Translation, symmetry: Symmetry) -> None:
    """Require that a point does not come after its image in dictionary order.

    The first point of each class meets this for every symmetry, also when only a prefix is compared.
    """
    x = translation.coordinates
    tied: list[Literal] = []
    for i in symmetry.moved()[:_MAX_COMPARED]:
        j = symmetry.source[i]
        swaps_back = symmetry.source[j] == i and symmetry.sign[j] == symmetry.sign[i]
        if j < i and swaps_back and symmetry.offset[i] + symmetry.sign[i] * symmetry.offset[j] == 0:
            continue  # the tie at j is a tie here too
        excess = x[i] - symmetry.sign[i] * x[j] - symmetry.offset[i]
        translation.model.add(excess <= 0).only_enforce_if(tied)
        tied = [translation.conjunction([*tied, translation.within(excess, Domain(0, 0))])]
