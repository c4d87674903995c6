"""Generated code that tells pitfalls, consistent points and exits apart, for episodes."""

from collections.abc import Sequence

from branewalk.landscape.compiler.circuit import fits_machine
from branewalk.landscape.compiler.emitting import Memory, Writer
from branewalk.landscape.compiler.lowering import Lowering, Requirement, overflow_error
from branewalk.landscape.compiler.pipeline import compile_kernel
from branewalk.landscape.definition import Landscape

CONSISTENT, PITFALL, EXIT, UNDECIDED, ASK = range(5)
KIND_CODES = {"consistent": CONSISTENT, "pitfall": PITFALL, "exit": EXIT, "undecided": UNDECIDED}
_MOST_BRANCHES = 24  # further tests share a branch, since branches are slow to compile


class KindCode:
    """Get it as `landscape.derived(KindCode)`. `kind(m)` judges a point that is no wall.

    It follows the conditions as stated, never their guides. Where the verdict hangs on a function, or on a
    formula that could overflow, it returns `ASK`, and the exact check decides.
    """

    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        for wall in landscape.conditions:
            # The compiled walls would be loosened, and an episode needs them as they are.
            if wall.role == "boundary" and not all(
                map(fits_machine, landscape.derived(Lowering).parts(wall.formula))
            ):
                raise overflow_error(f"boundary {wall.name!r}")
        self.memory = Memory(len(landscape.coordinates))
        self.module = compile_kernel(landscape, self._emit, _as_stated).functions

    def _emit(self, stated: Sequence[Requirement]) -> str:
        writer, outcome = Writer(self.memory), EXIT
        for role, verdict in (("consistency", PITFALL), ("target", CONSISTENT)):
            parts = [each.violation for each in stated if each.role == role]
            usable = list(filter(fits_machine, parts))
            group = len(usable) // _MOST_BRANCHES + 1
            for start in range(0, len(usable), group):
                with writer.inside(f"if {' | '.join(map(writer.value, usable[start : start + group]))}:"):
                    writer.line(f"return {verdict}")
            if len(usable) < len(parts) or any(
                c.function and c.role == role for c in self._landscape.conditions
            ):
                outcome = ASK
                break
        writer.line(f"return {outcome}")
        return writer.source("kind", "m", "int <- ints")


def _as_stated(landscape: Landscape) -> list[Requirement]:
    parts = landscape.derived(Lowering).parts
    formulas = [c for c in landscape.conditions if c.formula is not None]
    return [Requirement(c.name, c.role, part) for c in formulas for part in parts(c.formula)]
