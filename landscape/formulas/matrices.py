"""Matrix products, determinants and linear solves in formulas. A matrix is a list of its rows."""

from collections.abc import Callable, Sequence
from functools import cache

import sympy
from sympy.polys.matrices import DomainMatrix

from branewalk.landscape.formulas.algebra import ONE, Algebra, Value
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.formulas.syntax import FormulaError

MAX_VARYING_SIZE = 8  # the number of minors doubles with each row
MAX_CONSTANT_SIZE = 100

Matrix = list[list[Expression]]
Indices = tuple[int, ...]


class Array(list[Value]):
    """The result of a matrix operation. `+` would join it to another list, so that is refused."""


def product(algebra: Algebra, factors: Sequence[Value]) -> Value:
    """`a @ b @ ...`, as numpy means it for vectors and matrices."""
    if list(map(_is_matrix, factors)) == [False, True, False]:
        # A quadratic form is written as one sum of monomials, in which searches can find its structure.
        u, matrix, v = (
            _vector(algebra, factors[0]),
            _matrix(algebra, factors[1]),
            _vector(algebra, factors[2]),
        )
        terms = [(x, entry, y) for x, row in _pairs(u, matrix) for entry, y in _pairs(row, v)]
        return algebra.add(map(algebra.multiply, terms))
    result = factors[0]
    for factor in factors[1:]:
        result = _times(algebra, result, factor)
    return result


def _times(algebra: Algebra, a: Value, b: Value) -> Value:
    if _is_matrix(a):
        return Array(_times(algebra, row, b) for row in _matrix(algebra, a))
    if _is_matrix(b):
        return Array(_times(algebra, a, column) for column in transpose(algebra, b))
    terms = _pairs(_vector(algebra, a), _vector(algebra, b))
    return algebra.whole(lambda: algebra.add(map(algebra.multiply, terms)))


def transpose(algebra: Algebra, value: Value) -> Value:
    return Array(map(Array, zip(*_matrix(algebra, value), strict=True)))


def trace(algebra: Algebra, value: Value) -> Expression:
    return algebra.add(row[i] for i, row in enumerate(_square(algebra, value)))


def det(algebra: Algebra, value: Value) -> Expression:
    matrix = _square(algebra, value)
    if (constant := _constant(matrix)) is not None:
        return algebra.number(constant.domain.to_sympy(constant.det()))
    everything = tuple(range(len(matrix)))
    return _minors(algebra, matrix)(everything, everything)


def inverse(algebra: Algebra, value: Value) -> Value:
    return solve(algebra, value, sympy.eye(len(_square(algebra, value))).tolist())


def solve(algebra: Algebra, value: Value, right: Value) -> Value:
    """The `x` with `value @ x == right`. It is undefined where the matrix is singular."""
    matrix = _square(algebra, value)
    if (constant := _constant(matrix)) is not None:
        if not constant.det():
            raise FormulaError("the matrix is singular")
        return _times(algebra, constant.inv().to_Matrix().tolist(), right)
    minor, everything = _minors(algebra, matrix), tuple(range(len(matrix)))
    determinant = algebra.shared(minor(everything, everything))
    adjugate = [
        [(-1) ** (i + j) * minor(_without(everything, j), _without(everything, i)) for j in everything]
        for i in everything
    ]

    def divided(part: Value) -> Value:
        return Array(map(divided, part)) if isinstance(part, list) else algebra.divide(part, determinant)

    return divided(_times(algebra, adjugate, right))


def _minors(algebra: Algebra, matrix: Matrix) -> Callable[[Indices, Indices], Expression]:
    """The determinant of any rows and columns, by Laplace's expansion. Each is written out only once."""
    if len(matrix) > MAX_VARYING_SIZE:
        raise FormulaError(
            f"a matrix that is not all fractions may have at most {MAX_VARYING_SIZE} rows here"
        )
    entries = [[algebra.shared(x) if len(matrix) > 2 else x for x in row] for row in matrix]

    @cache
    def minor(rows: Indices, columns: Indices) -> Expression:
        if not rows:
            return ONE
        terms = [
            ((-ONE) ** place, entries[rows[0]][column], minor(rows[1:], _without(columns, place)))
            for place, column in enumerate(columns)
            if entries[rows[0]][column] != 0
        ]
        total = algebra.add(map(algebra.multiply, terms))
        return algebra.shared(total) if 1 < len(rows) < len(matrix) else total

    return minor


def _without(indices: Indices, place: int) -> Indices:
    return indices[:place] + indices[place + 1 :]


def _constant(matrix: Matrix) -> DomainMatrix | None:
    if not all(x.is_Rational for row in matrix for x in row):
        return None
    if len(matrix) > MAX_CONSTANT_SIZE:
        raise FormulaError(f"the matrix is past the limit of {MAX_CONSTANT_SIZE} rows")
    return DomainMatrix.from_list_sympy(len(matrix), len(matrix), matrix).to_field()


def _is_matrix(value: Value) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list)


def _vector(algebra: Algebra, value: Value) -> list[Expression]:
    return algebra.evaluated(map(algebra.number, algebra.fixed(value)))


def _matrix(algebra: Algebra, value: Value) -> Matrix:
    if not _is_matrix(value) or not all(isinstance(x, list) and len(x) == len(value[0]) for x in value):
        raise FormulaError("expected a matrix: a list of equally long rows")
    return [_vector(algebra, row) for row in algebra.fixed(value)]


def _square(algebra: Algebra, value: Value) -> Matrix:
    matrix = _matrix(algebra, value)
    if len(matrix) != len(matrix[0]):
        raise FormulaError(f"expected a square matrix, not {len(matrix)} by {len(matrix[0])}")
    return matrix


def _pairs(a: list[Value], b: list[Value]) -> list[tuple[Value, Value]]:
    if len(a) != len(b):
        raise FormulaError(f"the sizes do not match: {len(a)} entries meet {len(b)}")
    return list(zip(a, b, strict=True))


OF_A_MATRIX = {"det": det, "inverse": inverse, "trace": trace, "transpose": transpose}
