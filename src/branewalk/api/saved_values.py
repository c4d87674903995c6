"""A learned value function on disk: a NumPy archive of plain arrays, one for each method that learns."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from branewalk.agents.base import AGENTS, ASKS
from branewalk.analyses.tables.destinations import check_writable, whole_file
from branewalk.landscape.errors import InputError

FORMAT = 1
_MARK = "branewalk_values"


def check_values_options(agent: str, start_from: Path | None, save_to: Path | None) -> None:
    """Refuse before a search what would fail, or do nothing, after it."""
    if not AGENTS.get(agent, ASKS).learns and (start_from or save_to):
        raise InputError(f"{agent} learns no values; use sarsa or q-learning")
    if save_to:
        check_writable(save_to, (".npz",))


def save_values(values: Mapping[str, NDArray[np.float32]], path: str | os.PathLike[str]) -> None:
    """Save `result.values`, whole or not at all. They are empty if no method that learns had to run."""
    arrays: dict[str, Any] = {_MARK: FORMAT, **values}
    with whole_file(Path(path)) as file:
        np.savez_compressed(file, **arrays)


def load_values(path: str | os.PathLike[str]) -> dict[str, NDArray[np.float32]]:
    """What `save_values` wrote, for `search(..., values=...)`. Nothing in the file is run."""
    refusal = InputError(f"{path} holds no saved values; `search --save-values FILE.npz` writes them")
    try:
        with Path(path).expanduser().open("rb") as file:
            archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
            arrays = {name: np.asarray(archive[name]) for name in archive}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error):
        raise refusal from None
    if _MARK not in arrays:
        raise refusal
    if (version := arrays.pop(_MARK).tolist()) != FORMAT:
        raise InputError(f"{path} has format {version}, and this branewalk reads format {FORMAT}; upgrade it")
    if any(array.dtype.kind != "f" for array in arrays.values()):
        raise refusal
    return arrays
