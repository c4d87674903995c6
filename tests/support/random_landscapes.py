"""Seeded random landscapes that use every operation, and their exits by brute force."""

import random
from itertools import pairwise, product

import sympy

import branewalk as bw
from branewalk.landscape.compiler.circuit import fits_machine
from branewalk.landscape.compiler.lowering import Lowering

RELATIONS = (sympy.Eq, sympy.Ne, sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt)


def random_number(rng, symbols, depth):
    if depth == 0 or rng.random() < 0.15:
        constant = sympy.Rational(rng.randint(-4, 4), rng.choice([1, 1, 1, 2, 3]))
        return rng.choice(symbols) if rng.random() < 0.8 else constant
    a, b = (random_number(rng, symbols, depth - 1) for _ in range(2))
    x = rng.choice(symbols)
    makers = [
        *[lambda: a + b, lambda: a - 2 * b, lambda: a * b, lambda: x * a + b] * 2,
        lambda: a ** rng.randint(2, 3),
        lambda: sympy.Abs(a, evaluate=False),
        lambda: rng.choice([sympy.Max, sympy.Min])(a, b, evaluate=False),
        lambda: rng.choice([sympy.floor, sympy.ceiling, sympy.sign])(a / 2, evaluate=False),
        lambda: bw.divide(a, b),
        lambda: bw.mod(a, rng.choice([b, 2, 3, -3])),
        lambda: bw.gcd(a, x),
        lambda: bw.lookup([3, -1, 4, 0], a),
        lambda: bw.where(random_condition(rng, symbols, depth - 1), a, b),
    ]
    return rng.choice(makers)()


def random_condition(rng, symbols, depth):
    if depth and rng.random() < 0.3:
        parts = [random_condition(rng, symbols, depth - 1) for _ in range(2)]
        negated = sympy.Not(bw.all_of(*parts), evaluate=False)
        return rng.choice([bw.all_of(*parts), bw.any_of(*parts), negated])
    sides = (random_number(rng, symbols, depth), random_number(rng, symbols, max(depth - 1, 0)))
    return rng.choice(RELATIONS)(*sides, evaluate=False)


def random_landscape(seed):
    """Most conditions are made to hold at one hidden point, since a landscape with no exit tests little."""
    rng = random.Random(seed)
    landscape = bw.Landscape(f"random-{seed}")
    lows = [rng.randint(-5, 1) for _ in range(rng.randint(2, 4))]
    axes = [landscape.coordinate(f"x{i}", low, low + rng.randint(0, 7)) for i, low in enumerate(lows)]
    hidden = [rng.randint(*ends) for ends in landscape.ranges]
    if rng.random() < 0.4:
        landscape.block(axes[:2])
    symbols = [*axes, landscape.define("d", random_number(rng, axes, 2))]

    def at_hidden(formula):
        return landscape.exact.evaluator(sympy.S(formula))(landscape.exact.values(hidden)) or 0

    def tight(relation, formula):
        return relation(formula, sympy.S(at_hidden(formula)), evaluate=False)

    def term():
        x, y = rng.choice(symbols), rng.choice(axes)
        return rng.choice([x, x, x**2, x**3, x * y, x * y**2, abs(x), random_number(rng, symbols, 1)])

    for number, add in enumerate([landscape.boundary, landscape.consistency, landscape.target]):
        condition = random_condition(rng, symbols, 2)
        if rng.random() < (0.6 if at_hidden(condition) else 0.05):
            add(f"random{number}", condition)
    for number in range(rng.choice([0, 0, 1, 2])):
        linear = sum(rng.choice([-2, -1, 0, 1, 1, 3]) * x for x in rng.choice([axes, axes, symbols]))
        landscape.consistency(f"linear{number}", tight(sympy.Eq, linear))
    if rng.random() < 0.5:
        chain = pairwise(rng.sample(axes, len(axes)))
        steps = (sympy.Le(a, b + at_hidden(a - b) + rng.randint(0, 3), evaluate=False) for a, b in chain)
        landscape.boundary("order", bw.all_of(*steps))
    for number in range(rng.choice([0, 1, 1, 2])):
        polynomial = sum(rng.choice([-1, 1, 2]) * term() for _ in range(rng.randint(2, 4)))
        landscape.target(f"polynomial{number}", tight(rng.choice([sympy.Eq, sympy.Le, sympy.Ge]), polynomial))
    # A condition that could overflow would rightly be refused, which has a test of its own.
    parts = Lowering(landscape).parts
    landscape.conditions = [c for c in landscape.conditions if all(map(fits_machine, parts(c.formula)))]
    landscape._derived.clear()
    return landscape


