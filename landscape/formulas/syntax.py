"""From a formula's text to a syntax tree that holds only what the language allows."""

import ast
import io
import keyword
import re
import tokenize
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from branewalk.landscape.errors import InputError, unknown
from branewalk.landscape.formulas.decimals import spelled

MAX_DEPTH = 50
MAX_WRITTEN_TERMS = 50_000
_TERMS_IN_A_GROUP = 200
FUNCTIONS = (
    *("abs", "min", "max", "gcd", "sum", "prod", "all", "any", "len"),
    *("floor", "ceil", "sign", "range", "zip", "enumerate", "combinations"),
    *("lcm", "sqrt", "exp", "log", "det", "inverse", "solve", "trace", "transpose"),
)

# `lambda` is a Greek letter here, so Python's parser is shown a name of the same length.
_LAMBDA = "_ambda"
_TEXT_OR_COMMENT = r"""'[^'\n]*'|"[^"\n]*"|#.*"""
_ENDS_OF_A_SUM = (")", "]", ",", ":", "==", "!=", "<", "<=", ">", ">=")
_TYPESET = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "≤": "<=", "≥": ">=", "≠": "!=", "\xa0": " "}
)
_ALLOWED = (
    *(ast.Name, ast.Constant, ast.List, ast.Tuple, ast.Subscript, ast.Slice, ast.Starred, ast.Call),
    *(ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.GeneratorExp, ast.ListComp),
)
_OPERATOR_FIXES = {
    ast.BitXor: "write ** for a power, not ^",
    ast.BitAnd: "write `and`, not &",
    ast.BitOr: "write `or`, not |",
    ast.Invert: "write `not`, not ~",
    ast.LShift: "write < for a comparison, or * 2**n for a shift",
    ast.RShift: "write > for a comparison, or // 2**n for a shift",
    ast.Is: "write ==, not `is`",
    ast.IsNot: "write !=, not `is not`",
}
_SYNTAX_FIXES = (
    (r"=<|=>", "write <= or >="),
    (r"(?<![=<>!])=(?!=)(?<!default=)", "write == for an equation, not ="),
    (r"&&|\|\||!(?!=)", "write `and`, `or` and `not`"),
    (r"\|", "write abs(x), not |x|"),
    (r"[²³⁴⁵⁶⁷⁸⁹^]", "write ** for a power"),
    (r"\b\d+(?!\s*(and|or|if|else|for|in|not)\b)\s*(?=[^\W\d])", "write * for a product, as in 2*x"),
)


class FormulaError(InputError):
    """A fault in a formula. The innermost `node` that it passes through gives the place."""

    def __init__(self, message: str, node: ast.AST | None = None) -> None:
        super().__init__(message)
        self.node = node


def identifier(name: str) -> str:
    """A user's name as it appears in a syntax tree."""
    return _LAMBDA if name == "lambda" else unicodedata.normalize("NFKC", name)


def called(name: str) -> str:
    """The key of a user's function. It differs from a value's, so that `chi = "chi(k)"` is allowed."""
    return f"{name}()"


def spelling(key: str) -> str:
    name = key.removesuffix("()")
    return "lambda" if name == _LAMBDA else name


def unknown_name(key: str, known: Iterable[str]) -> str:
    """The message for a key of `Formula.names` that stands for nothing."""
    alike = sorted((spelling(x) for x in known if x.endswith("()") == key.endswith("()")), key=len)
    if not key.endswith("()"):
        return str(unknown("name", spelling(key), alike))
    error = unknown("function", spelling(key), [*alike, *FUNCTIONS])
    return f"{error} A product needs a *, and an index needs square brackets."


