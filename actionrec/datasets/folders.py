"""Listing the videos and images under a folder."""

import os
from collections.abc import Iterable, Iterator

from actionrec.errors import DataError
from actionrec.files import PathLike
from actionrec.media.kinds import STDIN, is_media

_CLUTTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def media_under(folder: str, _above: frozenset[str] = frozenset()) -> Iterator[str]:
    """Media files in sorted order, through symbolic links, passing over hidden files and clutter."""
    real = os.path.realpath(folder)
    if real in _above:  # a link back to a folder above
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise DataError(f"cannot list {folder}: {error.strerror}") from error
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _CLUTTER:
            continue
        if is_folder(entry):
            yield from media_under(entry.path, _above | {real})
        elif is_media(entry.name):
            yield entry.path


def is_folder(path: PathLike) -> bool:
    return path != STDIN and os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on names that are too long


def expand(inputs: Iterable[PathLike]) -> list[str]:
    """Each folder replaced by the media under it. One with none stays, to be reported in its turn."""
    paths = [os.fspath(path) for path in inputs]
    return [file for path in paths for file in (is_folder(path) and list(media_under(path))) or [path]]
