"""Landscapes whose coordinates are the wrapping numbers of given stacks."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

from sympy import Abs

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import whole_number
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
from branewalk.models.d6.hidden.stating import (
    HIDDEN_PROOF,
    completions,
    state_completable,
    state_hidden_stacks,
)
from branewalk.models.d6.model import MAX_SIZE, MAX_WRAPPING, USUAL_HYPERCHARGE, Model
from branewalk.models.d6.observables import add_observables
from branewalk.models.d6.spectrum import hypercharge_mass, net_surplus
from branewalk.models.d6.supersymmetry import is_supersymmetric

_NOTE = (
    "An exit has the wanted spectrum in its net chiral matter only. Nearly all also have vector-like, "
    "fractionally charged matter, and many have SU(2) triplets or further massless U(1)s: see the columns "
    "exotics and massless_u1s."
)
_HIDDEN_NOTE = (
    "A row is a vacuum with one choice of its visible stacks. max_wrapping bounds only those: a complete list holds "
    "all their hidden sectors, with any number of stacks."
)


def d6_landscape(
    sizes: Sequence[int],
    hypercharge: Sequence[Any] | None = None,
    *,
    hidden: Sequence[int] | str = (),
    weak: str = "U(2)",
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

    `hidden` lists sizes, or is "any" for every hidden sector. With `weak="USp(2)"` the second stack is a single
    brane along an O6-plane.
    """
    limit = whole_number(max_wrapping, "max_wrapping", 1, MAX_WRAPPING)
    model = Model.checked(Orientifold.checked(tilted), sizes, hypercharge, hidden, weak, target, families)
    parameters = {"tilted": list(model.orientifold.tilted), "max_wrapping": limit, "families": model.families}
    parameters["hidden"] = "any" if model.slots else list(model.sizes[model.visible :])
    if target == "standard-model":
        parameters["weak"] = model.groups[1]
    others = "any hidden stacks and filler branes" if model.slots else "filler branes"
    description = f"D6-brane stacks {' x '.join(model.groups)} on T^6/(Z2 x Z2), with {others}"
    landscape = Landscape(name, parameters, description)
    _state(landscape, model, limit, visible_only=False)
    add_observables(landscape, model)
    if target != "any":
        landscape.notes.append(_NOTE)
    if model.slots:
        core = Landscape(f"{name}: visible stacks", parameters)
        _state(core, model, limit, visible_only=True)
        landscape.search_through(core, partial(completions, model), HIDDEN_PROOF)
        landscape.notes.append(_HIDDEN_NOTE)
    return landscape


def _state(landscape: Landscape, model: Model, limit: int, visible_only: bool) -> None:
    fixed = len(model.sizes)
    letters = model.letters[:fixed] if visible_only else model.letters
    stacks, wrappings = zip(
        *(_add_stack(landscape, model, i, limit) for i in range(len(letters))), strict=True
    )
    if not visible_only:
        _state_cancellation(landscape, model, stacks)
        state_hidden_stacks(landscape, model, stacks)
    # USp(2) is supersymmetric at any moduli, so it would only weaken the guide.
    unitary = [i for i in range(fixed) if not stacks[i].symplectic]
    guide = supersymmetry_guide(landscape, [stacks[i] for i in unitary], [letters[i] for i in unitary])
    landscape.consistency(
        "supersymmetry", lambda point: is_supersymmetric(model.stacks(point.coordinates)), guide
    )
    landscape.vouch("supersymmetry", PROOFS)
    if visible_only:
        state_completable(landscape, model, stacks)
    state_tadpole_bounds(landscape, model.orientifold, stacks[:fixed], wrappings, letters)
    if model.target == "standard-model":
        _state_standard_model(landscape, model, stacks)
    elif model.target == "pati-salam":
        _state_pati_salam(landscape, model, stacks)
    _state_symmetries(landscape, model, stacks, wrappings)


