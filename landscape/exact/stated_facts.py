"""Are the guides and implied facts true at exits? A false one would silently hide vacua."""

from collections.abc import Sequence

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.symmetry.invariance import trial_points

_SAMPLED_COORDINATES = 2000
_MOST_EXITS_TRIED = 50


def check_shortcuts(landscape: Landscape, exit_point: Sequence[int]) -> None:
    """Raise if a guide or an implied fact fails at this exit."""
    if name := _failing(landscape, exit_point):
        raise InputError(
            f"{name} fails at the exit {list(exit_point)}, so a search would miss vacua. It must hold at every exit."
        )


def check_shortcuts_on_sample(landscape: Landscape) -> None:
    """Look for such an exit among a few points. Get it as `landscape.derived(check_shortcuts_on_sample)`."""
    exact, tried = landscape.exact, 0
    for point in (
        trial_points(landscape, _SAMPLED_COORDINATES // exact.dimension) if _shortcuts(landscape) else ()
    ):
        values = exact.values(point)
        passes = not exact.is_wall(values) and all(
            exact.formulas_hold(x, values) for x in ("consistency", "target")
        )
        # Functions can be slow, so they run only where a shortcut would hide the point.
        if passes and tried < _MOST_EXITS_TRIED and _failing(landscape, point):
            tried += 1
            if exact.is_exit(values):
                check_shortcuts(landscape, point)


def _shortcuts(landscape: Landscape) -> dict[str, Expression]:
    guides = {f"the guide of {c.name!r}": c.guide for c in landscape.conditions if c.guide is not None}
    return guides | {f"implied {name!r}": formula for name, formula in landscape.implications.items()}


def _failing(landscape: Landscape, point: Sequence[int]) -> str | None:
    exact, values = landscape.exact, landscape.exact.values(point)
    return next(
        (name for name, formula in _shortcuts(landscape).items() if not exact.evaluator(formula)(values)),
        None,
    )