def random_group(rng):
    landscape = bw.Landscape("group")
    x = landscape.coordinate("x", -1, 2, (3, 2))
    for row in x[: rng.choice([0, 1, 3])]:
        landscape.block(row)
    for members in rng.sample([x, x.T, x[:2], x[1:], x[:, 0]], rng.randint(0, 2)):
        landscape.interchangeable(members)
    for number in range(rng.randint(0, 2)):
        moved = rng.choice([list(x[rng.randrange(3)]), rng.sample(list(x.flat), rng.randint(1, 3))])
        images = [rng.choice([y, 1 - y]) for y in rng.sample(moved, len(moved))]
        landscape.symmetry(f"s{number}", dict(zip(moved, images, strict=True)))
    return landscape


def random_symmetric_landscape(seed):
    """A random group, with conditions made symmetric by taking all images of a formula."""
    rng = random.Random(seed)
    landscape = random_group(rng)
    x = landscape.coordinates
    hidden = dict(zip(x, rng.choices(range(-1, 3), k=6), strict=True))

    def images(formula):
        maps = [dict(zip(x, symmetry(x), strict=True)) for symmetry in landscape.generators]
        found = [formula.expand()]
        for each in found:
            found += [
                image
                for image in dict.fromkeys(each.xreplace(m).expand() for m in maps)
                if image not in found
            ]
        return found

    norms = images((2 * x[0] - 1) ** 2 + (2 * x[1] - 1) ** 2 + rng.randint(0, 1) * x[0] * x[1])
    most = max(norm.xreplace(hidden) for norm in norms)
    landscape.boundary("norm", bw.all_of(*(sympy.Le(norm, most, evaluate=False) for norm in norms)))
    for number in range(rng.randint(1, 2)):
        total = sum(images(sympy.prod(rng.sample(x, rng.randint(1, 2)))))
        relation = rng.choice([sympy.Eq, sympy.Eq, sympy.Le])
        landscape.target(f"total{number}", relation(total, total.xreplace(hidden), evaluate=False))
    return landscape


def random_balanced_landscape(seed):
    """Interchangeable blocks with fixed sums, and sometimes a symmetry that acts on all of them alike."""
    rng = random.Random(seed)
    landscape = bw.Landscape("balanced")
    count, reach = rng.choice([(2, 3), (3, 2), (4, 1)])
    x = landscape.coordinate("x", -reach, reach, (count, 2))
    for row in x:
        landscape.block(row[:: rng.choice([1, 1, 1, 1, 1, -1])])
    landscape.interchangeable(x)
    source, signs = rng.choice([(0, 1), (1, 0)]), rng.choice([(1, 1), (1, 1), (-1, -1), (1, -1)])
    totals = [rng.randint(-2, 2) * (signs == (1, 1)) for _ in range(2)]
    landscape.symmetry("alike", {row[j]: signs[j] * row[source[j]] for row in x for j in range(2)})
    norms = rng.sample(sorted({a * a + b * b for a in range(reach + 1) for b in range(reach + 1)}), 2)
    for a, row in enumerate(x):
        landscape.boundary(f"norm{a}", bw.any_of(*(sympy.Eq(row @ row, n) for n in norms)))
    factor = rng.choice([1, -1, 2])
    for j in range(2):
        total = totals[min(j, source[j])] * factor
        landscape.target(f"sum{j}", sympy.Eq(factor * x[:, j].sum(), total, evaluate=False))
    return landscape


def all_points(landscape):
    return product(*(range(low, high + 1) for low, high in landscape.ranges))


def orbit(landscape, point):
    generators, reached = landscape.generators, [tuple(point)]
    known = set(reached)
    for each in reached:
        fresh = {symmetry(each) for symmetry in generators} - known
        known |= fresh
        reached += fresh
    return frozenset(known)


def classes_by_brute_force(landscape):
    exits = {point for point in all_points(landscape) if landscape.exact.kind(point) == "exit"}
    classes = set()
    while exits:
        members = orbit(landscape, exits.pop())
        classes.add(members)
        exits -= members
    return classes


def classes_found(result):
    points = result.vacua[result.landscape.coordinate_names].to_numpy().tolist()
    classes = {orbit(result.landscape, point) for point in points}
    assert len(classes) == len(points), "a class is in the table twice"
    return classes


def chiral_charges(count=5, largest=12):
    landscape = bw.Landscape("chiral")
    q = landscape.coordinate("q", -largest, largest, count)
    landscape.consistency("linear", sympy.Eq(sum(q), 0))
    landscape.consistency("cubic", sympy.Eq(landscape.define("cubes", sum(q**3)), 0))
    landscape.target(
        "chiral", bw.all_of(*(sympy.Ne(q[i] + q[j], 0) for i in range(count) for j in range(i, count)))
    )
    landscape.interchangeable(q)
    return landscape
