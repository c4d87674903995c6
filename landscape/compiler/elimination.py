"""Coordinates that equalities determine are computed, never searched.

Their values are put into the other conditions, which can then be decided earlier.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

from branewalk.landscape.compiler.circuit import Circuit, Node, fits_machine, linear_form, support_of
from branewalk.landscape.compiler.rewriting import rewrite

Equation: TypeAlias = dict[Node, int]
"""Coefficients of terms that add up to zero. The constant is the coefficient of `circuit.one`."""


def eliminate(
    circuit: Circuit, violations: Sequence[Node], sequence: Sequence[int], solvable: Sequence[int]
) -> tuple[dict[int, Node], list[Node]]:
    """Solve for those of `solvable` that the coordinates before them in `sequence` determine.

    Return their values, and violations in the other coordinates that vanish at the same points.
    """
    equations = [_equation(circuit, node.arguments[0]) for node in violations if node.operation == "abs"]
    pivots: dict[int, Equation] = {}
    derived: list[Node] = []
    for place, i in reversed(list(enumerate(sequence))):
        x, later = circuit.coordinates[i], support_of(sequence[place:])
        ending = [e for e in equations if x in e and all(term is x or not term.support & later for term in e)]
        if ending and i in solvable:
            pivot = pivots[i] = min(ending, key=lambda equation: abs(equation[x]))
            combined = [_without(x, other, pivot) for other in ending if other is not pivot]
            equations = [equation for equation in equations if equation not in ending] + combined
            derived += [circuit.equal_zero(_total(circuit, equation)) for equation in combined]
    done = {x: circuit.constant(x.low) for x in circuit.coordinates if x.low == x.high and x.data in solvable}
    values = {x.data: value for x, value in done.items()}
    for i, pivot in reversed(pivots.items()):
        x = circuit.coordinates[i]
        sign = -1 if pivot[x] > 0 else 1
        rest = _total(circuit, {term: sign * c for term, c in pivot.items() if term is not x})
        [multiple] = substitute(circuit, [rest], done)
        factor = abs(pivot[x])
        done[x] = values[i] = circuit.floordiv(multiple, circuit.constant(factor))
        derived.append(circuit.at_most_zero(circuit.scaled(multiple, 1, -factor * x.high)))
        derived.append(circuit.at_most_zero(circuit.scaled(multiple, -1, factor * x.low)))
    remaining = substitute(circuit, [*violations, *derived], done)
    if not all(map(fits_machine, [*remaining, *values.values()])):
        return {}, list(violations)
    return values, remaining


def _equation(circuit: Circuit, node: Node) -> Equation:
    coefficients, constant = linear_form(node)
    return coefficients | {circuit.one: constant}


def _total(circuit: Circuit, equation: Equation) -> Node:
    return circuit.sum((c, term) for term, c in equation.items())


def _without(x: Node, equation: Equation, pivot: Equation) -> Equation:
    combined = {
        term: pivot[x] * equation.get(term, 0) - equation[x] * pivot.get(term, 0) for term in equation | pivot
    }
    divisor = math.gcd(*combined.values())
    return {term: c // divisor for term, c in combined.items() if c}


def substitute(circuit: Circuit, roots: list[Node], done: dict[Node, Node]) -> list[Node]:
    """Put in the values that `done` has for some coordinates.

    Nodes keep their bounds, which hold wherever the solved coordinates are within their ranges.

    Elsewhere another violation rules the point out, and all that matters is that no look-up leaves its table.
    """

    def rule(node: Node, original: Node) -> Node:
        if node is original:
            return node
        if node.operation == original.operation == "lookup":
            return circuit.with_arguments(node, (circuit.clamped(node.arguments[0], original.arguments[0]),))
        if node.operation == "sum":
            return _total(circuit, _equation(circuit, node))
        return node

    return rewrite(circuit, roots, rule, done)
