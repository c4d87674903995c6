"""Stacks and gauge groups in a line of text, in the notations of papers."""

import re
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

NUMBER = r"[-+]? ?\d{1,18}(?:/2|\.[05]0*)?"
_PAIR = rf"[(\[{{]\s*({NUMBER})\s*[,;\s]\s*({NUMBER})\s*[)\]}}]"
CYCLE = re.compile(r"[\s\"xX×*·⊗,;|]*".join([_PAIR] * 3))
_FACTOR = r"(U|SU|USp|Sp|SO)\((\d{1,9})\)(?:_[A-Za-z]|_\d)?(?:\^(\d{1,2}))?(?:_[A-Za-z])?"
GROUP = rf"(?:[\[\]\sx×*·⊗]*{_FACTOR})+[\]\s]*"

DOUBLED, WITH_M = "doubled:", "(n,m):"
"""Before the stacks in a text, these say that a heading called for 2N, or for m in the place of l."""


class Printed(NamedTuple):
    """A stack in an unknown convention. `size` is None if it was not printed."""

    size: int | None
    wrapping: tuple[Fraction, ...]


def numbers_in(text: str) -> tuple[Fraction, ...]:
    return tuple(Fraction(x.replace(" ", "")) for x in re.findall(NUMBER, text))


def read_stacks(text: str) -> list[Printed] | None:
    """From `4 (0,-1)x(1,1)x(1,1); ...` or `[[4,0,-1,1,1,1,1], ...]`. None if any number is left unexplained."""
    if CYCLE.search(text):
        *parts, rest = CYCLE.split(text)
        rows = [numbers_in(",".join(parts[n : n + 7])) for n in range(0, len(parts), 7)]
    else:
        rows = [numbers_in(x) for x in re.findall(r"[(\[{]([-+\d\s,;./]*\d\s*)[)\]}]", text)]
        rest = re.sub(r"[(\[{][-+\d\s,;./]*[)\]}]", "", text)
    sizes = [row[0] for row in rows if len(row) == 7]
    if numbers_in(rest) or {len(row) for row in rows} - {6, 7} or any(size % 1 for size in sizes):
        return None
    if not rows and not re.search(r"[(\[{]\s*[)\]}]$", text):
        return None
    return [Printed(int(row[0]) if len(row) == 7 else None, row[-6:]) for row in rows]


def group_factors(text: str) -> Counter[tuple[str, int]] | None:
    """Whatever their order, powers and labels: `U(2)_L × USp(2)^4`."""
    if not re.fullmatch(GROUP, text, re.IGNORECASE):
        return None
    factors: Counter[tuple[str, int]] = Counter()
    for kind, size, power in re.findall(_FACTOR, text, re.IGNORECASE):
        factors[kind.upper(), int(size)] += int(power or 1)
    return factors