def _add_stack(landscape: Landscape, model: Model, position: int, limit: int) -> tuple[Stack, Any]:
    """The stack and its wrapping numbers. In a slot the size is a coordinate too, and all zeros mean no stack."""
    letter, is_slot = model.letters[position], position >= len(model.sizes)
    reach = MAX_WRAPPING if is_slot else limit
    wrapping = landscape.coordinate(letter, -reach, reach, (3, 2))
    size = landscape.coordinate(f"N_{letter}", 0, MAX_SIZE) if is_slot else model.sizes[position]
    X, Y = charges(wrapping.ravel())
    X, Y = landscape.define(f"X_{letter}", X), landscape.define(f"Y_{letter}", Y)
    stack = Stack(size, X, Y)
    landscape.block(_coordinates(stack, wrapping))
    landscape.move(*map(Redraw, wrapping), *([Redraw(size)] if is_slot else []))
    # On a tilted torus this says that l - n is even and gcd(n, (l - n)/2) = 1.
    tori = zip(wrapping, model.orientifold.tilted, strict=True)
    closed = all_of(*(equal(gcd(l + n, l - n), 2) if tilt else equal(gcd(n, l), 1) for (n, l), tilt in tori))
    if is_slot:
        closed = any_of(all_of(at_least(size, 1), closed), equal(absolute_sum(_coordinates(stack, wrapping))))
    landscape.boundary(f"coprime_{letter}", closed)
    if model.symplectic_weak and position == 1:
        landscape.boundary(f"along_o6_plane_{letter}", all_of(equal(absolute_sum(Y)), at_least(sum(X), 1)))
        stack = Stack(size, X, (0, 0, 0, 0), symplectic=True)
    return stack, wrapping


def _coordinates(stack: Stack, wrapping: Any) -> list[Any]:
    # With the size last, the representative of a class has its empty slots at the end.
    return [*wrapping.flat, *([] if isinstance(stack.size, int) else [stack.size])]


def state_tadpoles(
    landscape: Landscape, orientifold: Orientifold, unfilled: Any, k_charges: Sequence[Any]
) -> None:
    """Filler branes must cancel what is `unfilled`, and the K-theory charges must be even."""
    for i, rest in enumerate(unfilled):
        landscape.consistency(f"tadpole_{i}", all_of(at_least(rest), equal(mod(rest, orientifold.covering))))
    for i, charge in enumerate(k_charges):
        landscape.consistency(f"k_theory_{i}", equal(mod(charge, 2)))


def _state_cancellation(landscape: Landscape, model: Model, stacks: Sequence[Stack]) -> None:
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


def _state_standard_model(landscape: Landscape, model: Model, stacks: Sequence[Stack]) -> None:
    orientifold, families = model.orientifold, model.families
    weights = model.weights_for(len(stacks))
    landscape.target("massless_hypercharge", all_of(*map(equal, hypercharge_mass(stacks, weights))))
    # Without the hidden stacks, this counts their share of the tadpoles as fillers, which gives the same net counts.
    surplus = net_surplus(orientifold, stacks, weights, families)
    guide = None
    a, b, *singles = stacks[: model.visible]
    usual = (*USUAL_HYPERCHARGE[:2], *[USUAL_HYPERCHARGE[2]] * len(singles))
    if weights[: model.visible] == usual and all(c.size == 1 for c in singles):
        # Given the tadpoles and a massless hypercharge, these three say as much as the whole spectrum.
        quarks = equal(b.size * dot(a.Y, b.X), -families * orientifold.covering)
        no_sextets = equal(dot(a.X, a.Y), 2 * sum(a.Y))
        antiquarks = equal(
            sum(dot(a.Y, c.X) for c in singles) - dot(a.Y, a.X), families * orientifold.covering
        )
        guide = all_of(quarks, no_sextets, antiquarks)
    for representation, excess in surplus.items():
        landscape.target(f"surplus_of_{representation}", equal(excess), guide)
        if guide is not None:
            landscape.vouch(f"surplus_of_{representation}", PROOFS)


def _state_pati_salam(landscape: Landscape, model: Model, stacks: Sequence[Stack]) -> None:
    orientifold, families = model.orientifold, model.families
    a, b, c = stacks[:3]
    landscape.target("left_handed_families", equal(sum(orientifold.intersections(a, b)), families))
    direct, image = orientifold.intersections(a, c)
    landscape.target("right_handed_families", equal(direct + image, -families))
    one_sector = equal(2 * Abs(dot(a.X, c.Y), evaluate=False), families * orientifold.covering)
    landscape.target("right_handed_from_one_sector", any_of(equal(direct), equal(image)), one_sector)
    landscape.vouch("right_handed_from_one_sector", PROOFS)


def _state_symmetries(
    landscape: Landscape, model: Model, stacks: Sequence[Stack], wrappings: Sequence[Any]
) -> None:
    roles: dict[object, list[Any]] = {}
    for i, (stack, w, weight) in enumerate(
        zip(stacks, wrappings, model.weights_for(len(stacks)), strict=True)
    ):
        for torus in (0, 1):
            landscape.symmetry(f"signs_{model.letters[i]}_{torus}", {x: -x for x in (*w[torus], *w[2])})
        if not weight and (i > 0 or model.target == "any"):
            landscape.symmetry(f"image_{model.letters[i]}", {l: -l for l in w[:, 1]})
        roles.setdefault(model.role(i), []).append(_coordinates(stack, w))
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
