"""Tests the declared symmetries, since a false one would merge different vacua and so delete rows."""

import random
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from branewalk.landscape.compiler.circuit import Node, reachable
from branewalk.landscape.compiler.lowering import Lowering
from branewalk.landscape.compiler.scores import score_of
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.points import Points
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.objective import are_same
from branewalk.landscape.symmetry.maps import Symmetry

_TRIAL_POINTS = 3000  # a fraction of a second of the exact check
_WORD = 2**64

Prints = NDArray[np.uint64]


def symmetries_proven(landscape: Landscape) -> bool:
    """Whether every symmetry is shown to map the stated formulas onto themselves.

    Raises with a counterexample if one is shown false. A search prunes only by proven symmetries, and tests
    the others on each exit. Get it as `landscape.derived(symmetries_proven)`.
    """
    generators = landscape.generators
    for symmetry in generators:
        _check_ranges(landscape, symmetry)
    by_role: dict[str, list[Expression]] = {}
    for condition in landscape.conditions:
        if condition.formula is not None:
            by_role.setdefault(condition.role, []).append(condition.formula)
    score = landscape.derived(score_of)
    doubtful = _unmatched(landscape, list(by_role.values()), score.unrounded if score else ())
    for point in trial_points(landscape, _TRIAL_POINTS) if doubtful else ():
        for symmetry in doubtful:
            check_image(landscape, symmetry, point)
    return not doubtful or landscape.size <= _TRIAL_POINTS


def is_invariant(landscape: Landscape, conditions: Sequence[Expression]) -> bool:
    """Whether every symmetry is shown to keep the set of points at which all these conditions hold."""
    return not _unmatched(landscape, [conditions])


def check_orbit(landscape: Landscape, point: Sequence[int], representative: Sequence[int]) -> None:
    """Raise if an exit differs in kind from its nearest images, or from the representative of its class."""
    goes_on = landscape.exact.is_exit(landscape.exact.values(representative)) is False
    reached, pending = {tuple(point)}, [tuple(point)]
    for each in pending:
        for symmetry in landscape.generators:
            check_image(landscape, symmetry, each)
            # Some generator on the way to the representative is false.
            if goes_on and (image := symmetry(each)) not in reached:
                reached.add(image)
                pending.append(image)


def check_image(landscape: Landscape, symmetry: Symmetry, point: Sequence[int]) -> None:
    """Raise if the point and its image are of different kinds, or are exits that differ in the objective."""
    image = symmetry(point)
    before, after = landscape.exact.kind(point), landscape.exact.kind(image)
    if before != after and "undecided" not in (before, after):
        failures = [*landscape.explain(image).failures, *landscape.explain(point).failures]
        raise InputError(
            f"symmetry {symmetry.name!r} is false: it takes {list(point)} ({before}) to {list(image)} "
            f"({after}); see {failures[0].name}"
        )
    if landscape.objective and before == after == "exit":
        points = Points(landscape.exact, np.array([point, image], dtype=np.int64))
        [first], [second] = landscape.exact.observe_all(points, {}, slice(1))
        if not are_same(first, second):
            raise InputError(
                f"symmetry {symmetry.name!r} changes the objective {landscape.objective.name!r}: it takes "
                f"{list(point)}, where that is {first}, to {list(image)}, where it is {second}"
            )


def _check_ranges(landscape: Landscape, symmetry: Symmetry) -> None:
    for corner in zip(*landscape.ranges, strict=True):
        for symbol, value, (low, high) in zip(
            landscape.coordinates, symmetry(corner), landscape.ranges, strict=True
        ):
            if not low <= value <= high:
                raise InputError(
                    f"symmetry {symmetry.name!r} is false: it takes {list(corner)} to a point with "
                    f"{symbol} = {value}, outside its range {low}..{high}"
                )


def trial_points(landscape: Landscape, count: int) -> Iterator[Sequence[int]]:
    """All points if there are no more than `count`, or else a fixed sample of that many."""
    if landscape.size <= count:
        yield from product(*(range(low, high + 1) for low, high in landscape.ranges))
        return
    generator = random.Random(0)
    centres = [min(max(0, low), high) for low, high in landscape.ranges]
    for trial in range(count):
        # Small points meet equalities far more often than uniform ones.
        reach = (1, 2, 4, _WORD)[trial % 4]
        yield [
            generator.randint(max(low, centre - reach), min(high, centre + reach))
            for centre, (low, high) in zip(centres, landscape.ranges, strict=True)
        ]


def _unmatched(
    landscape: Landscape, groups: Sequence[Sequence[Expression]], nodes: Sequence[Node] = ()
) -> list[Symmetry]:
    """The generators that may change one of these sets of conditions, or one of these nodes.

    Polynomials are compared by their values at a random point, modulo 2^64. Every other operation is a hash
    of its arguments, so equal prints mean equal functions, short of a hash collision.
    """
    if not (generators := landscape.generators):
        return []
    parts = [[part for x in group for part in landscape.derived(Lowering).parts(x)] for group in groups]
    parts += [[node] for node in nodes]
    generator = random.Random(0)
    point = [generator.getrandbits(64) | 1 for _ in landscape.coordinates]
    images = [[x % _WORD for x in image] for image in [point, *(symmetry(point) for symmetry in generators)]]
    coordinates = np.array(images, dtype=np.uint64).T
    prints: dict[Node, Prints] = {}
    for node in reachable(part for group in parts for part in group):
        prints[node] = _print(node, [prints[argument] for argument in node.arguments], coordinates)
    sets = [
        [{int(prints[part][column]) for part in group} for group in parts] for column in range(len(images))
    ]
    return [symmetry for symmetry, image in zip(generators, sets[1:], strict=True) if image != sets[0]]


def _print(node: Node, arguments: list[Prints], coordinates: Prints) -> Prints:
    def constant(value: int) -> Prints:
        return np.full(coordinates.shape[1], value % _WORD, dtype=np.uint64)

    if node.operation == "constant":
        return constant(node.data)
    if node.operation == "coordinate":
        return np.asarray(coordinates[node.data])
    if node.operation == "sum":
        terms = (constant(c) * x for c, x in zip(node.data[0], arguments, strict=True))
        return sum(terms, start=constant(node.data[1]))
    if node.operation == "product":
        return arguments[0] * arguments[1]
    if node.operation in ("abs", "gcd", "gap"):
        arguments = [np.minimum(x, -x) for x in arguments]
    in_any_order = node.operation in ("min", "max", "gcd")
    total = constant(hash((node.operation, node.data)))
    for place, argument in enumerate(arguments):
        total += _scramble(argument + constant(1 if in_any_order else (place + 2) * 0x9E3779B97F4A7C15))
    return _scramble(total)


def _scramble(x: Prints) -> Prints:
    for multiplier in (0xD6E8FEB86659FD93, 0xCA5A826395121157):
        x = (x ^ (x >> np.uint64(32))) * np.uint64(multiplier)
    return x ^ (x >> np.uint64(32))
