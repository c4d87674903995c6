"""Charges and intersection numbers. The formulas take integers or sympy expressions alike.

A stack `(N, n1, l1, n2, l2, n3, l3)` has gauge group U(N). On a tilted torus `l = 2m + n`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.formulas.sympy_functions import divide


class Stack(NamedTuple):
    """A `symplectic` stack lies along an O6-plane, and its matter is counted under USp(2N) instead of U(N)."""

    size: Any
    X: Sequence[Any]
    Y: Sequence[Any]
    symplectic: bool = False

    @property
    def dimension(self) -> Any:
        """Of the fundamental representation."""
        return 2 * self.size if self.symplectic else self.size


def charges(wrapping: Sequence[Any]) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """(X, Y), which name the cycle. The orientifold image has Y -> -Y."""
    n1, l1, n2, l2, n3, l3 = wrapping
    X = (n1 * n2 * n3, -n1 * l2 * l3, -l1 * n2 * l3, -l1 * l2 * n3)
    Y = (l1 * l2 * l3, -l1 * n2 * n3, -n1 * l2 * n3, -n1 * n2 * l3)
    return X, Y


def dot(a: Sequence[Any], b: Sequence[Any]) -> Any:
    return sum(x * y for x, y in zip(a, b, strict=True))


def over(value: Any, denominator: int) -> Any:
    """The exact quotient, as an integer where it is one."""
    if not isinstance(value, (int, Fraction)):
        return divide(value, denominator)
    return value // denominator if value % denominator == 0 else Fraction(value, denominator)


@dataclass(frozen=True)
class Orientifold:
    tilted: tuple[int, ...]
    tadpole: int = 8

    @classmethod
    def checked(cls, tilted: Any, tadpole: Any = 8) -> "Orientifold":
        if not isinstance(tilted, (list, tuple)) or len(tilted) != 3 or any(x not in (0, 1) for x in tilted):
            raise InputError(
                f"tilted must be a 0 or 1 for each of the three tori, as in [0,0,1], not {tilted!r}"
            )
        return cls(tuple(map(int, tilted)), whole_number(tadpole, "tadpole", 1, 1000))

    @property
    def covering(self) -> int:
        """2^k, for k tilted tori."""
        return 1 << sum(self.tilted)

    def check_families(self, families: Any) -> int:
        count = whole_number(families, "families", 1, 1000)
        if count % 2 and not any(self.tilted):
            raise InputError(
                f"{count} families are impossible with no tilted torus, where I_ab + I_ab' is always even. "
                "Tilt a torus, ask for an even number, or give standard-model the parameter weak=USp2."
            )
        return count

    def unfilled(self, stacks: Sequence[Stack]) -> list[Any]:
        """What these stacks leave of the four tadpoles: `T - Σ N X`."""
        return [self.tadpole - sum(stack.size * stack.X[i] for stack in stacks) for i in range(4)]

    def fillers(self, stacks: Sequence[Stack]) -> list[Any]:
        return [over(rest, self.covering) for rest in self.unfilled(stacks)]

    def intersections(self, a: Stack, b: Stack) -> tuple[Any, Any]:
        """I_ab, the copies of (N_a, conj N_b), and I_ab', the copies of (N_a, N_b)."""
        first, second = dot(a.X, b.Y), dot(a.Y, b.X)
        return over(first - second, self.covering), over(-first - second, self.covering)

    def tensors(self, a: Stack) -> tuple[Any, Any]:
        """Symmetric and antisymmetric tensors: `(I_aa' ∓ I_aO6 / 2) / 2`."""
        own, planes = -4 * dot(a.X, a.Y), -self.tadpole * sum(a.Y)
        return over(own - planes, 4 * self.covering), over(own + planes, 4 * self.covering)

    def cubic_anomaly(self, a: Stack, others: Sequence[Stack], fillers: Sequence[Any]) -> Any:
        symmetric, antisymmetric = self.tensors(a)
        fundamentals = sum(b.size * sum(self.intersections(a, b)) for b in others) - 2 * dot(fillers, a.Y)
        return fundamentals + (a.size + 4) * symmetric + (a.size - 4) * antisymmetric
