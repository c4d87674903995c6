"""Calls from compiled code into a landscape's generated functions."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic


def _caller(result: Any) -> Any:
    def call(typing_context: Any, address: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            from llvmlite import ir

            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, numba.types.Array)
                else value
                for kind, value in zip(
                    arguments, numba.core.cgutils.unpack_tuple(builder, values[1]), strict=True
                )
            ]
            prototype = ir.FunctionType(
                context.get_value_type(result), [operand.type for operand in operands]
            )
            return builder.call(builder.inttoptr(values[0], prototype.as_pointer()), operands)

        return result(address, arguments), generate

    return intrinsic(call)


call_for_int: Callable[[int, tuple[Any, ...]], int] = _caller(numba.int64)
"""Call a generated function by address, so that the loop is compiled once for all landscapes."""
call_for_float: Callable[[int, tuple[Any, ...]], float] = _caller(numba.float64)
