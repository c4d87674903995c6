"""From a formula's text to a syntax tree that holds only what the language allows."""

import ast
import io
import keyword
import re
import tokenize
import unicodedata
import warnings
from collections.abc import Iterator
from fractions import Fraction

from branewalk.landscape.errors import InputError, unknown

MAX_DEPTH = 50
MAX_WRITTEN_TERMS = 50_000
_TERMS_IN_A_GROUP = 200
FUNCTIONS = (
    *("abs", "min", "max", "gcd", "sum", "prod", "all", "any", "len"),
    *("floor", "ceil", "sign", "range", "zip", "enumerate", "combinations"),
)

# `lambda` is a Greek letter here, so Python's parser is shown a name of the same length.
_LAMBDA = "_ambda"
_TYPESET = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "≤": "<=", "≥": ">=", "≠": "!=", "\xa0": " ", "\r": ""}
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
    ast.MatMult: "write a dot product as sum(a[i]*b[i] for i in range(n))",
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


def spelling(name: str) -> str:
    return "lambda" if name == _LAMBDA else name


class Formula:
    """A parsed formula. `names` holds the first use of each name that it does not bind itself."""

    def __init__(self, text: str) -> None:
        if not text.strip():
            raise InputError("the formula is empty")
        # The brackets let a formula run over several lines.
        self._lines = ["(", *text.translate(_TYPESET).split("\n"), ")"]
        self.names: dict[str, ast.Name] = {}
        self.tree = self._parse()
        try:
            self._check(self.tree, frozenset(), 0)
        except FormulaError as error:
            raise self.located(error) from None

    def located(self, error: FormulaError) -> InputError:
        """The error, with the formula's text and a mark under the fault."""
        if not isinstance(error.node, ast.expr):
            return InputError(str(error))
        before = self._lines[error.node.lineno - 1].encode()[: error.node.col_offset]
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
        source = re.sub(r"\blambda\b(?![\"'])", _LAMBDA, "\n".join(self._lines))
        try:
            with warnings.catch_warnings(action="ignore"):
                try:
                    return ast.parse(source, mode="eval").body
                except RecursionError:
                    return _parse_in_groups(source)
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
        if fault := _fault(node):
            raise FormulaError(fault, node)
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


def _parse_in_groups(source: str) -> ast.expr:
    """Python's parser nests once for each term of a sum, and gives up after a few thousand.

    So now and then a `+` is shown to it as `|`, which binds just less tightly, and is turned back afterwards.
    """
    if "|" in source or source.count("+") + source.count("-") > MAX_WRITTEN_TERMS:
        raise RecursionError
    lines = [list(line) for line in source.split("\n")]
    terms_in_open_brackets, after_operand = [0], False
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.string in ("(", "[", "{"):
            terms_in_open_brackets.append(0)
        elif token.string in (")", "]", "}"):
            terms_in_open_brackets.pop()
        elif token.string in ("+", "-") and after_operand:
            terms_in_open_brackets[-1] += 1
            if terms_in_open_brackets[-1] % _TERMS_IN_A_GROUP == 0:
                lines[token.start[0] - 1][token.start[1]] = "|" if token.string == "+" else "|0-"
        if token.type not in (tokenize.NL, tokenize.COMMENT):
            is_word = token.type in (tokenize.NAME, tokenize.NUMBER) and not keyword.iskeyword(token.string)
            after_operand = is_word or token.string in (")", "]")
    tree = ast.parse("\n".join(map("".join, lines)), mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            node.op = ast.Add()
    return tree


def chain(node: ast.BinOp) -> list[tuple[ast.operator | None, ast.expr]]:
    """A run such as `a + b - c` or `a * b / c`: each operand, with the operator before it."""
    runs = ((ast.Add, ast.Sub), (ast.Mult, ast.Div))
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
    if isinstance(node, ast.Constant) and not isinstance(node.value, (int, str)):
        return float_fix(node.value) if isinstance(node.value, float) else f"{node.value!r} is no number"
    if isinstance(node, ast.Call):
        if not isinstance(node.func, ast.Name):
            return _fault(node.func) or "write * for a product, as in 2*(x + y)"
        if node.func.id not in FUNCTIONS:
            error = unknown("function", spelling(node.func.id), FUNCTIONS)
            return f"{error} A product needs a *, and an index needs square brackets."
        if any(key.arg != "default" or node.func.id not in ("min", "max") for key in node.keywords):
            return "write == for an equation, not =; the only keyword is `default` of min and max"
    return None


def float_fix(value: float) -> str:
    exact = Fraction(repr(value)) if abs(value) < 1e30 else "10**30"
    return f"{value} is a float, and floats are not exact; write an integer or a fraction, such as {exact}"
