"""Reading a maze as people type it: `S` start, `E` exit, `P` pitfall, `#` wall, `.` empty."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from branewalk.landscape.errors import InputError

MAX_SIDE = 1000
_LARGEST_FILE = 8 * MAX_SIDE**2
_LEGEND = "S for the start, E for an exit, P for a pitfall, # for a wall and . for an empty cell"
_SEPARATORS = re.compile(r"""[\s,;|"']""")
_WRAPPING = re.compile(r"`+|SEP=")  # a Markdown fence, or a spreadsheet's first line
_ROW = re.compile(r"[SEP#.]+")


def read_maze(maze: str | os.PathLike[str] | Sequence[str]) -> list[str]:
    """The rows, top first, from a file or from a list of rows."""
    if isinstance(maze, (list, tuple)) and all(isinstance(row, str) for row in maze):
        return _rows(maze, "the maze")
    if not isinstance(maze, (str, os.PathLike)):
        raise InputError(f"maze must be a file's path or a list of rows, not {maze!r}")
    if isinstance(maze, str) and "\n" in maze:
        return _rows(maze.splitlines(), "the maze")
    path = Path(maze).expanduser()
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is too large for a maze of at most {MAX_SIDE:,} cells a side")
        return _rows(path.read_text("utf-8-sig").splitlines(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def _rows(lines: Sequence[str], place: str) -> list[str]:
    numbered = [(n, cells) for n, line in enumerate(lines, 1) if (cells := _SEPARATORS.sub("", line).upper())]
    rows = [index for index, (_, cells) in enumerate(numbered) if _ROW.fullmatch(cells)]
    width = len(numbered[rows[0]][1]) if rows else 0
    drawn = [lines[numbered[index][0] - 1].strip() for index in rows]
    if not any("." in line for line in drawn) and any(map(_SEPARATORS.search, drawn)):
        raise InputError(f"{place} seems to leave its empty cells blank. Write {_LEGEND}.")
    kept: list[str] = []
    for index, (number, cells) in enumerate(numbered):
        if not _ROW.fullmatch(cells):
            # A title or a legend may stand around the maze, but a mistyped row must not pass for one.
            around = rows and not rows[0] < index < rows[-1]
            if around and (_WRAPPING.fullmatch(cells) or _is_prose(cells, width)):
                continue
            raise InputError(
                f"{place}, line {number}: {_ROW.sub('', cells)[0]!r} is no cell. Write {_LEGEND}."
            )
        if len(cells) != width:
            raise InputError(
                f"{place}, line {number}: this row has {len(cells)} cells, but the first has {width}. "
                f"Write {_LEGEND}."
            )
        kept.append(cells)
    if max(width, len(kept)) > MAX_SIDE:
        raise InputError(f"{place} is {width:,} by {len(kept):,}, and the limit is {MAX_SIDE:,} cells a side")
    text = "".join(kept)
    if text.count("S") != 1:
        raise InputError(f"{place} has {text.count('S')} starts, and needs exactly one. Write {_LEGEND}.")
    if "E" not in text:
        raise InputError(f"{place} has no exit. Write {_LEGEND}.")
    return kept


def _is_prose(cells: str, width: int) -> bool:
    """Words are mostly characters that name no cell, with several different letters among them."""
    foreign = _ROW.sub("", cells)
    letters = {letter for letter in foreign if letter.isalpha()}
    return 2 * len(foreign) > len(cells) and len(letters) > (2 if len(cells) == width else 1)
