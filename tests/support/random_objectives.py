"""Seeded random landscapes with objectives and separable sums, and their best exits by brute force."""

import random

import numpy as np
import sympy
from random_landscapes import all_points, orbit, random_condition, random_landscape, random_number

import branewalk as bw
from branewalk.landscape.formulas.sympy_functions import exp, log, root


def random_real(rng, symbols, depth):
    """A formula with roots, exponentials, logarithms and pi, which is undefined at some points."""
    if depth == 0:
        return rng.choice([*symbols, sympy.pi, root(2, 2), random_number(rng, symbols, 1)])
    a, b = (random_real(rng, symbols, rng.randrange(depth)) for _ in range(2))
    makers = [
        *[lambda: a + b, lambda: a * b, lambda: a - sympy.pi * b] * 2,
        lambda: root(a, rng.choice([2, 3])),
        lambda: exp(sympy.Min(a, 9, evaluate=False) / 3),
        lambda: log(a),
        lambda: a ** rng.randint(2, 3),
        lambda: sympy.Abs(a, evaluate=False),
        lambda: log(sympy.Rational(1, 2)) * a,
        lambda: sympy.floor(a, evaluate=False),
        lambda: bw.divide(a, b),
        lambda: bw.where(random_condition(rng, symbols, 0), a, b),
    ]
    return rng.choice(makers)()


def with_random_objective(seed):
    landscape, rng = random_landscape(seed), random.Random(seed)
    state, formula = (
        rng.choice([landscape.minimize, landscape.maximize]),
        rng.choice([random_number, random_real]),
    )
    state("value", formula(rng, landscape.coordinates, rng.randint(2, 3)))
    return landscape


def random_sum(rng, groups, alike=False):
    """A sum over separate groups of coordinates, with small, large or fractional coefficients."""
    digits = rng.choice([0, 1, 4, 12, 18, 30])
    shapes = [lambda x, y: x, lambda x, y: x * y, lambda x, y: x**2 * y + x, lambda x, y: abs(x - 1) * y]

    def draw():
        return sympy.Rational(rng.randint(-3 * 10**digits, 9 * 10**digits), 10**digits), rng.choice(shapes)

    drawn = [draw()] * len(groups) if alike else [draw() for _ in groups]
    return sum(c * shape(group[0], group[-1]) for (c, shape), group in zip(drawn, groups, strict=True))


def random_split_landscape(seed, with_objective=True):
    """Sums that are held to their value at a hidden point, or near it, and an objective."""
    rng = random.Random(seed)
    landscape, alike = bw.Landscape(f"split-{seed}"), rng.random() < 0.3
    count, low = rng.randint(3, 6), rng.randint(-3, 1)
    widest = int(800 ** (1 / count)) - 1
    widths = [rng.randint(1, widest)] * count if alike else [rng.randint(0, widest + 1) for _ in range(count)]
    x = [landscape.coordinate(f"x{i}", low, low + width) for i, width in enumerate(widths)]
    size = 2 if count % 2 == 0 and rng.random() < 0.3 else 1
    groups = [x[i : i + size] for i in range(0, count, size)]
    if alike:
        landscape.interchangeable(groups)
    hidden = {symbol: rng.randint(*ends) for symbol, ends in zip(x, landscape.ranges, strict=True)}

    def excess():
        total = random_sum(rng, groups, alike)
        return total - total.xreplace(hidden)

    main = excess() + rng.choice([0, 0, sympy.Rational(1, 7), 10**3])
    for number in range(rng.choice([0, 1, 1, 2] if with_objective else [1, 2])):
        total = rng.choice([main, excess(), excess()])
        near = sympy.Le(abs(total), sympy.Rational(1, rng.choice([1, 50])), evaluate=False)
        relations = [
            relation(total, 0, evaluate=False) for relation in (sympy.Eq, sympy.Eq, sympy.Le, sympy.Ne)
        ]
        landscape.target(f"condition{number}", rng.choice([near, *relations]))
    if with_objective:
        forms = [abs(main), abs(main), 3 * main**2 + 1, main, abs(bw.divide(main, excess() + 1))]
        forms += [log(abs(main)), abs(main + root(2, 2) * excess())]
        value = rng.choice(forms)
        landscape.minimize("value", value) if rng.random() < 0.7 else landscape.maximize("value", -value)
    return landscape


def best_by_brute_force(landscape, count):
    """Points and values. The rule for the order is written out again here, apart from the package's."""
    exact, sign = landscape.exact, landscape.objective.sign
    exits = [point for point in all_points(landscape) if exact.kind(point) == "exit"]
    if landscape.generators:
        exits = [point for point in exits if point == min(orbit(landscape, point))]
    value_of = exact.evaluator(landscape.objective.formula)
    rows = [(point, value_of(exact.values(point))) for point in exits]
    defined = sorted((row for row in rows if row[1] is not None), key=lambda row: row[1] * sign)
    return [*defined, *(row for row in rows if row[1] is None)][:count]


def listed(result):
    return [(tuple(find.point), find.observables[0]) for find in result.outcome.finds]


def flux_landscape(count, kind, largest=14):
    """Bousso and Polchinski's, and its metric in units of 1e-15."""
    random = np.random.default_rng(0)
    a = random.normal(size=(count, 2 * count))
    metric = np.diag(random.uniform(0.5, 1.5, count)) if kind == "diagonal" else a @ a.T / (2 * count)
    metric = np.rint(metric * 10**13).astype(np.int64)
    landscape = bw.Landscape(kind)
    n = landscape.coordinate("n", 0 if kind == "diagonal" else -largest, largest, shape=count)
    terms = (int(metric[i, j]) * n[i] * n[j] for i in range(count) for j in range(count))
    landscape.minimize("size", abs(landscape.define("Lambda", sympy.Add(*terms) / 10**15 - 1)))
    return landscape, metric
