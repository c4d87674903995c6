"""Reading a configuration matrix: as a user types it, or by its number in the Oxford list of CICYs."""

import json
import math
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from branewalk.landscape.errors import InputError, whole_number

MAX_ROWS = 15
MAX_DIMENSION = 40
MAX_MONOMIALS = 2_000_000
DEFAULT_CICY = 7862
CICYS = {
    7862: [[1, 2]] * 4,
    7447: [[1, 1, 1]] * 5,
    5302: [[1, 0, 1, 1], [1, 0, 1, 1], [1, 1, 1, 0], [1, 1, 1, 0], [1, 1, 0, 1], [1, 1, 0, 1]],
}

Rows: TypeAlias = tuple[tuple[int, ...], ...]
Configuration: TypeAlias = Sequence[Sequence[int]] | str
FilePath: TypeAlias = str | os.PathLike[str]

_LARGEST_LIST = 50_000_000  # bytes; the Oxford file has under 3 million
_LAYOUT = "blocks that begin with `Num : N`, give `NumPs` and `NumPol`, and end with rows such as {1, 1, 0}"


def choose_threefold(
    cicy: int | None, configuration: Configuration | None, cicy_list: FilePath | None
) -> tuple[int | None, Rows]:
    """The number, if it has one, and the configuration of the threefold that these parameters name.

    A number that is not built in may come with its configuration, which is how a store remembers it.
    """
    if cicy is None and configuration is not None:
        return None, checked_configuration(configuration)
    if cicy is None and cicy_list is not None:
        raise InputError("cicy_list is given, but no number in it; add one, as in cicy=7487")
    number = whole_number(DEFAULT_CICY if cicy is None else cicy, "cicy", 1)
    if number not in CICYS and cicy_list is None and configuration is None:
        raise InputError(
            f"cicy {number} is not built in; those that are: {', '.join(map(str, CICYS))}. Name your copy of "
            "the Oxford list, as in cicy_list=cicylist.txt, or give the rows, as in "
            "configuration=[[1,0,2],[1,1,1],[1,1,1],[1,1,1],[1,1,1]]"
        )
    if configuration is not None and (number in CICYS or cicy_list is not None):
        raise InputError("give either cicy or configuration, not both")
    given = CICYS.get(number) or (configuration if cicy_list is None else _listed(cicy_list, number))
    try:
        return number, checked_configuration(given)
    except InputError as error:
        raise InputError(f"CICY {number}: {error}") from None


def _listed(cicy_list: FilePath, number: int) -> list[list[int]]:
    if not isinstance(cicy_list, (str, os.PathLike)):
        raise InputError(f"cicy_list must be the path of a file, not {cicy_list!r}")
    path = Path(cicy_list).expanduser()
    if not path.is_file():
        raise InputError(f"cicy_list: there is no file {path}; it is your copy of the Oxford list of CICYs")
    status = path.stat()
    if status.st_size > _LARGEST_LIST:
        raise InputError(f"cicy_list: {path} is past the limit of {_LARGEST_LIST:,} bytes")
    blocks = _blocks(path.resolve(), status.st_mtime_ns, status.st_size)
    if not blocks:
        raise InputError(f"cicy_list: {path} is not laid out like the Oxford list, in {_LAYOUT}")
    if number not in blocks:
        raise InputError(
            f"cicy_list: {path} has no CICY {number}; its numbers go from {min(blocks)} to {max(blocks)}"
        )
    readings = [_read_block(block) for block in blocks[number]]
    if not readings[0]:
        raise InputError(
            f"cicy_list: CICY {number} in {path} is damaged: it must have NumPs rows of NumPol degrees"
        )
    if any(rows != readings[0] for rows in readings):
        raise InputError(f"cicy_list: {path} has different entries with the number {number}")
    return readings[0]


@lru_cache(2)
def _blocks(path: Path, *version: int) -> dict[int, list[str]]:
    """The text that follows each number. A campaign asks for many numbers of one `version` of the file."""
    parts = re.split(r"(?i)\bNum\s*:\s*(\d{1,9})\b", path.read_text("utf-8-sig", errors="replace"))
    blocks: dict[int, list[str]] = {}
    for number, block in zip(parts[1::2], parts[2::2], strict=True):
        blocks.setdefault(int(number), []).append(block)
    return blocks


