"""How a D6 model fails a condition, in intersection numbers and branes."""

import math
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from branewalk.landscape.definition import Landscape
from branewalk.models.d6.charges import Orientifold, Stack, charges

Point = Mapping[str, Any]


def failure_texts(landscape: Landscape, orientifold: Orientifold) -> dict[str, Callable[[Point], str]]:
    """For the conditions that the landscape has so far."""
    families = landscape.parameters.get("families", 0)
    wordings: dict[str, Callable[..., str]] = {
        r"coprime_(\w)": partial(_not_closed, orientifold),
        r"tadpole_(\d)": partial(_tadpole, orientifold),
        r"k_theory_(\d)": lambda plane, _: f"the K-theory charge Σ N Y_{plane} is odd and must be even",
        "supersymmetry": lambda _: "no moduli U > 0 give Σ Y_I/U_I = 0 and Σ X_I U_I > 0 for every stack",
        "massless_hypercharge": lambda _: "Σ y N Y is not zero, so the hypercharge is massive",
        "left_handed_families": partial(_families, orientifold, "b", families),
        "right_handed_families": partial(_families, orientifold, "c", -families),
        "right_handed_from_one_sector": partial(_two_sectors, orientifold),
    }
    texts: dict[str, Callable[[Point], str]] = {}
    for condition in landscape.conditions:
        for pattern, wording in wordings.items():
            if match := re.fullmatch(pattern, condition.name):
                texts[condition.name] = partial(wording, *match.groups())
    return texts


def _not_closed(orientifold: Orientifold, letter: str, point: Point) -> str:
    for torus, ((n, l), tilt) in enumerate(zip(point[letter], orientifold.tilted, strict=True), 1):
        if tilt and math.gcd(l + n, l - n) != 2:
            return (
                f"torus {torus} is tilted, where ({n},{l}) must have an even l - n and gcd(n, (l - n)/2) = 1"
            )
        if not tilt and math.gcd(n, l) != 1:
            return f"torus {torus} is not tilted, where ({n},{l}) must be coprime"
    return "the stack wraps no closed cycle"


def _tadpole(orientifold: Orientifold, plane: str, point: Point) -> str:
    fillers = Fraction(point["unfilled"][int(plane)], orientifold.covering)
    return f"the number of fillers F_{plane} is {fillers} and must be a whole number, at least 0"


def _intersections(orientifold: Orientifold, other: str, point: Point) -> tuple[Any, Any]:
    a, b = (Stack(1, *charges([x for torus in point[letter] for x in torus])) for letter in ("a", other))
    return orientifold.intersections(a, b)


def _families(orientifold: Orientifold, other: str, wanted: int, point: Point) -> str:
    return (
        f"I_a{other} + I_a{other}' is {sum(_intersections(orientifold, other, point))} and must be {wanted}"
    )


def _two_sectors(orientifold: Orientifold, point: Point) -> str:
    return "I_ac is {} and I_ac' is {}, and one of them must be 0".format(
        *_intersections(orientifold, "c", point)
    )
