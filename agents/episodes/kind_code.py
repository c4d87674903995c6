"""Generated code that tells pitfalls, consistent points and exits apart, for episodes."""

from branewalk.landscape.compiler.circuit import fits_machine
from branewalk.landscape.compiler.emitting import Memory, Writer
from branewalk.landscape.compiler.lowering import Lowering, overflow_error
from branewalk.landscape.compiler.rewriting import with_tables
from branewalk.landscape.definition import Landscape, Role
from branewalk.landscape.jit.cache import load_generated

CONSISTENT, PITFALL, EXIT, UNDECIDED, ASK = range(5)
KIND_CODES = {"consistent": CONSISTENT, "pitfall": PITFALL, "exit": EXIT, "undecided": UNDECIDED}
_MOST_BRANCHES = 24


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
        self._writer = Writer(self.memory)
        decided = self._test("consistency", PITFALL) and self._test("target", CONSISTENT)
        self._writer.line(f"return {EXIT if decided else ASK}")
        self.module = load_generated(self._writer.source("kind", "m", "int <- ints"))

    def _test(self, role: Role, verdict: int) -> bool:
        """Write the test of one role's conditions, and say whether it covers them all."""
        lowering, writer = self._landscape.derived(Lowering), self._writer
        conditions = [condition for condition in self._landscape.conditions if condition.role == role]
        parts = [part for c in conditions if c.formula is not None for part in lowering.parts(c.formula)]
        usable = with_tables(lowering.circuit, list(filter(fits_machine, parts)))
        group = len(usable) // _MOST_BRANCHES + 1
        for start in range(0, len(usable), group):
            violations = " | ".join(map(writer.value, usable[start : start + group]))
            with writer.inside(f"if {violations}:"):
                writer.line(f"return {verdict}")
        return len(usable) == len(parts) and not any(condition.function for condition in conditions)
