"""Arithmetic on short vectors in compiled code, where numpy's own would allocate or need BLAS."""

from branewalk.landscape.arrays import Reals
from branewalk.landscape.jit.decorators import inlined


@inlined
def dot(u: Reals, v: Reals) -> float:
    total = 0.0
    for i in range(len(u)):
        total += u[i] * v[i]
    return total
