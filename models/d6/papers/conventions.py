"""From the conventions of papers to ours: N or 2N, l or m, rows of fillers, and either chirality."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from string import ascii_lowercase
from typing import Any

from branewalk.landscape.definition import Landscape
from branewalk.landscape.errors import InputError
from branewalk.landscape.presentation import Cells, Layout, Passage
from branewalk.models.d6.charges import Orientifold, charges
from branewalk.models.d6.papers.notation import (
    DOUBLED,
    WITH_M,
    Printed,
    group_factors,
    numbers_in,
    read_stacks,
)
from branewalk.models.d6.papers.tables import find_models
from branewalk.models.rows import as_json

Rows = list[list[int]]

_CHIRAL = re.compile(r"I_[a-z]{2}(_image)?|(sym|anti)_[a-z]")
_INTEGER = re.compile(r"[-+]?\d{1,18}")
_OUR_NOTATION = re.compile(r"\[(\[-?\d+(,-?\d+){6}\],?)*\]")


class D6Layout(Layout):
    """`sizes` are those of the stacks that every model begins with."""

    def __init__(self, landscape: Landscape, orientifold: Orientifold, sizes: Sequence[int]) -> None:
        self._landscape, self._orientifold, self._sizes = landscape, orientifold, sizes

    def find(self, lines: Sequence[str]) -> Iterator[Passage]:
        return find_models(lines, len(self._sizes))

    def agrees(self, column: str, text: str, value: Any, point: Sequence[int]) -> bool:
        factors = group_factors(text) if column.endswith("_group") else None
        return factors is not None and factors == group_factors(str(value))

    def conventions(self, cells: Cells) -> list[tuple[str, Cells]]:
        has_coordinates = self._landscape.coordinate_names[0] in cells or "a" in cells
        text = cells.get("stacks")
        if has_coordinates and not text:
            text, cells = self._as_stacks(cells)
        elif has_coordinates and text and _OUR_NOTATION.fullmatch(text):
            text = None
        if not text:
            return [("", cells)]
        if (printed := read_stacks(text)) is None:
            raise InputError(
                f"stacks must be written [[N,n1,l1,n2,l2,n3,l3], ...] or N (n1,l1)x(n2,l2)x(n3,l3); ..., not {text!r}"
            )
        found, errors = [], []
        is_ours = bool(_OUR_NOTATION.fullmatch(text))
        scales = (
            [2] if DOUBLED in text else [1, 2] if all(x.size and x.size % 2 == 0 for x in printed) else [1]
        )
        for scale, (about_l, stacks) in product(scales, self._in_terms_of_l(printed, WITH_M in text)):
            try:
                rows, about_fillers, fillers = self._without_fillers(stacks, scale)
            except InputError as error:
                errors.append(error)
                continue
            about_chirality, ours = self._in_our_chirality(rows, cells)
            about_n = (
                "2N for U(N)"
                if scale == 2
                else ""
                if is_ours or not printed or not printed[0].size
                else "N for U(N)"
            )
            description = "; ".join(filter(None, (about_n, about_l, about_fillers, about_chirality)))
            if fillers and not ours.get("fillers"):
                ours["fillers"] = fillers
            elif fillers and numbers_in(fillers) != numbers_in(ours["fillers"]):
                raise InputError(f"the rows of fillers give {fillers}, but the column has {ours['fillers']}")
            found.append((description, ours))
            if is_ours or not printed:
                break
        if not found:
            raise errors[0]
        return found

    def _as_stacks(self, cells: Cells) -> tuple[str | None, Cells]:
        """The columns a, b, ..., if they hold the whole model, as one text and the other cells."""
        letters = ascii_lowercase[: len(self._sizes)]
        wrappings = [numbers_in(cells.get(letter, "")) for letter in letters]
        is_whole = len(self._landscape.coordinates) == 6 * len(letters)
        if not is_whole or any(len(x) != 6 or any(n % 1 for n in x) for x in wrappings):
            return None, cells
        rows = [[size, *map(int, wrapping)] for size, wrapping in zip(self._sizes, wrappings, strict=True)]
        return as_json(rows), {name: text for name, text in cells.items() if name not in set(letters)}

    def _in_terms_of_l(self, printed: list[Printed], is_m: bool) -> list[tuple[str, list[Printed]]]:
        """On a tilted torus, papers print l, or m with l = 2m + n, or the half-integer l/2."""
        tilted = self._orientifold.tilted

        def converted(times_m: int, times_n: int) -> list[Printed]:
            def pair(n: Fraction, m: Fraction, tilt: int) -> tuple[Fraction, Fraction]:
                return n, times_m * m + times_n * n if tilt else m

            pairs = (map(pair, w[::2], w[1::2], tilted) for _, w in printed)
            return [Printed(x.size, sum(each, ())) for x, each in zip(printed, pairs, strict=True)]

        def is_closed(stacks: list[Printed]) -> bool:
            return not any(
                tilt and (w[2 * i] - w[2 * i + 1]) % 2 for _, w in stacks for i, tilt in enumerate(tilted)
            )

        halved = ("l/2 on the tilted tori", converted(2, 0))
        if any(x % 1 for _, wrapping in printed for x in wrapping):
            return [halved]
        if not is_m or not any(tilted):
            return [("", printed)]
        ways = [("l = 2m + n on the tilted tori", converted(2, 1)), halved, ("m for l", printed)]
        return [way for way in ways if is_closed(way[1])]

    def _without_fillers(self, stacks: list[Printed], scale: int) -> tuple[Rows, str, str | None]:
        """The rows of `stacks`, how the rows of fillers were read, and the `fillers` that these state."""
        if any(x % 1 for _, wrapping in stacks for x in wrapping):
            raise InputError("only the second wrapping number on a tilted torus can be a half-integer")
        sizes = [
            self._sizes[i] * scale if x.size is None and i < len(self._sizes) else x.size
            for i, x in enumerate(stacks)
        ]
        if None in sizes or any((size or 0) % scale for size in sizes):
            raise InputError("give each stack's N, as in 4 (0,-1)x(1,1)x(1,1), and an even one if it is 2N")
        rows = [[(size or 0) // scale, *map(int, x.wrapping)] for size, x in zip(sizes, stacks, strict=True)]
        # A visible stack may lie along an O6-plane too.
        is_filler = [i >= len(self._sizes) and _plane(row) is not None for i, row in enumerate(rows)]
        kept = [row for row, filler in zip(rows, is_filler, strict=True) if not filler]
        self._landscape.readers["stacks"](as_json(kept))
        if not any(is_filler):
            return kept, "", None
        stated, covering = [Fraction(0)] * 4, self._orientifold.covering
        for row in (row for row, filler in zip(rows, is_filler, strict=True) if filler):
            plane = _plane(row) or 0
            stated[plane] += Fraction(row[0] * charges(row[1:])[0][plane], covering)
        needed = [
            self._orientifold.tadpole - sum(x[0] * charges(x[1:])[0][i] for x in kept) for i in range(4)
        ]
        about = "rows of fillers"
        if scale == 1 and [covering * x for x in stated] == [2 * x for x in needed]:
            about, stated = "rows of fillers with N for USp(N)", [x / 2 for x in stated]
        return kept, about, f"[{','.join(map(str, stated))}]"

    def _in_our_chirality(self, rows: Rows, cells: Cells) -> tuple[str, Cells]:
        """Replacing every stack by its image conjugates all matter, and leaves the same vacuum."""
        images = [[size, *(-x if i % 2 else x for i, x in enumerate(wrapping))] for size, *wrapping in rows]
        if self._kind(rows) != "consistent" or self._kind(images) != "exit":
            return "", cells | {"stacks": as_json(rows)}
        chiral = {
            name: int(x) for name, x in cells.items() if _CHIRAL.fullmatch(name) and _INTEGER.fullmatch(x)
        }
        # A paper that counts positive families here defines intersections with the other sign, so keeps ours.
        sign = 1 if chiral.get("I_ab", 0) + chiral.get("I_ab_image", 0) > 0 else -1
        conjugated = {name: str(sign * number) for name, number in chiral.items()}
        return "the opposite chirality (l replaced by -l)", cells | conjugated | {"stacks": as_json(images)}

    def _kind(self, rows: Rows) -> str:
        return self._landscape.exact.kind(self._landscape.readers["stacks"](as_json(rows)))


def _plane(row: Sequence[int]) -> int | None:
    X, Y = charges(row[1:])
    return None if any(Y) or not any(X) else next(i for i, x in enumerate(X) if x)
