"""Leaving the demo's files in a folder, where they replace only what an earlier demo left, unchanged."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from actionrec.errors import OutputError
from actionrec.files import atomic_write, check_output, make_folder

RECORD = ".actionrec-demo"  # the digest of each file that a demo has left, one a line


def check_replaceable(folder: Path, names: Sequence[Path]) -> None:
    ours = _recorded(folder)
    for path in (folder / name for name in names):
        if os.path.lexists(path) and not (path.is_file() and _digest(path) in ours):
            raise OutputError(f"{path} exists, and is not as a demo left it; move it, or give another folder")
    check_output(make_folder(folder) / RECORD)


def keep(scratch: Path, folder: Path, names: Sequence[Path]) -> None:
    """The record comes first and keeps its old digests, so that a stopped run hinders no later one."""
    check_replaceable(folder, names)
    digests = _recorded(folder) | {_digest(scratch / name) for name in names}
    with atomic_write(folder / RECORD) as file:
        file.write(b"\n".join(sorted(digests)))
    for name in names:
        make_folder((folder / name).parent)
        with atomic_write(folder / name) as file:
            file.write((scratch / name).read_bytes())


def _recorded(folder: Path) -> set[bytes]:
    record = folder / RECORD
    return set(record.read_bytes().split()) if record.is_file() else set()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
