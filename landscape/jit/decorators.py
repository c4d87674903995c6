"""The decorators that mark code for numba."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
# Compiled code allocates nothing, and reference counts on its arrays would cost more than a step.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _InlinedLibrary(JITCodeLibrary):  # type: ignore[misc]
    """numba optimises each function with all that it calls, and makes machine code of it.

    For one that is only ever inlined, both are wasted, and they are half of the time that compiling takes.
    """

    def _optimize_final_module(self: Any) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _InlinedCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *others: Any) -> None:
        library = library or _InlinedLibrary(target_context.codegen(), "inlined")
        super().__init__(typing_context, target_context, library, *others)


INLINED_OPTIONS = {"forceinline": True, "pipeline_class": _InlinedCompiler, **OPTIONS}


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a piece of compiled code. From Python, call it through `compiled`, or its `py_func`."""
    return cast(Callable[Arguments, Result], numba.njit(no_cpython_wrapper=True, **INLINED_OPTIONS)(function))
