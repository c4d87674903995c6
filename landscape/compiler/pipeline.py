"""The compiler's stages, in order.

Each move source brings its own last step, `emit`, because each asks another question of the conditions. Stacking
also plans between the passes and emitting: it solves equalities (`elimination`) and derives bounds (`rewriting`).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import NamedTuple

from branewalk.landscape.compiler.lowering import Lowering, Requirement, requirements
from branewalk.landscape.compiler.rewriting import with_tables
from branewalk.landscape.definition import Landscape
from branewalk.landscape.jit.cache import load_generated


class Kernel(NamedTuple):
    """`functions` has each function of the source under its name, as machine code."""

    source: str
    functions: SimpleNamespace


def compile_kernel(
    landscape: Landscape,
    emit: Callable[[Sequence[Requirement]], str],
    select: Callable[[Landscape], list[Requirement]] = requirements,
) -> Kernel:
    """From a landscape's sympy conditions to machine code. `select` chooses what the code is to test."""
    # 1. Lowering: the formulas become one circuit of 64-bit operations, each with proven bounds.
    circuit = landscape.derived(Lowering).circuit
    # 2. Selection: each condition, or its guide, is cut into parts that every exit must meet.
    selected = landscape.derived(select)
    # 3. Passes: slow operations are replaced by quick ones of the same value.
    rewritten = with_tables(circuit, [each.violation for each in selected])
    # 4. Emitting: the circuit is written out as source, in a small subset of Python.
    source = emit([replace(each, violation=node) for each, node in zip(selected, rewritten, strict=True)])
    # 5. Translation: LLVM turns the source into machine code, unless the cache has that already.
    return Kernel(source, load_generated(source))
