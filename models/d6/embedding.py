"""Can the Standard Model's five stacks be drawn from the branes of a vacuum?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

from branewalk.models.d6.charges import Orientifold, Stack, charges
from branewalk.models.d6.model import USUAL_HYPERCHARGE, as_stacks
from branewalk.models.d6.spectrum import net_surplus

Wrapping = tuple[int, ...]


def standard_model_within(
    orientifold: Orientifold, rows: Sequence[Sequence[int]], families: int
) -> list[list[int]] | None:
    """The first five stacks that give exactly the Standard Model's net spectrum, the other branes being hidden.

    Fillers may be drawn too, since a stack may lie along an O6-plane.
    """
    stock = Counter({tuple(row[1:]): row[0] for row in rows})
    planes = {
        _plane(orientifold, i): count for i, count in enumerate(orientifold.fillers(as_stacks(rows))) if count
    }
    stock.update(planes)
    # Each cycle in both orientations, with the name under which its branes are counted.
    oriented = {
        turned: name for name in stock for turned in ([name] if name in planes else [name, _image(name)])
    }
    brane = {wrapping: Stack(1, *charges(wrapping)) for wrapping in oriented}
    for a in (wrapping for wrapping, name in oriented.items() if stock[name] >= 3):
        weak = [
            b
            for b in stock
            if stock[b] >= 2 and sum(orientifold.intersections(brane[a], brane[b])) == families
        ]
        has_sextets = orientifold.tensors(brane[a])[0]
        for singles in _massless_triples(brane, brane[a].Y) if weak and not has_sextets else ():
            if sum(orientifold.intersections(brane[a], brane[c])[1] for c in singles) != -families:
                continue  # the up antiquarks would be too few or too many
            for b in weak:
                drawn = Counter(oriented[wrapping] for wrapping in (a, a, a, b, b, *singles))
                visible = [[3, *a], [2, *b], *([1, *wrapping] for wrapping in singles)]
                hidden = [[count, *name] for name, count in (stock - drawn).items() if name not in planes]
                weights = [*USUAL_HYPERCHARGE, *[USUAL_HYPERCHARGE[1]] * len(hidden)]
                if drawn <= stock and not any(
                    net_surplus(orientifold, as_stacks(visible + hidden), weights, families).values()
                ):
                    return visible
    return None


def _massless_triples(brane: dict[Wrapping, Stack], colour: Sequence[int]) -> Iterator[tuple[Wrapping, ...]]:
    """The U(1) stacks whose Y cancel that of the colour stack, as a massless hypercharge needs."""
    cycles, with_y = list(brane), defaultdict(list)
    for position, stack in enumerate(brane.values()):
        with_y[stack.Y].append(position)
    for i, j in combinations_with_replacement(range(len(cycles)), 2):
        wanted = tuple(-sum(ys) for ys in zip(colour, brane[cycles[i]].Y, brane[cycles[j]].Y, strict=True))
        yield from ((cycles[i], cycles[j], cycles[k]) for k in with_y.get(wanted, ()) if k >= j)


def _image(wrapping: Wrapping) -> Wrapping:
    return tuple(-x if i % 2 else x for i, x in enumerate(wrapping))


def _plane(orientifold: Orientifold, plane: int) -> Wrapping:
    directions = ((1, 0, 1, 0, 1, 0), (1, 0, 0, -1, 0, 1), (0, -1, 1, 0, 0, 1), (0, -1, 0, 1, 1, 0))[plane]
    return tuple(x << orientifold.tilted[i // 2] for i, x in enumerate(directions))