class Formula:
    """A parsed formula. `names` holds the first use of each name that it does not bind itself.

    A decimal stands in the tree as a Fraction. `of_rows` allows `x is None`, which a table's filter needs.
    """

    def __init__(self, text: str, of_rows: bool = False) -> None:
        self.text, self._of_rows = text, of_rows
        if not text.strip():
            raise InputError("the formula is empty")
        # The brackets let a formula run over several lines.
        self._lines = ["(", *_plainly(text).split("\n"), ")"]
        self.names: dict[str, ast.Name] = {}
        self.tree = self._parse()
        self._encoded = [line.encode() for line in self._lines]
        try:
            self._check(self.tree, frozenset(), 0)
        except FormulaError as error:
            raise self.located(error) from None

    def __reduce__(self) -> tuple[type, tuple[str, bool]]:
        return Formula, (self.text, self._of_rows)

    def part(self, node: ast.expr) -> "Formula":
        """One node of the tree as a formula of its own, whose errors still show the whole text."""
        part = object.__new__(Formula)
        vars(part).update(vars(self), tree=node, names={})
        part._check(node, frozenset(), 0)
        return part

    def excerpt(self, node: ast.expr) -> str:
        return ast.get_source_segment("\n".join(self._lines), node) or ""

    def located(self, error: FormulaError) -> InputError:
        """The error, with the formula's text and a mark under the fault."""
        if not isinstance(error.node, ast.expr):
            return InputError(str(error))
        before = self._encoded[error.node.lineno - 1][: error.node.col_offset]
        return self._error(str(error), error.node.lineno - 1, len(before.decode()))

    def _error(self, message: str, line: int, column: int) -> InputError:
        last = len(self._lines) - 2
        if not 1 <= line <= last:
            line, column = (1, 0) if line < 1 else (last, len(self._lines[last]))
        start = max(0, column - 50)
        excerpt = re.sub(r"[\x00-\x1f\x7f]", " ", self._lines[line][start : column + 40])
        place = f"line {line}, column {column + 1}" if last > 1 else f"column {column + 1}"
        return InputError(f"{place}: {message}\n    {excerpt}\n    {' ' * (column - start)}^")

    def _parse(self) -> ast.expr:
        try:
            with warnings.catch_warnings(action="ignore"):
                try:
                    return _parse(self._lines)
                except RecursionError:
                    self._lines = _with_sums_bracketed(self._lines)
                    return _parse(self._lines)
        except SyntaxError as error:
            raise self._syntax_error(error) from None
        except (RecursionError, MemoryError, ValueError):
            raise InputError(
                "the formula is too long or nested too deeply; split it into definitions"
            ) from None

    def _syntax_error(self, error: SyntaxError) -> InputError:
        for pattern, fix in _SYNTAX_FIXES:
            for line, text in enumerate(self._lines):
                if match := re.search(pattern, text.partition("#")[0]):
                    return self._error(fix, line, match.start())
        text = "".join(self._lines)
        balanced = all(text.count(opening) == text.count(closing) for opening, closing in ("()", "[]"))
        message = error.msg.partition(". Perhaps")[0] if balanced else "the brackets do not match"
        return self._error(message, (error.lineno or 1) - 1, max(0, (error.offset or 1) - 1))

    def _check(self, node: ast.expr, bound: frozenset[str], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise FormulaError(f"nested past the limit of {MAX_DEPTH} levels; use definitions", node)
        if self._of_rows and isinstance(node, ast.Compare) and is_blank_test(node):
            self._check(node.left, bound, depth + 1)
            return
        if fault := _fault(node):
            raise FormulaError(fault, node)
        if isinstance(node, ast.Constant) and isinstance(node.value, float):
            self._read_decimal(node)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in FUNCTIONS:
            self.names.setdefault(called(node.func.id), node.func)
        if isinstance(node, ast.Name) and node.id not in bound:
            self.names.setdefault(node.id, node)
        if isinstance(node, (ast.GeneratorExp, ast.ListComp)):
            for loop in node.generators:
                self._check(loop.iter, bound, depth := depth + 1)
                bound |= set(_loop_names(loop.target))
                for test in loop.ifs:
                    self._check(test, bound, depth)
            self._check(node.elt, bound, depth)
            return
        for child in _operands(node):
            self._check(child, bound, depth + 1)

    def _read_decimal(self, node: Any) -> None:
        try:
            node.value = spelled(
                self._encoded[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
            )
        except InputError as error:
            raise FormulaError(str(error), node) from None


def _plainly(text: str) -> str:
    """The text without typeset signs, apart from those in quotes."""
    pieces = re.split(f"({_TEXT_OR_COMMENT})", text.replace("\r", ""))
    return "".join(piece if i % 2 else piece.translate(_TYPESET) for i, piece in enumerate(pieces))


def _parse(lines: list[str]) -> ast.expr:
    source = re.sub(rf"({_TEXT_OR_COMMENT})|\blambda\b", lambda match: match[1] or _LAMBDA, "\n".join(lines))
    return ast.parse(source, mode="eval").body


def _with_sums_bracketed(lines: list[str]) -> list[str]:
    """`a + b + c - d + e` as `a + b + (0 + c - d) + (0 + e)`, but with long groups.

    Python's parser nests once for each term of a sum, and gives up after a few thousand.
    """
    source = "\n".join(lines)
    if source.count("+") + source.count("-") > MAX_WRITTEN_TERMS:
        raise RecursionError
    characters = [list(line) for line in lines]
    terms_in_open_brackets, after_operand = [0], False
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        word, inserted = token.string, ""
        is_keyword = keyword.iskeyword(word) and word not in ("lambda", "True", "False")
        is_in_group = terms_in_open_brackets[-1] >= _TERMS_IN_A_GROUP
        if word in ("(", "["):
            terms_in_open_brackets.append(0)
        elif word in ("+", "-") and after_operand:
            terms_in_open_brackets[-1] += 1
            if terms_in_open_brackets[-1] % _TERMS_IN_A_GROUP == 0:
                inserted = ")" * is_in_group + " + (0 "
        elif is_keyword or word in _ENDS_OF_A_SUM:
            inserted, terms_in_open_brackets[-1] = ")" * is_in_group, 0
            if word in (")", "]"):
                terms_in_open_brackets.pop()
        if inserted:
            characters[token.start[0] - 1][token.start[1]] = inserted + word[0]
        if token.type not in (tokenize.NL, tokenize.COMMENT):
            after_operand = word in (")", "]") or not (is_keyword or token.type == tokenize.OP)
    return list(map("".join, characters))


def is_blank_test(node: ast.Compare) -> bool:
    """Whether this is `x is None` or `x is not None`."""
    match node:
        case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(value=None)]):
            return True
    return False


