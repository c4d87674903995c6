"""What the word "complete" still rests on when every branch has been searched, and how it is earned.

A search prunes by guides, implied facts and symmetries. Each that its author has not vouched for is now put to
the test. The exits that break a fact form a landscape of their own: if that is empty the fact is proven, and
any exit of it is a counterexample.
"""

import copy
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.search.driver import Driver
from branewalk.agents.search.enumerating import Enumeration
from branewalk.agents.search.finds import Outcome
from branewalk.agents.search.verifying.verifier import MOST_POINTS_KEPT, Verifier
from branewalk.agents.settings import Settings
from branewalk.agents.shared.budget import Stopped
from branewalk.landscape.arrays import Integers, row_bytes
from branewalk.landscape.compiler.circuit import fits_machine
from branewalk.landscape.compiler.lowering import Lowering
from branewalk.landscape.conditions import Condition
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.exact.batches import UNDECIDED, judge
from branewalk.landscape.exact.stated_facts import Fact, check_facts, stated_facts, unvouched_functions
from branewalk.landscape.formulas.sympy_functions import all_of, fails
from branewalk.landscape.objective import are_same
from branewalk.landscape.symmetry.invariance import check_image, is_invariant

# A proof may take this long, or this many times as long as the search if that is more.
_LEAST_SECONDS, _TIMES_THE_SEARCH = 20.0, 4
_FIRST_TRY = 1.0  # seconds for each fact, so that a hard one does not use up the time of the easy ones
_IMAGES_AT_ONCE = 4096  # so that the deadline is looked at often


def unproven_claims(driver: Driver) -> list[str]:
    """A phrase for each claim that is neither proven nor vouched for. A refuted one raises."""
    landscape, budget = driver.landscape, driver.budget
    driver.activity = "proving the list complete"
    deadline = min(
        budget.seconds() + max(_LEAST_SECONDS, _TIMES_THE_SEARCH * budget.seconds()), budget.most_seconds
    )
    pending = [
        fact
        for fact in stated_facts(landscape)
        if fact.name not in landscape.vouched and _prunes(landscape, fact)
    ]
    unvouched = list(pending)
    for most_seconds in (_FIRST_TRY, np.inf):
        for fact in list(pending):
            if (seconds := min(deadline - budget.seconds(), most_seconds)) > 0 and _prove(
                driver, fact, pending, seconds
            ):
                pending.remove(fact)
    doubts = [fact.description for fact in pending]
    doubts += _unproven_symmetries(driver, driver.verifier, unvouched, deadline)
    if driver.completer:
        doubts += _unproven_symmetries(driver, driver.rows, [], deadline) + driver.completer.doubts()
    return [*doubts, *landscape.assumptions]


def _unproven_symmetries(
    driver: Driver, verifier: Verifier, unvouched: list[Fact], deadline: float
) -> list[str]:
    landscape = verifier.landscape
    functions = unvouched_functions(landscape)
    if functions and landscape.generators and verifier.proven:
        # A class was judged by one of its points, which the facts must not have favoured over the others.
        is_fair = is_invariant(landscape, [fact.formula for fact in unvouched])
        if not (is_fair and _functions_are_symmetric(driver, verifier, deadline)):
            return [f"the symmetry of the function {name!r}" for name in functions]
    return []


def _prunes(landscape: Landscape, fact: Fact) -> bool:
    """False for a fact that the conditions state themselves, or that is too large for the kernel to use."""
    lowering = landscape.derived(Lowering)
    stated = {part for formula in landscape.exact.formulas for part in lowering.parts(formula)}
    return any(part not in stated for part in lowering.machine_parts(fact.formula))


def _prove(driver: Driver, fact: Fact, pending: list[Fact], seconds: float) -> bool:
    landscape = driver.landscape
    settings = Settings(moves="stacking", seconds=seconds, workers=driver.workers, max_vacua=1)
    search = Driver(_breaking(landscape, fact, pending), settings, lambda progress: driver.report_if_due())
    outcome: Outcome = search.run(Enumeration, {})
    for find in outcome.finds:
        check_facts(landscape, list(find.point))
    if outcome.stop == "interrupted":
        raise Stopped("interrupted")
    if outcome.error and not isinstance(outcome.error, InputError):
        raise outcome.error
    return outcome.complete and not outcome.finds


def _breaking(landscape: Landscape, fact: Fact, pending: list[Fact]) -> Landscape:
    """The landscape of the exits that break this fact. None of the `pending` facts prunes it."""
    lowering, untrusted = landscape.derived(Lowering), {each.name for each in pending}

    def unguided(condition: Condition) -> Condition:
        fits = condition.formula is None or all(map(fits_machine, lowering.parts(condition.formula)))
        return replace(condition, guide=None if fits else all_of())

    breaking = copy.copy(landscape)
    breaking.conditions = [unguided(c) if c.name in untrusted else c for c in landscape.conditions]
    breaking.conditions.append(Condition("", "target", fails(fact.formula), None, None))
    breaking.implications = {name: x for name, x in landscape.implications.items() if name not in untrusted}
    breaking.columns, breaking.objective = [], None
    if unvouched_functions(landscape) or not is_invariant(landscape, [fact.formula]):
        breaking.forget_symmetries()
    return breaking


def _functions_are_symmetric(driver: Driver, verifier: Verifier, deadline: float) -> bool:
    """Ask about every point of each class that the search asked about. False if that is too much."""
    landscape, asked = verifier.landscape, verifier.asked
    if asked is None:
        return False
    points = np.concatenate([np.zeros((0, len(landscape.coordinates)), dtype=np.int64), *asked])
    seen, verdicts = set(row_bytes(points)), _verdicts(landscape, points)
    queue = [(points, verdicts)]
    while queue:
        points, verdicts = queue.pop()
        if len(points) > _IMAGES_AT_ONCE:
            queue.append((points[_IMAGES_AT_ONCE:], verdicts[_IMAGES_AT_ONCE:]))
        for symmetry in landscape.generators:
            images = points[:_IMAGES_AT_ONCE, symmetry.source] * symmetry.sign + symmetry.offset
            new = [row for row, name in enumerate(row_bytes(images)) if name not in seen]
            if not new:
                continue
            seen.update(bytes(images[row].copy()) for row in new)
            theirs = _verdicts(landscape, images[new])
            differing = np.array(new)[~_agree(theirs, verdicts[new])]
            for row in differing[:1]:
                check_image(landscape, symmetry, points[row].tolist())
            driver.report_if_due()
            if len(differing) or len(seen) > MOST_POINTS_KEPT or driver.budget.seconds() > deadline:
                return False
            queue.append((images[new], verdicts[new]))
    return True


def _verdicts(landscape: Landscape, points: Integers) -> NDArray[np.object_]:
    """A row for each point: its verdict, and the objective's value or None."""
    judgement = judge(landscape, points, observe=bool(landscape.objective), only_objective=True)
    if judgement.error:
        raise judgement.error
    rows = np.full((len(points), 2), None)
    rows[:, 0] = judgement.verdicts
    if landscape.objective:
        rows[judgement.verdicts >= UNDECIDED, 1] = [cells[0] for cells in judgement.observables]
    return rows


def _agree(first: NDArray[np.object_], second: NDArray[np.object_]) -> NDArray[np.bool_]:
    return np.asarray((first[:, 0] == second[:, 0]) & list(map(are_same, first[:, 1], second[:, 1])))
