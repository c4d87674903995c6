"""The columns of a D6 table, at tree level and the string scale."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact.check import Point
from branewalk.models.d6.charges import Stack, dot
from branewalk.models.d6.display import paper_table
from branewalk.models.d6.model import Model, gauge_factors
from branewalk.models.d6.papers.hooks import add_paper_layouts
from branewalk.models.d6.spectrum import FAMILY, HIGGS, Representation, visible_spectrum
from branewalk.models.d6.supersymmetry import null_rays
from branewalk.models.rows import as_json, independent_rows

_GENERIC_WEIGHTS = (1_000_000_007, 998_244_353)


def add_observables(landscape: Landscape, model: Model) -> None:
    names = ["stacks", "fillers", "gauge_group", "hidden_group", "moduli", "unfixed_moduli"]
    names += ["chi_squared_1", "chi_squared_2", "chi_squared_3", "inverse_couplings", "massless_u1s"]
    if model.target != "any":
        names += [
            "ga2_over_gb2",
            "ga2_over_gc2" if model.target == "pati-salam" else "ga2_over_gy2",
            "sin2_theta",
        ]
        names += ["higgs", "nonchiral_higgs", "nonchiral_higgs_other", "exotics", "exotic_multiplets"]
    names += [f"I_{a}{b}{image}" for a, b in combinations(model.letters, 2) for image in ("", "_image")]
    names += [f"{tensor}_{letter}" for letter in model.letters for tensor in ("sym", "anti")]

    def row(point: Point) -> list[Any]:
        cells = observe(model, point.coordinates)
        return [cells[name] for name in names]

    landscape.observables(names, row)
    landscape.headline = ["fillers", "moduli", "sin2_theta", "higgs", "massless_u1s", "gauge_group"]
    add_paper_layouts(landscape, model.orientifold, model.sizes)
    landscape.readers["stacks"] = model.read_point
    landscape.display = lambda point: paper_table(
        model.orientifold, model.letters, model.rows(point.coordinates)
    )


def observe(model: Model, point: Sequence[int]) -> dict[str, Any]:
    """The observables of a consistent vacuum."""
    orientifold, stacks = model.orientifold, model.stacks(point)
    fillers = orientifold.fillers(stacks)
    factors = gauge_factors(stacks, fillers)
    rank = len(independent_rows([stack.Y for stack in stacks]))
    cells: dict[str, Any] = {
        "stacks": as_json(model.rows(point)),
        "fillers": as_json(fillers),
        "gauge_group": " x ".join(name for name, _, _ in factors),
        "hidden_group": " x ".join(name for name, _, own in factors if all(i >= model.visible for i in own)),
        "unfixed_moduli": 3 - rank,
        "massless_u1s": len(stacks) - rank,
    }
    for (a, first), (b, second) in combinations(zip(model.letters, stacks, strict=True), 2):
        cells[f"I_{a}{b}"], cells[f"I_{a}{b}_image"] = orientifold.intersections(first, second)
    for letter, stack in zip(model.letters, stacks, strict=True):
        symmetric, antisymmetric = orientifold.tensors(stack)
        cells[f"sym_{letter}"], cells[f"anti_{letter}"] = symmetric, antisymmetric if stack.size > 1 else 0
    # A value depends on unfixed moduli if it differs between two generic supersymmetric points.
    rays = null_rays(stacks)
    samples = [
        _at_moduli(model, stacks, [sum(weight**n * ray[i] for n, ray in enumerate(rays)) for i in range(4)])
        for weight in _GENERIC_WEIGHTS[: 1 if rank == 3 else 2]
    ]
    cells |= {name: value if value == samples[-1][name] else None for name, value in samples[0].items()}
    return cells if model.target == "any" else cells | _matter(model, point, stacks)


def _at_moduli(model: Model, stacks: list[Stack], inverse_moduli: list[int]) -> dict[str, Any]:
    orientifold = model.orientifold
    U = [math.lcm(*inverse_moduli) // v for v in inverse_moduli]
    V = [dot(stack.X, U) for stack in stacks]
    factors = gauge_factors(stacks, orientifold.fillers(stacks))
    couplings = [
        Fraction(V[own[0]], V[0]) if plane is None else Fraction(orientifold.covering * U[plane], 2 * V[0])
        for _, plane, own in factors
    ]
    cells: dict[str, Any] = {"moduli": as_json(U), "inverse_couplings": f"[{','.join(map(str, couplings))}]"}
    for i, tilt in enumerate(orientifold.tilted, 1):
        cells[f"chi_squared_{i}"] = Fraction(4**tilt * U[1] * U[2] * U[3], U[0] * U[i] ** 2)
    if model.target == "any":
        return cells
    if model.target == "pati-salam":
        hypercharge = Fraction(2 * V[0], 3) + V[2]
        cells["ga2_over_gc2"] = Fraction(V[2], V[0])
    else:
        hypercharge = Fraction(
            sum(2 * n * y**2 * v for n, y, v in zip(model.sizes, model.weights, V, strict=True))
        )
        cells["ga2_over_gy2"] = hypercharge / V[0]
    return cells | {"ga2_over_gb2": Fraction(V[1], V[0]), "sin2_theta": V[1] / (V[1] + hypercharge)}


def _matter(model: Model, point: Sequence[int], stacks: list[Stack]) -> dict[str, Any]:
    is_pati_salam = model.target == "pati-salam"
    matter: Counter[Representation] = Counter()
    for representation, copies in visible_spectrum(
        model.orientifold, stacks, model.weights, 2 + is_pati_salam
    ):
        if copies:
            matter[representation if copies > 0 else representation.conjugate()] += abs(copies)
    if is_pati_salam:
        left, right, bidoublet = (
            Representation(factors, Fraction(0))
            for factors in (((4, 1), (2, 0), (1, 0)), ((4, -1), (1, 0), (2, 0)), ((1, 0), (2, 0), (2, 0)))
        )
        higgs, partners = matter.pop(bidoublet, 0), [2]
        matter -= Counter(dict.fromkeys((left, right), model.families))
    else:
        higgs = matter.pop(HIGGS, 0)
        matter -= Counter(dict.fromkeys(FAMILY, model.families)) + Counter({HIGGS.conjugate(): higgs})
        partners = [
            i
            for i in range(2, len(stacks))
            if abs(model.weights[i]) == HIGGS.hypercharge and not model.weights[1]
        ]
    rows = model.rows(point)
    parallel = [
        sorted(_parallel_pairs(model, rows[1], rows[c], image) for image in (1, -1)) for c in partners
    ]
    return {
        "higgs": higgs,
        "nonchiral_higgs": sum(larger for _, larger in parallel),
        "nonchiral_higgs_other": sum(smaller for smaller, _ in parallel),
        "exotics": " + ".join(f"{copies} {each}" for each, copies in sorted(matter.items(), reverse=True)),
        "exotic_multiplets": matter.total(),
    }


def _parallel_pairs(model: Model, b: list[int], c: list[int], image: int) -> int:
    """Non-chiral pairs between b and c, or its image, where they are parallel on exactly one torus."""
    crossings = [
        (b[1 + 2 * i] * image * c[2 + 2 * i] - b[2 + 2 * i] * c[1 + 2 * i]) >> tilt
        for i, tilt in enumerate(model.orientifold.tilted)
    ]
    return abs(math.prod(filter(None, crossings))) if crossings.count(0) == 1 else 0
