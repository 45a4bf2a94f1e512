"""Opening inputs and writing outputs without hanging on, or losing, anything."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from actionrec.errors import OutputError
from actionrec.marks import Kind, read_ends

PathLike = str | os.PathLike[str]
_unfinished: set[Path] = set()


def open_regular(path: PathLike) -> BinaryIO:
    """Open a file to read. A pipe or device would block, so it is an OSError."""
    status = Path(path).stat()
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "not a regular file")
    if status.st_size == 0:
        raise OSError(0, "the file is empty")
    return Path(path).open("rb")


def check_output(
    path: PathLike, kind: Kind | None = None, inputs: Iterable[PathLike] = (), *, force: bool = False
) -> None:
    """Raise OutputError now if writing `path` would fail, or would replace one of `inputs`.

    Without `force`, an output of a `kind` replaces only an empty file, or one of that kind that we wrote.
    """
    target = Path(os.path.realpath(path))
    with _naming_failure(path):
        if target.exists():
            if not target.is_file():
                raise OutputError(f"cannot write {path}: it is not a regular file")
            if any(os.access(other, os.F_OK) and target.samefile(other) for other in inputs):
                raise OutputError(f"cannot write {path}: it is also an input; choose another name")
            if not os.access(target, os.W_OK):
                raise OutputError(f"cannot write {path}: it is read-only")
            if kind and not force and target.stat().st_size and not kind.matches(read_ends(target)):
                origin = f" from {kind.source}" if kind.source else ""
                raise OutputError(
                    f"{path} exists, and is not a {kind.name} that actionrec made{origin}; "
                    "choose another name, or replace it with --force"
                )
        tempfile.TemporaryFile(dir=target.parent).close()


@contextmanager
def atomic_write(path: PathLike, kind: Kind | None = None, *, force: bool = False) -> Iterator[BinaryIO]:
    """A file that replaces `path` only once it is whole and on disk."""
    check_output(path, kind, force=force)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".actionrec-{os.urandom(6).hex()}.tmp")
    _unfinished.add(draft)
    try:
        with _naming_failure(path):
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            check_output(path, kind, force=force)  # a long video leaves time for a file to appear
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        _unfinished.discard(draft)


def make_folder(path: PathLike) -> Path:
    with _naming_failure(path):
        Path(path).mkdir(parents=True, exist_ok=True)
    return Path(path)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="actionrec-") as name:
        _unfinished.add(Path(name))
        yield Path(name)


def discard_unfinished() -> None:
    """Remove half-written outputs, for a process that is about to exit without unwinding."""
    for draft in _unfinished:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)


@contextmanager
def _naming_failure(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error
