"""Can the Standard Model's five stacks be drawn from the branes of a vacuum?"""

from collections import Counter
from collections.abc import Sequence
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
    charge = {wrapping: charges(wrapping) for wrapping in oriented}
    for a in (wrapping for wrapping, name in oriented.items() if stock[name] >= 3):
        weak = [
            b
            for b in stock
            if sum(orientifold.intersections(Stack(3, *charge[a]), Stack(2, *charge[b]))) == families
        ]
        for singles in combinations_with_replacement(oriented, 3) if weak else ():
            if any(map(sum, zip(*(charge[wrapping][1] for wrapping in (a, *singles)), strict=True))):
                continue  # the hypercharge would be massive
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


def _image(wrapping: Wrapping) -> Wrapping:
    return tuple(-x if i % 2 else x for i, x in enumerate(wrapping))


def _plane(orientifold: Orientifold, plane: int) -> Wrapping:
    directions = ((1, 0, 1, 0, 1, 0), (1, 0, 0, -1, 0, 1), (0, -1, 1, 0, 0, 1), (0, -1, 0, 1, 1, 0))[plane]
    return tuple(x << orientifold.tilted[i // 2] for i, x in enumerate(directions))
