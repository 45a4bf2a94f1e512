"""Listing the videos, images and folders of frames under a folder."""

import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from actionrec.datasets.clip import SPLIT_NAMES
from actionrec.datasets.frames import Likeness, frame_folders
from actionrec.datasets.kth import SEQUENCES_FILE
from actionrec.errors import DataError
from actionrec.files import PathLike
from actionrec.marks import is_our_drawing
from actionrec.media.kinds import STDIN, holds_media, is_media, numbered_frames
from actionrec.text import counted

log = logging.getLogger(__name__)
Listing = dict[str, list[str]]  # each folder that holds files, and those files
CLUTTER = ("__macosx", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini", SEQUENCES_FILE)


def is_folder(path: PathLike) -> bool:
    return path != STDIN and os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on names that are too long


def expand(inputs: Iterable[PathLike]) -> list[str]:
    """Each folder replaced by the media under it. One with none stays, to be reported in its turn."""
    paths = [os.fspath(path) for path in inputs]
    return [found for path in paths for found in (is_folder(path) and _inputs_in(path)) or [path]]


def list_files(folder: str) -> Listing:
    """In sorted order, through symbolic links, passing over hidden files and clutter."""
    return dict(_walk(folder, frozenset()))


def _inputs_in(path: str) -> list[str]:
    def is_in_class_folder(folder: str) -> bool:
        return sum(name.lower() not in SPLIT_NAMES for name in Path(folder).relative_to(path).parts) > 1

    listing = list_files(path)
    return media_in(listing, videos_among(listing, listing, is_in_class_folder))


def videos_among(
    folders: Iterable[str], listing: Listing, placed_as_clip: Callable[[str], bool]
) -> dict[str, Likeness]:
    return frame_folders((folder for folder in folders if _is_series(folder, listing)), placed_as_clip)


def media_in(listing: Listing, clips: Collection[str]) -> list[str]:
    """The videos and images, with each of `clips` in place of its frames. Says what it leaves out."""
    media, foreign, drawn = list(clips), [], []
    for file in (file for folder, files in listing.items() if folder not in clips for file in files):
        if not holds_media(file):
            foreign.append(file)
        elif is_our_drawing(file):
            drawn.append(file)
        else:
            media.append(file)
    if clips:
        log.info("reading the frames in %s as video, such as %s", counted(len(clips), "folder"), min(clips))
    for files, kind in ((foreign, "with no video or image"), (drawn, "that actionrec drew")):
        if files:
            log.info("skipped %s %s, such as %s", counted(len(files), "file"), kind, files[0])
    return sorted(media, key=lambda path: Path(path).parts)


def _is_series(folder: str, listing: Listing) -> bool:
    """Whether reading the folder as one video would lose none of the media in it."""
    frames = {Path(file).name for file in numbered_frames(folder)}
    others = (file for file in listing[folder] if Path(file).name not in frames)
    return bool(frames) and not any(is_media(file) and not is_our_drawing(file) for file in others)


def _walk(folder: str, above: frozenset[str]) -> Iterator[tuple[str, list[str]]]:
    real = os.path.realpath(folder)
    if real in above:  # a link back to a folder above
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise DataError(f"cannot list {folder}: {error.strerror}") from error
    paths = [e.path for e in entries if not e.name.startswith(".") and e.name.lower() not in CLUTTER]
    inner = dict.fromkeys(filter(is_folder, paths))
    if files := [path for path in paths if path not in inner]:
        yield folder, files
    for path in inner:
        yield from _walk(path, above | {real})
