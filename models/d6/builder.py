"""Landscapes whose coordinates are the wrapping numbers of given stacks."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from string import ascii_lowercase
from typing import Any

from sympy import Abs

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError, unknown, whole_number
from branewalk.landscape.formulas.sympy_functions import all_of, any_of, gcd, mod
from branewalk.landscape.moves import Redraw
from branewalk.models.d6.charges import Orientifold, Stack, charges, dot
from branewalk.models.d6.guides import (
    PROOFS,
    absolute_sum,
    at_least,
    equal,
    state_tadpole_bounds,
    supersymmetry_guide,
)
from branewalk.models.d6.model import Model
from branewalk.models.d6.observables import add_observables
from branewalk.models.d6.spectrum import hypercharge_mass, net_surplus
from branewalk.models.d6.supersymmetry import is_supersymmetric

MAX_STACKS = 12
MAX_WRAPPING = 1000
TARGETS = ("standard-model", "pati-salam", "any")
USUAL_HYPERCHARGE = (Fraction(1, 6), Fraction(0), *[Fraction(1, 2)] * 3)

_NOTE = (
    "An exit has the wanted spectrum in its net chiral matter only. Nearly all also have vector-like, "
    "fractionally charged matter, and many have SU(2) triplets or further massless U(1)s: see the columns "
    "exotics and massless_u1s."
)


def d6_landscape(
    sizes: Sequence[int],
    hypercharge: Sequence[Any] | None = None,
    *,
    hidden: Sequence[int] = (),
    target: str = "standard-model",
    tilted: Sequence[int] = (0, 0, 1),
    max_wrapping: int = 5,
    families: int = 3,
    name: str = "d6-branes",
) -> Landscape:
    """Supersymmetric D6-brane vacua with stacks U(N) of these `sizes`, further `hidden` ones, and fillers.

    `standard-model` takes the first stack for colour and the second for the weak group, and needs one
    `hypercharge` weight for each of `sizes`, such as "1/6". `pati-salam` needs the sizes (4, 2, 2). With `any`,
    every consistent vacuum is an exit. The coordinates are `a_0_0` = n1, `a_0_1` = l1, ... for stack a, and so on.
    """
    orientifold = Orientifold.checked(tilted)
    limit = whole_number(max_wrapping, "max_wrapping", 1, MAX_WRAPPING)
    model = _checked_model(orientifold, sizes, hypercharge, hidden, target, families)
    parameters = {"tilted": list(orientifold.tilted), "max_wrapping": limit, "families": model.families}
    parameters["hidden"] = list(model.sizes[model.visible :])
    groups = " x ".join(f"U({size})" for size in model.sizes)
    landscape = Landscape(name, parameters, f"D6-brane stacks {groups} on T^6/(Z2 x Z2), with filler branes")
    wrappings = [landscape.coordinate(letter, -limit, limit, (3, 2)) for letter in model.letters]
    stacks = []
    for letter, size, wrapping in zip(model.letters, model.sizes, wrappings, strict=True):
        X, Y = charges(wrapping.ravel())
        stacks.append(Stack(size, landscape.define(f"X_{letter}", X), landscape.define(f"Y_{letter}", Y)))
        landscape.block(wrapping)
        landscape.move(*map(Redraw, wrapping))
        # On a tilted torus this says that l - n is even and gcd(n, (l - n)/2) = 1.
        tori = zip(wrapping, orientifold.tilted, strict=True)
        coprime = (equal(gcd(l + n, l - n), 2) if tilt else equal(gcd(n, l), 1) for (n, l), tilt in tori)
        landscape.boundary(f"coprime_{letter}", all_of(*coprime))
    _state_consistency(landscape, model, stacks)
    _state_hidden(landscape, model, stacks)
    state_tadpole_bounds(landscape, orientifold, stacks, wrappings, model.letters)
    if target != "any":
        (_state_standard_model if target == "standard-model" else _state_pati_salam)(landscape, model, stacks)
        landscape.notes.append(_NOTE)
    _state_symmetries(landscape, model, wrappings)
    add_observables(landscape, model)
    return landscape


def state_tadpoles(
    landscape: Landscape, orientifold: Orientifold, unfilled: Any, k_charges: Sequence[Any]
) -> None:
    """Filler branes must cancel what is `unfilled`, and the K-theory charges must be even."""
    for i, rest in enumerate(unfilled):
        landscape.consistency(f"tadpole_{i}", all_of(at_least(rest), equal(mod(rest, orientifold.covering))))
    for i, charge in enumerate(k_charges):
        landscape.consistency(f"k_theory_{i}", equal(mod(charge, 2)))


def _checked_model(
    orientifold: Orientifold, sizes: Any, hypercharge: Any, hidden: Any, target: str, families: Any
) -> Model:
    if target not in TARGETS:
        raise unknown("target", target, TARGETS)
    if not all(isinstance(part, (list, tuple)) for part in (sizes, hypercharge or ())):
        raise InputError("sizes and hypercharge must be lists")
    if not isinstance(hidden, (list, tuple)):
        raise InputError(f"hidden must list the hidden stacks' sizes, as in [2,1], not {hidden!r}")
    every = tuple(whole_number(size, "a stack's size", 1, 1000) for size in (*sizes, *hidden))
    if not sizes or len(every) > MAX_STACKS:
        raise InputError(f"give from 1 to {MAX_STACKS} stacks")
    if target == "pati-salam" and tuple(sizes) != (4, 2, 2):
        raise InputError(f"the target pati-salam needs the sizes [4, 2, 2], not {list(sizes)}")
    if target == "standard-model" and (every[:2] != (3, 2) or len(hypercharge or ()) != len(sizes)):
        raise InputError(
            "the target standard-model needs sizes that begin with 3, 2, and a hypercharge weight for each"
        )
    if target != "standard-model" and hypercharge:
        raise InputError(f"the target {target} takes no hypercharge weights")
    weights = [_weight(y) for y in hypercharge or ()]
    weights += [Fraction(0)] * (len(every) - len(weights))
    # Only where the weak stack has no hypercharge do the quark doublets come from two sectors.
    count = orientifold.check_families(families) if target != "any" and not weights[1] else families
    letters = tuple(ascii_lowercase[: len(every)])
    return Model(
        orientifold, target, letters, every, tuple(weights), len(sizes), whole_number(count, "families", 1)
    )


def _weight(value: Any) -> Fraction:
    try:
        if not isinstance(value, float) or value * 4 % 1 == 0:
            return Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f'the hypercharge weight {value!r} is no exact fraction; write it as in "1/6"')


def _state_consistency(landscape: Landscape, model: Model, stacks: list[Stack]) -> None:
    orientifold = model.orientifold
    # |Y| has the parity of Y, and shows that the image of a stack changes nothing.
    k_charges = [sum(stack.size * Abs(stack.Y[i], evaluate=False) for stack in stacks) for i in range(4)]
    state_tadpoles(
        landscape, orientifold, landscape.define("unfilled", orientifold.unfilled(stacks)), k_charges
    )
    fillers = landscape.define("F", orientifold.fillers(stacks))
    anomalies = [orientifold.cubic_anomaly(a, [b for b in stacks if b is not a], fillers) for a in stacks]
    # The tadpoles imply it, so the search need not look.
    landscape.consistency("cubic_anomaly", all_of(*map(equal, anomalies)), guide=all_of())
    landscape.vouch("cubic_anomaly", PROOFS)
    guide = supersymmetry_guide(landscape, stacks, model.letters)
    landscape.consistency(
        "supersymmetry", lambda point: is_supersymmetric(model.stacks(point.coordinates)), guide
    )
    landscape.vouch("supersymmetry", PROOFS)


def _state_hidden(landscape: Landscape, model: Model, stacks: list[Stack]) -> None:
    """A brane along an O6-plane is a filler, and hidden branes on one cycle are one stack."""
    hidden_roles = set(map(model.role, range(model.visible, len(stacks))))
    hidden = [(model.letters[i], stack) for i, stack in enumerate(stacks) if model.role(i) in hidden_roles]
    for letter, stack in hidden:
        landscape.boundary(f"no_filler_{letter}", at_least(absolute_sum(stack.Y), 1))
    for (a, first), (b, second) in combinations(hidden, 2):
        # X and |Y| name a supersymmetric cycle together with its image.
        differences = [x - y for x, y in zip(_unoriented(first), _unoriented(second), strict=True)]
        landscape.boundary(f"different_cycles_{a}{b}", at_least(absolute_sum(differences), 1))


def _unoriented(stack: Stack) -> list[Any]:
    return [*stack.X, *(Abs(y, evaluate=False) for y in stack.Y)]


def _state_standard_model(landscape: Landscape, model: Model, stacks: list[Stack]) -> None:
    orientifold, families = model.orientifold, model.families
    landscape.target("massless_hypercharge", all_of(*map(equal, hypercharge_mass(stacks, model.weights))))
    surplus = net_surplus(orientifold, stacks, model.weights, families)
    guide = None
    if model.weights[: model.visible] == USUAL_HYPERCHARGE and model.sizes[:5] == (3, 2, 1, 1, 1):
        # Given the tadpoles and a massless hypercharge, these three say as much as the whole spectrum.
        a, b, *singles = stacks[: model.visible]
        quarks = equal(2 * dot(a.Y, b.X), -families * orientifold.covering)
        no_sextets = equal(dot(a.X, a.Y), 2 * sum(a.Y))
        antiquarks = equal(
            sum(dot(a.Y, c.X) for c in singles) - dot(a.Y, a.X), families * orientifold.covering
        )
        guide = all_of(quarks, no_sextets, antiquarks)
    for representation, excess in surplus.items():
        landscape.target(f"surplus_of_{representation}", equal(excess), guide)
        if guide is not None:
            landscape.vouch(f"surplus_of_{representation}", PROOFS)


def _state_pati_salam(landscape: Landscape, model: Model, stacks: list[Stack]) -> None:
    orientifold, families = model.orientifold, model.families
    a, b, c = stacks[:3]
    landscape.target("left_handed_families", equal(sum(orientifold.intersections(a, b)), families))
    direct, image = orientifold.intersections(a, c)
    landscape.target("right_handed_families", equal(direct + image, -families))
    one_sector = equal(2 * Abs(dot(a.X, c.Y), evaluate=False), families * orientifold.covering)
    landscape.target("right_handed_from_one_sector", any_of(equal(direct), equal(image)), one_sector)
    landscape.vouch("right_handed_from_one_sector", PROOFS)


def _state_symmetries(landscape: Landscape, model: Model, wrappings: list[Any]) -> None:
    roles: dict[object, list[Any]] = {}
    for i, (letter, w) in enumerate(zip(model.letters, wrappings, strict=True)):
        for torus in (0, 1):
            landscape.symmetry(f"signs_{letter}_{torus}", {x: -x for x in (*w[torus], *w[2])})
        if not model.weights[i] and (i > 0 or model.target == "any"):
            landscape.symmetry(f"image_{letter}", {l: -l for l in w[:, 1]})
        roles.setdefault(model.role(i), []).append(w)
    for members in roles.values():
        landscape.interchangeable(members)
    for i, j in combinations(range(3), 2):
        turned = {
            x: y
            for w in wrappings
            for x, y in zip((*w[i], *w[j]), (w[i, 1], -w[i, 0], -w[j, 1], w[j, 0]), strict=True)
        }
        if i == 0:
            landscape.symmetry(f"turn_tori_{i}_{j}", turned)
        if model.orientifold.tilted[i] == model.orientifold.tilted[j]:
            swapped = {x: y for w in wrappings for x, y in zip((*w[i], *w[j]), (*w[j], *w[i]), strict=True)}
            landscape.symmetry(f"swap_tori_{i}_{j}", swapped)
