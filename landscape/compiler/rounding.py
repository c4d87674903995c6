"""Nodes that overflow 64 bits, such as a sum with 18-digit decimals, rounded to nodes that do not.

Every rounding is added to a bound on the error. A condition is then loosened by that bound, so compiled code
lets every exit through, and the exact check removes the few other points that pass.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from branewalk.landscape.compiler.circuit import Circuit, Node, fits_machine, linear_form

# The rounded node has the first of these numbers of bits at which no step overflows. Searches add such nodes up.
_BITS = (57, 45, 30)
_SMALL_FACTOR = 2**24  # kept whole in a product, where rounding it would save few bits


class Rounded(NamedTuple):
    """The true value differs from `node * unit` by at most `error * unit`."""

    node: Node
    unit: Fraction
    error: int


def rounded(circuit: Circuit, node: Node) -> Rounded | None:
    """A node that fits the machine, with sums and products where the given one has them."""
    if fits_machine(node):
        return Rounded(node, Fraction(1), 0)
    for bits in _BITS:
        unit = Fraction(2) ** (_span(node).bit_length() - bits)
        result, error = _Rounding(circuit).in_units(node, unit)
        if fits_machine(result):
            return Rounded(result, unit, math.ceil(error))
    return None


def _span(node: Node) -> int:
    """The size of the terms that make up a node, which may cancel."""
    if node.operation in ("sum", "abs", "min", "max"):
        coefficients, constant = linear_form(node)
        if node in coefficients:
            return max(map(_span, node.arguments))
        return abs(constant) + sum(abs(factor) * _span(term) for term, factor in coefficients.items())
    return node.magnitude


def relaxed(circuit: Circuit, violation: Node) -> list[Node]:
    """Violations that fit the machine, and are all zero wherever this one is."""
    if fits_machine(violation):
        return [violation]
    terms, _ = linear_form(violation)
    if violation.operation == "sum" and all(c > 0 and x.low >= 0 for x, c in terms.items()):
        if linear_form(violation)[1] >= 0:
            return [part for term in terms for part in relaxed(circuit, term)]
    elif violation.operation == "min":
        options = [_summed(circuit, relaxed(circuit, option)) for option in violation.arguments]
        return [circuit.min(*options)]
    is_inequality = violation.operation == "max" and len(violation.arguments) == 2
    if is_inequality and circuit.zero in violation.arguments:
        (violation,) = set(violation.arguments) - {circuit.zero}
    if (near := rounded(circuit, violation)) is None:
        return []
    return [circuit.at_most_zero(circuit.scaled(near.node, 1, -near.error))]


def _summed(circuit: Circuit, violations: list[Node]) -> Node:
    total = circuit.total(violations)
    return total if fits_machine(total) else circuit.max(*violations)


class _Rounding:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._done: dict[tuple[Node, Fraction], tuple[Node, Fraction]] = {}

    def in_units(self, node: Node, unit: Fraction) -> tuple[Node, Fraction]:
        """A node near `node / unit`, and a bound on their difference."""
        if (node, unit) not in self._done:
            self._done[node, unit] = self._round(node, unit)
        return self._done[node, unit]

    def _round(self, node: Node, unit: Fraction) -> tuple[Node, Fraction]:
        c, operation, arguments = self._circuit, node.operation, node.arguments
        if operation in ("sum", "constant"):
            return self._sum(node, unit)
        if fits_machine(node):
            return self._rescale(node, unit)
        if operation == "product":
            return self._product(*sorted(arguments, key=lambda x: x.peak), unit=unit)
        if operation in ("abs", "min", "max"):
            nodes, errors = zip(*(self.in_units(x, unit) for x in arguments), strict=True)
            return getattr(c, operation)(*nodes), max(errors)
        if operation == "select" and fits_machine(arguments[0]):
            nodes, errors = zip(*(self.in_units(x, unit) for x in arguments[1:]), strict=True)
            return c.select(arguments[0], *nodes), max(errors)
        if operation == "floordiv" and arguments[1].low == arguments[1].high > 0:
            quotient, error = self.in_units(arguments[0], unit * arguments[1].low)
            return quotient, error + 1 / unit
        # Nothing is known of the rest but its bounds.
        middle = round((node.low + node.high) / (2 * unit))
        return c.constant(middle), max(node.high / unit - middle, middle - node.low / unit)

    def _sum(self, node: Node, unit: Fraction) -> tuple[Node, Fraction]:
        coefficients, constant = linear_form(node)
        offset = round(constant / unit)
        terms, error = [], abs(constant / unit - offset)
        for term, coefficient in coefficients.items():
            part, its_error = self.in_units(term, unit / abs(coefficient))
            terms.append((1 if coefficient > 0 else -1, part))
            error += its_error
        return self._circuit.sum(terms, offset), error

    def _rescale(self, node: Node, unit: Fraction) -> tuple[Node, Fraction]:
        """Multiply by a whole number or divide by one, whichever errs less."""
        c, factor, divisor = self._circuit, round(1 / unit), max(round(unit), 1)
        by_factor = abs(1 / unit - factor) * node.magnitude
        by_divisor = abs(1 / unit - Fraction(1, divisor)) * node.magnitude + 1
        if by_factor <= by_divisor:
            return c.scaled(node, factor), by_factor
        return c.floordiv(node, c.constant(divisor)), by_divisor

    def _product(self, a: Node, b: Node, *, unit: Fraction) -> tuple[Node, Fraction]:
        own = Fraction(1)
        if a.peak > _SMALL_FACTOR:
            # The two factors keep equally many bits.
            bits = int(a.magnitude * b.magnitude / unit).bit_length()
            own = Fraction(2) ** (a.magnitude.bit_length() - bits // 2)
        (x, x_error), (y, y_error) = self.in_units(a, own), self.in_units(b, unit / own)
        return self._circuit.product(x, y), x.magnitude * y_error + y.magnitude * x_error + x_error * y_error
