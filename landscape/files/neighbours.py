"""The modules that lie beside a user's Python file. They can be imported while its code runs, and only then.

Python keeps one module of each name for the whole process, so two landscapes that each have a `helper.py` would
share the first one. Here each file keeps its own, and lends them to `sys.modules` for the length of a call.
"""

import ast
import sys
import threading
from collections.abc import Callable, Iterator
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from branewalk.landscape.transport import is_installed

FILE_MODULE = "branewalk_landscape_file"
_import_lock = threading.RLock()


class Source(NamedTuple):
    """A module's file and its text. A folder without an `__init__.py` has an empty text."""

    path: Path
    text: bytes


class Neighbours(MetaPathFinder, Loader):
    """Within `with neighbours:`, an import finds these modules before any others of the same name.

    `sources` holds every neighbour that an import statement names, even one in a function that has not yet run.
    So a worker needs none of the files.
    """

    def __init__(self, file: Path) -> None:
        self.sources: dict[str, Source] = {}
        self._folders = [str(file.resolve().parent)]
        self._modules: dict[str, ModuleType] = {}
        self._named: set[str] = set()
        self._named_in_functions: list[str] = []
        self._hidden: dict[str, ModuleType | None] = {}
        self._usual_path: list[str] = []
        self._depth = 0

    def __getstate__(self) -> dict[str, Any]:
        # Functions carry what they refer to. Whole modules are needed only by imports that are yet to run.
        imports_later = any(name in self.sources for name in self._named_in_functions)
        modules = {name: x for name, x in self._modules.items() if imports_later and name in self.sources}
        of_this_process = {"_hidden": {}, "_usual_path": [], "_depth": 0, "_named": set()}
        return {**vars(self), **of_this_process, "_modules": modules}

    def __enter__(self) -> None:
        _import_lock.acquire()
        self._depth += 1
        if self._depth == 1:
            self._usual_path = sys.path[:]
            self._hidden = {name: sys.modules.pop(name, None) for name in (*self.sources, FILE_MODULE)}
            sys.modules.update(self._modules)
            sys.path += self._folders
            sys.meta_path.insert(0, self)

    def __exit__(self, *error: object) -> None:
        try:
            self._depth -= 1
            if self._depth == 0:
                self._withdraw()
        finally:
            _import_lock.release()

    def _withdraw(self) -> None:
        sys.meta_path.remove(self)
        if sys.path == self._usual_path + self._folders:
            sys.path[:] = self._usual_path
        else:
            self._collect()
            sys.path[:] = self._usual_path + [x for x in self._added_folders() if is_installed(Path(x))]
        for name, hidden in self._hidden.items():
            if name in sys.modules:
                self._modules[name] = sys.modules.pop(name)
            if hidden is not None:
                sys.modules[name] = hidden

    def run(self, file: Path) -> ModuleType:
        """Run the user's file itself. Call it within `with neighbours:`."""
        module = sys.modules[FILE_MODULE] = ModuleType(FILE_MODULE)
        module.__file__ = str(file)
        text = file.read_bytes()
        code = compile(text, file, "exec", dont_inherit=True)
        self._note_imports(text, package="")
        self._collect()
        exec(code, vars(module))
        return module

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.sources:
            # The name was computed, or its folder was added to sys.path, or a library is asking for it.
            if "." not in name and name not in self._named and PathFinder.find_spec(name, self._usual_path):
                return None
            self._note_folders()
            self._add(name)
            self._collect()
        if name not in self.sources:
            return None
        file = self.sources[name].path
        inside = [str(file.parent)] if file.name == "__init__.py" else None
        return spec_from_file_location(name, file, loader=self, submodule_search_locations=inside)

    def exec_module(self, module: ModuleType) -> None:
        path, text = self.sources[module.__name__]
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))

    def _added_folders(self) -> list[str]:
        return [folder for folder in sys.path if folder not in self._usual_path]

    def _note_folders(self) -> None:
        """A folder that the user's code puts on `sys.path` holds neighbours too."""
        added = [str(Path(x).resolve()) for x in self._added_folders() if not is_installed(Path(x))]
        self._folders = list(dict.fromkeys([*added, *self._folders]))

    def _collect(self) -> None:
        self._note_folders()
        tried: set[str] = set()
        while untried := self._named - tried - self.sources.keys():
            tried |= untried
            for name in sorted(untried):
                self._add(name)

    def _add(self, name: str) -> None:
        if name in self.sources or (path := self._locate(name)) is None:
            return
        self.sources[name] = Source(path, path.read_bytes() if path.exists() else b"")
        self._note_imports(
            self.sources[name].text, name if path.name == "__init__.py" else name.rpartition(".")[0]
        )
        usual = self._hidden[name] = sys.modules.get(name)
        # If the user has imported this very file, the landscape shares it, with whatever they set in it.
        if Path(getattr(usual, "__file__", None) or "").resolve() != path.resolve():
            sys.modules.pop(name, None)

    def _locate(self, name: str) -> Path | None:
        parent, _, last = name.rpartition(".")
        if parent:
            package = self.sources.get(parent)
            folders = [package.path.parent] if package and package.path.name == "__init__.py" else []
        else:
            reserved = name == "branewalk" or name in sys.stdlib_module_names
            folders = [] if reserved else list(map(Path, self._folders))
        for folder in folders:
            for path in (folder / last / "__init__.py", folder / f"{last}.py"):
                if path.is_file():
                    return path
        # As in Python, a bare folder gives way to a proper module anywhere.
        bare = [folder / last / "__init__.py" for folder in folders if (folder / last).is_dir()]
        usual = PathFinder.find_spec(name, self._usual_path) if bare and not parent else None
        return bare[0] if bare and not (usual and usual.origin) else None

    def _note_imports(self, text: bytes, package: str) -> None:
        try:
            tree = ast.parse(text)
        except SyntaxError:
            return  # It is reported if the module is ever imported.
        self._named.update(_imported_names(tree, package))
        for node in ast.walk(tree):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                self._named_in_functions += _imported_names(node, package)


def _imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    """All that may be a module: `from a.b import c` gives a, a.b and a.b.c."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            start: list[str | None] = []
            if isinstance(node, ast.ImportFrom):
                start = [package.rsplit(".", node.level - 1)[0] if node.level else "", node.module]
            for alias in node.names:
                parts = ".".join(filter(None, [*start, alias.name])).split(".")
                yield from (".".join(parts[: end + 1]) for end in range(len(parts)))


class WithNeighbours:
    """A function from a user's file, which can import that file's neighbours whenever it is called."""

    def __init__(self, neighbours: Neighbours, function: Callable[..., Any]) -> None:
        self.neighbours = neighbours
        self.__wrapped__ = function

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with self.neighbours:
            return self.__wrapped__(*arguments, **keywords)