def chain(node: ast.BinOp) -> list[tuple[ast.operator | None, ast.expr]]:
    """A run such as `a + b - c` or `a * b / c`: each operand, with the operator before it."""
    runs = ((ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.MatMult,))
    alike = next((run for run in runs if isinstance(node.op, run)), ())
    links: list[tuple[ast.operator | None, ast.expr]] = [(node.op, node.right)]
    while isinstance(node.left, ast.BinOp) and isinstance(node.left.op, alike):
        node = node.left
        links.append((node.op, node.right))
    return [(None, node.left), *reversed(links)]


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp):
        return [operand for _, operand in chain(node)]
    if isinstance(node, ast.Call):
        return [*node.args, *(keyword.value for keyword in node.keywords)]
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _loop_names(target: ast.expr) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    elif isinstance(target, (ast.Tuple, ast.List)):
        for part in target.elts:
            yield from _loop_names(part)
    else:
        raise FormulaError("a loop variable must be a plain name", target)


def _fault(node: ast.expr) -> str | None:
    if isinstance(node, ast.Attribute):
        return "a formula has no attributes or modules; write gcd(a, b), not math.gcd(a, b)"
    if not isinstance(node, _ALLOWED):
        return "this is no part of a formula, which is made of arithmetic, comparisons and lists"
    for operator in [getattr(node, "op", None), *getattr(node, "ops", ())]:
        for kind, fix in _OPERATOR_FIXES.items():
            if isinstance(operator, kind):
                return fix
    if isinstance(node, ast.Constant) and not isinstance(node.value, (int, float, Fraction, str)):
        return f"{node.value!r} is no number"
    if isinstance(node, ast.Call):
        if not isinstance(node.func, ast.Name):
            return _fault(node.func) or "write * for a product, as in 2*(x + y)"
        if any(key.arg != "default" or node.func.id not in ("min", "max") for key in node.keywords):
            return "write == for an equation, not =; the only keyword is `default` of min and max"
    return None
