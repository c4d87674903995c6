"""`branewalk.validate`: the learners against exact answers, on three gridworlds from the literature."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from branewalk.agents.episodes.solutions import Solution
from branewalk.analyses.tables.destinations import check_writable, whole_file
from branewalk.api.learning import evaluate, plan, train
from branewalk.api.loading import load
from branewalk.landscape.arrays import GridPoint
from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import whole_number

PICTURE_FORMATS = (".png", ".pdf", ".svg")
# Russell and Norvig's utilities.
_PUBLISHED: dict[GridPoint, float] = {
    **{(1, 3): 0.812, (2, 3): 0.868, (3, 3): 0.918, (1, 2): 0.762, (3, 2): 0.660},
    **{(1, 1): 0.705, (2, 1): 0.655, (3, 1): 0.611, (4, 1): 0.388},
}
_TD_SEQUENCE = (0.48, 0.72, 0.84)
_SEEDS = 20
_TOLERANCE = 0.03


class Check(NamedTuple):
    case: str
    what: str
    learned: str
    expected: str
    passed: bool


@dataclass(frozen=True, repr=False)
class Validation:
    """`utilities` holds the 4×3 world's values by each method, `solutions` what is drawn for each case."""

    checks: list[Check]
    utilities: dict[str, Mapping[GridPoint, float]]
    solutions: dict[Landscape, dict[str, Solution]]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def __str__(self) -> str:
        values = [["utilities in four-by-three", *(f"({x},{y})" for x, y in _PUBLISHED)]]
        for method, found in self.utilities.items():
            values.append([method, *(f"{found[p]:.3f}" if p in found else "none" for p in _PUBLISHED)])
        checks = [["case", "check", "learned", "expected", ""]]
        checks += [[*check[:4], "ok" if check.passed else "MISS"] for check in self.checks]
        misses = sum(not check.passed for check in self.checks)
        verdict = (
            f"{misses} of {len(self.checks)} checks missed."
            if misses
            else f"All {len(self.checks)} checks passed."
        )
        return "\n\n".join([_aligned(values), _aligned(checks), verdict])

    __repr__ = __str__


def validate(seed: int = 0, out: str | os.PathLike[str] | None = None) -> Validation:
    """Compare every tabular and linear learner with the exact answer. `out` gets the pictures."""
    whole_number(seed, "seed", 0)
    if out is not None:
        check_writable(Path(out), PICTURE_FORMATS)
    result = Validation([], {}, {})
    for case in (_four_by_three, _maze, _cliff):
        result.checks.extend(case(result, seed))
    if out is not None:
        from branewalk.analyses.reports.maze_plots import draw_mazes

        with whole_file(Path(out)) as file:
            draw_mazes(result.solutions).savefig(file, format=Path(out).suffix[1:].lower(), dpi=130)
    return result


def _four_by_three(result: Validation, seed: int) -> Iterator[Check]:
    world = load("four-by-three")
    best = plan(world)
    planned = {"value iteration": best.values, "policy iteration": plan(world, "policy-iteration").values}
    for method, values in planned.items():
        yield _close(world, f"{method}: gap to the book", values, _PUBLISHED, 0.0005)

    def indicators(point: GridPoint) -> list[float]:
        return [point == other for other in best.values]

    active = {agent: train(world, agent, seed=seed, random_starts=True) for agent in ("adp", "q-learning")}
    learned = {
        "direct estimation": evaluate(world, best, "direct", seed=seed),
        "TD(0)": evaluate(world, best, "td", seed=seed),
        "passive ADP": evaluate(world, best, "adp", seed=seed),
        "delta rule": evaluate(world, best, "delta-rule", features=indicators, trials=10**6, seed=seed),
        "recursive least squares": evaluate(world, best, "least-squares", features=indicators, seed=seed),
        "active ADP": active["adp"].values,
        "Q-learning": active["q-learning"].values,
    }
    for method, values in learned.items():
        yield _close(world, f"{method}: gap to exact", values, best.values, _TOLERANCE)
    firm = load("four-by-three", slip=0)
    sequence = [
        evaluate(firm, best, "td", trials=n, learning_rate=0.5, random_starts=False)[3, 3] for n in (1, 2, 3)
    ]
    found, wanted = (" ".join(f"{value:.2f}" for value in values) for values in (sequence, _TD_SEQUENCE))
    yield Check(world.name, "TD(0): U(3,3) after 1, 2, 3 trials", found, wanted, found == wanted)
    result.utilities.update({"published": _PUBLISHED} | planned | learned)
    result.solutions[world] = {"exact": best} | {
        title: train(world, agent, seed=seed, episodes=4000)
        for agent, title in (("q-learning", "Q-learning"), ("adp", "active ADP"))
    }


def _maze(result: Validation, seed: int) -> Iterator[Check]:
    maze = load("gridworld")
    best = plan(maze)
    yield Check(maze.name, "value iteration: route", _route(best), "8 steps", _route(best) == "8 steps")
    drawn = result.solutions[maze] = {"exact": best}
    for agent, title in (("sarsa", "SARSA"), ("q-learning", "Q-learning")):
        runs = [train(maze, agent, seed=seed + n, episodes=1000) for n in range(_SEEDS)]
        good = sum(_route(run) == "8 steps" for run in runs)
        wanted = f">= {_SEEDS - 1} of {_SEEDS}"
        yield Check(
            maze.name,
            f"{title}: seeds with the 8-step route",
            f"{good} of {_SEEDS}",
            wanted,
            good >= _SEEDS - 1,
        )
        drawn[title] = runs[0]
    for agent, title in (("q-learning", "Q-learning"), ("adp", "active ADP")):
        roaming = train(maze, agent, seed=seed, random_starts=True)
        yield _close(maze, f"{title}: gap to exact", roaming.values, best.values, _TOLERANCE)


def _cliff(result: Validation, seed: int) -> Iterator[Check]:
    cliff = load("cliff")
    best = plan(cliff)
    careful, bold = (
        train(cliff, agent, seed=seed, epsilon=0.1, episodes=16_000) for agent in ("sarsa", "q-learning")
    )
    for title, solution in (("value iteration", best), ("Q-learning", bold)):
        yield Check(
            cliff.name, f"{title}: route", _route(solution), "13 steps", _route(solution) == "13 steps"
        )
    is_longer = careful.route_end == "exit" and len(careful.route) > len(best.route)
    yield Check(cliff.name, "SARSA: route", _route(careful), "> 13 steps", is_longer)
    safe, risky = (fmean(solution.curve["reward"]) for solution in (careful, bold))
    yield Check(
        cliff.name, "SARSA: reward, against Q-learning's", f"{safe:.1f}", f"> {risky:.1f}", safe > risky
    )
    result.solutions[cliff] = {"exact": best, "SARSA": careful, "Q-learning": bold}


def _route(solution: Solution) -> str:
    return f"{len(solution.route) - 1} steps" if solution.route_end == "exit" else "no exit"


def _close(
    case: Landscape,
    what: str,
    found: Mapping[GridPoint, float],
    exact: Mapping[GridPoint, float],
    tolerance: float,
) -> Check:
    gaps = [abs(found.get(point, float("inf")) - value) for point, value in exact.items()]
    return Check(
        case.name, what, f"{max(gaps):.4f}", f"<= {tolerance}", all(gap <= tolerance for gap in gaps)
    )


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
