"""Files that are written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from branewalk.landscape.errors import InputError


def check_writable(path: Path, extensions: Collection[str]) -> None:
    """Refuse a path that cannot be written, and leave a file that is there untouched."""
    if path.suffix.lower() not in extensions:
        raise InputError(f"cannot write {path}: the name must end in {' or '.join(extensions)}")
    with _draft(path):
        pass


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once all of it is on the disk."""
    with _draft(path) as (file, target):
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        if target.exists():
            shutil.copymode(target, file.name)
        os.replace(file.name, target)


@contextmanager
def _draft(path: Path) -> Iterator[tuple[BinaryIO, Path]]:
    target = Path(os.path.realpath(path.expanduser()))
    draft = target.with_name(f".branewalk-{secrets.token_hex(6)}.part")
    try:
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"cannot write {path}: it is {'read-only' if target.is_file() else 'no file'}")
        try:
            with draft.open("xb") as file:
                yield file, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
