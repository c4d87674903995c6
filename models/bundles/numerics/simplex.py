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

    An entry's distances from its two bounds are the slack variables 2i and 2i + 1. Only one of them is in the
    tableau at a time (the upper-bounding technique).

    For n by m matrices, `tableau` is scratch of n + 2 by m + 2, and `labels` of length n + m + 1.
    """
    n, m = problems.shape[1:]
    for problem in range(len(problems)):
        _set_up(problems[problem], tableau, labels)
        determinant = _maximise(tableau, labels, most_pivots)
        if determinant > 0:
            found = weights[problem]
            for j in range(m + 1):
                if labels[n + j] < 2 * n:
                    constraint, sign = divmod(labels[n + j], 2)
                    found[constraint] += (1 - 2 * sign) * tableau[n, j]
            _make_whole(found, determinant)


@inlined
def _set_up(matrix: Array, tableau: Array, labels: Array) -> None:
    """The columns are x, λ and the bounds, and the last two rows are the objective and the columns' lengths."""
    n, m = matrix.shape
    for i in range(n):
        total = 0.0
        for j in range(m):
            tableau[i, j] = matrix[i, j]
            total += matrix[i, j]
        tableau[i, m], tableau[i, m + 1] = total, _width(2 * i) / 2
    for j in range(m + 2):
        tableau[n, j] = -1.0 if j == m else 0.0
        tableau[n + 1, j] = 1.0
    for i in range(len(labels)):
        labels[i] = i + min(i, n)


@inlined
def _width(slack: int) -> float:
    """The sum of a slack variable and its partner. Unequal widths break the ties that could make the method cycle."""
    spread = math.sqrt(slack // 2 + math.pi) * 7
    return 2 + 0.2 * (spread - math.floor(spread))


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
        row = _leaving_row(tableau, labels, column)
        if row < 0:
            break
        if row == objective:
            # The entering slack variable reaches its own bound first, so its partner takes its column.
            width = _width(labels[objective + column])
            for i in range(objective + 1):
                tableau[i, bounds] -= width * tableau[i, column]
                tableau[i, column] *= -1
            labels[objective + column] ^= 1
            continue
        if tableau[row, column] < 0:
            # The variable of this row reaches its upper bound, so it is its partner that leaves.
            for j in range(bounds + 1):
                tableau[row, j] *= -1
            tableau[row, bounds] += _width(labels[row])
            labels[row] ^= 1
        determinant *= tableau[row, column]
        _pivot(tableau[: objective + 1], row, column)
        length, lengths[column] = lengths[column], 1.0
        for j in range(bounds):
            lengths[j] = max(lengths[j], tableau[row, j] ** 2 * length)
        labels[row], labels[objective + column] = labels[objective + column], labels[row]
    return 0.0


@inlined
def _leaving_row(tableau: Array, labels: Array, column: int) -> int:
    """The row whose variable meets a bound first: the objective's for the column's own variable, -1 for none."""
    objective, bounds = tableau.shape[0] - 2, tableau.shape[1] - 1
    row, shortest = -1, math.inf
    if labels[objective + column] < 2 * objective:
        row, shortest = objective, _width(labels[objective + column])
    for i in range(objective):
        rate, room = tableau[i, column], tableau[i, bounds]
        if rate < 0 and labels[i] < 2 * objective:
            rate, room = -rate, _width(labels[i]) - room
        if rate > _ZERO and room < shortest * rate:
            row, shortest = i, room / rate
    return row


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
