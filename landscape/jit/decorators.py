"""The decorators that mark code for numba."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
# Compiled code allocates nothing, and reference counts on its arrays would cost more than a step.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a piece of compiled code. From Python, call it through `compiled`, or its `py_func`."""
    return cast(
        Callable[Arguments, Result],
        numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function),
    )
