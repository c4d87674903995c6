"""Finds a Python `==` or `!=` inside sympy's And, Or and the like, by reading the line that stated a formula.

Python decides `x != y` for two symbols at once, and `And(True, x > 0)` is just `x > 0`. So the formula shows no
trace of the mistake, and only the user's source does. Where there is no source, nothing is found.
"""

import ast
import inspect
import linecache
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from types import FrameType

import sympy

from branewalk.landscape.errors import InputError

_CONNECTIVES = (
    sympy.And,
    sympy.Or,
    sympy.Not,
    sympy.Xor,
    sympy.Implies,
    sympy.Nand,
    sympy.Nor,
    sympy.Piecewise,
)
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef)


def refuse_folded_parts(place: str) -> None:
    """Examine the call by which code outside `landscape/` reached the present function."""
    frame = inspect.currentframe()
    while frame and _module_of(frame).startswith("branewalk.landscape."):
        frame = frame.f_back
    if frame is None or _module_of(frame).startswith("branewalk."):
        return
    linecache.checkcache(frame.f_code.co_filename)
    source = "".join(linecache.getlines(frame.f_code.co_filename, frame.f_globals))
    _, line, _, column = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    if found := _calls(source).get((line, column)):
        call, scope = found
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        for comparison in _Reader(frame).folded(arguments, scope, "condition"):
            raise InputError(
                f"{place}: Python decided `{ast.unparse(comparison)}` before any point was seen. Write the "
                'condition as text, such as "x != y and x > 0", or use Eq(a, b) and Ne(a, b) for == and !=.'
            )


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


@lru_cache(maxsize=4)
def _calls(source: str) -> dict[tuple[int | None, int | None], tuple[ast.Call, list[ast.AST]]]:
    """Each call, by the place where it ends, with all the nodes of the function or module around it."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, RecursionError):
        return {}
    scopes = [list(_within(node)) for node in ast.walk(tree) if isinstance(node, (ast.Module, *_SCOPES))]
    return {
        (x.end_lineno, x.end_col_offset): (x, nodes)
        for nodes in scopes
        for x in nodes
        if isinstance(x, ast.Call)
    }


def _within(scope: ast.AST) -> Iterator[ast.AST]:
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        yield (node := pending.pop())
        pending += [] if isinstance(node, _SCOPES) else ast.iter_child_nodes(node)


class _Reader:
    def __init__(self, frame: FrameType) -> None:
        self._names = {**frame.f_globals, **frame.f_locals}

    def folded(self, nodes: list[ast.expr], scope: list[ast.AST], role: str) -> Iterator[ast.Compare]:
        """`role` says what the nodes are: a whole "condition", a "part" of a connective, or something "other"."""
        pending, seen = [(node, role) for node in nodes], set()
        while pending:
            if (step := pending.pop()) in seen:
                continue
            seen.add(step)
            node, role = step
            if (
                role == "part"
                and isinstance(node, ast.Compare)
                and isinstance(node.ops[0], (ast.Eq, ast.NotEq, ast.In, ast.NotIn))
            ):
                yield node
            parts, role = self._inside(node, scope, role)
            pending += [(part, role) for part in parts]

    def _inside(self, node: ast.expr, scope: list[ast.AST], role: str) -> tuple[list[ast.expr], str]:
        match node:
            case ast.Call(function, arguments):
                called = self._object(function)
                if any(called is connective for connective in _CONNECTIVES):
                    return arguments, "part"
                is_helper = getattr(called, "__module__", None) == "branewalk.landscape.formulas.helpers"
                return arguments, "condition" if is_helper else "other"
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr(), right) if role != "other":
                return [left, right], "part"
            case ast.BoolOp(ast.And(), parts) if role != "other":
                return parts, "part"
            case ast.List(parts) | ast.Tuple(parts):
                return parts, role
            case ast.Starred(inner) | ast.GeneratorExp(inner) | ast.ListComp(inner):
                return [inner], role
            case ast.Name():
                return _last_assigned(node, scope), role
            case ast.Compare() | ast.BinOp() | ast.UnaryOp():
                return [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)], "other"
        return [], role

    def _object(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            owner = self._object(node.value)
            return getattr(owner, node.attr, None) if inspect.ismodule(owner) else None
        return self._names.get(node.id) if isinstance(node, ast.Name) else None


def _last_assigned(name: ast.Name, scope: list[ast.AST]) -> list[ast.expr]:
    """What the nearest line above assigns to the name, and what has been appended to it since."""
    changes: list[tuple[int, bool, ast.expr]] = []
    for node in scope:
        match node:
            case ast.Assign([ast.Name(target)], value) if target == name.id:
                changes.append((node.lineno, True, value))
            case ast.Call(ast.Attribute(ast.Name(target), "append" | "extend"), [value]) if target == name.id:
                changes.append((node.lineno, False, value))
    above = [change for change in changes if change[0] < name.lineno]
    since = max((line for line, assigns, _ in above if assigns), default=0)
    return [value for line, _, value in above if line >= since]
