"""Guides and implied facts, and quick tests of them. A search skips what breaks one, so a false one hides vacua."""

from collections.abc import Sequence
from typing import NamedTuple

from branewalk.landscape.compiler.scores import score_of
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.formulas.sympy_functions import Expression
from branewalk.landscape.symmetry.invariance import trial_points

_SAMPLED_COORDINATES = 2000  # in all sampled points together, which takes milliseconds
_MOST_EXITS_TRIED = 50  # calls of a user's functions, which may be slow


class Fact(NamedTuple):
    """A guide or an implied fact. `name` is the one by which its author can vouch for it."""

    name: str
    description: str
    formula: Expression


def stated_facts(landscape: Landscape) -> list[Fact]:
    guided = (condition for condition in landscape.conditions if condition.guide is not None)
    guides = [Fact(each.name, f"the guide of {each.name!r}", each.guide) for each in guided]
    return guides + [Fact(name, f"implied {name!r}", x) for name, x in landscape.implications.items()]


def unvouched_functions(landscape: Landscape) -> list[str]:
    """The conditions that are functions, and an objective outside the circuit, unless vouched for."""
    names = [each.name for each in landscape.conditions if each.function]
    if landscape.objective and not landscape.derived(score_of):
        names.append(landscape.objective.name)
    return [name for name in names if name not in landscape.vouched]


def check_facts(landscape: Landscape, exit_point: Sequence[int]) -> None:
    """Raise if a guide or an implied fact fails at this exit."""
    if name := _failing(landscape, exit_point):
        raise InputError(
            f"{name} fails at the exit {list(exit_point)}, so a search would miss vacua. It must hold at every exit."
        )


def check_facts_on_sample(landscape: Landscape) -> None:
    """Look for such an exit among a few points. Get it as `landscape.derived(check_facts_on_sample)`."""
    exact, tried = landscape.exact, 0
    for point in (
        trial_points(landscape, _SAMPLED_COORDINATES // exact.dimension) if stated_facts(landscape) else ()
    ):
        values = exact.values(point)
        passes = not exact.is_wall(values) and all(
            exact.formulas_hold(x, values) for x in ("consistency", "target")
        )
        # Functions can be slow, so they run only where a shortcut would hide the point.
        if passes and tried < _MOST_EXITS_TRIED and _failing(landscape, point):
            tried += 1
            if exact.is_exit(values):
                check_facts(landscape, point)


def _failing(landscape: Landscape, point: Sequence[int]) -> str | None:
    exact, values = landscape.exact, landscape.exact.values(point)
    return next(
        (x.description for x in stated_facts(landscape) if not exact.evaluator(x.formula)(values)), None
    )
