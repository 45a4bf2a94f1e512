"""From the paths that a user gives to labelled clips."""

import logging
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from actionrec.datasets import kth, sheets
from actionrec.datasets.clip import UNKNOWN, Clip, contradiction, tidy
from actionrec.datasets.folders import is_folder
from actionrec.datasets.layout import clips_at, reading
from actionrec.datasets.manifest import read_manifest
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
    """The clips in folders, files and manifests.

    `person` is a regular expression for who is in each, where no manifest says. `class_level` is how far
    below each given folder the class folders lie. `fps` overrides the frame rate of a manifest's videos.
    """
    if class_level is not None and class_level < 0:
        raise DataError(
            f"the class level is 0 for a path itself, and 1 for the folders under it; got {class_level}"
        )
    given = [os.fspath(path) for path in paths]
    person_in = partial(_person_in, pattern=person)
    sequences = kth.SequenceLists()
    person_folder = partial(_person_folder, pattern=person)
    clips, nested = [], {}
    for path in given:
        if not is_folder(path) and not is_media(path) and not os.path.lexists(path):
            raise DataError(f"there is no file or folder {path}")
        if not is_folder(path) and path.lower().endswith(sheets.SUFFIXES):
            clips += [replace(c, person=c.person or person_in(c.path)) for c in read_manifest(path, fps)]
            continue
        found = clips_at(path, class_level, person_folder, sequences)
        if class_level is None and (inner := _in_inner_classes(path, found)):
            nested[path] = inner
        clips += [replace(clip, person=person_in(clip.path) or clip.person) for clip in found]
    if len(nested) > 1:
        if all(clip.label == person_folder(clip.path) for inner in nested.values() for clip in inner):
            return find_clips(given, person, class_level=0, fps=fps)
        raise DataError(_doubt(nested))
    clips = _labelled(clips)
    if not clips:
        raise DataError(
            f"no videos or images with a label in {', '.join(given)}; "
            "expected <label>/<clip> folders or a manifest"
        )
    if person is not None:
        _check_people(clips, person)
    if pair := contradiction(clips):
        first, second = (clips[index] for index in pair)
        raise DataError(f"{first.name} is given both as '{first.label}' and as '{second.label}'; keep one")
    labels = _one_spelling([clip.label for clip in clips], "class")
    people = _one_spelling([clip.person for clip in clips], "person")
    return list(dict.fromkeys(replace(c, label=labels[c.label], person=people[c.person]) for c in clips))


def _labelled(clips: list[Clip]) -> list[Clip]:
    kept = [clip for clip in clips if clip.label.strip().casefold() not in ("", UNKNOWN)]
    if skipped := len(clips) - len(kept):
        log.warning("skipped %s, labelled '%s' or not at all", counted(skipped, "unlabelled clip"), UNKNOWN)
    return kept


def _person_in(path: str, pattern: str | None) -> str:
    if pattern is None:
        return ""
    match = re.search(pattern, Path(path).as_posix() if "/" in pattern else Path(path).name)
    return next(filter(None, match.groups()), match[0]) if match else ""


def _person_folder(path: str, pattern: str | None) -> str:
    return _person_in(path, pattern).strip("/") if pattern and "/" in pattern else ""


def _check_people(clips: list[Clip], pattern: str) -> None:
    nameless = [clip.path for clip in clips if not clip.person]
    if len(nameless) == len(clips):
        raise DataError(
            f"the person pattern '{pattern}' matches no file name, such as {Path(nameless[0]).name}"
        )
    if nameless:
        log.warning(
            "the person pattern doesn't match %s, such as %s", counted(len(nameless), "file"), nameless[0]
        )


def _in_inner_classes(path: str, clips: list[Clip]) -> list[Clip]:
    """Those that only a folder inside the path labels, and not KTH's names or the layout of a split."""
    if not is_folder(path):
        return []
    return [clip for clip in clips if not clip.person and not clip.split and clip.label != _name(path)]


def _name(path: str) -> str:
    return Path(os.path.abspath(path)).name  # noqa: PTH100 - a link's own name is the label


def _doubt(nested: dict[str, list[Clip]]) -> str:
    """`clips/*` over clips/walk/ann and clips/run/ann looks just like two sets with the same classes."""
    path, inner = next(iter(nested.items()))
    names = Path(inner[0].path).relative_to(path).parts
    labels = (clip.label for clips in nested.values() for clip in clips)
    return (
        "several paths hold folders, so the classes are in doubt; "
        f"choose {reading(0, map(_name, nested))}, or {reading(names.index(inner[0].label) + 1, labels)}"
    )


def _one_spelling(names: list[str], kind: str) -> dict[str, str]:
    """Maps names that differ only in case, spacing or Unicode form to one of them, lower case first."""
    chosen: dict[str, str] = {}
    spelling = {}
    for name in sorted(set(names), reverse=True):
        spelling[name] = chosen.setdefault(tidy(name).casefold(), tidy(name))
        if spelling[name] != tidy(name):
            log.warning("'%s' and '%s' are taken as one %s, '%s'", name, spelling[name], kind, spelling[name])
    return spelling
