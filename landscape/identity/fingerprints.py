"""A digest of what a function does: its code, and all the code and data that it reaches by name."""

import dis
import hashlib
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import sympy

# An upgrade of one of these changes how fast an answer comes, not the answer.
_TRUSTED = {"branewalk", "mpmath", "networkx", "numba", "numpy", "ortools", "pandas", "scipy", "sympy"}
_INSTALLED = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
_CLASS_PLUMBING = re.compile(
    r"_abc_impl|__(dataclass_\w+|annotat\w+|slotnames|firstlineno|doc|module|dict)__"
)


class Fingerprint:
    """Comments, line numbers and file names do not count. `modules` are the user's own that were reached."""

    def __init__(self, value: object) -> None:
        self.modules: set[str] = set()
        self._seen: dict[int, tuple[int, object]] = {}
        self._in_users_code = False
        digest, pending = hashlib.sha256(), [value]
        while pending:
            item = pending.pop()
            if item is None or type(item) in (bool, float, complex, str, bytes):
                digest.update(repr(item).encode() + b"\0")
            elif type(item) is int:
                digest.update(b"%x\1" % item)
            else:
                parts = self._once(item)
                pending += [len(parts), *parts][::-1]
        self.digest = digest.hexdigest()

    def _once(self, item: Any) -> list[Any]:
        # Whether equal constants are one object is an accident of compiling.
        if type(item) not in (tuple, frozenset, CodeType):
            if id(item) in self._seen:
                return ["as before", self._seen[id(item)][0]]
            self._seen[id(item)] = len(self._seen), item
        return [type(item).__name__, *self._parts(item)]

    def _parts(self, item: Any) -> Iterator[Any]:
        if type(item) in (list, tuple):
            yield from item
        elif isinstance(item, (set, frozenset)):
            yield from sorted(Fingerprint(member).digest for member in item)
        elif type(item) is dict:
            yield from item.items()
        elif isinstance(item, np.ndarray):
            yield from (item.dtype.str, item.shape, item.tolist() if item.dtype.hasobject else item.tobytes())
        elif isinstance(item, (sympy.Basic, sympy.MatrixBase)):
            yield sympy.srepr(item)
        elif isinstance(item, CodeType):
            yield from (item.co_code, item.co_consts, item.co_names, item.co_exceptiontable)
            yield item.co_varnames[: item.co_argcount + item.co_kwonlyargcount]
        elif isinstance(item, ModuleType):
            own = {name: x for name, x in vars(item).items() if not name.startswith("__")}
            yield self._library(item.__name__) or own
        elif isinstance(item, (FunctionType, MethodType, type)):
            yield from self._callable(item)
        elif isinstance(item, property):
            yield item.fget
        elif inner := next(
            filter(None, (getattr(item, name, None) for name in ("__wrapped__", "py_func"))), None
        ):
            yield inner
        elif isinstance(item, BuiltinFunctionType) and isinstance(item.__self__, ModuleType | None):
            yield from (item.__module__, item.__qualname__)
        else:
            yield from _state(item)

    def _callable(self, item: Any) -> Iterator[Any]:
        module = getattr(item, "__module__", None) or ""
        # A decorator lends its wrapper another module's name.
        module = item.__globals__.get("__name__", "") if isinstance(item, FunctionType) else module
        library = self._library(module)
        self._in_users_code |= not library
        if library:
            yield from (library, item.__qualname__)
        # A built-in's parameters and formulas state its data already, and its objects hold caches.
        if module.startswith("branewalk.models.") and not self._in_users_code:
            return
        if isinstance(item, MethodType):
            yield from (item.__func__, item.__self__)
        elif isinstance(item, FunctionType):
            yield [_contents(cell) for cell in item.__closure__ or ()]
            if not library:
                yield from (item.__code__, item.__defaults__, item.__kwdefaults__, vars(item))
                yield from self._named_by(item.__code__, item.__globals__)
        elif not library:
            yield item.__bases__
            yield {name: x for name, x in vars(item).items() if not _CLASS_PLUMBING.fullmatch(name)}

    def _named_by(self, code: CodeType, names: dict[str, Any]) -> Iterator[Any]:
        for instruction in dis.get_instructions(code):
            name = instruction.argval
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in names:
                yield names[name]
            elif instruction.opname == "IMPORT_NAME" and name and not _is_trusted(name):
                spec = None if name == "__main__" else find_spec(name.partition(".")[0])
                yield Path(spec.origin).read_bytes() if spec and spec.has_location and spec.origin else name
            elif isinstance(name, CodeType):
                yield from self._named_by(name, names)

    def _library(self, name: str) -> str | None:
        """What stands for a module that is not the user's own."""
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name.startswith("branewalk.models."):
            is_package = Path(file).parent.name != "models"
            own = Path(file).parent if is_package else Path(file)
            # The models share their exact linear algebra.
            return _source_digest(own) + _source_digest(own.parent / "rows.py")
        if _is_trusted(name):
            return name.partition(".")[0]
        if file and any(Path(file).is_relative_to(folder) for folder in _INSTALLED):
            version = getattr(sys.modules.get(name.partition(".")[0]), "__version__", "")
            return f"{name} {version} {_source_digest(Path(file))}"
        self.modules.add(name)
        return None


def _is_trusted(module: str) -> bool:
    top = module.partition(".")[0]
    return top in _TRUSTED or top in sys.stdlib_module_names


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _state(item: Any) -> Iterator[Any]:
    """What pickling would keep of an object."""
    try:
        parts = item.__reduce_ex__(4)
    except TypeError:
        parts = (type(item), getattr(item, "func", None), getattr(item, "pattern", None))
    if isinstance(parts, str):
        yield parts
    else:
        yield from (list(part) if isinstance(part, Iterator) else part for part in parts)


@cache
def _source_digest(path: Path) -> str:
    files = sorted(path.glob("*.py")) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)).hexdigest()
