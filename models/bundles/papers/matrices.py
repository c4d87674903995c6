"""Reading sums of line bundles as papers print them: as rows or columns, in any brackets."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from branewalk.landscape.errors import InputError
from branewalk.landscape.presentation import Cells, Layout, Passage
from branewalk.models.bundles.conditions import RANK
from branewalk.models.bundles.geometry import Threefold
from branewalk.models.rows import as_json

Matrix = list[list[int]]

_INTEGER = r"[-+]? ?\d{1,18}"
_INNERMOST = re.compile(r"[(\[{]([-+\d\s,;&]*\d[\s,;]*)[)\]}](?:\^\(?[⊕+]?(\d)\)?)?")
_LINE_BUNDLE = re.compile(r"O(_?X)? ?\(")
_ROW = re.compile(
    rf"(?:([^\W\d]\w*)\s*[:=]?)?((?:[\s,;|&\"()\[\]{{}}]*+{_INTEGER}(?!\d))+)[\s,;|&\"()\[\]{{}}]*"
)
_NAME = re.compile(r"[\W_]*(V|k|bundles)?[\W_]*")
_TITLE = re.compile(r"model\s*[-\w.]{1,12}:?", re.IGNORECASE)
_POSITIVE = re.compile(r"\d{1,30}(\.\d{1,30}|/[1-9]\d{0,30})?")
_LEAST_ERROR = Fraction(1, 10**6)
_AS_ROWS, _AS_COLUMNS = "the bundles as rows", "the bundles as columns"


class BundleLayout(Layout):
    def __init__(self, threefold: Threefold) -> None:
        self._h, self._intersections = threefold.h, threefold.intersections

    def agrees(self, column: str, text: str, value: Any, point: Sequence[int]) -> bool:
        """A Kähler point is not unique: any is right at which the slopes vanish, within its rounding."""
        entries = re.findall(r"[^\s,;()\[\]{}]+", text)
        if column != "kahler_point" or len(entries) != self._h or not all(map(_POSITIVE.fullmatch, entries)):
            return False
        t = np.array(list(map(Fraction, entries)))
        # Our own decimals have more digits than they are certain of.
        error = np.array(
            [
                max(Fraction(1, 2 * 10 ** len(x.split(".")[1])), _LEAST_ERROR) if "." in x else 0
                for x in entries
            ]
        )
        slopes = np.tensordot(np.reshape(point, (RANK, self._h)), self._intersections, 1).astype(object)
        bound = 2 * abs(slopes @ t) @ error + abs(slopes) @ error @ error
        return bool(min(t) > 0 and all(abs(slopes @ t @ t) <= bound))

    def find(self, lines: Sequence[str]) -> Iterator[Passage]:
        rows: list[tuple[int, Sequence[int], bool]] = []
        for position, line in enumerate(lines):
            label = re.match(r"[^(\[{]*", line)[0]  # type: ignore[index]
            text = line[len(label) :]
            if (matrix := _matrix(text)) and self._fits(matrix):
                titled = position > 0 and _TITLE.fullmatch(lines[position - 1])
                ignored = (
                    []
                    if _NAME.fullmatch(_LINE_BUNDLE.sub("", label + "("))
                    else ["(the labels of the matrices)"]
                )
                yield Passage(range(position - bool(titled), position + 1), {"bundles": text}, ignored)
            elif (row := _ROW.fullmatch(line)) and not re.search(r"=|\(\d+\)", line):
                rows.append((position, _integers(row[2]), bool(row[1])))
        for _, run in groupby(rows, key=lambda row: len(row[1])):
            yield from self._cut(list(run))

    def _cut(self, rows: list[tuple[int, Sequence[int], bool]]) -> Iterator[Passage]:
        """Matrices with a line for each row, one after another. Rows with a name or number are bundles."""
        numbers = [charges[0] for _, charges, _ in rows]
        counting = [n % RANK + numbers[0] for n in range(len(rows))]
        if (
            len(rows[0][1]) == self._h + 1
            and numbers[0] in (0, 1)
            and numbers == counting
            and len(rows) >= RANK
        ):
            rows = [(position, charges[1:], True) for position, charges, _ in rows]
        height = RANK if len(rows[0][1]) == self._h else self._h
        for start in range(0, len(rows) - height + 1, height):
            positions, matrix, named = zip(*rows[start : start + height], strict=True)
            if self._fits(matrix):
                text = "[" + "; ".join(" ".join(map(str, row)) for row in matrix) + "]"
                yield Passage(positions, {"bundles": as_json(matrix) if all(named) else text})

    def conventions(self, cells: Cells) -> list[tuple[str, Cells]]:
        column = "bundles" if cells.get("bundles") else "k"
        if not (text := cells.get(column)):
            return [("", cells)]
        matrix = _matrix(text)
        if column == "k" and len(matrix or ()) < 2:
            return [("", cells)]
        if not matrix or not self._fits(matrix):
            raise InputError(
                f"{column} must hold {RANK} bundles of {self._h} whole numbers each, as the rows or the "
                f"columns of a matrix, not {text[:200]!r}"
            )
        if "k_0_0" in cells and len(matrix) == RANK:
            return [("", cells | {column: as_json(matrix)})]
        ways = {_AS_ROWS: matrix, _AS_COLUMNS: [list(charges) for charges in zip(*matrix, strict=True)]}
        if _LINE_BUNDLE.search(text) or ways[_AS_ROWS] == ways[_AS_COLUMNS]:
            del ways[_AS_COLUMNS]
        # The bundles add up to zero, so the right reading is the one that comes closest to that.
        misses = {
            name: sum(sum(charges) != 0 for charges in zip(*bundles, strict=True))
            for name, bundles in ways.items()
            if len(bundles) == RANK
        }
        names = [name for name, count in misses.items() if count == min(misses.values())]
        # Papers set the bundles as columns when they print a matrix, and as rows when they print lists.
        return [
            (name, cells | {column: as_json(ways[name])}) for name in (names[::-1] if ";" in text else names)
        ]

    def _fits(self, matrix: Sequence[Sequence[int]]) -> bool:
        shapes = {(len(matrix), len(row)) for row in matrix}
        return shapes in ({(RANK, self._h)}, {(self._h, RANK)})


def _integers(text: str) -> list[int]:
    return [int(x.replace(" ", "")) for x in re.findall(_INTEGER, text)]


def _matrix(text: str) -> Matrix | None:
    """From nested lists, `[1 2; 3 4]` or `O(1,2)^2 ⊕ O(3,4)`. None if any number is left unexplained."""
    groups = _INNERMOST.findall(text)
    if re.search(r"\d", _INNERMOST.sub("", text)) or re.search(
        r"\d{19}|[-+]\s*[^\s\d]", "".join(x for x, _ in groups)
    ):
        return None
    if len(groups) == 1:
        return [_integers(row) for row in groups[0][0].split(";") if row.strip()]
    return [_integers(row) for row, copies in groups for _ in range(int(copies or 1))]
