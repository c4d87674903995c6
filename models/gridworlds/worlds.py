"""Gridworlds: mazes as ordinary landscapes. `x` counts from the left and `y` from the bottom, both from 1."""

import os
import random
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import sympy

from branewalk.landscape.definition import Landscape
from branewalk.landscape.episodes import Episodes, real_number
from branewalk.landscape.errors import InputError, whole_number
from branewalk.landscape.formulas.sympy_functions import lookup
from branewalk.landscape.moves import Shift
from branewalk.models.gridworlds.mazes import MAX_SIDE, read_maze

RUEHLE = ("SP..P", ".P.PP", "..P..", "P....", "....E")
DIRECTIONS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
_CELLS = ".#PE"
_WALL_SHARE, _PITFALL_SHARE = 0.2, 0.05


def gridworld(
    maze: str | os.PathLike[str] | Sequence[str] | None = None,
    size: int | Sequence[int] | None = None,
    seed: int = 0,
    pitfall_ends: bool = False,
    slip: float = 0.0,
    step_reward: float = -1.0,
    wall_reward: float = -2.0,
    pitfall_reward: float | None = None,
    exit_reward: float = 100.0,
    discount: float | None = None,
    step_limit: int | None = None,
) -> Landscape:
    """Ruehle's maze, the `maze` in a file or a list of rows, or a random one of `size` n or [width, height].

    The discount is 0.9, or nearer to 1 where the exit is too far away to be felt through that. A pitfall that
    ends the episode costs 50, or more where that would be cheaper than the way to the exit.
    """
    if maze is not None and size is not None:
        raise InputError("give a maze or the size of a random one, not both")
    if size is None and seed != 0:
        raise InputError("the seed draws a random maze, so set its size too")
    parameters: dict[str, Any]
    if size is not None:
        rows, distance = _random_maze(size, whole_number(seed, "seed", 0))
        parameters = {"size": size, "seed": seed}
    else:
        rows = list(RUEHLE) if maze is None else read_maze(maze)
        distance = _distance(rows, "#P") or _distance(rows, "#") or 1
        # The rows and not the path, so that an edited file is another landscape.
        parameters = {} if maze is None else {"maze": rows}
    rules: dict[str, Any] = {
        "pitfall_ends": pitfall_ends,
        "step_reward": step_reward,
        "wall_reward": wall_reward,
        "pitfall_reward": _given(pitfall_reward, -float(max(50, distance) if pitfall_ends else 50)),
        "exit_reward": exit_reward,
        "discount": _given(discount, max(0.9, 1 - 1 / distance)),
        "step_limit": _given(step_limit, max(1000, 4 * len(rows) * len(rows[0]))),
    }
    episodes = Episodes(**rules, slips=_slips(slip))
    about = "A maze" if parameters else "Ruehle's maze"
    return _landscape("gridworld", about, rows, episodes, parameters | rules | {"slip": slip})


def four_by_three(slip: float = 0.2, step_reward: float = -0.04, discount: float = 1.0) -> Landscape:
    """Russell and Norvig's world. They pay a state's reward on leaving it, so the last move earns both."""
    step = real_number(step_reward, "step_reward", -1e6, 1e6)
    final = real_number(discount, "discount", 0, 1)
    episodes = Episodes(step, step, step - final, step + final, True, discount=discount, slips=_slips(slip))
    parameters = {"slip": slip, "step_reward": step_reward, "discount": discount}
    rows = ["...E", ".#.P", "S..."]
    return _landscape("four-by-three", "Russell and Norvig's 4×3 world", rows, episodes, parameters)


def cliff(width: int = 12, height: int = 4) -> Landscape:
    """Sutton and Barto's example 6.6: a step costs 1, and a fall costs 100 and leads back to the start."""
    width, height = whole_number(width, "width", 3, MAX_SIDE), whole_number(height, "height", 2, MAX_SIDE)
    rows = [*["." * width] * (height - 1), f"S{'P' * (width - 2)}E"]
    limit = max(1000, 4 * width * height)
    episodes = Episodes(-1.0, -1.0, -100.0, -1.0, step_limit=limit, discount=1.0, pitfall_restarts=True)
    parameters = {"width": width, "height": height}
    return _landscape("cliff", "Sutton and Barto's cliff walk", rows, episodes, parameters)


def _given(value: Any, default: float) -> Any:
    return default if value is None else value


def _landscape(
    name: str, description: str, rows: Sequence[str], episodes: Episodes, parameters: dict[str, Any]
) -> Landscape:
    landscape = Landscape(name, parameters, description)
    width, cells = len(rows[0]), "".join(reversed(rows))
    x, y = landscape.coordinate("x", 1, width), landscape.coordinate("y", 1, len(rows))
    codes = [_CELLS.index(cell) for cell in cells.replace("S", ".")]
    cell = landscape.define("cell", lookup(codes, width * (y - 1) + x - 1))
    landscape.boundary("no_wall", sympy.Ne(cell, _CELLS.index("#")))
    landscape.consistency("no_pitfall", sympy.Ne(cell, _CELLS.index("P")))
    landscape.target("at_exit", sympy.Eq(cell, _CELLS.index("E")))
    for direction, (across, upward) in DIRECTIONS.items():
        landscape.move(Shift({x: across} if across else {y: upward}, direction))
    row, column = divmod(cells.index("S"), width)
    landscape.start_at([column + 1, row + 1])
    landscape.episodes = episodes
    return landscape


def _slips(slip: float) -> dict[str, dict[str, float]]:
    """A move goes to either side with half the chance `slip`."""
    if not real_number(slip, "slip", 0, 1):
        return {}
    return {
        meant: {meant: 1 - slip}
        | {side: slip / 2 for side, (u, v) in DIRECTIONS.items() if a * u + b * v == 0}
        for meant, (a, b) in DIRECTIONS.items()
    }


def _random_maze(size: int | Sequence[int], seed: int) -> tuple[list[str], int]:
    """Scattered walls and pitfalls, with a safe way from the top left corner to the bottom right."""
    sides = list(size) if isinstance(size, (list, tuple)) else [size, size]
    if len(sides) != 2:
        raise InputError(f"size must be one number or [width, height], not {size!r}")
    width, height = (whole_number(side, "size", 2, MAX_SIDE) for side in sides)
    source = random.Random(seed)
    shares = [1 - _WALL_SHARE - _PITFALL_SHARE, _WALL_SHARE, _PITFALL_SHARE]
    grid = [source.choices(".#P", shares, k=width) for _ in range(height)]
    grid[0][0], grid[-1][-1] = "S", "E"
    # Where the exit is cut off, a random staircase is cleared inwards from both corners until it is not.
    turns = source.sample([0, 1], counts=[width - 1, height - 1], k=width + height - 2)
    stairs = [(down, n - down) for n, down in enumerate(accumulate(turns[:-1]), 1)]
    cleared = 1
    while not (distance := _distance(rows := list(map("".join, grid)), "#P")):
        for row, column in stairs[:cleared] + stairs[-cleared:]:
            grid[row][column] = "."
        cleared *= 2
    return rows, distance


def _distance(rows: Sequence[str], blocked: str) -> int | None:
    """The fewest steps from the start to an exit."""
    width = len(rows[0]) + 1
    cells = "".join(["#" * width, *(row + "#" for row in rows), "#" * width])
    rim, seen, steps = {cells.index("S")}, set[int](), 0
    while rim and not any(cells[i] == "E" for i in rim):
        seen |= rim
        rim = {j for i in rim for j in (i - 1, i + 1, i - width, i + width) if cells[j] not in blocked} - seen
        steps += 1
    return steps if rim else None
