"""The compiled search for proofs of instability: a linear program, solved by the simplex method in floats.

Nothing here is trusted. `certificates` verifies each answer on integers.
"""

import math

from branewalk.landscape.jit.decorators import inlined
from branewalk.models.bundles.certificates import Array

_ZERO = 1e-9  # rounding errors stay well below this, and true entries well above
_PRECISION = 1e-11  # of a weight, relative to the largest
_LARGEST_WEIGHT = 1e12  # beyond it, floats no longer tell which integer is meant


@inlined
def find_combinations(
    problems: Array, most_pivots: int, weights: Array, tableau: Array, labels: Array
) -> None:
    """For each matrix A in `problems`, seek integer weights w for which `w @ A` is non-negative and not zero.

    We maximise λ over x ≥ 0, with each entry of A(x + λ) at most about 1 in size. If λ has no bound, then A
    has a positive kernel vector, and no weights exist. Otherwise the multipliers of the constraints are the
    weights of least total size, so they are few and simple. Where none are found, `weights` stays as it is.

    For n by m matrices, `tableau` is scratch of 2n + 2 by m + 2, and `labels` of length 2n + m + 1.
    """
    n, m = problems.shape[1:]
    for problem in range(len(problems)):
        _set_up(problems[problem], tableau, labels)
        determinant = _maximise(tableau, labels, most_pivots)
        if determinant > 0:
            found = weights[problem]
            for j in range(m + 1):
                if labels[2 * n + j] < 2 * n:
                    constraint, sign = divmod(labels[2 * n + j], 2)
                    found[constraint] += (1 - 2 * sign) * tableau[2 * n, j]
            _make_whole(found, determinant)


@inlined
def _set_up(matrix: Array, tableau: Array, labels: Array) -> None:
    """The columns are x, λ and the bounds, and the last two rows are the objective and the columns' lengths."""
    n, m = matrix.shape
    for i in range(n):
        total = 0.0
        for j in range(m):
            tableau[2 * i, j], tableau[2 * i + 1, j] = matrix[i, j], -matrix[i, j]
            total += matrix[i, j]
        tableau[2 * i, m], tableau[2 * i + 1, m] = total, -total
        # Unequal bounds break the ties that could make the method cycle.
        tableau[2 * i, m + 1] = tableau[2 * i + 1, m + 1] = 1 + 0.1 * (math.sqrt(i + math.pi) * 7 % 1)
    for j in range(m + 2):
        tableau[2 * n, j] = -1.0 if j == m else 0.0
        tableau[2 * n + 1, j] = 1.0
    for i in range(len(labels)):
        labels[i] = i


@inlined
def _maximise(tableau: Array, labels: Array, most_pivots: int) -> float:
    """The determinant of the optimal basis, or 0 if there is no optimum within `most_pivots`.

    `labels` names the variable of each row, and then that of each column. The column that enters is the
    steepest for its estimated squared length (Harris's Devex rule).
    """
    objective, bounds = tableau.shape[0] - 2, tableau.shape[1] - 1
    costs, lengths, determinant = tableau[objective], tableau[objective + 1], 1.0
    for _ in range(most_pivots):
        column, steepest = -1, 0.0
        for j in range(bounds):
            if costs[j] < -_ZERO * costs[bounds] and costs[j] ** 2 > steepest * lengths[j]:
                column, steepest = j, costs[j] ** 2 / lengths[j]
        if column < 0:
            return determinant
        row, shortest = -1, math.inf
        for i in range(objective):
            if tableau[i, column] > _ZERO and tableau[i, bounds] < shortest * tableau[i, column]:
                row, shortest = i, tableau[i, bounds] / tableau[i, column]
        if row < 0:
            break
        determinant *= tableau[row, column]
        _pivot(tableau[: objective + 1], row, column)
        length, lengths[column] = lengths[column], 1.0
        for j in range(bounds):
            lengths[j] = max(lengths[j], tableau[row, j] ** 2 * length)
        labels[row], labels[objective + column] = labels[objective + column], labels[row]
    return 0.0


@inlined
def _pivot(tableau: Array, row: int, column: int) -> None:
    leaving = tableau[row]
    inverse, leaving[column] = 1 / leaving[column], 1.0
    for j in range(len(leaving)):
        leaving[j] *= inverse
    for i in range(len(tableau)):
        other = tableau[i]
        factor = other[column]
        if i != row and abs(factor) > _ZERO**1.5:
            other[column] = 0.0
            for j in range(len(other)):
                other[j] -= factor * leaving[j]


@inlined
def _make_whole(weights: Array, determinant: float) -> None:
    """Scale rational weights to integers: by the determinant (Cramer's rule), or else by continued fractions."""
    largest = 0.0
    for weight in weights:
        largest = max(largest, abs(weight))
    scale = determinant
    if not determinant * largest < _LARGEST_WEIGHT:
        scale = 1 / largest
        for weight in weights:
            if scale * largest < _LARGEST_WEIGHT:
                scale *= _denominator(abs(weight) * scale, _PRECISION * scale * largest)
    for i in range(len(weights)):
        weights[i] = math.floor(weights[i] * min(scale, _LARGEST_WEIGHT / largest) + 0.5)


@inlined
def _denominator(x: float, error: float) -> float:
    """The denominator of the first convergent of x that lies within `error` of it."""
    earlier, denominator, rest = 0.0, 1.0, x % 1
    while abs((x * denominator + 0.5) % 1 - 0.5) > error * denominator and rest > 0:
        quotient, rest = divmod(1 / rest, 1)
        earlier, denominator = denominator, quotient * denominator + earlier
    return denominator