def _read_block(block: str) -> list[list[int]]:
    """The rows with their dimensions, or none if they do not have the shape that the block states."""
    lines = re.findall(r"(?m)^\s*\{((?:\s*\d{1,9}\s*,)*\s*\d{1,9}\s*)\}", block)
    rows = [[int(x) for x in line.split(",")] for line in lines]
    height, width = (re.search(rf"(?i)\b{key}\s*:\s*(\d{{1,3}})", block) for key in ("NumPs", "NumPol"))
    is_whole = height and width and [len(row) for row in rows] == [int(width[1])] * int(height[1])
    return [[sum(row) - 1, *row] for row in rows] if is_whole else []


def checked_configuration(configuration: Any) -> Rows:
    """The rows `[n, q_1, .., q_K]`. They may be given as text, in braces, and without the dimensions n."""
    return _checked(_rows_of(configuration))


@lru_cache(8)
def _checked(given: Rows) -> Rows:
    rows = _with_dimensions(given)
    dimensions, *columns = zip(*rows, strict=True)
    if sum(dimensions) - len(columns) != 3:
        raise InputError(
            f"configuration is no threefold: its dimension is {sum(dimensions) - len(columns)}, the ambient "
            f"space's {sum(dimensions)} less the number of equations, {len(columns)}"
        )
    if not all(map(any, columns)):
        raise InputError("configuration has a column of zeros, which is no equation")
    if sum(dimensions) > MAX_DIMENSION or math.prod(n + 1 for n in dimensions) > MAX_MONOMIALS:
        raise InputError(
            f"configuration: the ambient space is past the limits of {MAX_DIMENSION} dimensions and of "
            f"{MAX_MONOMIALS:,} for the product of n + 1 over the rows"
        )
    degrees = np.array(columns) > 0
    if not np.linalg.matrix_power(degrees.T @ degrees, len(rows)).all():
        raise InputError(
            "configuration splits into blocks that share no equation, so it is a product, such as K3 times a "
            "torus, and no Calabi–Yau threefold of full holonomy"
        )
    return rows


def _rows_of(configuration: Any) -> Rows:
    rows = configuration
    if isinstance(rows, str):
        try:
            rows = json.loads(rows.translate(str.maketrans("{}()|", "[][],")))
        except (ValueError, RecursionError):
            rows = None
    arrays = (list, tuple, np.ndarray)
    if not (
        isinstance(rows, arrays) and len(rows) and all(isinstance(row, arrays) and len(row) for row in rows)
    ):
        raise InputError(
            "configuration must be a list of rows [n, q_1, .., q_K], each the dimension of a projective "
            f"space and then the degrees of the equations in it, as in [[2,3],[2,3]]; not {configuration!r}"
        )
    if len(rows) > MAX_ROWS:
        raise InputError(f"configuration has {len(rows):,} rows; the limit is {MAX_ROWS}")
    if len({len(row) for row in rows}) > 1:
        raise InputError("configuration: the rows differ in length; write 0 where an equation has no degree")
    return tuple(
        tuple(whole_number(x, f"an entry in row {number} of configuration", 0) for x in row)
        for number, row in enumerate(rows, 1)
    )


def _with_dimensions(rows: Rows) -> Rows:
    """No matrix is a threefold both with and without a first column of dimensions, so nothing is guessed."""
    dimensions = [sum(row) - 1 for row in rows]
    if min(dimensions) > 0 and sum(dimensions) - len(rows[0]) == 3:
        return tuple((n, *row) for n, row in zip(dimensions, rows, strict=True))
    for number, (n, *degrees) in enumerate(rows, 1):
        if n < 1 or sum(degrees) != n + 1:
            raise InputError(
                f"configuration is not Calabi–Yau: row {number} begins with the dimension {n}, "
                + (
                    f"so its degrees must add up to {n + 1}, not {sum(degrees)}"
                    if n
                    else "which must be positive"
                )
                + ". Read as degrees alone, the rows give no threefold either."
            )
    return rows
