"""The columns of a D6 table, at tree level and the string scale."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import Any

from branewalk.landscape.definition import Landscape
from branewalk.landscape.exact.points import Point
from branewalk.models.d6.charges import Stack, dot
from branewalk.models.d6.display import paper_table, short_group
from branewalk.models.d6.model import Model, gauge_factors
from branewalk.models.d6.papers.hooks import add_paper_layouts
from branewalk.models.d6.spectrum import FAMILY, HIGGS, Representation, Sector, sectors, visible_spectrum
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
        names += ["all_higgs", "yukawa_rank"]
    names += ["beta_functions", "confining"]
    letters = model.letters[: len(model.sizes)]
    names += [f"I_{a}{b}{image}" for a, b in combinations(letters, 2) for image in ("", "_image")]
    names += [f"{tensor}_{letter}" for letter in letters for tensor in ("sym", "anti")]

    def row(point: Point) -> list[Any]:
        cells = observe(*model.without_slots(point.coordinates))
        return [cells[name] for name in names]

    landscape.observables(names, row)
    if model.target == "any":
        landscape.headline = ["gauge_group", "confining", "massless_u1s", "fillers", "moduli"]
    else:
        landscape.headline = [
            "gauge_group",
            "yukawa_rank",
            "confining",
            "exotic_multiplets",
            "all_higgs",
            "sin2_theta",
        ]
        landscape.presentation.summary_order = ["-yukawa_rank", "-confining", "exotic_multiplets"]
    landscape.presentation.short_forms["gauge_group"] = short_group
    add_paper_layouts(landscape, model.orientifold, model.sizes)
    landscape.readers["stacks"] = model.read_point
    landscape.display = lambda point: paper_table(
        model.orientifold, model.letters, model.rows(point.coordinates), model.stacks(point.coordinates)
    )


def observe(model: Model, point: Sequence[int]) -> dict[str, Any]:
    """The observables of a consistent vacuum."""
    orientifold, stacks = model.orientifold, model.stacks(point)
    fillers = orientifold.fillers(stacks)
    factors = gauge_factors(stacks, fillers)
    rank = len(independent_rows([stack.Y for stack in stacks]))
    hidden = [(name, plane) for name, plane, own in factors if all(i >= model.visible for i in own)]
    betas = [_beta_function(stacks, plane) for _, plane in hidden if plane is not None]
    cells: dict[str, Any] = {
        "stacks": as_json(model.rows(point)),
        "fillers": as_json(fillers),
        "gauge_group": " x ".join(name for name, _, _ in factors),
        "hidden_group": " x ".join(name for name, _ in hidden),
        "beta_functions": as_json(betas),
        "confining": sum(beta < 0 for beta in betas),
        "unfixed_moduli": 3 - rank,
        "massless_u1s": sum(not stack.symplectic for stack in stacks) - rank,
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


def _beta_function(stacks: list[Stack], plane: int) -> int:
    """Of USp(2F) on this plane. The gauge bosons and three antisymmetric multiplets give -6 for any F."""
    return -6 + int(sum(stack.size * abs(stack.Y[plane]) for stack in stacks)) // 2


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
    weak = Fraction(V[1], 2 if model.symplectic_weak else 1)
    return cells | {"ga2_over_gb2": weak / V[0], "sin2_theta": weak / (weak + hypercharge)}


def _matter(model: Model, point: Sequence[int], stacks: list[Stack]) -> dict[str, Any]:
    is_pati_salam = model.target == "pati-salam"
    matter: Counter[Representation] = Counter()
    filled = [sector for sector in sectors(model.orientifold, stacks) if sector.copies]
    spectrum = visible_spectrum(model.orientifold, stacks, model.weights, 2 + is_pati_salam, filled)
    with_colour: dict[Representation, list[Sector]] = defaultdict(list)
    for sector, (representation, copies) in zip(filled, spectrum, strict=True):
        if copies:
            present = representation if copies > 0 else representation.conjugate()
            matter[present] += abs(copies)
            if sector.kind == "bifundamental" and sector.indices[0][0] == 0:
                with_colour[present].append(sector)
    if is_pati_salam:
        left, right, bidoublet = (
            Representation(factors, Fraction(0))
            for factors in (((4, 1), (2, 0), (1, 0)), ((4, -1), (1, 0), (2, 0)), ((1, 0), (2, 0), (2, 0)))
        )
        higgs, partners = matter.pop(bidoublet, 0), [2]
        couplings = product(with_colour[left], with_colour[right])
        matter -= Counter(dict.fromkeys((left, right), model.families))
    else:
        higgs = matter.pop(HIGGS, 0)
        couplings = product(with_colour[FAMILY[0]], with_colour[FAMILY[1]] + with_colour[FAMILY[2]])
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
    nonchiral = sum(larger for _, larger in parallel)
    return {
        "higgs": higgs,
        "nonchiral_higgs": nonchiral,
        "all_higgs": higgs + nonchiral,
        # USp(2) is its own image, so its two sectors are one.
        "nonchiral_higgs_other": 0 if model.symplectic_weak else sum(smaller for smaller, _ in parallel),
        "exotics": " + ".join(f"{copies} {each}" for each, copies in sorted(matter.items(), reverse=True)),
        "exotic_multiplets": matter.total(),
        "yukawa_rank": max((_yukawa_rank(model, rows, pair) for pair in couplings), default=0),
    }


def _parallel_pairs(model: Model, b: list[int], c: list[int], image: int) -> int:
    """Non-chiral pairs between b and c, or its image, where they are parallel on exactly one torus."""
    crossings = _crossings(model, b, c, image)
    return math.prod(filter(None, crossings)) if crossings.count(0) == 1 else 0


def _yukawa_rank(model: Model, rows: list[list[int]], quarks: Sequence[Sector]) -> int:
    """A bound for one Higgs field and two sectors of quarks: their matrix is a product of one for each torus."""
    partners = (sector.indices[1] for sector in quarks)
    return math.prod(map(min, *(_crossings(model, rows[0], rows[i], -sign) for i, sign in partners)))


def _crossings(model: Model, b: list[int], c: list[int], image: int) -> list[int]:
    """How often b crosses c on each torus, or the image of c where `image` is -1."""
    return [
        abs(b[1 + 2 * i] * image * c[2 + 2 * i] - b[2 + 2 * i] * c[1 + 2 * i]) >> tilt
        for i, tilt in enumerate(model.orientifold.tilted)
    ]
