"""What the text of a statement means, so that a rewording is not taken for another landscape.

Formulas are compared by polynomial identity testing: each is evaluated at one pseudo-random point, modulo a
large prime. Equal polynomials get equal values however they are written, and different ones almost surely do
not (the Schwartz-Zippel lemma). Any other function, such as gcd, is replaced by a hash of its arguments.
"""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator

_PRIME = 2**127 - 1
_NAMED = re.compile(r"""(\w+) ('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"): (.*)""")
_ROLES = ("boundary", "consistency", "target")
_GRID = ("coordinate", "representatives")
_SYMMETRIES = ("symmetry", "interchangeable")
_NOT_COMPARED = ("landscape", "parameters", "observable")


class Meaning:
    """The lines of `statement_lines`, or those of them that are `chosen`, sorted by what they decide.

    `grid` holds the coordinates and the representatives of classes. `rules` holds what else decides the rows:
    conditions, objective and symmetries. `aids` holds what only steers a search, such as guides and moves.
    The names and the order of definitions and conditions count in none of these.
    """

    def __init__(self, lines: Iterable[str], chosen: Iterable[str] | None = None) -> None:
        self.grid: list[str] = []
        self.rules: set[object] = set()
        self.aids: Counter[object] = Counter()
        self.condition_names: set[str] = set()
        self._definitions: dict[str, int] = {}
        only = None if chosen is None else set(chosen)
        for line in lines:
            kind, _, rest = line.strip().partition(" ")
            name, formula = named.groups()[1:] if (named := _NAMED.fullmatch(line)) else ("", rest)
            if kind in _ROLES:
                self.condition_names.add(name)
            if kind == "definition":
                [self._definitions[name[1:-1]]] = self._parts(formula)
            elif kind in _GRID:
                self.grid.append(line)
            elif kind not in _NOT_COMPARED and (only is None or line in only):
                self._add(kind, formula)

    def _add(self, kind: str, formula: str) -> None:
        if kind in (*_ROLES, "minimize", "maximize"):
            is_function = formula.partition(" ")[0] == "function"
            self.rules |= {(kind, part) for part in ([None] if is_function else self._parts(formula))}
        elif kind in _SYMMETRIES:
            self.rules.add((kind, formula))
        elif kind in ("guide:", "implied"):
            self.aids[kind, frozenset(self._parts(formula))] += 1
        else:
            self.aids[kind, None if kind == "vouched" else formula] += 1

    def _parts(self, formula: str) -> list[int]:
        """The values of a conjunction's parts. What Python cannot parse, for an odd name, counts as text."""
        try:
            return [self._value(part) for part in _conjuncts(ast.parse(formula, mode="eval").body)]
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return [_hash(formula, *self._definitions.items())]

    def _value(self, node: ast.expr) -> int:
        match node:
            case ast.Constant(int() as number):
                return number % _PRIME
            case ast.Name(name):
                return self._definitions[name] if name in self._definitions else _hash(name)
            case ast.UnaryOp(ast.USub(), operand):
                return -self._value(operand) % _PRIME
            case ast.BinOp(_, ast.Add(), _):
                total = 0
                while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
                    total, node = total + self._value(node.right), node.left
                return (total + self._value(node)) % _PRIME
            case ast.BinOp(left, ast.Mult(), right):
                return self._value(left) * self._value(right) % _PRIME
            case ast.BinOp(left, ast.Div(), right):
                return self._value(left) * pow(self._value(right), -1, _PRIME) % _PRIME
            case ast.BinOp(left, ast.Pow(), ast.Constant(int() as exponent)):
                return pow(self._value(left), exponent, _PRIME)
            case ast.BinOp(left, operator, right):
                return _hash(type(operator).__name__, self._value(left), self._value(right))
            case ast.Compare(left, [relation], [right]):
                return _relation(relation, self._value(left) - self._value(right))
            case ast.Call(ast.Name(function), arguments):
                values = list(map(self._value, arguments))
                name = {"And": "all_of", "Or": "any_of"}.get(function, function)
                return _hash(name, *(sorted(values) if name in ("Min", "Max", "gcd") else values))
        return _hash(ast.unparse(node))


def _conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Call(ast.Name("all_of" | "And"), parts):
            for part in parts:
                yield from _conjuncts(part)
        case _:
            yield node


def _relation(relation: ast.cmpop, difference: int) -> int:
    """The same for `a < b` and `b > a`, and for `a == b` and `b == a`."""
    value, opposite = difference % _PRIME, -difference % _PRIME
    if isinstance(relation, (ast.Eq, ast.NotEq)):
        return _hash(type(relation).__name__, min(value, opposite))
    is_strict, is_less = isinstance(relation, (ast.Lt, ast.Gt)), isinstance(relation, (ast.Lt, ast.LtE))
    return _hash("<" if is_strict else "<=", value if is_less else opposite)


def _hash(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()) % _PRIME
