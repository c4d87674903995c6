"""Cheap consequences of supersymmetry and the tadpoles, which guide and prune a search."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from sympy import Abs, Eq, Ge, Gt, Le, Lt, Max, Min

from branewalk.landscape.definition import Landscape
from branewalk.landscape.formulas.sympy_functions import Expression, all_of, any_of, count
from branewalk.models.d6.charges import Orientifold, Stack, dot

PROOFS = 'proved in the manual, in "Why the D6 lists are complete" (docs/d6-proofs.md)'


def state_fact(landscape: Landscape, name: str, fact: Expression) -> None:
    """State an implied fact whose proof is in the manual."""
    landscape.implied(name, fact)
    landscape.vouch(name, PROOFS)


def equal(a: Any, b: Any = 0) -> Expression:
    return Eq(a, b, evaluate=False)


def at_least(a: Any, b: Any = 0) -> Expression:
    return Ge(a, b, evaluate=False)


def supersymmetry_guide(landscape: Landscape, stacks: Sequence[Stack], letters: Sequence[str]) -> Expression:
    """Each stack has an allowed sign pattern, and the first two with any other leave a positive null vector."""
    parts = [
        any_of(at_least(_positives(s.X), 2), all_of(equal(absolute_sum(s.Y)), at_least(sum(s.X), 1)))
        for s in stacks
    ]
    if len(stacks) < 3:
        return all_of(*parts)
    a, b = stacks[0].Y, stacks[1].Y
    pair = {
        (i, j): landscape.define(f"minor_{i}{j}", a[i] * b[j] - a[j] * b[i])
        for i, j in combinations(range(4), 2)
    }
    nulls = []
    for stack, letter in zip(stacks[2:], letters[2:], strict=True):
        c, triples = stack.Y, reversed(list(combinations(range(4), 3)))
        minors = [c[i] * pair[j, k] - c[j] * pair[i, k] + c[k] * pair[i, j] for i, j, k in triples]
        null = landscape.define(f"null_{letter}", [(-1) ** n * minor for n, minor in enumerate(minors)])
        same_sign = any_of(at_least(_positives(null), 4), at_least(_positives(-null), 4))
        parts.append(any_of(same_sign, equal(absolute_sum(null))))
        nulls.append(null)
    parts += [equal(dot(nulls[0], stack.Y)) for stack in stacks[3:]]
    # Eliminating one modulus between the first two stacks must leave an equation that can be solved.
    for i in range(4):
        row = [pair[i, j] if i < j else -pair[j, i] for j in range(4) if j != i]
        mixed = all_of(
            Lt(Min(*row, evaluate=False), 0, evaluate=False), at_least(Max(*row, evaluate=False), 1)
        )
        state_fact(landscape, f"first_two_compatible_{i}", any_of(mixed, equal(absolute_sum(row))))
    return all_of(*parts)


def leaves_room(rest: Sequence[Expression]) -> Expression:
    """Of what some stacks leave of the tadpoles, nothing is negative, or all else is positive."""
    return any_of(at_least(Min(*rest, evaluate=False)), at_least(_positives(rest), 3))


def state_tadpole_bounds(
    landscape: Landscape,
    orientifold: Orientifold,
    stacks: Sequence[Stack],
    wrappings: Any,
    letters: Sequence[str],
) -> None:
    """Any part of a supersymmetric vacuum overshoots one tadpole at most, and then leaves room in all others.

    A stack with a negative X_I has `X_I Y_I` equal for all I, so its equation reads `Σ 1/(X_I U_I) = 0`. Hence
    `X_I U_I + X_J U_J > 0` for each J, and the same holds for what the remaining branes add up to.
    """
    for last, stack in enumerate(stacks):
        for first in range(last + 1):
            if first + 1 < len(stacks):
                condition = leaves_room(orientifold.unfilled([*stacks[:first], stack]))
                state_fact(landscape, f"room_after_{''.join(letters[:first])}{letters[last]}", condition)
        # So some positive X is at most T/N, and each X holds a factor from every torus.
        smaller = [Min(*(Abs(x, evaluate=False) for x in torus), evaluate=False) for torus in wrappings[last]]
        small = (
            Le(stack.size * x * y, orientifold.tadpole, evaluate=False) for x, y in combinations(smaller, 2)
        )
        state_fact(landscape, f"short_cycle_{letters[last]}", all_of(*small))
        # If X_0 and X_3 both pass T/N in size, one is negative, so X_1 and X_2 are small and not zero.
        outer = Min(Abs(stack.X[0], evaluate=False), Abs(stack.X[3], evaluate=False), evaluate=False)
        longest = Max(*(Abs(x, evaluate=False) for x in wrappings[last][:2].flat), evaluate=False)
        either = (Le(stack.size * x, orientifold.tadpole, evaluate=False) for x in (outer, longest))
        state_fact(landscape, f"short_first_tori_{letters[last]}", any_of(*either))


def _positives(values: Sequence[Expression]) -> Expression:
    return count(*(Gt(x, 0, evaluate=False) for x in values))


def absolute_sum(values: Sequence[Expression]) -> Expression:
    return sum(Abs(x, evaluate=False) for x in values)
