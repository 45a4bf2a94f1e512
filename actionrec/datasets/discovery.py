"""From the paths that a user gives to labelled clips."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from actionrec.datasets import kth, manifest
from actionrec.datasets.clip import Clip
from actionrec.datasets.folders import is_folder, media_under
from actionrec.errors import DataError
from actionrec.files import PathLike
from actionrec.media.kinds import is_media
from actionrec.text import counted

log = logging.getLogger(__name__)


def find_clips(
    paths: Iterable[PathLike],
    person: str | None = None,
    *,
    class_level: int | None = None,
    fps: float | None = None,
) -> list[Clip]:
    """The clips in folders, files and manifests. `person` is a regular expression for who is in each."""
    given = [os.fspath(path) for path in paths]
    sequences = _SequenceLists()
    clips = list(dict.fromkeys(clip for path in given for clip in _clips_in(path, sequences)))
    if not clips:
        raise DataError(
            f"no videos or images in {', '.join(given)}; expected <label>/<clip> folders or a manifest"
        )
    if person is not None:
        clips = _name_people(clips, re.compile(person))
    labels = _one_spelling([clip.label for clip in clips], "class")
    people = _one_spelling([clip.person for clip in clips], "person")
    return [replace(clip, label=labels[clip.label], person=people[clip.person]) for clip in clips]


def _clips_in(path: str, sequences: "_SequenceLists") -> Iterator[Clip]:
    if not is_folder(path) and not is_media(path) and not os.path.lexists(path):
        raise DataError(f"there is no file or folder {path}")
    if not is_folder(path) and path.lower().endswith(manifest.SUFFIXES):
        yield from manifest.read_manifest(path)
        return
    root = Path(os.path.abspath(path))  # noqa: PTH100 - a link's own name is the label, so it isn't resolved
    files = list(media_under(path)) if is_folder(path) else [path]
    folders = [Path(os.path.abspath(file)).parent for file in files]  # noqa: PTH100
    has_classes = any(root in folder.parents for folder in folders)
    overruled = set()
    for file, folder in zip(files, folders, strict=True):
        if named := kth.parse_name(file):
            name, person, action = named
            if root in folder.parents and folder.name.lower() not in (action, person):
                overruled.add(folder.name)
            yield Clip(file, action, person, ranges=sequences.ranges(name, folder, root))
        elif folder == root and has_classes:
            log.warning("%s: passed over, as it is in no <label> folder", file)
        else:
            yield Clip(file, folder.name)
    if len(overruled) > 1:
        log.warning("KTH's files are labelled by name, not as '%s'; for that, use a manifest", min(overruled))


class _SequenceLists:
    """Finds the 00sequences.txt beside a video, one folder up, or anywhere up to the given root."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, dict[str, kth.Ranges] | None] = {}

    def ranges(self, name: str, folder: Path, root: Path) -> kth.Ranges:
        for place in (
            folder,
            folder.parent,
            *(above for above in folder.parents if above.is_relative_to(root)),
        ):
            if place not in self._by_folder:
                files = place.glob("00*") if is_folder(place) else ()
                found = next((file for file in files if file.name.lower() == kth.SEQUENCES_FILE), None)
                self._by_folder[place] = kth.read_sequences(found) if found else None
            if listed := self._by_folder[place]:
                if name not in listed:
                    log.warning(
                        "%s has no ranges in %s, so all of it is used", name, place / kth.SEQUENCES_FILE
                    )
                return listed.get(name, ())
        return ()


def _name_people(clips: list[Clip], pattern: re.Pattern[str]) -> list[Clip]:
    named = []
    for clip in clips:
        path = Path(clip.path)
        match = pattern.search(path.as_posix() if "/" in pattern.pattern else path.name)
        named.append(replace(clip, person=next(filter(None, match.groups()), match[0])) if match else clip)
    nameless = [clip.path for clip in named if not clip.person]
    if len(nameless) == len(clips):
        raise DataError(
            f"the person pattern '{pattern.pattern}' matches no file name, such as {Path(nameless[0]).name}"
        )
    if nameless:
        log.warning(
            "the person pattern doesn't match %s, such as %s", counted(len(nameless), "file"), nameless[0]
        )
    return named


def _one_spelling(names: list[str], kind: str) -> dict[str, str]:
    """Maps names that differ only in case, spacing or Unicode form to one of them, lower case first."""
    chosen: dict[str, str] = {}
    spelling = {}
    for name in sorted(set(names), reverse=True):
        tidy = " ".join(unicodedata.normalize("NFC", name).split()) or name
        spelling[name] = chosen.setdefault(tidy.casefold(), tidy)
        if spelling[name] != tidy:
            log.warning("'%s' and '%s' are taken as one %s, '%s'", name, spelling[name], kind, spelling[name])
    return spelling
