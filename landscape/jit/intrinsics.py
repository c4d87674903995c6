"""The operations that generated source calls: as machine instructions, and on numpy arrays.

They have no branches, which keeps numba's compile time linear in the size of the source.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

ON_ARRAYS: dict[str, Callable[..., Any]] = {
    "least": np.minimum,
    "most": np.maximum,
    "select": lambda test, if_zero, otherwise: np.where(test == 0, if_zero, otherwise),
    "gcd": np.gcd,
}
PREAMBLE = """\
from math import gcd

from branewalk.landscape.jit.intrinsics import least, most, select
from branewalk.landscape.jit.decorators import generated
"""


def _extreme(comparison: str) -> Any:
    def extreme(typing_context: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.select(builder.icmp_signed(comparison, *values), *values)

        return numba.int64(numba.int64, numba.int64), generate

    return intrinsic(extreme)


def _select(typing_context: Any, test: Any, if_zero: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_signed("==", values[0], values[0].type(0)), *values[1:])

    return numba.int64(numba.int64, numba.int64, numba.int64), generate


least = _extreme("<")
most = _extreme(">")
select = intrinsic(_select)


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
