"""The observables of a long search's finds, in a temporary file, since a million rows can take gigabytes."""

import mmap
import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, repeat
from typing import IO, Any

from branewalk.landscape.exact.calls import PLAIN_TYPES

_SHORTEST_ROW = 64  # in bytes. A shorter one takes no more memory than its place in the file does.
_READS_A_MAP = 1000  # What has been read counts as the memory of the process until its map is closed.


class CellFile:
    """The file has no name, and goes when the last of its rows does."""

    def __init__(self) -> None:
        self._view: bytes | mmap.mmap = b""
        self._reads = 0

    def stored(self, rows: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
        """Stand-ins for the rows. They stay in memory if they hold a user's own objects, or the disk is full."""
        if not rows or not PLAIN_TYPES.issuperset(map(type, chain.from_iterable(rows))):
            return rows
        if len(pickle.dumps(rows[0])) < _SHORTEST_ROW:
            return rows
        pickles = list(map(pickle.dumps, rows))
        data = b"".join(pickles)
        try:
            starts = accumulate(map(len, pickles), initial=self._file.seek(0, os.SEEK_END))
            is_written = self._file.write(data) == len(data)
        except OSError:
            return rows
        return list(map(StoredCells, repeat(self), starts, map(len, pickles))) if is_written else rows

    def row(self, start: int, length: int) -> list[Any]:
        # A map has no position in the file, which threads or forked processes could move for each other.
        view, self._reads = self._view, self._reads + 1
        if start + length > len(view) or self._reads % _READS_A_MAP == 0:
            view = self._view = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        cells: list[Any] = pickle.loads(view[start : start + length])
        return cells

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(buffering=0, prefix="branewalk-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


class StoredCells(Sequence[Any]):
    """Each use reads the whole row, so turn it into a list to use several cells. Its copy is a list."""

    __slots__ = ("_file", "_length", "_start")

    def __init__(self, file: CellFile, start: int, length: int) -> None:
        self._file, self._start, self._length = file, start, length

    def __iter__(self) -> Iterator[Any]:
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __eq__(self, other: object) -> bool:
        return self._read() == other

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._read(),)

    def _read(self) -> list[Any]:
        return self._file.row(self._start, self._length)
